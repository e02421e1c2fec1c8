"""How tensors, models and sets cross as a check's arguments. torch is imported only if one does."""

import functools
import importlib
import inspect
import math
import operator
import sys
from collections import Counter
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from autograder.worker import wire
from autograder.worker.tensors import TENSOR, TensorFacts

SET = "set:"
_TYPES = {kind.__name__: kind for kind in (float, int, bool, str, list, set, dict, Counter)}


def with_torch(name: str) -> Any:
    """Give a module of this package that needs torch, or None where torch is not in use."""
    return _module(name) if "torch" in sys.modules else None


def models() -> Any:
    return _module("models")


@functools.cache
def _module(name: str) -> Any:
    return importlib.import_module(f"autograder.worker.{name}")


def as_argument(value: Any) -> wire.Layers:
    """Describe an argument that is not plain data, so that it can be passed."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.nn.Module):
        return models().describe(value)  # type: ignore[no-any-return]
    if isinstance(value, set):  # sorted, so that equal sets give equal bytes
        return wire.Layers((SET, sorted(value, key=repr), {}, {}, {}))
    if setting := as_setting(value):
        return wire.Layers((*setting, {}, {}, {}))
    raise TypeError(
        f"a `{type(value).__name__}` cannot be passed: it is not plain data or a model. "
        "Make it in the worker, with `build` or `formula`"
    )


def as_setting(value: Any) -> tuple[str, str] | None:
    """Describe a type, a device or a library's function, by a key of `SETTINGS` and a name."""
    torch = sys.modules.get("torch")
    if isinstance(value, type) and issubclass(value, np.number | np.bool_):
        return "numpy type:", np.dtype(value).name
    if isinstance(value, np.dtype):
        return "numpy dtype:", value.name
    if isinstance(value, type) and value in _TYPES.values():
        return "type:", value.__name__
    if torch and isinstance(value, torch.dtype | torch.device):
        return f"torch {type(value).__name__}:", str(value).removeprefix("torch.")
    if isinstance(value, np.ufunc | BuiltinFunctionType | FunctionType):
        names = (name for name, function in _functions(bool(torch)).items() if function is value)
        return next((("function:", name) for name in names), None)
    return None


@functools.cache
def _functions(of_torch: bool) -> dict[str, Any]:
    """Give the functions that may cross by name, such as activations.

    They only compute. That matters, since a student chooses those that a stand-in gets.
    """
    found = {f"math.{name}": item for name, item in vars(math).items() if callable(item)}
    found |= {f"np.{name}": item for name, item in vars(np).items() if isinstance(item, np.ufunc)}
    if of_torch:
        torch = sys.modules["torch"]
        homes = ("torch", "torch._C._nn", "torch.nn.functional")
        for name, item in vars(torch.nn.functional).items():
            if inspect.isroutine(item) and item.__module__ in homes:
                found |= {f"F.{name}": item, f"torch.{name}": vars(torch).get(name, item)}
    return {name: item for name, item in found.items() if "._" not in name}


@functools.lru_cache(maxsize=32)
def _torch_dtype(name: str) -> Any:
    torch = importlib.import_module("torch")
    return {key: item for key, item in vars(torch).items() if isinstance(item, torch.dtype)}[name]


SETTINGS: dict[str, Callable[[str], Any]] = {
    "numpy type:": lambda name: np.dtype(name).type,
    "numpy dtype:": np.dtype,
    "type:": _TYPES.__getitem__,
    "torch dtype:": _torch_dtype,
    "torch device:": lambda name: importlib.import_module("torch").device(name),
    "function:": lambda name: _functions("torch" in sys.modules)[name],
}


def _revived(layers: wire.Layers) -> Any:
    name, content, *_ = layers.description
    if name == SET:
        return set(content)
    return SETTINGS[name](content) if name in SETTINGS else models().rebuild(layers)


def with_type(noted: tuple[Any, ...]) -> Any:
    """Give plain data the type that a judge has noted."""
    plain, kind, *more = noted
    if kind == TENSOR:
        return TensorFacts(*more).given_to(plain)
    if kind in wire.KEPT_TYPES:
        return wire.KEPT_TYPES[kind](plain)
    return filled(np.empty(more, kind), plain)


def filled(array: np.ndarray, nested: Any) -> np.ndarray:
    """Fill an array from nested lists. Its entries may be lists or arrays themselves."""
    for at in np.ndindex(array.shape):
        array[at] = functools.reduce(operator.getitem, at, nested)
    return array


TENSORS: dict[str, wire.Reviver] = {
    "T": lambda array: importlib.import_module("torch").from_numpy(array)
}
REVIVERS = TENSORS | {"m": _revived, "x": with_type}  # for a judge's messages alone
