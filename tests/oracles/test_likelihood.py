import itertools

import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge
from torch.distributions import Categorical, Laplace, Normal

from tests.oracles.references import reference_of

likelihood = reference_of("likelihood")


def surprise(distribution, values):
    return pytest.approx(-distribution.log_prob(torch.tensor(values)).sum().item())


def test_likelihoods_and_priors_agree_with_torch():
    rng = np.random.default_rng(0)
    (y, mean), w = rng.normal(size=(2, 6)), rng.normal(size=(3, 4))
    probs, labels = rng.dirichlet(np.ones(4), 6), rng.integers(4, size=6)

    assert likelihood.gaussian_nll(y, mean, 0.7) == surprise(Normal(torch.tensor(mean), 0.7), y)
    classes = Categorical(torch.tensor(probs))
    assert likelihood.categorical_nll(probs, labels) == surprise(classes, labels)
    assert likelihood.negative_log_prior(w, "gaussian", 1.5) == surprise(Normal(0, 1.5), w)
    assert likelihood.negative_log_prior(w, "laplace", 1.5) == surprise(Laplace(0, 1.5), w)


@pytest.mark.parametrize("shape", [(9, 3), (2, 5)])
def test_map_weights_are_ridge_regression_and_the_peak_of_the_posterior(shape):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=shape), rng.normal(size=shape[0])
    found = likelihood.map_weights(x, y, 1.5, 0.5)
    w = torch.tensor(found, requires_grad=True)
    noise, prior = Normal(torch.tensor(x) @ w, 1.5), Normal(0, 0.5)
    (noise.log_prob(torch.tensor(y)).sum() + prior.log_prob(w).sum()).backward()

    np.testing.assert_allclose(found, Ridge(alpha=9, fit_intercept=False).fit(x, y).coef_)
    np.testing.assert_allclose(w.grad, 0, atol=1e-10)


@pytest.mark.parametrize("b", [None, 0, 3])
def test_cause_posterior_agrees_with_counting_samples(b):
    rng = np.random.default_rng(2)
    prior_a, prior_b = np.array([0.5, 0.3, 0.2]), np.array([0.4, 0.1, 0.2, 0.3])
    table = rng.dirichlet(np.ones(2), (3, 4))
    first, second = rng.choice(3, 200_000, p=prior_a), rng.choice(4, 200_000, p=prior_b)
    kept = rng.random(200_000) < table[first, second, 1]
    if b is not None:
        kept &= second == b

    found = likelihood.cause_posterior(prior_a, prior_b, table, 1, b)

    np.testing.assert_allclose(found, np.bincount(first[kept]) / kept.sum(), atol=0.01)


def test_hmm_agrees_with_adding_up_every_path():
    rng = np.random.default_rng(3)
    initial, transition = rng.dirichlet(np.ones(3)), rng.dirichlet(np.ones(3), 3)
    emission, observations = rng.dirichlet(np.ones(4), 3), np.array([3, 0, 2, 2, 1])

    filtered, log_likelihood = likelihood.hmm_forward(initial, transition, emission, observations)

    for steps in range(1, 6):
        ending_in = np.zeros(3)
        for path in itertools.product(range(3), repeat=steps):
            moves = np.prod([transition[move] for move in itertools.pairwise(path)])
            ending_in[path[-1]] += (
                initial[path[0]] * moves * emission[path, observations[:steps]].prod()
            )
        np.testing.assert_allclose(filtered[steps - 1], ending_in / ending_in.sum())
    assert log_likelihood == pytest.approx(np.log(ending_in.sum()))
