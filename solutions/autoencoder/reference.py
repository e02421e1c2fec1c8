import torch
from torch import nn


class Autoencoder(nn.Module):
    def __init__(self, n_inputs: int, n_hidden: int, n_code: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Linear(n_inputs, n_hidden), nn.ReLU(), nn.Linear(n_hidden, n_code)
        )
        self.decoder = nn.Sequential(
            nn.Linear(n_code, n_hidden), nn.ReLU(), nn.Linear(n_hidden, n_inputs), nn.Sigmoid()
        )

    def encode(self, x: torch.Tensor) -> torch.Tensor:
        return self.encoder(x)

    def decode(self, z: torch.Tensor) -> torch.Tensor:
        return self.decoder(z)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.decode(self.encode(x))


def reconstruction_error(x_hat: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    return ((x_hat - x) ** 2).sum() / len(x)


def autoencoder_step(model: nn.Module, optimiser: torch.optim.Optimizer, x: torch.Tensor) -> float:
    optimiser.zero_grad()
    error = reconstruction_error(model(x), x)
    error.backward()
    optimiser.step()
    return error.item()


def pca_reconstruction(x: torch.Tensor, n_code: int) -> torch.Tensor:
    mean = x.mean(dim=0)
    # The rows of Vh are the covariance's eigenvectors, from the largest eigenvalue down.
    u = torch.linalg.svd(x - mean, full_matrices=False).Vh[:n_code].T
    return mean + (x - mean) @ u @ u.T


def linear_error_floor(x: torch.Tensor, n_code: int) -> float:
    centred = x - x.mean(dim=0)
    ascending = torch.linalg.eigvalsh(centred.T @ centred / len(x))
    return float(ascending[:-n_code].sum())
