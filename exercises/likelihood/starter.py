import numpy as np


def gaussian_nll(y: np.ndarray, mean: np.ndarray, std: float) -> float:
    """The total negative log-likelihood of `y` under Gaussian noise, constants included."""
    raise NotImplementedError


def categorical_nll(probs: np.ndarray, labels: np.ndarray) -> float:
    """The total negative log-likelihood of `labels`, given each example's class probabilities."""
    raise NotImplementedError


def negative_log_prior(w: np.ndarray, kind: str, scale: float) -> float:
    """Minus the log-density of all of `w`, under a "gaussian" or a "laplace" prior."""
    raise NotImplementedError


def map_weights(x: np.ndarray, y: np.ndarray, noise_std: float, prior_std: float) -> np.ndarray:
    """The most probable weights of a linear model with Gaussian noise and a Gaussian prior."""
    raise NotImplementedError


def cause_posterior(
    prior_a: np.ndarray, prior_b: np.ndarray, table: np.ndarray, effect: int, b: int | None
) -> np.ndarray:
    """The distribution of the cause A, given the effect and, unless it is None, the cause B."""
    raise NotImplementedError


def hmm_forward(
    initial: np.ndarray, transition: np.ndarray, emission: np.ndarray, observations: np.ndarray
) -> tuple[np.ndarray, float]:
    """The (T, S) beliefs about the state, and the log-probability of the observations."""
    raise NotImplementedError
