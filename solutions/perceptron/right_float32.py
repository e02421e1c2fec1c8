"""In single precision, with the bias as one more weight, and an XOR that is not symmetric."""

import numpy as np


def extended(values: np.ndarray, last: float) -> np.ndarray:
    return np.insert(values.astype(np.float32), values.shape[-1], last, axis=-1)


def perceptron_predict(x: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    return 2.0 * (extended(x, 1) @ extended(w, b)[:, None] > 0) - 1


def perceptron_update(row: np.ndarray, label: int, w: np.ndarray, b: float, lr: float) -> tuple:
    signed, theta = label * extended(row, 1), extended(w, b)
    theta += lr * signed * (signed @ theta <= 0)
    return theta[:-1], theta[-1:]


def perceptron_train(
    x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lr: float, max_epochs: int
) -> tuple:
    theta, counts = extended(w, b), np.zeros(max_epochs)
    for epoch in range(max_epochs):
        for signed in y[:, None] * extended(x, 1):
            if signed @ theta <= 0:
                theta += lr * signed
                counts[epoch] += 1
        if not counts[epoch]:
            break
    return theta[:-1], theta[-1], counts[: epoch + 1]


def perceptron_update_bound(x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    rows, theta = extended(x, 1), extended(w, b)
    margin = np.maximum((y * (rows @ theta)).min(), 0) / np.linalg.norm(theta)
    return np.square(np.linalg.norm(rows, axis=1).max() / margin)


def xor_relu_network(low: float, high: float) -> tuple:
    # For bits p and q: 2 relu(p - q) + (q - p), with the second term kept above zero by adding 1.
    w = np.array([[1, -1], [-1, 1]], np.float32) / np.float32(high - low)
    return w, np.array([[0, 1]], np.float32), np.array([[2], [1]], np.float32), np.float32(-1)
