import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    # logaddexp gives log(1 + exp(-z)) without overflow.
    return np.exp(-np.logaddexp(0, -z))


def bpn_forward(
    x: np.ndarray, w: np.ndarray, b_hidden: np.ndarray, v: np.ndarray, b_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    z = sigmoid(x @ w + b_hidden)
    y = sigmoid(z @ v + b_out)
    return z, y


def bpn_backward(
    x: np.ndarray, t: np.ndarray, z: np.ndarray, y: np.ndarray, v: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    delta_out = (y - t) * y * (1 - y) / len(x)
    delta_hidden = (delta_out @ v.T) * z * (1 - z)
    return x.T @ delta_hidden, delta_hidden.sum(axis=0), z.T @ delta_out, delta_out.sum(axis=0)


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
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    for _ in range(max_epochs):
        for n in range(len(x)):
            z, y = bpn_forward(x[[n]], w, b_hidden, v, b_out)
            dw, db_hidden, dv, db_out = bpn_backward(x[[n]], t[[n]], z, y, v)
            w, b_hidden = w - lr * dw, b_hidden - lr * db_hidden
            v, b_out = v - lr * dv, b_out - lr * db_out
        _, y = bpn_forward(x, w, b_hidden, v, b_out)
        if np.sum((y - t) ** 2) / (2 * len(x)) < tol:
            break
    return w, b_hidden, v, b_out


bpn_written = """
Symmetry: the units all start the same. I ran out of time for the second part.
"""
