import pytest
import torch

from autograder.checks import assert_matches

FAKE = torch.tensor([-3.0, 1.0])
EXTREME = torch.tensor([-200.0, 200.0, 100.0, -100.0])


def test_discriminator_example(student):
    """The statement's example, whose batches differ in size."""
    found = student.discriminator_loss(torch.tensor([0.0, 2.0]), torch.tensor([-1.0]))
    assert_matches(found, 0.723299)


@pytest.mark.situation("a logit is far from 0")
def test_discriminator_extremes(student):
    """Logits up to 200 in size."""
    assert_matches(student.discriminator_loss(EXTREME, torch.tensor([200.0, -200.0])), 175.0)


def test_discriminator_gradients(student):
    """The gradients for both batches."""
    real = torch.tensor([1.0, -2.0])
    assert_matches(
        student.discriminator_loss.gradient(real, FAKE, wrt=(0, 1)),
        ([-0.134471, -0.440399], [0.0237129, 0.365529]),
    )


def test_generator_example(student):
    """The statement's example."""
    assert_matches(student.generator_loss(FAKE), 1.680925)


@pytest.mark.situation("a logit is far from 0")
def test_generator_extremes(student):
    """The loss and its gradient for logits up to 200 in size."""
    assert_matches(student.generator_loss(EXTREME), 75.0)
    assert_matches(student.generator_loss.gradient(EXTREME), [-0.25, 0.0, 0.0, -0.25])


def test_generator_gradient(student):
    """The gradient of the statement's example."""
    assert_matches(student.generator_loss.gradient(FAKE), [-0.476287, -0.134471])


def test_minimax_example(student):
    """The statement's example."""
    assert_matches(student.minimax_generator_loss(FAKE), -0.680925)


@pytest.mark.situation("a logit is far from 0")
def test_minimax_extremes(student):
    """The loss and its gradient for logits up to 200 in size."""
    assert_matches(student.minimax_generator_loss(EXTREME), -75.0)
    assert_matches(student.minimax_generator_loss.gradient(EXTREME), [0.0, -0.25, -0.25, 0.0])


def test_minimax_gradient(student):
    """The gradient of the statement's example."""
    assert_matches(student.minimax_generator_loss.gradient(FAKE), [-0.0237129, -0.365529])


def test_optimal_example(student):
    """The statement's example."""
    p_data, p_g = torch.tensor([0.3, 0.2, 0.0]), torch.tensor([0.1, 0.2, 0.5])
    assert_matches(student.optimal_discriminator(p_data, p_g), [0.75, 0.5, 0.0])


def test_optimal_on_a_grid(student):
    """Densities on a grid, some of them above 1."""
    p_data = torch.tensor([[2.0, 0.5, 1.0], [0.1, 3.0, 0.6]])
    p_g = torch.tensor([[0.5, 0.0, 3.0], [0.9, 2.0, 0.6]])
    assert_matches(student.optimal_discriminator(p_data, p_g), [[0.8, 1.0, 0.25], [0.1, 0.6, 0.5]])
