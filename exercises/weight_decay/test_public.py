import numpy as np
import pytest

from autograder.checks import assert_matches

EXAMPLE = np.array([[2.0, 1.0], [1.0, 2.0]])
# Its eigenvalues are 1, 2 and 4.
COUPLED = np.array([[2.0, 1.0, 0.0], [1.0, 3.0, 1.0], [0.0, 1.0, 2.0]])


def test_penalty_of_a_vector(student):
    """The penalty of the statement's example."""
    assert_matches(student.l2_penalty(np.array([1.0, -2.0, 3.0]), 0.1), 0.7)


@pytest.mark.situation("`w` has more than one axis")
def test_penalty_of_a_matrix(student):
    """A matrix of weights."""
    w = np.array([[1.0, -2.0, 0.0], [-3.0, 4.0, 2.0]])
    assert_matches(student.l2_penalty(w, 3.0), 51.0)


def test_step_example(student):
    """The step of the statement's example."""
    w, b, grad_w, grad_b = map(np.array, ([1.0, -2.0], [3.0], [0.3, 0.4], [-1.0]))
    assert_matches(
        student.weight_decay_step(w, b, grad_w, grad_b, 0.1, 0.5), ([0.92, -1.94], [3.1])
    )


def test_decay_alone(student):
    """A step in which the loss's gradients are zero."""
    w, b = np.array([[10.0, -5.0], [0.0, 1.0], [-2.0, 4.0]]), np.array([1.0, -3.0])
    expected = ([[6.0, -3.0], [0.0, 0.6], [-1.2, 2.4]], [1.0, -3.0])
    assert_matches(
        student.weight_decay_step(w, b, np.zeros((3, 2)), np.zeros(2), 0.2, 2.0), expected
    )


def test_solution_example(student):
    """The solution of the statement's example."""
    assert_matches(student.l2_solution(EXAMPLE, np.array([1.0, 0.0]), 1.0), [0.625, 0.125])


def test_solution_of_three_weights(student):
    """Three weights that interact."""
    w_star = np.array([6.0, -3.0, 0.0])
    assert_matches(student.l2_solution(COUPLED, w_star, 2.0), [2.5, -1.0, -0.5])


def test_shrinkage_example(student):
    """The factors of the statement's example."""
    assert_matches(student.eigen_shrinkage(EXAMPLE, 1.0), [0.5, 0.75])


def test_shrinkage_order(student):
    """A diagonal matrix whose entries are out of order."""
    assert_matches(student.eigen_shrinkage(np.diag([3.0, 8.0, 0.5]), 2.0), [0.2, 0.6, 0.8])
