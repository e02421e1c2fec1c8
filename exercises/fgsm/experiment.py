import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import nn


def fgsm_experiment() -> None:
    """Train a small classifier of digits, and attack it on digits that it has not seen."""
    torch.manual_seed(0)
    digits = load_digits()
    order = torch.randperm(len(digits.data))
    images = torch.tensor(digits.data / 16, dtype=torch.float32)[order]
    labels = torch.tensor(digits.target)[order]
    model = nn.Sequential(nn.Linear(64, 48), nn.ReLU(), nn.Linear(48, 10))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02, weight_decay=0.001)
    for _ in range(150):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(images[400:]), labels[400:]).backward()
        optimiser.step()
    model.eval()
    x, y = images[:400], labels[:400]
    target, signs = (y + 1) % 10, torch.randn(x.shape).sign()

    def as_images(result: object) -> torch.Tensor:
        return torch.as_tensor(result, dtype=torch.float32).detach().reshape(x.shape)

    def share(batch: object, wanted: torch.Tensor) -> float:
        return 100 * (model(as_images(batch)).argmax(dim=1) == wanted).float().mean().item()

    figure = plt.figure(figsize=(12, 4.4), layout="constrained")
    left, right = figure.subfigures(1, 2, width_ratios=[3, 2])
    fooled = as_images(fgsm(model, x.clone(), y, 0.15))
    for column, original, attacked in zip(left.subplots(3, 6).T, x, fooled, strict=False):
        column[1].imshow((attacked - original).reshape(8, 8), cmap="bwr", vmin=-0.2, vmax=0.2)
        for axes, image in ((column[0], original), (column[2], attacked)):
            sureness, digit = model(image[None])[0].softmax(dim=0).max(dim=0)
            axes.imshow(image.reshape(8, 8), cmap="gray_r", vmin=0, vmax=1)
            axes.set_title(f"{digit.item()} ({sureness.item():.0%})", fontsize=10)
        plt.setp(column, xticks=[], yticks=[])
    for axes, name in zip(left.axes[::6], ("digit", "change", "attacked"), strict=True):
        axes.set_ylabel(name)
    left.suptitle(r"What the model sees at $\epsilon$ = 0.15 (red adds ink, blue removes it)")

    budgets = np.linspace(0, 0.3, 13).tolist()
    curves = {
        "right, after random signs": [share((x + e * signs).clamp(0, 1), y) for e in budgets],
        "right, after FGSM": [share(fgsm(model, x.clone(), y, e), y) for e in budgets],
        "the next digit, when targeted": [
            share(targeted_fgsm(model, x.clone(), target, e), target) for e in budgets
        ],
    }
    axes = right.subplots()
    for name, curve in curves.items():
        axes.plot(budgets, curve, marker=".", label=name)
    axes.set(title="The model's answer is…", xlabel=r"$\epsilon$", ylabel="% of test digits")
    right.legend(loc="outside lower center")
    plt.show()


fgsm_experiment()
