import numpy as np
import pytest

from autograder.checks import as_array, as_results, assert_matches

X = np.array([[1.0, 2.0], [3.0, -1.0]])
W = np.array([[1.0, 0.0, 2.0], [-1.0, 1.0, 0.5]])
B = np.array([0.5, 0.0, -1.0])


def test_forward(student):
    """Two examples pass through a layer of three units."""
    out, _ = as_results(student.affine_forward(X, W, B), 2)
    assert_matches(out, [[-0.5, 2.0, 2.0], [4.5, -1.0, 4.5]], label="`out`")


@pytest.mark.marks("affine_backward")
def test_backward(student):
    """The gradients come from your own cache."""
    _, cache = as_results(student.affine_forward(X, W, B), 2)
    dout = np.array([[1.0, 0.0, 2.0], [0.0, 1.0, 2.0]])
    expected = [[5.0, 0.0], [4.0, 2.0]], [[1.0, 3.0, 8.0], [2.0, -1.0, 2.0]], [1.0, 1.0, 4.0]
    assert_matches(student.affine_backward(dout, cache), expected)


def small_net(side):
    net = side.Net(2, 3, 2, decay=0.5)
    net.params = {"w1": W, "b1": B, "w2": W.T / 2, "b2": B[:2]}
    return net


def test_scores(student, reference):
    """The scores of a small network."""
    assert_matches(small_net(student).scores(X), small_net(reference).scores(X))


def test_loss(student, reference):
    """Its loss and gradients, with weight decay."""
    y = np.array([1, 0])
    assert_matches(small_net(student).loss(X, y), small_net(reference).loss(X, y))


def test_step(student):
    """A step changes the arrays that it is given."""
    w, v = np.array([1.0, 2.0]), np.array([0.5, -1.0])
    student.momentum_step({"w": w}, {"w": np.array([2.0, 4.0])}, {"w": v}, 0.1, 0.5)
    assert_matches((w, v), ([1.05, 1.1], [0.05, -0.9]), label="the pair of weights and velocity")


def test_rate(student):
    """The rate is a positive number."""
    assert as_array(student.bowl_rate, ()) > 0, "the rate is not positive"
