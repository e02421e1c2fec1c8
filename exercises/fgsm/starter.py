import torch
from torch import nn
from torch.nn import functional as F


def input_gradient(model: nn.Module, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """The gradient for `x` of the mean cross-entropy between `model(x)` and the labels `y`."""
    raise NotImplementedError


def fgsm(model: nn.Module, x: torch.Tensor, y: torch.Tensor, eps: float) -> torch.Tensor:
    """The images `x` after one signed step away from their labels `y`, within [0, 1]."""
    raise NotImplementedError


def targeted_fgsm(
    model: nn.Module, x: torch.Tensor, target: torch.Tensor, eps: float
) -> torch.Tensor:
    """The images `x` after one signed step towards the classes `target`, within [0, 1]."""
    raise NotImplementedError
