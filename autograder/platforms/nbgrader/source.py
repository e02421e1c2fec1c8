"""Turns the handout's notebook into nbgrader's source, which likewise holds nothing secret."""

import hashlib
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions

from autograder.authoring.notebook import build_notebook, cell_name, label_for_nbgrader
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.gradebook.policy import counts_written

_UNFINISHED = re.compile(r"^([ \t]+)raise NotImplementedError\b.*$", re.MULTILINE)
_HAND_IN = (
    "press **Submit** under Nbgrader > Assignment List, or run `nbgrader submit {}` in the folder "
    "above this one. Keep the notebook's name."
)


def cell_points(course: Course, assignment: Assignment) -> dict[str, float]:
    """Return the points of each graded cell, by its name in the gradebook."""
    counts = counts_written(course, assignment)
    points: dict[str, float] = {}
    for exercise in assignment.exercises:
        points |= {cell_name(part): own for part, own in exercise.points.items()}
        for item, question in exercise.written.items():
            points[item] = 0 if counts is False else question.points
    return points


def source_notebook(course: Course, assignment: Assignment, stubs: ClearSolutions) -> NotebookNode:
    """Label the cells for nbgrader. A statement gets no id, which would bar later edits to it."""
    notebook = build_notebook(course, assignment, _HAND_IN.format(assignment.id))
    points = cell_points(course, assignment)
    region = rf"\1### {stubs.begin_solution_delimeter}\n\g<0>\n\1### {stubs.end_solution_delimeter}"
    for cell in notebook.cells:
        role = role_of(cell)
        if role == "written":
            name = cell.metadata.autograder.part
            label_for_nbgrader(cell, name, grade=True, solution=True, points=points[name])
        elif role == "answer" and _UNFINISHED.search(cell.source):
            # nbgrader empties a solution cell that has no region, such as a quiz answer's.
            cell.source = _UNFINISHED.sub(region, cell.source)
            label_for_nbgrader(cell, cell.id, solution=True)
    notebook.metadata["autograder"] = {"written": cells_digest(notebook)}
    return notebook


def role_of(cell: NotebookNode) -> str | None:
    return cell.metadata.get("autograder", {}).get("role")  # type: ignore[no-any-return]


def name_of(cell: NotebookNode) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")  # type: ignore[no-any-return]


def cells_digest(notebook: NotebookNode) -> str:
    """Hash a notebook's cells. Editing it changes the hash; running and saving it does not."""
    cells = [
        (cell.source, name_of(cell), float(cell.metadata.get("nbgrader", {}).get("points", 0)))
        for cell in notebook.cells
        if cell.source.strip()
    ]
    return hashlib.sha256(ascii(cells).encode()).hexdigest()[:16]


def read_notebook(path: Path) -> NotebookNode:
    """Read a notebook of the instructor's. A student's never comes through here."""
    try:
        return nbformat.read(path, as_version=4)  # type: ignore[no-any-return,no-untyped-call]
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise UserError(f"{path} is not a readable notebook.") from None
