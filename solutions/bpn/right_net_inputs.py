"""By tanh, with slopes from the net inputs and each bias as the weight of a constant input."""

import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(np.clip(z, -50, 50) / 2)) / 2


def with_one(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([rows, np.ones(len(rows))])


def slope(activation: np.ndarray) -> np.ndarray:
    net_input = np.log(activation / (1 - activation))
    return 1 / (2 + 2 * np.cosh(net_input))


def bpn_forward(
    x: np.ndarray, w: np.ndarray, b_hidden: np.ndarray, v: np.ndarray, b_out: np.ndarray
) -> tuple:
    z = sigmoid(with_one(x) @ np.vstack([w, b_hidden]))
    return z, sigmoid(with_one(z) @ np.vstack([v, b_out]))


def bpn_backward(
    x: np.ndarray, t: np.ndarray, z: np.ndarray, y: np.ndarray, v: np.ndarray
) -> tuple:
    out = slope(y) * (y - t) / len(t)
    first, second = with_one(x).T @ (slope(z) * (v @ out.T).T), with_one(z).T @ out
    return first[:-1], first[-1], second[:-1], second[-1]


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
    now = [w, b_hidden, v, b_out]
    for step in range(max_epochs * len(x)):
        row = slice(step % len(x), step % len(x) + 1)
        found = bpn_backward(x[row], t[row], *bpn_forward(x[row], *now), now[2])
        now = [value - lr * gradient for value, gradient in zip(now, found, strict=True)]
        if row.stop == len(x) and np.square(bpn_forward(x, *now)[1] - t).sum() / 2 / len(x) < tol:
            return now
    return now
