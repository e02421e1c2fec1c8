"""How tensors and models cross as arguments. torch is imported only if one does."""

import importlib
import sys
from typing import Any

from autograder.worker import wire


def models() -> Any:
    return importlib.import_module("autograder.worker.models")


def as_argument(value: Any) -> wire.Layers:
    """Describe an argument that is not plain data, so that it can be passed."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.nn.Module):
        return models().describe(value)  # type: ignore[no-any-return]
    raise TypeError(f"a `{type(value).__name__}` cannot be passed: it is not plain data or a model")


REVIVERS: dict[str, wire.Reviver] = {
    "T": lambda array: importlib.import_module("torch").from_numpy(array),
    "m": lambda layers: models().rebuild(layers),
}
