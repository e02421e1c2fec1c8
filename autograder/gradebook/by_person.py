"""Sorts the hand marks, times and extensions of a class by the person whom each is for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.gradebook.entered import Entered, HandMark
from autograder.gradebook.people import Directory, Person, grouped
from autograder.gradebook.policy import Deadlines, Extension
from autograder.gradebook.trail import Rank, Step, require_decided, trail_of

GivenBefore = Callable[[HandMark, Person], int | None]


@dataclass
class OwnEntries:
    """What has been entered for one person."""

    person: Person
    marks: dict[str, HandMark] = field(default_factory=dict)  # by item
    trail: list[Step] = field(default_factory=list)
    extensions: list[datetime] = field(default_factory=list)
    submitted: datetime | None = None  # from a file in marks/, which beats every other time
    submitted_row: tuple[str, str] = ("", "")  # whom that row names, and its place
    collected: datetime | None = None  # from nbgrader or a teammate's row; all other times beat it


def entries_by_person(
    people: Sequence[Person],
    deadlines: Deadlines,
    files: Entered,
    formgrader: Entered,
    report: notices.Notices,
    given_before: GivenBefore = lambda *_: None,
) -> list[OwnEntries]:
    """Return the entries of each of `people`, in order.

    A mark for later work beats one for earlier work. Then a person's own mark beats their
    team's, a later one an earlier, and a CSV file's the formgrader's.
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
            own.submitted, own.submitted_row = moment, (student, place)
    handed_in = grouped((_work_of(own.person), own.submitted) for own in entries if own.submitted)
    for own in entries:
        times = {*handed_in[_work_of(own.person)]}
        own.collected = times.pop() if len(times) == 1 else None
    for student, moment, place in formgrader.times:
        for at in directory.find(student, place):
            entries[at].collected = moment
    for student, until, place in (*deadlines.granted, *_extensions(formgrader, deadlines.due)):
        for own in find(student, place):
            own.extensions.append(until)
    for mark in formgrader.marks:
        for own in find(mark.student, mark.place):
            own.marks[mark.item] = mark
            own.trail.append(Step(mark, "comment" if mark.points is None else "counts"))

    rows: dict[tuple[int, str], list[tuple[Rank, HandMark]]] = defaultdict(list)
    for mark in files.marks:
        if mark.points is not None or mark.comment or mark.withdraws:
            for own in find(mark.student, mark.place):
                rows[id(own), mark.item].append(ranked(mark, own.person, directory, given_before))
    by_id = {id(own): own for own in entries}
    for (at, item), found in rows.items():
        _settle(by_id[at], item, found, report)
    for mark in (mark for own in entries for mark in own.marks.values() if mark.too_high):
        raise UserError(
            f"{mark.place}: {mark.too_high}. Give `{mark.student}` another mark with "
            "`autograder marks set`."
        )
    return entries


def _work_of(person: Person) -> tuple[str | None, str]:
    """Return what is the same for all who have handed in one piece of work."""
    return (person.ilias_team, person.receipt) if person.ilias_team else (person.student, "")


def ranked(
    mark: HandMark, person: Person, directory: Directory, given_before: GivenBefore
) -> tuple[Rank, HandMark]:
    """Rank a mark among a person's others, and note in it if it is for earlier work."""
    regrade, is_own = given_before(mark, person), not directory.is_team(mark.student)
    if regrade is not None:
        mark = mark._replace(for_earlier_work=True)
    return (regrade is None, regrade or 0, is_own), mark


def _settle(
    own: OwnEntries, item: str, rows: list[tuple[Rank, HandMark]], report: notices.Notices
) -> None:
    """Give a person the mark that counts, of these rows and what they have in the formgrader."""
    trail, in_formgrader = trail_of(rows), own.marks.get(item)
    require_decided(trail)
    counting = next((step.mark for step in trail if step.status == "counts"), None)
    comment, extra = (in_formgrader.comment, in_formgrader.extra) if in_formgrader else ("", 0)
    if counting and in_formgrader and in_formgrader.points is not None:
        if counting.for_earlier_work and not in_formgrader.for_earlier_work:
            trail, counting = _outranked(trail, counting), None
        else:
            own.trail = _outranked(own.trail, in_formgrader)
            if in_formgrader.for_earlier_work:
                comment = ""
            elif in_formgrader.points != counting.points:
                report.add(notices.TWO_MARKS, f"{counting.student}: {item}")
    own.trail += trail
    mark = counting or in_formgrader
    for step in trail:
        if _is_read_with(step, mark):
            mark, comment = mark or step.mark, step.mark.comment or comment
    if mark:
        own.marks[item] = mark._replace(extra=extra, comment=comment)


def _outranked(trail: list[Step], loser: HandMark) -> list[Step]:
    return [Step(loser, "replaced") if step.mark is loser else step for step in trail]


def _is_read_with(step: Step, mark: HandMark | None) -> bool:
    """Whether a row's comment belongs to `mark`, which counts. That of another mark does not."""
    row = step.mark
    if mark is None or mark.points is None:
        return step.status == "comment"
    if row.for_earlier_work and not mark.for_earlier_work:
        return False
    if step.status == "replaced":
        return row.points == mark.points and row.entry not in mark.replaces
    return step.status in ("counts", "comment")


def _extensions(formgrader: Entered, due: datetime | None) -> list[Extension]:
    return [
        Extension(student, due.astimezone(UTC) + length, "nbgrader's gradebook")
        for student, length in formgrader.extensions.items()
        if due
    ]
