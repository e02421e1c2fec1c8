"""In single precision, by norms, inverses and singular values, with spare axes of size 1."""

import numpy as np


def l2_penalty(w: np.ndarray, alpha: float) -> np.ndarray:
    return alpha / 2 * np.linalg.norm(w.astype(np.float32).ravel(), keepdims=True) ** 2


def weight_decay_step(
    w: np.ndarray, b: np.ndarray, grad_w: np.ndarray, grad_b: np.ndarray, lr: float, alpha: float
) -> tuple:
    w, b, grad_w, grad_b = (item.astype(np.float32) for item in (w, b, grad_w, grad_b))
    return w - lr * grad_w - lr * alpha * w, (b - lr * grad_b)[None]


def l2_solution(h: np.ndarray, w_star: np.ndarray, alpha: float) -> np.ndarray:
    h, column = h.astype(np.float32), w_star.astype(np.float32)[:, None]
    return np.linalg.inv(h + alpha * np.eye(len(h), dtype=np.float32)) @ h @ column


def eigen_shrinkage(h: np.ndarray, alpha: float) -> np.ndarray:
    values = np.linalg.svd(h.astype(np.float32), compute_uv=False)[::-1]
    return values / (values + alpha)


weight_decay_written = r"""
Each eigen-component is multiplied by $\lambda/(\lambda+\alpha)$, and these shrink steadily.
"""
