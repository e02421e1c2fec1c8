"""Joins what the reference has computed to the student's graph, so that gradients flow through it.

Tensors are named by their numbers in the call's heap. On the way back, the same call is made again.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.optim import Optimizer


def computed(objects: list[Any]) -> list[int]:
    """List the tensors that have a graph behind them."""
    return [at for at, item in enumerate(objects) if torch.is_tensor(item) and item.grad_fn]


def join(
    objects: list[Any], inputs: list[int], outputs: list[int], ask: Callable[[Any], Any]
) -> None:
    """Make the student's `outputs` depend on the `inputs`. `ask` gives the gradients for those."""

    class Elsewhere(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, *_: Any) -> Any:
            ctx.set_materialize_grads(False)
            return tuple(objects[at].detach().clone() for at in outputs)

        @staticmethod
        def backward(ctx: Any, *upstream: Any) -> Any:
            return ask(upstream)

    results = Elsewhere.apply(*(objects[at] for at in inputs))  # type: ignore[no-untyped-call]
    for at, result in zip(outputs, results, strict=True):
        objects[at].copy_(result)


class Graph:
    """The reference's side. Each tensor in `arrived` has a graph in the student's worker."""

    def __init__(self, objects: list[Any], arrived: list[int]) -> None:
        self._objects = objects
        self._sources = {at: objects[at].clone().requires_grad_() for at in arrived}
        self._before = {at: objects[at].copy_(self._sources[at]).grad_fn for at in arrived}
        # The student's own step may count on thawing what their other step has frozen.
        for optimiser in (item for item in objects if isinstance(item, Optimizer)):
            stepped = [
                p for group in vars(optimiser).get("param_groups", ()) for p in group["params"]
            ]
            for parameter in () if any(p.requires_grad for p in stepped) else stepped:
                parameter.requires_grad_()

    def ends(self) -> tuple[list[int], list[int]]:
        """List, after the call, what it may have computed from and what it has computed."""
        if any(source.grad is not None for source in self._sources.values()):
            raise TypeError("`backward` would have had to go on in the student's graph")
        tensors = {at: item for at, item in enumerate(self._objects) if torch.is_tensor(item)}
        leaves = [at for at, item in tensors.items() if item.is_leaf and item.requires_grad]
        new = [
            at for at in computed(self._objects) if tensors[at].grad_fn is not self._before.get(at)
        ]
        return sorted({*self._sources, *leaves}), new

    def gradients(self, upstream: tuple[Any, ...]) -> tuple[Any, ...]:
        inputs, outputs = self.ends()
        used = [
            (self._objects[at], up)
            for at, up in zip(outputs, upstream, strict=True)
            if up is not None
        ]
        return torch.autograd.grad(
            [output for output, _ in used],
            [self._sources.get(at, self._objects[at]) for at in inputs],
            [weight for _, weight in used],
            allow_unused=True,
        )
