"""Each known mistake as another student might write it."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from autograder.checks import mistake


def window(i, j, stride, shape):
    return ..., slice(i * stride, i * stride + shape[-2]), slice(j * stride, j * stride + shape[-1])


def output_shape(x, weight, stride, padding):
    sides = ((x.shape[at] + 2 * padding - weight.shape[at]) // stride + 1 for at in (2, 3))
    return len(x), len(weight), *sides


def filled(shape, places, x, weight, bias, stride, padding):
    out, x = torch.zeros(shape), functional.pad(x, [padding] * 4)
    for i, j in np.ndindex(*places):
        patch = x[window(i, j, stride, weight.shape)]
        out[:, :, i, j] = torch.tensordot(patch, weight, ([1, 2, 3], [1, 2, 3])) + bias
    return out


def gradients(dout, x, weight, stride, padding, keep=1):
    """With `dx` still padded. `keep` is the share of a window's earlier `dx` that survives."""
    x = functional.pad(x, [padding] * 4)
    dx, dweight = torch.zeros(x.shape), torch.zeros(weight.shape)
    for n, i, j in np.ndindex(len(x), *dout.shape[2:]):
        at, g = window(i, j, stride, weight.shape), dout[n, :, i, j].view(-1, 1, 1, 1)
        dx[n][at] = keep * dx[n][at] + (g * weight).sum(0)
        dweight += g * x[n][at]
    return dx, dweight, dout.sum((0, 2, 3))


def cropped(results, padding):
    dx, dweight, dbias = results
    return functional.pad(dx, [-padding] * 4), dweight, dbias


def pooled(x, size, stride, reduce, slack=0):
    out = np.zeros((*x.shape[:2], *((side - size + slack) // stride + 1 for side in x.shape[2:])))
    for n, c, i, j in np.ndindex(out.shape):
        out[n, c, i, j] = reduce(x.numpy()[n, c][window(i, j, stride, (size, size))])
    return out


def unpooled(dout, x, size, stride, update):
    """`update(dpatch, patch, g)` gives a window's new gradient."""
    dx = np.zeros(x.shape)
    for n, c, i, j in np.ndindex(dout.shape):
        at = window(i, j, stride, (size, size))
        dx[n, c][at] = update(dx[n, c][at], x.numpy()[n, c][at], dout.numpy()[n, c, i, j])
    return dx


def marking(patch, choose):
    return np.arange(patch.size).reshape(patch.shape) == choose(
        np.flatnonzero(patch == patch.max())
    )


def final_size(size, layers, rule=lambda n, k, s, p: (n + 2 * p - k) // s + 1):
    return final_size(rule(size, *layers[0]), layers[1:], rule) if layers else size


def field_of(layers):
    return layers[0][0] + layers[0][1] * (field_of(layers[1:]) - 1) if layers else 1


class Network(nn.Module):
    container, convolutions = nn.ModuleList, 2

    def __init__(self, in_channels, widths, image_size, classes):
        super().__init__()
        self.head = nn.Linear(widths[-1] * (image_size // 2 ** len(widths)) ** 2, classes)
        self.blocks = self.container()
        for before, width in zip([in_channels, *widths], widths, strict=False):
            inputs = [before, width][: self.convolutions]
            self.blocks.append(self.container(nn.Conv2d(c, width, 3, 1, 1) for c in inputs))

    def block(self, layers, x):
        for layer in layers:
            x = layer(x).clamp(min=0)
        return functional.max_pool2d(x, 2)

    def forward(self, x):
        for layers in self.blocks:
            x = self.block(layers, x)
        return self.head(x.reshape(len(x), -1))


@mistake("conv_forward")
def kernel_flipped(x, weight, bias, stride, padding):
    return functional.conv2d(x, torch.rot90(weight, 2, (2, 3)), bias, stride, padding)


@mistake("conv_forward")
def bias_per_channel(x, weight, bias, stride, padding):
    pairs = zip(x.split(1, dim=1), weight.split(1, dim=1), strict=True)
    return sum(functional.conv2d(*pair, bias, stride, padding) for pair in pairs)


@mistake("conv_forward")
def bias_left_out(x, weight, bias, stride, padding):
    return functional.conv2d(x, weight, stride=stride, padding=padding)


@mistake("conv_forward")
def last_channel_only(x, weight, bias, stride, padding):
    for c in range(x.shape[1]):
        out = functional.conv2d(x[:, [c]], weight[:, [c]], None, stride, padding)
    return out + bias.view(-1, 1, 1)


@mistake("conv_forward")
def stride_lost(x, weight, bias, stride, padding):
    shape = output_shape(x, weight, stride, padding)
    return filled(shape, shape[2:], x, weight, bias, 1, padding)


@mistake("conv_forward")
def kernel_taken_as_square(x, weight, bias, stride, padding):
    side = weight.shape[2]
    weight = weight.narrow(3, 0, side)
    shape = output_shape(x, weight, stride, padding)
    return filled(shape, shape[2:], x, weight, bias, stride, padding)


@mistake("conv_forward")
def sides_swapped(x, weight, bias, stride, padding):
    return functional.conv2d(x.transpose(2, 3), weight.transpose(2, 3), bias, stride, padding)


@mistake("conv_forward")
def loops_over_input(x, weight, bias, stride, padding):
    places = [len(range(0, side, stride)) for side in x.shape[2:]]
    shape = output_shape(x, weight, stride, padding)
    return filled(shape, places, x, weight, bias, stride, padding)


@mistake("conv_backward")
def overlaps_overwritten(dout, x, weight, stride, padding):
    return cropped(gradients(dout, x, weight, stride, padding, keep=0), padding)


@mistake("conv_backward")
def padding_kept(dout, x, weight, stride, padding):
    return gradients(dout, x, weight, stride, padding)


@mistake("conv_backward")
def empty_without_padding(dout, x, weight, stride, padding):
    dx, dweight, dbias = gradients(dout, x, weight, stride, padding)
    inner = slice(padding, -padding)
    return dx[..., inner, inner], dweight, dbias


@mistake("conv_backward")
def flipped_for_dx(dout, x, weight, stride, padding):
    return cropped(gradients(dout, x, torch.rot90(weight, 2, (2, 3)), stride, padding), padding)


@mistake("conv_backward")
def parameters_averaged(dout, x, weight, stride, padding):
    dx, dweight, _ = cropped(gradients(dout, x, weight, stride, padding), padding)
    return dx, dweight / x.shape[0], dout.mean(0).sum((1, 2))


@mistake("conv_backward")
def last_example_only(dout, x, weight, stride, padding):
    dx, _, dbias = cropped(gradients(dout, x, weight, stride, padding), padding)
    for n in range(len(x)):
        dweight = nn.grad.conv2d_weight(x[[n]], weight.shape, dout[[n]], stride, padding)
    return dx, dweight, dbias


@mistake("conv_backward")
def backward_stride_lost(dout, x, weight, stride, padding):
    return cropped(gradients(dout, x, weight, 1, padding), padding)


@mistake("max_pool_forward")
def maximum_starts_at_zero(x, size, stride):
    return pooled(x, size, stride, lambda patch: max(0, *patch.flat))


@mistake("max_pool_forward")
def averages(x, size, stride):
    return pooled(x, size, stride, np.mean)


@mistake("max_pool_forward")
def stride_taken_as_size(x, size, stride):
    return nn.MaxPool2d(size)(x)


@mistake("max_pool_forward")
def partial_windows_kept(x, size, stride):
    return pooled(x, size, stride, np.max, slack=min(size, stride) - 1)


@mistake("max_pool_forward")
def maximum_over_everything(x, size, stride):
    out = pooled(x, size, stride, np.max)
    for i, j in np.ndindex(out.shape[2:]):
        out[:, :, i, j] = x[window(i, j, stride, (size, size))].max().item()
    return out


@mistake("max_pool_backward")
def ties_all_win(dout, x, size, stride):
    return unpooled(dout, x, size, stride, lambda d, patch, g: d + g * (patch == patch.max()))


@mistake("max_pool_backward")
def ties_shared(dout, x, size, stride):
    x = x.clone().requires_grad_()
    x.unfold(2, size, stride).unfold(3, size, stride).amax(dim=(-2, -1)).backward(dout)
    return x.grad


@mistake("max_pool_backward")
def last_tie_wins(dout, x, size, stride):
    return unpooled(dout, x, size, stride, lambda d, patch, g: d + g * marking(patch, max))


@mistake("max_pool_backward")
def wins_overwritten(dout, x, size, stride):
    return unpooled(dout, x, size, stride, lambda d, patch, g: np.where(marking(patch, min), g, d))


@mistake("max_pool_backward")
def spread_evenly(dout, x, size, stride):
    return unpooled(dout, x, size, stride, lambda d, patch, g: d + g / patch.size)


@mistake("size_and_field")
def size_rounded_up(size, layers):
    return final_size(size, layers, lambda n, k, s, p: 1 - (k - n - 2 * p) // s), field_of(layers)


@mistake("size_and_field")
def padding_counted_once(size, layers):
    return final_size(size, layers, lambda n, k, s, p: int((n - k + p) / s) + 1), field_of(layers)


@mistake("size_and_field")
def field_without_jumps(size, layers):
    return final_size(size, layers), field_of([(kernel, 1) for kernel, _, _ in layers])


@mistake("size_and_field")
def jump_updated_first(size, layers):
    kernels, strides, _ = np.array(layers).T
    return final_size(size, layers), 1 + (kernels - 1) @ strides.cumprod()


@mistake("size_and_field")
def jump_not_accumulated(size, layers):
    kernels, strides, _ = np.array(layers).T
    return final_size(size, layers), kernels[0] + (kernels[1:] - 1) @ strides[:-1]


@mistake("SmallVGG")
class ends_in_softmax(Network):
    def forward(self, x):
        return nn.Softmax(dim=-1)(super().forward(x))


@mistake("SmallVGG")
class ends_in_relu(Network):
    def forward(self, x):
        return functional.relu(super().forward(x))


@mistake("SmallVGG")
class no_relu_between(Network):
    def block(self, layers, x):
        return functional.max_pool2d(layers[1](layers[0](x)), 2).relu()


@mistake("SmallVGG")
class average_pooling(Network):
    def block(self, layers, x):
        return functional.avg_pool2d(layers[1](layers[0](x).relu()).relu(), 2)


@mistake("SmallVGG")
class one_convolution_per_block(Network):
    convolutions = 1


@mistake("SmallVGG")
class layers_not_registered(Network):
    container = list
