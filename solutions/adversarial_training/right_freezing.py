"""Freezes the other player, calls backward() once per term, and prints."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import Module
from torch.nn import functional as F
from torch.optim import Optimizer


def adversarial_batch(model: Module, x: Tensor, y: Tensor, eps: float) -> Tensor:
    offset = torch.zeros_like(x, requires_grad=True)
    F.cross_entropy(model(x + offset), y, reduction="sum").backward(inputs=[offset])
    return (x + eps * offset.grad.sign()).clamp(min=0).clamp(max=1)


def adversarial_step(
    model: Module, optimiser: Optimizer, x: Tensor, y: Tensor, eps: float, clean_weight: float
) -> float:
    model.zero_grad()
    total = 0.0
    for weight, budget in ((clean_weight, 0), (1 - clean_weight, eps)):
        if weight:
            images = adversarial_batch(model, x, y, budget)
            term = weight * F.nll_loss(model(images).log_softmax(dim=1), y)
            term.backward()
            total += term.item()
    optimiser.step()
    print("loss", total)
    return total


def robust_accuracy(model: Module, x: Tensor, y: Tensor, eps: float) -> float:
    was_training = model.training
    model.train(False)
    logits = model(adversarial_batch(model, x, y, eps)).detach().numpy()
    if was_training:
        model.train()
    return np.mean(logits.argmax(axis=1) == y.numpy())


def discriminator_step(
    generator: Module, discriminator: Module, optimiser: Optimizer, real: Tensor, noise: Tensor
) -> float:
    generator.requires_grad_(False)
    discriminator.requires_grad_(True).zero_grad()
    on_real = -discriminator(real).sigmoid().log().mean()
    on_real.backward()
    on_fakes = -(1 - discriminator(generator(noise)).sigmoid()).log().mean()
    on_fakes.backward()
    optimiser.step()
    return on_real.item() + on_fakes.item()


def generator_step(
    generator: Module, discriminator: Module, optimiser: Optimizer, noise: Tensor
) -> float:
    generator.requires_grad_(True)
    discriminator.requires_grad_(False)
    loss = -F.logsigmoid(discriminator(generator(noise))).mean()
    parameters = list(generator.parameters())
    for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        parameter.grad = gradient
    optimiser.step()
    return loss.item()


def gan_rounds(
    generator: Module,
    discriminator: Module,
    g_optimiser: Optimizer,
    d_optimiser: Optimizer,
    real: Tensor,
    d_noise: Tensor,
    g_noise: Tensor,
) -> np.ndarray:
    losses = np.zeros((2, len(real)), dtype=np.float32)
    for r in range(len(real)):
        losses[0, r] = discriminator_step(
            generator, discriminator, d_optimiser, real[r], d_noise[r]
        )
        losses[1, r] = generator_step(generator, discriminator, g_optimiser, g_noise[r])
    return losses
