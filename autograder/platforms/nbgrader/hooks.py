"""Where nbgrader hands our assignments over. `nbgrader_config.py` calls `install`.

nbgrader's settings cannot do this: its preprocessors apply to every assignment, and run only on a
notebook that has the right name and is valid. So some of its methods are wrapped. Each wrapper
asks its own object's configuration which assignments are ours, and passes on all others.
"""

import contextlib
import functools
import glob
from collections.abc import Callable, Iterator
from logging import Logger
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.apps.exportapp import ExportApp
from nbgrader.converters import Autograde, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeReleaseFeedback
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

if TYPE_CHECKING:
    from autograder.gradebook.final import MarkedPerson

_NO_SCORE = (
    "%s has no automatic score for %s, which is not a zero. Run `nbgrader autograde %s`, or give "
    "the score in the formgrader."
)
_CANNOT_FETCH = "%s cannot fetch this feedback, because %s. Send them %s"
_NO_NOTEBOOK = (
    "nbgrader finds it by the name of a notebook at the top of the submission, and there is none"
)
_NOT_SUBMITTED = "the work did not come through `nbgrader submit`"
_EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")


@functools.cache  # nbgrader reads its configuration many times
def install() -> None:
    put_alembic_on_path()
    _wrap(Autograde, "start", _autograde)
    _wrap(SaveCells, "preprocess", _save_cells)
    _wrap(GenerateFeedback, "init_notebooks", _choose_feedback)
    _wrap(GenerateFeedback, "write_single_notebook", _write_feedback)
    _wrap(ExchangeReleaseFeedback, "copy_files", _release_feedback)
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
    submitted = _folders(coursedir, coursedir.submitted_directory)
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
                if folders := [each for each in folders if each.student not in excluded]:
                    autograde(converter, DlAutograder.of(converter.config), folders)
        except NbGraderException as failure:
            failures.append(str(failure))
        finally:
            coursedir.assignment_id = pattern
    if failures:
        raise NbGraderException(" ".join(failures))


def _folders(coursedir: CourseDirectory, step: str) -> dict[str, list[Folder]]:
    """Find the folders that the command's patterns match, also those that hold no notebook."""
    found: dict[str, list[Folder]] = {}
    pattern = coursedir.format_path(step, coursedir.student_id or "*", coursedir.assignment_id)
    for path in sorted(glob.glob(pattern)):  # noqa: PTH207 - as nbgrader matches it
        if (folder := folder_at(coursedir, step, path)) and folder.path.is_dir():
            found.setdefault(folder.assignment, []).append(folder)
    return found


def _save_cells(
    preprocessor: SaveCells, stock: Callable[..., Any], nb: NotebookNode, resources: Any
) -> Any:
    name, url = resources["nbgrader"]["assignment"], resources["nbgrader"]["db_url"]
    ours = name in _ours(preprocessor) and "autograder" in nb.metadata  # and not an imported one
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
    """Have the pages show the final marks, and leave out the students whose score is withheld."""
    stock()
    coursedir, ours = converter.coursedir, _ours(converter)
    paths = {
        (folder.assignment, folder.student): path
        for path in converter.assignments
        if (folder := folder_at(coursedir, coursedir.autograded_directory, path))
        and folder.assignment in ours
    }
    marks = {name: _final_marks(converter, name) for name in sorted({name for name, _ in paths})}
    with _as_nbgrader_error(converter.log):
        loaded = {name: DlAutograder.of(converter.config).load(name)[1] for name in marks}
    for name, everyone in marks.items():
        if withheld := [each for each in _withheld(everyone) if (name, each) in paths]:
            converter.log.error(_NO_SCORE, name, one_line(", ".join(withheld)), name)
            converter.log.error("No feedback is made for them.")
            for student in withheld:
                del converter.assignments[paths[name, student]]
    if not converter.assignments:
        raise NbGraderException("The scores are withheld, so no feedback was made.")

    def preprocess(notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        own = resources["nbgrader"]
        if (name := own["assignment"]) in marks:
            from autograder.platforms.nbgrader.feedback import prepare_page

            marked = marks[name].get(own["student"])
            own["shows_final_marks"] = prepare_page(notebook, own["notebook"], loaded[name], marked)
        return notebook, resources

    converter.preprocessors = [*converter.preprocessors, preprocess]


def _write_feedback(
    _: GenerateFeedback, stock: Callable[..., None], output: str, resources: Any
) -> None:
    if resources["nbgrader"].get("shows_final_marks"):
        from autograder.platforms.nbgrader.feedback import without_cell_list

        output = without_cell_list(output)
    stock(output, resources)


def _release_feedback(exchange: ExchangeReleaseFeedback, stock: Callable[[], None]) -> None:
    """Release each page under the names that its student will ask for, and say who cannot ask."""
    coursedir, unreachable = exchange.coursedir, []
    configured = coursedir.student_id_exclude
    excluded = configured.split(",")
    found = _folders(coursedir, coursedir.feedback_directory)
    ours = [folder for name in _ours(exchange) for folder in found.get(name, ())]
    for name, student, folder in ours:
        from autograder.platforms.nbgrader.feedback import copy_for_fetching

        page = min(folder.glob("*.html"), key=lambda path: path.stem != name, default=None)
        if page is None or student in excluded:
            continue
        autograded = Path(coursedir.format_path(coursedir.autograded_directory, student, name))
        submitted = Path(coursedir.format_path(coursedir.submitted_directory, student, name))
        if not all((folder / file).is_file() for file in _EXCHANGE_FILES):
            excluded.append(student)  # nbgrader would stop here, before the rest of the class
            unreachable.append((student, _NOT_SUBMITTED, str(page)))
        elif not copy_for_fetching(page, submitted, autograded):
            unreachable.append((student, _NO_NOTEBOOK, str(page)))
    coursedir.student_id_exclude = ",".join(excluded)
    try:
        stock()
    finally:
        coursedir.student_id_exclude = configured
    for student, reason, path in unreachable:
        exchange.log.warning(_CANNOT_FETCH, one_line(student), reason, one_line(path))


def _prepare_export(app: ExportApp, stock: Callable[[], None]) -> None:
    """Update the final marks, and stop if one is withheld: nbgrader would export it as 0."""
    stock()
    assignments = list(map(str, app.plugin_inst.assignment))
    students = list(map(str, app.plugin_inst.student))
    for name in _ours(app):
        if name in assignments or not assignments:
            try:
                everyone = _final_marks(app, name)
            except NbGraderException:
                app.fail("Nothing was exported.")
            if withheld := [s for s in _withheld(everyone) if s in students or not students]:
                app.log.error(_NO_SCORE, name, one_line(", ".join(withheld)), name)
                app.fail("Nothing was exported. --assignment and --student choose what is.")


def _final_marks(app: GenerateFeedback | ExportApp, name: str) -> dict[str, "MarkedPerson"]:
    """Bring the gradebook up to date, and return each student's final mark."""
    from autograder.platforms.nbgrader.final_marks import update_final_marks
    from autograder.platforms.nbgrader.gradebook import has_submissions, open_gradebook

    with _as_nbgrader_error(app.log), open_gradebook(app.coursedir) as gradebook:
        if not has_submissions(gradebook, name):
            return {}
        course, assignment = DlAutograder.of(app.config).load(name)
        marks, warnings = update_final_marks(
            gradebook, course, assignment, app.coursedir, app.config, required=True
        )
        for warning in warnings:
            app.log.warning("%s", warning)
        return marks


def _withheld(marks: dict[str, "MarkedPerson"]) -> list[str]:
    return sorted(student for student, marked in marks.items() if marked.final.mark is None)
