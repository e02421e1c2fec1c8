"""A collected suite, with its checks sorted by the function that each one marks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from autograder.checks.local import Send, run_here
from autograder.checks.proxy import Conversation
from autograder.checks.session import Check
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.feedback.failure import Outcome
from autograder.grading.runner import Runner
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.stand_ins import StandIns
from autograder.sandbox.budget import SMALL_SHARE, Budget, unlimited
from autograder.sandbox.channel import WorkerLost
from autograder.worker.program import Program

PUBLIC_SEED = "public"
_MAX_TIMEOUTS = 4


@dataclass(frozen=True)
class Suite:
    exercise: Exercise
    checks: dict[str, list[SeededCheck]]

    def run(
        self,
        function: str,
        runner: Runner,
        program: Program,
        limit: Budget | None = None,
        stand_ins: StandIns | None = None,
    ) -> Iterator[tuple[str, Outcome]]:
        """Run a function's checks in order, and yield each one's name and outcome.

        They share the exercise's time limit, which counts against `limit`. Once that time is
        spent, each further check gets a small share of it, so that a loop that never ends on one
        kind of input does not cost the rest.
        """
        seconds, limit = self.exercise.limits.cpu_seconds, limit or unlimited()
        budget, timeouts = None, 0
        final = None  # stands for the checks that are left, once they cost too much to run
        checks = self.checks.get(function, [])
        for check in checks:
            if final:
                yield check.check.name, Outcome(check.check.title, final)
                continue
            try:
                if stand_ins:
                    stand_ins.begin_check()
                runner.load(self.exercise, program, limit, stand_ins)
                if budget is None or timeouts:
                    budget = limit.share(seconds * SMALL_SHARE if timeouts else seconds)
                outcome = check.run(partial(runner.send, budget=budget))
                if check is checks[-1]:
                    runner.check_scratch()
            except WorkerLost as lost:
                outcome = check.lost(lost)
            if outcome.failure and outcome.failure.ended_worker:
                runner.close()
                timeouts += outcome.failure.status == "timeout"
                if timeouts >= _MAX_TIMEOUTS or limit.left <= 0:
                    final = outcome.failure
            yield check.check.name, outcome


def public_suite(exercise: Exercise, collected: list[Check]) -> Suite:
    checks: dict[str, list[SeededCheck]] = {}
    for check in collected:
        seeded = SeededCheck(check, exercise, None, PUBLIC_SEED)
        checks.setdefault(_function_of(exercise, check, *first_call(seeded)), []).append(seeded)
    return Suite(exercise, checks)


def first_call(check: SeededCheck) -> tuple[Conversation, BaseException | None]:
    """Run a check with no code loaded. It stops at its first call, which shows whose it is."""
    return check.run_body(run_here(Program((), {})))


def hidden_suite(
    exercise: Exercise,
    collected: list[Check],
    seed: str,
    runner: Runner,
    reference: Program,
    reference_here: Send,
) -> Suite:
    """Make a suite, after the reference has passed each of its checks in this very sandbox."""
    checks: dict[str, list[SeededCheck]] = {}
    for check in collected:
        seeded = SeededCheck(check, exercise, reference_here, seed)
        runner.load(exercise, reference, unlimited())
        budget = Budget(exercise.limits.cpu_seconds)
        run, error = seeded.run_body(partial(runner.send, budget=budget))
        if error or run.changed:
            why = _describe(error) if error else f"it changes `{min(run.changed)}`"
            raise GraderFault(f"the reference of `{exercise.id}` fails `{check.name}`: {why}")
        seeded.baseline = run.steps
        checks.setdefault(_function_of(exercise, check, run, None), []).append(seeded)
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
