"""In single precision, by log-sum-exp and one-hot masks, with spare axes of size 1."""

import numpy as np


def log_sum_exp(logits: np.ndarray) -> np.ndarray:
    top = logits.astype(np.float32).max(axis=-1)[:, None]
    return top + np.logaddexp.reduce(logits.astype(np.float32) - top, axis=-1)[:, None]


def one_hot(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return (labels[:, None] == np.arange(logits.shape[1])).astype(np.float32)


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits.astype(np.float32) - log_sum_exp(logits))
    return powers / powers.sum(axis=-1)[:, None]


def softmax_cross_entropy(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    surprise = log_sum_exp(logits) - logits.astype(np.float32)
    return (surprise * one_hot(logits, labels)).sum(axis=1).mean(keepdims=True)


def cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return (softmax(logits) - one_hot(logits, labels))[None] / len(logits)


def softmax_squared_error(logits: np.ndarray, labels: np.ndarray) -> np.float32:
    return np.linalg.norm(softmax(logits) - one_hot(logits, labels)) ** 2 / 2 / len(logits)


def squared_error_gradient(logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    p = softmax(logits)
    upstream = cross_entropy_gradient(logits, labels).reshape(logits.shape)
    return p * upstream - np.einsum("nj,nj,nk->nk", upstream, p, p)
