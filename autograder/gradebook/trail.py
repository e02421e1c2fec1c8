"""Puts one person's hand marks for one item in order, and finds the one that counts."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from autograder.course.errors import UserError
from autograder.gradebook.entered import HandMark

Status = Literal["counts", "replaced", "withdrawn", "withdrawal", "comment", "undecided"]
# Whether a mark is for the present work, else the regrade that replaced its work, and whether it
# is the person's own and not their team's. The highest rank counts, whichever mark came later.
Rank = tuple[bool, int, bool]


class Step(NamedTuple):
    mark: HandMark
    status: Status


def trail_of(ranked: Sequence[tuple[Rank, HandMark]]) -> list[Step]:
    """List the rows, oldest first, with what became of each. At most one counts."""
    if len(ranked) == 1 and ranked[0][1].points is not None:  # as nearly all are
        return [Step(ranked[0][1], "counts")]
    withdrawn = {mark.withdraws for _, mark in ranked}
    live = [(r, m) for r, m in ranked if m.points is not None and m.entry not in withdrawn]
    top = max((rank for rank, _ in live), default=None)
    latest = _latest([mark for rank, mark in live if rank == top])
    if latest and (latest[0].for_earlier_work or _agree(latest)):
        # A mark for earlier work lowers nothing, so the highest of several is safe.
        latest = [max(reversed(latest), key=lambda mark: (mark.points, bool(mark.comment)))]

    def status(mark: HandMark) -> Status:
        if mark.entry in withdrawn:
            return "withdrawn"
        if mark.points is None:
            return "withdrawal" if mark.withdraws else "comment"
        if not any(mark is other for other in latest):
            return "replaced"
        return "counts" if len(latest) == 1 else "undecided"

    marks = [mark for _, mark in ranked]
    in_order = sorted(marks, key=lambda mark: sum(_is_later(mark, other) for other in marks))
    return [Step(mark, status(mark)) for mark in in_order]


def require_decided(trail: Sequence[Step]) -> None:
    if not (rivals := [step.mark for step in trail if step.status == "undecided"]):
        return
    first = rivals[0]
    other = next(mark for mark in rivals if not _agree([first, mark]))
    item = other.item.strip("()")
    unread = "".join(f" {m.place}: {m.when_problem}." for m in rivals if m.when_problem)
    raise UserError(
        f"{other.place}: `{item}` of `{other.student}` has another mark in {first.place}, and it "
        f"cannot be told which is later.{unread} Give both rows a time in a column `when`, or "
        f"enter the right mark with `autograder marks set RUN STUDENT {item} MARK --reason TEXT`."
    )


def _agree(marks: Sequence[HandMark]) -> bool:
    return len({(mark.points, mark.percent) for mark in marks}) == 1


def _latest(marks: list[HandMark]) -> list[HandMark]:
    """Return the marks that no other is known to follow."""
    return [one for one in marks if not any(_is_later(other, one) for other in marks)] or marks


def _is_later(one: HandMark, other: HandMark) -> bool:
    """Whether `one` is known to have been given after `other`. The surest evidence goes first."""
    for later, earlier in ((one, other), (other, one)):
        if earlier.entry in (*later.replaces, later.withdraws):
            return later is one
    if one.entry == other.entry or one.when_problem or other.when_problem:
        return False
    after, before = one.given[0] >= other.given[1], other.given[0] >= one.given[1]
    if after != before:
        return after
    if one.file == other.file:
        return one.line > other.line
    # A written mark needs no reason, so a row that gives one corrects a row that does not.
    return bool(one.reason) and not (other.reason or one.when or other.when)
