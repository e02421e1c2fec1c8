"""torch's distributions and losses, and separate layers made decoder first."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.distributions import Normal


def reparameterise(mu: Tensor, logvar: Tensor, noise: Tensor) -> Tensor:
    return torch.addcmul(mu, logvar.exp().sqrt(), noise)


def kl_to_prior(mu: Tensor, logvar: Tensor) -> Tensor:
    return 0.5 * (mu.square() + logvar.expm1() - logvar).sum(-1, keepdim=True)


def negative_elbo(logits: Tensor, x: Tensor, mu: Tensor, logvar: Tensor, beta: float) -> Tensor:
    total = F.binary_cross_entropy_with_logits(logits, x, reduction="sum")
    return (total + beta * kl_to_prior(mu, logvar).sum()) / x.size(0)


class ConditionalVAE(nn.Module):
    def __init__(self, n_inputs: int, n_classes: int, n_hidden: int, n_code: int) -> None:
        super().__init__()
        self.k = n_code
        self.register_buffer("eye", torch.eye(n_classes))
        self.fc3 = nn.Linear(n_code + n_classes, n_hidden)
        self.fc4 = nn.Linear(n_hidden, n_inputs)
        self.fc2 = nn.Linear(n_hidden, n_code * 2)
        self.fc1 = nn.Linear(n_inputs + n_classes, n_hidden)

    def encode(self, x: Tensor, labels: Tensor) -> list[Tensor]:
        both = self.fc2(F.relu(self.fc1(torch.hstack((x, self.eye[labels])))))
        return [both[:, : self.k], both[:, self.k :]]

    def decode(self, z: Tensor, labels: Tensor) -> Tensor:
        return self.fc4(torch.relu(self.fc3(torch.hstack((z, self.eye[labels])))))

    def forward(self, x: Tensor, labels: Tensor, noise: Tensor) -> list[Tensor]:
        mu, logvar = self.encode(x, labels)
        z = reparameterise(mu=mu, logvar=logvar, noise=noise)
        return [self.decode(z, labels), mu, logvar]


@torch.no_grad()
def sample_from_prior(decoder: Callable[[Tensor], Tensor], n_samples: int, n_code: int) -> Tensor:
    return decoder(Normal(torch.zeros(n_code), 1.0).sample((n_samples,))).sigmoid()
