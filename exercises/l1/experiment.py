import matplotlib.pyplot as plt
import numpy as np


def l1_experiment() -> None:
    """Follow five weights as the penalty grows, under L1 and under L2."""
    w_star = np.array([3.0, -2.0, 1.5, -1.0, 0.5])
    h_diag = np.array([0.4, 1.5, 0.5, 2.2, 0.6])
    alphas = np.linspace(0, 3.5, 141)
    l1_path = np.array([soft_threshold(w_star, h_diag, alpha) for alpha in alphas])
    l2_path = np.array([h_diag / (h_diag + alpha) * w_star for alpha in alphas])

    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 3.6), layout="constrained")
    labels = [f"$w^*$ = {w:g}, $H$ = {h:g}" for w, h in zip(w_star, h_diag, strict=True)]
    for axes, path, name in ((left, l1_path, "L1"), (middle, l2_path, "L2")):
        axes.axhline(0, color="grey", linewidth=0.6)
        axes.plot(alphas, path, label=labels)
        axes.set(title=f"{name} paths", xlabel=r"$\alpha$", ylabel="weight")
        right.step(alphas, np.count_nonzero(path, axis=1), where="post", label=name)
    right.set(title="Features still in use", xlabel=r"$\alpha$", ylabel="weights that are not 0")
    right.legend()
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    plt.show()


l1_experiment()
