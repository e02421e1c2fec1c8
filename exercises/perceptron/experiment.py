import matplotlib.pyplot as plt
import numpy as np


def perceptron_experiment() -> None:
    """Train on AND, on XOR, and on XOR as the hand-set hidden layer sees it."""
    rng = np.random.default_rng(0)
    bits = rng.permutation(np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (10, 1)))
    x = bits + rng.uniform(-0.1, 0.1, bits.shape)
    both, differ = 2 * bits.prod(axis=1) - 1, 2 * (bits.sum(axis=1) % 2) - 1
    w_hidden, c, v, b_out = map(np.squeeze, xor_relu_network(0.0, 1.0))
    ticks = np.linspace(-0.3, 1.3, 120)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    hidden, hidden_grid = np.split(np.maximum(np.vstack([x, grid]) @ w_hidden + c, 0), [len(x)])

    # Each task comes with a classifier for the bound. On raw XOR, none can be right.
    tasks = {
        "AND": (x, grid, both, np.ones(2), -1.5),
        "XOR": (x, grid, differ, np.ones(2), -0.5),
        "XOR after the hidden layer": (hidden, hidden_grid, differ, v, float(b_out) - 0.5),
    }
    _, (*maps, curves) = plt.subplots(
        1, 4, figsize=(13, 3.7), width_ratios=[1, 1, 1, 1.4], layout="constrained"
    )
    for axes, (name, (features, grid_features, y, *known)) in zip(maps, tasks.items(), strict=True):
        w, b, updates = perceptron_train(features, y, np.zeros(2), 0.0, 1.0, 25)
        sides = np.reshape(perceptron_predict(grid_features, np.ravel(w), b), (len(ticks), -1))
        axes.contourf(ticks, ticks, sides, [-2, 0, 2], colors=["#cfe0f3", "#f8d5cb"])
        for label, colour, marker in ((1, "#b2182b", "+"), (-1, "#2166ac", ".")):
            axes.scatter(*x[y == label].T, c=colour, marker=marker)
        bound = np.ravel(perceptron_update_bound(features, y, *known))[0]
        promise = f"bound {bound:.0f}" if np.isfinite(bound) else "no bound"
        axes.set(title=f"{name}\n{np.sum(updates):.0f} updates, {promise}", aspect=1)
        axes.set(xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1])
        curves.plot(range(1, np.size(updates) + 1), np.ravel(updates), ".-", label=name)
    curves.set(title="Does training end?", xlabel="epoch", ylabel="updates in the epoch")
    curves.legend()
    plt.show()


perceptron_experiment()
