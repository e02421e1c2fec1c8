"""In single precision, with (1, D) statistics, powers for roots and a staged backward pass."""

import numpy as np

Array = np.ndarray


def moments(x: Array) -> tuple[Array, Array, Array]:
    x = x.astype(np.float32)
    mean = x.sum(axis=0, keepdims=True) / len(x)
    return x - mean, mean, ((x - mean) ** 2).sum(axis=0, keepdims=True) / len(x)


def standardize(x: Array, eps: float) -> Array:
    centred, _, var = moments(x)
    return centred / (var**0.5 + np.float32(eps))


def batchnorm_forward(x: Array, gamma: Array, beta: Array, eps: float) -> tuple:
    centred, mean, var = moments(x)
    print("variance", var)
    return (centred * (var + eps) ** -0.5 * gamma + beta).astype(np.float32), mean, var


def batchnorm_backward(dout: Array, x: Array, gamma: Array, eps: float) -> tuple:
    centred, _, var = moments(x)
    dout, n = dout.astype(np.float32), len(x)
    inverse = (var + np.float32(eps)) ** -0.5
    dx_hat = dout * gamma.astype(np.float32)
    dvar = -0.5 * (dx_hat * centred).sum(axis=0) * inverse**3
    # The mean's effect on the variance adds up to zero, and is left out.
    dmean = -(dx_hat * inverse).sum(axis=0)
    dx = dx_hat * inverse + dvar * 2 * centred / n + dmean / n
    return dx, (dout * centred * inverse).sum(axis=0, keepdims=True), np.ones((1, n)) @ dout


def update_running(running_mean: Array, running_var: Array, x: Array, momentum: float) -> Array:
    _, mean, var = moments(x)
    old = np.array([running_mean, running_var], dtype=np.float32)
    return old + momentum * (np.vstack([mean, var * len(x) / (len(x) - 1)]) - old)


def batchnorm_inference(
    x: Array, gamma: Array, beta: Array, running_mean: Array, running_var: Array, eps: float
) -> Array:
    scale = (gamma * (running_var + eps) ** -0.5).astype(np.float32)
    return x.astype(np.float32) * scale + (beta - running_mean * scale).astype(np.float32)


batchnorm_written = """
The activations die out or saturate. Batch norm divides the scale out again.
"""
