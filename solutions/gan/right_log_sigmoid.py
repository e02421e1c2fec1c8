"""By log-sigmoid, by logaddexp in a loop, and naively in double precision."""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid


def discriminator_loss(real_logits: Tensor, fake_logits: Tensor) -> Tensor:
    return -(logsigmoid(real_logits).mean() + (logsigmoid(fake_logits) - fake_logits).mean())


def generator_loss(fake_logits: Tensor) -> Tensor:
    return sum(torch.logaddexp(torch.tensor(0.0), -a) for a in fake_logits) / len(fake_logits)


def minimax_generator_loss(fake_logits: Tensor) -> Tensor:
    return -torch.log(1 + torch.exp(fake_logits.double())).mean()


def optimal_discriminator(p_data: Tensor, p_g: Tensor) -> Tensor:
    return 1 / (1 + p_g / p_data)
