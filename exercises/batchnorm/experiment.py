import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits


def batchnorm_experiment() -> None:
    """Send digits through twelve random tanh layers, with and without batch normalisation."""
    width, depth = 64, 12
    digits = np.asarray(standardize(load_digits().data[:256], 1e-5)).reshape(256, width)
    matrices = np.random.default_rng(0).normal(size=(depth, width, width)) / np.sqrt(width)

    def activations(gain: float, normalised: bool) -> np.ndarray:
        layers = [digits]
        for matrix in matrices:
            net = layers[-1] @ (gain * matrix)
            if normalised:
                out = batchnorm_forward(net, np.ones(width), np.zeros(width), 1e-5)[0]
                net = np.asarray(out).reshape(net.shape)
            layers.append(np.tanh(net))
        return np.array(layers[1:])

    figure, (spread, slope, last) = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
    numbers = np.arange(1, depth + 1)
    for gain, normalised, label, colour, line in (
        (0.5, False, "small weights", "C0", "-"),
        (5.0, False, "large weights", "C3", "-"),
        (0.5, True, "small weights, batch norm", "C2", "-"),
        (5.0, True, "large weights, batch norm", "black", ":"),
    ):
        h = activations(gain, normalised)
        style = {"color": colour, "linestyle": line, "linewidth": 2}
        spread.semilogy(numbers, h.std(axis=1).mean(axis=1), label=label, **style)
        slope.plot(numbers, 100 * (abs(h) > 0.99).mean(axis=(1, 2)), **style)
        last.hist(h[-1].ravel(), np.linspace(-1, 1, 42), histtype="step", log=True, **style)
    spread.set(title="Spread over the batch", xlabel="layer", ylabel="standard deviation")
    slope.set(title="Saturated activations", xlabel="layer", ylabel="% beyond ±0.99")
    last.set(title=f"Layer {depth}", xlabel="activation", ylabel="count")
    figure.legend(loc="outside lower center", ncols=4)
    plt.show()


batchnorm_experiment()
