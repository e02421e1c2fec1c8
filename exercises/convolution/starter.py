import torch
from torch import nn


def conv_forward(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, stride: int, padding: int
) -> torch.Tensor:
    """The (N, O, H', W') convolution of (N, C, H, W) images with (O, C, kH, kW) kernels."""
    raise NotImplementedError


def conv_backward(
    dout: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, stride: int, padding: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """The gradients (dx, dweight, dbias), given the gradient of the convolution's output."""
    raise NotImplementedError


def max_pool_forward(x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    """The largest entry of each window, in each channel."""
    raise NotImplementedError


def max_pool_backward(dout: torch.Tensor, x: torch.Tensor, size: int, stride: int) -> torch.Tensor:
    """The gradient of `x`. In a tie, the first of a window's largest entries wins."""
    raise NotImplementedError


def size_and_field(size: int, layers: list[tuple[int, int, int]]) -> tuple[int, int]:
    """The last map's side and receptive field, after layers of (kernel, stride, padding)."""
    raise NotImplementedError


class SmallVGG(nn.Module):
    """Blocks of two convolutions and a pooling, then one linear layer."""

    def __init__(self, in_channels: int, widths: list[int], image_size: int, classes: int) -> None:
        """Create the layers, with one block for each number in `widths`."""
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """The (N, classes) logits of a batch of images."""
        raise NotImplementedError
