"""Searches for one or two small edits that make a wrong answer pass.

Each candidate is tried on one failing check, whose inputs earn no marks. One that passes must then
pass all checks on every seed. One that only comes closer is where the search for a second starts.
The search is bounded by counts, so it finds the same on every machine.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.feedback.attempt import Attempt
from autograder.feedback.diagnose import Behaviour, KnownMistake, diagnose, rounded
from autograder.feedback.failure import Outcome
from autograder.feedback.repair.bypass import edited_cases, is_bypass
from autograder.feedback.repair.candidates import Mend, Way, rounds
from autograder.feedback.repair.closeness import Closeness, closeness, spoils, wrong_piece
from autograder.feedback.repair.code import edited, overlap
from autograder.feedback.repair.slips import Repair, adds_nothing
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.suite import Suite
from autograder.grading.trials import Trials
from autograder.worker.program import Program

_WORK = 2500  # trials of ordinary cost for one mend, and as many again for two
_MAX_COST = 10
_LINES_PER_TRIAL = 250  # a check that runs so many more lines costs as much as one more trial
_BYTES_PER_TRIAL = 20_000
_STARTS = 10  # so many first mends get a search for a second
_MAX_WAYS = 8
_IDLE_TRIALS = 8  # a line is left once so many of its edits, and no other, have changed nothing
# A placeholder is no near miss, unless the work is there and does not reach the result.
_UNUSED_WORK = ("name", "return", "assignment", "training", "in_place")
_TOKENS = {
    "operator", "sign", "comparison", "constant", "function", "axis", "assignment", "transpose",
}  # fmt: skip


class _Screen(NamedTuple):
    """The check that candidates are tried on first, and how the code before them did."""

    check: SeededCheck
    outcome: Outcome
    outcomes: dict[str, Outcome]  # of all checks on the first seed


@dataclass(eq=False)
class _Start:
    """A mend that was not enough, and how the screen went with it."""

    mend: Mend
    program: Program
    outcome: Outcome

    @cached_property
    def closeness(self) -> Closeness:
        return closeness(self.outcome)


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
        self._program = trials.program
        self._trials = trials
        self._suites = suites
        self._suite = suites[0]()
        self._known = known
        self._work: float = _WORK
        self._cost = 1.0  # of one trial
        self._well_shaped: set[str] = set()  # the checks that it passes with the reference's shapes
        self._causes = {failure.cause for failure in attempt.failures}

    def run(self) -> Repair | None:
        self._work = _WORK
        screen = self._screen(self._program)
        if screen is None:
            return None
        starts: list[_Start] = []
        if ways := self._single(self._program, screen, starts) or self._at_error(screen):
            return Repair(self._program, ways)
        if self._attempt.is_stub:
            return None
        self._work, own = _WORK, closeness(screen.outcome)
        starts = _distinct([s for s in starts if s.outcome.steps != screen.outcome.steps])
        starts.sort(key=lambda start: start.closeness, reverse=True)
        mistaken = self._like_known(screen, starts)
        sure = [start for start in starts if start.closeness[:-1] > own[:-1]]
        likely = [*sure[:_STARTS], *(start for start in mistaken if start not in sure)][:_STARTS]
        closer = [start for start in starts[len(sure) :] if start.closeness > own]
        ways = (
            self._second(likely, depth=2)
            or self._pairs(screen, starts)
            or self._second(closer[:_STARTS], depth=1)
        )
        return Repair(self._program, ways) if ways else self._with_mistake(screen, mistaken)

    def run_in(self, other: str) -> list[Way]:
        """Find the single mends in another part, which the checks run first."""
        screen, self._work = self._screen(self._program), _WORK
        return self._single(self._program, screen, [], part=other) if screen else []

    def _at_error(self, screen: _Screen) -> list[Way]:
        """Search the lines that raised, together with like lines that the error kept from running.

        Their own edits come first, if slow code has left no work for all of those.
        """
        failure, was_cut = screen.outcome.failure, self._work <= 0
        if not (failure and failure.error):
            return []
        raised, self._work = frozenset(failure.error.frames), _WORK
        if was_cut and (ways := self._single(self._program, screen, [], 1, lines=raised)):
            return ways
        ends = {at: s.source.count("\n") + 2 for at, s in enumerate(self._program.statements)}
        onward = frozenset((at, n) for at, line in raised for n in range(ends.get(at, 0))[line:])
        return self._single(self._program, screen, [], 1, lines=onward, parallel_to=raised)

    def _screen(self, program: Program) -> _Screen | None:
        """Choose the smallest failing check, and an ordinary one before a situation."""
        outcomes = self._trials.outcomes(self._suite, program) or {}
        checks = self._suite.checks.get(self._attempt.function, [])
        self._work -= len(checks)
        if program is self._program:
            passed = {name for name, outcome in outcomes.items() if outcome.is_clean}
            self._well_shaped = passed - self._misshapen(outcomes.values())
        failing = [
            (c, outcomes[c.check.name])
            for c in checks
            if outcomes and not outcomes[c.check.name].is_clean
        ]
        if not failing:
            return None
        check, outcome = min(failing, key=lambda pair: (bool(pair[1].situation), _size(pair[1])))
        return _Screen(check, outcome, outcomes)

    def _single(
        self,
        program: Program,
        screen: _Screen,
        starts: list[_Start],
        depth: int = 3,
        part: str = "",
        lines: frozenset[tuple[int, int]] = frozenset(),
        parallel_to: frozenset[tuple[int, int]] = frozenset(),
    ) -> list[Way]:
        """Find the mends that repair a program, in the first round that has any.

        Where they are given, only `part` is edited, only in `lines`, and only by several like edits
        that begin at a line of `parallel_to`.
        """
        attempt, ways = self._attempt, list[Way]()
        if (trace := self._trials.trace(screen.check, self._suite, program)) is None:
            return []
        trace = trace._replace(lines=lines) if lines else trace
        extra = trace.steps / _LINES_PER_TRIAL + _size(screen.outcome) / _BYTES_PER_TRIAL
        self._cost = min(len(screen.outcome.steps) + extra, _MAX_COST)
        wrong, idle = wrong_piece(screen.outcome, screen.outcome), Counter[tuple[int, int]]()
        for mends in itertools.islice(
            rounds(attempt.exercise, part or attempt.function, program, trace), depth
        ):
            for mend in mends:
                if attempt.is_stub and mend[0].kind not in _UNUSED_WORK:
                    continue
                if (
                    self._work <= -_WORK * bool(ways)
                    or len(ways) > _MAX_WAYS
                    or (ways and self._trials.is_out_of_time)
                ):
                    return ways
                # Past the limit, its like is still tried: one wrong sign can be undone at another.
                if self._work <= 0 and mend[0].kind != ways[0][0][0][0].kind:
                    continue
                if "file" in self._causes and mend[0].kind != "statement":
                    continue  # a formula is not wrong because it uses a value from a missing file
                line = mend[0].statement, mend[0].line
                if idle[line] >= _IDLE_TRIALS and not mend[1:]:
                    continue
                if parallel_to and not (mend[1:] and line in parallel_to):
                    continue
                candidate = edited(program, mend)
                if "no_gpu" in self._causes and _gpu_words(candidate) == _gpu_words(program):
                    continue  # an edit elsewhere could only steer round the call by chance
                if adds_nothing(program, [(mend, candidate)], ways):
                    continue
                if (outcome := self._try(screen, candidate)) is None:
                    continue
                if (piece := wrong_piece(outcome, screen.outcome)) and not mend[1:]:
                    idle[line] = idle[line] + 1 if piece == wrong else -_WORK
                if outcome.is_clean and self._passes(candidate):
                    needed = self._needed(program, mend)
                    ways.append([(needed, edited(program, needed))])
                else:
                    starts.append(_Start(mend, candidate, outcome))
            if ways:
                break
        return ways

    def _needed(self, program: Program, mend: Mend) -> Mend:
        """Drop the edits that a passing mend can spare. These two kinds often do no harm."""
        for edit in mend if mend[0].kind in ("in_place", "no_grad") else ():
            fewer = tuple(other for other in mend if other != edit)
            if fewer and self._passes(edited(program, fewer)):
                mend = fewer
        return mend

    def _try(self, screen: _Screen, candidate: Program) -> Outcome | None:
        self._work -= self._cost
        return self._trials.outcome(screen.check, self._suite, candidate)

    def _passes(self, candidate: Program) -> bool:
        for suite in self._suites:
            verdicts = self._trials.verdicts(suite(), candidate)
            self._work -= 2 + len(verdicts) * self._cost
            if not verdicts or not all(each.is_clean and each.share == 1 for each in verdicts):
                return False
            # The checks pass over axes of size 1, but an edit must not add one to a right result.
            if suite is self._suites[0] and self._misshapen(verdicts) & self._well_shaped:
                return False
        if not (cases := [*edited_cases(self._program, candidate)]):
            return True
        # A condition that now keeps every check out of one branch has only switched that one off.
        before, after = map(self._lines_run, (self._program, candidate))
        return all(branches <= after for branches in cases if branches <= before)

    def _misshapen(self, outcomes: Iterable[Outcome]) -> set[str]:
        return self._suite.with_other_shapes(self._attempt.function, outcomes)

    def _lines_run(self, program: Program) -> set[tuple[int, int]]:
        checks = self._suite.checks[self._attempt.function]
        self._work -= len(checks) * self._cost
        traces = (self._trials.trace(check, self._suite, program) for check in checks)
        return {line for trace in traces if trace for line in trace.lines}

    def _second(self, starts: list[_Start], depth: int) -> list[Way]:
        """Search on from each start: from all with the likeliest mends, and then with the rest."""
        for deep, start in itertools.product(sorted({1, depth}), starts):
            if self._work > 0 and (screen := self._screen(start.program)):
                ways = self._single(start.program, screen, [], deep)
                ways = [[(start.mend, start.program), *way] for way in ways]
                if ways := [way for way in ways if not is_bypass(way)]:
                    return ways
        return []

    def _pairs(self, screen: _Screen, starts: list[_Start]) -> list[Way]:
        """Try two changed tokens at once, for slips that hide each other, on half the work."""
        usable = [s for s in starts if len(s.mend) == 1 and s.mend[0].kind in _TOKENS]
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

    def _like_known(self, screen: _Screen, starts: list[_Start]) -> list[_Start]:
        """Pick the starts that pass the screen, or fail it just as some known mistake does."""
        name = screen.check.check.name
        known = [o for mistake in self._known() if (o := mistake.behaviour.outputs.get(name))]
        rough = {rounded(output.value) for output in known}

        def is_like(outcome: Outcome) -> bool:
            output = Behaviour.of({name: outcome}).outputs.get(name)
            return bool(output and rounded(output.value) in rough)

        return [start for start in starts if start.outcome.is_clean or is_like(start.outcome)]

    def _with_mistake(self, screen: _Screen, starts: list[_Start]) -> Repair | None:
        """Find the one mend after which a known mistake is left. It must spoil nothing."""
        found: list[tuple[KnownMistake, Way]] = []
        failure, own = screen.outcome.failure, closeness(screen.outcome)
        error = failure and failure.error
        if failure and failure.got is None and not (error and error.type_name == "NameError"):
            return None  # with no result to go by, the mend itself may be what makes the mistake
        for start in [start for start in starts if start.closeness >= own][: 4 * _STARTS]:
            outcomes = self._trials.outcomes(self._suite, start.program) or {}
            mistake = diagnose(Behaviour.of(outcomes), self._known())
            if mistake and not any(spoils(outcomes[n], old) for n, old in screen.outcomes.items()):
                found.append((mistake, [(start.mend, start.program)]))
        if len({mistake.id for mistake, _ in found}) != 1:
            return None
        # Taking something out, or naming another value in its place, makes a mistake of omission.
        doubtful = ("surplus", "statement", *["name"] * (not error))
        ways = [way for _, way in found if way[0][0][0].kind not in doubtful]
        return Repair(self._program, ways, found[0][0]) if ways else None


def _gpu_words(program: Program) -> int:
    return sum(statement.source.count("cuda") for statement in program.statements)


def _size(outcome: Outcome) -> int:
    return sum(len(request) for request, _ in outcome.steps)


def _distinct(starts: list[_Start]) -> list[_Start]:
    """Keep the first of the starts that fail with the same replies, and a few that pass."""
    firsts: dict[object, _Start] = {}
    for start in starts:
        edit = start.mend[0]
        key = (edit.statement, edit.line) if start.outcome.is_clean else tuple(start.outcome.steps)
        firsts.setdefault(key, start)
    return list(firsts.values())
