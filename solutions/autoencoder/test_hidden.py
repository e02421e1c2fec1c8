import numpy as np
import pytest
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


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def twins(student, reference, rng, d, h, k):
    """Both models with equal weights, matched by shape. So both hidden biases are the same."""
    nets = student.Autoencoder(d, h, k), reference.Autoencoder(d, h, k)
    theirs, ours = ([np.shape(p) for p in parameters_of(net)] for net in nets)
    assert_matches(
        tuple(sorted(theirs)), tuple(sorted(ours)), label="the sorted list of parameter shapes"
    )
    values = {shape: tensor(rng.normal(0, 0.7, shape)) for shape in ours}
    for net, shapes in zip(nets, (theirs, ours), strict=True):
        set_parameters(net, [values[shape] for shape in shapes])
    return nets


def test_encode(student, reference, rng):
    """The codes of a batch."""
    net, expected = twins(student, reference, rng, 9, 7, 4)
    x = tensor(rng.random((6, 9)))
    assert_matches(net.encode(x), expected.encode(x), label="the result of `encode`")


def test_decode(student, reference, rng):
    """The pixels for a batch of codes of both signs."""
    net, expected = twins(student, reference, rng, 5, 8, 3)
    z = tensor(rng.normal(size=(6, 3)))
    assert_matches(net.decode(z), expected.decode(z), label="the result of `decode`")


def test_forward(student, reference, rng):
    """Calling the model on a batch, and on one example in evaluation mode."""
    net, expected = twins(student, reference, rng, 4, 7, 6)
    x = tensor(rng.random((5, 4)))
    assert_matches(net(x), expected(x), label="the result of `forward`")
    net.eval()
    assert_matches(net(x[:1]), expected(x[:1]), label="the result for one example")


def test_gradients_reach_every_layer(student, reference, rng):
    """The gradient of a reconstruction, for every weight and bias."""
    net, expected = twins(student, reference, rng, 5, 9, 3)
    x, upstream = tensor(rng.random((4, 5))), tensor(rng.normal(size=(4, 5)))

    def gradients(model):
        model.kept(x).backward(upstream)
        found = gradients_of(model)
        shapes = sorted({np.shape(g) for g in found})
        return [sum(g for g in found if np.shape(g) == shape) for shape in shapes]

    assert_matches(gradients(net), gradients(expected), label="the parameters' gradients")


@pytest.mark.parametrize(
    ("shape", "spread"),
    [
        pytest.param((2, 5), 0.3, id="wide"),
        pytest.param((3, 2), 20, id="tall"),
        pytest.param((1, 4), 2, id="single", marks=pytest.mark.situation("there is one example")),
    ],
)
def test_error(student, reference, rng, shape, spread):
    """The error for small or large differences of both signs."""
    x_hat, x = tensor(rng.normal(0, spread, (2, *shape)))
    assert_matches(student.reconstruction_error(x_hat, x), reference.reconstruction_error(x_hat, x))


def test_error_gradient(student, reference, rng):
    """The error's gradient for `x_hat`."""
    x_hat, x = tensor(rng.random((2, 4, 3)))
    assert_matches(
        student.reconstruction_error.gradient(x_hat, x),
        reference.reconstruction_error.gradient(x_hat, x),
        label="the gradient for `x_hat`",
    )


def compare_training(student, reference, rng, batch_sizes, *, errors=False, **settings):
    model = nn.Sequential(nn.Linear(5, 2), nn.Tanh(), nn.Linear(2, 5))
    batches = [tensor(rng.uniform(0.5, 1.5, (size, 5))) for size in batch_sizes]

    def trained(side):
        net = keep(side, model)
        optimiser = build(side, "torch.optim.SGD", net.parameters(), **settings)
        return tuple(side.autoencoder_step(net, optimiser, x) for x in batches), parameters_of(net)

    found, expected = trained(student), trained(reference)
    assert_matches(found[1], expected[1], label="the weights after training")
    if errors:
        assert_matches(found[0], expected[0], label="the errors that the steps returned")


def test_one_step(student, reference, rng):
    """The weights after one step of plain SGD."""
    compare_training(student, reference, rng, [3], lr=rng.uniform(0.2, 0.4))


@pytest.mark.situation("a step follows an earlier one")
def test_two_steps(student, reference, rng):
    """The weights and the returned errors over two steps, with momentum."""
    rate = rng.uniform(0.05, 0.1)
    compare_training(student, reference, rng, [4, 2], errors=True, lr=rate, momentum=0.8)


def test_the_optimiser_makes_the_update(student, reference, rng):
    """The weights after a step on one example, by an optimiser with weight decay."""
    compare_training(student, reference, rng, [1], lr=0.08, weight_decay=0.3)


def test_returned_error(student, reference, rng):
    """The weights after one step, and the error that it returns."""
    compare_training(student, reference, rng, [4], errors=True, lr=rng.uniform(0.05, 0.1))


def cloud(rng, n, d):
    """Off-centre and tilted, with well separated variances along its principal directions."""
    rank = min(n - 1, d)
    scores = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, rank))])).Q[:, 1:]
    directions = np.linalg.qr(rng.normal(size=(d, rank))).Q
    spreads = rng.uniform(3, 5) * 0.7 ** np.arange(rank)
    return tensor(scores * spreads @ directions.T + rng.uniform(1, 3, d))


CLOUDS = pytest.mark.parametrize(
    ("n", "d", "n_code"),
    [
        pytest.param(7, 5, 2, id="plane"),
        pytest.param(6, 4, 3, id="all_but_one"),
        pytest.param(5, 3, 1, id="line", marks=pytest.mark.situation("`n_code` is 1")),
        pytest.param(
            5,
            6,
            2,
            id="few_examples",
            marks=pytest.mark.situation("there are fewer examples than features"),
        ),
    ],
)


@CLOUDS
def test_pca(student, reference, rng, n, d, n_code):
    """The reconstruction of a tilted cloud of points, away from the origin."""
    x = cloud(rng, n, d)
    assert_matches(student.pca_reconstruction(x, n_code), reference.pca_reconstruction(x, n_code))


@CLOUDS
def test_floor(student, reference, rng, n, d, n_code):
    """The floor for a tilted cloud of points, away from the origin."""
    x = cloud(rng, n, d)
    assert_matches(student.linear_error_floor(x, n_code), reference.linear_error_floor(x, n_code))
