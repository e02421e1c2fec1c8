import numpy as np


def softmax(logits: np.ndarray) -> np.ndarray:
    """Each row of the (N, K) `logits` as probabilities, however large the logits are."""
    raise NotImplementedError


def softmax_cross_entropy(logits: np.ndarray, labels: np.ndarray) -> float:
    """The mean over the examples of minus the log-probability of the true class."""
    raise NotImplementedError


def cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The gradient of `softmax_cross_entropy` with respect to the logits."""
    raise NotImplementedError


def softmax_squared_error(logits: np.ndarray, labels: np.ndarray) -> float:
    """Half the squared distance from probabilities to one-hot targets, averaged over examples."""
    raise NotImplementedError


def squared_error_gradient(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The gradient of `softmax_squared_error` with respect to the logits."""
    raise NotImplementedError
