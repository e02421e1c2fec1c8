"""Batched products and torch's own loss, with the targets detached and the network sliced."""

import torch
from torch import Tensor, nn


def gram_matrices(features: Tensor) -> Tensor:
    n, c, h, w = features.size()
    flat = features.view(n, c, h * w)
    return torch.bmm(flat, flat.transpose(1, 2)).div_(h * w)


def content_loss(features: Tensor, target: Tensor) -> Tensor:
    return torch.dist(features, target.detach()).square() / features.numel()


def style_loss(features: Tensor, target: Tensor) -> Tensor:
    with torch.no_grad():
        wanted = gram_matrices(target)
    return nn.MSELoss()(gram_matrices(features), wanted)


def transfer_loss(
    blocks: nn.Sequential,
    image: Tensor,
    content: Tensor,
    style: Tensor,
    content_block: int,
    content_weight: float,
    style_weights: list[float],
) -> Tensor:
    blocks.eval().requires_grad_(False)
    front = blocks[: content_block + 1]
    loss = content_weight * content_loss(front(image), front(content))
    for depth, weight in enumerate(style_weights, 1):
        if weight:
            loss += weight * style_loss(blocks[:depth](image), target=blocks[:depth](style))
    return loss
