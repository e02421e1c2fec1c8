import itertools

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge


def rectifiers_experiment() -> None:
    """Check the gradients, compare deep sigmoid and ReLU networks, and try random features."""
    digits = load_digits()
    rng = np.random.default_rng(0)
    order = rng.permutation(len(digits.data))
    x, labels = (digits.data[order] - digits.data.mean(axis=0)) / 8, digits.target[order]
    targets, x_test = np.eye(10)[labels], x[1300:]

    def accuracy(scores: np.ndarray) -> float:
        return np.mean(np.reshape(scores, (-1, 10)).argmax(axis=1) == labels[1300:])

    def start(sizes: list[int]) -> tuple[list, list]:
        weights = [rng.normal(0, (2 / m) ** 0.5, (m, n)) for m, n in itertools.pairwise(sizes)]
        weights[-1] *= 0.1
        return weights, [rng.normal(0, 0.1, n) for n in sizes[1:]]

    def error(rows: np.ndarray, net: tuple, kind: str) -> tuple[np.ndarray, list]:
        layers = [np.reshape(a, (len(rows), -1)) for a in deep_forward(x[rows], *net, kind)]
        return layers[-1] - targets[rows], layers

    def gradients(rows: np.ndarray, net: tuple, kind: str) -> tuple[list, list]:
        """Of half the squared error, averaged over these rows."""
        errors, layers = error(rows, net, kind)
        return deep_backward(errors / len(rows), layers, net[0], kind)

    def train(net: tuple, kind: str, examples: int, steps: int) -> tuple:
        for rows in rng.integers(examples, size=(steps, 32)):
            net = tuple(
                [p - 0.1 * np.reshape(g, p.shape) for p, g in zip(values, slopes, strict=True)]
                for values, slopes in zip(net, gradients(rows, net, kind), strict=True)
            )
        return net

    (weights, biases), rows = start([64, 3, 4, 10]), np.arange(5)
    for kind in ("sigmoid", "relu"):

        def loss(first: np.ndarray, kind: str = kind) -> float:
            return np.sum(error(rows, ([first, *weights[1:]], biases), kind)[0] ** 2) / 10

        measured = np.ravel(numerical_gradient(loss, weights[0], 1e-5))
        derived = np.ravel(gradients(rows, (weights, biases), kind)[0][0])
        gap = np.linalg.norm(measured - derived) / np.linalg.norm(measured)
        print(f"Gradient check, {kind}: relative difference {gap:.0e} (below 1e-5 is good)")

    _, (left, middle, right) = plt.subplots(1, 3, figsize=(12.5, 3.8), layout="constrained")
    deep = start([64, *[32] * 7, 10])
    for kind in ("sigmoid", "relu"):
        sizes = [np.linalg.norm(dw) for dw in gradients(np.arange(200), deep, kind)[0]]
        left.semilogy(range(1, 9), sizes, "o-", label=kind)
        net, curve = deep, []
        for _ in range(21):
            curve.append(accuracy(deep_forward(x_test, *net, kind)[-1]))
            net = train(net, kind, 1300, 40)
        middle.plot(range(0, 801, 40), curve, label=kind)
    left.set(title="Before training", xlabel="layer", ylabel="size of the weights' gradient")
    middle.set(title="Training those eight layers", xlabel="step", ylabel="test accuracy")

    counts, wide, found = [30, 100, 300, 1300], start([64, 256, 10]), []
    w, b = wide[0][0], wide[1][0]
    for n in counts:
        linear = Ridge(alpha=10).fit(x[:n] @ w + b, targets[:n]).predict(x_test @ w + b)
        fixed = random_feature_scores(x[:n], targets[:n], x_test, w, b, 10.0)
        learned = deep_forward(x_test, *train(wide, "relu", n, 800), "relu")[-1]
        found.append([accuracy(scores) for scores in (linear, fixed, learned)])
    names = ["random, no rectifier", "random, ReLU", "learned, ReLU"]
    right.set_prop_cycle(color=["grey", "tab:green", "tab:orange"])
    right.semilogx(counts, found, "o-", label=names)
    right.set(title="One hidden layer of 256", xlabel="training examples", ylabel="test accuracy")
    for axes in (left, middle, right):
        axes.legend()
    plt.show()


rectifiers_experiment()
