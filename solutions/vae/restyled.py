"""Each known mistake as another student might write it."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from autograder.checks import mistake


@mistake("reparameterise")
def scaled_by_variance(mu, logvar, noise):
    return (torch.diag_embed(torch.exp(logvar)) @ noise[..., None])[..., 0] + mu


@mistake("reparameterise")
def scaled_by_logvar(mu, logvar, noise):
    return torch.addcmul(mu, noise, logvar)


@mistake("reparameterise")
def half_outside(mu, logvar, noise):
    return noise * 0.5 * torch.exp(logvar) + mu


@mistake("reparameterise")
def spread_detached(mu, logvar, noise):
    return mu + noise * torch.exp(0.5 * logvar.data)


@mistake("reparameterise")
def mean_scaled(mu, logvar, noise):
    std = logvar.exp().sqrt()
    return std * mu + std * noise


@mistake("reparameterise")
def exponentiated_in_place(mu, logvar, noise):
    logvar /= 2
    return mu + torch.exp(logvar) * noise


def terms(mu, logvar):
    return -0.5 * (1 + logvar - mu.pow(2) - logvar.exp())


@mistake("kl_to_prior")
def kl_negated(mu, logvar):
    return 0.5 * torch.sum(1 + logvar - mu.pow(2) - logvar.exp(), -1)


@mistake("kl_to_prior")
def read_as_log_std(mu, logvar):
    normal = torch.distributions.Normal
    return torch.distributions.kl_divergence(normal(mu, logvar.exp()), normal(0, 1)).sum(1)


@mistake("kl_to_prior")
def std_for_variance(mu, logvar):
    return -0.5 * (1 + logvar - mu * mu - logvar.exp().sqrt()).sum(-1)


@mistake("kl_to_prior")
def mean_over_code(mu, logvar):
    return terms(mu, logvar).mean(1, keepdim=True)


@mistake("kl_to_prior")
def kl_total(mu, logvar):
    return torch.sum(terms(mu, logvar))


@mistake("kl_to_prior")
def kl_average(mu, logvar):
    return terms(mu, logvar).mean(0).sum()


@mistake("kl_to_prior")
def half_lost(mu, logvar):
    return (mu.square() + torch.expm1(logvar) - logvar).sum(1)


@mistake("kl_to_prior")
def constant_lost(mu, logvar):
    return 0.5 * (mu.square() + logvar.exp() - logvar).sum(1)


def bce(logits, x):
    return F.binary_cross_entropy_with_logits(logits, x, reduction="sum")


@mistake("negative_elbo")
def summed_batch(logits, x, mu, logvar, beta):
    return bce(logits, x) + beta * terms(mu, logvar).sum()


@mistake("negative_elbo")
def mean_over_pixels(logits, x, mu, logvar, beta):
    return nn.BCEWithLogitsLoss()(logits, x) + beta * terms(mu, logvar).sum(1).mean()


@mistake("negative_elbo")
def kl_summed(logits, x, mu, logvar, beta):
    return bce(logits, x) / len(x) + beta * terms(mu, logvar).sum()


@mistake("negative_elbo")
def cross_entropy_summed(logits, x, mu, logvar, beta):
    return (bce(logits, x) + beta * terms(mu, logvar).sum(1)).mean()


@mistake("negative_elbo")
def kl_subtracted(logits, x, mu, logvar, beta):
    return (bce(logits, x) - beta * terms(mu, logvar).sum()) / len(x)


@mistake("negative_elbo")
def bound_returned(logits, x, mu, logvar, beta):
    return (-bce(logits, x) - beta * terms(mu, logvar).sum()) / len(x)


@mistake("negative_elbo")
def beta_ignored(logits, x, mu, logvar, beta):
    return (bce(logits, x) + terms(mu, logvar).sum()) / len(x)


@mistake("negative_elbo")
def log_of_sigmoid(logits, x, mu, logvar, beta):
    pixels = torch.log(1 + torch.exp(logits)) - x * logits
    return (pixels.sum() + beta * terms(mu, logvar).sum()) / len(x)


@mistake("negative_elbo")
def capped_cross_entropy(logits, x, mu, logvar, beta):
    pixels = nn.BCELoss(reduction="sum")(torch.sigmoid(logits), x)
    return (pixels + beta * terms(mu, logvar).sum()) / len(x)


@mistake("negative_elbo")
def double_sigmoid(logits, x, mu, logvar, beta):
    return (bce(torch.sigmoid(logits), x) + beta * terms(mu, logvar).sum()) / len(x)


@mistake("negative_elbo")
def kl_detached(logits, x, mu, logvar, beta):
    return (bce(logits, x) + beta * terms(mu, logvar).sum().item()) / len(x)


class Layered(nn.Module):
    def __init__(self, d, c, h, k):
        super().__init__()
        self.eye = torch.eye(c)
        self.fc3, self.fc4 = nn.Linear(k + c, h), nn.Linear(h, d)
        self.fc1, self.fc2 = nn.Linear(d + c, h), nn.Linear(h, 2 * k)

    def hidden(self, layer, rows, labels):
        return F.relu(layer(torch.hstack([rows, self.eye[labels]])))

    def encode(self, x, labels):
        return self.fc2(self.hidden(self.fc1, x, labels)).chunk(2, -1)

    def decode(self, z, labels):
        return self.fc4(self.hidden(self.fc3, z, labels))

    def draw(self, mu, logvar, noise):
        return mu + noise * logvar.exp().sqrt()

    def forward(self, x, labels, noise):
        mu, logvar = self.encode(x, labels)
        return self.decode(self.draw(mu, logvar, noise), labels), mu, logvar


@mistake("ConditionalVAE")
class decoder_unlabelled(Layered):
    def __init__(self, d, c, h, k):
        super().__init__(d, c, h, k)
        self.fc3 = nn.Linear(k, h)

    def decode(self, z, labels):
        return self.fc4(F.relu(self.fc3(z)))


@mistake("ConditionalVAE")
class encoder_unlabelled(Layered):
    def __init__(self, d, c, h, k):
        super().__init__(d, c, h, k)
        self.fc1 = nn.Linear(d, h)

    def encode(self, x, labels):
        return self.fc2(F.relu(self.fc1(x))).chunk(2, -1)


@mistake("ConditionalVAE")
class two_heads(Layered):
    def __init__(self, d, c, h, k):
        super().__init__(d, c, h, k)
        self.fc2 = nn.ModuleList([nn.Linear(h, k), nn.Linear(h, k)])

    def encode(self, x, labels):
        return [head(self.hidden(self.fc1, x, labels)) for head in self.fc2]


@mistake("ConditionalVAE")
class label_first(Layered):
    def hidden(self, layer, rows, labels):
        return F.relu(layer(torch.hstack([self.eye[labels], rows])))


@mistake("ConditionalVAE")
class decoder_squashed(Layered):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.fc4 = nn.Sequential(self.fc4, nn.Sigmoid())


@mistake("ConditionalVAE")
class mean_decoded(Layered):
    def draw(self, mu, logvar, noise):
        return mu


@mistake("ConditionalVAE")
class no_noise_in_evaluation(Layered):
    def draw(self, mu, logvar, noise):
        return super().draw(mu, logvar, noise) if self.training else mu


@mistake("ConditionalVAE")
class sample_detached(Layered):
    @torch.no_grad()
    def draw(self, mu, logvar, noise):
        return super().draw(mu, logvar, noise)


@mistake("ConditionalVAE")
class rectified_gaussian(Layered):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.fc2 = nn.Sequential(self.fc2, nn.ReLU())


def decoded(decoder, codes):
    return decoder(torch.tensor(codes, dtype=torch.float32)).detach()


@mistake("sample_from_prior")
def logits_returned(decoder, n_samples, n_code):
    return decoded(decoder, np.random.randn(n_samples, n_code))


@mistake("sample_from_prior")
def uniform_codes(decoder, n_samples, n_code):
    return decoded(decoder, np.random.rand(n_samples, n_code)).sigmoid()


@mistake("sample_from_prior")
def narrow_codes(decoder, n_samples, n_code):
    return decoded(decoder, np.random.normal(0, 0.5, (n_samples, n_code))).sigmoid()


@mistake("sample_from_prior")
def black_and_white(decoder, n_samples, n_code):
    return decoded(decoder, np.random.randn(n_samples, n_code)) > 0


@mistake("sample_from_prior")
def one_code(decoder, n_samples, n_code):
    return decoded(decoder, np.tile(np.random.randn(n_code), (n_samples, 1))).sigmoid()


@mistake("sample_from_prior")
def seeded(decoder, n_samples, n_code):
    return decoded(decoder, np.random.default_rng(42).normal(size=(n_samples, n_code))).sigmoid()
