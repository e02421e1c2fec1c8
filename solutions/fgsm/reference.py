import torch
from torch import nn
from torch.nn import functional as F


def input_gradient(model: nn.Module, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    x = x.detach().requires_grad_()
    (gradient,) = torch.autograd.grad(F.cross_entropy(model(x), y), x)
    return gradient


def fgsm(model: nn.Module, x: torch.Tensor, y: torch.Tensor, eps: float) -> torch.Tensor:
    return (x + eps * input_gradient(model, x, y).sign()).clamp(0, 1)


def targeted_fgsm(
    model: nn.Module, x: torch.Tensor, target: torch.Tensor, eps: float
) -> torch.Tensor:
    return (x - eps * input_gradient(model, x, target).sign()).clamp(0, 1)
