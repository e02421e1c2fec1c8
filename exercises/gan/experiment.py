import matplotlib.pyplot as plt
import torch
from torch import nn


def gan_experiment() -> None:
    """Train a small GAN on a mixture of two Gaussians, and compare the generator's two losses."""
    torch.manual_seed(0)
    centres, spread, grid = torch.tensor([-1.5, 1.5]), 0.5, torch.linspace(-3.5, 3.5, 141)

    def density(means: torch.Tensor, width: float) -> torch.Tensor:
        return torch.distributions.Normal(means, width).log_prob(grid[:, None]).exp().mean(dim=1)

    def fakes(count: int) -> torch.Tensor:
        return generator(10 * torch.randn(count, 1))  # wide noise lets tanh make a sharp jump

    generator = nn.Sequential(nn.Linear(1, 32), nn.Tanh(), nn.Linear(32, 1))
    generator[2].weight.data *= 0.3
    nn.init.zeros_(generator[2].bias)
    discriminator = nn.Sequential(
        nn.Linear(1, 24), nn.ELU(), nn.Linear(24, 24), nn.ELU(), nn.Linear(24, 1)
    )
    rates = [
        {"params": generator.parameters(), "lr": 0.004},
        {"params": discriminator.parameters(), "lr": 0.02},
    ]
    optimiser = torch.optim.Adam(rates, betas=(0.5, 0.99))
    slowing = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, total_iters=1200)
    figure, panels = plt.subplots(1, 4, figsize=(13, 3.7), layout="constrained")
    snapshots = dict(zip((40, 80, 1200), panels, strict=False))

    @torch.no_grad()
    def draw(axes: plt.Axes, step: int) -> None:
        p_data, p_g = density(centres, spread), density(fakes(4000)[:, 0], 0.1)
        best = torch.as_tensor(optimal_discriminator(p_data, p_g)).flatten()
        axes.fill_between(grid, p_data, color="grey", alpha=0.35, label="data")
        axes.fill_between(grid, p_g, color="C1", alpha=0.5, label="fakes")
        axes.plot(grid, discriminator(grid[:, None]).sigmoid(), "C0", label="discriminator")
        axes.plot(grid, best, "k:", label="optimal discriminator")
        axes.set(title=f"Step {step}", xlabel="x", ylim=(0, 1.05))

    for step in range(1, max(snapshots) + 1):
        real = centres.repeat(64)[:, None] + spread * torch.randn(128, 1)
        logits = discriminator(torch.cat([real, fakes(128)]))
        real_logits, fake_logits = logits[:, 0].split(128)
        losses = generator_loss(fake_logits), discriminator_loss(real_logits, fake_logits)
        # The two players move at once, each down its own loss.
        for loss, group in zip(losses, optimiser.param_groups, strict=True):
            gradients = torch.autograd.grad(loss, group["params"], retain_graph=True)
            for parameter, gradient in zip(group["params"], gradients, strict=True):
                parameter.grad = gradient
        if step <= 40:  # the discriminator has a head start
            generator.zero_grad()
        optimiser.step()
        slowing.step()
        if step in snapshots:
            draw(snapshots[step], step)

    logits = torch.linspace(-8, 8, 80, requires_grad=True)
    for name, loss, colour in (
        ("non-saturating", generator_loss, "C2"),
        ("minimax", minimax_generator_loss, "C3"),
    ):
        (slope,) = torch.autograd.grad(loss(logits) * len(logits), logits)
        panels[3].plot(logits.detach(), -slope, colour, label=name)
    panels[3].set(title="The push on a fake", xlabel="its logit", ylabel="minus the loss's slope")
    panels[3].set_ylim(-0.02, 1.25)
    panels[3].legend(loc="upper center", ncols=2, fontsize=8)
    panels[0].set_ylabel("density, or probability of real")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    plt.show()


gan_experiment()
