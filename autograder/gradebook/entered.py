"""Reads what people entered: the CSV files in marks/<assignment>/ beside course.yaml."""

import contextlib
import difflib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course.errors import UserError
from autograder.course.marks_files import SHEET_ENDINGS, marks_files
from autograder.course.model import Assignment, Course
from autograder.course.typed import day_comes_first, in_zone, read_moment, read_number
from autograder.gradebook.sheets import STUDENT_LABELS, has_labels, label_key, read_sheet
from autograder.submission.files import is_litter

# Items that are about the whole submission. The brackets keep them apart from a function's name.
TOTAL, FINAL, EXTRA, LATE = "(total)", "(final)", "(extra)", "(late)"
_LABELS = {
    "student": STUDENT_LABELS,
    "item": ("item", "question", "function", "part", "exercise"),
    "mark": ("mark", "marks", "score", "points", "grade"),
    "reason": ("reason",),
    "comment": ("comment", "comments", "feedback"),
    "version": ("version",),
    "submitted": ("submitted", "submitted at", "timestamp"),
}
_EXPECTED = "It needs the columns `student`, `item` and `mark`, or `student` and `submitted`."


@dataclass(frozen=True)
class HandMark:
    """A mark or a comment that a person gave, in a CSV file or in the formgrader."""

    student: str  # as the source names them
    item: str
    place: str  # the file and the line
    points: float | None = None  # None: not marked, or a comment alone
    percent: bool = False  # `points` is a percentage, of a maximum that is not yet known
    extra: float = 0
    comment: str = ""
    version: str = ""  # of the written answer that was marked
    for_earlier_work: bool = False  # the student has handed in other work since


@dataclass
class Entered:
    """All that was read from the files in marks/, or from nbgrader's gradebook."""

    marks: list[HandMark] = field(default_factory=list)
    times: list[tuple[str, datetime, str]] = field(default_factory=list)  # who, when, and where
    extensions: dict[str, timedelta] = field(default_factory=dict)
    addresses: dict[str, list[str]] = field(default_factory=dict)  # by student: email, LMS id
    sources: list[Path] = field(default_factory=list)
    unread: list[Path] = field(default_factory=list)  # other files that may hold marks


def marks_folder(course: Course, assignment: Assignment) -> Path:
    return course.root / "marks" / assignment.id


def read_marks(course: Course, assignment: Assignment) -> Entered:
    reader, files = _Reader(course, assignment), marks_files(course, assignment)
    entered, folder = reader.entered, course.root / "marks"
    # A folder inside the assignment's may hold old copies.
    near = [path for path in files if len(path.relative_to(folder).parts) <= 2]
    entered.sources = [path for path in near if path.suffix.lower() in SHEET_ENDINGS]
    for path in (*files, *marks_files(course, None)):
        if path in entered.sources:
            reader.read(path)
        elif path in near and path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            saved = [other for other in entered.sources if other.stem == path.stem]
            # Saving as CSV and then closing the workbook leaves it a little newer.
            if not saved or saved[0].stat().st_mtime + 60 < path.stat().st_mtime:
                raise UserError(f"{path} may hold marks that no CSV file has. Save it as CSV.")
        elif not is_litter(path.name):
            entered.unread.append(path)
    return entered


def read_copied_marks(course: Course, assignment: Assignment, files: list[Path]) -> list[HandMark]:
    """Read what can be read of old copies. Nobody can correct a slip in those."""
    reader = _Reader(course, assignment)
    for path in files:
        with contextlib.suppress(UserError):
            reader.read(path, skipped=(UserError,))
    return reader.entered.marks


class _Reader:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.entered = Entered()
        self._zone = ZoneInfo(course.spec.timezone)
        self._maxima: dict[str, float | None] = {TOTAL: None, FINAL: None, EXTRA: None, LATE: 100}
        self._written = set(assignment.written)
        for exercise in assignment.exercises:
            self._maxima |= {exercise.id: exercise.max_score, **exercise.points}
            self._maxima |= {item: q.points for item, q in exercise.written.items()}
        self._items = {label_key(item): item for item in self._maxima}

    def read(self, path: Path, skipped: tuple[type[Exception], ...] = ()) -> None:
        useful = (*_LABELS["item"], *_LABELS["submitted"], *self._written)
        sheet = read_sheet(path, has_labels(STUDENT_LABELS, useful), _EXPECTED)
        at = sheet.columns(_LABELS)
        if at["item"] is not None and at["mark"] is None:
            raise UserError(f"{path} has no column `mark`. {sheet.columns_text}")
        own_columns = {item: sheet.column([item]) for item in sorted(self._written)}
        day_first = day_comes_first(row.get(at["submitted"]) for row in sheet.rows)
        for row in sheet.rows:
            cells, place = row.named(at), sheet.place(row)
            with contextlib.suppress(*skipped), sheet.reading(row):
                if not cells["student"]:
                    raise ValueError("no student is named. Add one, or remove the row")
                if cells["submitted"]:
                    moment = in_zone(read_moment(cells["submitted"], day_first), self._zone)
                    self.entered.times.append((cells["student"], moment, place))
                if cells["item"] or (at["item"] is not None and cells["mark"]):
                    self._add(self._item(cells["item"]), cells["mark"], cells, place)
                for item, text in row.named(own_columns).items():
                    if text:
                        self._add(item, text, cells, place)

    def _item(self, text: str) -> str:
        if not text:
            raise ValueError("this mark has no item. Add one, or remove the row")
        if text in self._maxima:
            return text
        if label_key(text) in self._items:
            return self._items[label_key(text)]
        names = [item.strip("()") for item in self._maxima]
        near = difflib.get_close_matches(text[:100].lower(), names, n=1)
        fix = f"did you mean `{near[0]}`" if near else f"use one of {', '.join(names)}"
        raise ValueError(f"`{text[:60]}` is no item of this assignment: {fix}")

    def _add(self, item: str, text: str, cells: dict[str, str], place: str) -> None:
        points, percent = self._points(text, item)
        if points is not None and item not in self._written and not cells["reason"]:
            written = f"{item}_written"
            hint = f", or write `{written}` for its written question" * (written in self._written)
            raise ValueError(f"an override needs a reason: give it in the column `reason`{hint}")
        comment = " ".join(filter(None, (cells["reason"], cells["comment"])))
        version = cells["version"].lower()
        mark = HandMark(cells["student"], item, place, points, percent, 0, comment, version)
        self.entered.marks.append(mark)

    def _points(self, text: str, item: str) -> tuple[float | None, bool]:
        if text in ("", "-"):
            return None, False
        maximum = self._maxima[item]
        number, slash, out_of = text.removesuffix("%").partition("/")
        points = read_number(number if not slash or number[:1].isdecimal() else text)
        percent = text.endswith("%")
        if slash and read_number(out_of) != maximum:
            raise ValueError(f"`{text[:60]}`: write the points alone, on this course's scale")
        if percent and maximum is not None:
            points, percent = points * maximum / 100, False
        if points < 0 and item != EXTRA:
            raise ValueError(f"`{text}` is below 0: take points off with the item `extra`")
        if maximum is not None and points > maximum:
            raise ValueError(
                f"`{text}` is more than the {maximum:g} of `{item.strip('()')}`: "
                "give a bonus with the item `extra`"
            )
        return points, percent
