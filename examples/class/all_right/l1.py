"""In single precision, by norms and clipping, with spare axes of size 1."""

import numpy as np


def l1_penalty(w: np.ndarray, alpha: float) -> np.ndarray:
    return alpha * np.linalg.norm(w.astype(np.float32).ravel(), ord=1, keepdims=True)


def l1_gradient(w: np.ndarray, grad: np.ndarray, alpha: float) -> np.ndarray:
    direction = (w > 0).astype(np.float32) - (w < 0)
    return (grad.astype(np.float32) + alpha * direction)[None]


def soft_threshold(w_star: np.ndarray, h_diag: np.ndarray, alpha: float) -> np.ndarray:
    w, threshold = w_star.astype(np.float32), alpha / h_diag.astype(np.float32)
    return w - np.clip(w, -threshold, threshold)


l1_written = r"""
The slope of L1 stays $\alpha$ down to zero, so it can beat the loss. The slope of L2 is $\alpha
w$, which fades. A weight dies at $\alpha = H|w^*|$, and the largest one has a small $H$.
"""
