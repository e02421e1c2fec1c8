import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import nn


def convolution_experiment() -> None:
    """Find edges, trace a receptive field, and train a small VGG against a dense network."""
    torch.manual_seed(0)
    digits = load_digits()
    order = torch.randperm(len(digits.images))
    images = torch.tensor(digits.images, dtype=torch.float32)[order, None] / 8
    labels = torch.tensor(digits.target)[order]
    _, axes = plt.subplot_mosaic(
        "abcd;eeff", figsize=(11, 6.6), layout="constrained", height_ratios=[1, 1.3]
    )

    def as_image(result: torch.Tensor, side: int) -> torch.Tensor:
        return torch.as_tensor(result, dtype=torch.float32).detach().reshape(1, 1, side, side)

    def show(panel: str, image: torch.Tensor, title: str, colours: str = "gray_r") -> None:
        axes[panel].imshow(image[0, 0], cmap=colours)
        axes[panel].set(title=title, xticks=[], yticks=[])

    digit = images[labels == 0][:1]
    edge_kernel = torch.tensor([[[[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]]]])
    edges = as_image(conv_forward(digit, edge_kernel, torch.zeros(1), 1, 1), 8)
    show("a", digit, "A digit")
    show("b", edges, "Convolved: left edges red", "RdBu_r")
    show("c", as_image(max_pool_forward(edges.relu(), 2, 2), 4), "Rectified and pooled", "Reds")

    # Send a gradient back from one unit, through two convolutions, a pooling and two more.
    ones, gradient = torch.ones(1, 1, 3, 3), torch.zeros(1, 1, 10, 10)
    gradient[0, 0, 4, 4] = 1
    for side in (10, 20):
        if side == 20:  # any entry may win, depending on the image, so try each corner in turn
            corners = torch.eye(4).reshape(4, 1, 1, 2, 2).repeat(1, 1, 1, 10, 10)
            gradient = sum(as_image(max_pool_backward(gradient, x, 2, 2), 20) for x in corners)
        for _ in range(2):
            gradient = as_image(conv_backward(gradient, 0 * gradient, ones, 1, 1)[0], side)
    field = size_and_field(20, [(3, 1, 1), (3, 1, 1), (2, 2, 0), (3, 1, 1), (3, 1, 1)])[1]
    traced = int(gradient.any(dim=2).sum())
    show("d", gradient / (gradient > 0), f"Field: {field}, and traced: {traced}", "viridis")

    def accuracy(net: nn.Module, x: torch.Tensor) -> float:
        with torch.no_grad():
            return (net(x[1000:]).argmax(dim=1) == labels[1000:]).float().mean().item()

    def train(net: nn.Module, x: torch.Tensor) -> list[float]:
        optimiser, curve = torch.optim.Adam(net.parameters(), lr=0.01), []
        decay = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, total_iters=10)
        for stretch in torch.randint(1000, (10, 25, 32)):
            for rows in stretch:
                optimiser.zero_grad()
                nn.functional.cross_entropy(net(x[rows]), labels[rows]).backward()
                optimiser.step()
            decay.step()
            curve.append(accuracy(net, x))
        return curve

    shuffled = images.flatten(1)[:, torch.randperm(64)].reshape(images.shape)
    framed = nn.functional.pad(images, (1, 1, 1, 1))
    corners = ((0, 1), (2, 1), (1, 0), (1, 2))
    moved = [framed[:, :, top : top + 8, left : left + 8] for top, left in corners]
    makers = {
        "SmallVGG": lambda: SmallVGG(1, [8, 16], 8, 10),
        "dense": lambda: nn.Sequential(
            nn.Flatten(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10)
        ),
    }
    for at, (name, make) in enumerate(makers.items()):
        net = make()
        curve, shuffled_curve = train(net, images), train(make(), shuffled)
        axes["e"].plot(range(25, 251, 25), curve, f"C{at}", label=name)
        axes["e"].plot(range(25, 251, 25), shuffled_curve, f"C{at}--", label=f"{name}, shuffled")
        scores = [curve[-1], shuffled_curve[-1], np.mean([accuracy(net, x) for x in moved])]
        label = f"{name}, {sum(p.numel() for p in net.parameters())} parameters"
        bars = axes["f"].bar(np.arange(3) + 0.4 * at - 0.2, scores, 0.4, label=label)
        axes["f"].bar_label(bars, fmt="%.2f")
    axes["e"].set(title="Learning digits", xlabel="step", ylabel="test accuracy")
    axes["f"].set(title="After training", ylabel="test accuracy", ylim=(0, 1.2))
    cases = ["ordinary", "shuffled in\ntraining and test", "moved a pixel\nin the test only"]
    axes["f"].set_xticks(range(3), cases)
    axes["e"].legend()
    axes["f"].legend(loc="upper center", ncols=2, fontsize="small")
    plt.show()


convolution_experiment()
