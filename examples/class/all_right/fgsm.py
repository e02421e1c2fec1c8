"""With backward() on a copy, which leaves gradients on the model and the result in the graph."""

import torch
from torch import Tensor, nn


def input_gradient(model: nn.Module, x: Tensor, y: Tensor) -> Tensor:
    model.eval()
    images = x.clone().requires_grad_(True)
    nn.CrossEntropyLoss()(model(images), y).backward()
    return images.grad


def fgsm(model: nn.Module, x: Tensor, y: Tensor, eps: float) -> Tensor:
    images = x.clone()
    images.requires_grad = True
    loss = nn.NLLLoss(reduction="sum")(torch.log_softmax(model(images), dim=1), y)
    print("loss", loss.item())
    model.zero_grad()
    loss.backward()
    return torch.clip(images + eps * images.grad.data.sign(), min=0.0, max=1.0)


def targeted_fgsm(model: nn.Module, x: Tensor, target: Tensor, eps: float) -> Tensor:
    return fgsm(model, x, target, -eps)


fgsm_written = r"""
The logit moves by $w \cdot \delta$. FGSM lines up all 64 terms and gets $\epsilon \sum_i
|w_i|$, while random signs cancel. That grows like $D$ against $\sqrt{D}$, so with a million
pixels an invisible $\epsilon$ is enough.
"""
