import numpy as np


def standardize(x: np.ndarray, eps: float) -> np.ndarray:
    """Each column of `x`, less its mean, over its standard deviation plus `eps`."""
    raise NotImplementedError


def batchnorm_forward(
    x: np.ndarray, gamma: np.ndarray, beta: np.ndarray, eps: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The layer's output in training, and the batch's statistics: (out, mean, var)."""
    raise NotImplementedError


def batchnorm_backward(
    dout: np.ndarray, x: np.ndarray, gamma: np.ndarray, eps: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gradients (dx, dgamma, dbeta), given the gradient `dout` for the layer's output."""
    raise NotImplementedError


def update_running(
    running_mean: np.ndarray, running_var: np.ndarray, x: np.ndarray, momentum: float
) -> tuple[np.ndarray, np.ndarray]:
    """The running (mean, var) after the batch `x`, as new arrays."""
    raise NotImplementedError


def batchnorm_inference(
    x: np.ndarray,
    gamma: np.ndarray,
    beta: np.ndarray,
    running_mean: np.ndarray,
    running_var: np.ndarray,
    eps: float,
) -> np.ndarray:
    """The layer's output at test time, from the stored statistics."""
    raise NotImplementedError
