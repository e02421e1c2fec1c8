"""Deadlines, extensions and the late penalty: the same for every platform.

Times count to the minute, as Moodle's worksheet gives them, so 23:59:40 meets a deadline of 23:59.
A day ends when the course's clocks show the deadline's time again: across a clock change it has
23 or 25 hours. Grace is real minutes.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.schema import LatePolicy
from autograder.course.typed import day_comes_first, in_zone, read_moment, read_number
from autograder.gradebook.sheets import Row, Sheet, columns_of, fold, has_labels, read_sheet

EXTENSIONS_FILE = "extensions.csv"
STUDENT_LABELS = (
    "student", "student id", "id", "identifier", "email", "email address", "username", "login",
    "name", "full name", "student name", "team", "group",
)  # fmt: skip
_LABELS = {
    "student": STUDENT_LABELS,
    "assignment": ("assignment", "assignment id"),
    "until": ("until", "due", "due date", "new due date", "deadline", "new deadline"),
    "days": ("days", "extra days", "extension days"),
    "hours": ("hours", "extra hours", "extension hours"),
}


def course_zone(course: Course) -> ZoneInfo:
    return ZoneInfo(course.spec.timezone)


def due_time(course: Course, assignment: Assignment) -> datetime | None:
    """The class's deadline in the course's zone, or None where course.yaml gives none."""
    due = assignment.spec.due
    return due and in_zone(due, course_zone(course))


def _minute(moment: datetime) -> datetime:
    # In UTC, because Python compares two times of one zone by their clock faces.
    return moment.astimezone(UTC).replace(second=0, microsecond=0)


def days_after(due: datetime, days: float) -> datetime:
    """By the clock of `due`'s zone. A time that is repeated or skipped takes the later reading."""
    face = due + timedelta(days=days)
    readings = [face.replace(fold=fold).astimezone(UTC) for fold in (0, 1)] if days else [due]
    return max(readings).astimezone(due.tzinfo)


def latest(*deadlines: datetime | None) -> datetime | None:
    return max(filter(None, deadlines), key=_minute, default=None)


def days_late(policy: LatePolicy | None, due: datetime, submitted_at: datetime) -> int:
    """The days begun since the deadline; 0 within the grace. Both times must be aware."""
    if due.tzinfo is None or submitted_at.tzinfo is None:
        raise ValueError("both times need a time zone")
    submitted = _minute(submitted_at)
    lateness = submitted - _minute(due)
    if lateness <= timedelta(minutes=policy.grace_minutes if policy else 0):
        return 0
    days = max(1, lateness.days - 1)
    while submitted > _minute(days_after(due, days)):
        days += 1
    return days


def late_fraction(policy: LatePolicy | None, due: datetime | None, submitted_at: datetime) -> float:
    """The share of the earned mark that is lost, from 0 to 1.

    Nothing is lost within the grace. After it, each day begun since `due` costs `percent_per_day`,
    and past `cutoff_days` all is lost. `due` is the student's own deadline in the course's zone
    (`Extensions.due_for`); `submitted_at` is aware, in any zone. Where the time is unknown, do not
    call this: take nothing off, and tell the instructor.
    """
    if policy is None or due is None or not (days := days_late(policy, due, submitted_at)):
        return 0.0
    cutoff = policy.cutoff_days
    if cutoff is not None and _minute(submitted_at) > _minute(days_after(due, cutoff)):
        return 1.0
    return min(1.0, days * policy.percent_per_day / 100)


@dataclass(frozen=True)
class Extension:
    student: str  # as the file names them
    until: datetime
    place: str  # the file and the line


@dataclass(frozen=True)
class Extensions:
    """One assignment's deadline, and the students who have a later one."""

    due: datetime | None
    granted: tuple[Extension, ...] = ()

    def due_for(self, *names: str | None) -> datetime | None:
        """The deadline of the student who goes by these ids or addresses, in any letter case.

        The latest one wins, so an extension never shortens the time.
        """
        known = {fold(name) for name in names if name}
        return latest(self.due, *(e.until for e in self.granted if fold(e.student) in known))


def read_extensions(course: Course, assignment: Assignment, path: Path | None = None) -> Extensions:
    """From `path`, or from extensions.csv beside course.yaml, which need not exist.

    Its columns are `student`, `assignment`, and `until` (a date) or `days` and `hours`. A row
    without an assignment is for all of them. A row that cannot be read raises UserError.
    """
    due = due_time(course, assignment)
    path = path or next(
        (file for file in sorted(course.root.iterdir()) if fold(file.name) == EXTENSIONS_FILE), None
    )
    if path is None:
        return Extensions(due)
    lengths = (*_LABELS["until"], *_LABELS["days"], *_LABELS["hours"])
    expected = "It needs the columns `student`, `assignment`, and `until`, `days` or `hours`."
    sheet = read_sheet(path, has_labels(STUDENT_LABELS, lengths), expected)
    at = columns_of(sheet, _LABELS)
    day_first = day_comes_first(sheet.values(at["until"]))
    granted = []
    for row in sheet.rows:
        with sheet.reading(row):
            if _is_for(assignment, course, row, at) and due:
                until = _until(row, at, due, day_first, course_zone(course))
                granted.append(Extension(_student(sheet, row, at), until, sheet.place(row)))
    return Extensions(due, tuple(granted))


def _student(sheet: Sheet, row: Row, at: dict[str, int | None]) -> str:
    if not row.get(at["student"]):
        raise UserError(f"{sheet.place(row)}: no student is named. Add one, or remove the row.")
    return row.get(at["student"])


def _is_for(assignment: Assignment, course: Course, row: Row, at: dict[str, int | None]) -> bool:
    named, specs = row.get(at["assignment"]), course.spec.assignments
    if not named:
        if row.get(at["until"]) and sum(spec.due is not None for spec in specs.values()) > 1:
            raise ValueError("a date needs its assignment: name it in the column `assignment`")
        return True
    meant = [id_ for id_, spec in specs.items() if fold(named) in (fold(id_), fold(spec.title))]
    if not meant:
        raise ValueError(f"there is no assignment `{named[:60]}`: use one of {', '.join(specs)}")
    return assignment.id in meant


def _until(
    row: Row, at: dict[str, int | None], due: datetime, day_first: bool | None, zone: ZoneInfo
) -> datetime:
    until, days, hours = (row.get(at[name]) for name in ("until", "days", "hours"))
    if bool(until) == bool(days or hours):
        raise ValueError("give either a date in `until`, or a number in `days` or `hours`")
    if until:
        return in_zone(read_moment(until, day_first), zone)
    extra_days = read_number(fold(days).removesuffix("s").removesuffix("day") or "0")
    extra_hours = read_number(fold(hours).removesuffix("s").removesuffix("hour") or "0")
    if not (0 <= extra_days <= 1000 and 0 <= extra_hours <= 24_000):
        raise ValueError("an extension is from 0 to 1000 days")
    later = days_after(due, extra_days).astimezone(UTC) + timedelta(hours=extra_hours)
    return later.astimezone(zone)
