"""Torch in the worker: models as plain data, gradients, and tools for a suite to inspect with."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from autograder.worker.wire import Layers

_BOOKKEEPING = frozenset(vars(nn.Module())) - {"training"}


def describe(model: nn.Module) -> Layers:
    """Turn a model into plain data. Only torch's own layers can be, so no code crosses."""
    name = type(model).__name__
    if getattr(nn, name, None) is not type(model):
        raise TypeError(
            f"a `{name}` cannot be passed: build the model from torch.nn's own layers, "
            "such as nn.Sequential"
        )
    settings = {key: value for key, value in vars(model).items() if key not in _BOOKKEEPING}
    parameters = {
        key: None if tensor is None else (tensor, tensor.requires_grad)
        for key, tensor in model._parameters.items()
    }
    return Layers((name, settings, parameters, dict(model._buffers), dict(model._modules)))


def rebuild(layers: Layers) -> nn.Module:
    name, settings, parameters, buffers, children = layers.description
    kind = getattr(nn, name)
    model: nn.Module = kind.__new__(kind)
    nn.Module.__init__(model)
    vars(model).update(settings)
    for key, stored in parameters.items():
        model._parameters[key] = stored and nn.Parameter(*stored)
    model._buffers.update(buffers)
    model._modules.update(children)
    return model


def gradients(result: Any, inputs: list[torch.Tensor], upstream: Any) -> tuple[Any, ...] | None:
    """Give the gradients of sum(result * upstream), or None where the graph has been cut."""
    several = isinstance(result, (tuple, list))
    results = list(result) if several else [result]
    weights = [None] * len(results) if upstream is None else upstream if several else [upstream]
    terms = [
        (output if weight is None else output.flatten() * torch.as_tensor(weight).flatten()).sum()
        for output, weight in zip(results, weights, strict=True)
        if isinstance(output, torch.Tensor) and output.requires_grad
    ]
    if not terms:
        return None
    return torch.autograd.grad(terms, inputs, allow_unused=True, materialize_grads=True)


def differentiable(call: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """Join a function that runs elsewhere, `call(wrt, upstream)`, to this graph."""
    wrt = tuple(at for at, arg in enumerate(args) if torch.is_tensor(arg) and arg.requires_grad)
    if not wrt:
        return call((), None)

    class Elsewhere(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, *_: Any) -> Any:
            return call((), None)

        @staticmethod
        def backward(ctx: Any, *upstream: Any) -> Any:
            return call(wrt, upstream if len(upstream) > 1 else upstream[0])

    return Elsewhere.apply(*(args[at] for at in wrt))  # type: ignore[no-untyped-call]


def parameters_of(model: nn.Module) -> list[Any]:
    return list(model.parameters())


def gradients_of(model: nn.Module) -> list[Any]:
    return [torch.zeros_like(p) if p.grad is None else p.grad for p in model.parameters()]


def layers_of(model: nn.Module) -> list[str]:
    return [type(layer).__name__ for layer in model.modules() if not list(layer.children())]


def set_parameters(model: nn.Module, values: list[Any]) -> None:
    with torch.no_grad():
        for parameter, value in zip(model.parameters(), values, strict=True):
            parameter.copy_(torch.as_tensor(value).reshape(parameter.shape))
