"""In single precision and in log space, with spare axes of size 1."""

import numpy as np


def gaussian_nll(y: np.ndarray, mean: np.ndarray, std: float) -> np.ndarray:
    squared_error = np.square(np.float32(y) - np.float32(mean)).mean(keepdims=True)
    return len(y) * (0.5 * squared_error / std**2 + np.log(std) + 0.5 * np.log(2 * np.pi))


def categorical_nll(probs: np.ndarray, labels: np.ndarray) -> np.float32:
    one_hot = np.eye(probs.shape[1], dtype=np.float32)[labels]
    return -(one_hot * np.log(np.float32(probs))).sum()


def negative_log_prior(w: np.ndarray, kind: str, scale: float) -> np.float32:
    order, width = {"gaussian": (2, np.sqrt(2 * np.pi)), "laplace": (1, 2)}[kind]
    size = np.linalg.norm(np.float32(w).ravel() / scale, order)
    return np.float32(size**order / order + w.size * np.log(width * scale))


def map_weights(x: np.ndarray, y: np.ndarray, noise_std: float, prior_std: float) -> np.ndarray:
    rows = np.vstack([x / noise_std, np.eye(x.shape[1]) / prior_std])
    targets = np.concatenate([y / noise_std, np.zeros(x.shape[1])])
    return np.linalg.pinv(np.float32(rows)) @ np.float32(targets)[:, None]


def cause_posterior(
    prior_a: np.ndarray, prior_b: np.ndarray, table: np.ndarray, effect: int, b: int | None
) -> np.ndarray:
    belief_b = prior_b if b is None else np.eye(len(prior_b))[b]
    joint = np.float32(np.einsum("a,b,abe->ea", prior_a, belief_b, table))[[effect]]
    return joint / joint.sum()


def hmm_forward(
    initial: np.ndarray, transition: np.ndarray, emission: np.ndarray, observations: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    log_alpha = np.log(emission.T[observations])
    log_alpha[0] += np.log(initial)
    for t in range(1, len(observations)):
        log_alpha[t] += np.logaddexp.reduce(log_alpha[t - 1, :, None] + np.log(transition))
    so_far = np.logaddexp.reduce(log_alpha, axis=1, keepdims=True)
    return np.float32(np.exp(log_alpha - so_far)), np.float32(so_far[-1])
