"""Separate layers made decoder first, functional activations, and gradients cleared last."""

import torch
import torch.nn.functional as F
from torch import nn


class Autoencoder(nn.Module):
    def __init__(self, n_inputs: int, n_hidden: int, n_code: int) -> None:
        super().__init__()
        self.out = nn.Linear(n_hidden, n_inputs)
        self.up = nn.Linear(n_code, n_hidden)
        self.down = nn.Linear(n_inputs, n_hidden)
        self.code = nn.Linear(n_hidden, n_code)
        nn.init.zeros_(self.code.bias)

    def encode(self, x: torch.Tensor) -> torch.Tensor:
        return self.code(F.relu(self.down(x.view(x.size(0), -1))))

    def decode(self, z: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(self.out(self.up(z).clamp(min=0)))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        z = self.encode(x)
        return self.decode(z)


def reconstruction_error(x_hat: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    return F.mse_loss(x_hat, x) * x.shape[1]


def autoencoder_step(
    model: nn.Module, optimiser: torch.optim.Optimizer, x: torch.Tensor
) -> torch.Tensor:
    model.train()
    loss = reconstruction_error(x_hat=model(x), x=x)
    loss.backward()
    optimiser.step()
    model.zero_grad(set_to_none=False)
    return loss.detach()


def pca_reconstruction(x: torch.Tensor, n_code: int) -> torch.Tensor:
    mean = x.mean(0, keepdim=True)
    _, vectors = torch.linalg.eigh(torch.cov(x.T))
    kept = vectors[:, -n_code:]
    return (x - mean) @ (kept @ kept.T) + mean


def linear_error_floor(x: torch.Tensor, n_code: int) -> torch.Tensor:
    return reconstruction_error(pca_reconstruction(x, n_code), x)
