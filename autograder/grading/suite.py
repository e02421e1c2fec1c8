"""A collected suite, with its checks sorted by the function that each one marks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from autograder.checks.local import run_here
from autograder.checks.proxy import Conversation
from autograder.checks.session import Check
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.grading.outcome import Outcome
from autograder.grading.replay import ReplayedCheck, Send, lost_outcome
from autograder.grading.runner import Lend, Runner
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import WorkerLost
from autograder.worker.program import Program

PUBLIC_SEED = "public"
# Once a function's time is spent, its other checks each get this share of it, so that a loop
# that never ends on one kind of input does not cost the rest.
_SHARE_AFTER_TIMEOUT = 1 / 12
_MAX_TIMEOUTS = 4


@dataclass(frozen=True)
class Suite:
    exercise: Exercise
    checks: dict[str, list[ReplayedCheck]]

    def run(
        self,
        function: str,
        runner: Runner,
        program: Program,
        lending: tuple[str, ...] = (),
        lend: Lend | None = None,
    ) -> dict[str, Outcome]:
        """Each check's outcome, by the check's name."""
        names = (replayed.check.name for replayed in self.checks.get(function, []))
        outcomes = self.outcomes(function, runner, program, lending, lend, all_wanted=True)
        return dict(zip(names, outcomes, strict=True))

    def outcomes(
        self,
        function: str,
        runner: Runner,
        program: Program,
        lending: tuple[str, ...] = (),
        lend: Lend | None = None,
        all_wanted: bool = False,
    ) -> Iterator[Outcome]:
        """Run a function's checks in order, on one time budget."""
        seconds = self.exercise.limits.cpu_seconds
        budget = None
        timeouts = 0
        final = None  # stands for the checks that are left, once they cost too much to run
        checks = self.checks.get(function, [])
        for at, check in enumerate(checks):
            if final:
                yield final
                continue
            try:
                runner.prepare(self.exercise, program, lending, lend)
                if budget is None or timeouts:
                    budget = Budget(seconds * _SHARE_AFTER_TIMEOUT if timeouts else seconds)
                if all_wanted:
                    runner.send_ahead(_single_calls(checks[at:]))
                outcome = check.run(partial(runner.send, budget=budget))
                if check is checks[-1]:
                    runner.check_scratch()
            except WorkerLost as lost:
                outcome = lost_outcome(lost, b"")
            if outcome.failure and outcome.failure.status in ("timeout", "crashed"):
                runner.close()
                timeouts += outcome.failure.status == "timeout"
                if timeouts >= _MAX_TIMEOUTS or runner.slow_to_load:
                    final = outcome
            yield outcome


def _single_calls(checks: list[ReplayedCheck]) -> Iterator[bytes]:
    """Up to the first check that makes several, of which a later one may depend on a reply."""
    for check in checks:
        if check.only_call is None:
            return
        yield check.only_call


def public_suite(exercise: Exercise, collected: list[Check]) -> Suite:
    """With no code loaded, a check stops at its first call, which shows whose it is."""
    nothing = run_here(Program((), {}))
    checks: dict[str, list[ReplayedCheck]] = {}
    for check in collected:
        replayed = ReplayedCheck(check, exercise, None, PUBLIC_SEED)
        run, error = replayed.run_body(nothing, [])
        checks.setdefault(_function_of(exercise, check, run, error), []).append(replayed)
    return Suite(exercise, checks)


def hidden_suite(
    exercise: Exercise,
    collected: list[Check],
    seed: str,
    runner: Runner,
    reference: Program,
    reference_here: Send,
) -> Suite:
    """The reference must pass every check in this very sandbox before anyone is marked by it."""
    checks: dict[str, list[ReplayedCheck]] = {}
    for check in collected:
        replayed = ReplayedCheck(check, exercise, reference_here, seed)
        runner.prepare(exercise, reference)
        budget = Budget(exercise.limits.cpu_seconds)
        run, error = replayed.run_body(partial(runner.send, budget=budget), [])
        if error or run.changed:
            why = _describe(error) if error else f"it changes `{min(run.changed)}`"
            raise GraderFault(f"the reference of `{exercise.id}` fails `{check.name}`: {why}")
        replayed.baseline = run
        replayed.remember(run.steps, Outcome())
        checks.setdefault(_function_of(exercise, check, run, None), []).append(replayed)
    return Suite(exercise, checks)


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {getattr(error, 'msg', None) or error}"[:400]


def _function_of(
    exercise: Exercise, check: Check, run: Conversation, error: BaseException | None
) -> str:
    if len(run.parts) == 1:
        return run.parts[0]
    if run.parts:
        problem = (
            f"calls both `{run.parts[0]}` and `{run.parts[1]}` of the student's, so a slip in one "
            "would cost the other. Take its inputs from `reference`"
        )
    else:
        problem = "calls no function of the student's" + (f": {_describe(error)}" if error else "")
    raise GraderFault(f"the check `{check.name}` of `{exercise.id}` {problem}")
