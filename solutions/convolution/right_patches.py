"""By unrolled patches and matrix products, with a network of nested blocks."""

import torch
from torch import nn
from torch.nn import functional


def conv_forward(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, stride: int, padding: int
) -> torch.Tensor:
    patches = functional.unfold(x, weight.shape[2:], padding=padding, stride=stride)
    rows = (x.shape[2] + 2 * padding - weight.shape[2]) // stride + 1
    return (weight.flatten(1) @ patches + bias[:, None]).unflatten(2, (rows, -1))


def conv_backward(
    dout: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, stride: int, padding: int
) -> tuple:
    layout = {"kernel_size": weight.shape[2:], "padding": padding, "stride": stride}
    dx = functional.fold(weight.flatten(1).T @ dout.flatten(2), x.shape[2:], **layout)
    dweight = (dout.flatten(2) @ functional.unfold(x, **layout).mT).sum(dim=0)
    return dx, dweight.view_as(weight), dout.sum(dim=(0, 2, 3), keepdim=True)


def patches_of(x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    return functional.unfold(x, size, stride=stride).unflatten(1, (-1, size * size))


def max_pool_forward(x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    rows = (x.shape[2] - size) // stride + 1
    return patches_of(x, size, stride).max(dim=2).values.unflatten(2, (rows, -1))


def max_pool_backward(dout: torch.Tensor, x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    patches = patches_of(x, size, stride)
    winners = patches.argmax(dim=2, keepdim=True)
    routed = torch.zeros_like(patches).scatter(2, winners, dout.flatten(2)[:, :, None])
    return functional.fold(routed.flatten(1, 2), x.shape[2:], size, stride=stride)


def size_and_field(size: int, layers: list) -> tuple:
    if not layers:
        return size, 1
    (kernel, stride, padding), *rest = layers
    size, field = size_and_field((size + 2 * padding - kernel + stride) // stride, rest)
    return size, (field - 1) * stride + kernel


class Block(nn.Module):
    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, width, 3, padding=1)
        self.second = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return max_pool_forward(self.second(self.first(x).relu()).relu(), 2, 2)


class SmallVGG(nn.Module):
    def __init__(self, in_channels: int, widths: list[int], image_size: int, classes: int) -> None:
        super().__init__()
        self.blocks = nn.Sequential(*map(Block, [in_channels, *widths], widths))
        side, _ = size_and_field(image_size, [(2, 2, 0)] * len(widths))
        self.head = nn.Linear(widths[-1] * side * side, classes)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(torch.flatten(self.blocks(x), 1))
