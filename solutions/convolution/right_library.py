"""By torch's own operations and autograd, with a lazy linear layer."""

import math

import torch
from torch import nn
from torch.nn import functional


def conv_forward(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, stride: int, padding: int
) -> torch.Tensor:
    return functional.conv2d(x, weight, bias, stride, padding)


def conv_backward(
    dout: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, stride: int, padding: int
) -> tuple:
    inputs = [item.clone().requires_grad_() for item in (x, weight, torch.zeros(len(weight)))]
    return torch.autograd.grad(conv_forward(*inputs, stride, padding), inputs, dout)


def max_pool_forward(x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    return nn.MaxPool2d(size, stride)(x)


def max_pool_backward(dout: torch.Tensor, x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    x = x.detach().requires_grad_()
    max_pool_forward(x, size, stride).backward(dout)
    return x.grad


def size_and_field(size: int, layers: list) -> tuple:
    strides = [stride for _, stride, _ in layers]
    for kernel, stride, padding in layers:
        size = math.floor((size + 2 * padding - kernel) / stride + 1)
    reaches = [(layer[0] - 1) * math.prod(strides[:at]) for at, layer in enumerate(layers)]
    return float(size), 1 + sum(reaches)


class SmallVGG(nn.Sequential):
    def __init__(self, in_channels: int, widths: list[int], image_size: int, classes: int) -> None:
        super().__init__()
        for width in widths:
            for _ in range(2):
                self.append(nn.Conv2d(in_channels, width, (3, 3), padding="same"))
                self.append(nn.ReLU(inplace=True))
                in_channels = width
            self.append(nn.MaxPool2d(kernel_size=2, stride=2))
        self.extend([nn.Flatten(), nn.LazyLinear(classes)])
