"""A function that has passed, and what it does on the public checks when it is run again."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.checks.conversation import changes_in, read_reply
from autograder.course.model import Exercise
from autograder.course.result import PartResult
from autograder.course.source import owner
from autograder.feedback.failure import Outcome, named_arguments, spec_of
from autograder.feedback.repair.candidates import Trace
from autograder.grading.runner import Runner
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.suite import Suite
from autograder.grading.trials import Trials
from autograder.sandbox.budget import Budget
from autograder.submission.work import ExerciseWork
from autograder.worker.program import Program


@dataclass(frozen=True)
class Passing:
    name: str
    program: Program
    suite: Suite  # the public one, so that no graded input comes near a page
    runs: dict[SeededCheck, Outcome]

    @property
    def exercise(self) -> Exercise:
        return self.suite.exercise

    def trials(self, runner: Runner, limit: Budget) -> Trials:
        return Trials(runner, self.name, self.program, lambda: None, limit)

    def trace(self, trials: Trials) -> Trace:
        """Join what all of its checks run."""
        traces = [t for check in self.runs if (t := trials.trace(check, self.suite, self.program))]
        return Trace(
            frozenset(line for trace in traces for line in trace.lines),
            sum(trace.steps for trace in traces),
            {name: kind for trace in traces for name, kind in trace.kinds.items()},
        )


def run_again(
    part: PartResult, work: ExerciseWork, suite: Suite, runner: Runner, limit: Budget
) -> Passing | None:
    """Find the reading that passes the public checks unaided, and with the same results twice."""
    name, checks = part.function, suite.checks.get(part.function, [])
    for program in _programs(part, work, suite) if checks else ():
        trials = Trials(runner, name, program, lambda: None, limit)
        first = trials.outcomes(suite, program, until_failure=True)
        if first and all(outcome.is_clean for outcome in first.values()):
            second = trials.outcomes(suite, program) or {}
            if [one.steps for one in first.values()] == [one.steps for one in second.values()]:
                return Passing(name, program, suite, dict(zip(checks, first.values(), strict=True)))
    return None


def _programs(part: PartResult, work: ExerciseWork, suite: Suite) -> Iterator[Program]:
    """Yield the readings that the mark may be from, with the other parts that the checks call."""
    for reading in work.readings[part.function]:
        program = reading.program
        for other in suite.companions(part.function):
            if other in work.readings and owner(other) not in program.answers:
                program = program.after(work.readings[other].first.program)
        if {*reading.notes} <= {*part.notes}:
            yield program


def results(exercise: Exercise, request: bytes, reply: bytes) -> dict[str, Any]:
    """Name what a call has returned, and the arguments that it has changed in place."""
    name, arguments, _ = named_arguments(exercise, request)
    result, _, more = read_reply(reply)
    spec = spec_of(exercise, name)
    found = {} if result is None else {"result": result}
    if spec and type(result) in (tuple, list) and len(result) == len(spec.returns) > 1:
        found = dict(zip(spec.returns, result, strict=True))
    names: dict[int | str, str] = dict(enumerate(arguments))
    for key, changes in changes_in(more).items():
        found[f"{names.get(key, key)} afterwards"] = changes.after
    return found
