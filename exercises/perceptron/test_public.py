import numpy as np
import pytest

from autograder.checks import as_array, as_results, assert_matches

W = np.array([1.0, -1.0])
TWO_ROWS, TWO_LABELS = np.array([[2.0], [1.0]]), np.array([1, -1])


@pytest.mark.situation("a score is exactly 0")
def test_predict_example(student):
    """The statement's example, whose last score is zero."""
    x = np.array([[2.0, 1.0], [0.0, 3.0], [1.0, 2.0]])
    assert_matches(student.perceptron_predict(x, W, 1.0), [1, -1, -1])


def test_predict_with_a_bias(student):
    """Four rows of one feature, with a bias."""
    x = np.array([[1.0], [2.0], [-3.0], [1.625]])
    assert_matches(student.perceptron_predict(x, np.array([2.0]), -3.0), [-1, 1, -1, 1])


def test_update_example(student):
    """The statement's example, which is on the wrong side."""
    assert_matches(
        student.perceptron_update(np.array([2.0, 1.0]), -1, W, 1.0, 0.5), ([0.0, -1.5], 0.5)
    )


def test_no_update(student):
    """An example on its own side."""
    assert_matches(
        student.perceptron_update(np.array([2.0, 2.5]), 1, W, 1.0, 0.5), ([1.0, -1.0], 1.0)
    )


@pytest.mark.situation("the score is exactly 0")
def test_update_from_zero(student):
    """All-zero weights, with either label."""
    row = np.array([2.0, -4.0])
    assert_matches(student.perceptron_update(row, 1, np.zeros(2), 0.0, 0.25), ([0.5, -1.0], 0.25))
    assert_matches(student.perceptron_update(row, -1, np.zeros(2), 0.0, 0.25), ([-0.5, 1.0], -0.25))


def test_training_example(student):
    """The three epochs of the statement's table."""
    found = student.perceptron_train(TWO_ROWS, TWO_LABELS, np.zeros(1), 0.0, 1.0, 3)
    assert_matches(found, ([1.0], -1.0, [2, 1, 2]))


def test_training_converges(student):
    """The same example, with enough epochs to finish."""
    found = student.perceptron_train(TWO_ROWS, TWO_LABELS, np.zeros(1), 0.0, 1.0, 12)
    assert_matches(found, ([2.0], -3.0, [2, 1, 2, 1, 2, 2, 1, 2, 0]))


def test_training_on_xor(student):
    """Three epochs on XOR, from given weights."""
    x, y = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]), np.array([-1, 1, 1, -1])
    found = student.perceptron_train(x, y, W, 1.0, 0.5, 3)
    assert_matches(found, ([0.0, -1.0], 0.0, [3, 3, 4]))


def test_bound_example(student):
    """The statement's example."""
    assert_matches(
        student.perceptron_update_bound(TWO_ROWS, TWO_LABELS, np.array([2.0]), -3.0), 65.0
    )


def test_bound_in_the_plane(student):
    """Three points at different distances from the boundary."""
    x, y = np.array([[2.0, 1.0], [-1.0, 4.0], [3.0, -2.0]]), np.array([1, -1, 1])
    assert_matches(student.perceptron_update_bound(x, y, W, 1.0), 13.5)


@pytest.mark.situation("the margin is 0 or less")
def test_no_guarantee(student):
    """A classifier that gets an example wrong."""
    assert_matches(
        student.perceptron_update_bound(TWO_ROWS, TWO_LABELS, np.array([2.0]), 1.0), np.inf
    )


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


def test_xor_of_signs(student):
    """False is −1 and true is 1."""
    assert_computes_xor(student, -1.0, 1.0)


def test_xor_of_other_levels(student):
    """False is 2 and true is 6."""
    assert_computes_xor(student, 2.0, 6.0)
