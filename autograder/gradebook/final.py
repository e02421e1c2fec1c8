"""Works out one person's final mark, and the lines that say how it is made up."""

import hashlib
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.course.errors import UserError
from autograder.course.model import Assignment
from autograder.course.result import ExerciseResult, Result, WrittenAnswer
from autograder.feedback.reports import wording
from autograder.gradebook.entered import EXTRA, FINAL, LATE, TOTAL, HandMark
from autograder.gradebook.people import Person
from autograder.gradebook.trail import Step


@dataclass(frozen=True)
class Lateness:
    """How late a submission is. lateness.py works it out."""

    fraction: float = 0  # of the earned mark that is lost
    days: int = 0
    due: datetime | None = None
    submitted: datetime | None = None
    unknown: bool = False  # there is a deadline, and no time to hold against it
    slip_days: int = 0  # how many of `days` are free, and so no part of `fraction`


@dataclass(frozen=True)
class Line:
    """One step of a final mark's make-up, as the student reads it."""

    what: str
    points: str = ""
    comment: str = ""
    personal: bool = False  # its comment may be about the person, and not about their work
    private: bool = False  # all of it is about the person, so their group does not read it


@dataclass
class FinalMark:
    maximum: float
    mark: float | None = None  # None: withheld, or nothing to mark
    automatic: float | None = None
    written: float = 0
    adjustment: float = 0  # what overrides and extra credit add
    penalty: float = 0
    lateness: Lateness = field(default_factory=Lateness)
    slip_days: int = 0  # spent on this work
    by_hand: set[str] = field(default_factory=set)  # the items whose hand marks were used
    lines: list[Line] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)  # the items of marks that are out of date

    @property
    def is_untimed(self) -> bool:
        """Whether it is unknown how late the work is, and no hand mark settles that."""
        return self.lateness.unknown and not self.by_hand & {LATE, FINAL}

    def scaled(self, maximum: float) -> float:
        """Return the mark on an LMS's scale, and never above it."""
        assert self.mark is not None
        if not self.maximum:
            raise UserError("This assignment has no points that count yet. Mark its answers first.")
        return min(maximum, round(self.mark / self.maximum * maximum + 1e-9, 2))


@dataclass(frozen=True)
class MarkedPerson:
    """A person with their result, their hand marks and their final mark."""

    person: Person
    result: Result | None
    marks: Mapping[str, HandMark]
    final: FinalMark
    unlisted: bool  # the export has a worksheet, gradebook or roster, and they are not on it
    trail: Sequence[Step] = ()  # every hand mark that they were given, also those that do not count
    viva: float | None = None


def number(value: float) -> str:
    """Spell a final mark's figure. A half is rounded up, in the student's favour."""
    return wording.points(value + 1e-9)


def spelt(mark: HandMark) -> str:
    return "" if mark.points is None else number(mark.points) + "%" * mark.percent


def said(mark: HandMark) -> str:
    """Give all that a student reads with a mark: a line for each rubric item, and the comment."""
    items = [f"{i.words.rstrip('.')} ({signed(i.points)})." for i in mark.applied if i.words]
    return "\n".join(filter(None, (*items, mark.comment)))


def answers_of(result: Result | None, assignment: Assignment) -> dict[str, WrittenAnswer]:
    """Return the written answers that are not blank, by item."""
    return {
        item: answer
        for exercise in (result.exercises if result else ())
        for item, answer in exercise.written_answers.items()
        if item in assignment.written and answer.text.strip()
    }


def is_item(name: str, assignment: Assignment) -> bool:
    """Whether the assignment still has the item that a mark names."""
    return name.startswith("(") or name in assignment.maxima


def version_of(*pieces: str) -> str:
    """Hash an answer or a receipt for the column `version`. The `v` keeps it text."""
    return "v" + hashlib.sha256(" ".join(pieces).encode(errors="replace")).hexdigest()[:6]


def final_mark(
    assignment: Assignment,
    result: Result | None,
    marks: Mapping[str, HandMark],
    counted: Mapping[str, float],
    lateness: Lateness,
) -> FinalMark:
    """Add up the automatic and written marks, apply the overrides, and take off the late penalty.

    `counted` gives the points of each written question that is part of the total. A mark that was
    given for earlier work, or that a regrade has overtaken, counts only if it does not lower the
    final mark, and never for a written answer that has been removed, or for another group's work.
    """
    used = {i: mark for i, mark in marks.items() if mark.is_current}
    earlier = marks.keys() - used.keys()
    for item in (item for item in earlier if marks[item].extra):  # extra credit stays in any case
        used[item] = marks[item]._replace(points=None, comment="", applied=())
    final, set_aside = _added_up(assignment, result, used, counted, lateness), []
    blank = counted.keys() - answers_of(result, assignment).keys()
    # Marks for parts go first, because a mark for the whole would hide what they do.
    wider = [*(exercise.id for exercise in assignment.exercises), TOTAL, EXTRA, LATE, FINAL]
    order = {item: at for at, item in enumerate(wider)}
    for item in sorted(earlier, key=lambda item: (order.get(item, -1), item)):
        tried = _added_up(assignment, result, used | {item: marks[item]}, counted, lateness)
        lowers = final.mark is None or tried.mark is None or tried.mark < final.mark
        if not (lowers or item in blank or marks[item].moved_to):
            final, used[item] = tried, marks[item]
        else:
            set_aside.append(item)
    final.set_aside = set_aside
    final.by_hand = {item for item, mark in used.items() if mark.points is not None}
    return final


def _added_up(
    assignment: Assignment,
    result: Result | None,
    marks: Mapping[str, HandMark],
    counted: Mapping[str, float],
    lateness: Lateness,
) -> FinalMark:
    automatic_maximum = result.max_score if result else assignment.max_score
    final = FinalMark(automatic_maximum + sum(counted.values()), lateness=lateness)
    tally = _Tally(final, marks)
    earned = None
    if result:
        final.automatic = result.score
        shown = "held back" if result.score is None else _of(result.score, result.max_score)
        final.lines.append(Line("Automatic checks", shown))
        tally.written(assignment, answers_of(result, assignment), counted)
        scores = [tally.exercise(exercise, assignment) for exercise in result.exercises]
        if None not in scores:
            earned = sum(filter(None, scores)) + final.written
    earned = tally.overridden(TOTAL, "Total", earned, final.maximum)
    if earned is not None:
        earned = max(0, earned + tally.extra_credit(counted, assignment))
        final.adjustment = earned - (final.automatic or 0) - final.written
    if tally.points(FINAL, final.maximum) is None:
        # Slip days are spent only in place of a penalty. Withheld work is taken to earn something.
        if tally.points(LATE, 100) is None and (earned is None or earned > 1e-9):
            final.slip_days = lateness.slip_days
        if earned is not None:
            earned -= tally.late(earned, lateness)
    mark = tally.overridden(FINAL, "Final mark", earned, final.maximum)
    if mark is not None:
        final.mark = round(mark, 6)
        final.adjustment = mark + final.penalty - (final.automatic or 0) - final.written
    tally.remaining_comments(assignment)
    return final


def require_at_most(points: float, maximum: float, item: str, place: str) -> None:
    if points > maximum + 1e-9:
        raise UserError(
            f"{place}: {number(points)} is more than the {number(maximum)} of "
            f"`{item.strip('()')}`: write {number(points)}% for a percentage, or give a bonus "
            "with the item `extra`."
        )


def _of(points: float, maximum: float) -> str:
    return f"{number(points)} of {number(maximum)}"


def signed(points: float) -> str:
    return f"{'-' * (points < 0)}{'+' * (points > 0)}{number(abs(points))}"


class _Tally:
    """Applies the hand marks step by step, and writes a line of the make-up for each."""

    def __init__(self, final: FinalMark, marks: Mapping[str, HandMark]) -> None:
        self._final = final
        self._marks = marks
        self._unsaid = {item: text for item, mark in marks.items() if (text := said(mark))}

    def _say(self, item: str, what: str, points: str) -> None:
        self._final.lines.append(
            Line(what, points, self._unsaid.pop(item, ""), item.startswith("("))
        )

    def points(self, item: str, maximum: float) -> float | None:
        mark = self._marks.get(item)
        if mark is None or mark.points is None:
            return None
        return mark.points * maximum / 100 if mark.percent else mark.points

    def overridden(self, item: str, what: str, old: float | None, maximum: float) -> float | None:
        if (new := self.points(item, maximum)) is None:
            return old
        if item in (TOTAL, FINAL):
            require_at_most(new, maximum, item, self._marks[item].place)
        was = "" if old is None else f", in place of {number(old)}"
        self._say(item, f"{what}, set by a marker", _of(new, maximum) + was)
        return new

    def written(
        self, assignment: Assignment, answers: Container[str], counted: Mapping[str, float]
    ) -> None:
        for item, question in assignment.written.items():
            if item in counted:
                points = self.points(item, counted[item])
                self._final.written += points or 0
                shown = _of(points or 0, counted[item])
                if points is None:
                    shown += " so far (not yet marked)" if item in answers else " (no answer)"
                self._say(item, f"Written answer, {question.name}", shown)

    def exercise(self, exercise: ExerciseResult, assignment: Assignment) -> float | None:
        score = exercise.score
        if score is None and not exercise.parts:  # it is settled once each part has a mark
            parts = next((e.points for e in assignment.exercises if e.id == exercise.id), {})
            if parts and all(self.points(*part) is not None for part in parts.items()):
                score = sum(self.overridden(name, name, None, p) or 0 for name, p in parts.items())
        for part in exercise.parts:
            new = self.overridden(part.function, part.function, part.score, part.max_score)
            if score is not None and new is not None:
                score += new - part.score
        if exercise.id in assignment.points:  # a mark under this name is for the part
            return score
        return self.overridden(exercise.id, exercise.id, score, exercise.max_score)

    def extra_credit(self, counted: Mapping[str, float], assignment: Assignment) -> float:
        left_out = assignment.written.keys() - counted.keys()
        total = 0.0
        for item, mark in self._marks.items():
            if mark.extra and item not in left_out:
                self._say(item, f"Extra credit, {item}", signed(mark.extra))
                total += mark.extra
        if extra := self.points(EXTRA, self._final.maximum):
            self._say(EXTRA, "Extra credit" if extra > 0 else "Deduction", signed(extra))
        return total + (extra or 0)

    def late(self, earned: float, lateness: Lateness) -> float:
        percent = self.points(LATE, 100)
        fraction = lateness.fraction if percent is None else percent / 100
        self._final.penalty = earned * fraction
        taken = f"-{number(earned * fraction)} ({number(100 * fraction)}%)" if fraction else "none"
        if percent is not None:
            self._say(LATE, "Late penalty, set by a marker", taken)
        elif (fraction or self._final.slip_days) and lateness.due and lateness.submitted:
            days = wording.counted(lateness.days, "day")
            if self._final.slip_days:
                days += f" less {wording.counted(lateness.slip_days, 'slip day')}"
            times = (
                f"Due {lateness.due:%Y-%m-%d %H:%M %Z}, handed in "
                f"{lateness.submitted.astimezone(lateness.due.tzinfo):%Y-%m-%d %H:%M %Z}."
            )
            self._final.lines.append(Line(f"Late penalty, {days}", taken, times, personal=True))
        return self._final.penalty

    def remaining_comments(self, assignment: Assignment) -> None:
        """Add the comments that no line has, but not the reason for a mark whose item is gone."""
        for item in list(self._unsaid):
            if self._marks[item].points is None or is_item(item, assignment):
                self._say(item, f"Comment on {item.strip('()')}", "")
