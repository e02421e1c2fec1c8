"""Works out how late a submission is, and what that costs. Every route uses this.

Times count to the minute, as Moodle's worksheet gives them, so 23:59:40 meets a deadline of 23:59.
A day ends when the course's clocks show the deadline's time again: across a clock change it has
23 or 25 hours. Grace is real minutes.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from autograder.course.schema import LatePolicy
from autograder.gradebook.final import Lateness


def lateness(
    policy: LatePolicy | None,
    due: datetime | None,
    extensions: Iterable[datetime | None],
    submitted: datetime | None,
    slip_days: int = 0,
) -> Lateness:
    """Hold the time of a submission against its student's deadline.

    `due` is the class's deadline, in the course's zone. The latest of it and the student's
    `extensions` counts, so an extension never shortens the time. Nothing is lost within the grace,
    or if the time is unknown. After the grace, each day begun since the deadline costs
    `percent_per_day`, and past `cutoff_days` all is lost. Of the student's `slip_days`, one
    frees each day. They do not move the cutoff, and none is used where all is lost even so.
    """
    if due is None:
        return Lateness()
    due = max([due, *filter(None, extensions)], key=_minute).astimezone(due.tzinfo)
    if submitted is None:
        return Lateness(due=due, unknown=True)
    policy, minute = policy or LatePolicy(), _minute(submitted)
    overdue = minute - _minute(due)
    if overdue <= timedelta(minutes=policy.grace_minutes):
        return Lateness(due=due, submitted=submitted)
    days = max(1, overdue.days - 1)
    while minute > _minute(days_after(due, days)):
        days += 1
    cutoff = policy.cutoff_days
    past_cutoff = cutoff is not None and minute > _minute(days_after(due, cutoff))
    free = min(days, slip_days)
    fraction = 1.0 if past_cutoff else min(1.0, (days - free) * policy.percent_per_day / 100)
    return Lateness(fraction, days, due, submitted, slip_days=free if fraction < 1 else 0)


def days_after(due: datetime, days: float) -> datetime:
    """Add days by the clock of `due`'s zone. A repeated or skipped time takes its later reading."""
    face = due + timedelta(days=days)
    readings = [face.replace(fold=fold).astimezone(UTC) for fold in (0, 1)] if days else [due]
    return max(readings).astimezone(due.tzinfo)


def _minute(moment: datetime) -> datetime:
    """Drop the seconds. The result is in UTC, since Python compares local times by their faces."""
    return moment.astimezone(UTC).replace(second=0, microsecond=0)
