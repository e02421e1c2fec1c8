import numpy as np


def l2_penalty(w: np.ndarray, alpha: float) -> float:
    return float(alpha / 2 * np.sum(w**2))


def weight_decay_step(
    w: np.ndarray, b: np.ndarray, grad_w: np.ndarray, grad_b: np.ndarray, lr: float, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    return w - lr * (grad_w + alpha * w), b - lr * grad_b


def l2_solution(h: np.ndarray, w_star: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(h + alpha * np.eye(len(h)), h @ w_star)


def eigen_shrinkage(h: np.ndarray, alpha: float) -> np.ndarray:
    eigenvalues = np.linalg.eigvalsh(h)
    return eigenvalues / (eigenvalues + alpha)


weight_decay_written = """
The path follows the valley.
"""
