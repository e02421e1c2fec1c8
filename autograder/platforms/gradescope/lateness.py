"""Reads the time of submission and any extension from submission_metadata.json."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.course.model import Assignment, Course
from autograder.gradebook.final import Lateness
from autograder.gradebook.lateness import lateness
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import budget_of, due_time
from autograder.platforms.gradescope.layout import Settings


def lateness_of(course: Course, assignment: Assignment, settings: Settings, file: Path) -> Lateness:
    """Say how late the submission is. A group has the latest of its members' deadlines.

    A run cannot see the other assignments, so it takes all slip days to be left. The penalty is
    then never more than the right one.
    """
    try:
        metadata = json.loads(file.read_bytes())
    except (OSError, ValueError, RecursionError):
        metadata = None
    users = _field(metadata, "users")
    users = users if isinstance(users, list) else []
    people = [_person(user) for user in users]
    directory = Directory(people)
    granted = [until for student, until in settings.extensions if directory.candidates(student)]
    # The platform's date for the whole class is not the course's deadline, but a later one for
    # this student is an extension.
    if usual := _moment(_field(metadata, "assignment", "due_date")):
        own = (_moment(_field(user, "assignment", "due_date")) for user in users)
        granted += [moment for moment in own if moment and moment > usual]
    submitted = _moment(_field(metadata, "created_at"))
    due = due_time(course, assignment)
    late = lateness(course.spec.late, due, granted, submitted, budget_of(course))
    if late.days and settings.extensions and not any(person.keys for person in people):
        return Lateness(due=late.due, unknown=True)  # one of the extensions may be theirs
    return late


def _person(user: Any) -> Person:
    email, sid, name = (str(_field(user, key) or "") for key in ("email", "sid", "name"))
    return Person(id=email, name=name, keys=[key for key in (email, sid) if key])


def _field(content: Any, *keys: str) -> Any:
    for key in keys:
        content = content.get(key) if isinstance(content, dict) else None
    return content


def _moment(text: Any) -> datetime | None:
    """Read a time. One without its offset could be hours off, so it counts as none."""
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    return moment if moment.tzinfo and 2000 <= moment.year < 3000 else None
