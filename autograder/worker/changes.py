"""Notices what a call does to its arguments, and repeats that on their originals elsewhere."""

import sys
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from autograder.worker.arguments import filled
from autograder.worker.tensors import array_of
from autograder.worker.wire import is_listed

_COPIED_BYTES = 1_000_000


def snapshot(value: Any) -> Any:
    """Copy enough of an argument to tell afterwards whether the call changed it."""
    if isinstance(value, np.ndarray):
        if is_listed(value):
            return snapshot(value.tolist())
        small = value.nbytes < _COPIED_BYTES
        return value.shape, value.tobytes() if small else zlib.crc32(
            np.ascontiguousarray(value).data
        )
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, (float, int, str)):
        return repr(value) if value != value else value
    if isinstance(value, (list, tuple)):
        return [snapshot(item) for item in value]
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, OrderedDict):
        return [(key, snapshot(item)) for key, item in value.items()]
    if isinstance(value, dict):
        return {key: snapshot(item) for key, item in value.items()}
    if _is_torch(value, "Tensor"):
        return snapshot(array_of(value))
    if _is_torch(value, "Module"):
        return snapshot([value._parameters, value._buffers, value._modules])
    return None


def items_in(value: Any) -> Iterator[Any]:
    """Yield the innermost items of plain data, in an order that is the same for a copy of it."""
    if is_listed(value):
        yield from items_in(value.tolist())
    elif isinstance(value, (list, tuple, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from items_in(item)
    else:
        yield value


def arrays_in(value: Any) -> Iterator[Any]:
    """Yield the arrays and tensors in plain data."""
    return (v for v in items_in(value) if isinstance(v, np.ndarray) or _is_torch(v, "Tensor"))


def has_tensor(value: Any) -> bool:
    return any(_is_torch(item, "Tensor") for item in items_in(value))


class Original:
    """An argument of an `in_place` call in the worker, as it was before the call."""

    def __init__(self, argument: Any) -> None:
        self._argument = argument
        self.arrays = [*arrays_in(argument)]
        self._grads = [array.grad if _is_leaf(array) else None for array in self.arrays]
        self._state = snapshot((argument, self.tracking()))

    def has_changed(self) -> bool:
        return bool(snapshot((self._argument, self.tracking())) != self._state)

    def tracking(self) -> list[tuple[bool, Any, bool] | None]:
        """Give each tensor's `requires_grad` and `grad`, and whether that is its first `grad`."""
        return [
            (array.requires_grad, array.grad, array.grad is grad) if _is_leaf(array) else None
            for array, grad in zip(self.arrays, self._grads, strict=True)
        ]


def repeat_changes(original: Any, arrays: list[Any], after: Any, tracking: list[Any]) -> None:
    """Change `original` as a call changed its copy, which became `after`.

    `arrays` are the copy's first arrays as they are now. They tell `w -= step`, which everyone who
    holds `w` must see, from `self.w = w - step`, which they must not.
    `tracking` is what `Original.tracking` gives.
    """
    for old, new, tracked in zip(list(arrays_in(original)), arrays, tracking, strict=True):
        if tuple(old.shape) == tuple(new.shape):
            _overwrite(old, new)
            if tracked and _is_leaf(old):
                _track(old, *tracked)
    _updated(original, after)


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


def _updated(old: Any, new: Any) -> Any:
    """Give `old` the contents of `new` if it can hold them, and return whichever now stands."""
    if isinstance(old, list) and isinstance(new, list):
        old[:] = [_updated(*pair) for pair in zip_longest(old[: len(new)], new)]
    elif isinstance(old, tuple) and type(new) is tuple and len(old) == len(new):
        items = tuple(map(_updated, old, new))
        return (
            old if all(item is before for item, before in zip(items, old, strict=True)) else items
        )
    elif is_listed(old) and isinstance(new, list) and len(old) == len(new):
        filled(old, _updated(old.tolist(), new))
    elif isinstance(old, dict) and isinstance(new, dict):
        items_by_key = {key: _updated(old.get(key), item) for key, item in new.items()}
        old.clear()
        old.update(items_by_key)
    elif snapshot(old) is None or snapshot(old) != snapshot(new) or np.isscalar(old):
        is_tensor = _is_torch(old, "Tensor") and isinstance(new, np.ndarray)
        return sys.modules["torch"].from_numpy(new) if is_tensor else new
    return old


def _is_leaf(value: Any) -> bool:
    return _is_torch(value, "Tensor") and value.is_leaf


def _is_torch(value: Any, kind: str) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, kind, torch.nn.Module))
