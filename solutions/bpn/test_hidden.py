import numpy as np
import pytest

from autograder.checks import assert_matches

# Examples, inputs, hidden units, outputs. Only where sizes are equal can a transpose go unnoticed.
SIZES = {
    "all-different": (5, 3, 4, 2),
    "square": (3, 3, 3, 3),
    "one-example": (1, 4, 2, 3),
    "one-output": (4, 2, 3, 1),
    "one-input": (2, 1, 5, 3),
}
every_size = pytest.mark.parametrize("sizes", SIZES.values(), ids=list(SIZES))


def mixed(rng, shape, low, high):
    """Away from zero, with both signs."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(low, high, shape)


def problem(rng, sizes):
    """Inputs, targets and parameters that leave no unit saturated."""
    n, d, h, k = sizes
    x, t = mixed(rng, (n, d), 0.4, 1.4), 0.5 + mixed(rng, (n, k), 0.35, 0.5)
    return x, t, [mixed(rng, shape, 0.2, 0.9) for shape in ((d, h), (h,), (h, k), (k,))]


@pytest.mark.parametrize("shape", [(8,), (3, 4)], ids=["vector", "matrix"])
def test_sigmoid(student, reference, rng, shape):
    """The sigmoid is applied to every entry."""
    z = mixed(rng, shape, 0.1, 5.0)
    assert_matches(student.sigmoid(z), reference.sigmoid(z))


def test_sigmoid_tails(student, reference, rng):
    """The sigmoid is one half at zero, and goes on approaching 0 and 1 further out."""
    for z in (np.array([0.0, 6.0, -6.0, 8.0, 30.0]), np.array([-7.0, -9.0, -12.0, -40.0])):
        z = z * rng.uniform(0.95, 1.05, z.shape)
        assert_matches(student.sigmoid(z), reference.sigmoid(z))


def test_sigmoid_of_huge_inputs(student, reference, rng):
    """Huge inputs of either sign give finite results, and do not disturb the other entries."""
    z = np.array([1e3, -1e3, 1.0, 1e30, -1e30, -1.0]) * rng.uniform(1, 2, 6)
    assert_matches(student.sigmoid(z), reference.sigmoid(z))


@every_size
def test_forward(student, reference, rng, sizes):
    """Each layer weights its inputs, adds its biases and applies the sigmoid."""
    x, _, parameters = problem(rng, sizes)
    assert_matches(student.bpn_forward(x, *parameters), reference.bpn_forward(x, *parameters))


@every_size
def test_backward(student, reference, rng, sizes):
    """The four results are the gradients of E."""
    x, t, (w, b_hidden, v, b_out) = problem(rng, sizes)
    z, y = reference.bpn_forward(x, w, b_hidden, v, b_out)
    assert_matches(student.bpn_backward(x, t, z, y, v), reference.bpn_backward(x, t, z, y, v))


def compare_training(student, reference, *arguments):
    assert_matches(student.bpn_train(*arguments), reference.bpn_train(*arguments))


def test_one_large_step(student, reference, rng):
    """One pair moves all four parameters, by gradients taken before any of them moves."""
    x, t, parameters = problem(rng, (1, 4, 2, 3))
    compare_training(student, reference, x, t, *parameters, rng.uniform(4, 6), 1, 0.0)


def test_pairs_in_order(student, reference, rng):
    """Each epoch takes one step for each row, in order, and `max_epochs` epochs run."""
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


@pytest.mark.parametrize(
    ("epoch", "factor"), [(2, 1.02), (3, 0.98)], ids=["just-below", "just-above"]
)
def test_stopping(student, reference, rng, epoch, factor):
    """Training stops after the first epoch that ends with E below `tol`, and not before."""
    arguments = (*easy_problem(rng), rng.uniform(0.655, 0.665))
    tol = factor * error_after(reference, epoch, *arguments)
    compare_training(student, reference, *arguments, 7, tol)


def test_first_epoch_always_runs(student, reference, rng):
    """E is first tested when a whole epoch is over, even if it starts below `tol`."""
    x, t, parameters = problem(rng, (3, 2, 4, 2))
    compare_training(student, reference, x, t, *parameters, rng.uniform(2, 3), 2, 10.0)
