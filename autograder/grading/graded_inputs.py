"""Tells whether a hidden check, run on another seed, would still show graded inputs or answers."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from autograder.feedback.failure import Failure
from autograder.grading.seeded_check import SeededCheck
from autograder.worker import protocol, wire
from autograder.worker.changes import arrays_in

_COMMON_VALUES = 3  # so few, such as 0, 1 and -1, tell nothing about a graded input
_COMMON_RECORDS = 6  # so few words or rows may be a check's settings
_SETTING_LENGTH = 4  # the characters of a size, a flag or a rate such as 0.01


def is_graded(check: SeededCheck, failure: Failure, graded: list[SeededCheck]) -> bool:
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
    secret = _inputs(request for request, _ in steps)
    known = np.concatenate([np.zeros(0), *(a.ravel() for a in secret if a.dtype.kind == "f")])
    singles = [v for request, _ in steps for v in _arguments(request) if isinstance(v, float)]
    shown, floats = (failure.request, *failure.origins.values()), np.append(known, singles)
    if is_bare or all(_is_fresh(request, floats) for request in shown):
        right = [reply for reply in right if not _is_empty(reply)]
    calls = {request[1:] for request in requests}
    if any(request[1:] in calls or reply in right for request, reply in steps):
        return True
    # An example also shows the calls that made its objects.
    requests = [*requests, *failure.origins.values()]
    graded_records = {*_records([_arguments(request) for request, _ in steps])}
    for value in (value for request in requests for value in _arguments(request)):
        records = {*(listed := [*_records(value)])}
        # Draws from a small vocabulary repeat themselves, and the items of a data set do not.
        is_data = len(records) > max(_COMMON_RECORDS, 0.75 * len(listed))
        if is_data and 2 * len(records & graded_records) > len(records):
            return True
    for array in _inputs(requests):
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


def _is_fresh(request: bytes, graded: np.ndarray) -> bool:
    """Say whether a call has only floats that are not among the `graded`, and short settings."""
    return all(
        isinstance(value, wire.Handle)
        or (isinstance(value, float | int | None) and len(repr(value)) <= _SETTING_LENGTH)
        or (_is_real(value) and not np.isin(value, graded).any())
        for value in _arguments(request)
    )


def _arguments(request: bytes) -> list[Any]:
    call = protocol.Call(*wire.decode(request, start=1))
    return [*call.arguments.values()]


def _is_real(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")


def _is_empty(reply: bytes) -> bool:
    """Say whether a call returned None and changed no argument, as it does on every seed."""
    result, changed, *_ = wire.decode(reply, start=1)
    return result is None and not changed


def _inputs(requests: Iterable[bytes]) -> list[np.ndarray]:
    calls = [wire.decode(request, {"x": list}, start=1) for request in requests]  # with each `grad`
    arrays = arrays_in(calls)
    return [array for array in arrays if array.dtype.kind in "fiu"]


def _records(value: Any) -> Iterator[Hashable]:
    """Yield what a data set may hold besides arrays of floats: words, numbers, rows of integers."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu" and value.size <= wire.MAX_ITEMS:
        value = value.tolist()
    if isinstance(value, str | bytes | float):
        yield value
    elif type(value) is dict:  # a long one's keys are words, and a short one's are names
        yield from _records([*value.values(), *[*value] * (len(value) > 3 * _COMMON_RECORDS)])
    elif type(value) in (list, tuple) and {*map(type, value)} == {int}:
        is_spread = max(value) - min(value) > 10 * len(value)  # unlike labels and indices
        yield from value if is_spread else [tuple(value)] * (len({*value}) > 2)
    elif type(value) in (list, tuple):
        for item in value:
            yield from _records(item)
