import numpy as np


def l1_penalty(w: np.ndarray, alpha: float) -> float:
    return float(alpha * np.sum(np.abs(w)))


def l1_gradient(w: np.ndarray, grad: np.ndarray, alpha: float) -> np.ndarray:
    return grad + alpha * np.sign(w)


def soft_threshold(w_star: np.ndarray, h_diag: np.ndarray, alpha: float) -> np.ndarray:
    return np.sign(w_star) * np.maximum(np.abs(w_star) - alpha / h_diag, 0)
