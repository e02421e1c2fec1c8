import torch
from torch import nn


def gram_matrices(features: torch.Tensor) -> torch.Tensor:
    _, _, height, width = features.shape
    return torch.einsum("nihw,njhw->nij", features, features) / (height * width)


def content_loss(features: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return ((features - target) ** 2).mean()


def style_loss(features: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return ((gram_matrices(features) - gram_matrices(target)) ** 2).mean()


def transfer_loss(
    blocks: nn.Sequential,
    image: torch.Tensor,
    content: torch.Tensor,
    style: torch.Tensor,
    content_block: int,
    content_weight: float,
    style_weights: list[float],
) -> torch.Tensor:
    loss = torch.tensor(0.0)
    for b, block in enumerate(blocks):
        image, content, style = block(image), block(content), block(style)
        loss = loss + style_weights[b] * style_loss(image, style)
        if b == content_block:
            loss = loss + content_weight * content_loss(image, content)
    return loss
