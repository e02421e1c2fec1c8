"""Takes apart the values that cannot change, and makes them again with their exact types.

A check compares plain data. A caller goes on working with its helper's result, and may rely on a
named tuple's names or on a numpy number's methods.
"""

import functools
import sys
from collections import namedtuple
from collections.abc import Callable, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.worker.arguments import SETTINGS, as_setting

OwnClass = Callable[[list[str]], Any]  # finds the first of the program's classes with such a name
UNKNOWN = "unknown/"  # the module of a class that only the other side has

# Each of these types is made by a call with these attributes.
_BY_ATTRIBUTES: dict[Any, tuple[str, ...]] = {
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
    complex: ("real", "imag"),
    Fraction: ("numerator", "denominator"),
}
_BY_NAME = {kind.__name__: kind for kind in _BY_ATTRIBUTES}


def parts_of(value: Any) -> Sequence[Any]:
    """Give a value's kind, and then its parts. Any other object gives nothing."""
    kind, torch = type(value), sys.modules.get("torch")
    if kind in (tuple, frozenset) or (torch and kind is torch.Size):
        return kind.__name__, *value
    if isinstance(value, tuple):
        return "named", kind.__name__, getattr(kind, "__match_args__", ()), *value
    if isinstance(value, np.generic) and value.dtype.kind in "biufcU":
        return "numpy", value.dtype.str, value.item()
    if kind in _BY_ATTRIBUTES:
        return kind.__name__, *(getattr(value, name) for name in _BY_ATTRIBUTES[kind])
    if value is NotImplemented:
        return ("NotImplemented",)
    if kind is bytes:
        return "bytes", value.hex()
    if isinstance(value, Enum):
        return "enum", kind.__name__, value.value
    return as_setting(value) or ()


def made(parts: list[Any], own_class: OwnClass) -> Any:
    match parts:
        case "tuple", *items:
            return tuple(items)
        case "frozenset", *items:
            return frozenset(items)
        case "Size", *items:
            return sys.modules["torch"].Size(items)
        case "named", name, fields, *items:
            if getattr(own := own_class([name]), "_fields", None) == fields:
                return own._make(items)
            return _named(name, fields)(*items) if fields else tuple(items)
        case "numpy", dtype, number:
            return dtype_of(dtype).type(number)
        case ["NotImplemented"]:
            return NotImplemented
        case "bytes", digits:
            return bytes.fromhex(digits)
        case "enum", name, value:
            return own(value) if issubclass(own := own_class([name]), Enum) else value
    return (SETTINGS.get(parts[0]) or _BY_NAME[parts[0]])(*parts[1:])


def plainer(value: Any) -> Callable[[], Any] | None:
    """Say how to make a list or an array of what a student's own function may take for one."""
    if isinstance(value, range | type({}.keys()) | type({}.values()) | type({}.items())):
        return lambda: list(value)
    if isinstance(value, np.ndarray):
        return value.tolist if value.ndim and value.dtype.kind in "UO" else None
    return (lambda: np.asarray(value)) if hasattr(type(value), "to_numpy") else None


def dtype_of(name: str) -> np.dtype:
    """Give a type of number or text. Bytes must never be read as Python's objects."""
    if (dtype := np.dtype(name)).kind not in "biufcU":
        raise TypeError(name)
    return dtype


@functools.lru_cache(maxsize=100)
def _named(name: str, fields: tuple[str, ...]) -> type:
    """Make a named tuple's class that only the other side has."""
    return namedtuple(name, fields, rename=True)
