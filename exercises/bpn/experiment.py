import matplotlib.pyplot as plt
import numpy as np


def bpn_experiment() -> None:
    """Train a 2-4-1 network on XOR from the same starting weights, at three scales."""
    x = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    t = np.array([[0.0], [1.0], [1.0], [0.0]])
    rng = np.random.default_rng(0)
    start = [rng.uniform(-1, 1, shape) for shape in ((2, 4), (4,), (4, 1), (1,))]
    ticks = np.linspace(-0.25, 1.25, 41)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    epochs = np.arange(0, 2501, 50)

    def outputs(inputs: np.ndarray, parameters: list[np.ndarray]) -> np.ndarray:
        return np.asarray(bpn_forward(inputs, *parameters)[1]).reshape(-1, 1)

    figure, (curves, *maps) = plt.subplots(
        1, 4, figsize=(13, 3.4), width_ratios=[1.5, 1, 1, 1], layout="constrained"
    )
    starts = {"all zero": 0.0, "within ±0.05": 0.05, "within ±1": 1.0}
    for axes, (name, scale) in zip(maps, starts.items(), strict=True):
        parameters, errors = [scale * item for item in start], []
        for epoch in epochs:
            if epoch:
                trained = bpn_train(x, t, *parameters, 1.5, 50, 0.0)
                parameters = [
                    np.reshape(new, old.shape) for new, old in zip(trained, start, strict=True)
                ]
            errors.append(np.mean((outputs(x, parameters) - t) ** 2) / 2)
        curves.semilogy(epochs, errors, label=name)
        surface = outputs(grid, parameters).reshape(len(ticks), -1)
        shading = axes.contourf(ticks, ticks, surface, np.linspace(0, 1, 11), cmap="RdBu_r")
        axes.scatter(*x.T, c=t.ravel(), cmap="RdBu_r", s=110, edgecolors="white", linewidths=2)
        axes.set(
            title=f"Start: {name}", xlabel="$x_1$", ylabel="$x_2$", xticks=[0, 1], yticks=[0, 1]
        )
    curves.set(title="Learning XOR", xlabel="epoch", ylabel="error $E$", ylim=(1e-5, 0.3))
    curves.legend(title="starting weights", loc="lower left", fontsize="small")
    figure.colorbar(shading, ax=maps, label="output after training (dots: targets)")
    plt.show()


bpn_experiment()
