"""Finds a failing call whose values may be shown.

Graded inputs and their answers are never shown. An example comes from the public checks, or from
the hidden ones on another seed, and is run in a worker that has seen no graded input. That worker
has no stand-ins, since the code could print their results.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from autograder.course.errors import CannotConfine, GraderFault, ProcessLost
from autograder.feedback.attempt import Attempt
from autograder.feedback.example import Shown
from autograder.feedback.failure import Failure
from autograder.grading.runner import Runner
from autograder.grading.scheme import HiddenScheme, PublicScheme
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.suite import Suite
from autograder.sandbox.budget import Budget
from autograder.worker import protocol, wire
from autograder.worker.changes import arrays_in

_COMMON_VALUES = 3  # so few, such as 0, 1 and -1, tell nothing about a graded input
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
            if failure and failure.request and not _is_graded(check, failure, graded):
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


def _is_graded(check: SeededCheck, failure: Failure, graded: list[SeededCheck]) -> bool:
    """Spot a check whose inputs are much the same on every seed, as when it shuffles a file."""
    if not graded:  # a public check
        return False
    own, steps = check.baseline[: failure.step], [s for other in graded for s in other.baseline]
    requests, right = [failure.request], [reply for _, reply in own[failure.step - 1 :]]
    call = protocol.Call(*wire.decode(failure.request, start=1))
    # A call such as `optimiser.step()` is the same on every seed, and its inputs came earlier.
    is_bare = isinstance(call.target, wire.Handle) and not (call.args or call.kwargs)
    if is_bare:
        requests = [request for request, _ in own if _inputs([request])] or requests
    if is_bare or all(map(_has_only_numbers, (failure.request, *failure.origins.values()))):
        right = [reply for reply in right if not _is_empty(reply)]
    calls = {request[1:] for request in requests}
    if any(request[1:] in calls or reply in right for request, reply in steps):
        return True
    secret = _inputs(request for request, _ in steps)
    known = np.concatenate([np.zeros(0), *(a.ravel() for a in secret if a.dtype.kind == "f")])
    # An example also shows the calls that made its objects.
    for array in _inputs([*requests, *failure.origins.values()]):
        if len(values := np.unique(array)) <= _COMMON_VALUES:
            continue
        if array.dtype.kind == "f":
            if 2 * np.isin(values, known).sum() > len(values):
                return True
        # Labels and indices have the same few values on every seed, and tell nothing.
        elif int(values[-1]) - int(values[0]) >= len(values):
            own_order = np.sort(array, axis=None)
            if any(np.array_equal(own_order, np.sort(other, axis=None)) for other in secret):
                return True
    return False


def _has_only_numbers(request: bytes) -> bool:
    """Say whether a call's inputs can be held against the graded ones. Lists and text cannot."""
    call = protocol.Call(*wire.decode(request, start=1))
    given = (*call.args, *(call.kwargs or {}).values())
    return all(isinstance(value, np.ndarray | float | int | wire.Handle | None) for value in given)


def _is_empty(reply: bytes) -> bool:
    """Say whether a call returned None and changed no argument, as it does on every seed."""
    result, changed, *_ = wire.decode(reply, start=1)
    return result is None and not changed


def _inputs(requests: Iterable[bytes]) -> list[np.ndarray]:
    arrays = (array for request in requests for array in arrays_in(wire.decode(request[1:])))
    return [array for array in arrays if array.dtype.kind in "fiu"]
