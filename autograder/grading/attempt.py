"""Runs one function's checks in the way that is fairest to it."""

import math
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property

from autograder.course.errors import GraderFault
from autograder.grading.diagnose import Behaviour, KnownMistake, diagnose
from autograder.grading.outcome import Failure, Outcome
from autograder.grading.rubric import PublicRubric
from autograder.grading.runner import Runner
from autograder.sandbox import scratch
from autograder.worker.program import Program


@dataclass
class Attempt:
    rubric: PublicRubric
    function: str
    outcomes: dict[str, Outcome]
    lending: tuple[str, ...]  # the student's wrong functions that the reference stood in for
    tainted: tuple[str, ...] = ()  # those that it could not, and that may be the real cause

    @cached_property
    def failures(self) -> list[Failure]:
        return [outcome.failure for outcome in self.outcomes.values() if outcome.failure]

    @property
    def changed(self) -> list[str]:
        return sorted(self.behaviour.changed)

    @property
    def passed(self) -> bool:
        return not (self.failures or self.changed)

    @property
    def stopped(self) -> bool:
        return any(failure.status == "timeout" for failure in self.failures)

    @property
    def raised(self) -> bool:
        return any(failure.error for failure in self.failures)

    @property
    def main_failure(self) -> Failure | None:
        fatal = (failure for failure in self.failures if failure.status in ("timeout", "crashed"))
        return next(fatal, None) or next(iter(self.failures), None)

    @property
    def score(self) -> float:
        """Checks share the points equally. Changing an argument counts as one more, failed."""
        points = self.rubric.exercise.points[self.function]
        if self.passed:
            return points
        share = (len(self.outcomes) - len(self.failures)) / (
            len(self.outcomes) + bool(self.changed)
        )
        return math.floor(points * share * 100 + 1e-9) / 100

    @cached_property
    def behaviour(self) -> Behaviour:
        return Behaviour.of(self.outcomes)

    @cached_property
    def diagnosis(self) -> KnownMistake | None:
        if not self.behaviour.recognisable or self.stopped or self.tainted:
            return None
        return diagnose(self.behaviour, self.rubric.known(self.function))


def _rule_out_a_full_disk(outcomes: dict[str, Outcome]) -> None:
    """Code may use temporary files, so a disk with no room for them is a fault of ours."""
    errors = (item.failure.error for item in outcomes.values() if item.failure)
    if any(error and error.type_name in ("OSError", "FileNotFoundError") for error in errors):
        folder = tempfile.gettempdir()
        if shutil.disk_usage(folder).free < scratch.MAX_BYTES:
            raise GraderFault(f"the disk that holds {folder} is full. Make room, and grade again")


def attempt_function(
    rubric: PublicRubric, function: str, runner: Runner, program: Program, failed: dict[str, bool]
) -> Attempt:
    """`failed` holds the functions already marked that did not pass, and whether each timed out."""

    def run(lending: tuple[str, ...]) -> Attempt:
        inherited, refusals = runner.used and not runner.slow_to_load, runner.refusals
        lend = rubric.lender.for_one_function() if rubric.lender and lending else None
        outcomes = rubric.suite.run(function, runner, program, lending, lend)
        _rule_out_a_full_disk(outcomes)
        helped = lend is not None and runner.refusals == refusals
        attempt = Attempt(rubric, function, outcomes, lending, () if helped else broken)
        if inherited and not (attempt.passed or attempt.stopped or attempt.diagnosis):
            # Another function may have left this worker in a bad state.
            runner.close()
            return run(lending)
        return attempt

    # A later function is lent only if the student wrote it: it may hold this one's whole answer.
    order = list(rubric.exercise.spec.functions)
    lendable = {*order[: order.index(function)], *program.entries}
    uses = lendable.intersection(program.entries[function].uses)
    broken = tuple(name for name in failed if name in uses)
    if not (broken and rubric.lender):
        return run(())
    helped = run(broken)
    if helped.passed or helped.stopped or any(failed[name] for name in broken):
        return helped
    # The caller may make up for its helper's slip, and so be right only with that helper.
    alone = run(())
    # Or it may rely on the form of its own helper's result, and so raise only on the lent one.
    return max(helped, alone, key=lambda attempt: (attempt.score, not attempt.raised))
