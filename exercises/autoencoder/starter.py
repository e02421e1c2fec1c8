import torch
from torch import nn


class Autoencoder(nn.Module):
    """Squeezes each row of `n_inputs` pixels through a code of `n_code` numbers."""

    def __init__(self, n_inputs: int, n_hidden: int, n_code: int) -> None:
        """Make the four linear layers."""
        raise NotImplementedError

    def encode(self, x: torch.Tensor) -> torch.Tensor:
        """The codes, of shape (N, n_code)."""
        raise NotImplementedError

    def decode(self, z: torch.Tensor) -> torch.Tensor:
        """The pixels that the codes stand for, of shape (N, n_inputs)."""
        raise NotImplementedError

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """The reconstruction of `x`."""
        raise NotImplementedError


def reconstruction_error(x_hat: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    """The squared error, summed over features and averaged over examples."""
    raise NotImplementedError


def autoencoder_step(model: nn.Module, optimiser: torch.optim.Optimizer, x: torch.Tensor) -> float:
    """Train `model` for one step on the batch `x`. Return the error from before the update."""
    raise NotImplementedError


def pca_reconstruction(x: torch.Tensor, n_code: int) -> torch.Tensor:
    """The rows of `x`, rebuilt from their first `n_code` principal components."""
    raise NotImplementedError


def linear_error_floor(x: torch.Tensor, n_code: int) -> float:
    """The least reconstruction error on `x` of any linear autoencoder with this size of code."""
    raise NotImplementedError
