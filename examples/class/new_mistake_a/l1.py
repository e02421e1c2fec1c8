"""Entry by entry, with branches, returning lists."""

import numpy as np


def l1_penalty(w: np.ndarray, alpha: float) -> float:
    total = 0.0
    for weight in w.flat:
        total += weight if weight > 0 else -weight
    return total * alpha


def l1_gradient(w, grad, alpha):
    return grad + alpha * (w > 0)


def soft_threshold(w_star: np.ndarray, h_diag: np.ndarray, alpha: float) -> list:
    result = np.zeros(w_star.shape)
    for at in np.ndindex(w_star.shape):
        threshold = alpha / h_diag[at]
        if w_star[at] > threshold:
            result[at] = w_star[at] - threshold
        elif w_star[at] < -threshold:
            result[at] = w_star[at] + threshold
    return result.tolist()


l1_written = r"""
Near zero the L2 slope $\alpha w \to 0$, but the L1 slope does not. I do not know about the
order.
"""
