import numpy as np
import pytest

from autograder.checks import assert_matches


def test_penalty_of_a_vector(student):
    """The penalty of the statement's example."""
    assert_matches(student.l1_penalty(np.array([1.0, -2.0, 0.5]), 0.1), 0.35)


@pytest.mark.situation("`w` has more than one axis")
def test_penalty_of_a_matrix(student):
    """A matrix of weights."""
    w = np.array([[1.0, -2.0, 0.0], [-3.0, 4.0, 5.0]])
    assert_matches(student.l1_penalty(w, 3.0), 45.0)


@pytest.mark.situation("a weight is exactly 0")
def test_gradient_example(student):
    """The gradient of the statement's example, which has a weight at zero."""
    w = np.array([2.0, -0.01, 0.0])
    assert_matches(student.l1_gradient(w, np.ones(3), 0.5), [1.5, 0.5, 1.0])


def test_gradient_of_a_matrix(student):
    """A matrix of weights of both signs."""
    w = np.array([[3.0, -1.5, 0.2], [-4.0, 0.5, -0.1]])
    grad = np.array([[-1.0, 2.0, 0.5], [3.0, -2.5, 0.0]])
    assert_matches(student.l1_gradient(w, grad, 2.0), [[1.0, 0.0, 2.5], [1.0, -0.5, -2.0]])


def test_threshold_curve(student):
    """Weights from −3 to 3, which all have the same curvature."""
    w_star = np.array([-3.0, -2.0, -1.0, -0.25, 0.25, 1.0, 2.0, 3.0])
    expected = [-1.5, -0.5, 0.0, 0.0, 0.0, 0.0, 0.5, 1.5]
    assert_matches(student.soft_threshold(w_star, np.full(8, 2.0), 3.0), expected)


def test_threshold_example(student):
    """The statement's table, in which each weight has its own curvature."""
    w_star, h_diag = np.array([3.0, -3.0, 0.2]), np.array([2.0, 0.5, 4.0])
    assert_matches(student.soft_threshold(w_star, h_diag, 1.0), [2.5, -1.0, 0.0])


@pytest.mark.situation("a weight is exactly 0")
def test_threshold_without_penalty(student):
    """Weights of both signs and one at zero, with no penalty."""
    w_star = np.array([1.5, 0.0, -2.0])
    assert_matches(student.soft_threshold(w_star, np.array([2.0, 3.0, 0.5]), 0.0), w_star)
