"""Keeps the exact type of what a stand-in takes and returns.

A check compares plain values, so the wire turns a `Counter` into a dict and numpy's numbers into
Python's. A caller goes on working with its helper's result, and may rely on the difference.
"""

import contextlib
import functools
from collections import Counter, OrderedDict, defaultdict, namedtuple
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograder.worker.wire import Layers

EXACT = "exact:"
_FACTORIES = {kind.__name__: kind for kind in (int, float, list, set, dict, str, Counter)}


def described(value: Any) -> Layers | None:
    """Describe a value whose type the wire would lose, if it is one that `revived` can make."""
    content = _content(value)
    return content and Layers((EXACT, content))


def _content(value: Any) -> Any:
    kind = type(value)
    if isinstance(value, np.generic) and value.dtype.kind in "biuf" and value.itemsize <= 8:
        return value.dtype.name, value.item()
    if kind is np.ndarray and value.dtype.kind == "U":
        return "texts", value.ravel().tolist(), value.shape
    if kind in (Counter, OrderedDict):
        return kind.__name__, dict(value)
    if kind is defaultdict and value.default_factory in _FACTORIES.values():
        return "defaultdict", value.default_factory.__name__, dict(value)
    if _is_named(value) and "/" in kind.__module__:  # the program's own, and not one of ours
        return "named", kind.__name__, value._fields, tuple(value)
    return None


def revived(content: Any, own_class: Callable[[list[str]], Any]) -> Any:
    """Make a value again. `own_class` finds one of the program's classes by name."""
    match content:
        case "texts", items, shape:
            return np.array(items, dtype=str).reshape(shape)
        case "Counter", items:
            return Counter(items)
        case "OrderedDict", items:
            return OrderedDict(items)
        case "defaultdict", factory, items:
            return defaultdict(_FACTORIES[factory], items)
        case "named", name, fields, items:
            with contextlib.suppress(LookupError):
                if getattr(own := own_class([name]), "_fields", None) == fields:
                    return own._make(items)
            return _named(name, fields)(*items)
    dtype, number = content
    return np.dtype(dtype).type(number)


def refilled(sequence: Any, items: Iterable[Any]) -> Any:
    """Make a list or a tuple like this one, with other items. A named tuple keeps its names."""
    if _is_named(sequence):
        return sequence._make(items)
    return tuple(items) if isinstance(sequence, tuple) else list(items)


@functools.lru_cache(maxsize=100)
def _named(name: str, fields: tuple[str, ...]) -> type:
    """Make a named tuple's class that only the other side has."""
    return namedtuple(name, fields, rename=True, module="unknown/")


def _is_named(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_make")
