"""Leans on SciPy's helpers, asserts its inputs, and runs the forward pass in logarithms."""

import numpy as np
from scipy import linalg, special


def gaussian_nll(y: np.ndarray, mean: np.ndarray, std: float = 1.0) -> float:
    assert y.shape == mean.shape
    return float(linalg.norm((y - mean) / std) ** 2 + y.size * np.log(2 * np.pi * std**2)) / 2


def categorical_nll(probs: np.ndarray, labels: np.ndarray) -> float:
    assert np.allclose(probs.sum(axis=1), 1)
    return float(-special.xlogy(np.eye(probs.shape[1])[labels], probs).sum())


def negative_log_prior(w: np.ndarray, kind: str = "gaussian", scale: float = 1.0) -> float:
    if kind == "gaussian":
        return gaussian_nll(w.ravel(), np.zeros(w.size), std=scale)
    return float(linalg.norm(w.ravel(), 1) / scale + w.size * np.log(2 * scale))


def map_weights(x: np.ndarray, y: np.ndarray, noise_std: float, prior_std: float) -> np.ndarray:
    # The prior acts as one more example for each weight, whose target is 0.
    rows = np.vstack([x / noise_std, np.eye(x.shape[1]) / prior_std])
    return linalg.lstsq(rows, np.append(y / noise_std, np.zeros(x.shape[1])))[0]


def cause_posterior(
    prior_a: np.ndarray, prior_b: np.ndarray, table: np.ndarray, effect: int, b: int | None = None
) -> np.ndarray:
    assert np.allclose(table.sum(axis=2), 1)
    joint = np.einsum("a,b,ab->ab", prior_a, prior_b, table[..., effect])
    belief = joint[:, b] if isinstance(b, int) else joint.sum(axis=1)
    return np.asarray(belief / belief.sum())


def hmm_forward(
    initial: np.ndarray, transition: np.ndarray, emission: np.ndarray, observations: np.ndarray
) -> tuple[np.ndarray, float]:
    joint = np.log(emission.T[observations])
    joint[0] += np.log(initial)
    for step in range(1, len(joint)):
        joint[step] += special.logsumexp(joint[step - 1][:, None] + np.log(transition), axis=0)
    return special.softmax(joint, axis=1), special.logsumexp(joint[-1])
