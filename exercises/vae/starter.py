from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import nn


def reparameterise(mu: torch.Tensor, logvar: torch.Tensor, noise: torch.Tensor) -> torch.Tensor:
    """Codes with this mean and log-variance, made from standard normal `noise`."""
    raise NotImplementedError


def kl_to_prior(mu: torch.Tensor, logvar: torch.Tensor) -> torch.Tensor:
    """Each example's KL divergence from the standard normal prior, of shape (N,)."""
    raise NotImplementedError


def negative_elbo(
    logits: torch.Tensor, x: torch.Tensor, mu: torch.Tensor, logvar: torch.Tensor, beta: float
) -> torch.Tensor:
    """The cross-entropy of the pixels plus `beta` times the KL, averaged over the examples."""
    raise NotImplementedError


class ConditionalVAE(nn.Module):
    """A VAE whose encoder and decoder are both told the label."""

    def __init__(self, n_inputs: int, n_classes: int, n_hidden: int, n_code: int) -> None:
        """Make the four linear layers."""
        raise NotImplementedError

    def encode(self, x: torch.Tensor, labels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(mu, logvar), each of shape (N, n_code)."""
        raise NotImplementedError

    def decode(self, z: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        """The pixels' logits, of shape (N, n_inputs)."""
        raise NotImplementedError

    def forward(
        self, x: torch.Tensor, labels: torch.Tensor, noise: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """(logits, mu, logvar), where the logits are those of the code that `noise` picks."""
        raise NotImplementedError


def sample_from_prior(
    decoder: Callable[[torch.Tensor], torch.Tensor], n_samples: int, n_code: int
) -> torch.Tensor:
    """The pixel probabilities of `n_samples` new images, one a row."""
    raise NotImplementedError
