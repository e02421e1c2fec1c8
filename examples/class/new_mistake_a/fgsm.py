"""By differentiating a zero offset, with the loss written out, returning lists and arrays."""

import numpy as np
import torch
from torch import Tensor, nn


def log_likelihood(model: nn.Module, x: Tensor, y: Tensor) -> Tensor:
    return model(x).double().softmax(dim=1)[range(len(y)), y].log().mean()


def input_gradient(model: nn.Module, x: Tensor, y: Tensor) -> list:
    offset = torch.zeros_like(x, requires_grad=True)
    (-log_likelihood(model, x + offset, y)).backward()
    return offset.grad.tolist()


def fgsm(model: nn.Module, x: Tensor, y: Tensor, eps: float) -> np.ndarray:
    """Descends the negated loss, one image at a time."""
    rows = []
    for image, label in zip(x.split(1), y.split(1), strict=True):
        offset = torch.zeros_like(image, requires_grad=True)
        (slope,) = torch.autograd.grad(log_likelihood(model, image + offset, label), offset)
        rows.append(image.numpy() - eps * np.sign(slope.numpy()))
    return np.concatenate(rows).clip(0, 1)


def targeted_fgsm(model: nn.Module, x: Tensor, target: Tensor, eps: float) -> Tensor:
    slope = torch.as_tensor(input_gradient(model, x, target))
    lower, upper = (x - eps).clamp(min=0), (x + eps).clamp(max=1)
    return torch.where(slope > 0, lower, torch.where(slope < 0, upper, x))


fgsm_written = r"""
The change is $\epsilon \sum |w_i|$ against about $\epsilon \sqrt{64}$ times a weight.
"""
