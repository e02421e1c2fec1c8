import numpy as np
import torch
from torch import nn

from autograder.checks import (
    assert_matches,
    build,
    gradients_of,
    keep,
    parameters_of,
    set_parameters,
)

# The statement's example, by shape. Both hidden layers get the same bias.
WEIGHTS = {
    (2, 3): [[1.0, -1.0, 0.0], [0.0, 1.0, 1.0]],
    (1, 2): [[1.0, -2.0]],
    (2, 1): [[1.0], [-1.0]],
    (3, 2): [[1.0, 2.0], [-1.0, 0.0], [2.0, -1.0]],
    (2,): [0.5, -0.5],
    (1,): [1.0],
    (3,): [-1.0, 0.0, 0.5],
}
CROSS = [[3.0, 5.0], [-1.0, 5.0], [1.0, 6.0], [1.0, 4.0]]
TILTED = [[3.0, 4.0, 2.0], [-1.0, 0.0, 2.0], [2.0, 1.0, 2.5], [0.0, 3.0, 2.5], [1.0, 2.0, 1.0]]


def example_model(student):
    net = student.Autoencoder(3, 2, 1)
    shapes = [np.shape(parameter) for parameter in parameters_of(net)]
    expected = ((1,), (1, 2), (2,), (2,), (2, 1), (2, 3), (3,), (3, 2))
    assert_matches(tuple(sorted(shapes)), expected, label="the sorted list of parameter shapes")
    set_parameters(net, [WEIGHTS[shape] for shape in shapes])
    return net


def test_encode_example(student):
    """The codes of the statement's example and of a second input."""
    x = torch.tensor([[0.0, 1.0, 1.0], [1.0, 0.0, 0.25]])
    assert_matches(
        example_model(student).encode(x), [[-2.0], [2.5]], label="the result of `encode`"
    )


def test_decode_example(student):
    """The pixels for the statement's code and for a second one."""
    z = torch.tensor([[-2.0], [0.5]])
    expected = [[0.8808, 0.5, 0.26894], [0.5, 0.26894, 0.92414]]
    assert_matches(example_model(student).decode(z), expected, label="the result of `decode`")


def test_forward_example(student):
    """The reconstruction of the statement's example."""
    x = torch.tensor([[0.0, 1.0, 1.0]])
    expected = [[0.8808, 0.5, 0.26894]]
    assert_matches(example_model(student)(x), expected, label="the result of `forward`")


def test_gradient_crosses_the_code(student):
    """The gradient of a reconstruction for the model's input."""
    gradient = example_model(student).gradient(torch.tensor([[0.0, 1.0, 0.5]]))
    assert_matches(gradient, [[0.0, 0.5, 0.5]], label="the gradient of the pixels' sum for `x`")


def test_gradients_reach_every_layer(student):
    """The statement's example, and which of the four layers get a gradient from it."""
    net, x = example_model(student), torch.tensor([[0.0, 1.0, 1.0]])
    assert_matches(net(x), [[0.8808, 0.5, 0.26894]], label="the result of `forward`")
    net.kept(x).sum.kept().backward()
    reached = {np.shape(gradient): bool(np.any(gradient)) for gradient in gradients_of(net)}
    found = [reached[shape] for shape in WEIGHTS if len(shape) == 2]
    assert_matches(found, [True] * 4, label="whether each layer gets a gradient")


def test_error_example(student):
    """The error of the statement's example."""
    x_hat = torch.tensor([[2.0, 1.0, -1.0], [0.0, 4.0, 2.0]])
    x = torch.tensor([[1.0, 1.0, 1.0], [0.0, 1.0, 2.0]])
    assert_matches(student.reconstruction_error(x_hat, x), 7.0)


def test_error_gradient(student):
    """The gradient of the error of four examples."""
    x_hat = torch.tensor([[1.0, 2.0], [3.0, -1.0], [0.5, 4.0], [-2.0, 1.0]])
    gradient = student.reconstruction_error.gradient(x_hat, torch.zeros(4, 2))
    expected = [[0.5, 1.0], [1.5, -0.5], [0.25, 2.0], [-1.0, 0.5]]
    assert_matches(gradient, expected, label="the gradient for `x_hat`")


def train(student, weight, batches, **settings):
    """The weight of a linear layer after SGD on each batch, and what the last step returned."""
    model = nn.Linear(len(weight), len(weight), bias=False)
    model.weight = nn.Parameter(torch.tensor(weight))
    net = keep(student, model)
    optimiser = build(student, "torch.optim.SGD", net.parameters(), **settings)
    errors = [student.autoencoder_step(net, optimiser, torch.tensor(x)) for x in batches]
    return parameters_of(net)[0], errors[-1]


def test_step_example(student):
    """One step on the statement's example."""
    weight, error = train(student, [[0.5]], [[[2.0]]], lr=0.1)
    assert_matches(weight, 0.9, label="the weight after the step")
    assert_matches(error, 1.0)


def test_two_steps(student):
    """Two steps on batches of three examples with two features."""
    x = [[1.0, 2.0], [0.0, 1.0], [2.0, 1.0]]
    weight, _ = train(student, [[0.5, 0.0], [1.0, 0.0]], [x, x], lr=0.15)
    assert_matches(weight, [[0.795, 0.18], [0.77, 0.32]], label="the weight matrix after two steps")


def test_momentum(student):
    """Two steps by an optimiser with momentum."""
    weight, _ = train(student, [[0.5]], [[[2.0]], [[1.0]]], lr=0.1, momentum=0.5)
    assert_matches(weight, 1.12, label="the weight after two steps")


def test_pca_example(student):
    """The statement's four points, on a line."""
    expected = [[3.0, 5.0], [-1.0, 5.0], [1.0, 5.0], [1.0, 5.0]]
    assert_matches(student.pca_reconstruction(torch.tensor(CROSS), 1), expected)


def test_pca_of_tilted_points(student):
    """Five points in space, on a plane that is not along the axes."""
    expected = [
        [3.0, 4.0, 2.0],
        [-1.0, 0.0, 2.0],
        [2.0, 1.0, 2.0],
        [0.0, 3.0, 2.0],
        [1.0, 2.0, 2.0],
    ]
    assert_matches(student.pca_reconstruction(torch.tensor(TILTED), 2), expected)


def test_floor_example(student):
    """The floor for the statement's four points."""
    assert_matches(student.linear_error_floor(torch.tensor(CROSS), 1), 0.5)


def test_floor_of_tilted_points(student):
    """Five points in space, with a code of one number."""
    assert_matches(student.linear_error_floor(torch.tensor(TILTED), 1), 1.1)
