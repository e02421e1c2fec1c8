import torch
from torch import nn


def gram_matrices(features: torch.Tensor) -> torch.Tensor:
    """The (N, C, C) Gram matrices of feature maps of shape (N, C, H, W)."""
    raise NotImplementedError


def content_loss(features: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """The mean squared difference between two sets of feature maps."""
    raise NotImplementedError


def style_loss(features: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """The mean squared difference between the Gram matrices of two sets of feature maps."""
    raise NotImplementedError


def transfer_loss(
    blocks: nn.Sequential,
    image: torch.Tensor,
    content: torch.Tensor,
    style: torch.Tensor,
    content_block: int,
    content_weight: float,
    style_weights: list[float],
) -> torch.Tensor:
    """The weighted content loss at one block, plus the weighted style losses at all of them."""
    raise NotImplementedError
