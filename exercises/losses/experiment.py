from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits


def losses_experiment() -> None:
    """Draw both losses and their slopes, then train a linear classifier with each."""
    losses = {
        "cross-entropy": (softmax_cross_entropy, cross_entropy_gradient, "C0"),
        "squared error": (softmax_squared_error, squared_error_gradient, "C1"),
    }
    digits = load_digits()
    rng = np.random.default_rng(0)
    order = rng.permutation(len(digits.data))
    x, y = (digits.data[order] - digits.data.mean(axis=0)) / 16, digits.target[order]
    start = rng.normal(size=(64, 10))
    batches = rng.integers(1400, size=(400, 32))

    def test_accuracies(gradient: Callable, w: np.ndarray) -> list[float]:
        found = []
        for rows in batches:
            found.append(np.mean((x[1400:] @ w).argmax(axis=1) == y[1400:]))
            w = w - 5.0 * x[rows].T @ np.reshape(gradient(x[rows] @ w, y[rows]), (32, 10))
        return found

    _, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
    leads = np.linspace(-10, 10, 81)
    cases = [(np.array([[lead, 0.0]]), np.array([0])) for lead in leads]
    for name, (loss, gradient, colour) in losses.items():
        left.plot(leads, np.ravel([loss(*case) for case in cases]), colour, label=name)
        middle.semilogy(leads, [abs(np.ravel(gradient(*case))[0]) for case in cases], colour)
        for size, scale, style in (("small", 0.01, "-"), ("large", 10.0, "--")):
            accuracies = test_accuracies(gradient, scale * start)
            right.plot(accuracies, colour + style, label=f"{name}, {size} weights")
    lead_label = "lead of the true class's logit (below 0: wrong)"
    left.set(title="The loss, with two classes", xlabel=lead_label, ylabel="loss")
    middle.set(title="How hard it pushes", xlabel=lead_label, ylabel="size of the gradient")
    right.set(title="Learning digits", xlabel="step", ylabel="test accuracy", ylim=(0, 1))
    left.legend()
    right.legend(loc="center right", fontsize="small")
    plt.show()


losses_experiment()
