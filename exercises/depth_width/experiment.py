import warnings

import matplotlib.pyplot as plt
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor


def depth_width_experiment() -> None:
    """Compare deep and shallow networks of equal cost: what they can do, and what they learn."""
    layers, budget, starts = 3, 19, 12
    x = np.linspace(0, 1, 129)
    target = np.ravel(sawtooth(x, layers))
    inputs = 4 * x[:, None] - 2  # centred, to give training a fair chance

    def trained(depth: int) -> list[tuple[float, MLPRegressor]]:
        """Each random start's error and network, best first."""
        widths = [int(width_for_budget(budget, 1, depth, 1))] * depth
        results = []
        for seed in range(starts):
            net = MLPRegressor(
                hidden_layer_sizes=widths, solver="lbfgs", alpha=0, random_state=seed
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                net.fit(inputs, target)
            results.append((np.mean((net.predict(inputs) - target) ** 2), net))
        return sorted(results, key=lambda result: result[0])

    shallow, deep = trained(1), trained(layers)
    _, (left, middle, right) = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")

    budgets = np.geomspace(60, 1000, 30).astype(int).tolist()
    for depth, colour in ((4, "C3"), (2, "C2"), (1, "C0")):
        widths = [int(width_for_budget(cost, 2, depth, 1)) for cost in budgets]
        regions = [float(deep_region_count([width] * depth, 2)) for width in widths]
        left.loglog(
            budgets, regions, colour, label=f"{depth}: at {'least' if depth > 1 else 'most'}"
        )
    left.set(
        title="The best weights, with two inputs", xlabel="parameters", ylabel="linear regions"
    )
    left.legend(title="hidden layers")

    best = shallow[0][1]
    pieces = count_linear_pieces(best.coefs_[0][0], best.intercepts_[0], best.coefs_[1][:, 0])
    middle.plot(x, target, "k", label=f"deep, set by hand: {2**layers} pieces, exact")
    middle.plot(
        x,
        best.predict(inputs),
        "C0",
        label=f"shallow, best trained: {pieces} pieces on the whole line",
    )
    middle.plot(x, deep[0][1].predict(inputs), "C3", label="deep, best trained")
    middle.set(
        title=f"A sawtooth from {budget} parameters",
        xlabel="$x$",
        ylabel="output",
        ylim=(-0.1, 1.5),
    )
    middle.legend(loc="upper center", fontsize="small")

    for results, name, colour in ((shallow, "shallow", "C0"), (deep, "deep", "C3")):
        errors = [error for error, _ in results]
        right.plot(range(1, starts + 1), errors, "o", color=colour, label=f"{name}, trained")
    right.axhline(target.var(), color="grey", linestyle="dotted", label="a constant output")
    right.axhline(0, color="black", label="deep, set by hand")
    right.set(
        title="Training from random weights",
        xlabel="start, from best to worst",
        ylabel="mean squared error",
    )
    right.legend(loc="lower right", bbox_to_anchor=(1, 0.08))
    plt.show()


depth_width_experiment()
