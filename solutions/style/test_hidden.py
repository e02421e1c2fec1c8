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
    [
        pytest.param((1, 3, 2, 4), id="one_image"),
        pytest.param(
            (2, 3, 2, 4), id="batch", marks=pytest.mark.situation("there is more than one image")
        ),
        pytest.param(
            (1, 2, 1, 5), id="one_row", marks=pytest.mark.situation("the maps have one row")
        ),
    ],
)


@SHAPES
def test_gram(student, reference, rng, shape):
    """The matrices of maps with entries of both signs."""
    features = maps(rng, shape)
    assert_matches(student.gram_matrices(features), reference.gram_matrices(features))


def test_gram_gradient(student, reference, rng):
    """The gradient of a Gram matrix's sum."""
    features = maps(rng, (1, 4, 3, 2))
    assert_matches(
        student.gram_matrices.gradient(features),
        reference.gram_matrices.gradient(features),
        label="the gradient of the matrices' sum",
    )


@SHAPES
def test_content(student, reference, rng, shape):
    """The loss for maps with entries of both signs."""
    given = maps(rng, shape), maps(rng, shape, -1)
    assert_matches(student.content_loss(*given), reference.content_loss(*given))


def test_content_gradient(student, reference, rng):
    """The gradient for `features`."""
    given = maps(rng, (1, 3, 2, 4)), maps(rng, (1, 3, 2, 4))
    assert_matches(
        student.content_loss.gradient(*given),
        reference.content_loss.gradient(*given),
        label="the gradient for `features`",
    )


@pytest.mark.parametrize(
    ("shape", "target_size"),
    [
        pytest.param((1, 3, 2, 4), (2, 4), id="same_size"),
        pytest.param(
            (3, 2, 2, 4),
            (2, 4),
            id="batch",
            marks=pytest.mark.situation("there is more than one image"),
        ),
        pytest.param(
            (1, 4, 3, 2),
            (5, 3),
            id="larger_target",
            marks=[pytest.mark.situation("the target differs in size"), pytest.mark.weight(0.5)],
        ),
        pytest.param(
            (1, 2, 4, 3),
            (1, 5),
            id="smaller_target",
            marks=[pytest.mark.situation("the target differs in size"), pytest.mark.weight(0.5)],
        ),
    ],
)
def test_style(student, reference, rng, shape, target_size):
    """The loss for maps whose style differs from the target's."""
    given = maps(rng, shape), maps(rng, (*shape[:2], *target_size), -2)
    assert_matches(student.style_loss(*given), reference.style_loss(*given))


def test_style_gradient(student, reference, rng):
    """The gradient for `features`."""
    given = maps(rng, (1, 3, 2, 4)), maps(rng, (1, 3, 2, 4), -2)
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
    """Two blocks and a batch of two, with style pictures of another size."""
    given = network(rng, [1, 3, 2]), *pictures(rng, 2, 1, (4, 5))
    compare_transfer(student, reference, *given, 0, rng.uniform(3, 5), weights(rng, 2))


@pytest.mark.situation("`content_weight` or a style weight is 0")
@pytest.mark.weight(0.5)
def test_content_alone(student, reference, rng):
    """Content at the middle one of three blocks, with no weight on style."""
    given = network(rng, [2, 2, 2, 2]), *pictures(rng, 1, 2)
    compare_transfer(student, reference, *given, 1, rng.uniform(2, 4), [0.0, 0.0, 0.0])


@pytest.mark.situation("`content_weight` or a style weight is 0")
@pytest.mark.weight(0.5)
def test_style_alone(student, reference, rng):
    """No weight on content, and none on the style of the middle block."""
    given = network(rng, [3, 3, 3, 3]), *pictures(rng, 1, 3, (2, 7))
    first, _, last = weights(rng, 3)
    compare_transfer(student, reference, *given, 0, 0.0, [first, 0.0, last])


def test_transfer_gradient(student, reference, rng):
    """The gradient for `image`, with both kinds of term."""
    given = network(rng, [2, 2, 3]), *pictures(rng, 2, 2), 1, rng.uniform(3, 5), weights(rng, 2)
    assert_matches(
        student.transfer_loss.gradient(*given, wrt=1),
        reference.transfer_loss.gradient(*given, wrt=1),
        label="the gradient for `image`",
    )
