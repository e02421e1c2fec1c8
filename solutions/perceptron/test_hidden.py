import numpy as np
import pytest

from autograder.checks import as_array, as_results, assert_matches

# The rule branches on a score's sign. So its inputs are multiples of a power of two, on which all
# arithmetic is exact, in any order and in single precision too.


def quarters(rng, shape):
    """Never 0 or ±1."""
    return rng.choice([-1, 1], shape) * rng.choice([2, 3, 5, 6, 7, 9], shape) / 4


def with_scores(rng, scores, size, b):
    """Rows and weights that give exactly these scores with this bias."""
    x, w = quarters(rng, (len(scores), size)), quarters(rng, size)
    w[-1] = rng.choice([-2.0, 2.0])
    x[:, -1] += (np.array(scores) - x @ w - b) / w[-1]
    return x, w


@pytest.mark.parametrize(("size", "b"), [(2, 1.5), (6, -2.5)], ids=["tall", "square"])
def test_predict(student, reference, rng, size, b):
    """Scores of both signs, small and large, with a bias."""
    x, w = with_scores(rng, rng.permutation([-6, -0.75, -(2**-10), 2**-10, 0.75, 6]), size, b)
    assert_matches(student.perceptron_predict(x, w, b), reference.perceptron_predict(x, w, b))


@pytest.mark.situation("a score is exactly 0")
def test_predict_on_the_boundary(student, reference, rng):
    """Scores of both signs, and one of exactly zero."""
    x, w = with_scores(rng, rng.permutation([0, -0.5, 3]), 2, 0.75)
    assert_matches(student.perceptron_predict(x, w, 0.75), reference.perceptron_predict(x, w, 0.75))


def compare_updates(student, reference, rng, *cases):
    for score, label, b in cases:
        (row,), w = with_scores(rng, [score], 3, b)
        arguments = (row, label, w, b, float(rng.choice([0.25, 0.375, 0.75, 1.5])))
        assert_matches(
            student.perceptron_update(*arguments), reference.perceptron_update(*arguments)
        )


@pytest.mark.weight(4)
@pytest.mark.parametrize("label", [1, -1], ids=["positive", "negative"])
def test_update(student, reference, rng, label):
    """Examples on the wrong side of the boundary, and one on its own side."""
    cases = [(-0.5 * label, label, -1.75 * label), (0.25 * label, label, 1.25 * label)]
    compare_updates(student, reference, rng, *cases, (-7 * label, label, 0.5))


@pytest.mark.situation("the score is exactly 0")
@pytest.mark.parametrize("label", [1, -1], ids=["positive", "negative"])
def test_update_on_the_boundary(student, reference, rng, label):
    """An example on the boundary, with either label."""
    compare_updates(student, reference, rng, (0, label, 1.25))


def relabelled(rng, x):
    """With the features reordered and mirrored, which leaves the course of training as it is."""
    x = np.array(x, dtype=float)
    return rng.permutation(x, axis=1) * rng.choice([-1, 1], x.shape[1])


def compare_training(student, reference, *arguments):
    assert_matches(student.perceptron_train(*arguments), reference.perceptron_train(*arguments))


SEPARABLE = [[1, 1.5, 1], [2, 1.5, -1], [-1, 0.5, 2], [0.5, 3, 1.5], [1.5, -0.5, -0.5]]
LABELS = np.array([-1, 1, -1, 1, -1])


@pytest.mark.parametrize("sign", [1, -1], ids=["first-negative", "first-positive"])
def test_training_converges(student, reference, rng, sign):
    """Training from zero, on data that a plane separates."""
    lr = float(rng.choice([0.25, 0.375, 0.75, 1.5]))
    compare_training(
        student, reference, relabelled(rng, SEPARABLE), sign * LABELS, np.zeros(3), 0.0, lr, 9
    )


def test_training_is_cut_short(student, reference, rng):
    """Training from given weights, with too few epochs to finish."""
    x = relabelled(rng, SEPARABLE)
    compare_training(student, reference, x, LABELS, 0.75 * x[2], 1.25, 0.5, 2)


@pytest.mark.situation("no line separates the data")
def test_training_on_xor(student, reference, rng):
    """Training on XOR."""
    x = np.array([[0, 0], [0, 1], [1, 1], [1, 0]]) * quarters(rng, 2) + quarters(rng, 2)
    compare_training(
        student, reference, x, np.array([1, -1, 1, -1]), quarters(rng, 2), -0.625, 0.25, 4
    )


def compare_bounds(student, reference, *arguments):
    assert_matches(
        student.perceptron_update_bound(*arguments), reference.perceptron_update_bound(*arguments)
    )


@pytest.mark.parametrize(
    ("size", "b", "nearest"),
    [(2, 1.5, 0.0625), (4, -2.5, -0.5), (7, 4.5, 1.5)],
    ids=["two", "four", "seven"],
)
def test_bound(student, reference, rng, size, b, nearest):
    """A classifier that puts every example on its own side."""
    scores = rng.permutation([nearest, 2, -2.5, 3.5, -4])
    x, w = with_scores(rng, scores, size, b)
    compare_bounds(student, reference, x, np.sign(scores).astype(int), w, b)


@pytest.mark.situation("the margin is 0 or less")
def test_no_guarantee(student, reference, rng):
    """A classifier with one example on the wrong side, on the boundary, or just on its own side."""
    for nearest in (-0.5, 0, 0.25):
        x, w = with_scores(rng, [2, nearest, -3], 2, 1.5)
        compare_bounds(student, reference, x, np.array([1, 1, -1]), w, 1.5)


def assert_computes_xor(student, low, high):
    w, c, v, b = as_results(student.xor_relu_network(low, high), 4)
    w, c = as_array(w, (2, 2), label="`w`"), as_array(c, (2,), label="`c`")
    v, b = as_array(v, (2,), label="`v`"), as_array(b, (), label="`b`")
    corners = np.array([[low, low], [low, high], [high, low], [high, high]])
    label = "the output for (low, low), (low, high), (high, low) and (high, high)"
    assert_matches(np.maximum(corners @ w + c, 0) @ v + b, [0.0, 1.0, 1.0, 0.0], label=label)


def test_xor_of_bits(student):
    """False is 0 and true is 1."""
    assert_computes_xor(student, 0.0, 1.0)


@pytest.mark.parametrize(
    ("low", "high"),
    [(0, 3), (-2, 2), (0.5, 0.9), (-3, -1)],
    ids=["scaled", "signed", "near", "negative"],
)
def test_xor_of_other_levels(student, rng, low, high):
    """Other numbers than 0 and 1 for false and true."""
    scale = rng.uniform(0.85, 1.15)
    assert_computes_xor(student, low * scale, high * scale)
