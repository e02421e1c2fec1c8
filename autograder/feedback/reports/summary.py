"""What the class report and the terminal's overview need, gathered one result at a time."""

import statistics
import sys
from collections import Counter
from dataclasses import dataclass, field

from autograder.course.model import Assignment
from autograder.course.result import PartResult, Result, Status
from autograder.feedback.reports.changes import Change, change_between

OUTDATED = "Marked when the assignment had other functions or points."
_LONE_SAMPLES = 40  # answers that nobody shares are kept whole only for a small class
_MANY = 5
_STOPPED = {"timeout": "ran out of time", "crashed": "crashed"}


@dataclass(frozen=True, slots=True)
class Row:
    student: str
    name: str | None
    score: float | None
    max_score: float
    exercises: tuple[float | None, ...]  # None: withheld, or not in this result
    reasons: tuple[str, ...]  # why a person should look


@dataclass(slots=True)
class Tally:
    """How the class did on one function."""

    max_score: float
    statuses: Counter[Status] = field(default_factory=Counter)
    total: float = 0

    @property
    def marked(self) -> int:
        return self.statuses.total()

    @property
    def percent_passed(self) -> int:
        """0 and 100 mean nobody and everybody, however large the class."""
        passed = self.statuses["passed"]
        if passed in (0, self.marked):
            return 100 if passed else 0
        return min(max(round(100 * passed / self.marked), 1), 99)


@dataclass(slots=True)
class Measured:
    """The class's figures on one check with a sliding score."""

    values: list[float] = field(default_factory=list)

    @property
    def spread(self) -> dict[str, float]:
        middle = statistics.median(self.values)
        return {"lowest": min(self.values), "median": middle, "highest": max(self.values)}

    @property
    def distribution(self) -> dict[str, int]:
        """Students in each tenth of the range, by where that tenth starts."""
        low, width = min(self.values), (max(self.values) - min(self.values)) / 10
        bands = Counter(min(int((v - low) / width), 9) if width else 0 for v in self.values)
        counts: Counter[str] = Counter()
        for at in range(10):
            counts[f"{low + at * width:.3g}"] += bands[at]
        return counts


@dataclass(slots=True)
class Shared:
    """A known mistake or a group of unrecognised answers, and who has it."""

    id: str
    exercise: str
    function: str
    message: str
    members: list[Row] = field(default_factory=list)
    sample: str = ""  # a member's PartResult, as JSON: a fraction of the objects' size
    repaired: bool = False  # whether that member has a repair

    @property
    def part(self) -> PartResult | None:
        return PartResult.model_validate_json(self.sample) if self.sample else None


def is_outdated(result: Result, assignment: Assignment) -> bool:
    """Whether a result was marked on other parts than the assignment has now."""
    now = {exercise.id: exercise.points for exercise in assignment.exercises}
    maxima = {exercise.id: exercise.max_score for exercise in assignment.exercises}
    return maxima != {exercise.id: exercise.max_score for exercise in result.exercises} or any(
        {part.function: part.max_score for part in exercise.parts} != now[exercise.id]
        for exercise in result.exercises
        if exercise.score is not None
    )


class ClassSummary:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.rows: list[Row] = []
        self.changes: list[Change] = []
        self.helped: dict[tuple[str, str], list[Row]] = {}  # by function, and its stand-ins
        self.measured: dict[tuple[str, str], Measured] = {}  # by part and check
        self.withheld = 0  # students without a grade
        self.unconfined = 0
        self.tallies = {
            exercise.id: {name: Tally(points) for name, points in exercise.points.items()}
            for exercise in assignment.exercises
        }
        self.sample_student = ""  # whose page shows best what feedback does
        self._sample_rank: tuple[bool, ...] = ()
        self._mistakes: dict[tuple[str, str, str], Shared] = {}
        self._groups: dict[tuple[str, str, str], Shared] = {}

    def add(self, result: Result, replaced: Result | None = None) -> None:
        scores = {exercise.id: exercise.score for exercise in result.exercises}
        row = Row(
            result.student,
            result.name,
            result.score,
            result.max_score,
            tuple(scores.get(id_) for id_ in self.tallies),
            tuple(map(sys.intern, self._reasons(result))),
        )
        self.rows.append(row)
        self.withheld += result.score is None
        self.unconfined += result.confinement == "unconfined"
        if replaced and (change := change_between(replaced, result)):
            self.changes.append(change)
        for exercise in result.exercises:
            for part in exercise.parts:
                if tally := self.tallies.get(exercise.id, {}).get(part.function):
                    tally.statuses[part.status] += 1
                    tally.total += part.score
                    self._file(row, exercise.id, part)
                self._measure(part)
                if part.helped_by and part.score:
                    key = part.function, ", ".join(part.helped_by)
                    self.helped.setdefault(key, []).append(row)
        self._consider_as_sample(result)

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    @property
    def figures(self) -> dict[str, float]:
        if not (scores := self.scores):
            return {}
        middle = {"median": statistics.median(scores), "mean": statistics.fmean(scores)}
        return middle | {"lowest": min(scores), "highest": max(scores)}

    @property
    def distribution(self) -> dict[str, int]:
        """Students in each tenth of the marks. Full marks are counted apart."""
        tenths = Counter(
            min(int(round(10 * row.score / row.max_score, 6)), 10) if row.max_score else 10
            for row in self.rows
            if row.score is not None
        )
        return {f"{10 * at}–{10 * at + 9}": tenths[at] for at in range(10)} | {"100": tenths[10]}

    @property
    def mistakes(self) -> list[Shared]:
        return _ranked(self._mistakes)

    @property
    def groups(self) -> list[Shared]:
        return _ranked(self._groups)

    @property
    def changed_parts(self) -> list[tuple[str, int]]:
        """The parts whose marks moved, each with its number of students."""
        return Counter(p.name for change in self.changes for p in change.parts).most_common()

    @property
    def passed_by_nobody(self) -> list[str]:
        """Functions that many tried and all failed, which is what a faulty suite looks like."""
        return [
            name
            for tallies in self.tallies.values()
            for name, tally in tallies.items()
            if not tally.statuses["passed"] and tally.marked - tally.statuses["missing"] >= _MANY
        ]

    @property
    def needing_a_look(self) -> list[Row]:
        """Those without a grade come first."""
        rows = (row for row in self.rows if row.reasons)
        return sorted(rows, key=lambda row: row.score is not None)

    def _reasons(self, result: Result) -> list[str]:
        reasons = []
        if held := [f"`{item.id}`" for item in result.exercises if item.score is None]:
            reasons.append(f"A fault in the grader withheld {', '.join(held)}.")
        parts = [part for exercise in result.exercises for part in exercise.parts]
        for status, words in _STOPPED.items():
            if names := [f"`{part.function}`" for part in parts if part.status == status]:
                reasons.append(f"{', '.join(names)} {words}.")
        if result.score == 0 < result.max_score and not (reasons or result.flags):
            reasons.append("Earned no marks at all.")
        outdated = [OUTDATED] * is_outdated(result, self.assignment)
        return list(dict.fromkeys([*reasons, *result.flags, *outdated]))

    def _measure(self, part: PartResult) -> None:
        """Note a part's figures. Cases of one check share a title, and so get numbers."""
        met: Counter[str] = Counter()
        for figure in part.figures:
            met[figure.check] += 1
            title = figure.check + (f" ({met[figure.check]})" if met[figure.check] > 1 else "")
            if figure.value is not None:
                self.measured.setdefault((part.function, title), Measured()).values.append(
                    figure.value
                )

    def _file(self, row: Row, exercise: str, part: PartResult) -> None:
        if not (id_ := part.group or part.diagnosis):
            return
        book = self._groups if part.group else self._mistakes
        key = exercise, part.function, id_
        if key not in book:
            book[key] = Shared(
                id_,
                sys.intern(exercise),
                sys.intern(part.function),
                part.message,
            )
        shared = book[key]
        shared.members.append(row)
        wanted = len(shared.members) > 1 or len(book) <= _LONE_SAMPLES
        if part.group and wanted and (not shared.sample or (part.slips and not shared.repaired)):
            shared.sample, shared.repaired = part.model_dump_json(), bool(part.slips)

    def _consider_as_sample(self, result: Result) -> None:
        named = [p for exercise in result.exercises for p in exercise.parts if p.diagnosis]
        rank = bool(named), any(part.example and part.example.picture for part in named)
        if rank > self._sample_rank:
            self.sample_student, self._sample_rank = result.student, rank


def _ranked(book: dict[tuple[str, str, str], Shared]) -> list[Shared]:
    return [book[key] for key in sorted(book, key=lambda key: (-len(book[key].members), key))]


def ranked_faults(faults: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    """Sort the faults, so that their order does not depend on which judge finished first."""
    causes = [(cause, sorted(set(students))) for cause, students in faults.items()]
    return sorted(causes, key=lambda item: (-len(item[1]), item[0]))
