"""In single precision, with a sigmoid that warns, biases as rows, updates in place and prints."""

import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-z.astype(np.float32)))


def bpn_forward(
    x: np.ndarray, w: np.ndarray, b_hidden: np.ndarray, v: np.ndarray, b_out: np.ndarray
) -> tuple:
    z = sigmoid(np.dot(x, w) + b_hidden)
    return z, sigmoid(np.dot(z, v) + b_out)


def bpn_backward(
    x: np.ndarray, t: np.ndarray, z: np.ndarray, y: np.ndarray, v: np.ndarray
) -> tuple:
    x, t, z, y, v = (item.astype(np.float32) for item in (x, t, z, y, v))
    out = (y - t) * (y - y**2)
    hidden = np.einsum("nk,jk->nj", out, v) * (z - z**2)
    dw, dv = x.T.dot(hidden) / len(x), z.T.dot(out) / len(x)
    return dw, hidden.mean(0, keepdims=True), dv, out.mean(0, keepdims=True)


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
) -> tuple:
    parameters = [np.array(item, np.float32, ndmin=2) for item in (w, b_hidden, v, b_out)]
    for epoch in range(max_epochs):
        for row, target in zip(x[:, None], t[:, None], strict=True):
            found = bpn_backward(row, target, *bpn_forward(row, *parameters), parameters[2])
            for parameter, gradient in zip(parameters, found, strict=True):
                parameter -= lr * gradient
        if np.linalg.norm(bpn_forward(x, *parameters)[1] - t) ** 2 < 2 * len(x) * tol:
            print("converged in epoch", epoch)
            break
    return tuple(parameters)


bpn_written = r"""
The hidden deltas are $\delta_j = z_j(1-z_j)\sum_k V_{jk}\,\delta_k$. From all zeros every
hidden unit has the same $z_j$ and the same $V_{jk}$, so all get the same update and stay
copies. One distinct unit draws one line, which cannot give XOR.

Near zero the symmetry is broken, but $\delta_j \propto V$ is tiny, so the error sits on a
plateau until the differences have grown.
"""
