import matplotlib.pyplot as plt
import torch
from sklearn.datasets import make_moons
from torch import nn


def semi_supervised_experiment() -> None:
    """Learn two moons from six labels, alone and with each of the three unlabelled losses."""
    points, classes = make_moons(160, noise=0.06, shuffle=False, random_state=0)
    x, truth = torch.tensor(points - [0.5, 0.25], dtype=torch.float32), torch.tensor(classes)
    known = torch.tensor([32, 46, 60, 112, 126, 140])  # none near the moons' inner tips
    y = torch.full_like(truth, -1)
    y[known] = truth[known]
    corner = torch.tensor([2.0, 1.3])
    across, up = torch.meshgrid(*(torch.linspace(-c, c, 90) for c in corner), indexing="xy")

    def labels_only(net: nn.Module) -> torch.Tensor:
        return masked_cross_entropy(net(x)[:, :2], y)

    def guessing(net: nn.Module) -> torch.Tensor:
        return pseudo_label_loss(net(x)[:, :2], y, 0.95, 1.0)

    def agreeing(net: nn.Module) -> torch.Tensor:
        clean, noisy = net(torch.stack([x, x + 0.15 * torch.randn_like(x)]))[..., :2]
        return masked_cross_entropy(clean, y) + 10 * consistency_loss(noisy, clean)

    def discriminating(net: nn.Module) -> torch.Tensor:
        # Uniform noise stands in for a generator: it fills the gaps between the classes.
        real, fake = net(torch.stack([x, corner * (2 * torch.rand_like(x) - 1)]))
        return k_plus_one_loss(real[known], y[known], real, fake)

    methods = {
        "Labels only": labels_only,
        "Pseudo-labels": guessing,
        "Consistency": agreeing,
        "K + 1 classes": discriminating,
    }
    figure, panels = plt.subplots(1, 4, figsize=(13, 3.3), layout="constrained", sharey=True)
    for axes, (name, loss_of) in zip(panels, methods.items(), strict=True):
        torch.manual_seed(0)
        net = nn.Sequential(
            nn.Linear(2, 64), nn.Tanh(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 3)
        )
        net[0].weight.data *= 3
        net[0].bias.data *= 3
        optimiser = torch.optim.Adam(net.parameters(), lr=0.01, weight_decay=0.001)
        for _ in range(400):
            optimiser.zero_grad()
            loss_of(net).backward()
            optimiser.step()
        with torch.no_grad():
            logits = net(torch.stack([across, up], dim=2))
            right = (net(x)[:, :2].argmax(dim=1) == truth)[y < 0].float().mean()
        second = logits[..., :2].softmax(dim=2)[..., 1]
        axes.contourf(across, up, second, torch.linspace(0, 1, 11), cmap="coolwarm", alpha=0.45)
        axes.contour(across, up, second, [0.5], colors="black", linewidths=1)
        axes.scatter(*x.T, s=7, color="dimgrey", label="unlabelled")
        for label, colour, marker in ((0, "blue", "o"), (1, "red", "s")):
            axes.scatter(*x[y == label].T, c=colour, marker=marker, label=f"labelled {label}")
        axes.set(title=f"{name}: {right:.0%} right", xlabel="$x_1$")
    panels[0].set_ylabel("$x_2$")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    plt.show()


semi_supervised_experiment()
