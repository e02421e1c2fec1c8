import itertools

import numpy as np
import pytest
import torch
from torch import nn

from tests.oracles.references import reference_of

fgsm = reference_of("fgsm")


def mean_loss(model, x, y):
    """Cross-entropy in numpy, with no autograd."""
    odds = np.exp(model(x).numpy(force=True))
    return -np.log(odds[range(len(y)), y] / odds.sum(axis=1)).mean()


def test_input_gradient_agrees_with_finite_differences():
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 3)).double()
    x, y = torch.rand(3, 4).double(), torch.tensor([2, 0, 1])
    nudges = 1e-6 * torch.eye(12).double().reshape(12, 3, 4)
    slopes = [(mean_loss(model, x + d, y) - mean_loss(model, x - d, y)) / 2e-6 for d in nudges]

    np.testing.assert_allclose(fgsm.input_gradient(model, x, y).flatten(), slopes, atol=1e-8)


@pytest.mark.parametrize(("attack", "best"), [(fgsm.fgsm, max), (fgsm.targeted_fgsm, min)])
def test_against_a_linear_model_the_step_is_the_best_corner_of_the_box(attack, best):
    torch.manual_seed(1)
    model, y = nn.Linear(6, 2), torch.tensor([1])
    x = torch.tensor([[0.0, 0.05, 0.4, 0.6, 0.95, 1.0]])
    sides = [(max(pixel - 0.2, 0), min(pixel + 0.2, 1)) for pixel in x[0].tolist()]
    corners = [torch.tensor([corner]) for corner in itertools.product(*sides)]

    expected = best(corners, key=lambda corner: mean_loss(model, corner, y))

    torch.testing.assert_close(attack(model, x, y, 0.2), expected)
