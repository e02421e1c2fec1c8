"""Carries what a training step changes between workers, so that it can have a stand-in."""

from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer


def has_optimiser(args: tuple[Any, ...]) -> bool:
    return any(isinstance(arg, Optimizer) for arg in args)


def without_optimisers(args: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(None if isinstance(arg, Optimizer) else arg for arg in args)


def _pieces(args: tuple[Any, ...]) -> tuple[list[nn.Module], list[Any], list[Any]]:
    models = nn.ModuleList(arg for arg in args if isinstance(arg, nn.Module))
    return list(models.modules())[1:], list(models.parameters()), list(models.buffers())


def capture(args: tuple[Any, ...]) -> Any:
    """Copy the state as plain data. KeyError means that an optimiser steps some other model."""
    layers, parameters, buffers = _pieces(args)
    numbers = {parameter: number for number, parameter in enumerate(parameters)}
    optimisers = {
        at: (
            type(arg).__name__,
            [[numbers[parameter] for parameter in group["params"]] for group in arg.param_groups],
            arg.state_dict(),
        )
        for at, arg in enumerate(args)
        if isinstance(arg, Optimizer)
    }
    modes = [layer.training for layer in layers]
    return parameters + buffers, [parameter.grad for parameter in parameters], modes, optimisers


def restore(args: tuple[Any, ...], state: Any) -> tuple[Any, ...]:
    """Bring `args` to the captured state, and make any optimiser that they lack."""
    values, gradients, modes, optimisers = state
    layers, parameters, buffers = _pieces(args)
    for tensor, value in zip(parameters + buffers, values, strict=True):
        tensor.data.copy_(value)
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.grad = gradient
    for layer, mode in zip(layers, modes, strict=True):
        layer.training = mode
    restored = list(args)
    for at, (name, groups, settings) in optimisers.items():
        if restored[at] is None:
            kind = getattr(torch.optim, name)
            # The student's own step may count on thawing what their other step froze.
            stepped = [[parameters[n].requires_grad_() for n in group] for group in groups]
            restored[at] = kind([{"params": group} for group in stepped])
        restored[at].load_state_dict(settings)
    return tuple(restored)
