"""Column by column, returning lists. The backward pass multiplies by the whole Jacobian."""

import math
import statistics

import numpy as np

Array = np.ndarray


def standardize(x: Array, eps: float) -> list:
    columns = [(statistics.fmean(column), statistics.pstdev(column)) for column in x.T.tolist()]
    return [[(v - m) / (s + eps) for v, (m, s) in zip(row, columns, strict=True)] for row in x]


def batchnorm_forward(x: Array, gamma: Array, beta: Array, eps: float) -> list:
    mean = [sum(column) / len(x) for column in x.T]
    var = [sum(column**2) / len(x) - m**2 for column, m in zip(x.T, mean, strict=True)]
    return [batchnorm_inference(x, gamma, beta, mean, var, eps), mean, var]


def batchnorm_backward(dout: Array, x: Array, gamma: Array, eps: float) -> tuple:
    n, d = x.shape
    x_hat, _, var = batchnorm_forward(x, np.ones(d), np.zeros(d), eps)
    dx, dgamma, dbeta = np.zeros((n, d)), [0.0] * d, [0.0] * d
    for j in range(d):
        for out in range(n):
            dgamma[j] += dout[out, j] * x_hat[out][j]
            dbeta[j] += dout[out, j]
            for row in range(n):
                slope = (row == out) - (1 + x_hat[row][j] * x_hat[out][j]) / n
                dx[row, j] += dout[out, j] * gamma[j] * slope / math.sqrt(var[j] + eps)
    return dx.tolist(), dgamma, dbeta


def update_running(running_mean: Array, running_var: Array, x: Array, momentum: float) -> tuple:
    mean, var = list(running_mean), list(running_var)
    for j, column in enumerate(x.T.tolist()):
        mean[j] += momentum * (statistics.fmean(column) - mean[j])
        var[j] += momentum * (statistics.variance(column) - var[j])
    return mean, var


def batchnorm_inference(
    x: Array, gamma: Array, beta: Array, running_mean: Array, running_var: Array, eps: float
) -> list:
    out = x.tolist()
    for row in out:
        for j, value in enumerate(row):
            row[j] = (value - running_mean[j]) / math.sqrt(running_var[j] + eps) * gamma[j] + beta[
                j
            ]
    return out


batchnorm_written = r"""
Small weights: the spread halves at each layer, so inputs and gradients vanish. Large weights:
tanh saturates at $\pm 1$, where its slope is 0. With batch norm, $\frac{cx - c\mu}{c\sigma} =
\frac{x-\mu}{\sigma}$, so the scale cancels.
"""
