"""Torch in the worker: models as plain data, gradients, and tools for a suite to inspect with."""

from operator import attrgetter
from typing import Any

import torch
from torch import nn

from autograder.worker.protocol import NOT_DIFFERENTIABLE, OTHER_WEIGHTS, Refusal
from autograder.worker.weights import partners, without_constants
from autograder.worker.wire import Layers

_BOOKKEEPING = frozenset(vars(nn.Module())) - {"training"}
# A MultiheadAttention holds a kind of Linear that torch.nn does not export.
_LAYERS: dict[str, Any] = vars(nn.modules.linear) | vars(nn)
_TIES = "tied to"  # among a model's settings


def describe(model: nn.Module) -> Layers:
    """Turn a model into plain data. Its class is named, so no code crosses."""
    name = type(model).__name__
    if _LAYERS.get(name) is not type(model):
        raise TypeError(
            f"a `{name}` cannot be passed: build the model from torch.nn's own layers, "
            "such as nn.Sequential"
        )
    # The state that pickle would take leaves out what cannot cross, such as an LSTM's weakrefs.
    state = model.__getstate__()  # type: ignore[no-untyped-call]
    settings = {key: value for key, value in state.items() if key not in _BOOKKEEPING}
    if ties := _ties(model):
        settings[_TIES] = ties
    parameters = {
        key: None if tensor is None else (tensor, tensor.requires_grad)
        for key, tensor in model._parameters.items()
    }
    return Layers((name, settings, parameters, dict(model._buffers), dict(model._modules)))


def _ties(model: nn.Module) -> dict[str, str]:
    """Give the first name of each layer or parameter that a model holds again under another."""
    first: dict[int, str] = {}
    named = [
        *model.named_modules(remove_duplicate=False),
        *model.named_parameters(remove_duplicate=False),
    ]
    return {name: own for name, item in named if (own := first.setdefault(id(item), name)) != name}


def rebuild(layers: Layers) -> nn.Module:
    name, settings, parameters, buffers, children = layers.description
    kind = _LAYERS[name]
    model: nn.Module = kind.__new__(kind)
    nn.Module.__init__(model)
    for key, stored in parameters.items():
        is_ready = stored and type(stored[0]) is nn.Parameter
        model._parameters[key] = stored[0] if is_ready else stored and nn.Parameter(*stored)
    model._buffers.update(buffers)
    model._modules.update(children)
    for name, first in settings.pop(_TIES, {}).items():
        holder, _, key = name.rpartition(".")
        setattr(model.get_submodule(holder), key, attrgetter(first)(model))
    model.__setstate__(settings)  # type: ignore[no-untyped-call]
    return model


def gradients(result: Any, inputs: list[torch.Tensor], upstream: Any) -> tuple[Any, ...]:
    """Give the gradients of sum(result * upstream)."""
    if isinstance(result, (tuple, list)):  # a cache among the results counts only with weights
        pairs = zip(result, [None] * len(result) if upstream is None else upstream, strict=True)
        result = [None if up is None and isinstance(r, (tuple, list)) else r for r, up in pairs]
    terms = [
        (output if weight is None else output.flatten() * torch.as_tensor(weight).flatten()).sum()
        for output, weight in _pieces(result, upstream)
        if isinstance(output, torch.Tensor) and output.requires_grad
    ]
    if not terms:
        raise Refusal(NOT_DIFFERENTIABLE)
    return torch.autograd.grad(terms, inputs, allow_unused=True, materialize_grads=True)


def _pieces(result: Any, alike: Any = None) -> list[tuple[Any, Any]]:
    """List the pieces of a result such as `(out, (h, c))`, each with its like in `alike`."""
    if not isinstance(result, (tuple, list)):
        return [(result, alike)]
    pairs = zip(result, [None] * len(result) if alike is None else alike, strict=True)
    return [piece for pair in pairs for piece in _pieces(*pair)]


def parameters_of(model: nn.Module) -> tuple[list[Any], list[str], list[str]]:
    """Give a model's parameters, their names, and the names of the frozen ones."""
    return list(model.parameters()), [name for name, _ in model.named_parameters()], _frozen(model)


def gradients_of(model: nn.Module) -> tuple[list[Any], list[str], list[str]]:
    parameters, names, frozen = parameters_of(model)
    return [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters], names, frozen


def _frozen(model: nn.Module) -> list[str]:
    return [name for name, parameter in model.named_parameters() if not parameter.requires_grad]


def layers_of(model: nn.Module) -> list[str]:
    return [type(layer).__name__ for layer in _modules_of(model) if not [*layer.named_children()]]


def _modules_of(model: nn.Module) -> list[Any]:
    """List a model and all its layers. Students often keep a list of theirs in `self.modules`."""
    return [layer for _, layer in model.named_modules()]


def _is_lazy(layer: Any) -> bool:
    return isinstance(layer._parameters.get("weight"), nn.UninitializedParameter)


def _finish_lazy_layers(model: nn.Module, values: dict[str, Any]) -> None:
    """Give each layer such as `nn.LazyLinear` the input size of its weights, by name or place."""
    own = dict(model.named_parameters())
    names = own if own.keys() == values.keys() else values
    given = {id(p): torch.as_tensor(values[n]) for p, n in zip(own.values(), names, strict=False)}
    for layer in filter(_is_lazy, _modules_of(model)):
        if not (shape := given.get(id(layer.weight), torch.zeros(())).shape):
            raise Refusal(OTHER_WEIGHTS)
        is_first = len(shape) == 1 or getattr(layer, "transposed", False)
        size = shape[0] if is_first else shape[1] * getattr(layer, "groups", 1)
        layer.initialize_parameters(torch.zeros(1, size, *getattr(layer, "kernel_size", ())))


def set_parameters(model: nn.Module, values: dict[str, Any], frozen: list[str]) -> None:
    """Overwrite the parameters. `frozen` names the values that their own model does not train."""
    if isinstance(model, nn.Module):
        _finish_lazy_layers(model, values)
    own, given = (
        dict(model.named_parameters()),
        {name: torch.as_tensor(v) for name, v in values.items()},
    )
    ours, theirs = ({name: tuple(t.shape) for name, t in side.items()} for side in (own, given))
    wanted = without_constants(ours, _frozen(model), theirs)
    if (pairs := partners(wanted, without_constants(theirs, frozen, wanted))) is None:
        raise Refusal(OTHER_WEIGHTS)
    with torch.no_grad():
        for name, partner in pairs.items():
            own[name].copy_(given[partner].reshape(own[name].shape))
