import torch
from torch.nn import functional as F


def discriminator_loss(real_logits: torch.Tensor, fake_logits: torch.Tensor) -> torch.Tensor:
    """The mean of -log D over the real batch, plus the mean of -log(1 - D) over the fake one."""
    raise NotImplementedError


def generator_loss(fake_logits: torch.Tensor) -> torch.Tensor:
    """The non-saturating loss: the mean of -log D over the fakes."""
    raise NotImplementedError


def minimax_generator_loss(fake_logits: torch.Tensor) -> torch.Tensor:
    """The minimax loss: the mean of log(1 - D) over the fakes."""
    raise NotImplementedError


def optimal_discriminator(p_data: torch.Tensor, p_g: torch.Tensor) -> torch.Tensor:
    """The best discriminator's probability of "real", at points with these two densities."""
    raise NotImplementedError
