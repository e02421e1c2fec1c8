"""Loops over every index, and a network that makes its layers in an order of its own."""

import itertools

import torch
from torch import nn


def grid(*counts: int) -> itertools.product:
    return itertools.product(*map(range, counts))


def conv_forward(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, stride: int, padding: int
) -> list:
    (batch, _, rows, columns), (outputs, channels, height, width) = x.shape, weight.shape
    down = len(range(0, rows + 2 * padding - height + 1, stride))
    across = len(range(0, columns + 2 * padding - width + 1, stride))
    out = torch.zeros(batch, outputs, down, across)
    for n, o, i, j in grid(*out.shape):
        out[n, o, i, j] = bias[o]
        for c, u, v in grid(channels, height, width):
            row, column = i * stride + u - padding, j * stride + v - padding
            if 0 <= row < rows and 0 <= column < columns:
                out[n, o, i, j] += x[n, c, row, column] * weight[o, c, u, v]
    return out.tolist()


def conv_backward(
    dout: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, stride: int, padding: int
) -> list:
    g, pixels, kernels = dout.numpy(), x.numpy(), weight.numpy()
    dx, dweight, dbias = 0 * pixels, 0 * kernels, [0.0] * len(weight)
    for n, o, i, j in grid(*dout.shape):
        dbias[o] += float(g[n, o, i, j])
        for c, u, v in grid(*weight.shape[1:]):
            row, column = i * stride + u - padding, j * stride + v - padding
            if 0 <= row < x.shape[2] and 0 <= column < x.shape[3]:
                dx[n, c, row, column] += g[n, o, i, j] * kernels[o, c, u, v]
                dweight[o, c, u, v] += g[n, o, i, j] * pixels[n, c, row, column]
    return [dx, dweight, dbias]


def max_pool_forward(x: torch.Tensor, size: int, stride: int) -> list:
    tops, lefts = (range(0, side - size + 1, stride) for side in x.shape[2:])
    return [
        [[[m[i : i + size, j : j + size].max().item() for j in lefts] for i in tops] for m in maps]
        for maps in x
    ]


def max_pool_backward(dout: torch.Tensor, x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    dx = torch.zeros(x.shape, dtype=torch.float64)
    for n, c, i, j in grid(*dout.shape):
        top, left = i * stride, j * stride
        u, v = divmod(int(x[n, c, top : top + size, left : left + size].argmax()), size)
        dx[n, c, top + u, left + v] += dout[n, c, i, j]
    return dx


def size_and_field(size: int, layers: list) -> list:
    for kernel, stride, padding in layers:
        size = len(range(-padding, size + padding - kernel + 1, stride))
    field = 1
    for kernel, stride, _ in reversed(layers):
        field = stride * (field - 1) + kernel
    print(size, field)
    return [size, field]


class SmallVGG(nn.Module):
    def __init__(self, in_channels: int, widths: list[int], image_size: int, classes: int) -> None:
        super().__init__()
        self.head = nn.Linear(widths[-1] * (image_size >> len(widths)) ** 2, classes)
        self.seconds = nn.ModuleList(nn.Conv2d(width, width, 3, 1, 1) for width in widths)
        pairs = itertools.pairwise([in_channels, *widths])
        self.firsts = nn.ModuleList(nn.Conv2d(*pair, 3, 1, 1) for pair in pairs)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for first, second in zip(self.firsts, self.seconds, strict=True):
            x = torch.max_pool2d(second(first(x).relu()), 2).relu()
        return self.head(x.view(len(x), -1))
