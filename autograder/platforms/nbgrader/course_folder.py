"""Makes or updates an nbgrader course. Everything is checked before anything is written."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearSolutions

from autograder.authoring.handout import support_files
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.notebooks.config import CONFIG_FILE, read_config
from autograder.course.notebooks.exercise import source_of
from autograder.disk import write_whole
from autograder.platforms.nbgrader.config_file import config_text
from autograder.platforms.nbgrader.final_marks import update_final_marks
from autograder.platforms.nbgrader.gradebook import marked_by_hand, open_gradebook
from autograder.platforms.nbgrader.settings import DlAutograder, notebook_path
from autograder.platforms.nbgrader.source import (
    cells_digest,
    name_of,
    read_notebook,
    source_notebook,
)


@dataclass(frozen=True)
class _Source:
    """What is to be written into nbgrader's `source/` for one assignment."""

    assignment: Assignment
    path: Path  # the notebook's
    files: dict[str, bytes]
    notebook: NotebookNode
    earlier: NotebookNode | None


def set_up(course: Course, folder: Path, only: Sequence[str]) -> list[str]:
    """Write the assignments in `only`, or else all. Returns what to tell the instructor."""
    folder = folder.resolve()
    for own in ("exercises", "solutions"):
        if folder.is_relative_to(course.root / own):
            raise UserError(f"{folder} is inside the course's {own}/. Give another folder.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give a folder.")
    chosen = [course.assignment(id_) for id_ in dict.fromkeys(only or course.spec.assignments)]
    assignments = [assignment for assignment in chosen if not assignment.is_imported]
    folder.mkdir(parents=True, exist_ok=True)
    config = read_config(folder)
    told = []
    with contextlib.chdir(folder):
        coursedir = CourseDirectory(config=config)
        imported = [each for each in chosen if each.is_imported and _is_here(each, coursedir)]
        for each in chosen:
            if each in imported:
                told.append(f"{each.nbgrader_name}: `nbgrader autograde` now uses the sandbox.")
            elif each.is_imported:
                told.append(
                    f"{each.id}: left out, since its source is not in this nbgrader course."
                )
        listed = {each.nbgrader_name: str(course.root) for each in (*assignments, *imported)}
        text = config_text(folder, config, DlAutograder.of(config).courses | listed)
        stubs = ClearSolutions(config=config)
        sources = [_plan(course, assignment, coursedir, stubs) for assignment in assignments]
        with open_gradebook(coursedir) as gradebook:
            for source in sources:
                _keep_marks(gradebook, source)
            # The configuration goes first, so that no notebook of ours is ever there without it.
            _write(folder / CONFIG_FILE, text)
            for source in sources:
                told.append(_write_source(source, coursedir))
                gradebook.update_or_create_assignment(source.assignment.id)
                told += update_final_marks(
                    gradebook, course, source.assignment, coursedir, config, required=False
                ).warnings
    return [*told, f"Run nbgrader's commands in {folder}"]


def _is_here(imported: Assignment, coursedir: CourseDirectory) -> bool:
    here = Path(coursedir.format_path(coursedir.source_directory, ".", imported.nbgrader_name))
    return here.resolve() == source_of(imported.exercises).folder.resolve()


def _plan(
    course: Course, assignment: Assignment, coursedir: CourseDirectory, stubs: ClearSolutions
) -> _Source:
    path = notebook_path(coursedir, coursedir.source_directory, assignment.id)
    way_out = "Nothing was changed. Move it away, or leave this assignment out with --assignment."
    if not path.exists() and any(path.parent.glob("*.ipynb")):
        raise UserError(f"{path.parent} holds another assignment of the same name. {way_out}")
    earlier = None
    if path.exists():
        try:
            earlier = read_notebook(path)
            ours = earlier.metadata["autograder"]["written"] == cells_digest(earlier)
        except (KeyError, UserError):
            ours = False
        if not ours:
            raise UserError(
                f"{path} was not written by this command, or has been edited since. {way_out}"
            )
    notebook = source_notebook(course, assignment, stubs)
    files = support_files(course, assignment)
    for name, data in files.items():
        if earlier is None and (own := path.parent / name).exists() and own.read_bytes() != data:
            raise UserError(f"{own} was not written by this command. {way_out}")
    notebook.metadata["autograder"]["files"] = sorted(files)
    if earlier is None or earlier.metadata["autograder"] != notebook.metadata["autograder"]:
        text = nbformat.writes(notebook)  # type: ignore[no-untyped-call]
        files[path.name] = f"{text}\n".encode()
    return _Source(assignment, path, files, notebook, earlier)


def _keep_marks(gradebook: Gradebook, source: _Source) -> None:
    """Refuse to remove a cell that has been marked by hand."""
    if source.earlier is None:
        return
    gone = set(map(name_of, source.earlier.cells)) - set(map(name_of, source.notebook.cells))
    if held := sorted(marked_by_hand(gradebook, source.assignment.id) & gone):
        raise UserError(
            f"`{source.assignment.id}` no longer has `{'`, `'.join(held)}`, which the "
            "gradebook holds marks or comments for. Nothing was changed. Clear those in the "
            "formgrader, or put it back in the course."
        )


def _write_source(source: _Source, coursedir: CourseDirectory) -> str:
    name, folder = source.assignment.id, source.path.parent
    changed = [_write(folder / file, data) for file, data in source.files.items()]
    before = source.earlier.metadata["autograder"].get("files", ()) if source.earlier else ()
    wheels = (wheel.name for wheel in folder.glob("dl_autograder-*.whl"))
    for gone in {*before, *wheels} - source.files.keys():
        if (folder / gone).resolve().is_relative_to(folder.resolve()):
            (folder / gone).unlink(missing_ok=True)
    released = notebook_path(coursedir, coursedir.release_directory, name).exists()
    if not any(changed):
        return f"{name}: unchanged."
    state = "updated" if source.earlier else "made"
    return f"{name}: {state}. Next: nbgrader generate_assignment {name}{' --force' * released}"


def _write(path: Path, data: bytes) -> bool:
    """Write a file if it differs, keeping its mode and any link. Returns whether it differed."""
    if not path.exists():
        write_whole(path, data)
    elif path.read_bytes() != data:
        mode = path.stat().st_mode
        write_whole(path.resolve(), data)
        path.chmod(mode)
    else:
        return False
    return True
