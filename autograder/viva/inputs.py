"""Makes tiny inputs from those of a public check, which every student knows already.

Nothing says what a function accepts, so all that may matter is kept: types, signs, zeros, equal
entries, sorted order, labels, probabilities, and which of two numbers is the larger.
"""

import itertools
import math
import operator
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.worker import wire
from autograder.worker.arguments import with_type
from autograder.worker.protocol import Call
from autograder.worker.tensors import TENSOR

_FRACTIONS, _WHOLES = (0.1, 0.2, 0.25, 0.5), (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0)


def leaves(value: Any) -> Iterator[Any]:
    """Yield the single numbers, texts and objects that a value is made of."""
    if isinstance(value, np.ndarray):
        yield from value.ravel().tolist()
    elif type(value) in (list, tuple) or isinstance(value, dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    elif value is not None:
        yield value


def is_finite(value: Any) -> bool:
    return all(math.isfinite(leaf) for leaf in leaves(value) if type(leaf) is float)


def plain_call(request: bytes) -> Call | None:
    """Read a call with its tensors as tensors. None is for one that has a model or an object."""
    revivers: dict[str, wire.Reviver] = {"m": wire.reject, "h": wire.reject, "x": _typed}
    if torch := sys.modules.get("torch"):
        revivers["T"] = torch.from_numpy
    try:
        return Call(*wire.decode(request, revivers, start=1))
    except wire.Malformed:
        return None


def _typed(noted: tuple[Any, ...]) -> Any:
    """Refuse a tensor that is more than its numbers, since a question would show only those."""
    return wire.reject(noted) if noted[1] == TENSOR else with_type(noted)


def varied(call: Call, rng: random.Random) -> Call | None:
    """Draw other arguments. None is for a draw that the function might not accept."""
    old = tuple(call.arguments.values())
    try:
        new = _Draw(rng, keeps_integers=_has_array(old)).like(old)
    except _Unsafe:
        return None
    if not _order_of(old) <= _order_of(new):
        return None
    count = len(call.args)
    kwargs = dict(zip(call.kwargs or {}, new[count:], strict=True))
    return call._replace(args=new[:count], kwargs=kwargs)


def _order_of(arguments: tuple[Any, ...]) -> set[tuple[int, str, int]]:
    """Say which arguments lie wholly below which others, as `low` does below `high`."""
    numbers = {
        at: found
        for at, value in enumerate(arguments)
        if not _has_array(value)
        if (found := [leaf for leaf in leaves(value) if type(leaf) in (int, float)])
    }
    return {
        (one, sign, other)
        for one, other in itertools.permutations(numbers, 2)
        for sign, holds in (("<", operator.lt), ("<=", operator.le))
        if holds(max(numbers[one]), min(numbers[other]))
    }


class _Unsafe(Exception):
    """Probabilities would be cut short."""


def _has_array(value: Any) -> bool:
    if type(value) in (list, tuple) or isinstance(value, dict):
        return any(map(_has_array, value.values() if isinstance(value, dict) else value))
    return hasattr(value, "shape")


class _Draw:
    """Beside an array, an integer may be an index or a size, and so `keeps_integers`."""

    def __init__(self, rng: random.Random, keeps_integers: bool) -> None:
        self._rng = rng
        self._keeps_integers = keeps_integers
        self._longest = rng.choice((2, 3, 4))  # every axis is cut to this, so that shapes agree

    def like(self, value: Any) -> Any:
        if isinstance(value, dict):
            return type(value)({key: self.like(item) for key, item in value.items()})
        if type(value) is list and {*map(type, value)} in ({int}, {float}):
            if type(value[0]) is float or self._keeps_integers:
                return self._array(np.array(value)).tolist()
            return _ordered_like(value, [self.like(item) for item in value[: self._longest + 1]])
        if type(value) in (list, tuple):
            return type(value)(map(self.like, value))
        if type(value) is int and not self._keeps_integers and abs(value) > 1:
            return self._rng.randint(2, min(abs(value) + 3, 9)) * (1 if value > 0 else -1)
        if type(value) is float:
            return self._number(value, _FRACTIONS if abs(value) < 1 else _WHOLES)
        if isinstance(value, np.ndarray) and not wire.is_listed(value):
            return self._array(np.asarray(value)).view(type(value))
        if hasattr(value, "numpy"):
            return sys.modules["torch"].from_numpy(self._array(value.numpy()))
        return value

    def _number(self, old: float, sizes: tuple[float, ...]) -> float:
        return old and math.copysign(self._rng.choice(sizes), old)

    def _array(self, whole: np.ndarray) -> np.ndarray:
        array = np.array(whole[(slice(self._longest),) * whole.ndim])
        if _are_probabilities(whole) and array.shape != whole.shape:
            raise _Unsafe
        if array.dtype.kind == "f" and not (
            _are_probabilities(whole) or np.isin(whole, (-1, 0, 1)).all()
        ):
            sizes = _FRACTIONS if ((whole >= 0) & (whole <= 1)).all() else _WHOLES
            drawn = {old: self._number(old, sizes) for old in array.ravel().tolist()}
            array.flat[:] = [drawn.get(old, old) for old in array.ravel().tolist()]
        elif array.ndim == 1:  # labels, indices and probabilities only change places
            array[:] = self._rng.sample(array.tolist(), len(array))
        if array.ndim == 1 and array.dtype.kind != "c":
            array[:] = _ordered_like(whole.tolist(), array.tolist())
        return array


def _ordered_like(old: list[Any], new: list[Any]) -> list[Any]:
    return sorted(new) if len(old) > 2 and old == sorted(old) else new


def _are_probabilities(array: np.ndarray) -> bool:
    if array.dtype.kind != "f" or not array.ndim or (array < 0).any():
        return False
    return any(np.allclose(array.sum(axis=axis), 1) for axis in (0, -1))
