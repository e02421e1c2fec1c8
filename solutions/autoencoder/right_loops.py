"""A ModuleList, loops, a closure for the optimiser, and PCA in numpy's double precision."""

import numpy as np
import torch
from torch import nn


class Autoencoder(nn.Module):
    def __init__(self, n_inputs: int, n_hidden: int, n_code: int) -> None:
        super().__init__()
        sizes = [n_inputs, n_hidden, n_code, n_hidden, n_inputs]
        self.layers = nn.ModuleList(nn.Linear(sizes[i], sizes[i + 1]) for i in range(4))
        self.activation = nn.ReLU(inplace=True)
        print("built", sizes)

    def encode(self, x: torch.Tensor) -> torch.Tensor:
        return self.layers[1](self.activation(self.layers[0](x)))

    def decode(self, z: torch.Tensor) -> torch.Tensor:
        return 1 / (1 + torch.exp(-self.layers[3](self.activation(self.layers[2](z)))))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.decode(self.encode(x))


def reconstruction_error(x_hat: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    total = torch.zeros(1)
    for difference in x - x_hat:
        total = total + difference.dot(difference)
    return total / x.shape[0]


def autoencoder_step(model: nn.Module, optimiser: torch.optim.Optimizer, x: torch.Tensor) -> float:
    def closure() -> float:
        for parameter in model.parameters():
            parameter.grad = None
        loss = (model(x) - x).pow(2).sum(1).mean()
        loss.backward()
        return loss.item()

    return optimiser.step(closure)


def pca_reconstruction(x: torch.Tensor, n_code: int) -> np.ndarray:
    data = x.numpy().astype(float)
    left, sizes, right = np.linalg.svd(data - data.mean(0), full_matrices=False)
    return data.mean(0) + sum(sizes[k] * np.outer(left[:, k], right[k]) for k in range(n_code))


def linear_error_floor(x: torch.Tensor, n_code: int) -> float:
    covariance = np.cov(x.numpy(), rowvar=False, bias=True)
    largest = sorted(np.linalg.eigvals(covariance).real, reverse=True)[:n_code]
    return np.trace(covariance) - sum(largest)
