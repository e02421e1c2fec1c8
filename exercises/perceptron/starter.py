import numpy as np


def perceptron_predict(x: np.ndarray, w: np.ndarray, b: float) -> np.ndarray:
    """The label, +1 or -1, of each row of `x`."""
    raise NotImplementedError


def perceptron_update(
    row: np.ndarray, label: int, w: np.ndarray, b: float, lr: float
) -> tuple[np.ndarray, float]:
    """The `(w, b)` that the perceptron's rule leaves after one example."""
    raise NotImplementedError


def perceptron_train(
    x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lr: float, max_epochs: int
) -> tuple[np.ndarray, float, list[int]]:
    """The trained `(w, b)`, and a list of the number of updates in each epoch."""
    raise NotImplementedError


def perceptron_update_bound(x: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The most updates that training can need, given that `(w, b)` separates the data."""
    raise NotImplementedError


def xor_relu_network(low: float, high: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Any `(w, c, v, b)` with which two ReLU units compute XOR of inputs `low` and `high`."""
    raise NotImplementedError
