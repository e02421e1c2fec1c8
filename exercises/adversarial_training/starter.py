import torch
from torch import nn
from torch.nn import functional as F
from torch.optim import Optimizer


def adversarial_batch(
    model: nn.Module, x: torch.Tensor, y: torch.Tensor, eps: float
) -> torch.Tensor:
    """The FGSM images for `x`, made without leaving any gradient on the model."""
    raise NotImplementedError


def adversarial_step(
    model: nn.Module,
    optimiser: Optimizer,
    x: torch.Tensor,
    y: torch.Tensor,
    eps: float,
    clean_weight: float,
) -> float:
    """Update the model once, on clean and adversarial images. Return the loss before the update."""
    raise NotImplementedError


def robust_accuracy(model: nn.Module, x: torch.Tensor, y: torch.Tensor, eps: float) -> float:
    """The fraction of attacked images that the model gets right in evaluation mode."""
    raise NotImplementedError


def discriminator_step(
    generator: nn.Module,
    discriminator: nn.Module,
    optimiser: Optimizer,
    real: torch.Tensor,
    noise: torch.Tensor,
) -> float:
    """Update the discriminator once. Return its loss before the update."""
    raise NotImplementedError


def generator_step(
    generator: nn.Module, discriminator: nn.Module, optimiser: Optimizer, noise: torch.Tensor
) -> float:
    """Update the generator once. Return its non-saturating loss before the update."""
    raise NotImplementedError


def gan_rounds(
    generator: nn.Module,
    discriminator: nn.Module,
    g_optimiser: Optimizer,
    d_optimiser: Optimizer,
    real: torch.Tensor,
    d_noise: torch.Tensor,
    g_noise: torch.Tensor,
) -> tuple[list[float], list[float]]:
    """Let the two networks take turns, one round per batch. Return (d_losses, g_losses)."""
    raise NotImplementedError
