import numpy as np
import pytest

from autograder.checks import assert_matches, formula

WEIGHTS = [np.array([[1.0, -1.0], [1.0, -2.0]]), np.array([[-2.0], [4.0]])]
BIASES = [np.array([0.0, 1.0]), np.array([1.0])]
SQUARE_WEIGHTS = [np.array([[1.0, -1.0], [0.5, 2.0]]), np.array([[2.0, -3.0], [1.0, 0.5]])]
TWO_ROWS = np.array([[1.0, -2.0], [2.0, 0.5]])


def test_relu_curve(student):
    """Inputs from −3 to 3."""
    z = np.array([-3.0, -2.0, -0.5, 0.0, 0.5, 2.0, 3.0])
    assert_matches(student.relu(z), [0.0, 0.0, 0.0, 0.0, 0.5, 2.0, 3.0])


@pytest.mark.situation("`z` has more than one axis")
def test_relu_of_a_matrix(student):
    """A matrix with entries of both signs."""
    assert_matches(
        student.relu(np.array([[1.0, -2.0, 8.0], [-4.0, -5.0, 0.25]])),
        [[1.0, 0.0, 8.0], [0.0, 0.0, 0.25]],
    )


@pytest.mark.situation("an entry of `z` is exactly 0")
def test_relu_backward_example(student):
    """The gate of the statement's example, which has an input at 0."""
    dout, z = np.array([5.0, 6.0, -7.0]), np.array([-2.0, 0.0, 3.0])
    assert_matches(student.relu_backward(dout, z), [0.0, 0.0, -7.0])


def test_relu_backward_of_a_matrix(student):
    """Matrices with gradients and inputs of both signs."""
    dout, z = np.array([[2.0, -3.0], [4.0, -5.0]]), np.array([[0.5, 2.0], [-1.0, -3.0]])
    assert_matches(student.relu_backward(dout, z), [[2.0, -3.0], [0.0, 0.0]])


def test_forward_example(student):
    """The activations of the statement's example."""
    assert_matches(
        student.deep_forward(np.array([[1.0, 2.0]]), WEIGHTS, BIASES, "relu"),
        [np.array([[1.0, 2.0]]), np.array([[3.0, 0.0]]), np.array([[-5.0]])],
    )


def test_forward_with_sigmoids(student):
    """Two examples, and a hidden layer of sigmoids."""
    biases = [np.array([0.5, 1.0]), np.array([-1.0, 2.0])]
    assert_matches(
        student.deep_forward(TWO_ROWS, SQUARE_WEIGHTS, biases, "sigmoid"),
        [
            np.array([[1.0, -2.0], [2.0, 0.5]]),
            np.array([[0.622459, 0.0179862], [0.939913, 0.5]]),
            np.array([[0.262905, 0.141615], [1.37983, -0.56974]]),
        ],
    )


def test_backward_example(student):
    """The gradients of the statement's example."""
    activations = [np.array([[1.0, 2.0]]), np.array([[3.0, 0.0]]), np.array([[-5.0]])]
    assert_matches(
        student.deep_backward(np.array([[1.0]]), activations, WEIGHTS, "relu"),
        (
            [np.array([[-2.0, 0.0], [-4.0, 0.0]]), np.array([[3.0], [0.0]])],
            [np.array([-2.0, 0.0]), np.array([1.0])],
        ),
    )


def test_backward_with_sigmoids(student):
    """Two examples, and a hidden layer of sigmoids."""
    hidden, output = np.array([[0.5, 0.1], [0.8, 0.25]]), np.array([[1.1, -1.45], [1.85, -2.275]])
    dout, activations = np.array([[1.0, -2.0], [3.0, 0.5]]), [TWO_ROWS, hidden, output]
    assert_matches(
        student.deep_backward(dout, activations, SQUARE_WEIGHTS, "sigmoid"),
        (
            [
                np.array([[3.44, 1.21875], [-3.64, 0.304688]]),
                np.array([[2.9, -0.6], [0.85, -0.075]]),
            ],
            [np.array([2.72, 0.609375]), np.array([4.0, -1.5])],
        ),
    )


def test_numerical_gradient_example(student):
    """The central differences of w[0]**3 + w[0] * w[1], as in the statement."""
    f = formula(student, "lambda w: w[0]**3 + w[0] * w[1]")
    assert_matches(student.numerical_gradient(f, np.array([1.0, 2.0]), 0.5), [5.25, 1.0])


@pytest.mark.situation("`w` has more than one axis")
def test_numerical_gradient_of_a_matrix(student):
    """The central differences of w[0, 0] * w[1, 1] - w[0, 1] * w[1, 0], entry by entry."""
    f = formula(student, "lambda w: w[0, 0] * w[1, 1] - w[0, 1] * w[1, 0]")
    assert_matches(student.numerical_gradient(f, TWO_ROWS, 0.25), [[0.5, -2.0], [2.0, 1.0]])


def test_random_features_example(student):
    """The scores of the statement's example."""
    x_train, x_test = np.array([[-1.0], [2.0]]), np.array([[3.0], [-2.0]])
    targets, w = np.array([[1.0], [4.0]]), np.array([[1.0, -1.0]])
    scores = student.random_feature_scores(x_train, targets, x_test, w, np.zeros(2), 1.0)
    assert_matches(scores, [[4.8], [1.0]])


def test_random_features_with_biases(student):
    """A hidden layer with biases, and two targets."""
    x_train, x_test = np.array([[-2.0], [0.0], [3.0]]), np.array([[-3.0], [2.0]])
    targets = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]])
    w, b = np.array([[1.0, -1.0]]), np.array([1.0, 0.5])
    assert_matches(
        student.random_feature_scores(x_train, targets, x_test, w, b, 0.5),
        [[1.1953, 0.236196], [0.656442, 0.165644]],
    )
