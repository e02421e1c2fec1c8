import numpy as np
import pytest
import torch
from scipy import stats
from torch.distributions import Bernoulli, Normal, kl_divergence

from tests.oracles.references import reference_of

vae = reference_of("vae")
MU, LOGVAR, NOISE = torch.tensor(np.random.default_rng(0).normal(size=(3, 4, 2)))


def test_codes_have_the_same_quantile_as_their_noise():
    expected = stats.norm.ppf(stats.norm.cdf(NOISE), MU, np.sqrt(np.exp(LOGVAR.numpy())))
    np.testing.assert_allclose(vae.reparameterise(MU, LOGVAR, NOISE), expected)


def test_kl_agrees_with_torch_and_with_known_values():
    expected = kl_divergence(Normal(MU, LOGVAR.exp().sqrt()), Normal(0, 1)).sum(1)
    np.testing.assert_allclose(vae.kl_to_prior(MU, LOGVAR), expected)

    mu, variance = torch.tensor([[0.0, 1, 0, 1], [1, 1, 4, 4]])[..., None]
    known = [0, 0.5, 0.806852819, 1.306852819]
    np.testing.assert_allclose(vae.kl_to_prior(mu, variance.log()), known, atol=1e-6)


@pytest.mark.parametrize("scale", [1, 200])
def test_loss_agrees_with_torch_distributions(scale):
    torch.manual_seed(0)
    logits, x = scale * torch.randn(4, 5).double(), torch.randint(2, (4, 5)).double()
    likelihood = Bernoulli(logits=logits).log_prob(x).sum()
    kl = kl_divergence(Normal(MU, LOGVAR.exp().sqrt()), Normal(0, 1)).sum()

    found = vae.negative_elbo(logits, x, MU, LOGVAR, 0.3)

    assert found.item() == pytest.approx((0.3 * kl - likelihood).item() / 4)


def test_the_bound_lies_just_below_the_evidence_found_by_quadrature():
    noise = torch.tensor(stats.norm.ppf((np.arange(4000) + 0.5) / 4000))[:, None]
    weight, x = torch.tensor([1.0, -0.5, 0.8]), torch.tensor([1.0, 0.0, 1.0]).expand(4000, 3)
    evidence = Bernoulli(logits=noise * weight).log_prob(x.double()).sum(1).exp().mean().log()
    mu, logvar = torch.full_like(noise, 0.8), torch.full_like(noise, -0.33)
    logits = vae.reparameterise(mu, logvar, noise) * weight

    bound = -vae.negative_elbo(logits, x, mu, logvar, 1.0)

    assert evidence - 0.01 < bound < evidence


def test_network_agrees_with_numpy():
    torch.manual_seed(0)
    model = vae.ConditionalVAE(5, 3, 7, 2).double()
    x, labels = torch.rand(4, 5).double(), torch.tensor([1, 0, 1, 2])
    w1, b1, w2, b2, w3, b3, w4, b4 = (p.detach().numpy() for p in model.parameters())
    # A one-hot label picks a column of the weights, and so acts as a bias of its own.
    both = np.maximum(x.numpy() @ w1[:, :5].T + w1.T[5 + labels] + b1, 0) @ w2.T + b2
    mu, logvar = both[:, :2], both[:, 2:]
    z = mu + np.sqrt(np.exp(logvar)) * NOISE.numpy()
    logits = np.maximum(z @ w3[:, :2].T + w3.T[2 + labels] + b3, 0) @ w4.T + b4

    for found, expected in zip(model(x, labels, NOISE), (logits, mu, logvar), strict=True):
        np.testing.assert_allclose(found.detach(), expected)


def test_samples_are_sigmoids_of_decoded_normal_codes():
    torch.manual_seed(0)
    pixels = vae.sample_from_prior(lambda z: 1 + z.sum(1, keepdim=True), 3000, 4)

    assert pixels.shape == (3000, 1)
    assert stats.kstest(pixels.logit().ravel(), stats.norm(1, 2).cdf).statistic < 0.04
