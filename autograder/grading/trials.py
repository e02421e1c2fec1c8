"""Runs edited versions of a student's code through checks, quickly and one after another."""

from collections.abc import Callable
from functools import partial

from autograder.course.errors import CannotConfine, GraderFault, ProcessLost
from autograder.feedback.failure import Outcome
from autograder.feedback.repair.candidates import Trace
from autograder.grading.runner import Runner
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.shortcut import Shortcut
from autograder.grading.stand_ins import StandIns
from autograder.grading.suite import Suite
from autograder.sandbox.budget import Budget, unlimited
from autograder.sandbox.channel import WorkerLost
from autograder.submission.definitions import names_of
from autograder.worker import protocol, wire
from autograder.worker.program import Program

# A search is bounded by counts. These times stop only code that no count can: a trial that never
# ends, and an answer that is slow on purpose.
_TRIAL_SECONDS = 0.3
_MAX_LOST = 12


class Exhausted(Exception):
    """No more trials are run: too many have ended their worker, or the time is up."""


class OutOfTime(Exhausted):
    """The search has used the time that only a very slow answer needs."""


class Trials:
    """`program` is the student's own. `limit` is the time for this search."""

    def __init__(
        self,
        runner: Runner,
        function: str,
        program: Program,
        stand_ins: Callable[[], StandIns | None],
        limit: Budget,
    ) -> None:
        self._runner = runner
        self._function = function
        self.program = program
        self._new_stand_ins = stand_ins
        self._stand_ins = stand_ins()
        self._limit = limit
        self._budget = Budget(0, within=limit)
        self._in_worker: Program | None = None
        self._lost = 0
        self._names = [(statement, names_of(statement)) for statement in program.statements]
        self._shortcuts: dict[SeededCheck, Shortcut | None] = {}

    def of_other(self, function: str) -> "Trials":
        """Give trials of another part of the same program, with no stand-ins."""
        return Trials(self._runner, function, self.program, lambda: None, self._limit)

    @property
    def is_out_of_time(self) -> bool:
        return self._limit.left <= 0

    def outcomes(
        self, suite: Suite, program: Program, until_failure: bool = False
    ) -> dict[str, Outcome] | None:
        """Load a program anew and run its checks. None is for a lost worker."""
        self._in_worker, found = None, {}
        own = Program(*program)  # the runner loads only a program that is not its last one
        try:
            for name, outcome in suite.run(
                self._function, self._runner, own, self._limit, self._new_stand_ins()
            ):
                found[name] = outcome
                if outcome.failure and outcome.failure.ended_worker:
                    self._lose()
                    return None
                if until_failure and not outcome.is_clean:
                    break
        except (ProcessLost, CannotConfine):
            raise
        except GraderFault:  # a check cannot make sense of the results
            return None
        return found

    def verdicts(self, suite: Suite, program: Program) -> list[Outcome]:
        """Run the checks up to the first failure, under all rules. A lost worker gives none."""
        outcomes = self.outcomes(suite, program, until_failure=True)
        return [*suite.held_to_must_call(self._function, outcomes).values()] if outcomes else []

    def passes(self, suite: Suite, program: Program) -> bool:
        verdicts = self.verdicts(suite, program)
        return bool(verdicts) and all(outcome.is_clean for outcome in verdicts)

    def outcome(self, check: SeededCheck, suite: Suite, program: Program) -> Outcome | None:
        """Run one check. Only what differs from the last trial, and what holds it, runs again."""
        try:
            self._put(suite, program)
            send, shortcut = (
                partial(self._runner.send, budget=self._budget),
                self._shortcuts.get(check),
            )
            if shortcut and (outcome := shortcut.failed(send)):
                return outcome
            outcome = check.run(send, remember=False)
            self._shortcuts[check] = shortcut or Shortcut.learnt_from(outcome)
        except WorkerLost:
            self._lose()
            return None
        except (ProcessLost, CannotConfine):
            raise
        except GraderFault:
            return None
        if outcome.failure and outcome.failure.ended_worker:
            self._lose()
            return None
        return outcome

    def trace(self, check: SeededCheck, suite: Suite, program: Program) -> Trace | None:
        try:
            self._shortcuts.pop(check, None)  # this program may fail at another call
            self._put(suite, program)
            self._runner.send(protocol.TRACE, self._budget)
            if self.outcome(check, suite, program) is None:
                self._lose()
                return None
            lines, steps, kinds, shapes = wire.decode(
                self._runner.send(protocol.TRACE, self._budget), start=1
            )
            shapes = {name: tuple(shape) for name, shape in dict(shapes).items()}
            return Trace(frozenset(lines), max(int(steps), 0), dict(kinds), shapes)
        except (WorkerLost, wire.Malformed, TypeError, ValueError, OverflowError):
            self._lose()
            return None

    def _put(self, suite: Suite, program: Program) -> None:
        if self.is_out_of_time:
            raise OutOfTime
        self._budget.seconds = self._budget.used + _TRIAL_SECONDS
        if self._in_worker is None:
            self._in_worker, self._stand_ins = Program(*self.program), self._new_stand_ins()
            if self._stand_ins:  # edits repeat most calls, and `outcomes` asks the reference anew
                self._stand_ins.kept = {}
            # The rules are left to `outcomes`, since watched code takes longer to compile.
            self._runner.load(suite.exercise, self._in_worker, unlimited(), self._stand_ins)
        if self._stand_ins:
            self._stand_ins.begin_check()
        pairs = zip(self._in_worker.statements, program.statements, strict=True)
        if changed := [at for at, (old, new) in enumerate(pairs) if old is not new]:
            self._in_worker = program
            again = self._with_dependants(changed)
            self._runner.send(protocol.load_request(program, None, again), self._budget)

    def _with_dependants(self, changed: list[int]) -> list[int]:
        """Add the statements that hold on to what has changed, as a subclass does to its base."""
        again, stale = [], set[str]()
        for at, (statement, names) in enumerate(self._names[changed[0] :], changed[0]):
            if at in changed or names.reads & stale:
                again.append(at)
            if again[-1] == at or names.reads_later & stale:
                stale.update(statement.defines, "*")
        return again

    def _lose(self) -> None:
        self._runner.close()
        self._in_worker, self._lost = None, self._lost + 1
        if self._lost > _MAX_LOST:
            raise Exhausted
