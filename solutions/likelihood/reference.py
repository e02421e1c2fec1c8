import numpy as np


def gaussian_nll(y: np.ndarray, mean: np.ndarray, std: float) -> float:
    return float(np.sum((y - mean) ** 2 / (2 * std**2) + np.log(std * np.sqrt(2 * np.pi))))


def categorical_nll(probs: np.ndarray, labels: np.ndarray) -> float:
    return float(-np.sum(np.log(probs[np.arange(len(labels)), labels])))


def negative_log_prior(w: np.ndarray, kind: str, scale: float) -> float:
    if kind == "gaussian":
        return gaussian_nll(w, np.zeros_like(w), scale)
    return float(np.sum(np.abs(w) / scale + np.log(2 * scale)))


def map_weights(x: np.ndarray, y: np.ndarray, noise_std: float, prior_std: float) -> np.ndarray:
    _, features = x.shape
    alpha = noise_std**2 / prior_std**2
    return np.linalg.solve(x.T @ x + alpha * np.eye(features), x.T @ y)


def cause_posterior(
    prior_a: np.ndarray, prior_b: np.ndarray, table: np.ndarray, effect: int, b: int | None
) -> np.ndarray:
    likelihood = table[:, :, effect] @ prior_b if b is None else table[:, b, effect]
    joint = prior_a * likelihood
    return joint / joint.sum()


def hmm_forward(
    initial: np.ndarray, transition: np.ndarray, emission: np.ndarray, observations: np.ndarray
) -> tuple[np.ndarray, float]:
    predicted, filtered, log_likelihood = initial, [], 0.0
    for symbol in observations:
        joint = predicted * emission[:, symbol]
        evidence = joint.sum()
        belief = joint / evidence
        filtered.append(belief)
        log_likelihood += np.log(evidence)
        predicted = belief @ transition
    return np.array(filtered), float(log_likelihood)
