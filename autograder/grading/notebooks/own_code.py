"""Tells a student's code from the course's, for the similarity report."""

from collections.abc import Sequence
from pathlib import Path

from autograder.course.model import Assignment
from autograder.course.notebooks.exercise import as_notebooks, source_of
from autograder.grading.notebooks.handed_in import find_notebooks, read_hand_in
from autograder.grading.notebooks.repair import repair


def own_code(paths: Sequence[Path], assignment: Assignment) -> dict[str, list[str]]:
    """List the code cells that a student has written in, by exercise."""
    files, found = read_hand_in(paths, assignment), {}
    documents = find_notebooks(files, source_of(assignment.exercises)).notebooks
    for exercise in as_notebooks(assignment.exercises):
        if document := documents.get(exercise.notebook.name):
            cells = repair(document.cells, exercise.notebook.cells).cells
            found[exercise.id] = [c.text for c in cells if c.kind == "code" and c.is_changed]
    return found


def given_code(assignment: Assignment) -> list[str]:
    """List the code that all students were given, also in the notebooks' text."""
    cells = [cell for each in source_of(assignment.exercises).notebooks for cell in each.cells]
    quoted = (code for cell in cells for code in cell.released.split("```")[1::2])
    return [*(cell.released for cell in cells if cell.kind == "code"), *quoted]
