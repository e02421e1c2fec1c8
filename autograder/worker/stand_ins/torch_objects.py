"""Does for tensors, models, optimisers and torch's generators what objects.py does for the rest."""

import sys
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer

from autograder.worker.stand_ins.objects import TOKEN, State, flat, own_names, paired
from autograder.worker.stand_ins.values import UNKNOWN, OwnClass, dtype_of
from autograder.worker.tensors import array_of

_BASES: dict[str, Any] = {"torch.nn.modules.": nn.Module, "torch.optim.": Optimizer}
_SHORT = "bfloat16"  # numpy lacks it, so it crosses as float32
_CONTENTS = {"training", "_parameters", "_buffers", "_modules", "_non_persistent_buffers_set"}
_HOOKS = vars(nn.Module()).keys() - _CONTENTS


def state_of(value: Any, most_bytes: int) -> State | None:
    if isinstance(value, torch.Tensor):
        try:
            if value.layout is not torch.strided:
                return TOKEN
            array = array_of(value)
        except (TypeError, ValueError, RuntimeError):  # it has no shape yet, say
            return TOKEN
        if array.nbytes > most_bytes:
            return TOKEN
        dtype = _SHORT if value.dtype is torch.bfloat16 else array.dtype.str
        form = ["tensor", dtype, array.shape, isinstance(value, nn.Parameter)]
        items = [value.requires_grad, value.grad] if value.is_leaf else [False, None]
        return State(form, items, array.tobytes())
    if isinstance(value, torch.Generator):
        return State(["Generator", "torch"], [], value.get_state().numpy().tobytes())
    if not isinstance(value, nn.Module | Optimizer):
        return None
    # The state that pickle would take leaves out what cannot cross, such as an LSTM's weakrefs.
    is_model = isinstance(value, nn.Module) and vars(value)
    every = value.__getstate__() if is_model else vars(value)
    # A hook that is in use crosses as a Token, so that the model is not run without it.
    attributes = {k: v for k, v in every.items() if not _stays(value, k) or (is_model and v)}
    kind, base = type(value), "Module" if isinstance(value, nn.Module) else "Optimizer"
    if not own_names(value) and not kind.__module__.startswith(tuple(_BASES)):
        return TOKEN
    form = ["object", own_names(value), base, kind.__module__, kind.__name__]
    return State(form, flat(attributes))


def _tensor(dtype: str, shape: list[int], data: bytes) -> torch.Tensor:
    array = np.frombuffer(data, dtype_of("f4" if dtype == _SHORT else dtype))
    tensor = torch.from_numpy(array.reshape(shape).copy())
    return tensor.bfloat16() if dtype == _SHORT else tensor


def _stays(value: Any, key: str) -> bool:
    """Say whether an attribute is for hooks, which stay with the side that has added them."""
    if isinstance(value, nn.Module):
        return key in _HOOKS
    return key.endswith("_hooks") or key == "step"  # a scheduler wraps an optimiser's `step`


def made(state: State, own_class: OwnClass) -> Any:
    match state.form:
        case "tensor", dtype, shape, is_parameter:
            tensor = _tensor(dtype, shape, state.data)
            return nn.Parameter(tensor, requires_grad=False) if is_parameter else tensor
        case "Generator", _:
            return torch.Generator()
    _, names, base, module, name = state.form
    if names:
        kind = own_class(names)
        if kind.__module__ == UNKNOWN:
            bases = (nn.Module if base == "Module" else Optimizer,)
            kind = type(names[0], bases, {"__module__": UNKNOWN})
    else:
        kind = getattr(sys.modules[module], name)
        if not any(module.startswith(top) and issubclass(kind, _BASES[top]) for top in _BASES):
            raise TypeError(name)
    return kind.__new__(kind)


def fill(value: Any, state: State) -> bool:
    """Bring an object to a state, if it is one of torch's."""
    if isinstance(value, torch.Tensor):
        _, dtype, shape, _ = state.form
        new = _tensor(dtype, shape, state.data)
        if (new.dtype, new.shape) != (value.dtype, value.shape):
            value.data = new
        elif state.data != array_of(value).tobytes():
            value.data.copy_(new)
    elif isinstance(value, torch.Generator):
        value.set_state(torch.frombuffer(bytearray(state.data), dtype=torch.uint8))
    elif isinstance(value, nn.Module | Optimizer):
        attributes = paired(state.items)
        if isinstance(value, nn.Module) and "training" in attributes and not vars(value):
            nn.Module.__init__(value)
        staying = {key: item for key, item in vars(value).items() if _stays(value, key)}
        vars(value).clear()
        vars(value).update(staying | attributes)
    else:
        return False
    return True


def finish(value: Any, state: State) -> None:
    if isinstance(value, torch.Tensor) and value.is_leaf:
        value.requires_grad, value.grad = state.items
    elif isinstance(value, nn.Module | Optimizer) and vars(value).keys() & {"training", "state"}:
        value.__setstate__(dict(vars(value)))
