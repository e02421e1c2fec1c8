import numpy as np


def l1_penalty(w: np.ndarray, alpha: float) -> float:
    """The L1 penalty of the weights `w`, which may have any shape."""
    raise NotImplementedError


def l1_gradient(w: np.ndarray, grad: np.ndarray, alpha: float) -> np.ndarray:
    """The gradient of loss plus penalty, where `grad` is the gradient of the loss alone."""
    raise NotImplementedError


def soft_threshold(w_star: np.ndarray, h_diag: np.ndarray, alpha: float) -> np.ndarray:
    """The weights that minimise the quadratic loss plus the L1 penalty."""
    raise NotImplementedError
