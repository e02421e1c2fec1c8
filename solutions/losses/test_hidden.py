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
    return batch(rng, 5, 3)


def square(rng):
    return batch(rng, 3, 3)


def last_class_absent(rng):
    """The labels do not tell how many classes there are."""
    logits, _ = square(rng)
    return logits, logits[:, :-1].argmin(axis=1)


def one_example(rng):
    logits, _ = batch(rng, 1, 4)
    return -np.sort(-logits), np.array([3])


def large(rng):
    logits, labels = batch(rng, 4, 3)
    return logits + rng.integers(800, 950), labels


def rows_far_apart(rng):
    logits, labels = batch(rng, 4, 3)
    return logits + np.array([[850], [0], [-850], [0]]), labels


def saturated(rng):
    """One row is hopelessly wrong, one is certain and right, and the others are ordinary. Each
    row's largest logit stays near 0."""
    logits, labels = batch(rng, 4, 3)
    logits[0, np.arange(3) != (labels[0] + 1) % 3] -= rng.integers(800, 950)
    logits[1, np.arange(3) != labels[1]] -= rng.integers(800, 950)
    return logits, labels


BATCHES = [
    pytest.param(tall, id="tall", marks=pytest.mark.weight(4)),
    pytest.param(
        one_example, id="one_example", marks=pytest.mark.situation("there is one example")
    ),
    pytest.param(
        large,
        id="large",
        marks=[pytest.mark.situation("all the logits are large"), pytest.mark.weight(2)],
    ),
    pytest.param(
        rows_far_apart,
        id="rows_far_apart",
        marks=[pytest.mark.situation("the rows are far apart"), pytest.mark.weight(2)],
    ),
    pytest.param(
        saturated,
        id="saturated",
        marks=[
            pytest.mark.situation("the logits within a row are far apart"),
            pytest.mark.weight(2),
        ],
    ),
]
every_batch = pytest.mark.parametrize(
    "make",
    [
        *BATCHES,
        pytest.param(
            last_class_absent,
            id="last_class_absent",
            marks=pytest.mark.situation("no label is the last class"),
        ),
    ],
)


@pytest.mark.parametrize("make", [*BATCHES, pytest.param(square, marks=pytest.mark.weight(2))])
def test_softmax(student, reference, rng, make):
    """The probabilities for a batch of logits."""
    logits, _ = make(rng)
    assert_matches(student.softmax(logits), reference.softmax(logits))


@every_batch
def test_cross_entropy(student, reference, rng, make):
    """The loss for a batch of logits."""
    given = make(rng)
    assert_matches(student.softmax_cross_entropy(*given), reference.softmax_cross_entropy(*given))


@every_batch
def test_cross_entropy_gradient(student, reference, rng, make):
    """The gradient for a batch of logits."""
    given = make(rng)
    assert_matches(student.cross_entropy_gradient(*given), reference.cross_entropy_gradient(*given))


@every_batch
def test_squared_error(student, reference, rng, make):
    """The loss for a batch of logits."""
    given = make(rng)
    assert_matches(student.softmax_squared_error(*given), reference.softmax_squared_error(*given))


@every_batch
def test_squared_error_gradient(student, reference, rng, make):
    """The gradient for a batch of logits."""
    given = make(rng)
    assert_matches(student.squared_error_gradient(*given), reference.squared_error_gradient(*given))
