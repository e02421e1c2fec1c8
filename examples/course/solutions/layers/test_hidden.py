import numpy as np
import pytest

from autograder.checks import as_array, as_results, assert_matches

SIZES = pytest.mark.parametrize("sizes", [(5, 4, 3), (3, 3, 3)], ids=["oblong", "square"])


def layer(rng, rows, inputs, units):
    return rng.normal(size=(rows, inputs)), rng.normal(size=(inputs, units)), rng.normal(size=units)


@SIZES
def test_forward(student, rng, sizes):
    """The output is x w + b."""
    x, w, b = layer(rng, *sizes)
    out, _ = as_results(student.affine_forward(x, w, b), 2)
    assert_matches(out, x @ w + b, label="`out`")


@SIZES
@pytest.mark.marks("affine_backward")
def test_backward(student, rng, sizes):
    """The three gradients, from your own cache."""
    x, w, b = layer(rng, *sizes)
    dout = rng.normal(size=(len(x), len(b)))
    _, cache = as_results(student.affine_forward(x, w, b), 2)
    assert_matches(student.affine_backward(dout, cache), (dout @ w.T, x.T @ dout, dout.sum(0)))


@pytest.fixture
def nets(student, reference, rng):
    """Give the student's network and the reference's, with the same weights."""
    pair = student.Net(4, 6, 3), reference.Net(4, 6, 3)
    for name, shape in {"w1": (4, 6), "b1": 6, "w2": (6, 3), "b2": 3}.items():
        pair[0].params[name] = pair[1].params[name] = rng.normal(size=shape)
    return pair


def test_scores(nets, rng):
    """The scores come from the weights in `params`."""
    x = rng.normal(size=(5, 4))
    assert_matches(nets[0].scores(x), nets[1].scores(x))


@pytest.mark.weight(2)
def test_loss(nets, rng):
    """The loss and its gradients, without weight decay."""
    x, y = rng.normal(size=(5, 4)), rng.integers(3, size=5)
    assert_matches(nets[0].loss(x, y), nets[1].loss(x, y))


def test_decay(nets, rng):
    """The loss and its gradients, with weight decay."""
    x, y = rng.normal(size=(5, 4)), rng.integers(3, size=5)
    nets[0].decay = nets[1].decay = rng.uniform(0.3, 0.9)
    assert_matches(nets[0].loss(x, y), nets[1].loss(x, y))


@pytest.mark.parametrize("momentum", [0.0, 0.8], ids=["plain", "momentum"])
def test_step(student, rng, momentum):
    """A step changes the arrays of the weights and of the velocity."""
    w, g, v = rng.normal(size=(3, 2, 4))
    step = momentum * v - 0.1 * g
    expected = w + step, step
    params, grads, velocity = ({"a": rows[0], "b": rows[1]} for rows in (w, g, v))
    student.momentum_step(params, grads, velocity, 0.1, momentum)
    assert_matches((w, v), expected, label="the pair of weights and velocity")


def test_rate(student):
    """Ten steps reach the bottom of the bowl."""
    w = (1 - 100 * as_array(student.bowl_rate, ())) ** 10
    assert np.abs(w) <= 0.01, "ten steps at this rate do not end within 0.01 of 0"
