"""How tensors, models and objects cross as arguments. torch is imported only if one does."""

import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.worker import exact, wire

OWN = "own:"  # begins the name of a class that the program defines
NUMBER = "#"  # among an object's attributes, the number that it crosses with: see identity.py
SET = "set:"
GENERATOR = "generator:"
_TOKEN = "token:"
_TYPES = {"float": float, "int": int, "bool": bool}


class Token:
    """Stands for a value that cannot cross, such as a function, until it is back where it was."""

    def __init__(self, number: int) -> None:
        self.number = number


def models() -> Any:
    return importlib.import_module("autograder.worker.models")


def is_own(value: Any) -> bool:
    """Say whether a value's class is the program's. Only a program's modules have such names."""
    return "/" in type(value).__module__ and hasattr(value, "__dict__")


def is_plain(value: Any) -> bool:
    """Say whether a set holds only texts and numbers, or tuples of them."""
    if isinstance(value, set | tuple):
        return all(map(is_plain, value))
    return value is None or isinstance(value, str | int | float | np.generic)


def as_argument(value: Any, gradients: bool = False) -> wire.Layers:
    """Describe an argument that is not plain data, so that it can be passed.

    An object of the program's crosses as its classes' names and its attributes, and never as code.
    """
    torch, name = sys.modules.get("torch"), type(value).__name__
    own = OWN + " ".join(kind.__name__ for kind in type(value).__mro__ if "/" in kind.__module__)
    if torch and isinstance(value, torch.nn.Module):
        return models().describe(value, own if is_own(value) else None, gradients)  # type: ignore[no-any-return]
    if is_own(value):
        return wire.Layers((own, vars(value), {}, {}, {}))
    if isinstance(value, Token):
        return wire.Layers((_TOKEN, value.number, {}, {}, {}))
    if isinstance(value, set):  # sorted, so that equal sets give equal bytes
        items = sorted(value, key=repr) if is_plain(value) else list(value)
        return wire.Layers((SET, items, {}, {}, {}))
    if setting := _as_setting(value, torch):
        return wire.Layers((*setting, {}, {}, {}))
    raise TypeError(f"a `{name}` cannot be passed: it is not plain data or a model")


def with_gradients(value: Any) -> wire.Layers:
    """Describe what goes to a stand-in or comes back, since that may read or clip gradients."""
    return as_argument(value, gradients=True)


def _as_setting(value: Any, torch: Any) -> tuple[str, str] | None:
    """Describe a type of number or a device, by a key of `_SETTINGS` and a name."""
    if isinstance(value, type) and issubclass(value, np.number | np.bool_):
        return "numpy type:", np.dtype(value).name
    if isinstance(value, np.dtype):
        return "numpy dtype:", value.name
    if isinstance(value, type) and value in _TYPES.values():
        return "type:", value.__name__
    if torch and isinstance(value, torch.dtype | torch.device):
        return f"torch {type(value).__name__}:", str(value).removeprefix("torch.")
    return None


def _torch_dtype(name: str) -> Any:
    torch = importlib.import_module("torch")
    return {key: item for key, item in vars(torch).items() if isinstance(item, torch.dtype)}[name]


_SETTINGS: dict[str, Callable[[str], Any]] = {
    "numpy type:": lambda name: np.dtype(name).type,
    "numpy dtype:": np.dtype,
    "type:": _TYPES.__getitem__,
    "torch dtype:": _torch_dtype,
    "torch device:": lambda name: importlib.import_module("torch").device(name),
}


def revivers(
    own_class: Callable[[list[str]], Any], numbered: dict[int, Any]
) -> dict[str, wire.Reviver]:
    """Say how to make tensors and objects again. `own_class` finds one of the named classes.

    `numbered` gives what a Token stands for, and gains each object that crosses with a number.
    """

    def revive(layers: wire.Layers) -> Any:
        name, attributes, *_ = layers.description
        if name == _TOKEN:
            return numbered.get(attributes, Token(attributes))
        if name == exact.EXACT:
            return exact.revived(attributes, own_class)
        if name == SET:
            return set(attributes)
        if name == GENERATOR:
            generator = numbered[attributes[NUMBER]] = np.random.Generator(np.random.PCG64(0))
            generator.bit_generator.state = attributes["state"]
            return generator
        if name in _SETTINGS:
            return _SETTINGS[name](attributes)
        kind = own_class(name.removeprefix(OWN).split()) if name.startswith(OWN) else None
        torch = sys.modules.get("torch")
        if kind is object:  # only the other side has this class, so here it just holds attributes
            bases = (torch.nn.Module,) if torch and "training" in attributes else ()
            kind = type(name.removeprefix(OWN), bases, {"__module__": "unknown/"})
        number = attributes.pop(NUMBER, None)
        if kind is None or (torch and issubclass(kind, torch.nn.Module)):
            made = models().rebuild(layers, kind)
        else:
            vars(made := kind.__new__(kind)).update(attributes)
        if number is not None:
            numbered[number] = made
        return made

    return {"T": lambda array: importlib.import_module("torch").from_numpy(array), "m": revive}
