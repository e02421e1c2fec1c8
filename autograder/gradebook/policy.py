"""Reads what a course has decided: its deadlines and extensions, and if written answers count."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from autograder.course.model import Assignment, Course
from autograder.course.typed import day_comes_first, in_zone, read_moment, read_number
from autograder.gradebook.lateness import days_after
from autograder.gradebook.sheets import STUDENT_LABELS, fold, has_labels, read_sheet

_LABELS = {
    "student": STUDENT_LABELS,
    "assignment": ("assignment", "assignment id"),
    "until": ("until", "due", "due date", "new due date", "deadline", "new deadline"),
    "days": ("days", "extra days", "extension days"),
    "hours": ("hours", "extra hours", "extension hours"),
}


class Extension(NamedTuple):
    student: str  # as the source names them
    until: datetime
    place: str  # the file and the line


class Deadlines(NamedTuple):
    """One assignment's deadline, and the students who have a later one."""

    due: datetime | None
    granted: list[Extension]


def counts_written(course: Course, assignment: Assignment) -> bool | None:
    """Whether written questions are part of the total. None: each is, once it has a mark."""
    own = assignment.spec.count_written
    return course.spec.count_written if own is None else own


def due_time(course: Course, assignment: Assignment) -> datetime | None:
    """Return the class's deadline in the course's zone, if course.yaml gives one."""
    due = assignment.spec.due
    return due and in_zone(due, ZoneInfo(course.spec.timezone))


def read_extensions(course: Course, assignment: Assignment) -> Deadlines:
    """Read extensions.csv beside course.yaml, which need not exist.

    Its columns are `student`, `assignment`, and `until` (a date) or `days` and `hours`. A row
    without an assignment is for all of them. A row that cannot be read raises UserError.
    """
    due = due_time(course, assignment)
    files = [file for file in sorted(course.root.iterdir()) if fold(file.name) == "extensions.csv"]
    if not files:
        return Deadlines(due, [])
    lengths = (*_LABELS["until"], *_LABELS["days"], *_LABELS["hours"])
    expected = "It needs the columns `student`, `assignment`, and `until`, `days` or `hours`."
    sheet = read_sheet(files[0], has_labels(STUDENT_LABELS, lengths), expected)
    at = sheet.columns(_LABELS)
    day_first = day_comes_first(row.get(at["until"]) for row in sheet.rows)
    granted = []
    for row in sheet.rows:
        cells = row.named(at)
        with sheet.reading(row):
            if _is_for(assignment, course, cells) and due:
                until = _until(cells, due, day_first, ZoneInfo(course.spec.timezone))
                if not cells["student"]:
                    raise ValueError("no student is named. Add one, or remove the row")
                granted.append(Extension(cells["student"], until, sheet.place(row)))
    return Deadlines(due, granted)


def _is_for(assignment: Assignment, course: Course, cells: Mapping[str, str]) -> bool:
    named, specs = cells["assignment"], course.spec.assignments
    if not named:
        if cells["until"] and sum(spec.due is not None for spec in specs.values()) > 1:
            raise ValueError("a date needs its assignment: name it in the column `assignment`")
        return True
    meant = [id_ for id_, spec in specs.items() if fold(named) in (fold(id_), fold(spec.title))]
    if not meant:
        raise ValueError(f"there is no assignment `{named[:60]}`: use one of {', '.join(specs)}")
    return assignment.id in meant


def _until(
    cells: Mapping[str, str], due: datetime, day_first: bool | None, zone: ZoneInfo
) -> datetime:
    if bool(cells["until"]) == bool(cells["days"] or cells["hours"]):
        raise ValueError("give either a date in `until`, or a number in `days` or `hours`")
    if cells["until"]:
        return in_zone(read_moment(cells["until"], day_first), zone)
    days = read_number(fold(cells["days"]).removesuffix("s").removesuffix("day") or "0")
    hours = read_number(fold(cells["hours"]).removesuffix("s").removesuffix("hour") or "0")
    if not (0 <= days <= 1000 and 0 <= hours <= 24_000):
        raise ValueError("an extension is from 0 to 1000 days")
    return (days_after(due, days).astimezone(UTC) + timedelta(hours=hours)).astimezone(zone)
