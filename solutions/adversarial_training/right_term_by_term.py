"""Calls backward() once for each term, and measures on a copy of the model."""

import copy

import torch
from torch import Tensor, nn
from torch.optim import Optimizer


def adversarial_batch(model: nn.Module, x: Tensor, y: Tensor, eps: float = 0.1) -> Tensor:
    change = torch.zeros_like(x, requires_grad=True)
    with torch.enable_grad():
        nn.CrossEntropyLoss()(model(x + change), y).backward()
    model.zero_grad()
    assert change.grad is not None
    return torch.clip(x + eps * change.grad.sign(), 0, 1)


def adversarial_step(
    model: nn.Module, optimiser: Optimizer, x: Tensor, y: Tensor, eps: float, clean_weight: float
) -> Tensor:
    attacked = adversarial_batch(model.eval(), x, y, eps=eps)
    model.train()
    total = torch.zeros(())
    for weight, batch in ((clean_weight, x), (1 - clean_weight, attacked)):
        loss = weight * nn.CrossEntropyLoss()(model(batch), y)
        loss.backward()
        total += loss.detach()
    optimiser.step()
    optimiser.zero_grad()
    return total


@torch.no_grad()
def robust_accuracy(model: nn.Module, x: Tensor, y: Tensor, eps: float) -> Tensor:
    twin = copy.deepcopy(model).eval()
    return torch.eq(twin(adversarial_batch(twin, x, y, eps)).argmax(-1), y).sum() / len(y)


def discriminator_step(
    generator: nn.Module,
    discriminator: nn.Module,
    optimiser: Optimizer,
    real: Tensor,
    noise: Tensor,
) -> Tensor:
    discriminator.zero_grad()
    with torch.no_grad():
        fakes = generator(noise)
    total = torch.zeros(())
    for rows, labels in ((real, torch.ones(len(real))), (fakes, torch.zeros(len(fakes)))):
        loss = nn.BCEWithLogitsLoss()(discriminator(rows).view(-1), labels)
        loss.backward()
        total = total + loss
    optimiser.step()
    return total


def generator_step(
    generator: nn.Module, discriminator: nn.Module, optimiser: Optimizer, noise: Tensor
) -> Tensor:
    discriminator.requires_grad_(False)
    generator.zero_grad()
    loss = -nn.LogSigmoid()(discriminator(generator(noise))).mean()
    loss.backward()
    optimiser.step()
    discriminator.requires_grad_(True)
    return torch.as_tensor(loss)


def gan_rounds(
    generator: nn.Module,
    discriminator: nn.Module,
    g_optimiser: Optimizer,
    d_optimiser: Optimizer,
    real: Tensor,
    d_noise: Tensor,
    g_noise: Tensor,
) -> tuple[list[Tensor], list[Tensor]]:
    players = generator, discriminator
    d_losses, g_losses = [], []
    for rows, first, second in zip(real, d_noise, g_noise, strict=True):
        d_losses.append(discriminator_step(*players, optimiser=d_optimiser, real=rows, noise=first))
        g_losses.append(generator_step(*players, optimiser=g_optimiser, noise=second))
    return d_losses, g_losses
