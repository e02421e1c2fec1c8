"""Puts the final marks on nbgrader's feedback page, and gets that page to its student."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils

from autograder.course.model import Assignment
from autograder.course.notebooks.exercise import as_notebooks
from autograder.disk import write_whole
from autograder.gradebook.final import MarkedPerson
from autograder.gradebook.nbgrader_course import item_of
from autograder.platforms.nbgrader.final_marks import automatic_points, points_by_hand
from autograder.platforms.nbgrader.headings import (
    exercise_heading_html,
    is_exercise_heading,
    result_heading_html,
    without_marks,
)
from autograder.platforms.nbgrader.imported_pages import hide_secrets, show_verdicts
from autograder.platforms.nbgrader.source import name_of

_CELL_LIST = re.compile(r'<div id="toc">.*?</div>', re.DOTALL)
_MAX_COPIES = 20


def prepare_page(
    notebook: NotebookNode, name: str, assignment: Assignment, marked: MarkedPerson | None
) -> bool:
    """Make a notebook in `autograded/` fit for its student. Say whether it shows the final mark."""
    if not assignment.is_imported:
        if marked:
            show_final_marks(notebook, assignment, marked)
        return marked is not None
    hide_secrets(notebook)
    items = {each.id: each.items for each in as_notebooks(assignment.exercises)}
    # What stock nbgrader has graded, before the assignment was imported, stays as it is.
    if not (marked and marked.result and name in items and "autograder" in notebook.metadata):
        return False
    _correct_cells(notebook, lambda cell: items[name].get(cell, ""), marked)
    show_verdicts(notebook, name, items[name], marked)
    return True


def _correct_cells(
    notebook: NotebookNode, item_in: Callable[[str], str], marked: MarkedPerson
) -> dict[str, float]:
    """Give each cell the score and the comment that count, and return the scores by item.

    The gradebook still holds what the formgrader was given for earlier work.
    """
    set_aside = marked.final.set_aside
    scores = dict.fromkeys(set_aside, 0.0) | automatic_points(marked) | points_by_hand(marked)
    comments = {(mark.item, mark.comment) for mark, _ in marked.trail}
    for item, mark in marked.marks.items():
        if item in scores:
            scores[item] += mark.extra
        if item not in set_aside:
            comments.discard((item, mark.comment))
    for own in (cell.metadata.get("nbgrader", {}) for cell in notebook.cells):
        item = item_in(own.get("grade_id", ""))
        if "score" in own:
            own.score = scores.get(item, own.score)
        if (item, own.get("comment")) in comments:
            own.comment = None
    return scores


def show_final_marks(notebook: NotebookNode, assignment: Assignment, marked: MarkedPerson) -> None:
    """Give each cell and exercise the mark that counts, and open the page with what was lost."""
    assert marked.result
    by_hand, lost = points_by_hand(marked), []
    scores = _correct_cells(notebook, lambda cell: item_of(cell, assignment.points), marked)
    for cell in filter(utils.is_grade, notebook.cells):
        name, own = item_of(str(name_of(cell)), assignment.points), cell.metadata.nbgrader
        if own.score < own.points and (name in scores or not utils.is_solution(cell)):
            lost.append(name)
        for output in cell.get("outputs", ()):
            if "data" in output:  # release 0.1.0 stored the automatic mark there
                output.data["text/html"] = without_marks(output.data["text/html"])
    headings = [cell for cell in notebook.cells if is_exercise_heading(cell.source)]
    for cell, exercise in zip(headings, marked.result.exercises, strict=False):
        parts = next(each.points for each in assignment.exercises if each.id == exercise.id)
        total = (
            sum(map(scores.__getitem__, parts)) if parts.keys() <= scores.keys() else exercise.score
        )
        if exercise.id not in assignment.points:
            total = by_hand.get(exercise.id, total)
        cell.source = exercise_heading_html(exercise.model_copy(update={"score": total}))
    notebook.cells[0].source = result_heading_html(marked.result, lost, marked.final.lines)


def without_cell_list(page: str) -> str:
    """Remove nbgrader's list of links, which calls every part "Test cell"."""
    return _CELL_LIST.sub("", page, count=1)


def copy_for_fetching(page: Path, submitted: Path, autograded: Path) -> bool:
    """Copy a page to the name of each submitted notebook, and return whether there is one.

    `fetch_feedback` looks for a page under those names, and under no other. An imported
    assignment has a page for each notebook, which goes to the one that was graded for it.
    """
    notebooks = sorted(submitted.glob("[!.]*.ipynb"))[:_MAX_COPIES]
    handed_in_as = {
        path.stem: json.loads(path.read_bytes())["metadata"].get("handed_in_as")
        for path in autograded.glob("*.ipynb")
    }
    graded = {file: name for name, file in handed_in_as.items()}
    for notebook in notebooks:
        own = page.with_name(f"{graded.get(notebook.name, page.stem)}.html")
        copy = page.with_name(f"{notebook.stem}.html")
        if own.exists() and notebook.stem not in handed_in_as:
            write_whole(copy, own.read_bytes(), own.stat().st_mode)
    return bool(notebooks)
