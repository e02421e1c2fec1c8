"""Image by image and channel by channel, in double precision, with spare axes of size 1."""

import torch
from torch import Tensor, nn


def gram_matrices(features: Tensor) -> Tensor:
    n, c = features.shape[:2]
    grams = torch.zeros(n, c, c, dtype=torch.float64)
    for at, maps in enumerate(features.double()):
        for i in range(c):
            grams[at, i] = (maps[i] * maps).mean(dim=(1, 2))
    return grams


def content_loss(features: Tensor, target: Tensor) -> Tensor:
    difference = (target - features).reshape(1, -1)
    return difference @ difference.T / features.numel()


def style_loss(features: Tensor, target: Tensor) -> Tensor:
    return content_loss(gram_matrices(features), gram_matrices(target))


def outputs(blocks: nn.Sequential, x: Tensor) -> list[Tensor]:
    found = []
    for block in blocks.children():
        found.append(x := block(x))
    return found


def transfer_loss(
    blocks: nn.Sequential,
    image: Tensor,
    content: Tensor,
    style: Tensor,
    content_block: int,
    content_weight: float,
    style_weights: list[float],
) -> Tensor:
    ours, contents, styles = (outputs(blocks, x) for x in (image, content, style))
    terms = [w * style_loss(a, b) for w, a, b in zip(style_weights, ours, styles, strict=True)]
    return sum(terms) + content_weight * content_loss(ours[content_block], contents[content_block])
