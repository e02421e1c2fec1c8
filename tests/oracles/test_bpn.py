import runpy
import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from tests.oracles.references import SOLUTIONS, reference_of

bpn = reference_of("bpn")


def arrays(*lists):
    return [np.array(item, dtype=float) for item in lists]


def error(x, t, parameters):
    return np.sum((bpn.bpn_forward(x, *parameters)[1] - t) ** 2) / (2 * len(x))


def assert_all_close(found, expected, atol):
    for one, other in zip(found, expected, strict=True):
        assert_allclose(one, other, rtol=0, atol=atol)


def random_problem():
    rng = np.random.default_rng(0)
    parameters = [rng.normal(size=shape) for shape in ((3, 4), (4,), (4, 2), (2,))]
    return rng.normal(size=(5, 3)), rng.random((5, 2)), parameters


def torch_error(x, t, tensors):
    w, b_hidden, v, b_out = tensors
    y = torch.sigmoid(torch.sigmoid(torch.tensor(x) @ w + b_hidden) @ v + b_out)
    return torch.nn.functional.mse_loss(y, torch.tensor(t), reduction="sum") / (2 * len(x))


def test_sigmoid_agrees_with_torch_and_never_overflows():
    z = np.array([-1e308, -1000, -40, -2, 0, 0.3, 40, 1000, 1e308])
    with np.errstate(over="raise", invalid="raise"):
        assert_allclose(bpn.sigmoid(z), torch.sigmoid(torch.tensor(z)))


def test_gradients_agree_with_autograd():
    x, t, parameters = random_problem()
    tensors = [torch.tensor(item, requires_grad=True) for item in parameters]

    found = bpn.bpn_backward(x, t, *bpn.bpn_forward(x, *parameters), parameters[2])

    assert_all_close(found, torch.autograd.grad(torch_error(x, t, tensors), tensors), 1e-12)


def test_training_is_autograd_on_one_row_at_a_time_and_stops_on_the_whole_error():
    x, t, parameters = random_problem()
    tensors, history = [torch.tensor(item, requires_grad=True) for item in parameters], []
    for _ in range(4):
        for n in range(len(x)):
            found = torch.autograd.grad(torch_error(x[[n]], t[[n]], tensors), tensors)
            tensors = [item - 0.8 * part for item, part in zip(tensors, found, strict=True)]
        history.append((torch_error(x, t, tensors).item(), [item.detach() for item in tensors]))
    second_error = history[1][0]

    for tol, epochs in ((9.0, 1), (second_error + 1e-9, 2), (second_error - 1e-9, 3), (0.0, 4)):
        assert_all_close(
            bpn.bpn_train(x, t, *parameters, 0.8, 4, tol), history[epochs - 1][1], 1e-12
        )


# From the post "A Step by Step Backpropagation Example", which leaves the biases fixed.
X, T, *START = arrays(
    [[0.05, 0.1]],
    [[0.01, 0.99]],
    [[0.15, 0.25], [0.2, 0.3]],
    [0.35, 0.35],
    [[0.4, 0.5], [0.45, 0.55]],
    [0.6, 0.6],
)


def test_the_2_2_2_example():
    activations = [[0.593269992, 0.596884378]], [[0.751365070, 0.772928465]]
    expected = (
        [[0.149780716, 0.249751144], [0.199561432, 0.299502287]],
        [0.345614323, 0.345022873],
        [[0.358916480, 0.511301270], [0.408666186, 0.561370121]],
        [0.530750719, 0.619049118],
    )

    trained = bpn.bpn_train(X, T, *START, 0.5, 1, 0.0)

    assert_all_close(bpn.bpn_forward(X, *START), activations, 1e-9)
    assert error(X, T, START) == pytest.approx(0.298371109, abs=1e-9)
    assert_all_close(trained, expected, 1e-9)
    assert error(X, T, trained) == pytest.approx(0.280471447, abs=1e-9)


def test_the_posts_closing_error_comes_from_updating_the_output_weights_first(monkeypatch):
    monkeypatch.setitem(sys.modules, "reference", bpn)
    hasty = runpy.run_path(str(SOLUTIONS / "bpn" / "mistakes.py"))["output_weights_updated_first"]

    for train, expected in ((bpn.bpn_train, 0.291027774), (hasty, 0.291027924)):
        w, _, v, _ = train(X, T, *START, 0.5, 1, 0.0)
        assert error(X, T, (w, START[1], v, START[3])) == pytest.approx(expected, abs=1e-9)


def test_the_3_2_1_example():
    x, t, *start = arrays(
        [[1, 0, 1]],
        [[1]],
        [[0.2, -0.3], [0.4, 0.1], [-0.5, 0.2]],
        [-0.4, 0.2],
        [[-0.3], [-0.2]],
        [0.1],
    )
    expected = (
        [[0.192148, -0.305888], [0.4, 0.1], [-0.507852, 0.194112]],
        [-0.407852, 0.194112],
        [[-0.260829], [-0.138025]],
        [0.218052],
    )

    z, y = bpn.bpn_forward(x, *start)
    _, db_hidden, _, db_out = bpn.bpn_backward(x, t, z, y, start[2])

    # The textbook's deltas are minus the biases' gradients.
    assert_all_close((y, -db_out, -db_hidden), (0.473889, 0.131169, [-0.008725, -0.006542]), 1e-6)
    assert_all_close(bpn.bpn_train(x, t, *start, 0.9, 1, 0.0), expected, 1e-6)


def test_the_2_2_1_example_of_the_statement():
    x, t, *start = arrays(
        [[0, 1]], [[1]], [[0.6, -0.3], [-0.1, 0.4]], [0.3, 0.5], [[0.4], [0.1]], [-0.2]
    )
    expected = (
        [[0.6, -0.3], [-0.097053, 0.400612]],
        [0.302947, 0.500612],
        [[0.416367], [0.121163]],
        [-0.170233],
    )

    assert_allclose(bpn.bpn_forward(x, *start)[1], 0.522741, atol=1e-6)
    assert_all_close(bpn.bpn_train(x, t, *start, 0.25, 1, 0.0), expected, 1e-6)
