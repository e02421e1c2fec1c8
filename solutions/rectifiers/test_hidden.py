import itertools

import numpy as np
import pytest

from autograder.checks import assert_matches, formula


def signed(rng, shape):
    """Away from zero, and both signs are certain to occur."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(0.4, 1.6, shape)


def net_inputs(rng, shape):
    """Of both signs and of very different sizes, and never zero."""
    return np.resize([1, -1, 0.1, -0.1, 20, -20, 3], shape) * rng.uniform(0.5, 1.5, shape)


any_shape = pytest.mark.parametrize(
    "shape",
    [
        pytest.param((6,), id="vector", marks=pytest.mark.weight(2)),
        pytest.param(
            (2, 3),
            id="matrix",
            marks=[pytest.mark.situation("`z` has more than one axis"), pytest.mark.weight(0.5)],
        ),
        pytest.param(
            (2, 3, 2),
            id="images",
            marks=[pytest.mark.situation("`z` has more than one axis"), pytest.mark.weight(0.5)],
        ),
    ],
)


@any_shape
def test_relu(student, reference, rng, shape):
    """Entries of both signs and one at zero."""
    z = net_inputs(rng, shape)
    z.flat[1] = 0
    assert_matches(student.relu(z), reference.relu(z))


@any_shape
def test_relu_backward(student, reference, rng, shape):
    """Gradients and inputs of both signs."""
    dout = np.resize([1, 1, 1, -1, -1], shape) * rng.uniform(0.5, 3.0, shape)
    z = net_inputs(rng, shape)
    assert_matches(student.relu_backward(dout, z), reference.relu_backward(dout, z))


@pytest.mark.parametrize(
    "sizes",
    [
        pytest.param(
            [0, 0, 2, -2], id="zero", marks=pytest.mark.situation("an entry of `z` is exactly 0")
        ),
        pytest.param(
            [1e-9, -1e-9, 1e-4, -1e-4],
            id="tiny",
            marks=pytest.mark.situation("an entry of `z` is tiny, but not 0"),
        ),
    ],
)
def test_relu_backward_near_zero(student, reference, rng, sizes):
    """Inputs at zero, or very near it."""
    dout, z = rng.uniform(0.5, 1.5, (2, 4)) * [[1, -1, -1, 1], sizes]
    assert_matches(student.relu_backward(dout, z), reference.relu_backward(dout, z))


def network(rng, rows, sizes, activation):
    """The input, weights and biases. Each unit's net input is centred on the batch, so that it is
    positive for some rows and negative for others, and no layer is dead or saturated."""
    x = a = signed(rng, (rows, sizes[0])) + 0.3
    weights, biases = [], []
    for shape in itertools.pairwise(sizes):
        w = signed(rng, shape)
        w *= 1.5 / (a @ w).std()
        weights.append(w)
        biases.append(-(a @ w).mean(axis=0))
        z = a @ w + biases[-1]
        a = np.maximum(z, 0) if activation == "relu" else 1 / (1 + np.exp(-z))
    return x, weights, biases


every_network = pytest.mark.parametrize(
    ("rows", "sizes", "activation"),
    [
        pytest.param(4, [3, 5, 2], "relu", id="two layers"),
        pytest.param(5, [2, 4, 6, 3], "sigmoid", id="three layers"),
        pytest.param(7, [4, 6, 5, 8, 3, 2], "relu", id="five layers"),
        pytest.param(3, [3, 3, 3, 3], "sigmoid", id="equal widths"),
        pytest.param(
            3, [4, 2], "sigmoid", id="one layer", marks=pytest.mark.situation("there is one layer")
        ),
    ],
)


@every_network
def test_forward(student, reference, rng, rows, sizes, activation):
    """A batch in a small network of ReLUs or sigmoids."""
    given = *network(rng, rows, sizes, activation), activation
    assert_matches(student.deep_forward(*given), reference.deep_forward(*given))


@pytest.mark.situation("there is one example")
def test_forward_of_one_example(student, reference, rng):
    """A batch with a single row."""
    x, weights, biases = network(rng, 5, [3, 6, 4, 2], "sigmoid")
    given = x[:1], weights, biases, "sigmoid"
    assert_matches(student.deep_forward(*given), reference.deep_forward(*given))


@every_network
def test_backward(student, reference, rng, rows, sizes, activation):
    """A batch in a small network of ReLUs or sigmoids."""
    x, weights, biases = network(rng, rows, sizes, activation)
    activations = reference.deep_forward(x, weights, biases, activation)
    given = signed(rng, (rows, sizes[-1])) + 0.3, activations, weights, activation
    assert_matches(student.deep_backward(*given), reference.deep_backward(*given))


@pytest.mark.situation("there is one example")
def test_backward_of_one_example(student, reference, rng):
    """A batch with a single row."""
    x, weights, biases = network(rng, 5, [3, 6, 4, 2], "sigmoid")
    activations = reference.deep_forward(x[:1], weights, biases, "sigmoid")
    given = signed(rng, (1, 2)), activations, weights, "sigmoid"
    assert_matches(student.deep_backward(*given), reference.deep_backward(*given))


@pytest.mark.parametrize(
    ("shape", "step"),
    [
        pytest.param((3,), 0.375, id="vector"),
        pytest.param((4,), 0.0625, id="small step"),
        pytest.param(
            (2, 3),
            0.25,
            id="matrix",
            marks=[pytest.mark.situation("`w` has more than one axis"), pytest.mark.weight(0.5)],
        ),
        pytest.param(
            (2, 2, 3),
            0.625,
            id="kernels",
            marks=[pytest.mark.situation("`w` has more than one axis"), pytest.mark.weight(0.5)],
        ),
    ],
)
def test_numerical_gradient(student, reference, rng, shape, step):
    """A cubic function whose entries interact, with steps from small to large."""
    # Multiples of 1/64 add exactly, so an answer that moves an entry and moves it back passes.
    w, c = np.round(64 * signed(rng, shape)) / 64, 3 * signed(rng, shape)

    def differences(side):
        # The cubes reveal the step, and the squared sum reveals any entry that is left moved.
        source = "lambda w: (c * w**3).sum() + (c * w).sum()**2 / 8"
        return side.numerical_gradient(formula(side, source, c=c), w, step)

    assert_matches(differences(student), differences(reference))


@pytest.mark.parametrize(
    ("rows", "inputs", "features", "outputs", "tests", "alpha"),
    [
        pytest.param(7, 3, 5, 2, 4, 0.4, id="many examples"),
        pytest.param(
            4,
            2,
            7,
            3,
            5,
            3.0,
            id="many features",
            marks=pytest.mark.situation("there are more features than examples"),
        ),
        pytest.param(4, 4, 4, 4, 4, 2.0, id="equal sizes"),
        pytest.param(
            7, 2, 5, 1, 3, 6.0, id="one target", marks=pytest.mark.situation("there is one target")
        ),
    ],
)
def test_random_features(student, reference, rng, rows, inputs, features, outputs, tests, alpha):
    """Training inputs and test inputs, for which some features are on and some are off."""
    x_train, x_test = signed(rng, (rows, inputs)), signed(rng, (tests, inputs))
    x_test[1] = -x_test[0]  # so that some test features are on and some are off
    w, b = signed(rng, (inputs, features)), signed(rng, (features,)) / 2
    given = x_train, signed(rng, (rows, outputs)) + 0.3, x_test, w, b, alpha * rng.uniform(0.8, 1.2)
    assert_matches(student.random_feature_scores(*given), reference.random_feature_scores(*given))
