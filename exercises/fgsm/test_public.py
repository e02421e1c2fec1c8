import pytest
import torch
from torch import nn

from autograder.checks import assert_matches, fetch, keep

PIXELS = torch.tensor([[0.5, 0.25, 0.8]])
BATCH = torch.tensor([[0.9, 0.1, 0.5, 0.4], [0.05, 0.6, 0.95, 0.3], [0.3, 0.85, 0.15, 0.7]])
LABELS, OTHER_LABELS = torch.tensor([0, 2, 0]), torch.tensor([1, 0, 2])


def linear(weights):
    layer = nn.Linear(len(weights[0]), len(weights), bias=False)
    layer.weight.data = torch.tensor(weights)
    return layer.eval()


def example_model():
    return linear([[1.0, -2.0, 0.0], [-1.0, 2.0, 0.0]])


def three_classes():
    """In evaluation mode, a new batch normalisation layer changes next to nothing."""
    layer = linear([[2.0, -1.0, 0.5, 0.0], [-1.0, 2.0, 1.5, -2.0], [0.5, 0.0, -1.5, 1.0]])
    return nn.Sequential(layer, nn.BatchNorm1d(3)).eval()


def assert_still_evaluating(student, name, *arguments):
    model = keep(student, three_classes())
    getattr(student, name)(model, BATCH, *arguments)
    assert_matches(fetch(model.training), False, label="`model.training` afterwards")


def test_gradient_example(student):
    """The statement's example."""
    found = student.input_gradient(example_model(), PIXELS, torch.tensor([0]))
    assert_matches(found, [[-1.0, 2.0, 0.0]])


def test_gradient_of_a_batch(student):
    """Three images, of which the model gets some wrong, and the model's mode afterwards."""
    assert_matches(
        student.input_gradient(three_classes(), BATCH, LABELS),
        [
            [-0.119095, 0.0976922, -0.0673147, 0.00621388],
            [-0.365907, 0.526058, 0.92272, -0.884539],
            [-0.552126, 0.473497, -0.209102, -0.0535687],
        ],
    )
    assert_still_evaluating(student, "input_gradient", LABELS)


@pytest.mark.situation("it is called again on the same tensor")
def test_gradient_twice(student):
    """Two calls on the same tensor, with different labels."""
    x = keep(student, PIXELS)
    student.input_gradient(example_model(), x, torch.tensor([0]))
    found = student.input_gradient(example_model(), x, torch.tensor([1]))
    assert_matches(found, [[1.0, -2.0, 0.0]], label="the second call's result")


def test_fgsm_example(student):
    """The statement's example, in which the last pixel has no gradient."""
    found = student.fgsm(example_model(), PIXELS, torch.tensor([0]), 0.3)
    assert_matches(found, [[0.2, 0.55, 0.8]])


def test_fgsm_of_a_batch(student):
    """Three images, with pixels near both ends of the range, and the model's mode afterwards."""
    assert_matches(
        student.fgsm(three_classes(), BATCH, LABELS, 0.2),
        [[0.7, 0.3, 0.3, 0.6], [0.0, 0.8, 1.0, 0.1], [0.1, 1.0, 0.0, 0.5]],
    )
    assert_still_evaluating(student, "fgsm", LABELS, 0.2)


@pytest.mark.situation("it is called again on the same tensor")
def test_fgsm_twice(student):
    """Two attacks on the same tensor, with different labels."""
    x = keep(student, PIXELS)
    student.fgsm(example_model(), x, torch.tensor([0]), 0.1)
    found = student.fgsm(example_model(), x, torch.tensor([1]), 0.1)
    assert_matches(found, [[0.6, 0.15, 0.8]], label="the second call's result")


def test_targeted_example(student):
    """The statement's example, in which a pixel is clipped."""
    found = student.targeted_fgsm(example_model(), PIXELS, torch.tensor([0]), 0.3)
    assert_matches(found, [[0.8, 0.0, 0.8]])


def test_targeted_batch(student):
    """Three images, each with its own target, and the model's mode afterwards."""
    assert_matches(
        student.targeted_fgsm(three_classes(), BATCH, OTHER_LABELS, 0.2),
        [[0.7, 0.3, 0.7, 0.2], [0.25, 0.4, 0.75, 0.5], [0.5, 0.65, 0.0, 0.9]],
    )
    assert_still_evaluating(student, "targeted_fgsm", OTHER_LABELS, 0.2)


@pytest.mark.situation("it is called again on the same tensor")
def test_targeted_twice(student):
    """Two attacks on the same tensor, with different targets."""
    x = keep(student, PIXELS)
    student.targeted_fgsm(example_model(), x, torch.tensor([0]), 0.1)
    found = student.targeted_fgsm(example_model(), x, torch.tensor([1]), 0.1)
    assert_matches(found, [[0.4, 0.35, 0.8]], label="the second call's result")
