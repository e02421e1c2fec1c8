"""Reads what a course has decided: its deadlines and extensions, and if written answers count."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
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


def budget_of(course: Course) -> int:
    """Return each student's slip days for the term."""
    return course.spec.late.slip_days if course.spec.late else 0


def by_deadline(course: Course) -> list[str]:
    """List the assignments by `due`, and then those without. Ties keep course.yaml's order."""
    zone, specs = ZoneInfo(course.spec.timezone), course.spec.assignments
    dues = {id_: in_zone(spec.due, zone).timestamp() for id_, spec in specs.items() if spec.due}
    return sorted(specs, key=lambda id_: dues.get(id_, math.inf))


def read_extensions(
    course: Course, assignment: Assignment, due: datetime | None = None
) -> Deadlines:
    """Read extensions.csv beside course.yaml, which need not exist.

    Its columns are `student`, `assignment`, and `until` (a date) or `days` and `hours`. A row
    without an assignment is for all of them. A row that cannot be read raises UserError.
    `due` is for an assignment that has none in course.yaml.
    """
    due = due_time(course, assignment) or due
    if (path := _file(course, "extensions.csv")) is None:
        return Deadlines(due, [])
    lengths = (*_LABELS["until"], *_LABELS["days"], *_LABELS["hours"])
    expected = "It needs the columns `student`, `assignment`, and `until`, `days` or `hours`."
    sheet = read_sheet(path, has_labels(STUDENT_LABELS, lengths), expected)
    at = sheet.columns(_LABELS)
    day_first = day_comes_first(row.get(at["until"]) for row in sheet.rows)
    granted = []
    for row in sheet.rows:
        cells = row.named(at)
        with sheet.reading(row):
            dated = sum(spec.due is not None for spec in course.spec.assignments.values())
            if cells["until"] and not cells["assignment"] and dated > 1:
                raise ValueError("a date needs its assignment: name it in the column `assignment`")
            if _is_for(assignment, course, cells["assignment"]) and due:
                until = _until(cells, due, day_first, ZoneInfo(course.spec.timezone))
                if not cells["student"]:
                    raise ValueError("no student is named. Add one, or remove the row")
                granted.append(Extension(cells["student"], until, sheet.place(row)))
    return Deadlines(due, granted)


def read_aliases(course: Course, assignment: Assignment) -> list[tuple[str, str, str]]:
    """Read aliases.csv: what a run calls a student, their id for the term, and the row's place."""
    if (path := _file(course, "aliases.csv")) is None:
        return []
    labels = {"student": ["student"], "assignment": _LABELS["assignment"], "id": ["id"]}
    expected = "It needs the columns `student`, `assignment` and `id`."
    sheet, aliases = read_sheet(path, has_labels(["student"], ["id"]), expected), []
    at = sheet.columns(labels)
    for row in sheet.rows:
        cells = row.named(at)
        with sheet.reading(row):
            if not (cells["student"] and cells["id"]):
                raise ValueError("give both `student` and `id`, or remove the row")
            if _is_for(assignment, course, cells["assignment"]):
                aliases.append((cells["student"], cells["id"], sheet.place(row)))
    return aliases


def _file(course: Course, name: str) -> Path | None:
    return next((file for file in sorted(course.root.iterdir()) if fold(file.name) == name), None)


def _is_for(assignment: Assignment, course: Course, named: str) -> bool:
    if not named:
        return True
    specs = course.spec.assignments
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
