"""Loops, the clamp form of the cross-entropy, a ModuleDict, and numpy's random numbers."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn


def reparameterise(mu: Tensor, logvar: Tensor, noise: Tensor) -> Tensor:
    return noise * np.e ** (0.5 * logvar) + mu


def kl_to_prior(mu: Tensor, logvar: Tensor) -> Tensor:
    total = torch.zeros(len(mu))
    for k in range(mu.shape[1]):
        total -= 0.5 * (1 + logvar[:, k] - mu[:, k].pow(2) - logvar[:, k].exp())
    return total


def negative_elbo(logits: Tensor, x: Tensor, mu: Tensor, logvar: Tensor, beta: float) -> Tensor:
    pixels = logits.clamp(min=0) - logits * x + torch.log1p(torch.exp(-logits.abs()))
    return (pixels.mean(0).sum() + beta * kl_to_prior(mu, logvar).mean()).reshape(1)


class ConditionalVAE(nn.Module):
    def __init__(self, n_inputs: int, n_classes: int, n_hidden: int, n_code: int) -> None:
        super().__init__()
        print("classes:", n_classes)
        self.classes = n_classes
        self.halves = nn.ModuleDict()
        for name, reads, gives in (("down", n_inputs, 2 * n_code), ("up", n_code, n_inputs)):
            self.halves[name] = nn.Sequential(
                nn.Linear(reads + n_classes, n_hidden), nn.ReLU(True), nn.Linear(n_hidden, gives)
            )

    def run(self, half: str, rows: Tensor, labels: Tensor) -> Tensor:
        y = torch.zeros(len(rows), self.classes).scatter_(1, labels[:, None], 1.0)
        return self.halves[half](torch.cat((rows, y), -1))

    def encode(self, x: Tensor, labels: Tensor) -> tuple[Tensor, ...]:
        return self.run("down", x, labels).view(len(x), 2, -1).unbind(1)

    def decode(self, z: Tensor, labels: Tensor) -> Tensor:
        return self.run("up", z, labels)

    def forward(self, x: Tensor, labels: Tensor, noise: Tensor) -> tuple[Tensor, ...]:
        mu, logvar = self.encode(x, labels)
        return self.decode(mu + (logvar / 2).exp() * noise, labels), mu, logvar


def sample_from_prior(
    decoder: Callable[[Tensor], Tensor], n_samples: int, n_code: int
) -> np.ndarray:
    codes = torch.tensor(np.random.normal(size=(n_samples, n_code)), dtype=torch.float32)
    return 1 / (1 + np.exp(-decoder(codes).detach().numpy()))
