"""Copies enough of a call's arguments to notice afterwards what it has done to them."""

import sys
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import numpy as np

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
    if isinstance(value, (float, int, str, bytes)):
        return repr(value) if value != value else value
    if isinstance(value, (list, tuple)):
        return [snapshot(item) for item in value]
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, OrderedDict):
        return [(key, snapshot(item)) for key, item in value.items()]
    if isinstance(value, dict):
        return {key: snapshot(item) for key, item in value.items()}
    if is_torch(value, "Tensor"):
        return snapshot(array_of(value))
    if is_torch(value, "Module"):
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
    return (v for v in items_in(value) if isinstance(v, np.ndarray) or is_torch(v, "Tensor"))


def has_tensor(value: Any) -> bool:
    return any(is_torch(item, "Tensor") for item in items_in(value))


def is_torch(value: Any, kind: str) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, kind, torch.nn.Module))
