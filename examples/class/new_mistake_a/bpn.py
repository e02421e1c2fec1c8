"""Unit by unit, with the textbook's deltas of target minus output, returning lists."""

import math

import numpy as np


def logistic(value: float) -> float:
    if value >= 0:
        return 1 / (1 + math.exp(-value))
    return math.exp(value) / (1 + math.exp(value))


def sigmoid(z: np.ndarray) -> list:
    return np.reshape([logistic(value) for value in z.flat], z.shape).tolist()


def layer(row: list, weights: np.ndarray, biases: np.ndarray) -> list:
    return [
        logistic(biases[j] + sum(row[i] * weights[i][j] for i in range(len(row))))
        for j in range(len(biases))
    ]


def bpn_forward(
    x: np.ndarray, w: np.ndarray, b_hidden: np.ndarray, v: np.ndarray, b_out: np.ndarray
) -> list:
    z = [layer(row, w, b_hidden) for row in x]
    return [z, [layer(row, v, b_out) for row in z]]


def deltas(t: list, z: list, y: list, v: np.ndarray) -> tuple[list, list]:
    out = [(t[k] - y[k]) * y[k] * (1 - y[k]) for k in range(len(y))]
    hidden = [
        z[j] * (1 - z[j]) * sum(out[k] * v[j][k] for k in range(len(y))) for j in range(len(z))
    ]
    return hidden, out


def bpn_backward(x: np.ndarray, t: np.ndarray, z: np.ndarray, y: np.ndarray, v: np.ndarray) -> list:
    totals = [0, 0, 0, 0]
    for n in range(len(x)):
        hidden, out = deltas(t[n], z[n], y[n], v)
        for at, part in enumerate((np.outer(x[n], hidden), hidden, np.outer(z[n], out), out)):
            totals[at] = totals[at] - np.array(part) / len(x)
    return [total.tolist() for total in totals]


def bpn_train(
    x: np.ndarray,
    t: np.ndarray,
    w: np.ndarray,
    b_hidden: np.ndarray,
    v: np.ndarray,
    b_out: np.ndarray,
    lr: float,
    max_epochs: int,
    tol: float,
) -> list:
    w, b_hidden, v, b_out = w.tolist(), b_hidden.tolist(), v.tolist(), b_out.tolist()
    epochs, error = 0, math.inf
    while epochs < max_epochs and error >= tol:
        for row, target in zip(x.tolist(), t.tolist(), strict=True):
            z = layer(row, w, b_hidden)
            hidden, out = deltas(target, z, layer(z, v, b_out), v)
            for inputs, weights, biases, delta in ((z, v, b_out, out), (row, w, b_hidden, hidden)):
                for j in range(len(biases)):
                    biases[j] += lr * delta[j]
                    for i in range(len(inputs)):
                        weights[i][j] += lr * delta[j] * inputs[i]
        error = 0.5 * ((bpn_forward(x, w, b_hidden, v, b_out)[1] - t) ** 2).sum(axis=1).mean()
        epochs += 1
    return [w, b_hidden, v, b_out]


bpn_written = r"""
With equal weights all hidden units get the same delta, so by symmetry they stay equal and act
as one unit. With tiny weights $\delta_j$ is in proportion to $V$, so the first layer hardly
moves at first.
"""
