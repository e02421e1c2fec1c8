"""Notices what a call does to its arguments, and repeats that on their originals elsewhere."""

import sys
import zlib
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from autograder.worker.arguments import is_own
from autograder.worker.exact import refilled

_COPIED_BYTES = 1_000_000


def snapshot(value: Any) -> Any:
    """Copy enough of an argument to tell afterwards whether the call changed it."""
    if isinstance(value, np.ndarray):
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
    if isinstance(value, dict):
        return {key: snapshot(item) for key, item in value.items()}
    if is_torch(value, "Tensor"):
        return snapshot(value.numpy(force=True))
    if is_torch(value, "Module"):
        return snapshot([value._parameters, value._buffers, value._modules])
    return None


def training_snapshot(values: Iterable[Any]) -> list[Any]:
    """Copy what `snapshot` leaves out of models: their gradients, frozen layers and mode."""
    layers = [layer for v in values if is_torch(v, "Module") and vars(v) for layer in v.modules()]
    weights = (p for layer in layers for p in layer._parameters.values() if p is not None)
    modes = [layer.training for layer in layers]
    return [modes, *((p.requires_grad, snapshot(p.grad)) for p in weights)]


def arrays_in(value: Any, objects: bool = True, seen: set[int] | None = None) -> Iterator[Any]:
    """Yield the arrays and tensors in a value, in an order that is the same for a copy of it.

    Without `objects`, the copy has only handles for objects, so their arrays are left out.
    """
    seen = set() if seen is None else seen
    if isinstance(value, np.ndarray) or is_torch(value, "Tensor"):
        yield value
    elif objects and is_torch(value, "Module"):
        yield from arrays_in(
            [getattr(value, key, {}) for key in ("_parameters", "_buffers", "_modules")]
        )
    elif isinstance(value, (list, tuple, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item, objects, seen)
    elif objects and is_own(value) and id(value) not in seen:  # a graph may share its nodes
        seen.add(id(value))
        yield from arrays_in(vars(value), seen=seen)


def repeat_changes(original: Any, arrays: list[Any], after: Any) -> None:
    """Change `original` as a call changed its copy, which became `after`.

    `arrays` are the copy's first arrays as they are now. They tell `w -= step`, which everyone who
    holds `w` must see, from `self.w = w - step`, which they must not.
    """
    for old, new in zip(list(arrays_in(original)), arrays, strict=True):
        if tuple(old.shape) == tuple(new.shape) and snapshot(old) != snapshot(new):
            if isinstance(old, np.ndarray):
                old[...] = new
            else:
                old.data.copy_(sys.modules["torch"].as_tensor(new))
    updated(original, after)


def updated(old: Any, new: Any) -> Any:
    """Give `old` the contents of `new` if it can hold them, and return whichever now stands."""
    if isinstance(old, list) and isinstance(new, list):
        old[:] = [updated(*pair) for pair in zip_longest(old[: len(new)], new)]
    elif isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new):
        items = refilled(new, map(updated, old, new))
        return (
            old if all(item is before for item, before in zip(items, old, strict=True)) else items
        )
    elif isinstance(old, set) and isinstance(new, set):
        old.intersection_update(new)
        old.update(new)
    elif isinstance(old, dict) and isinstance(new, dict):
        items_by_key = {key: updated(old.get(key), item) for key, item in new.items()}
        old.clear()
        old.update(items_by_key)
    elif isinstance(old, type(new)) and is_torch(old, "Module"):
        hooks = {
            key: value for key, value in vars(old).items() if key.endswith(("_hooks", "_hook"))
        }
        updated(vars(old), vars(new) | hooks)  # a copy of a model has none
    elif snapshot(old) is None or snapshot(old) != snapshot(new) or np.isscalar(old):
        return new
    elif is_torch(old, "Tensor") and type(old).__name__ == "Parameter" == type(new).__name__:
        old.requires_grad = new.requires_grad
        if old.grad is None or new.grad is None or old.grad.shape != new.grad.shape:
            old.grad = new.grad
        else:  # the caller may hold this gradient
            old.grad.data.copy_(new.grad)
    return old


def is_torch(value: Any, kind: str) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, kind, torch.nn.Module))
