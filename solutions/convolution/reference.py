import itertools

import torch
from torch import nn


def padded(x: torch.Tensor, padding: int) -> torch.Tensor:
    return nn.functional.pad(x, (padding, padding, padding, padding))


def windows(x: torch.Tensor, height: int, width: int, stride: int) -> torch.Tensor:
    """A view of `x` in which [n, c, i, j] is the window of output (i, j)."""
    return x.unfold(2, height, stride).unfold(3, width, stride)


def conv_forward(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, stride: int, padding: int
) -> torch.Tensor:
    _, _, height, width = weight.shape
    seen = windows(padded(x, padding), height, width, stride)
    return torch.einsum("ocuv,ncijuv->noij", weight, seen) + bias[:, None, None]


def conv_backward(
    dout: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, stride: int, padding: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    (_, _, height, width), (_, _, rows, columns) = weight.shape, x.shape
    seen = windows(padded(x, padding), height, width, stride)
    dpadded = padded(torch.zeros_like(x), padding)
    dseen = windows(dpadded, height, width, stride)
    for u, v in itertools.product(range(height), range(width)):
        dseen[..., u, v] += torch.einsum("noij,oc->ncij", dout, weight[..., u, v])
    dx = dpadded[..., padding : padding + rows, padding : padding + columns]
    return dx, torch.einsum("noij,ncijuv->ocuv", dout, seen), torch.einsum("noij->o", dout)


def max_pool_forward(x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    # Not amax, whose gradient is shared among ties: a caller may differentiate this when lent.
    return windows(x, size, size, stride).flatten(4).max(dim=4).values


def max_pool_backward(dout: torch.Tensor, x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    winners = windows(x, size, size, stride).flatten(4).argmax(dim=4)
    dx = torch.zeros_like(x)
    for u, v in itertools.product(range(size), range(size)):
        windows(dx, size, size, stride)[..., u, v] += dout * (winners == u * size + v)
    return dx


def size_and_field(size: int, layers: list[tuple[int, int, int]]) -> tuple[int, int]:
    field, jump = 1, 1
    for kernel, stride, padding in layers:
        size = (size + 2 * padding - kernel) // stride + 1
        field += (kernel - 1) * jump
        jump *= stride
    return size, field


class SmallVGG(nn.Module):
    def __init__(self, in_channels: int, widths: list[int], image_size: int, classes: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels, side = in_channels, image_size
        for width in widths:
            layers += [nn.Conv2d(channels, width, 3, padding=1), nn.ReLU()]
            layers += [nn.Conv2d(width, width, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)]
            channels, side = width, side // 2
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(channels * side**2, classes))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.layers(x)
