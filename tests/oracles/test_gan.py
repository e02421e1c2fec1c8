import math

import numpy as np
import pytest
import torch
from sklearn.metrics import log_loss, mutual_info_score

from tests.oracles.references import reference_of

gan = reference_of("gan")


def cross_entropy(label, logits):
    return log_loss([label] * len(logits), 1 / (1 + np.exp(-logits.numpy())), labels=[0, 1])


def test_losses_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    real, fake = torch.tensor(rng.normal(1, 2, 7)), torch.tensor(rng.normal(-1, 2, 4))

    both = cross_entropy(1, real) + cross_entropy(0, fake)
    assert gan.discriminator_loss(real, fake).item() == pytest.approx(both)
    assert gan.generator_loss(fake).item() == pytest.approx(cross_entropy(1, fake))
    assert gan.minimax_generator_loss(fake).item() == pytest.approx(-cross_entropy(0, fake))


def test_losses_at_zero_and_at_the_ends_of_the_range():
    zeros, ends = torch.zeros(3), torch.tensor([-200.0, 200.0])
    assert gan.discriminator_loss(zeros, zeros).item() == pytest.approx(math.log(4))
    assert gan.discriminator_loss(ends, ends) == 200
    assert gan.generator_loss(ends) == 100
    assert gan.minimax_generator_loss(ends) == -100


def test_the_optimal_discriminator_is_found_by_search_and_gives_the_divergence():
    p_data, p_g = np.random.default_rng(1).dirichlet(np.full(6, 3), 2)
    grid = np.linspace(0, 1, 2001)[1:-1, None]

    def value(d):
        return p_data * np.log(d) + p_g * np.log(1 - d)

    best = gan.optimal_discriminator(torch.tensor(p_data), torch.tensor(p_g)).numpy()

    np.testing.assert_allclose(best, grid[value(grid).argmax(axis=0), 0], atol=5e-4)
    # The Jensen–Shannon divergence is what a sample tells of which distribution it came from.
    divergence = mutual_info_score(None, None, contingency=np.rint(1e8 * np.array([p_data, p_g])))
    assert value(best).sum() == pytest.approx(2 * divergence - math.log(4))
