"""Sorts the hand marks, times and extensions of a class by the person whom each is for."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.gradebook.entered import Entered, HandMark
from autograder.gradebook.people import Directory, Person
from autograder.gradebook.policy import Deadlines, Extension


@dataclass
class OwnEntries:
    """What has been entered for one person."""

    person: Person
    marks: dict[str, HandMark] = field(default_factory=dict)  # by item
    extensions: list[datetime] = field(default_factory=list)
    submitted: datetime | None = None  # from a file in marks/, which beats every other time
    collected: datetime | None = None  # from nbgrader's gradebook, which every other time beats


def entries_by_person(
    people: Sequence[Person],
    deadlines: Deadlines,
    files: Entered,
    formgrader: Entered,
    report: notices.Notices,
    given_before: Callable[[HandMark, Person], int | None] = lambda *_: None,
) -> list[OwnEntries]:
    """Return the entries of each of `people`, in order.

    A mark for later work beats one for earlier work. Then a person's own mark beats their
    team's, and a CSV file's beats the formgrader's.
    """
    directory, entries = Directory(people), list(map(OwnEntries, people))

    def find(student: str, place: str) -> list[OwnEntries]:
        if not (found := directory.find(student, place)):
            report.add(notices.UNKNOWN_STUDENT, f"`{student}` ({place})")
        return [entries[at] for at in found]

    for student, moment, place in files.times:
        for own in find(student, place):
            if own.submitted not in (None, moment):
                raise UserError(f"{place}: a second time for `{student}`. Remove one.")
            own.submitted = moment
    for student, moment, place in formgrader.times:
        for at in directory.find(student, place):
            entries[at].collected = moment
    for student, until, place in (*deadlines.granted, *_extensions(formgrader, deadlines.due)):
        for own in find(student, place):
            own.extensions.append(until)
    for mark in formgrader.marks:
        for own in find(mark.student, mark.place):
            own.marks[mark.item] = mark

    ranked = []
    for mark in (mark for mark in files.marks if mark.points is not None or mark.comment):
        for own in find(mark.student, mark.place):
            regrade, is_own = given_before(mark, own.person), not directory.is_team(mark.student)
            dated = dataclasses.replace(mark, for_earlier_work=regrade is not None)
            ranked.append(((regrade is None, regrade or 0, is_own), own, dated))
    first_marks: dict[object, HandMark] = {}
    for rank, own, mark in sorted(ranked, key=lambda entry: entry[0]):
        old = own.marks.get(mark.item, mark)
        if mark.for_earlier_work and not old.for_earlier_work and old.points is not None:
            continue
        if old.for_earlier_work and mark.points is not None:
            old = mark
        if mark.points is not None and not mark.for_earlier_work:
            _require_equal(mark, first_marks.setdefault((id(own), mark.item, rank), mark))
            if old.points not in (None, mark.points) and old in formgrader.marks:
                report.add(notices.TWO_MARKS, f"{mark.student}: {mark.item}")
        own.marks[mark.item] = dataclasses.replace(
            old if mark.points is None else mark,
            extra=old.extra,
            comment=mark.comment or old.comment,
        )
    return entries


def _extensions(formgrader: Entered, due: datetime | None) -> list[Extension]:
    return [
        Extension(student, due.astimezone(UTC) + length, "nbgrader's gradebook")
        for student, length in formgrader.extensions.items()
        if due
    ]


def _require_equal(mark: HandMark, first: HandMark) -> None:
    if (first.points, first.percent) != (mark.points, mark.percent):
        raise UserError(
            f"{mark.place}: `{mark.item.strip('()')}` of `{mark.student}` has another mark in "
            f"{first.place}. Remove one."
        )
