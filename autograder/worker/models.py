"""Torch in the worker: models as plain data, gradients, and tools for a suite to inspect with."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import nn

from autograder.worker.changes import arrays_in
from autograder.worker.exact import refilled
from autograder.worker.protocol import NOT_DIFFERENTIABLE, OTHER_WEIGHTS, Refusal
from autograder.worker.weights import partners
from autograder.worker.wire import Layers

_BOOKKEEPING = frozenset(vars(nn.Module())) - {"training"}


def describe(model: nn.Module, own_name: str | None = None, gradients: bool = False) -> Layers:
    """Turn a model into plain data. Its class is named, so no code crosses."""
    name = own_name or type(model).__name__
    if not own_name and getattr(nn, name, None) is not type(model):
        raise TypeError(
            f"a `{name}` cannot be passed: build the model from torch.nn's own layers, "
            "such as nn.Sequential"
        )
    if not vars(model):  # its `__init__` has not run yet
        return Layers((name, {}, {}, {}, {}))
    # The state that pickle would take leaves out what cannot cross, such as an LSTM's weakrefs.
    state = model.__getstate__()  # type: ignore[no-untyped-call]
    settings = {key: value for key, value in state.items() if key not in _BOOKKEEPING}
    parameters = {
        key: None if tensor is None else (tensor, tensor.requires_grad, *[tensor.grad] * gradients)
        for key, tensor in model._parameters.items()
    }
    return Layers((name, settings, parameters, dict(model._buffers), dict(model._modules)))


def rebuild(layers: Layers, kind: Any = None) -> nn.Module:
    name, settings, parameters, buffers, children = layers.description
    kind = kind or getattr(nn, name)
    model: nn.Module = kind.__new__(kind)
    nn.Module.__init__(model)
    for key, stored in parameters.items():
        parameter = model._parameters[key] = stored and nn.Parameter(*stored[:2])
        if stored and stored[2:]:
            parameter.grad = stored[2]
    model._buffers.update(buffers)
    model._modules.update(children)
    model.__setstate__(settings)  # type: ignore[no-untyped-call]
    return model


def inputs_at(args: tuple[Any, ...], positions: tuple[int, ...]) -> list[torch.Tensor]:
    """List what to differentiate for in these arguments, and let each have a gradient."""
    return [tensor.requires_grad_() for at in positions for tensor in _inputs(args[at])]


def _inputs(argument: Any) -> list[torch.Tensor]:
    """List a tensor, the real tensors in a list or a dict, or a model's trained parameters."""
    if isinstance(argument, nn.Module):
        # A layer that a model holds twice is two layers in a copy of it.
        named = argument.named_parameters(remove_duplicate=False) if vars(argument) else ()
        return [parameter for _, parameter in named if parameter.requires_grad]
    if not isinstance(argument, (list, tuple, dict)):
        return [argument]
    inside = arrays_in(argument, objects=False)
    return [item for item in inside if torch.is_tensor(item) and item.is_floating_point()]


def _is_trained(argument: Any) -> bool:
    return any(torch.is_tensor(item) and item.requires_grad for item in _inputs(argument))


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


def _shaped_like(result: Any, pieces: Iterator[Any]) -> Any:
    if not isinstance(result, (tuple, list)):
        return next(pieces)
    return refilled(result, [_shaped_like(item, pieces) for item in result])


def traced(result: Any) -> list[bool]:
    """Say of each piece of a call's result whether it has a gradient."""
    return [torch.is_tensor(piece) and piece.requires_grad for piece, _ in _pieces(result)]


def differentiable(call: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    """Join a function that runs elsewhere to this graph.

    `call(wrt, None)` gives its result and `traced`, and `call(wrt, upstream)` its gradients.
    """
    wrt = tuple(at for at, arg in enumerate(args) if _is_trained(arg) and torch.is_grad_enabled())
    result, flags = call(wrt, None)
    if not any(flags):
        return result
    pieces = tuple(piece for piece, _ in _pieces(result))

    class Elsewhere(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, *_: Any) -> Any:
            pairs = zip(pieces, flags, strict=True)
            ctx.mark_non_differentiable(
                *(t for t, flag in pairs if torch.is_tensor(t) and not flag)
            )
            return pieces

        @staticmethod
        def backward(ctx: Any, *upstream: Any) -> Any:
            return call(wrt, _shaped_like(result, iter(upstream)))[0]

    inputs = (tensor for at in wrt for tensor in _inputs(args[at]))
    return _shaped_like(result, iter(Elsewhere.apply(*inputs)))  # type: ignore[no-untyped-call]


def parameters_of(model: nn.Module) -> tuple[list[Any], list[str]]:
    """Give a model's parameters, and their names."""
    return list(model.parameters()), [name for name, _ in model.named_parameters()]


def gradients_of(model: nn.Module) -> tuple[list[Any], list[str]]:
    parameters, names = parameters_of(model)
    return [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters], names


def layers_of(model: nn.Module) -> list[str]:
    return [type(layer).__name__ for layer in model.modules() if not list(layer.children())]


def set_parameters(model: nn.Module, values: dict[str, Any]) -> None:
    own, given = (
        dict(model.named_parameters()),
        {name: torch.as_tensor(v) for name, v in values.items()},
    )
    pairs = partners(*({name: tuple(t.shape) for name, t in side.items()} for side in (own, given)))
    if pairs is None:
        raise Refusal(OTHER_WEIGHTS)
    with torch.no_grad():
        for name, partner in pairs.items():
            own[name].copy_(given[partner].reshape(own[name].shape))
