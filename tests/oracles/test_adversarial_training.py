"""The networks here are linear, so every gradient can be worked out in numpy, with no autograd."""

import numpy as np
import pytest
import torch
from torch import nn

from tests.oracles.references import reference_of

training = reference_of("adversarial_training")


def linear(weights):
    layer = nn.Linear(*weights.shape[::-1], bias=False)
    layer.weight.data = torch.tensor(weights)
    return layer


def sgd(model, lr):
    return torch.optim.SGD(model.parameters(), lr=lr)


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def softmax_regression(w, x, y):
    """The mean loss, and its gradients for the weights and for the input."""
    p = np.exp(x @ w.T)
    p /= p.sum(axis=1, keepdims=True)
    delta = (p - np.eye(len(w))[y]) / len(x)
    return -np.log(p[range(len(y)), y]).mean(), delta.T @ x, delta @ w


def test_attack_and_steps_agree_with_softmax_regression_by_hand():
    rng = np.random.default_rng(0)
    w, x, y = rng.normal(size=(3, 4)), rng.random((6, 4)), rng.integers(3, size=6)
    model, data = linear(w), (torch.tensor(x), torch.tensor(y))
    optimiser = sgd(model, 0.5)
    for _ in range(3):
        clean, clean_slope, for_input = softmax_regression(w, x, y)
        images = np.clip(x + 0.2 * np.sign(for_input), 0, 1)
        attacked, attacked_slope, _ = softmax_regression(w, images, y)
        w = w - 0.5 * (0.3 * clean_slope + 0.7 * attacked_slope)

        np.testing.assert_allclose(training.adversarial_batch(model, *data, 0.2), images)
        loss = training.adversarial_step(model, optimiser, *data, 0.2, 0.3)

        assert loss == pytest.approx(0.3 * clean + 0.7 * attacked)
        np.testing.assert_allclose(model.weight.detach(), w)


def test_robust_accuracy_counts_margins_beyond_eps_times_the_l1_norm():
    rng = np.random.default_rng(1)
    w, x, y = (
        np.array([1, -2, 0.5, 0.5]),
        rng.uniform(0.1, 0.9, (200, 4)),
        rng.integers(2, size=200),
    )
    model = nn.Sequential(nn.Dropout(0.5), linear(np.array([0 * w, w])))

    found = training.robust_accuracy(model, torch.tensor(x), torch.tensor(y), 0.05)

    assert found == np.mean((2 * y - 1) * (x @ w) > 0.05 * abs(w).sum())
    assert model.training


def test_both_steps_in_turn_agree_with_a_linear_gan_by_hand():
    rng = np.random.default_rng(2)
    g, d = rng.normal(size=(3, 2)), rng.normal(size=3)
    data = rng.normal(size=(3, 5, 3)), rng.normal(size=(3, 4, 2)), rng.normal(size=(3, 6, 2))
    nets, losses = (linear(g), linear(d[None])), []
    for real, d_noise, g_noise in zip(*data, strict=True):
        fakes = d_noise @ g.T
        on_real, on_fakes = sigmoid(real @ d), sigmoid(fakes @ d)
        d = d - 0.2 * ((on_real - 1) @ real / 5 + on_fakes @ fakes / 4)
        fooled = sigmoid(g_noise @ g.T @ d)
        g = g - 0.4 * np.outer(d, (fooled - 1) @ g_noise / 6)
        losses.append(
            [-np.log(on_real).mean() - np.log(1 - on_fakes).mean(), -np.log(fooled).mean()]
        )

    found = training.gan_rounds(
        *nets, sgd(nets[0], 0.4), sgd(nets[1], 0.2), *map(torch.tensor, data)
    )

    np.testing.assert_allclose(found, np.transpose(losses))
    np.testing.assert_allclose(nets[0].weight.detach(), g)
    np.testing.assert_allclose(nets[1].weight.detach()[0], d)
