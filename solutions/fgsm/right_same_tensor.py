"""Differentiates the caller's own tensor, but lets nothing pile up on it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def input_gradient(model: nn.Module, x: Tensor, y: Tensor) -> Tensor:
    x.requires_grad = True
    x.grad = None
    F.cross_entropy(model(x), y).backward()
    return x.grad


def fgsm(model: nn.Module, x: Tensor, y: Tensor, eps: float) -> Tensor:
    return torch.clamp(x + eps * torch.sign(input_gradient(model, x, y)), 0, 1)


def targeted_fgsm(model: nn.Module, x: Tensor, target: Tensor, eps: float) -> Tensor:
    loss = -F.cross_entropy(model(x.requires_grad_()), target)
    return (x + eps * torch.autograd.grad(loss, x)[0].sign()).clamp(0, 1)
