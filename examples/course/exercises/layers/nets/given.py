"""The layers that are written for you."""

import numpy as np


def relu_forward(x):
    return np.maximum(x, 0), x


def relu_backward(dout, cache):
    return dout * (cache > 0)


def softmax_loss(scores, y):
    """Return the mean cross-entropy for the classes `y`, and its gradient for the scores."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    targets = np.eye(scores.shape[1])[y]
    return -(targets * log_p).sum() / len(y), (np.exp(log_p) - targets) / len(y)
