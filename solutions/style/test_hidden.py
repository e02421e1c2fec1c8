from itertools import pairwise

import numpy as np
import pytest
import torch
from torch import nn

from autograder.checks import assert_matches


def maps(rng, shape, mean=0.5):
    """Off centre, with entries of both signs."""
    return torch.tensor(rng.normal(mean, 1.5, shape), dtype=torch.float32)


SHAPES = pytest.mark.parametrize(
    "shape",
    [(2, 3, 4, 5), (1, 4, 5, 3), (3, 2, 1, 7)],
    ids=["batch", "one_image", "one_row"],
)


@SHAPES
def test_gram(student, reference, rng, shape):
    """Each image has its own matrix of products of channels, averaged over the positions."""
    features = maps(rng, shape)
    assert_matches(student.gram_matrices(features), reference.gram_matrices(features))


def test_gram_gradient(student, reference, rng):
    """The gradient flows through both factors of each product."""
    features = maps(rng, (2, 4, 3, 2))
    assert_matches(
        student.gram_matrices.gradient(features),
        reference.gram_matrices.gradient(features),
        label="the gradient of the matrices' sum",
    )


@SHAPES
def test_content(student, reference, rng, shape):
    """The squared differences are averaged over images, channels and positions."""
    given = maps(rng, shape), maps(rng, shape, -1)
    assert_matches(student.content_loss(*given), reference.content_loss(*given))


def test_content_gradient(student, reference, rng):
    """The content loss can be differentiated."""
    given = maps(rng, (2, 3, 2, 4)), maps(rng, (2, 3, 2, 4))
    assert_matches(
        student.content_loss.gradient(*given),
        reference.content_loss.gradient(*given),
        label="the gradient for `features`",
    )


@pytest.mark.parametrize(
    ("shape", "target_size"),
    [((2, 3, 4, 5), (4, 5)), ((1, 4, 3, 2), (5, 3)), ((3, 2, 4, 3), (1, 5))],
    ids=["same_size", "larger_target", "smaller_target"],
)
def test_style(student, reference, rng, shape, target_size):
    """Each image's Gram matrix is compared with that of its own target, of whatever size."""
    given = maps(rng, shape), maps(rng, (*shape[:2], *target_size), -2)
    assert_matches(student.style_loss(*given), reference.style_loss(*given))


def test_style_gradient(student, reference, rng):
    """The style loss can be differentiated."""
    given = maps(rng, (2, 3, 2, 4)), maps(rng, (2, 3, 2, 4), -2)
    assert_matches(
        student.style_loss.gradient(*given),
        reference.style_loss.gradient(*given),
        label="the gradient for `features`",
    )


def network(rng, channels):
    """Smooth blocks of different gains, each of which makes the maps one column narrower."""
    blocks = nn.Sequential()
    for c_in, c_out in pairwise(channels):
        convolution = nn.Conv2d(c_in, c_out, (1, 2), bias=False)
        shape = convolution.weight.shape
        weight = rng.uniform(0.3, 0.8, shape) * rng.choice([-1, 1], shape)
        convolution.weight = nn.Parameter(torch.tensor(weight, dtype=torch.float32))
        blocks.append(nn.Sequential(convolution, nn.Softplus()))
    return blocks


def pictures(rng, n, channels, style_size=(3, 6)):
    """(image, content, style)."""
    shape = n, channels, 3, 6
    return maps(rng, shape), maps(rng, shape, -1), maps(rng, (n, channels, *style_size), 1.5)


def weights(rng, count):
    return (rng.uniform(0.2, 0.3, count) * 1.6 ** np.arange(count)).tolist()


def compare_transfer(student, reference, *given):
    assert_matches(student.transfer_loss(*given), reference.transfer_loss(*given))


def test_transfer(student, reference, rng):
    """The loss is the weighted content term plus every block's weighted style term."""
    given = network(rng, [1, 3, 2]), *pictures(rng, 2, 1, (4, 5))
    compare_transfer(student, reference, *given, 0, rng.uniform(3, 5), weights(rng, 2))


def test_content_alone(student, reference, rng):
    """Content is compared at the output of the chosen block, and nowhere else."""
    given = network(rng, [2, 2, 2, 2]), *pictures(rng, 1, 2)
    compare_transfer(student, reference, *given, 1, rng.uniform(2, 4), [0.0, 0.0, 0.0])


def test_style_alone(student, reference, rng):
    """Each block's style term has its own weight, even after a block whose weight is zero."""
    given = network(rng, [3, 3, 3, 3]), *pictures(rng, 1, 3, (2, 7))
    first, _, last = weights(rng, 3)
    compare_transfer(student, reference, *given, 0, 0.0, [first, 0.0, last])


def test_transfer_gradient(student, reference, rng):
    """The gradient of both kinds of term reaches the image."""
    given = network(rng, [2, 2, 3]), *pictures(rng, 2, 2), 1, rng.uniform(3, 5), weights(rng, 2)
    assert_matches(
        student.transfer_loss.gradient(*given, wrt=1),
        reference.transfer_loss.gradient(*given, wrt=1),
        label="the gradient for `image`",
    )
