"""The handout's notebook as nbgrader's source. Like the handout, it holds nothing secret."""

import hashlib
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions

from autograder.authoring.notebook import build_notebook
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course

_UNFINISHED = re.compile(r"^([ \t]+)raise NotImplementedError\b.*$", re.MULTILINE)


def rubric(course: Course, assignment: Assignment) -> dict[str, float]:
    """The points of each graded cell, by its name in the gradebook."""
    counts = assignment.spec.count_written
    counts = course.spec.count_written if counts is None else counts
    points: dict[str, float] = {}
    for exercise in assignment.exercises:
        points |= exercise.points
        if exercise.spec.written:
            points[exercise.written_name] = 0 if counts is False else exercise.spec.written.points
    return points


def source_notebook(course: Course, assignment: Assignment, stubs: ClearSolutions) -> NotebookNode:
    """Statements get no nbgrader id: it would bar any change to them once work is handed in."""
    notebook, points = build_notebook(course, assignment), rubric(course, assignment)
    region = rf"\1### {stubs.begin_solution_delimeter}\n\g<0>\n\1### {stubs.end_solution_delimeter}"
    for cell in notebook.cells:
        role, part = role_of(cell), cell.metadata.autograder.get("part")
        if role == "check":
            _label(cell, part, grade=True, locked=True, points=points[part])
        elif role == "written":
            name = f"{cell.metadata.autograder.exercise}_written"
            _label(cell, name, grade=True, solution=True, points=points[name])
        elif role == "answer" and _UNFINISHED.search(cell.source):
            # nbgrader empties a solution cell that has no region, such as a quiz answer's.
            cell.source = _UNFINISHED.sub(region, cell.source)
            _label(cell, cell.id, solution=True)
    notebook.metadata["autograder"] = {"written": cells_digest(notebook)}
    return notebook


def _label(cell: NotebookNode, name: str, **flags: Any) -> None:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata["nbgrader"] = {"grade_id": name, "schema_version": 3} | plain | flags


def role_of(cell: NotebookNode) -> str | None:
    return cell.metadata.get("autograder", {}).get("role")  # type: ignore[no-any-return]


def name_of(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")  # type: ignore[no-any-return]


def cells_digest(notebook: NotebookNode) -> str:
    """Running a notebook and saving it leaves this the same; editing it does not."""
    cells = [
        (cell.source, name_of(cell), float(cell.metadata.get("nbgrader", {}).get("points", 0)))
        for cell in notebook.cells
        if cell.source.strip()
    ]
    return hashlib.sha256(ascii(cells).encode()).hexdigest()[:16]


def read_notebook(path: Path) -> NotebookNode:
    """One of the instructor's, never a student's."""
    try:
        return nbformat.read(path, as_version=4)  # type: ignore[no-any-return,no-untyped-call]
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise UserError(f"{path} is not a readable notebook.") from None
