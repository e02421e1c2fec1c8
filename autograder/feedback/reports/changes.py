"""What a regrade changed for one student, and why."""

import sys
from dataclasses import dataclass

from autograder.course.result import ExerciseResult, Result
from autograder.feedback.reports.wording import points, signed

NEW_SUBMISSION = "new submission"
CORRECTED = "same submission, corrected suite"


@dataclass(frozen=True, slots=True)
class PartChange:
    exercise: str
    function: str  # empty where the whole exercise was or is withheld
    before: float | None  # None: withheld or, for a function, not in the assignment
    after: float | None

    @property
    def name(self) -> str:
        return f"{self.exercise}.{self.function}" if self.function else self.exercise

    @property
    def difference(self) -> float | None:
        return round((self.after or 0) - (self.before or 0), 6) if self.function else None

    @property
    def movement(self) -> str:
        absent = "none" if self.function else "withheld"
        return " → ".join(absent if v is None else points(v) for v in (self.before, self.after))


@dataclass(frozen=True, slots=True)
class Change:
    student: str
    name: str | None
    before: float | None  # the totals
    after: float | None
    cause: str
    parts: tuple[PartChange, ...]

    @property
    def difference(self) -> float | None:
        if self.before is None or self.after is None:
            return None
        return round(self.after - self.before, 6)

    @property
    def movement(self) -> str:
        by = "" if self.difference is None else f" ({signed(self.difference)})"
        return f"{points(self.before)} → {points(self.after)}{by}"


def change_between(earlier: Result, result: Result) -> Change | None:
    """Compare a student's two results. None means that no mark moved."""
    old, new = ({item.id: item for item in record.exercises} for record in (earlier, result))
    parts = [part for id_ in new | old for part in _moved(id_, old.get(id_), new.get(id_))]
    if not parts:
        return None
    cause = _cause(earlier, result, parts)
    return Change(result.student, result.name, earlier.score, result.score, cause, tuple(parts))


def _moved(id_: str, old: ExerciseResult | None, new: ExerciseResult | None) -> list[PartChange]:
    id_ = sys.intern(id_)
    if old and new and (old.score is None) != (new.score is None):
        return [PartChange(id_, "", old.score, new.score)]
    before, after = ({p.function: p.score for p in e.parts} if e else {} for e in (old, new))
    return [
        PartChange(id_, sys.intern(function), before.get(function), after.get(function))
        for function in after | before
        if before.get(function, 0) != after.get(function, 0)
    ]


def _cause(earlier: Result, result: Result, parts: list[PartChange]) -> str:
    # A fault may strike before the files are read, and so leave no receipt to compare.
    unread = any(record.score is None and not record.receipt for record in (earlier, result))
    if earlier.receipt != result.receipt and not unread:
        return NEW_SUBMISSION
    if not any(part.function for part in parts):
        return "withheld by a fault" if result.score is None else "no longer withheld"
    held = {e.id for record in (earlier, result) for e in record.exercises if e.score is None}
    old, new = (
        {(p.function, p.max_score) for e in record.exercises if e.id not in held for p in e.parts}
        for record in (earlier, result)
    )
    if old != new:
        return "same submission, changed assignment"
    if earlier.seed_fingerprint != result.seed_fingerprint:
        return "same submission, another seed"
    if earlier.confinement != result.confinement:
        return "same submission, other confinement"
    # Where only the machine's load can have decided, the suite is not to be credited.
    earlier_digests = {item.digest for item in earlier.exercises if item.digest}
    rerun = {item.id for item in result.exercises if item.digest in earlier_digests}
    return "same submission, run again" if {p.exercise for p in parts} <= rerun else CORRECTED
