import numpy as np
import pytest
import torch

from tests.oracles.references import reference_of

l1 = reference_of("l1")


def test_penalty_and_gradient_agree_with_autograd():
    rng = np.random.default_rng(0)
    w, grad = rng.normal(size=(2, 3, 4))
    w[0, 0] = 0
    tensor = torch.tensor(w, requires_grad=True)
    penalty = 0.3 * torch.linalg.vector_norm(tensor, 1)
    (penalty + (tensor * torch.tensor(grad)).sum()).backward()

    assert l1.l1_penalty(w, 0.3) == pytest.approx(penalty.item())
    np.testing.assert_allclose(l1.l1_gradient(w, grad, 0.3), tensor.grad)


def test_soft_threshold_is_the_minimum_found_by_search():
    rng = np.random.default_rng(1)
    w_star, h_diag = rng.uniform(-3, 3, 30), rng.uniform(0.3, 4, 30)
    grid = np.linspace(-3, 3, 6001)[:, None]
    objective = h_diag * (grid - w_star) ** 2 / 2 + 0.9 * abs(grid)

    found = l1.soft_threshold(w_star, h_diag, 0.9)

    np.testing.assert_allclose(found, grid[objective.argmin(axis=0), 0], atol=1e-3)
    assert 0 < np.count_nonzero(found) < 30
