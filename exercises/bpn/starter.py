import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    """The logistic sigmoid of every entry, finite for any finite `z`."""
    raise NotImplementedError


def bpn_forward(
    x: np.ndarray, w: np.ndarray, b_hidden: np.ndarray, v: np.ndarray, b_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hidden and output activations `(z, y)`, with a row for each example."""
    raise NotImplementedError


def bpn_backward(
    x: np.ndarray, t: np.ndarray, z: np.ndarray, y: np.ndarray, v: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The gradients of the error E: `(dw, db_hidden, dv, db_out)`."""
    raise NotImplementedError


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
    """The new `(w, b_hidden, v, b_out)`, after training on one pair at a time."""
    raise NotImplementedError
