"""Finds a failing call whose values may be shown.

Graded inputs and their answers are never shown. An example comes from the public checks, or from
the hidden ones on another seed, and is run in a worker that has seen no graded input. That worker
has no stand-ins, since the code could print their results.
"""

from collections.abc import Iterator

from autograder.course.errors import CannotConfine, GraderFault, ProcessLost
from autograder.feedback.attempt import Attempt
from autograder.feedback.example import Shown
from autograder.feedback.failure import Failure
from autograder.grading.graded_inputs import is_graded
from autograder.grading.runner import Runner
from autograder.grading.scheme import HiddenScheme, PublicScheme
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.suite import Suite
from autograder.sandbox.budget import Budget

_SMALL_BYTES = 400  # a call of some thirty numbers, which is small enough to follow


def find_example(
    attempt: Attempt, scheme: PublicScheme, runner: Runner, limit: Budget
) -> Shown | None:
    """Find the smallest example. Prefer one that fails as the graded calls did."""
    main, function = attempt.main_failure, attempt.function
    if main is None or main.ended_worker or main.breaks_rule or limit.left <= 0:
        return None
    if attempt.pass_alone:
        return None  # the call that it would show may be right by itself
    if attempt.helped_by and not attempt.suspects:
        return None  # with the student's own wrong helper, an example would show another failure

    def failures(suite: Suite, graded: list[SeededCheck]) -> Iterator[Shown]:
        outcomes = suite.run(function, runner, attempt.reading.program, limit)
        for check, (_, outcome) in zip(suite.checks.get(function, []), outcomes, strict=True):
            if (failure := outcome.failure) and failure.ended_worker:
                return
            if failure and failure.request and not is_graded(check, failure, graded):
                yield Shown(failure, runner.printed())

    def candidates() -> Iterator[Shown]:
        if {*scheme.public.companions(function)} <= {*scheme.suite.companions(function)}:
            yield from failures(scheme.public, [])
        if isinstance(scheme, HiddenScheme) and scheme.has_ungraded(function):
            try:
                ungraded = scheme.ungraded(function)
            except (ProcessLost, CannotConfine):
                raise
            except GraderFault:
                return  # the mark stands without an example
            yield from failures(ungraded, scheme.suite.checks[function])

    def drawbacks(shown: Shown) -> tuple[bool, int]:
        return _error_type(shown.failure) != _error_type(main), len(shown.failure.request)

    found = []
    for shown in candidates():
        found.append(shown)
        if drawbacks(shown) <= (False, _SMALL_BYTES):
            break
    return min(found, key=drawbacks, default=None)


def _error_type(failure: Failure) -> str | None:
    return failure.error.type_name if failure.error else None
