import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.datasets import load_digits


def vae_experiment() -> None:
    """Train without the KL term, with it, and with labels too. Then decode codes from the prior."""
    digits = load_digits()
    # Black and white pixels, so that the loss is a true bound.
    x, truth = torch.tensor(digits.data > 7, dtype=torch.float32), torch.tensor(digits.target)
    figure, panels = plt.subplots(2, 3, figsize=(12, 7.5), layout="constrained")

    def show(column: int, name: str, beta: float, n_classes: int) -> None:
        torch.manual_seed(0)
        model, labels = ConditionalVAE(64, n_classes, 64, 2), truth % n_classes
        weights = list(model.parameters())
        optimiser = torch.optim.Adam(weights, lr=0.01, fused=True)
        for rows in torch.randint(len(x), (700, 100)):
            logits, mu, logvar = model(x[rows], labels[rows], torch.randn(100, 2))
            loss = negative_elbo(logits, x[rows], mu, logvar, beta)
            for weight, gradient in zip(weights, torch.autograd.grad(loss, weights), strict=True):
                weight.grad = gradient
            optimiser.step()

        with torch.no_grad():
            logits, mu, logvar = model(x, labels, torch.randn(len(x), 2))
            error = float(negative_elbo(logits, x, mu, logvar, 0.0))
            kl = float(kl_to_prior(mu, logvar).mean())
            wanted = torch.arange(80) % n_classes
            samples = sample_from_prior(lambda z: model.decode(z, wanted), 80, 2)
        top, bottom = panels[:, column]
        dots = top.scatter(*mu.T, c=truth, cmap="tab10", vmin=-0.5, vmax=9.5, s=5)
        top.add_patch(plt.Circle((0, 0), 2.45, fill=False))
        top.set(title=f"{name}\nR = {error:.1f}, KL = {kl:.1f}", xlabel=r"$\mu_1$")
        top.set(ylabel=r"$\mu_2$", aspect="equal", adjustable="datalim")
        images = np.asarray(samples).reshape(8, 10, 8, 8)
        sheet = np.block([[np.pad(image, 1) for image in row] for row in images])
        bottom.imshow(sheet, cmap="gray_r", vmin=0, vmax=1)
        bottom.set(title="Samples from the prior", xticks=[], yticks=[])
        if n_classes > 1:
            bottom.set_xticks(np.arange(10) * 10 + 4.5, range(10))
            bottom.set_xlabel("label given to the decoder")
            figure.colorbar(dots, ax=top, ticks=range(10), label="digit")

    show(0, "β = 0: no KL term", 0.0, 1)
    show(1, "β = 1: the VAE", 1.0, 1)
    show(2, "β = 1, with labels", 1.0, 10)
    figure.suptitle("Each circle holds 95% of the prior. R is the pixels' cross-entropy.")
    plt.show()


vae_experiment()
