import torch
from torch import nn
from torch.nn import functional as F
from torch.optim import Optimizer


def descend(optimiser: Optimizer, loss: torch.Tensor) -> float:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


def adversarial_batch(
    model: nn.Module, x: torch.Tensor, y: torch.Tensor, eps: float
) -> torch.Tensor:
    probe = x.detach().requires_grad_()
    (gradient,) = torch.autograd.grad(F.cross_entropy(model(probe), y), probe)
    return (x + eps * gradient.sign()).clamp(0, 1)


def adversarial_step(
    model: nn.Module,
    optimiser: Optimizer,
    x: torch.Tensor,
    y: torch.Tensor,
    eps: float,
    clean_weight: float,
) -> float:
    attacked = F.cross_entropy(model(adversarial_batch(model, x, y, eps)), y)
    clean = F.cross_entropy(model(x), y)
    return descend(optimiser, clean_weight * clean + (1 - clean_weight) * attacked)


def robust_accuracy(model: nn.Module, x: torch.Tensor, y: torch.Tensor, eps: float) -> float:
    was_training = model.training
    model.eval()
    predicted = model(adversarial_batch(model, x, y, eps)).argmax(dim=1)
    model.train(was_training)
    return int((predicted == y).sum()) / len(y)


def discriminator_step(
    generator: nn.Module,
    discriminator: nn.Module,
    optimiser: Optimizer,
    real: torch.Tensor,
    noise: torch.Tensor,
) -> float:
    fakes = generator(noise).detach()
    loss = F.softplus(-discriminator(real)).mean() + F.softplus(discriminator(fakes)).mean()
    return descend(optimiser, loss)


def generator_step(
    generator: nn.Module, discriminator: nn.Module, optimiser: Optimizer, noise: torch.Tensor
) -> float:
    return descend(optimiser, F.softplus(-discriminator(generator(noise))).mean())


def gan_rounds(
    generator: nn.Module,
    discriminator: nn.Module,
    g_optimiser: Optimizer,
    d_optimiser: Optimizer,
    real: torch.Tensor,
    d_noise: torch.Tensor,
    g_noise: torch.Tensor,
) -> tuple[list[float], list[float]]:
    d_losses, g_losses = [], []
    for r, batch in enumerate(real):
        d_losses.append(
            discriminator_step(generator, discriminator, d_optimiser, batch, d_noise[r])
        )
        g_losses.append(generator_step(generator, discriminator, g_optimiser, g_noise[r]))
    return d_losses, g_losses
