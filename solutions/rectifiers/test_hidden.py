import itertools

import numpy as np
import pytest

from autograder.checks import assert_matches, formula


def signed(rng, shape):
    """Away from zero, and both signs are certain to occur."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(0.4, 1.6, shape)


def net_inputs(rng, shape):
    """Of both signs and of very different sizes, with exact zeros among them."""
    pattern = np.resize([1, -1, 0, 0.1, -0.1, 20, -20, 3], shape)
    return pattern * rng.uniform(0.5, 1.5, shape)


any_shape = pytest.mark.parametrize(
    "shape", [(9,), (3, 5), (2, 3, 4)], ids=["vector", "matrix", "images"]
)


@any_shape
def test_relu(student, reference, rng, shape):
    """Negative entries become 0 and the others stay, whatever the shape."""
    z = net_inputs(rng, shape)
    assert_matches(student.relu(z), reference.relu(z))


@any_shape
def test_relu_backward(student, reference, rng, shape):
    """A gradient of either sign passes where the input is positive, and nowhere else."""
    dout = np.resize([1, 1, 1, -1, -1], shape) * rng.uniform(0.5, 3.0, shape)
    z = net_inputs(rng, shape)
    assert_matches(student.relu_backward(dout, z), reference.relu_backward(dout, z))


def test_relu_backward_near_zero(student, reference, rng):
    """A tiny positive input opens the gate fully."""
    dout, z = signed(rng, (6,)), np.array([1e-9, -1e-9, 1e-4, -1e-4, 2.0, -2.0])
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
        (6, [3, 5, 2], "relu"),
        (5, [2, 4, 6, 3], "sigmoid"),
        (7, [4, 6, 5, 8, 3, 2], "relu"),
        (4, [4, 4, 4, 4], "sigmoid"),
        (3, [4, 2], "sigmoid"),
    ],
    ids=["two layers", "three layers", "five layers", "equal widths", "one layer"],
)


@every_network
def test_forward(student, reference, rng, rows, sizes, activation):
    """The list holds the input, each hidden layer's activations, and a linear output."""
    given = *network(rng, rows, sizes, activation), activation
    assert_matches(student.deep_forward(*given), reference.deep_forward(*given))


def test_forward_of_one_example(student, reference, rng):
    """A batch may have a single row."""
    x, weights, biases = network(rng, 5, [3, 6, 4, 2], "sigmoid")
    given = x[:1], weights, biases, "sigmoid"
    assert_matches(student.deep_forward(*given), reference.deep_forward(*given))


@every_network
def test_backward(student, reference, rng, rows, sizes, activation):
    """Every layer's weights and biases get their gradients, first layer first."""
    x, weights, biases = network(rng, rows, sizes, activation)
    activations = reference.deep_forward(x, weights, biases, activation)
    given = signed(rng, (rows, sizes[-1])) + 0.3, activations, weights, activation
    assert_matches(student.deep_backward(*given), reference.deep_backward(*given))


def test_backward_of_one_example(student, reference, rng):
    """A batch may have a single row."""
    x, weights, biases = network(rng, 5, [3, 6, 4, 2], "sigmoid")
    activations = reference.deep_forward(x[:1], weights, biases, "sigmoid")
    given = signed(rng, (1, 2)), activations, weights, "sigmoid"
    assert_matches(student.deep_backward(*given), reference.deep_backward(*given))


@pytest.mark.parametrize(
    ("shape", "step"),
    [((5,), 0.375), ((3, 4), 0.25), ((2, 2, 3), 0.625), ((3, 3), 0.0625)],
    ids=["vector", "matrix", "kernels", "small step"],
)
def test_numerical_gradient(student, reference, rng, shape, step):
    """Each entry is moved by the given step both ways, while the others stay in place."""
    # Multiples of 1/64 add exactly, so an answer that moves an entry and moves it back passes.
    w, c = np.round(64 * signed(rng, shape)) / 64, 3 * signed(rng, shape)

    def differences(side):
        # The cubes reveal the step, and the squared sum reveals any entry that is left moved.
        source = "lambda w: (c * w**3).sum() + (c * w).sum()**2 / 8"
        return side.numerical_gradient(formula(side, source, c=c), w, step)

    assert_matches(differences(student), differences(reference))


@pytest.mark.parametrize(
    ("rows", "inputs", "features", "outputs", "tests", "alpha"),
    [(9, 3, 5, 2, 4, 0.4), (4, 2, 7, 3, 6, 3.0), (4, 4, 4, 4, 4, 2.0), (8, 2, 6, 1, 3, 6.0)],
    ids=["many examples", "many features", "equal sizes", "one target"],
)
def test_random_features(student, reference, rng, rows, inputs, features, outputs, tests, alpha):
    """The top layer is fitted on the training features, and scores the test features."""
    x_train, x_test = signed(rng, (rows, inputs)), signed(rng, (tests, inputs))
    x_test[1] = -x_test[0]  # so that some test features are on and some are off
    w, b = signed(rng, (inputs, features)), signed(rng, (features,)) / 2
    given = x_train, signed(rng, (rows, outputs)) + 0.3, x_test, w, b, alpha * rng.uniform(0.8, 1.2)
    assert_matches(student.random_feature_scores(*given), reference.random_feature_scores(*given))
