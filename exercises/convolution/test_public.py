import numpy as np
import pytest
import torch

from autograder.checks import assert_matches, parameters_of, set_parameters

IMAGE = torch.tensor([[[[1.0, 2, 0], [3, 5, 4]]]])
KERNEL = torch.tensor([[[[1.0, 0], [2, -1]]]])
POOLED = torch.tensor([[[[-4.0, -1, -3, 2], [-2, -5, -6, 2]]]])
TWO_CHANNELS = torch.tensor([[[[1.0, 2, 3], [4, 5, 6]], [[0, -1, 2], [1, 0, -2]]]])
WIDE_KERNEL = torch.tensor([[[[1.0, -2]], [[3, 1]]]])


def test_conv_example(student):
    """The convolution of the statement's example."""
    assert_matches(
        student.conv_forward(IMAGE, KERNEL, torch.tensor([10.0]), 1, 0), [[[[12.0, 18.0]]]]
    )


def test_conv_with_stride_and_padding(student):
    """A stride of 2 and a padding of 1."""
    assert_matches(
        student.conv_forward(IMAGE, KERNEL, torch.tensor([10.0]), 2, 1),
        [[[[9.0, 14.0], [10.0, 15.0]]]],
    )


def test_conv_of_two_channels(student):
    """Two input channels, and a kernel that is not square."""
    bias = torch.tensor([0.5])
    assert_matches(
        student.conv_forward(TWO_CHANNELS, WIDE_KERNEL, bias, 1, 0),
        [[[[-3.5, -4.5], [-2.5, -8.5]]]],
    )


def test_conv_with_wide_padding(student):
    """A padding that makes the output larger than the input."""
    x = torch.tensor([[[[1.0, 2], [3, 5]]]])
    assert_matches(
        student.conv_forward(x, KERNEL, torch.tensor([10.0]), 1, 1),
        [[[[9.0, 10.0, 14.0], [7.0, 12.0, 22.0], [10.0, 13.0, 15.0]]]],
    )


@pytest.mark.situation("`padding` is 0")
def test_conv_backward_example(student):
    """The gradients of the statement's example."""
    assert_matches(
        student.conv_backward(torch.tensor([[[[1.0, 10]]]]), IMAGE, KERNEL, 1, 0),
        ([[[[1.0, 10.0, 0.0], [2.0, 19.0, -10.0]]]], [[[[21.0, 2.0], [53.0, 45.0]]]], [11.0]),
    )


def test_conv_backward_with_stride_and_padding(student):
    """A stride of 2 and a padding of 1."""
    dout = torch.tensor([[[[1.0, 2], [-3, 4]]]])
    assert_matches(
        student.conv_backward(dout, IMAGE, KERNEL, 2, 1),
        ([[[[-1.0, 4.0, -2.0], [0.0, 4.0, 0.0]]]], [[[[20.0, 7.0], [4.0, 1.0]]]], [4.0]),
    )


def test_conv_backward_of_a_batch(student):
    """A batch of two examples, with a padding of 1."""
    x = torch.tensor([[[[1.0, 2]]], [[[0, -1]]]])
    dout = torch.tensor([[[[1.0, 2, 0], [0, 1, -1]]], [[[-1, 3, 1], [2, 0, 1]]]])
    assert_matches(
        student.conv_backward(dout, x, KERNEL, 1, 1),
        ([[[[4.0, -3.0]]], [[[7.0, 0.0]]]], [[[[-2.0, 2.0], [1.0, 2.0]]]], [9.0]),
    )


def test_pool_example(student):
    """The pooling of the statement's example."""
    assert_matches(student.max_pool_forward(POOLED, 2, 1), [[[[-1.0, -1.0, 2.0]]]])


def test_pool_of_two_channels(student):
    """Two channels, and a window that would stick out."""
    assert_matches(student.max_pool_forward(TWO_CHANNELS, 2, 2), [[[[5.0]], [[1.0]]]])


def test_pool_with_a_stride(student):
    """A stride of 2."""
    assert_matches(student.max_pool_forward(POOLED, 2, 2), [[[[-1.0, 2.0]]]])


def test_pool_backward_example(student):
    """The statement's example, which has a tie and an entry that wins twice."""
    assert_matches(
        student.max_pool_backward(torch.tensor([[[[1.0, 10, 100]]]]), POOLED, 2, 1),
        [[[[0.0, 11.0, 0.0, 100.0], [0.0, 0.0, 0.0, 0.0]]]],
    )


def test_pool_backward_of_two_channels(student):
    """Two channels, and entries that lie outside every window."""
    dout = torch.tensor([[[[3.0]], [[-2]]]])
    assert_matches(
        student.max_pool_backward(dout, TWO_CHANNELS, 2, 2),
        [[[[0.0, 0.0, 0.0], [0.0, 3.0, 0.0]], [[0.0, 0.0, 0.0], [-2.0, 0.0, 0.0]]]],
    )


def test_size_and_field_example(student):
    """The three layers of the statement's table."""
    assert_matches(student.size_and_field(9, [(3, 1, 1), (2, 2, 0), (3, 1, 1)]), (4, 8))


def test_size_and_field_with_strides(student):
    """Three layers with various strides."""
    assert_matches(student.size_and_field(50, [(5, 3, 2), (3, 2, 0), (4, 1, 1)]), (7, 29))


def with_known_parameters(net, x, count):
    """The network's logits, once its parameters are set to values that depend only on shape."""
    net(x)
    shapes = [np.shape(parameter) for parameter in parameters_of(net)]
    sizes = [int(np.prod(shape)) for shape in shapes]
    assert_matches(sum(sizes), count, label="the number of parameters")
    set_parameters(net, [np.cos(np.arange(size) ** 2.0) / 2 for size in sizes])
    return net(x)


def test_vgg_of_one_block(student):
    """The logits of one block, with every parameter set to a known value."""
    x = torch.arange(32.0).reshape(2, 1, 4, 4) % 7 - 3
    logits = with_known_parameters(student.SmallVGG(1, [2], 4, 3), x, 85)
    assert_matches(logits, [[0.401808, 5.78276, -0.216128], [1.30454, 5.04273, -0.977547]])


def test_vgg_example(student):
    """The statement's network: its number of parameters, and its logits for known values."""
    x = torch.arange(64.0).reshape(1, 1, 8, 8) % 5 / 4 - 0.5
    logits = with_known_parameters(student.SmallVGG(1, [8, 16], 8, 10), x, 4802)
    assert_matches(
        logits,
        [
            [
                18.233,
                -12.5179,
                3.84076,
                5.01162,
                -15.5595,
                -6.92112,
                -24.2868,
                5.20096,
                -16.0606,
                -15.7061,
            ]
        ],
    )
