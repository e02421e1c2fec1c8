"""Entry by entry, returning lists, with XOR as the size of the inputs' difference."""

import math

import numpy as np


def score(row: np.ndarray, w: list, b: float) -> float:
    return sum(value * weight for value, weight in zip(row, w, strict=True)) + b


def perceptron_predict(x: np.ndarray, w: np.ndarray, b: float) -> list:
    return [-1 if score(row, w, b) <= 0 else 1 for row in x]


def perceptron_update(row: np.ndarray, label: int, w: np.ndarray, b: float, lr: float) -> list:
    if label * score(row, w, b) > 0:
        return [list(w), b]
    return [[w[i] + lr * label * row[i] for i in range(len(w))], b + lr * label]


def perceptron_train(
    x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lr: float, max_epochs: int
) -> list:
    updates = []
    while len(updates) < max_epochs and 0 not in updates:
        updates.append(0)
        for row, label in zip(x, y, strict=True):
            updates[-1] += label * score(row, w, b) <= 0
            w, b = perceptron_update(row, label, w, b, lr)
        print("updates:", updates[-1])
    return [w, b, updates]


def perceptron_update_bound(x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    least = min(label * score(row, w, b) for row, label in zip(x, y, strict=True))
    if least <= 0:
        return math.inf
    return (max(math.hypot(*row, 1) for row in x) * math.hypot(*w, b) / least) ** 2


def xor_relu_network(low: float, high: float) -> list:
    return [[[1, -1], [-1, 1]], [0, 0], [1 / (high - low)] * 2, 0]
