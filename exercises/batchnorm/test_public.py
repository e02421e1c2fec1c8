import numpy as np
import pytest

from autograder.checks import assert_matches

COLUMN = np.array([[1.0], [7.0]])
BATCH = np.array([[1.0, 4.0], [2.0, -2.0], [6.0, 1.0]])
SQUARE = np.array([[1.0, 5.0], [7.0, 5.0]])
GAMMA, BETA = np.array([2.0, -0.5]), np.array([1.0, 3.0])


def test_standardize_example(student):
    """The statement's example."""
    assert_matches(student.standardize(COLUMN, 1.0), [[-0.75], [0.75]])


@pytest.mark.situation("a feature is constant")
def test_standardize_two_features(student):
    """Two features, of which one is constant."""
    assert_matches(student.standardize(SQUARE, 2.0), [[-0.6, 0.0], [0.6, 0.0]])


def test_standardize_three_rows(student):
    """A batch with more rows than columns."""
    assert_matches(
        student.standardize(BATCH, 0.1),
        [[-0.884859, 1.17671], [-0.44243, -1.17671], [1.32729, 0.0]],
    )


def test_forward_example(student):
    """The statement's example."""
    found = student.batchnorm_forward(COLUMN, np.array([2.0]), np.array([1.0]), 16.0)
    assert_matches(found, ([[-0.2], [2.2]], [4.0], [9.0]))


@pytest.mark.situation("a feature is constant")
def test_forward_constant_feature(student):
    """Two features, of which one is constant."""
    found = student.batchnorm_forward(SQUARE, GAMMA, BETA, 7.0)
    assert_matches(found, ([[-0.5, 3.0], [2.5, 3.0]], [4.0, 5.0], [9.0, 0.0]))


def test_forward_three_rows(student):
    """Three rows of two features, each with its own `gamma` and `beta`."""
    assert_matches(
        student.batchnorm_forward(BATCH, GAMMA, BETA, 0.1),
        ([[-0.832114, 2.39267], [0.0839428, 3.60733], [3.74817, 3.0]], [3.0, 1.0], [4.66667, 6.0]),
    )


def test_backward_example(student):
    """The statement's example."""
    found = student.batchnorm_backward(np.array([[1.0], [0.0]]), COLUMN, np.array([2.0]), 16.0)
    assert_matches(found, ([[0.128], [-0.128]], [-0.6], [1.0]))


def test_backward_three_rows(student):
    """The gradients for two features and three rows."""
    dout = np.array([[1.0, -1.0], [3.0, 0.5], [-2.0, 2.0]])
    assert_matches(
        student.batchnorm_backward(dout, BATCH, GAMMA, 0.1),
        (
            [[-1.10397, 0.154322], [1.43281, 0.149344], [-0.328841, -0.303666]],
            [-5.03831, -1.822],
            [2.0, 1.5],
        ),
    )


def test_running_example(student):
    """The statement's example."""
    assert_matches(student.update_running(np.zeros(1), np.ones(1), COLUMN, 0.1), ([0.4], [2.7]))


def test_running_two_features(student):
    """Three rows of two features."""
    found = student.update_running(np.array([1.0, -3.0]), np.array([3.0, 5.0]), BATCH, 0.25)
    assert_matches(found, ([1.5, -2.0], [4.0, 6.0]))


@pytest.mark.situation("the variances are tiny")
def test_running_small_variance(student):
    """Tiny variances, in the batch and in the stored statistics."""
    found = student.update_running(np.zeros(1), np.array([1e-4]), np.array([[0.01], [0.02]]), 0.8)
    assert_matches(found, ([0.012], [6e-5]))


def test_inference_example(student):
    """The statement's example."""
    gamma, beta, mean, var = np.array([[2.0], [1.0], [2.0], [3.0]])
    found = student.batchnorm_inference(COLUMN, gamma, beta, mean, var, 1.0)
    assert_matches(found, [[0.0], [6.0]])


def test_inference_one_row(student):
    """A single example of two features, one with a stored variance of zero."""
    x, mean, var = np.array([[5.0, 0.0]]), np.array([2.0, -1.0]), np.array([8.75, 0.0])
    assert_matches(student.batchnorm_inference(x, GAMMA, BETA, mean, var, 0.25), [[3.0, 2.0]])
