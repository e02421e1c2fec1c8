"""Writes the students' pages, the key, and the sheet for the marks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.course.model import Assignment
from autograder.feedback.reports.markup import environment, loader_of, style
from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import one_line, spreadsheet_cell
from autograder.grading.made_from import digest_of
from autograder.output_folder import write_files
from autograder.submission.folder import distinct_id
from autograder.viva.paper import Kind, Paper, Question

KEY, SHEET = "key.html", "viva.csv"
_TITLES: dict[Kind, str] = {"bug": "Find the bug", "call": "Work it out", "slip": "Your own slip"}
_POINTS = {1: (10,), 2: (5, 5), 3: (4, 3, 3)}  # by the number of questions


class _Item(NamedTuple):
    title: str
    points: int
    question: Question


def write_pages(assignment: Assignment, papers: Sequence[Paper], out: Path) -> None:
    """Write everything. An earlier page that the new key does not cover is removed."""
    pages = environment.overlay(loader=loader_of("autograder.viva"))
    css = style("parts", "page") + style("viva", package="autograder.viva")
    shared = {"title": assignment.spec.title, "css": css, "items": _items, "tag": _tag}
    printed = [paper for paper in papers if paper.questions]
    page = pages.get_template("viva.html")
    files = {_file_name(paper): page.render(shared, paper=paper).encode() for paper in printed}
    key = pages.get_template(KEY).render(shared, papers=papers, assignment=assignment.id)
    rows = [[p.student, p.name or "", "viva", "", "10", "", ""] for p in printed]
    header = ["student", "name", "item", "mark", "out_of", "comment", "marker"]
    sheet = csv_bytes([header, *([spreadsheet_cell(one_line(c)) for c in row] for row in rows)])
    if not out.exists():
        out.mkdir(0o700, parents=True)
    write_files(out, files | {KEY: key.encode(), SHEET: sheet}, ".viva", remove_others=True)


def _file_name(paper: Paper) -> str:
    is_taken = f"{paper.student}.html".casefold() == KEY
    return f"{distinct_id(paper.student, 'viva') if is_taken else paper.student}.html"


def _items(paper: Paper) -> list[_Item]:
    kinds = [kind for kind in _TITLES if kind in paper.questions]
    pairs = zip(kinds, _POINTS[len(kinds)], strict=True)
    return [_Item(_TITLES[kind], points, paper.questions[kind]) for kind, points in pairs]


def _tag(paper: Paper) -> str:
    """Hash what a page shows, so that an examiner can see that the key is for this very sheet."""
    shown = [(one.prompt, one.code, one.given) for one in paper.questions.values()]
    return digest_of(ascii(shown))[:4].upper()
