import itertools
import math

import torch
from torch import nn
from torch.nn import functional

from autograder.checks import mistake

import reference


def positions(out):
    return itertools.product(range(out.shape[2]), range(out.shape[3]))


def routed(dout, x, size, stride, shares):
    """Pooling's gradient, where `shares` divides it among each flattened window."""
    dx = torch.zeros_like(x)
    seen, dseen = (reference.windows(item, size, size, stride) for item in (x, dx))
    given = (shares(seen.flatten(4)) * dout[..., None]).unflatten(4, (size, size))
    for i, j in positions(dout):
        dseen[:, :, i, j] += given[:, :, i, j]
    return dx


def largest(seen):
    return seen == seen.amax(dim=4, keepdim=True)


def places_of(kind, net):
    return [at for at, layer in enumerate(net.layers) if isinstance(layer, kind)]


@mistake(
    "conv_forward",
    "You flip the kernel, as a mathematician's convolution does. A network's lays it on the window "
    "as it stands.",
)
def kernel_flipped(x, weight, bias, stride, padding):
    return reference.conv_forward(x, weight.flip(2, 3), bias, stride, padding)


@mistake("conv_forward", "You add the bias once for each input channel. Each output gets it once.")
def bias_per_channel(x, weight, bias, stride, padding):
    return reference.conv_forward(x, weight, bias * x.shape[1], stride, padding)


@mistake("conv_forward", "You never add the bias.")
def bias_left_out(x, weight, bias, stride, padding):
    return reference.conv_forward(x, weight, 0 * bias, stride, padding)


@mistake(
    "conv_forward",
    "Only the last input channel counts. The channels' contributions should add up, not replace "
    "each other.",
)
def last_channel_only(x, weight, bias, stride, padding):
    return reference.conv_forward(x[:, -1:], weight[:, -1:], bias, stride, padding)


@mistake(
    "conv_forward",
    "Your output has the right size, but your windows are one pixel apart whatever the stride. "
    "Where does the window of output (i, j) start?",
)
def stride_lost(x, weight, bias, stride, padding):
    _, _, rows, columns = reference.conv_forward(x, weight, bias, stride, padding).shape
    return reference.conv_forward(x, weight, bias, 1, padding)[:, :, :rows, :columns]


@mistake(
    "conv_forward", "Square kernels work, but you use the kernel's height as its width as well."
)
def kernel_taken_as_square(x, weight, bias, stride, padding):
    return reference.conv_forward(x, weight[..., range(weight.shape[2])], bias, stride, padding)


@mistake(
    "conv_forward",
    "Your output's height and width are swapped. An image's shape lists its rows first.",
)
def sides_swapped(x, weight, bias, stride, padding):
    return reference.conv_forward(x, weight, bias, stride, padding).mT


@mistake(
    "conv_forward",
    "Your loops cover the input's size, which suits only a padding that keeps that size. When "
    "the output is larger, its last rows and columns are never filled.",
)
def loops_over_input(x, weight, bias, stride, padding):
    whole = reference.conv_forward(x, weight, bias, stride, padding)
    out = torch.zeros_like(whole)
    for i, j in positions(x[:, :, ::stride, ::stride]):
        out[:, :, i, j] = whole[:, :, i, j]
    return out


@mistake(
    "conv_backward",
    "Where windows overlap, each overwrites the `dx` of the one before. A pixel that is used "
    "several times collects all of its gradients.",
)
def overlaps_overwritten(dout, x, weight, stride, padding):
    dpadded = reference.padded(torch.zeros_like(x), padding)
    dseen = reference.windows(dpadded, *weight.shape[2:], stride)
    for i, j in positions(dout):
        dseen[:, :, i, j] = torch.einsum("no,ocuv->ncuv", dout[:, :, i, j], weight)
    _, dweight, dbias = reference.conv_backward(dout, x, weight, stride, padding)
    return reference.padded(dpadded, -padding), dweight, dbias


@mistake("conv_backward", "Your `dx` still has the padding round it. It should be shaped like `x`.")
def padding_kept(dout, x, weight, stride, padding):
    return reference.conv_backward(dout, reference.padded(x, padding), weight, stride, 0)


@mistake(
    "conv_backward",
    "With no padding your `dx` is empty. The slice `p:-p` holds nothing when p is 0.",
)
def empty_without_padding(dout, x, weight, stride, padding):
    dx, *rest = reference.conv_backward(dout, reference.padded(x, padding), weight, stride, 0)
    return dx[:, :, padding:-padding, padding:-padding], *rest


@mistake(
    "conv_backward",
    "Your `dx` comes from a flipped kernel. Each pixel's gradient goes through the very weight "
    "that multiplied that pixel.",
)
def flipped_for_dx(dout, x, weight, stride, padding):
    return reference.conv_backward(dout, x, weight.flip(2, 3), stride, padding)


@mistake(
    "conv_backward",
    "You average `dweight` and `dbias` over the batch. Any such factor is already in `dout`.",
)
def parameters_averaged(dout, x, weight, stride, padding):
    dx, dweight, dbias = reference.conv_backward(dout, x, weight, stride, padding)
    return dx, dweight / len(x), dbias / len(x)


@mistake(
    "conv_backward",
    "Your `dweight` comes from the last example alone. All the examples share the kernels.",
)
def last_example_only(dout, x, weight, stride, padding):
    dx, _, dbias = reference.conv_backward(dout, x, weight, stride, padding)
    return dx, reference.conv_backward(dout[-1:], x[-1:], weight, stride, padding)[1], dbias


@mistake(
    "conv_backward",
    "Your windows are one pixel apart whatever the stride. Visit those that the forward pass used.",
)
def backward_stride_lost(dout, x, weight, stride, padding):
    _, _, rows, columns = functional.conv2d(x, weight, padding=padding).shape
    dout = functional.pad(dout, (0, columns - dout.shape[3], 0, rows - dout.shape[2]))
    return reference.conv_backward(dout, x, weight, 1, padding)


@mistake(
    "max_pool_forward",
    "A window of negative numbers gives 0, as it would if your running maximum starts at 0.",
)
def maximum_starts_at_zero(x, size, stride):
    return reference.max_pool_forward(x, size, stride).relu()


@mistake("max_pool_forward", "You take each window's mean, and not its largest entry.", credit=0)
def averages(x, size, stride):
    return functional.avg_pool2d(x, size, stride)


@mistake("max_pool_forward", "Your windows always lie side by side. They should be `stride` apart.")
def stride_taken_as_size(x, size, stride):
    return reference.max_pool_forward(x, size, size)


@mistake(
    "max_pool_forward",
    "You keep windows that stick out over the edge. They are dropped, so the size rounds down.",
)
def partial_windows_kept(x, size, stride):
    below, right = (min((size - side) % stride, size - 1) for side in x.shape[2:])
    wider = functional.pad(x, (0, right, 0, below), value=-math.inf)
    return reference.max_pool_forward(wider, size, stride)


@mistake(
    "max_pool_forward",
    "Every example and channel gets the same maximum. Reduce over the window's two axes only.",
    credit=25,
)
def maximum_over_everything(x, size, stride):
    out = reference.max_pool_forward(x, size, stride)
    return out.amax(dim=(0, 1), keepdim=True).expand_as(out)


@mistake(
    "max_pool_backward",
    "In a tie, every largest entry gets the whole gradient, so more comes out than went in. Only "
    "one may win.",
)
def ties_all_win(dout, x, size, stride):
    return routed(dout, x, size, stride, largest)


@mistake(
    "max_pool_backward",
    "In a tie you share the gradient out. That is a valid subgradient, but our rule picks one "
    "winner.",
)
def ties_shared(dout, x, size, stride):
    return routed(dout, x, size, stride, lambda s: largest(s) / largest(s).sum(4, keepdim=True))


@mistake("max_pool_backward", "In a tie, your last largest entry wins. Ours is the first.")
def last_tie_wins(dout, x, size, stride):
    def last(seen):
        return functional.one_hot(seen.flip(4).argmax(dim=4), size * size).flip(4)

    return routed(dout, x, size, stride, last)


@mistake(
    "max_pool_backward",
    "An entry that wins several windows keeps only the last one's gradient. It should collect them "
    "all.",
)
def wins_overwritten(dout, x, size, stride):
    winners = reference.windows(x, size, size, stride).flatten(4).argmax(dim=4)
    dx = torch.zeros_like(x)
    for n, c, i, j in itertools.product(*map(range, dout.shape)):
        u, v = divmod(int(winners[n, c, i, j]), size)
        dx[n, c, i * stride + u, j * stride + v] = dout[n, c, i, j]
    return dx


@mistake(
    "max_pool_backward",
    "You spread the gradient evenly over the window, as for average pooling. Would a small change "
    "to a losing entry move the maximum?",
    credit=0,
)
def spread_evenly(dout, x, size, stride):
    return routed(dout, x, size, stride, lambda seen: torch.ones_like(seen) / size**2)


@mistake(
    "size_and_field",
    "You round sizes up. A window that would stick out is dropped, so they round down.",
)
def size_rounded_up(size, layers):
    _, field = reference.size_and_field(size, layers)
    for kernel, stride, padding in layers:
        size = math.ceil((size + 2 * padding - kernel) / stride) + 1
    return size, field


@mistake("size_and_field", "You count the padding once. It is added on both sides.")
def padding_counted_once(size, layers):
    _, field = reference.size_and_field(size, layers)
    for kernel, stride, padding in layers:
        size = (size + padding - kernel) // stride + 1
    return size, field


@mistake(
    "size_and_field",
    "Your field ignores the strides. After a stride, neighbouring units lie several pixels apart.",
    credit=0,
)
def field_without_jumps(size, layers):
    return reference.size_and_field(size, layers)[0], 1 + sum(k - 1 for k, _, _ in layers)


@mistake(
    "size_and_field",
    "You let a layer's own stride widen its field. A stride affects only the layers that follow.",
)
def jump_updated_first(size, layers):
    field, jump = 1, 1
    for kernel, stride, _ in layers:
        jump *= stride
        field += (kernel - 1) * jump
    return reference.size_and_field(size, layers)[0], field


@mistake(
    "size_and_field",
    "Your jump is just the previous layer's stride. The strides of all earlier layers count.",
)
def jump_not_accumulated(size, layers):
    field, jump = 1, 1
    for kernel, stride, _ in layers:
        field += (kernel - 1) * jump
        jump = stride
    return reference.size_and_field(size, layers)[0], field


@mistake(
    "SmallVGG",
    "You return probabilities. Return logits: the loss applies the softmax, and would do so twice.",
)
class ends_in_softmax(reference.SmallVGG):
    def forward(self, x):
        return self.layers(x).softmax(dim=1)


@mistake("SmallVGG", "Your logits go through a ReLU. Nothing follows the linear layer.")
class ends_in_relu(reference.SmallVGG):
    def forward(self, x):
        return self.layers(x).relu()


@mistake(
    "SmallVGG",
    "There is no ReLU between a block's two convolutions, so together they are one linear map.",
)
class no_relu_between(reference.SmallVGG):
    def __init__(self, *settings):
        super().__init__(*settings)
        for at in places_of(nn.ReLU, self)[::2]:
            self.layers[at] = nn.Identity()


@mistake("SmallVGG", "Your blocks pool by averaging. VGG keeps each window's largest entry.")
class average_pooling(reference.SmallVGG):
    def __init__(self, *settings):
        super().__init__(*settings)
        for at in places_of(nn.MaxPool2d, self):
            self.layers[at] = nn.AvgPool2d(2)


@mistake(
    "SmallVGG",
    "You have the parameters of one convolution per block. Each block has two.",
    credit=25,
)
class one_convolution_per_block(reference.SmallVGG):
    def __init__(self, *settings):
        super().__init__(*settings)
        for at in places_of(nn.Conv2d, self)[1::2]:
            self.layers[at] = nn.Identity()


@mistake(
    "SmallVGG",
    "`parameters()` finds only your linear layer, so no convolution would ever be trained. torch "
    "does not see layers that are kept in a plain list, or made inside `forward`.",
    credit=25,
)
class layers_not_registered(reference.SmallVGG):
    def __init__(self, *settings):
        super().__init__(*settings)
        *self.unseen, head = self.layers
        self.layers = head

    def forward(self, x):
        return self.layers(nn.Sequential(*self.unseen)(x))
