"""grades.csv and changes.csv."""

import csv
import io
from collections.abc import Iterable

from autograder.course.model import Assignment
from autograder.course.result import Result
from autograder.feedback.reports.changes import Change
from autograder.feedback.reports.summary import OUTDATED, is_outdated
from autograder.feedback.reports.text import one_line, spreadsheet_cell
from autograder.feedback.reports.wording import points


class _Sheet:
    def __init__(self, *header: str) -> None:
        self._text = io.StringIO()
        self._writer = csv.writer(self._text, lineterminator="\n")
        self._write(*header)

    def _write(self, *cells: str | float | None) -> None:
        self._writer.writerow(map(_cell, cells))

    def csv(self) -> str:
        return self._text.getvalue()


def _cell(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return points(value, 6)
    # Where the semicolon is the list separator, a spreadsheet starts a new cell after each.
    return ";".join(map(spreadsheet_cell, one_line(value).split(";")))


class GradesTable(_Sheet):
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._parts = [(item.id, name) for item in assignment.exercises for name in item.points]
        columns = map(".".join, self._parts)
        super().__init__("student", "name", "score", "max_score", *columns, "confinement", "flags")

    def add(self, result: Result) -> None:
        scores = {
            (exercise.id, part.function): part.score
            for exercise in result.exercises
            if exercise.score is not None
            for part in exercise.parts
        }
        flags = result.flags + [OUTDATED] * is_outdated(result, self._assignment)
        self._write(
            result.student,
            result.name,
            result.score,
            result.max_score,
            *map(scores.get, self._parts),
            result.confinement,
            " | ".join(flags),
        )


class _ChangesTable(_Sheet):
    def __init__(self) -> None:
        of_part = "exercise", "function", "before", "after", "change"
        super().__init__("student", "name", *of_part, "total_before", "total_after", "cause")

    def add(self, change: Change) -> None:
        for part in change.parts:
            of_part = part.exercise, part.function, part.before, part.after, part.difference
            totals = change.before, change.after
            self._write(change.student, change.name, *of_part, *totals, change.cause)


def changes_csv(changes: Iterable[Change]) -> str:
    """One row for each function whose mark moved."""
    table = _ChangesTable()
    for change in changes:
        table.add(change)
    return table.csv()
