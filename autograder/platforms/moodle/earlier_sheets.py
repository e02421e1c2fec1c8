"""Holds a worksheet against those of earlier exports.

A worksheet shows the groups and the times of today, which need not be those of the graded zip.
"""

import contextlib
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

from autograder.course.errors import UserError
from autograder.gradebook.class_lists import stored_people
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.people import Person
from autograder.grading.folder import RunFolder
from autograder.platforms.moodle.names import group_key
from autograder.platforms.moodle.worksheet import Worksheet
from autograder.platforms.teams import KEPT_TEAM, require_choice

LATER_TIME = "The same work as at the last export, but every time is later: see --timezone"
_ZONES_APART, _SUMMER_TIME = timedelta(hours=26), timedelta(hours=1)
_UNSURE = -1.0  # in place of `downloaded`, where the time may be that of earlier work
_OF_A_TEAM = (
    "team",
    "student",
    "receipt",
    "times",
    "time_problem",
    "withdrawn",
    "reopened",
    "doubt",
)


def require_own_sheet(run: GradedRun, people: Sequence[Person], worksheet: Path) -> None:
    """Refuse another assignment's sheet of teams. Its groups may well have the same names."""
    own, numbers = run.lists.stored(), {person.number for person in people}
    if not any(p.team and p.student for p in people) or numbers & {p.number for p in own}:
        return
    whose = [f"`{id_}`" for id_, others in _other_lists(run) if numbers & others]
    addresses = {person.address for person in own if person.number and "@" in person.address}
    if whose or any(person.address in addresses for person in people):
        other = whose[0] if whose else "another assignment"
        raise UserError(
            f"Going by earlier exports, {worksheet} has the participants' ids of {other}. Give the "
            f"worksheet of `{run.assignment.id}` or, if this is the right one, --trust-ids."
        )


def _other_lists(run: GradedRun) -> Iterator[tuple[str, set[str]]]:
    """Yield each other assignment whose run lies beside this one, with Moodle's numbers in it."""
    for path in sorted(run.folder.path.resolve().parent.glob("*/")):
        with contextlib.suppress(UserError, OSError):
            if (id_ := RunFolder(path).info().assignment) != run.assignment.id:
                yield id_, {person.number for person in stored_people(path)}


def settle_teams(
    run: GradedRun, sheet: Worksheet, people: Sequence[Person], zone: tzinfo, teams: str | None
) -> set[str]:
    """Settle whose work counts for those who have changed groups since the last export.

    `teams` is "old" or "new". Return the groups that now hold someone who is marked with another.
    """
    before = {person.number: person for person in run.lists.remembered()}
    if not all(any(person.team for person in each) for each in (people, before.values())):
        return set()  # one of the sheets had no column of groups
    moved = [
        (row, person, old)
        for row, person in zip(sheet.rows, people, strict=True)
        if (old := before.get(person.number)) and group_key(old.team) != group_key(person.team)
        if old.student != person.student or _has_other_copy(run, person, old)
    ]
    require_choice([(person, old.team, person.team) for _, person, old in moved], teams)
    if teams != "old":
        return set()
    joined = {person.team for _, person, _ in moved}
    members = {group_key(person.team): person.model_copy() for person in people if person.team}
    stored = {person.number: person for person in run.lists.stored()}
    common = _common_due(people)
    for row, person, old in moved:
        run.notices.add(KEPT_TEAM, f"{person.label}: {old.team or 'none'}")
        replaced = person.receipt if _has_other_copy(run, person, old) else None
        member = members.get(group_key(old.team), old)  # each has the group's latest time
        source = member if old.student in (None, member.student) else old
        source = stored[person.number] if replaced else source  # with the time of the old work
        for name in _OF_A_TEAM:
            setattr(person, name, getattr(source, name))
        # Their own row's due date is that of the new group.
        dates = list(filter(None, (common, old.due)))
        with contextlib.suppress(ValueError):
            dates += sheet.extension(row, zone)
        person.due = max(dates, key=datetime.timestamp, default=None)
        if replaced:
            person.withdrawn, person.doubt = replaced, "grade the zip from before they moved"
    return joined


def _common_due(people: Sequence[Person]) -> datetime | None:
    """Give the assignment's own due date of today: the earliest, if several groups have it."""
    dates = [person.due for person in people if person.student]  # no other row's is read
    first = min(filter(None, dates), key=datetime.timestamp) if dates and all(dates) else None
    return first if len({person.team for person in people if person.due == first}) > 1 else None


def _has_other_copy(run: GradedRun, person: Person, old: Person) -> bool:
    """Whether a member's own copy, as older sites make them, now holds other work."""
    result = run.results.get(person.student or "")
    is_own = result and group_key(result.origin.get("name", "")) != group_key(person.team)
    return bool(is_own) and old.student == person.student and old.receipt != person.receipt


def hold_back_replaced_work(run: GradedRun, people: Sequence[Person]) -> None:
    """Give no mark for work that Moodle has had again since the zip was downloaded.

    The row's time is that of the new work, and would cost the old work a penalty.
    """
    before = {person.number: person for person in run.lists.stored()}
    downloaded, same = run.folder.info().downloaded, []
    for person in people:
        person.downloaded, old = downloaded, before.get(person.number)
        result = run.results.get(person.student or "")
        if old and person.withdrawn == old.receipt:
            person.times = old.times  # to hold their next attempt against
        elif old and old.times and person.times and result and result.origin:
            is_other = old.receipt != person.receipt or old.downloaded == _UNSURE
            is_since = 0 < downloaded < person.times[0].timestamp() <= time.time()
            if is_other and old.times == person.times:
                person.downloaded = _UNSURE
            elif not is_other and (is_since or old.downloaded == downloaded):
                same.append((person, old))
    later = [(new, old) for new, old in same if min(new.times) > max(old.times)]
    if len({person.student for person, _ in later}) > 1 and _is_other_zone(same):
        run.notices.add(LATER_TIME, *(person.label for person, _ in later))
        return
    for person, old in later:
        person.times, person.withdrawn = old.times, person.receipt
        person.doubt = "Moodle has later work than at the last export: grade a fresh zip"


def _is_other_zone(pairs: Sequence[tuple[Person, Person]]) -> bool:
    """Whether everyone's time has moved as it would in a sheet from another time zone."""
    shifts = [new.times[0].astimezone(UTC) - old.times[0].astimezone(UTC) for new, old in pairs]
    return all(shifts) and max(shifts) <= min(_ZONES_APART, min(shifts) + _SUMMER_TIME)
