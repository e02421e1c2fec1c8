import numpy as np
import pytest

from autograder.checks import assert_matches


def batch(rng, rows, classes):
    """Logits are multiples of 1/64, which float32 holds exactly even beside 1000. No row is flat,
    the labels differ, and the first row is misclassified."""
    spread = np.tile(np.linspace(-1.5, 1.5, classes), (rows, 1))
    logits = rng.permuted(spread, axis=1) + rng.uniform(-0.4, 0.4, (rows, classes))
    logits = np.round(64 * (logits + rng.uniform(0.5, 1.5, (rows, 1)))) / 64
    return logits, (logits[0].argmin() + np.arange(rows)) % classes


def tall(rng):
    return batch(rng, 7, 3)


def square(rng):
    return batch(rng, 4, 4)


def one_example(rng):
    """Its label is not the last class, so the labels do not tell how many classes there are."""
    logits, _ = batch(rng, 1, 6)
    return logits, logits[:, :-1].argmin(axis=1)


def rows_far_apart(rng):
    logits, labels = batch(rng, 3, 5)
    return logits + np.array([[850], [0], [-850]]), labels


def saturated(rng):
    """One row is hopelessly wrong, one is certain and right, and the others are ordinary."""
    logits, labels = batch(rng, 5, 3)
    logits[0, (labels[0] + 1) % 3] += rng.integers(800, 950)
    logits[1, labels[1]] += rng.integers(800, 950)
    return logits, labels


every_batch = pytest.mark.parametrize(
    "make", [tall, square, one_example, rows_far_apart, saturated], ids=lambda make: make.__name__
)


@every_batch
def test_softmax(student, reference, rng, make):
    """Each row becomes probabilities, however large its logits are."""
    logits, _ = make(rng)
    assert_matches(student.softmax(logits), reference.softmax(logits))


@every_batch
def test_cross_entropy(student, reference, rng, make):
    """The loss is the mean surprise at the true class, however large the logits are."""
    given = make(rng)
    assert_matches(student.softmax_cross_entropy(*given), reference.softmax_cross_entropy(*given))


@every_batch
def test_cross_entropy_gradient(student, reference, rng, make):
    """The gradient of the mean cross-entropy is right, however large the logits are."""
    given = make(rng)
    assert_matches(student.cross_entropy_gradient(*given), reference.cross_entropy_gradient(*given))


@every_batch
def test_squared_error(student, reference, rng, make):
    """The loss compares probabilities with one-hot targets, however large the logits are."""
    given = make(rng)
    assert_matches(student.softmax_squared_error(*given), reference.softmax_squared_error(*given))


@every_batch
def test_squared_error_gradient(student, reference, rng, make):
    """The error goes back through the softmax, however large the logits are."""
    given = make(rng)
    assert_matches(student.squared_error_gradient(*given), reference.squared_error_gradient(*given))
