import numpy as np
import pytest
import torch

from autograder.checks import assert_matches

GENERATOR_LOSSES = pytest.mark.parametrize("name", ["generator_loss", "minimax_generator_loss"])


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def logits(rng, count, lean):
    """Both signs, but mostly that of `lean`, so that no symmetry hides a swapped label. None is
    near 0, where the clamp form of softplus has a wrong gradient."""
    sizes = rng.uniform(1.5, 3.5, count)
    sizes[0] = -rng.uniform(0.3, 0.9)
    return tensor(lean * rng.permutation(sizes))


def extreme_logits(rng):
    """Both ends of the range, and some past the point where a float32 sigmoid rounds to 1."""
    far, near = rng.uniform(120, 190, 2), rng.uniform(40, 60, 2)
    return tensor(rng.permutation([200, -200, far[0], -far[1], near[0], -near[1], 1.5]))


@pytest.mark.parametrize(
    "sizes",
    [
        pytest.param((3, 3), id="equal"),
        pytest.param(
            (5, 3),
            id="more_real",
            marks=[
                pytest.mark.situation("the two batches differ in size"),
                pytest.mark.weight(0.5),
            ],
        ),
        pytest.param(
            (2, 5),
            id="more_fake",
            marks=[
                pytest.mark.situation("the two batches differ in size"),
                pytest.mark.weight(0.5),
            ],
        ),
    ],
)
def test_discriminator(student, reference, rng, sizes):
    """The loss for real and fake logits of both signs."""
    real, fake = logits(rng, sizes[0], 1), logits(rng, sizes[1], -1) / 2
    assert_matches(student.discriminator_loss(real, fake), reference.discriminator_loss(real, fake))


def test_discriminator_gradients(student, reference, rng):
    """The gradients for real and fake logits of both signs."""
    real, fake = logits(rng, 4, -1), logits(rng, 4, 1)
    assert_matches(
        student.discriminator_loss.gradient(real, fake, wrt=(0, 1)),
        reference.discriminator_loss.gradient(real, fake, wrt=(0, 1)),
    )


@pytest.mark.situation("a logit is far from 0")
def test_discriminator_extremes(student, reference, rng):
    """The loss and its gradients for logits up to 200 in size."""
    real, fake = extreme_logits(rng), extreme_logits(rng)
    assert_matches(student.discriminator_loss(real, fake), reference.discriminator_loss(real, fake))
    assert_matches(
        student.discriminator_loss.gradient(real, fake, wrt=(0, 1)),
        reference.discriminator_loss.gradient(real, fake, wrt=(0, 1)),
    )


@GENERATOR_LOSSES
@pytest.mark.parametrize("lean", [-1, 1], ids=["spotted", "convincing"])
def test_generator(student, reference, rng, name, lean):
    """The loss for a batch of fakes, and for a single one."""
    fake = logits(rng, 4 + lean, lean)
    for batch in (fake, fake[:1]):
        assert_matches(getattr(student, name)(batch), getattr(reference, name)(batch))


@GENERATOR_LOSSES
def test_generator_gradient(student, reference, rng, name):
    """The gradient for logits of both signs."""
    fake = logits(rng, 4, -1)
    assert_matches(getattr(student, name).gradient(fake), getattr(reference, name).gradient(fake))


@pytest.mark.situation("a logit is far from 0")
@GENERATOR_LOSSES
def test_generator_extremes(student, reference, rng, name):
    """The loss and its gradient for logits up to 200 in size."""
    fake, ours, theirs = extreme_logits(rng), getattr(reference, name), getattr(student, name)
    assert_matches(theirs(fake), ours(fake))
    assert_matches(theirs.gradient(fake), ours.gradient(fake))


def compare_optimal(student, reference, p_data, p_g):
    given = tensor(p_data), tensor(p_g)
    assert_matches(student.optimal_discriminator(*given), reference.optimal_discriminator(*given))


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param((4,), id="line"),
        pytest.param((2, 3), id="grid", marks=pytest.mark.situation("the densities have two axes")),
    ],
)
def test_optimal(student, reference, rng, shape):
    """Densities that do not add up to 1."""
    compare_optimal(student, reference, rng.uniform(0.5, 3.0, shape), rng.uniform(0.05, 0.9, shape))


@pytest.mark.situation("a density is 0")
def test_optimal_with_zeros(student, reference, rng):
    """Points at which one density or the other is zero."""
    present = rng.permutation(np.array([[0, 1], [1, 0], [1, 1]])).T
    compare_optimal(student, reference, *(present * rng.uniform(0.1, 0.9, (2, 3))))
