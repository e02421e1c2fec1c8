from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import nn


def reparameterise(mu: torch.Tensor, logvar: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    return mu + torch.exp(logvar / 2) * noise


def kl_to_prior(mu: torch.Tensor, logvar: torch.Tensor) -> torch.Tensor:
    return (mu**2 + torch.exp(logvar) - 1 - logvar).sum(dim=1) / 2


def negative_elbo(
    logits: torch.Tensor, x: torch.Tensor, mu: torch.Tensor, logvar: torch.Tensor, beta: float
) -> torch.Tensor:
    log_likelihood = (x * F.logsigmoid(logits) + (1 - x) * F.logsigmoid(-logits)).sum(dim=1)
    return (beta * kl_to_prior(mu, logvar) - log_likelihood).mean()


class ConditionalVAE(nn.Module):
    def __init__(self, n_inputs: int, n_classes: int, n_hidden: int, n_code: int) -> None:
        super().__init__()
        self.n_classes = n_classes
        self.encoder = nn.Sequential(
            nn.Linear(n_inputs + n_classes, n_hidden), nn.ReLU(), nn.Linear(n_hidden, 2 * n_code)
        )
        self.decoder = nn.Sequential(
            nn.Linear(n_code + n_classes, n_hidden), nn.ReLU(), nn.Linear(n_hidden, n_inputs)
        )

    def labelled(self, rows: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return torch.cat([rows, F.one_hot(labels, self.n_classes)], dim=1)

    def encode(self, x: torch.Tensor, labels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        mu, logvar = self.encoder(self.labelled(x, labels)).chunk(2, dim=1)
        return mu, logvar

    def decode(self, z: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return self.decoder(self.labelled(z, labels))

    def forward(
        self, x: torch.Tensor, labels: torch.Tensor, noise: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        mu, logvar = self.encode(x, labels)
        return self.decode(reparameterise(mu, logvar, noise), labels), mu, logvar


def sample_from_prior(
    decoder: Callable[[torch.Tensor], torch.Tensor], n_samples: int, n_code: int
) -> torch.Tensor:
    return torch.sigmoid(decoder(torch.randn(n_samples, n_code)))
