"""An nbgrader course of the first release, autograded and then marked in the formgrader."""

import sqlite3
from contextlib import closing
from importlib.util import find_spec

import pytest

from tests.format_1.kit import (
    STORED,
    autograder,
    contents,
    edit,
    final_marks,
    nbgrader,
    results,
    rows,
    table,
)

pytestmark = pytest.mark.skipif(not find_spec("nbgrader"), reason="needs nbgrader")

RUN = "nbgrader/autograder-runs/week1"
COMMENT = "Right, but give an example."
SCORES = """
    SELECT student_id, name, auto_score, manual_score, extra_credit, needs_manual_grade FROM grade
"""
COMMENTS = "SELECT student_id, name, manual_comment FROM comment"
WHOSE = """
    JOIN base_cell ON base_cell.id = cell_id
    JOIN submitted_notebook ON submitted_notebook.id = {0}.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


def marks(hub):
    """Every score and comment in the gradebook, each with its student and cell."""
    with closing(sqlite3.connect(hub / "gradebook.db")) as book:
        scores = set(book.execute(SCORES + WHOSE.format("grade")))
        comments = {row for row in book.execute(COMMENTS + WHOSE.format("comment")) if row[-1]}
    assert ("s8", "above_minimum", 0, 1, None, False) in scores
    assert ("s8", "lengths_written", COMMENT) in comments
    return scores | comments


def test_its_run_exports_the_formgraders_marks_without_a_regrade(root):
    autograder("export", "csv", RUN, "--out", "plain", cwd=root)

    assert final_marks(root / "plain") == final_marks(STORED / "exports/nbgrader")


def test_autograde_feedback_and_export_keep_every_mark(root):
    hub = root / "nbgrader"
    before = marks(hub)
    (hub / "grades.csv").unlink()

    nbgrader("autograde", "week1", "--force", cwd=hub)
    nbgrader("generate_feedback", "week1", cwd=hub)
    nbgrader("export", cwd=hub)

    assert marks(hub) == before
    assert results(root / RUN) == results(STORED / RUN)
    stored = STORED / "nbgrader/grades.csv"
    columns = rows(stored)[0].keys()
    assert table(hub / "grades.csv", "student_id", columns) == table(stored, "student_id", columns)
    page = (hub / "feedback/s8/week1/week1.html").read_text(encoding="utf-8")
    assert COMMENT in page
    assert "You subtract the mean" in page


def test_it_can_be_updated(root):
    hub = root / "nbgrader"
    before = marks(hub)
    edit(root / "course/exercises/lengths/statement.md", "Keep its direction.", "Do not turn it.")

    autograder("nbgrader", hub, cwd=root / "course")
    nbgrader("generate_assignment", "week1", "--force", cwd=hub)

    assert "Do not turn it." in (hub / "release/week1/week1.ipynb").read_text(encoding="utf-8")
    assert marks(hub) == before
    assert contents(hub / "submitted") == contents(STORED / "nbgrader/submitted")
    config = (hub / "nbgrader_config.py").read_text(encoding="utf-8")
    assert config.count("# BEGIN dl-autograder") == 1
