"""Where nbgrader hands our assignments over. `nbgrader_config.py` calls `install`.

nbgrader's settings cannot do this: its preprocessors apply to every assignment, and run only on a
notebook that has the right name and is valid. So four of its methods are wrapped. Each wrapper
asks its own object's configuration which assignments are ours, and passes on all others.
"""

import contextlib
import fnmatch
import functools
import glob
from collections.abc import Callable, Iterator
from logging import Logger
from typing import Any

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.apps.exportapp import ExportApp
from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets.config import Configurable

from autograder.course.errors import GraderFault, UserError
from autograder.feedback.reports.text import one_line, printable
from autograder.platforms.nbgrader.settings import (
    DlAutograder,
    Folder,
    folder_at,
    put_alembic_on_path,
)

_NO_SCORE = (
    "%s has no automatic score for %s, which is not a zero. Run `nbgrader autograde %s`, or give "
    "the score in the formgrader."
)


@functools.cache  # nbgrader reads its configuration many times
def install() -> None:
    put_alembic_on_path()
    _wrap(Autograde, "start", _autograde)
    _wrap(SaveCells, "preprocess", _save_cells)
    _wrap(GenerateFeedback, "init_notebooks", _choose_feedback)
    _wrap(ExportApp, "init_plugin", _prepare_export)


def _wrap(owner: type, method: str, wrapper: Callable[..., Any]) -> None:
    stock = getattr(owner, method)

    @functools.wraps(stock)
    def wrapped(self: Any, *arguments: Any, **named: Any) -> Any:
        return wrapper(self, functools.partial(stock, self), *arguments, **named)

    setattr(owner, method, wrapped)


def _ours(part: Configurable) -> list[str]:
    """List our assignments. Only this setting is read, so a slip in another stops nothing else."""
    return list(part.config.DlAutograder.get("courses", ()))


@contextlib.contextmanager
def _as_nbgrader_error(log: Logger) -> Iterator[None]:
    try:
        yield
    except (UserError, GraderFault, OSError) as error:
        log.error("%s", printable(str(error)))
        raise NbGraderException(str(error)) from None


def _autograde(converter: Autograde, stock: Callable[[], None]) -> None:
    ours, coursedir = _ours(converter), converter.coursedir
    submitted = _submitted(coursedir)
    if not submitted.keys() & ours:
        return stock()
    from autograder.platforms.nbgrader.autograde import autograde

    failures = []
    excluded, pattern = coursedir.student_id_exclude.split(","), coursedir.assignment_id
    for name, folders in submitted.items():
        try:
            if name not in ours:
                coursedir.assignment_id = glob.escape(name)
                stock()
                continue
            with _as_nbgrader_error(converter.log):
                if not fnmatch.fnmatchcase(name, coursedir.notebook_id):
                    raise UserError(f"The notebook of `{name}` is `{name}`. Leave out --notebook.")
                if folders := [each for each in folders if each.student not in excluded]:
                    autograde(converter, DlAutograder.of(converter.config), folders)
        except NbGraderException as failure:
            failures.append(str(failure))
        finally:
            coursedir.assignment_id = pattern
    if failures:
        raise NbGraderException(" ".join(failures))


def _submitted(coursedir: CourseDirectory) -> dict[str, list[Folder]]:
    """Find the folders that the command's patterns match, also those that hold no notebook."""
    step, found = coursedir.submitted_directory, dict[str, list[Folder]]()
    pattern = coursedir.format_path(step, coursedir.student_id, coursedir.assignment_id)
    for path in sorted(glob.glob(pattern)):  # noqa: PTH207 - as nbgrader matches it
        if (folder := folder_at(coursedir, step, path)) and folder.path.is_dir():
            found.setdefault(folder.assignment, []).append(folder)
    return found


def _save_cells(
    preprocessor: SaveCells, stock: Callable[..., Any], nb: NotebookNode, resources: Any
) -> Any:
    name, url = resources["nbgrader"]["assignment"], resources["nbgrader"]["db_url"]
    ours = name in _ours(preprocessor)
    if not ours or resources["nbgrader"]["notebook"] != name:
        return stock(nb, resources)
    from autograder.platforms.nbgrader.gradebook import align_cells, bar_kernels

    with api.Gradebook(url) as gradebook:
        align_cells(gradebook, name, nb)
    saved = stock(nb, resources)
    with api.Gradebook(url) as gradebook:
        bar_kernels(gradebook, name)
    return saved


def _choose_feedback(converter: GenerateFeedback, stock: Callable[[], None]) -> None:
    """Update the penalties, and leave out the students whose score is withheld."""
    stock()
    coursedir, ours = converter.coursedir, _ours(converter)
    paths = {
        (folder.assignment, folder.student): path
        for path in converter.assignments
        if (folder := folder_at(coursedir, coursedir.autograded_directory, path))
        and folder.assignment in ours
    }
    for name in sorted({name for name, _ in paths}):
        if withheld := [each for each in _refresh(converter, name) if (name, each) in paths]:
            converter.log.error(_NO_SCORE, name, one_line(", ".join(withheld)), name)
            converter.log.error("No feedback is made for them.")
            for student in withheld:
                del converter.assignments[paths[name, student]]
    if not converter.assignments:
        raise NbGraderException("The scores are withheld, so no feedback was made.")


def _prepare_export(app: ExportApp, stock: Callable[[], None]) -> None:
    """Update the penalties, and stop if a score is withheld: nbgrader would export it as 0."""
    stock()
    assignments = list(map(str, app.plugin_inst.assignment))
    students = list(map(str, app.plugin_inst.student))
    for name in _ours(app):
        if name in assignments or not assignments:
            try:
                withheld = [
                    each for each in _refresh(app, name) if each in students or not students
                ]
            except NbGraderException:
                app.fail("Nothing was exported.")
            if withheld:
                app.log.error(_NO_SCORE, name, one_line(", ".join(withheld)), name)
                app.fail("Nothing was exported. --assignment and --student choose what is.")


def _refresh(app: GenerateFeedback | ExportApp, name: str) -> list[str]:
    """Bring the late penalties up to date, and return the students with a withheld score."""
    from autograder.platforms.nbgrader.gradebook import open_gradebook, our_notebook, unscored
    from autograder.platforms.nbgrader.late import update_penalties

    with _as_nbgrader_error(app.log), open_gradebook(app.coursedir) as gradebook:
        if (notebook := our_notebook(gradebook, name)) is None or not notebook.num_submissions:
            return []
        course, assignment = DlAutograder.of(app.config).load(name)
        for warning in update_penalties(gradebook, course, assignment, app.coursedir, app.config):
            app.log.warning("%s", warning)
        return unscored(gradebook, name)
