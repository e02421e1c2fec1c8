"""Writes CSV: grades.csv and changes.csv, and the rows of every export."""

import csv
import io
from collections.abc import Iterable

from autograder.course.model import Assignment
from autograder.course.result import Result
from autograder.feedback.reports.changes import Change
from autograder.feedback.reports.summary import OUTDATED, is_outdated
from autograder.feedback.reports.text import one_line, spreadsheet_cell
from autograder.feedback.reports.wording import points


def _csv(rows: Iterable[Iterable[str]], line_end: str, quote_all: bool = False) -> str:
    stream = io.StringIO()
    csv.writer(
        stream, lineterminator=line_end, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(rows)
    return stream.getvalue()


def csv_bytes(rows: Iterable[Iterable[str]], quote_all: bool = False) -> bytes:
    """Make an export's file. It has a byte-order mark, without which Excel garbles accents."""
    return _csv(rows, "\r\n", quote_all).encode("utf-8-sig", errors="replace")


def _line(*values: str | float | None) -> str:
    return _csv([map(_cell, values)], "\n")


def _cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return points(value, 6)
    # Where the semicolon is the list separator, a spreadsheet starts a new cell after each.
    return ";".join(map(spreadsheet_cell, one_line(value).split(";")))


class GradesTable:
    """grades.csv. It takes one result at a time, so that a class need not fit in memory."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._parts = [(item.id, name) for item in assignment.exercises for name in item.points]
        columns = ("student", "name", "score", "max_score", *map(".".join, self._parts))
        self._lines = [_line(*columns, "confinement", "flags")]

    def add(self, result: Result) -> None:
        scores = {
            (exercise.id, part.function): part.score
            for exercise in result.exercises
            if exercise.score is not None
            for part in exercise.parts
        }
        marks = result.score, result.max_score, *map(scores.get, self._parts)
        flags = " | ".join(result.flags + [OUTDATED] * is_outdated(result, self._assignment))
        self._lines.append(_line(result.student, result.name, *marks, result.confinement, flags))

    def csv(self) -> str:
        return "".join(self._lines)


def changes_csv(changes: Iterable[Change]) -> str:
    """Make changes.csv, which has a row for each function whose mark moved."""
    lines = ["student,name,exercise,function,before,after,change,total_before,total_after,cause\n"]
    for change in changes:
        for part in change.parts:
            of_part = part.exercise, part.function, part.before, part.after, part.difference
            totals = change.before, change.after
            lines.append(_line(change.student, change.name, *of_part, *totals, change.cause))
    return "".join(lines)
