import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import nn


def autoencoder_experiment() -> None:
    """Squeeze digits through two numbers: by PCA, by a linear network and by your network."""
    torch.manual_seed(0)
    digits = load_digits()
    x = torch.tensor(digits.data / 16, dtype=torch.float32)
    linear, deep = nn.Sequential(nn.Linear(64, 2), nn.Linear(2, 64)), Autoencoder(64, 64, 2)

    figure, panels = plt.subplot_mosaic(
        [["curves", "linear", "yours"], ["images"] * 3],
        figsize=(12, 7),
        height_ratios=[3, 2],
        layout="constrained",
    )
    for name, model, encoder in (("linear", linear, linear[0]), ("yours", deep, deep.encode)):
        optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
        errors = []
        for _ in range(100):
            batches = x[torch.randperm(len(x))].chunk(12)
            errors.append(np.mean([float(autoencoder_step(model, optimiser, b)) for b in batches]))
        panels["curves"].plot(range(1, 101), errors, label=f"{name}: {errors[-1]:.2f}")
        codes = encoder(x).detach()
        dots = panels[name].scatter(
            *codes.T, c=digits.target, cmap="tab10", vmin=-0.5, vmax=9.5, s=5
        )
        panels[name].set(title=f"Codes: {name}", xlabel="$z_1$", ylabel="$z_2$")
    figure.colorbar(dots, ax=panels["yours"], ticks=range(10), label="digit (not used in training)")
    floor = float(linear_error_floor(x, 2))
    panels["curves"].axhline(floor, color="black", linestyle="--", label=f"PCA: {floor:.2f}")
    panels["curves"].set(title="Reconstruction error", xlabel="epoch", ylim=(0, 6))
    panels["curves"].legend()

    with torch.no_grad():
        rows = {"input": x, "PCA": pca_reconstruction(x, 2), "linear": linear(x), "yours": deep(x)}
    strips = [np.asarray(row)[:20].reshape(20, 8, 8) for row in rows.values()]
    sheet = np.block([[np.pad(image, 1) for image in strip] for strip in strips])
    panels["images"].imshow(sheet, cmap="gray_r", vmin=0, vmax=1)
    panels["images"].set(xticks=[], yticks=np.arange(4) * 10 + 4.5, yticklabels=list(rows))
    plt.show()


autoencoder_experiment()
