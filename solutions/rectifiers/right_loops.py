"""One example or one entry at a time, moving `w` in place and back, returning lists."""

from collections.abc import Callable

import numpy as np


def relu(z: np.ndarray) -> np.ndarray:
    result = z.copy()
    result[result < 0] = 0
    return result


def relu_backward(dout: np.ndarray, z: np.ndarray) -> list:
    result = np.zeros(z.shape)
    for at in np.ndindex(z.shape):
        if z[at] > 0:
            result[at] = dout[at]
    return result.tolist()


def deep_forward(x: np.ndarray, weights: list, biases: list, activation: str) -> list:
    layers = [x.tolist()]
    for w, b in zip(weights, biases, strict=True):
        z = np.array([np.dot(row, w) + b for row in layers[-1]])
        if len(layers) < len(weights):
            z = relu(z) if activation == "relu" else np.exp(z) / (1 + np.exp(z))
        layers.append(z.tolist())
    return layers


def deep_backward(dout: np.ndarray, activations: list, weights: list, activation: str) -> list:
    dweights = [np.zeros(w.shape) for w in weights]
    dbiases = [np.zeros(w.shape[1]) for w in weights]
    for n, delta in enumerate(dout):
        for layer in range(len(weights) - 1, -1, -1):
            a = activations[layer][n]
            dweights[layer] += np.outer(a, delta)
            dbiases[layer] += delta
            if layer:
                delta = weights[layer] @ delta
                delta *= a - a * a if activation == "sigmoid" else np.sign(a)
    return [[dw.tolist() for dw in dweights], [db.tolist() for db in dbiases]]


def numerical_gradient(f: Callable, w: np.ndarray, step: float) -> list:
    result = np.zeros(w.shape)
    for at in np.ndindex(w.shape):
        w[at] += step
        above = f(w)
        w[at] -= 2 * step
        result[at] = (above - f(w)) / 2 / step
        w[at] += step
    print("checked", w.size, "entries")
    return result.tolist()


def random_feature_scores(
    x_train: np.ndarray,
    targets: np.ndarray,
    x_test: np.ndarray,
    w: np.ndarray,
    b: np.ndarray,
    alpha: float,
) -> list:
    gram, moments = np.diag([alpha] * len(b)), 0
    for row, target in zip(x_train, targets, strict=True):
        features = relu(row @ w + b)
        gram += np.outer(features, features)
        moments += np.outer(features, target)
    v = np.linalg.inv(gram) @ moments
    return [list(relu(row @ w + b) @ v) for row in x_test]
