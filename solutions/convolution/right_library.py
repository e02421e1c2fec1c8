"""By one shifted slice for each entry of the window, with a lazy linear layer."""

import itertools
import math

import torch
from torch import nn
from torch.nn import functional


def shifted(x: torch.Tensor, height: int, width: int, stride: int) -> list[torch.Tensor]:
    """For each place in a window, row by row, a view of what every window holds there."""
    rows, columns = x.shape[2] - height + 1, x.shape[3] - width + 1
    places = itertools.product(range(height), range(width))
    return [x[:, :, u : u + rows : stride, v : v + columns : stride] for u, v in places]


def conv_forward(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, stride: int, padding: int
) -> torch.Tensor:
    views = shifted(nn.ZeroPad2d(padding)(x), *weight.shape[2:], stride)
    out = torch.einsum("kncij,ock->noij", torch.stack(views), weight.flatten(2))
    return out + bias.view(-1, 1, 1)


def conv_backward(
    dout: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, stride: int, padding: int
) -> tuple:
    wide = functional.pad(x, [padding] * 4)
    dx, layout = torch.zeros_like(wide), (*weight.shape[2:], stride)
    for k, view in enumerate(shifted(dx, *layout)):
        view += torch.einsum("noij,oc->ncij", dout, weight.flatten(2)[..., k])
    dweight = torch.einsum("noij,kncij->ock", dout, torch.stack(shifted(wide, *layout)))
    return functional.pad(dx, [-padding] * 4), dweight.reshape(weight.shape), dout.sum((0, 2, 3))


def max_pool_forward(x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    return torch.stack(shifted(x, size, size, stride)).amax(0)


@torch.no_grad()
def max_pool_backward(dout: torch.Tensor, x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    dx, winners = torch.zeros_like(x), torch.stack(shifted(x, size, size, stride)).argmax(0)
    for k, view in enumerate(shifted(dx, size, size, stride)):
        view += dout * (winners == k)
    return dx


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
