"""Holds the time in submission_metadata.json against the course's deadline."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.course.model import Assignment, Course
from autograder.gradebook.final import Lateness
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import days_late, due_time, late_fraction, latest
from autograder.platforms.gradescope.layout import Settings


def lateness_of(course: Course, assignment: Assignment, settings: Settings, file: Path) -> Lateness:
    """A group has one score, and so the latest of its members' deadlines."""
    due = due_time(course, assignment)
    if due is None:
        return Lateness()
    try:
        metadata = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        metadata = None
    users = _field(metadata, "users")
    users = users if isinstance(users, list) else []
    directory = Directory([_person(user) for user in users])
    granted = [until for student, until in settings.extensions if directory.candidates(student)]
    # The platform's date for the whole class is not the course's deadline, but a later one for
    # this student is an extension.
    if usual := _moment(_field(metadata, "assignment", "due_date")):
        own = (_moment(_field(user, "assignment", "due_date")) for user in users)
        granted += [moment for moment in own if moment and moment > usual]
    due = (latest(due, *granted) or due).astimezone(due.tzinfo)

    submitted = _moment(_field(metadata, "created_at"))
    if submitted is None:
        return Lateness(due=due, unknown=True)
    policy = course.spec.late
    days = days_late(policy, due, submitted)
    if days and settings.extensions and not any(_person(user).keys for user in users):
        return Lateness(due=due, unknown=True)  # one of the extensions may be theirs
    return Lateness(late_fraction(policy, due, submitted), days, due, submitted)


def _person(user: Any) -> Person:
    email, sid, name = (str(_field(user, key) or "") for key in ("email", "sid", "name"))
    return Person(id=email, name=name, keys=[key for key in (email, sid) if key])


def _field(content: Any, *keys: str) -> Any:
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content


def _moment(text: Any) -> datetime | None:
    """A time without its offset could be hours off, so it is as good as none."""
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    return moment if moment.tzinfo and 2000 <= moment.year < 3000 else None
