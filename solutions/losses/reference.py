import numpy as np


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def errors(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The probabilities less the one-hot targets."""
    _, classes = logits.shape
    return softmax(logits) - np.eye(classes)[labels]


def softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(logits))


def softmax_cross_entropy(logits: np.ndarray, labels: np.ndarray) -> float:
    return float(-np.mean(log_softmax(logits)[np.arange(len(labels)), labels]))


def cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return errors(logits, labels) / len(labels)


def softmax_squared_error(logits: np.ndarray, labels: np.ndarray) -> float:
    return float(np.sum(errors(logits, labels) ** 2) / (2 * len(labels)))


def squared_error_gradient(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    p, e = softmax(logits), errors(logits, labels)
    return p * (e - np.sum(e * p, axis=1, keepdims=True)) / len(labels)
