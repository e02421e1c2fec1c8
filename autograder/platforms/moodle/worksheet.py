"""Reads a grading worksheet in any language.

English and German columns are found by name. Any others are found by Moodle's fixed order:
identifier ... grade, maximum, [workflow], can be changed, submitted, [text], graded, [comment].
"""

import contextlib
import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.typed import read_moment, readings
from autograder.gradebook.sheets import Row, Sheet, fold, has_labels, read_sheet

_LABELS = {
    "id": ("Identifier", "ID"),
    "name": ("Full name", "Vollständiger Name"),
    "status": ("Status",),
    "due": ("Due date", "Fälligkeitsdatum"),
    "department": ("Department", "Abteilung"),
    "institution": ("Institution",),
    "group": ("Group", "Gruppe"),
    "grade": ("Grade", "Bewertung"),
    "maximum": ("Maximum grade", "Bestwertung"),
    "scale": ("Scale", "Skala"),
    "changeable": ("Grade can be changed", "Bewertung kann geändert werden"),
    "submitted": ("Last modified (submission)", "Zuletzt geändert (Abgabe)"),
    "comment": ("Feedback comments", "Feedback als Kommentar"),
}
_REOPENED = ("reopened", "erneut geöffnet")
_NO_WORK = ("no submission", "keine abgabe", *_REOPENED)
_SUBMITTED = ("submitted", "zur bewertung abgegeben")
IDENTIFIER = re.compile(r"(\D{0,60}?)\s*(\d{1,18})")
OUR_COMMENT = re.compile(r"\[autograder\].*?\[/autograder\]", re.DOTALL)
_NUMBER = re.compile(r"\d{1,9}([.,]\d+)?")
_DATE = re.compile(r"(\d{4}|\d[./]\d\d?[./]\d\d).{0,30}\d[:.h時时]\s?\d\d")


@dataclass(frozen=True)
class Choices:
    """What the instructor says where the sheet does not: a column's header or its number."""

    grade: str | None = None
    comment: str | None = None
    submitted: str | None = None
    group: str | None = None
    maximum: float | None = None


def number_in(text: str) -> float | None:
    """Read a grade. Moodle writes no thousands separator, so a comma is the decimal one."""
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    if has_labels(_LABELS["id"], _LABELS["grade"])(cells, below):
        return True
    named = [cell.strip() for cell in cells if cell.strip()]
    first = next((cell.strip() for row in below[:1] for cell in row if cell.strip()), "")
    return (
        len(named) >= 4 and not IDENTIFIER.fullmatch(named[0]) and bool(IDENTIFIER.fullmatch(first))
    )


class Worksheet:
    """A worksheet's rows of participants, and in `at` the position of each known column."""

    def __init__(self, path: Path, choices: Choices) -> None:
        expected = "Give the file from the assignment's `Download grading worksheet`."
        self.sheet: Sheet = read_sheet(path, _is_header, expected)
        self.at = self.sheet.columns(_LABELS)
        self.id = self.at["id"] or 0
        self.rows = [row for row in self.sheet.rows if IDENTIFIER.fullmatch(row.get(self.id))]
        self.other_rows = [r for r in self.sheet.rows if not IDENTIFIER.fullmatch(r.get(self.id))]
        if not self.rows:
            raise UserError(f"{path} has no row with an id such as `Participant 123`. {expected}")
        self._labelled = self.at["grade"] is not None
        for name in ("grade", "comment", "submitted", "group"):
            if choice := getattr(choices, name):
                self.at[name] = self.sheet.chosen_column(choice, f"--{name}-column")
        self.grade = self._grade_column()
        self.maximum = choices.maximum or self._maximum()
        self._find_by_order()
        if self.at["comment"] in (self.id, self.grade):
            raise UserError("--comment-column names the column of the ids or of the grades.")

    def _values(self, column: int | None) -> list[str]:
        return [row.get(column) for row in self.rows]

    def _constant(self, column: int) -> float | None:
        if column >= len(self.sheet.header):
            return None
        values = {number_in(value) for value in self._values(column) if value}
        return values.pop() if len(values) == 1 else None

    def _holds_grades(self, column: int) -> bool:
        return all(v in ("", "-") or number_in(v) is not None for v in self._values(column))

    def _holds_dates(self, column: int) -> bool:
        return all(v == "-" or (len(v) < 100 and _DATE.search(v)) for v in self._values(column))

    def _grade_column(self) -> int:
        if self.at["scale"] is not None:
            raise UserError(
                f"{self.sheet.path} is graded on a scale of labels. In the assignment's settings, "
                "set the grade's type to Point, and download the worksheet again."
            )
        if (column := self.at["grade"]) is not None:
            if column in (self.id, self.at["maximum"], self.at["name"], self.at["status"]):
                raise UserError(f"`{self.sheet.header[column]}` is not the column of the grades.")
            return column
        width = len(self.sheet.header)
        found = [
            column
            for column in range(2, width - 3)
            if self._holds_grades(column)
            and self._constant(column + 1)
            and not self._holds_grades(column + 2)
            and any(map(self._holds_dates, range(column + 3, min(column + 5, width))))
        ]
        if len(found) != 1:
            raise UserError(
                f"{self.sheet.path}: cannot tell which column is the grade. Give --grade-column, "
                f"with its name or its number. {self.sheet.columns_text}"
            )
        return found[0]

    def _maximum(self) -> float:
        column = self.at["maximum"]
        if maximum := self._constant(self.grade + 1 if column is None else column):
            return maximum
        raise UserError(
            f"{self.sheet.path}: cannot tell the maximum grade, which should be the same number "
            "in every row. Give it with --maximum. (A scale of labels cannot be filled in.)"
        )

    def _find_by_order(self) -> None:
        at, width = self.at, len(self.sheet.header)
        dates = [column for column in range(self.grade + 1, width) if self._holds_dates(column)]
        if at["submitted"] is None and len(dates) == 2:
            at["submitted"] = dates[0]
        one_more = not self._labelled and dates[-1:] == [width - 2]
        # The only other column that can stand there, of outcomes, is never blank.
        free = any(not value or OUR_COMMENT.search(value) for value in self._values(width - 1))
        if at["comment"] is None and one_more and free:
            at["comment"] = width - 1

    @property
    def about_person(self) -> list[int]:
        """The columns between the identifier and the grade: name, address, status, group."""
        known = [self.at[name] for name in ("name", "status", "group")]
        return sorted({*range(self.id + 1, self.grade), *(c for c in known if c is not None)})

    def due_column(self) -> int | None:
        """Find the column of due dates. With overrides, it is between the opening and cut-off."""
        if self.at["due"] is not None or self._labelled:
            return self.at["due"]
        dated = [
            column
            for column in self.about_person
            if all(not value or _DATE.search(value[:100]) for value in self._values(column))
        ]
        inner = (column for column in dated if {column - 1, column + 1} <= set(dated))
        return next((column for column in inner if any(self._values(column))), None)

    def lacks_work(self, row: Row) -> bool:
        """Whether Moodle holds no work for this row. In any language, it then shows no time."""
        status = fold(row.get(self.at["status"]))
        no_time = row.get(self.at["submitted"]) == "-"
        return status.startswith(_NO_WORK) or (no_time and not status.startswith(_SUBMITTED))

    def is_reopened(self, row: Row) -> bool:
        return fold(row.get(self.at["status"])).startswith(_REOPENED)

    def extension(self, row: Row, zone: tzinfo) -> list[datetime]:
        """Read the date at the end of a row's status, which is there only for an extension."""
        columns = [self.at["status"]] if self.at["status"] is not None else self.about_person
        for text in (row.get(column).rstrip("- ") for column in columns):
            if " - " in text and _DATE.search(piece := text.rpartition(" - ")[2][:150]):
                words = re.split(r"：|: ", piece)[-1].split()
                first = next((at for at, w in enumerate(words) if re.search(r"\d", w)), 0)
                # The word before the first number is a weekday, a month, or no part of the date.
                for start in (max(first - 1, 0), first):
                    with contextlib.suppress(ValueError):
                        return times_in(" ".join(words[start:]), zone)
                raise ValueError(f"the date in the status `{piece}` cannot be read")
        return []


def times_in(text: str, zone: tzinfo, day_first: bool | None = None) -> list[datetime]:
    """Read a cell's time, if it has one. There are two if the clocks went back over it."""
    if text in ("", "-"):
        return []
    if not _DATE.search(text[:100]):
        raise ValueError(f"`{text[:60]}` is not a date with a time")
    if not (found := readings(read_moment(text, day_first), zone)):
        raise ValueError(f"`{text}` does not exist in {zone}: give the sheet's own --timezone")
    return found
