"""By the clamp-and-absolute-value form, on (N, 1) logits that broadcast against their labels."""

import torch
from torch import Tensor


def cross_entropy(logits: Tensor, label: float) -> Tensor:
    a, labels = logits[:, None], torch.full((len(logits),), label)
    return (a.clamp(min=0) - a * labels + (1 + (-a.abs()).exp()).log()).mean()


def discriminator_loss(real_logits: Tensor, fake_logits: Tensor) -> Tensor:
    return cross_entropy(real_logits, 1.0) + cross_entropy(fake_logits, 0.0)


def generator_loss(fake_logits: Tensor) -> Tensor:
    return cross_entropy(fake_logits, 1.0).reshape(1)


def minimax_generator_loss(fake_logits: Tensor) -> Tensor:
    return -generator_loss(-fake_logits)


def optimal_discriminator(p_data: Tensor, p_g: Tensor) -> list:
    return (p_data / (p_data + p_g + 1e-8)).tolist()


gan_written = r"""
It starts as a step between fakes and data, and ends flat at 1/2. As $D^* =
\frac{p_{data}}{p_{data}+p_g}$, that means the densities agree. I would use the non-saturating
loss, whose push is near 1 on obvious fakes.
"""
