"""By torch's cross-entropy on logits, with float32 labels."""

import torch
from torch import Tensor, nn

criterion = nn.BCEWithLogitsLoss()


def discriminator_loss(real_logits: Tensor, fake_logits: Tensor) -> Tensor:
    real = criterion(real_logits, torch.ones(len(real_logits)))
    fake = criterion(fake_logits, torch.zeros(len(fake_logits)))
    print(f"real {real:.3f}, fake {fake:.3f}")
    return real + fake


def generator_loss(fake_logits: Tensor) -> Tensor:
    return criterion(fake_logits, torch.ones_like(fake_logits))


def minimax_generator_loss(fake_logits: Tensor) -> Tensor:
    return -criterion(fake_logits, torch.zeros_like(fake_logits))


def optimal_discriminator(p_data: Tensor, p_g: Tensor) -> Tensor:
    return torch.sigmoid(p_data.log() - p_g.log())


gan_written = """
At one half it cannot tell them apart. The non-saturating loss has the larger gradient early on.
"""
