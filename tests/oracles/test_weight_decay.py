import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from tests.oracles.references import reference_of

decay = reference_of("weight_decay")


def test_penalty_and_step_agree_with_autograd():
    rng = np.random.default_rng(0)
    (w, grad_w), (b, grad_b) = rng.normal(size=(2, 3, 4)), rng.normal(size=(2, 4))
    weights, biases = torch.tensor(w, requires_grad=True), torch.tensor(b, requires_grad=True)
    penalty = 0.7 / 2 * torch.linalg.matrix_norm(weights) ** 2
    (penalty + (weights * torch.tensor(grad_w)).sum() + biases @ torch.tensor(grad_b)).backward()

    new_w, new_b = decay.weight_decay_step(w, b, grad_w, grad_b, 0.3, 0.7)

    assert decay.l2_penalty(w, 0.7) == pytest.approx(penalty.item())
    assert_allclose((w - new_w) / 0.3, weights.grad)
    assert_allclose((b - new_b) / 0.3, biases.grad)


def test_solution_is_ridge_regression():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(9, 4)), rng.normal(size=9)
    w_star = np.linalg.lstsq(x, y, rcond=None)[0]

    ridge = Ridge(alpha=2.5, fit_intercept=False).fit(x, y)

    assert_allclose(decay.l2_solution(x.T @ x, w_star, 2.5), ridge.coef_)


def test_factors_scale_known_eigenvectors():
    q, _ = np.linalg.qr(np.random.default_rng(2).normal(size=(4, 4)))
    h = q @ np.diag([0, 0.5, 2, 8]) @ q.T

    factors = decay.eigen_shrinkage(h, 2.0)

    assert_allclose(factors, [0, 0.2, 0.5, 0.8], atol=1e-12)
    for factor, direction in zip(factors, q.T, strict=True):
        assert_allclose(decay.l2_solution(h, direction, 2.0), factor * direction, atol=1e-12)


def test_the_statements_examples():
    w, b = decay.weight_decay_step(np.array([1, -2]), 3, np.array([0.3, 0.4]), -1, 0.1, 0.5)
    assert_allclose([*w, b], [0.92, -1.94, 3.1])
    assert_allclose(decay.l2_solution(np.array([[2, 1], [1, 2]]), [1, 0], 1), [0.625, 0.125])
