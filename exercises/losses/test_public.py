import numpy as np
import pytest

from autograder.checks import assert_matches

EXAMPLE = np.array([[0.0, np.log(3)]])
BATCH = np.array([[2.0, 0.0, 1.0], [-1.0, 3.0, 0.5]])
SQUARE = np.array([[1.0, 2.0, 0.0], [0.5, -1.0, 3.0], [2.0, 1.5, -2.0]])
FAR_APART = np.array([[900.0, 901.0, 899.0], [-900.0, -902.0, -901.0]])
VERY_WRONG = np.array([[0.0, -1000.0]])


def test_softmax_example(student):
    """The probabilities of the statement's example."""
    assert_matches(student.softmax(EXAMPLE), [[0.25, 0.75]])


def test_softmax_of_a_batch(student):
    """Three rows of three logits."""
    assert_matches(
        student.softmax(SQUARE),
        [
            [0.244728, 0.665241, 0.0900306],
            [0.0745956, 0.0166445, 0.90876],
            [0.615443, 0.373285, 0.0112722],
        ],
    )


@pytest.mark.situation("the logits are far from 0")
def test_softmax_of_large_logits(student):
    """A row near 900 and a row near −900."""
    assert_matches(
        student.softmax(FAR_APART),
        [[0.244728, 0.665241, 0.0900306], [0.665241, 0.0900306, 0.244728]],
    )


def test_cross_entropy_example(student):
    """The cross-entropy of the statement's example."""
    assert_matches(student.softmax_cross_entropy(EXAMPLE, np.array([0])), 1.386294)


def test_cross_entropy_of_a_batch(student):
    """Two examples of three classes."""
    assert_matches(student.softmax_cross_entropy(BATCH, np.array([2, 1])), 0.75164)


@pytest.mark.situation("all the logits are large")
def test_cross_entropy_of_large_logits(student):
    """Logits that are all near 900."""
    assert_matches(student.softmax_cross_entropy(BATCH + 900, np.array([2, 1])), 0.75164)


@pytest.mark.situation("the rows are far apart")
def test_cross_entropy_of_rows_far_apart(student):
    """A row near 900 and a row near −900."""
    assert_matches(student.softmax_cross_entropy(FAR_APART, np.array([0, 2])), 1.40761)


@pytest.mark.situation("the logits within a row are far apart")
def test_cross_entropy_when_very_wrong(student):
    """A true class that is 1000 behind."""
    assert_matches(student.softmax_cross_entropy(VERY_WRONG, np.array([1])), 1000.0)


def test_cross_entropy_gradient_example(student):
    """The gradient of the statement's example."""
    assert_matches(student.cross_entropy_gradient(EXAMPLE, np.array([0])), [[-0.75, 0.75]])


def test_cross_entropy_gradient_of_a_batch(student):
    """Two examples of three classes."""
    assert_matches(
        student.cross_entropy_gradient(BATCH, np.array([2, 1])),
        [[0.33262, 0.0450153, -0.377636], [0.00832226, -0.04562, 0.0372978]],
    )


@pytest.mark.situation("the logits are far from 0")
def test_cross_entropy_gradient_of_large_logits(student):
    """A row near 900 and a row near −900."""
    assert_matches(
        student.cross_entropy_gradient(FAR_APART, np.array([0, 2])),
        [[-0.377636, 0.33262, 0.0450153], [0.33262, 0.0450153, -0.377636]],
    )


@pytest.mark.situation("the logits within a row are far apart")
def test_cross_entropy_gradient_when_very_wrong(student):
    """A true class that is 1000 behind."""
    assert_matches(student.cross_entropy_gradient(VERY_WRONG, np.array([1])), [[1.0, -1.0]])


def test_squared_error_example(student):
    """The squared error of the statement's example."""
    assert_matches(student.softmax_squared_error(EXAMPLE, np.array([0])), 0.5625)


def test_squared_error_of_a_batch(student):
    """Two examples of three classes."""
    assert_matches(student.softmax_squared_error(BATCH, np.array([2, 1])), 0.258813)


@pytest.mark.situation("the logits are far from 0")
def test_squared_error_of_large_logits(student):
    """A row near 900 and a row near −900."""
    assert_matches(student.softmax_squared_error(FAR_APART, np.array([0, 2])), 0.510543)


def test_squared_gradient_example(student):
    """The gradient of the statement's example."""
    assert_matches(student.squared_error_gradient(EXAMPLE, np.array([0])), [[-0.28125, 0.28125]])


def test_squared_gradient_of_a_batch(student):
    """Two examples of three classes."""
    assert_matches(
        student.squared_error_gradient(BATCH, np.array([2, 1])),
        [[0.132857, -0.00791297, -0.124944], [0.00077995, -0.00643688, 0.00565693]],
    )


@pytest.mark.situation("the logits are far from 0")
def test_squared_gradient_of_large_logits(student):
    """A row near 900 and a row near −900."""
    assert_matches(
        student.squared_error_gradient(FAR_APART, np.array([0, 2])),
        [[-0.124944, 0.132857, -0.00791297], [0.132857, -0.00791297, -0.124944]],
    )
