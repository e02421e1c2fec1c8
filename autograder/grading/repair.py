"""Searches for one or two small edits that make a wrong answer pass.

Each candidate is tried on one failing check, whose inputs earn no marks. One that passes must then
pass all checks on every seed. One that only comes closer is where the search for a second starts.
The search is bounded by counts, so it finds the same on every machine.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from autograder.feedback.attempt import Attempt
from autograder.feedback.diagnose import Behaviour, KnownMistake, diagnose
from autograder.feedback.failure import Outcome
from autograder.feedback.repair.candidates import Mend, rounds
from autograder.feedback.repair.closeness import Closeness, closeness
from autograder.feedback.repair.code import edited, overlap
from autograder.feedback.repair.slips import Repair
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.suite import Suite
from autograder.grading.trials import Trials
from autograder.worker.program import Program

Way = list[tuple[Mend, Program]]

_WORK = 5000  # trials of ordinary cost, for one answer
_LINES_PER_TRIAL = 250  # a check that runs so many more lines costs as much as one more trial
_BYTES_PER_TRIAL = 20_000
_STARTS = 10  # so many first mends get a search for a second
_MAX_WAYS = 8
_TOKENS = (
    "operator",
    "sign",
    "comparison",
    "constant",
    "function",
    "axis",
    "assignment",
    "transpose",
)


class _Screen(NamedTuple):
    """The check that candidates are tried on first, and how the code before them did."""

    check: SeededCheck
    outcome: Outcome
    passed: int  # checks of the first seed


class _Start(NamedTuple):
    closeness: Closeness
    mend: Mend
    program: Program
    outcome: Outcome


class Search:
    """`suites` gives the part's checks on each seed, and `known` the mistakes on the first."""

    def __init__(
        self,
        attempt: Attempt,
        trials: Trials,
        suites: Sequence[Callable[[], Suite]],
        known: Callable[[], list[KnownMistake]],
    ) -> None:
        self._attempt = attempt
        self._program = attempt.reading.program
        self._trials = trials
        self._suites = suites
        self._suite = suites[0]()
        self._known = known
        self._work: float = _WORK
        self._cost = 1.0  # of one trial

    def run(self) -> Repair | None:
        screen = self._screen(self._program)
        if screen is None:
            return None
        starts: list[_Start] = []
        if ways := self._single(self._program, screen, starts):
            return Repair(self._program, ways)
        if self._attempt.is_stub:
            return None
        own = closeness(screen.outcome)
        mistaken = [start for start in starts if self._may_be_known(screen, start.outcome)]
        closer = sorted(
            (s for s in starts if s.closeness > own), key=lambda s: s.closeness, reverse=True
        )
        sure = [start for start in closer if start.closeness[:-1] > own[:-1]]
        ways = (
            self._second(_distinct([*sure, *mistaken])[:_STARTS], depth=3)
            or self._pairs(screen, starts)
            or self._second(_distinct(closer[len(sure) :])[:_STARTS], depth=1)
        )
        return Repair(self._program, ways) if ways else self._with_mistake(screen, mistaken)

    def _screen(self, program: Program) -> _Screen | None:
        """Choose the smallest failing check, and an ordinary one before a situation."""
        outcomes = self._trials.outcomes(self._suite, program) or {}
        checks = self._suite.checks.get(self._attempt.function, [])
        self._work -= len(checks)
        failing = [
            (c, outcomes[c.check.name])
            for c in checks
            if outcomes and not outcomes[c.check.name].is_clean
        ]
        if not failing:
            return None
        check, outcome = min(failing, key=lambda pair: (bool(pair[1].situation), _size(pair[1])))
        return _Screen(check, outcome, len(checks) - len(failing))

    def _single(
        self, program: Program, screen: _Screen, starts: list[_Start], depth: int = 3
    ) -> list[Way]:
        """Find the mends that repair a program, in the first round that has any."""
        attempt, ways = self._attempt, list[Way]()
        if (trace := self._trials.trace(screen.check, self._suite, program)) is None:
            return []
        self._cost = 1 + trace.steps / _LINES_PER_TRIAL + _size(screen.outcome) / _BYTES_PER_TRIAL
        for mends in itertools.islice(
            rounds(attempt.exercise, attempt.function, program, trace), depth
        ):
            for mend in mends:
                # A placeholder is no near miss, unless the work is there and is not returned.
                if attempt.is_stub and mend[0].kind not in ("name", "return", "assignment"):
                    continue
                if self._work <= 0 or len(ways) > _MAX_WAYS:
                    return ways
                candidate = edited(program, mend)
                if (outcome := self._try(screen, candidate)) is None:
                    continue
                if outcome.is_clean and self._passes(candidate):
                    ways.append([(mend, candidate)])
                else:
                    starts.append(_Start(closeness(outcome), mend, candidate, outcome))
            if ways:
                return [way for way in ways if len(way[0][0]) == len(ways[0][0][0])]
        return ways

    def _try(self, screen: _Screen, candidate: Program) -> Outcome | None:
        self._work -= self._cost
        return self._trials.outcome(screen.check, self._suite, candidate)

    def _passes(self, candidate: Program) -> bool:
        for suite in self._suites:
            outcomes = self._trials.outcomes(suite(), candidate, until_failure=True)
            self._work -= 2 + len(outcomes or ()) * self._cost
            if not outcomes or not all(outcome.is_clean for outcome in outcomes.values()):
                return False
        return True

    def _second(self, starts: list[_Start], depth: int) -> list[Way]:
        """Search on from each start: from all with the likeliest mends, and then with the rest."""
        for deep, start in itertools.product(sorted({1, depth}), starts):
            if self._work > 0 and (screen := self._screen(start.program)):
                ways = self._single(start.program, screen, [], deep)
                if ways := [[(start.mend, start.program), *way] for way in ways]:
                    return ways
        return []

    def _pairs(self, screen: _Screen, starts: list[_Start]) -> list[Way]:
        """Try two changed tokens at once, for slips that hide each other, on half the work."""
        usable = [s for s in starts if len(s.mend) == 1 and s.mend[0].kind in _TOKENS]
        usable = [s for s in usable if s.outcome.steps != screen.outcome.steps]
        usable.sort(key=lambda start: start.closeness, reverse=True)
        reserve = self._work / 2
        for one, other in ((a, b) for at, b in enumerate(usable) for a in usable[:at]):
            if self._work <= reserve:
                break
            if not overlap(one.mend[0], other.mend[0]):
                both = edited(self._program, (*one.mend, *other.mend))
                if (outcome := self._try(screen, both)) and outcome.is_clean and self._passes(both):
                    first, second = sorted((one, other), key=lambda s: s.mend[0][:2], reverse=True)
                    return [[(first.mend, first.program), (second.mend, both)]]
        return []

    def _may_be_known(self, screen: _Screen, outcome: Outcome) -> bool:
        """Say whether a trial has passed, or has failed just as some known mistake does."""
        name = screen.check.check.name
        output = Behaviour.of({name: outcome}).outputs.get(name)
        outputs = (mistake.behaviour.outputs.get(name) for mistake in self._known())
        return outcome.is_clean or any(known and known.is_like(output) for known in outputs)

    def _with_mistake(self, screen: _Screen, starts: list[_Start]) -> Repair | None:
        """Find the one mend after which a known mistake is left. It must spoil no check."""
        found: list[tuple[KnownMistake, Way]] = []
        for start in starts[: 4 * _STARTS]:
            outcomes = self._trials.outcomes(self._suite, start.program) or {}
            mistake = diagnose(Behaviour.of(outcomes), self._known())
            if mistake and sum(outcome.is_clean for outcome in outcomes.values()) >= screen.passed:
                found.append((mistake, [(start.mend, start.program)]))
        if len({mistake.id for mistake, _ in found}) != 1:
            return None
        ways = [way for _, way in found if way[0][0][0].kind not in ("surplus", "statement")]
        return Repair(self._program, ways, found[0][0]) if ways else None


def _size(outcome: Outcome) -> int:
    return sum(len(request) for request, _ in outcome.steps)


def _distinct(starts: list[_Start]) -> list[_Start]:
    """Keep one of the starts that give the same replies."""

    def firsts() -> Iterator[_Start]:
        seen = set()
        for start in starts:
            if (
                key := (tuple(start.outcome.steps), start.outcome.is_clean and start.mend[0].line)
            ) not in seen:
                seen.add(key)
                yield start

    return list(firsts())
