import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import nn


def adversarial_training_experiment() -> None:
    """Train a classifier of digits with and without an attacker, and a GAN on points of an arc."""
    torch.manual_seed(0)
    _, (robust, points, losses) = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")

    digits = load_digits()
    order = torch.randperm(len(digits.data))
    x = torch.tensor(digits.data / 16, dtype=torch.float32)[order]
    y = torch.tensor(digits.target)[order]
    budgets = np.linspace(0, 0.3, 13).tolist()
    for name, clean_weight in (("ordinary training", 1.0), ("adversarial training", 0.3)):
        model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10))
        optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=0.0005)
        for rows in torch.randint(400, len(x), (300, 96)):
            adversarial_step(model, optimiser, x[rows], y[rows], 0.125, clean_weight)
        scores = [100 * float(robust_accuracy(model, x[:400], y[:400], eps)) for eps in budgets]
        robust.plot(budgets, scores, marker=".", label=name)
    robust.axvline(0.125, color="grey", linestyle=":", label=r"$\epsilon$ in training")
    robust.set(title="Test digits under FGSM", xlabel=r"$\epsilon$", ylabel="% right")
    robust.legend(loc="upper right")

    def network(outputs: int) -> nn.Module:
        return nn.Sequential(
            nn.Linear(2, 32),
            nn.LeakyReLU(0.2),
            nn.Linear(32, 32),
            nn.LeakyReLU(0.2),
            nn.Linear(32, outputs),
        )

    along = torch.randn(600, 64, 1) * 0.7
    real = torch.cat([along, along**2], dim=2) + 0.05 * torch.randn(600, 64, 2) + 1
    generator, discriminator, noise = network(2), network(1), torch.randn(300, 2)
    before = generator(noise).detach()
    histories = gan_rounds(
        generator,
        discriminator,
        torch.optim.Adam(generator.parameters(), lr=0.001, betas=(0.5, 0.99)),
        torch.optim.Adam(discriminator.parameters(), lr=0.005, betas=(0.5, 0.99)),
        real,
        *torch.randn(2, 600, 64, 2),
    )
    points.scatter(*real[:8].reshape(-1, 2).T, s=8, color="silver", label="real")
    points.scatter(*before.T, s=5, color="C4", label="fakes at the start")
    points.scatter(*generator(noise).detach().T, s=5, color="C3", label="fakes at the end")
    points.set(title="A GAN learns an arc", xlabel="$x_1$", ylabel="$x_2$", ylim=(-0.5, 5))
    points.legend(loc="upper center", markerscale=2)
    for name, history, colour in zip(("$L_D$", "$L_G$"), histories, ("C0", "C3"), strict=True):
        losses.plot([float(loss) for loss in history], colour, linewidth=0.8, label=name)
    losses.set(title="The GAN's losses", xlabel="round", ylabel="loss", ylim=(0, None))
    losses.legend()
    plt.show()


adversarial_training_experiment()
