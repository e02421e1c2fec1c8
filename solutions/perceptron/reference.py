import numpy as np


def perceptron_predict(x: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return np.where(x @ w + b > 0, 1, -1)


def perceptron_update(
    row: np.ndarray, label: int, w: np.ndarray, b: float, lr: float
) -> tuple[np.ndarray, float]:
    if label * (row @ w + b) <= 0:
        return w + lr * label * row, b + lr * label
    return w, b


def perceptron_train(
    x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lr: float, max_epochs: int
) -> tuple[np.ndarray, float, list[int]]:
    updates = []
    for _ in range(max_epochs):
        count = 0
        for n in range(len(x)):
            old_b = b
            w, b = perceptron_update(x[n], y[n], w, b, lr)
            count += int(b != old_b)  # every update moves the bias
        updates.append(count)
        if count == 0:
            break
    return w, b, updates


def perceptron_update_bound(x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    radius = np.max(np.sqrt(np.sum(x**2, axis=1) + 1))
    margin = np.min(y * (x @ w + b)) / np.sqrt(w @ w + b**2)
    return float((radius / margin) ** 2) if margin > 0 else np.inf


def xor_relu_network(low: float, high: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    # With s the number of high inputs, the output is relu(s) - 2 relu(s - 1).
    w = np.ones((2, 2)) / (high - low)
    c = np.array([0, -1]) - 2 * low / (high - low)
    return w, c, np.array([1.0, -2.0]), 0.0
