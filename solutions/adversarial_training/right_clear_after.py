"""Clears gradients after each step, uses no_grad and library losses, and returns tensors."""

import torch
from torch import Tensor, nn
from torch.nn import Module
from torch.optim import Optimizer

cross_entropy, binary = nn.CrossEntropyLoss(), nn.BCEWithLogitsLoss()


def adversarial_batch(model: Module, x: Tensor, y: Tensor, eps: float) -> Tensor:
    images = x.clone().requires_grad_(True)
    cross_entropy(model(images), y).backward()
    model.zero_grad(set_to_none=False)
    return torch.clip(images + eps * torch.sign(images.grad), 0.0, 1.0)


def adversarial_step(
    model: Module, optimiser: Optimizer, x: Tensor, y: Tensor, eps: float, clean_weight: float
) -> Tensor:
    model.eval()
    attacked = adversarial_batch(model, x, y, eps)
    model.train()
    clean_logits, attacked_logits = model(torch.cat([x, attacked])).chunk(2)
    loss = torch.lerp(
        cross_entropy(attacked_logits, y), cross_entropy(clean_logits, y), clean_weight
    )
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()
    return loss.detach()


def robust_accuracy(model: Module, x: Tensor, y: Tensor, eps: float) -> Tensor:
    mode = model.training
    try:
        attacked = adversarial_batch(model.eval(), x, y, eps)
        with torch.no_grad():
            return model(attacked).max(1).indices.eq(y).float().mean()
    finally:
        model.train(mode)


def discriminator_step(
    generator: Module, discriminator: Module, optimiser: Optimizer, real: Tensor, noise: Tensor
) -> Tensor:
    with torch.no_grad():
        fakes = generator(noise)
    loss = binary(discriminator(real), torch.ones(len(real), 1))
    loss += binary(discriminator(fakes).squeeze(1), torch.zeros(len(fakes)))
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()
    return loss


def generator_step(
    generator: Module, discriminator: Module, optimiser: Optimizer, noise: Tensor
) -> Tensor:
    loss = binary(discriminator(generator(noise)), torch.ones(len(noise), 1))
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()
    return loss


def gan_rounds(
    generator: Module,
    discriminator: Module,
    g_optimiser: Optimizer,
    d_optimiser: Optimizer,
    real: Tensor,
    d_noise: Tensor,
    g_noise: Tensor,
) -> tuple:
    d_losses, g_losses = [], []
    for batch, first, second in zip(real, d_noise, g_noise, strict=True):
        d_loss = discriminator_step(generator, discriminator, d_optimiser, batch, first)
        g_loss = generator_step(generator, discriminator, g_optimiser, second)
        d_optimiser.zero_grad()
        d_losses.append(torch.as_tensor(d_loss).detach())
        g_losses.append(torch.as_tensor(g_loss).detach())
    return d_losses, g_losses
