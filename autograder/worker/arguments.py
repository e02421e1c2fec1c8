"""How tensors, models and objects cross as arguments. torch is imported only if one does."""

import importlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.worker import wire

OWN = "own:"  # begins the name of a class that the program defines
_DTYPE = "dtype:"


def models() -> Any:
    return importlib.import_module("autograder.worker.models")


def is_own(value: Any) -> bool:
    """Say whether a value's class is the program's. Only a program's modules have such names."""
    return "/" in type(value).__module__ and hasattr(value, "__dict__")


def as_argument(value: Any) -> wire.Layers:
    """Describe an argument that is not plain data, so that it can be passed.

    An object of the program's crosses as its class's name and its attributes, and never as code.
    """
    torch, name = sys.modules.get("torch"), type(value).__name__
    if torch and isinstance(value, torch.nn.Module):
        return models().describe(value, OWN + name if is_own(value) else None)  # type: ignore[no-any-return]
    if is_own(value):
        return wire.Layers((OWN + name, vars(value), {}, {}, {}))
    if isinstance(value, type) and issubclass(value, np.number):
        return wire.Layers((_DTYPE + np.dtype(value).name, {}, {}, {}, {}))
    raise TypeError(f"a `{name}` cannot be passed: it is not plain data or a model")


def revivers(own_class: Callable[[str], Any]) -> dict[str, wire.Reviver]:
    """Say how to make tensors and objects again. `own_class` finds a class of the program."""

    def revive(layers: wire.Layers) -> Any:
        name, attributes, *_ = layers.description
        if name.startswith(_DTYPE):
            return np.dtype(name.removeprefix(_DTYPE)).type
        kind = own_class(name.removeprefix(OWN)) if name.startswith(OWN) else None
        torch = sys.modules.get("torch")
        if kind is None or (torch and issubclass(kind, torch.nn.Module)):
            return models().rebuild(layers, kind)
        made = kind.__new__(kind)
        vars(made).update(attributes)
        return made

    return {"T": lambda array: importlib.import_module("torch").from_numpy(array), "m": revive}
