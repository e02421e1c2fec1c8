import torch
from torch import nn

from autograder.checks import assert_matches

# Shapes (1, 2, 1, 3) and (2, 2, 2, 3).
EXAMPLE = torch.tensor([[[[1.0, 2.0, 1.0]], [[3.0, 0.0, -3.0]]]])
BATCH = torch.tensor(
    [
        [[[1.0, 2.0, 0.0], [0.0, 1.0, 3.0]], [[2.0, 0.0, -1.0], [1.0, 1.0, 1.0]]],
        [[[0.0, -2.0, 1.0], [1.0, 0.0, 0.0]], [[3.0, 3.0, 0.0], [-1.0, 2.0, 1.0]]],
    ]
)


def test_gram_example(student):
    """The matrix of the statement's example."""
    assert_matches(student.gram_matrices(EXAMPLE), [[[2.0, 0.0], [0.0, 6.0]]])


def test_gram_of_a_batch(student):
    """The matrices of two images."""
    expected = [[[2.5, 1.0], [1.0, 1.3333]], [[1.0, -1.1667], [-1.1667, 4.0]]]
    assert_matches(student.gram_matrices(BATCH), expected)


def test_content_example(student):
    """The statement's maps, against their mirror image."""
    assert_matches(student.content_loss(EXAMPLE, EXAMPLE.flip(3)), 12.0)


def test_content_of_a_batch(student):
    """The loss of two images."""
    assert_matches(student.content_loss(BATCH, torch.ones(2, 2, 2, 3)), 1.625)


def test_content_gradient(student):
    """The gradient for the statement's maps."""
    gradient = student.content_loss.gradient(EXAMPLE, EXAMPLE.flip(3))
    assert_matches(gradient, [[[[0.0, 0.0, 0.0]], [[2.0, 0.0, -2.0]]]], label="the gradient")


def test_style_example(student):
    """The statement's maps, against a target of a single position."""
    assert_matches(student.style_loss(EXAMPLE, torch.tensor([[[[1.0]], [[2.0]]]])), 3.25)


def test_style_of_a_batch(student):
    """Two images, whose targets are the same two in the other order."""
    assert_matches(student.style_loss(BATCH, BATCH.flip(0)), 4.6875)


def test_style_gradient(student):
    """The gradient for the statement's maps."""
    gradient = student.style_loss.gradient(EXAMPLE, torch.ones(1, 2, 1, 3))
    assert_matches(
        gradient,
        [[[[-0.66667, 0.66667, 1.3333]], [[4.6667, -0.66667, -5.3333]]]],
        label="the gradient",
    )


def example():
    """The statement's blocks, which double and add 1, and its image, content and style."""
    blocks = nn.Sequential(nn.Conv2d(1, 1, 1), nn.Conv2d(1, 1, 1))
    for block, weight, bias in zip(blocks, (2.0, 1.0), (0.0, 1.0), strict=True):
        nn.init.constant_(block.weight, weight)
        nn.init.constant_(block.bias, bias)
    return blocks, *(torch.full((1, 1, 1, 1), value) for value in (1.0, 2.0, 0.0))


def test_transfer_example(student):
    """The loss of the statement's example."""
    assert_matches(student.transfer_loss(*example(), 0, 3.0, [0.5, 0.25]), 36.0)


def test_transfer_with_pooling(student):
    """Three blocks, with content at the second, which averages two pixels."""
    blocks = nn.Sequential(nn.ReLU(), nn.AvgPool2d((1, 2)), nn.Threshold(3.0, 0.0))
    rows = [-1.0, 4.0], [3.0, 7.0], [1.0, 2.0, 6.0, 2.0]
    pictures = [torch.tensor([[[row]]]) for row in rows]
    assert_matches(student.transfer_loss(blocks, *pictures, 1, 2.0, [1.0, 0.0, 0.5]), 60.562)


def test_transfer_gradient(student):
    """The gradient of the statement's example for the image."""
    gradient = student.transfer_loss.gradient(*example(), 0, 3.0, [0.5, 0.25], wrt=1)
    assert_matches(gradient, 56.0, label="the gradient for `image`")
