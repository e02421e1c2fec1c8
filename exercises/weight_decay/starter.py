import numpy as np


def l2_penalty(w: np.ndarray, alpha: float) -> float:
    """The L2 penalty of the weights `w`, which may have any shape."""
    raise NotImplementedError


def weight_decay_step(
    w: np.ndarray, b: np.ndarray, grad_w: np.ndarray, grad_b: np.ndarray, lr: float, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    """The new `(w, b)` after one step, where the gradients are those of the loss alone."""
    raise NotImplementedError


def l2_solution(h: np.ndarray, w_star: np.ndarray, alpha: float) -> np.ndarray:
    """The weights that minimise the quadratic loss plus the L2 penalty."""
    raise NotImplementedError


def eigen_shrinkage(h: np.ndarray, alpha: float) -> np.ndarray:
    """The factor by which each eigenvector's part is scaled, by ascending eigenvalue."""
    raise NotImplementedError
