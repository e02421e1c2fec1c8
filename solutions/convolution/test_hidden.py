import math

import numpy as np
import pytest
import torch

from autograder.checks import assert_matches, gradients_of, parameters_of, set_parameters


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def signed(rng, shape):
    """Away from zero and of both signs, but leaning positive so that sums do not cancel."""
    signs = rng.permutation(np.resize([1.0, -0.6], math.prod(shape))).reshape(shape)
    return tensor(signs * rng.uniform(0.7, 2.0, shape))


# The first two cases are ordinary. Most others have one example and one channel, to be small enough
# to show, so "batch" weighs as much as all the situations together.
every_convolution = pytest.mark.parametrize(
    ("images", "kernels", "stride", "padding"),
    [
        pytest.param(
            (1, 1, 4, 4), (1, 1, 2, 2), 2, 1, id="one channel", marks=pytest.mark.weight(3)
        ),
        pytest.param((3, 2, 2, 2), (4, 2, 3, 3), 1, 1, id="batch", marks=pytest.mark.weight(6)),
        pytest.param(
            (1, 1, 4, 4),
            (1, 1, 3, 3),
            1,
            0,
            id="no padding",
            marks=pytest.mark.situation("`padding` is 0"),
        ),
        pytest.param(
            (1, 1, 2, 2),
            (1, 1, 3, 3),
            1,
            2,
            id="wide padding",
            marks=pytest.mark.situation("`padding` is more than 1"),
        ),
        pytest.param(
            (2, 2, 2, 4),
            (1, 2, 3, 3),
            1,
            1,
            id="oblong image",
            marks=pytest.mark.situation("the image is not square"),
        ),
        pytest.param(
            (1, 1, 4, 4),
            (1, 1, 2, 3),
            1,
            1,
            id="oblong kernel",
            marks=pytest.mark.situation("the kernel is not square"),
        ),
        pytest.param(
            (1, 1, 6, 6),
            (1, 1, 3, 3),
            3,
            1,
            id="uneven stride",
            marks=pytest.mark.situation("a window would stick out and is dropped"),
        ),
        pytest.param(
            (1, 1, 5, 5),
            (1, 1, 1, 1),
            2,
            1,
            id="gaps",
            marks=pytest.mark.situation("`stride` is larger than the kernel"),
        ),
    ],
)


def both_ways(*shapes):
    """The shapes as they are and, where that differs, with height and width swapped."""
    return dict.fromkeys([shapes, tuple((n, c, w, h) for n, c, h, w in shapes)])


@every_convolution
def test_conv(student, reference, rng, images, kernels, stride, padding):
    """The output for small images, with various kernels, strides and paddings."""
    for shapes in both_ways(images, kernels):
        given = *(signed(rng, shape) for shape in (*shapes, kernels[:1])), stride, padding
        assert_matches(student.conv_forward(*given), reference.conv_forward(*given))


@every_convolution
def test_conv_backward(student, reference, rng, images, kernels, stride, padding):
    """The gradients for small images, with various kernels, strides and paddings."""
    for shapes in both_ways(images, kernels):
        x, weight = (signed(rng, shape) for shape in shapes)
        sides = ((x.shape[at] + 2 * padding - weight.shape[at]) // stride + 1 for at in (2, 3))
        given = signed(rng, (len(x), len(weight), *sides)), x, weight, stride, padding
        assert_matches(student.conv_backward(*given), reference.conv_backward(*given))


def distinct(rng, shape):
    """With no ties. Three entries, too few to fill a window, are negative and largest in size."""
    count = math.prod(shape)
    ranks = rng.permutation(count) + rng.uniform(0, 0.5, count)
    return tensor(np.where(ranks < 3, -ranks - count, ranks).reshape(shape) / 4)


def peaked(rng, shape):
    """One high entry wins every window that holds it."""
    values = distinct(rng, shape)
    values[:, :, 2, 2] = rng.uniform(8, 9)
    return values


def negative(rng, shape):
    return distinct(rng, shape) - 6


def tied(rng, shape):
    """As after a ReLU. The first windows are tied throughout, or along their rising diagonal."""
    values = rng.integers(0, 3, shape) * 1.5
    values[:, :, :2, :4] = [[0, 0, 1.5, 3], [0, 0, 3, 0]]
    return tensor(values)


every_pooling = pytest.mark.parametrize(
    ("make", "shape", "size", "stride"),
    [
        pytest.param(distinct, (1, 1, 6, 6), 3, 3, id="one channel", marks=pytest.mark.weight(3)),
        pytest.param(distinct, (2, 3, 4, 4), 2, 2, id="batch", marks=pytest.mark.weight(6)),
        pytest.param(
            distinct,
            (1, 2, 4, 6),
            2,
            2,
            id="oblong image",
            marks=pytest.mark.situation("the image is not square"),
        ),
        pytest.param(
            peaked,
            (1, 1, 5, 5),
            3,
            2,
            id="overlapping",
            marks=pytest.mark.situation("the windows overlap"),
        ),
        pytest.param(
            distinct,
            (1, 1, 5, 5),
            2,
            3,
            id="with gaps",
            marks=pytest.mark.situation("`stride` is larger than `size`"),
        ),
        pytest.param(
            distinct,
            (1, 1, 5, 5),
            3,
            3,
            id="uneven stride",
            marks=pytest.mark.situation("a window would stick out and is dropped"),
        ),
        pytest.param(
            negative,
            (1, 1, 4, 4),
            2,
            2,
            id="negative",
            marks=pytest.mark.situation("all the entries of a window are negative"),
        ),
        pytest.param(
            tied,
            (1, 1, 4, 4),
            2,
            2,
            id="ties",
            marks=pytest.mark.situation("a window's largest entries are tied"),
        ),
    ],
)


@every_pooling
def test_pool(student, reference, rng, make, shape, size, stride):
    """The output for small images, with various windows and strides."""
    for (images,) in both_ways(shape):
        given = make(rng, images), size, stride
        assert_matches(student.max_pool_forward(*given), reference.max_pool_forward(*given))


@every_pooling
def test_pool_backward(student, reference, rng, make, shape, size, stride):
    """The gradient for small images, with various windows and strides."""
    for (images,) in both_ways(shape):
        sides = ((side - size) // stride + 1 for side in images[2:])
        given = signed(rng, (*images[:2], *sides)), make(rng, images), size, stride
        assert_matches(student.max_pool_backward(*given), reference.max_pool_backward(*given))


def compare_geometry(student, reference, size, layers):
    assert_matches(student.size_and_field(size, layers), reference.size_and_field(size, layers))


def test_size_and_field_without_strides(student, reference, rng):
    """Four layers of stride 1, with various kernels and paddings."""
    layers = [
        (int(rng.integers(5, 9)), 1, 0),
        (1, 1, 0),
        (3, 1, 2),
        (int(rng.integers(2, 5)), 1, 1),
    ]
    compare_geometry(student, reference, int(rng.integers(20, 60)), layers)


def test_size_and_field_of_one_layer(student, reference, rng):
    """One layer with a stride of 4, whose last window would stick out."""
    kernel, padding = int(rng.integers(5, 12)), int(rng.integers(2, 4))
    size = kernel - 2 * padding + 4 * int(rng.integers(5, 30)) + 3
    compare_geometry(student, reference, size, [(kernel, 4, padding)])


def test_size_and_field_with_strides(student, reference, rng):
    """Four layers with various strides."""
    layers = [
        (int(rng.integers(4, 9)), 3, 2),
        (3, 2, 0),
        (1, 2, 0),
        (int(rng.integers(2, 6)), 1, 1),
    ]
    compare_geometry(student, reference, int(rng.integers(150, 400)), layers)


@pytest.mark.situation("the field is larger than the image")
def test_size_and_field_of_a_vgg(student, reference, rng):
    """Five blocks in the style of VGG."""
    block = [(3, 1, 1)] * int(rng.integers(3, 5)) + [(2, 2, 0)]
    compare_geometry(student, reference, 2 * int(rng.integers(80, 105)) + 1, block * 5)


def arrays(found):
    assert isinstance(found, list) and all(isinstance(item, np.ndarray) for item in found), (
        "`parameters()` must give tensors"
    )
    return found


def value_of(shape, seed):
    """A parameter's value depends on its shape alone, so the order of the layers is free. Positive
    biases keep the ReLUs alive, and centred rows give outputs of both signs."""
    rng = np.random.default_rng([seed, *shape])
    if len(shape) < 2:
        return rng.uniform(0.1, 0.3, shape)
    values = rng.normal(0, 1.5 / math.sqrt(math.prod(shape[1:])), shape)
    return 4 * (values - values.mean(axis=0)) if len(shape) == 2 else values - values.mean(axis=0)


def twin_networks(student, reference, rng, rows, settings):
    """Both sides' networks with the same parameters, and a batch for them."""
    channels, _, side, _ = settings
    x, seed = signed(rng, (rows, channels, side, side)), int(rng.integers(2**32))
    nets = student.SmallVGG(*settings), reference.SmallVGG(*settings)
    nets[0](x)  # a lazy layer has no parameters until it is used
    found = [arrays(parameters_of(net)) for net in nets]
    counts = (sum(item.size for item in items) for items in found)
    assert_matches(*counts, label="the number of parameters")
    for net, items in zip(nets, found, strict=True):
        set_parameters(net, [value_of(item.shape, seed) for item in items])
    return *nets, x


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        pytest.param(3, (2, [4], 6, 5), id="one block"),
        pytest.param(
            2,
            (3, [4, 6], 11, 2),
            id="odd side",
            marks=pytest.mark.situation("a side is odd when it is halved"),
        ),
        pytest.param(1, (1, [3, 3, 5], 8, 4), id="three blocks"),
    ],
)
def test_vgg(student, reference, rng, rows, settings):
    """The logits of a network of one to three blocks, with known parameters."""
    net, expected, x = twin_networks(student, reference, rng, rows, settings)
    assert_matches(net(x), expected(x), label="the output")


def test_vgg_can_be_trained(student, reference, rng):
    """The weights' gradients in a network of two blocks."""
    net, expected, x = twin_networks(student, reference, rng, 2, (1, [3, 5], 4, 4))
    upstream = signed(rng, (2, 4))

    def weight_gradients(model):
        model.kept(x).reshape.kept(2, 4).backward(upstream)
        weights = (item for item in arrays(gradients_of(model)) if item.ndim > 1)
        return sorted(weights, key=np.shape)

    found, wanted = weight_gradients(net), weight_gradients(expected)
    assert_matches(found, wanted, label="the list of weight gradients (sorted by shape)")
