"""By loops and eigenvectors of either sign, with the update as a decay, returning lists."""

import numpy as np


def l2_penalty(w: np.ndarray, alpha: float) -> float:
    total = 0.0
    for weight in w.flat:
        total += weight * weight
    return 0.5 * alpha * total


def weight_decay_step(
    w: np.ndarray, b: np.ndarray, grad_w: np.ndarray, grad_b: np.ndarray, lr: float, alpha: float
) -> list:
    w = w.copy()
    w *= 1 - lr * alpha
    w -= lr * grad_w
    return [w.tolist(), [bias - lr * slope for bias, slope in zip(b, grad_b, strict=True)]]


def l2_solution(h: np.ndarray, w_star: np.ndarray, alpha: float) -> list:
    values, vectors = np.linalg.eig(h)
    result = np.zeros(len(h))
    for i, value in enumerate(values):
        direction = (-1) ** i * vectors[:, i]
        result += value / (value + alpha) * direction.dot(w_star) * direction
    return result.tolist()


def eigen_shrinkage(h: np.ndarray, alpha: float) -> list:
    print("eigenvalues:", values := sorted(np.linalg.eigvals(h)))
    return [1 - alpha / (value + alpha) for value in values]


weight_decay_written = r"""
Along eigenvector $i$ the weight is scaled by $\frac{\lambda_i}{\lambda_i+\alpha}$. With
$\lambda \approx 0.25$ and $5.2$, the flat direction goes first, so the path slides along the
tilted valley, which raises $w_2$. The components along the eigenvectors shrink steadily, and so
does $\|w\|$.
"""
