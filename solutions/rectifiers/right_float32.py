"""In single precision, by recursion, with tuples and spare axes of size 1."""

from collections.abc import Callable

import numpy as np


def relu(z: np.ndarray) -> np.ndarray:
    return np.float32(z + abs(z)) / 2


def relu_backward(dout: np.ndarray, z: np.ndarray) -> np.ndarray:
    return np.where(np.float32(z) <= 0, 0, np.float32(dout))


def deep_forward(x: np.ndarray, weights: list, biases: list, activation: str) -> tuple:
    z = np.float32(x) @ np.float32(weights[0]) + np.float32(biases[0])
    if len(weights) == 1:
        return x, z
    a = relu(z) if activation == "relu" else (1 + np.tanh(z / 2)) / 2
    return x, *deep_forward(a, weights[1:], biases[1:], activation)


def deep_backward(dout: np.ndarray, activations: list, weights: list, activation: str) -> tuple:
    if not weights:
        return (), ()
    a, dout = np.float32(activations[-2]), np.float32(dout)
    da = np.einsum("nk,jk->nj", dout, np.float32(weights[-1]))
    delta = relu_backward(da, a) if activation == "relu" else da * a * (1 - a)
    dweights, dbiases = deep_backward(delta, activations[:-1], weights[:-1], activation)
    return (*dweights, a.T @ dout), (*dbiases, dout.sum(axis=0, keepdims=True))


def numerical_gradient(f: Callable, w: np.ndarray, step: float) -> np.ndarray:
    def moved(at: int, by: float) -> float:
        flat = w.flatten()
        flat[at] += by
        return f(flat.reshape(w.shape))

    differences = [moved(at, step) - moved(at, -step) for at in range(w.size)]
    return np.float32(differences).reshape(1, *w.shape) * (0.5 / step)


def random_feature_scores(
    x_train: np.ndarray,
    targets: np.ndarray,
    x_test: np.ndarray,
    w: np.ndarray,
    b: np.ndarray,
    alpha: float,
) -> np.ndarray:
    train, test = relu(x_train @ w + b), relu(x_test @ w + b)
    kernel = train @ train.T + alpha * np.eye(len(train), dtype=np.float32)
    return test @ train.T @ np.linalg.solve(kernel, np.float32(targets))
