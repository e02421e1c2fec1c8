"""Repeats on a check's own arguments what an `in_place` call has done to the worker's copies."""

import sys
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from autograder.worker.arguments import filled
from autograder.worker.changes import arrays_in, is_torch, snapshot
from autograder.worker.wire import is_listed


class Changes(NamedTuple):
    """What a call has done to one argument.

    `arrays` and `sources` tell `w -= step`, which everyone who holds `w` must see, from
    `params["w"] = w - step`, which they must not.
    """

    after: Any  # the argument as it is now
    arrays: list[Any]  # the arrays that it came with, as they are now
    tracking: list[Any]  # for each: `requires_grad`, `grad`, and whether that is its first `grad`
    sources: Any  # see `Original._sources`


class Original:
    """An argument in the worker, as it was before the call."""

    def __init__(self, argument: Any) -> None:
        self._argument = argument
        self._arrays = [*arrays_in(argument)]
        self._grads = [array.grad if _is_leaf(array) else None for array in self._arrays]
        self._parts = [*_changeable(argument)]  # kept, so that no new object gets one's id
        self._numbers = {id(part): number for number, part in enumerate(self._parts)}
        self._before = self._state()

    def changes(self) -> Changes | None:
        if self._state() == self._before:
            return None
        sources = self._sources(self._argument)
        return Changes(self._argument, self._arrays, self._tracking(), sources)

    def _state(self) -> tuple[Any, ...]:
        keys = [[*part] for part in self._parts if isinstance(part, dict)]
        values = snapshot((self._argument, self._tracking()))
        return values, keys, self._sources(self._argument)

    def _tracking(self) -> list[tuple[bool, Any, bool] | None]:
        return [
            (array.requires_grad, array.grad, array.grad is grad) if _is_leaf(array) else None
            for array, grad in zip(self._arrays, self._grads, strict=True)
        ]

    def _sources(self, value: Any) -> Any:
        """Give a value's number among the lists, dicts and arrays that came in, or else None.

        If it holds any of them, the result is a list of that and the same for each of its items.
        """
        own, inner = self._numbers.get(id(value)), [*map(self._sources, _items(value))]
        return own if all(item is None for item in inner) else [own, *inner]


def repeat_changes(original: Any, changes: Changes) -> None:
    """Change `original` as the call has changed its copy."""
    arrays = [*arrays_in(original)]
    for old, new, tracked in zip(arrays, changes.arrays, changes.tracking, strict=True):
        if tuple(old.shape) == tuple(new.shape):
            _overwrite(old, new)
            if tracked and _is_leaf(old):
                _track(old, *tracked)
    _rebuilt(changes.after, changes.sources, [*_changeable(original)], original)


def _rebuilt(new: Any, sources: Any, parts: list[Any], replaced: Any) -> Any:
    """Make `new` of the `parts` that it was made of in the worker, and fill those.

    It stands where `replaced` stood. If that was a tensor, a new array becomes one too.
    """
    number, *inner = sources if isinstance(sources, list) else [sources]
    old: Any = None if number is None else parts[number]
    if isinstance(new, np.ndarray):
        if old is not None and np.shape(old) == new.shape:
            return old
        return sys.modules["torch"].from_numpy(new) if is_torch(replaced, "Tensor") else new
    if type(new) not in (list, tuple, dict):
        return new
    before = replaced if old is None else old
    if isinstance(new, dict) and isinstance(before, dict):
        before = [*map(before.get, new)]
    triples = zip_longest(_items(new), inner, _items(before)[: len(new)])
    items = [_rebuilt(item, source, parts, was) for item, source, was in triples]
    if isinstance(new, dict):
        old = {} if old is None else old
        old.clear()
        old.update(dict(zip(new, items, strict=True)))
        return old
    if is_listed(old):
        return filled(old, items)
    if isinstance(old, list):
        old[:] = items
        return old
    is_same = isinstance(replaced, tuple) and [*map(id, replaced)] == [*map(id, items)]
    return replaced if is_same else type(new)(items)


def _items(value: Any) -> list[Any]:
    value = value.tolist() if is_listed(value) else value
    if isinstance(value, dict):
        return [*value.values()]
    return [*value] if isinstance(value, list | tuple) else []


def _changeable(value: Any) -> Iterator[Any]:
    """Yield the lists, dicts and arrays in plain data. A range reaches the worker as a list."""
    if isinstance(value, list | range | dict | np.ndarray) or is_torch(value, "Tensor"):
        yield value
    for item in _items(value):
        yield from _changeable(item)


def _overwrite(old: Any, new: np.ndarray) -> None:
    if snapshot(old) == snapshot(new):
        return
    if isinstance(old, np.ndarray):
        old[...] = new
        return
    torch = sys.modules["torch"]
    dense = torch.as_tensor(new)
    if old.layout is torch.strided:
        old.data.copy_(dense)
    else:
        old.data = dense.to(old.dtype).to_sparse(layout=old.layout)


def _track(tensor: Any, requires_grad: bool, grad: np.ndarray | None, is_first: bool) -> None:
    tensor.requires_grad = requires_grad
    if grad is None:
        tensor.grad = None
    elif is_first and tensor.grad is not None:
        _overwrite(tensor.grad, grad)
    else:
        tensor.grad = sys.modules["torch"].as_tensor(grad).to(tensor.dtype)


def _is_leaf(value: Any) -> bool:
    return is_torch(value, "Tensor") and value.is_leaf
