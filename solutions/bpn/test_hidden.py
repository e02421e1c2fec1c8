import numpy as np
import pytest

from autograder.checks import assert_matches

# Examples, inputs, hidden units, outputs. Only where sizes are equal can a transpose go unnoticed.
every_size = pytest.mark.parametrize(
    "sizes",
    [
        pytest.param((5, 3, 4, 2), id="all-different"),
        pytest.param((3, 3, 3, 3), id="square"),
        pytest.param(
            (1, 4, 2, 3), id="one-example", marks=pytest.mark.situation("there is one example")
        ),
        pytest.param(
            (4, 2, 3, 1), id="one-output", marks=pytest.mark.situation("there is one output")
        ),
        pytest.param(
            (2, 1, 4, 3), id="one-input", marks=pytest.mark.situation("there is one input")
        ),
    ],
)


def mixed(rng, shape, low, high):
    """Away from zero, with both signs."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(low, high, shape)


def problem(rng, sizes):
    """Inputs, targets and parameters that leave no unit saturated."""
    n, d, h, k = sizes
    x, t = mixed(rng, (n, d), 0.4, 1.4), 0.5 + mixed(rng, (n, k), 0.35, 0.5)
    return x, t, [mixed(rng, shape, 0.2, 0.9) for shape in ((d, h), (h,), (h, k), (k,))]


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param((4,), id="vector"),
        pytest.param((2, 3), id="matrix", marks=pytest.mark.situation("`z` is a matrix")),
    ],
)
def test_sigmoid(student, reference, rng, shape):
    """Inputs of both signs, up to 5 in size."""
    z = mixed(rng, shape, 0.1, 5.0)
    assert_matches(student.sigmoid(z), reference.sigmoid(z))


def test_sigmoid_tails(student, reference, rng):
    """An input of zero, and inputs of both signs from 6 to 40 in size."""
    for z in (np.array([0.0, 6.0, -6.0, 8.0, 30.0]), np.array([-7.0, -9.0, -12.0, -40.0])):
        z = z * rng.uniform(0.95, 1.05, z.shape)
        assert_matches(student.sigmoid(z), reference.sigmoid(z))


@pytest.mark.situation("an input is 1000 or more in size")
def test_sigmoid_of_huge_inputs(student, reference, rng):
    """Huge inputs of both signs, beside small ones."""
    z = np.array([1e3, -1e3, 1.0, 1e30, -1e30, -1.0]) * rng.uniform(1, 2, 6)
    assert_matches(student.sigmoid(z), reference.sigmoid(z))


@every_size
def test_forward(student, reference, rng, sizes):
    """The activations of a small network, with weights and biases of both signs."""
    x, _, parameters = problem(rng, sizes)
    assert_matches(student.bpn_forward(x, *parameters), reference.bpn_forward(x, *parameters))


@every_size
def test_backward(student, reference, rng, sizes):
    """The gradients of a small network, with weights and biases of both signs."""
    x, t, (w, b_hidden, v, b_out) = problem(rng, sizes)
    z, y = reference.bpn_forward(x, w, b_hidden, v, b_out)
    assert_matches(student.bpn_backward(x, t, z, y, v), reference.bpn_backward(x, t, z, y, v))


def compare_training(student, reference, *arguments):
    assert_matches(student.bpn_train(*arguments), reference.bpn_train(*arguments))


def test_one_large_step(student, reference, rng):
    """One epoch on a single pair, at a large learning rate."""
    x, t, parameters = problem(rng, (1, 4, 2, 3))
    compare_training(student, reference, x, t, *parameters, rng.uniform(4, 6), 1, 0.0)


def test_pairs_in_order(student, reference, rng):
    """Three epochs on four pairs."""
    x, t, parameters = problem(rng, (4, 2, 3, 1))
    compare_training(student, reference, x, t, *parameters, rng.uniform(1.3, 1.8), 3, 1e-9)


def easy_problem(rng):
    """One whose E falls steeply in every epoch, so that each way of measuring it stops elsewhere.

    The seed only jitters it: the epoch in which a wrong rule stops must not be left to chance.
    """
    x = [[1.0, -0.5], [-0.5, 1.0], [0.5, 0.8], [-1.0, -0.4]]
    t = [[0.95, 0.05, 0.9], [0.9, 0.1, 0.95], [0.95, 0.1, 0.9], [0.73, 0.27, 0.78]]
    w, b_hidden = [[0.5, -0.4], [0.3, 0.6]], [0.2, -0.3]
    v, b_out = [[-0.4, 0.5, 0.2], [0.3, 0.2, -0.6]], [-0.6, 0.4, -0.5]
    return [
        np.array(item) * rng.uniform(0.99, 1.01, np.shape(item))
        for item in (x, t, w, b_hidden, v, b_out)
    ]


def error_after(reference, epochs, x, t, *parameters_and_rate):
    _, y = reference.bpn_forward(x, *reference.bpn_train(x, t, *parameters_and_rate, epochs, 0.0))
    return np.sum((y - t) ** 2) / (2 * len(x))


@pytest.mark.situation("E falls below `tol` during training")
@pytest.mark.weight(0.5)
@pytest.mark.parametrize(
    ("epoch", "factor"), [(2, 1.02), (3, 0.98)], ids=["just-below", "just-above"]
)
def test_stopping(student, reference, rng, epoch, factor):
    """A `tol` that is close to the E at the end of an early epoch."""
    arguments = (*easy_problem(rng), rng.uniform(0.655, 0.665))
    tol = factor * error_after(reference, epoch, *arguments)
    compare_training(student, reference, *arguments, 7, tol)


@pytest.mark.situation("E is below `tol` from the start")
def test_first_epoch_always_runs(student, reference, rng):
    """A `tol` that is above E from the start."""
    x, t, parameters = problem(rng, (3, 2, 4, 2))
    compare_training(student, reference, x, t, *parameters, rng.uniform(2, 3), 2, 10.0)
