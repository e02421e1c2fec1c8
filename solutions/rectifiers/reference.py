from collections.abc import Callable

import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-z))


def relu(z: np.ndarray) -> np.ndarray:
    return np.maximum(z, 0)


def relu_backward(dout: np.ndarray, z: np.ndarray) -> np.ndarray:
    return dout * (z > 0)


def deep_forward(
    x: np.ndarray, weights: list[np.ndarray], biases: list[np.ndarray], activation: str
) -> list[np.ndarray]:
    g = relu if activation == "relu" else sigmoid
    activations = [x]
    for layer, w in enumerate(weights):
        z = activations[layer] @ w + biases[layer]
        activations.append(z if layer == len(weights) - 1 else g(z))
    return activations


def deep_backward(
    dout: np.ndarray, activations: list[np.ndarray], weights: list[np.ndarray], activation: str
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    dweights, dbiases, delta = [], [], dout
    for layer in reversed(range(len(weights))):
        a = activations[layer]
        dweights.append(a.T @ delta)
        dbiases.append(delta.sum(axis=0))
        slope = a > 0 if activation == "relu" else a * (1 - a)
        delta = (delta @ weights[layer].T) * slope
    return dweights[::-1], dbiases[::-1]


def numerical_gradient(f: Callable[[np.ndarray], float], w: np.ndarray, step: float) -> np.ndarray:
    moves = step * np.eye(w.size).reshape(w.size, *w.shape)
    return np.reshape([(f(w + move) - f(w - move)) / (2 * step) for move in moves], w.shape)


def random_feature_scores(
    x_train: np.ndarray,
    targets: np.ndarray,
    x_test: np.ndarray,
    w: np.ndarray,
    b: np.ndarray,
    alpha: float,
) -> np.ndarray:
    h = relu(x_train @ w + b)
    v = np.linalg.solve(h.T @ h + alpha * np.eye(len(b)), h.T @ targets)
    return relu(x_test @ w + b) @ v
