import numpy as np


def affine_forward(x, w, b):
    """Return `x @ w + b`, and a cache for `affine_backward`."""
    ### BEGIN SOLUTION
    return x @ w + b, (x, w)
    ### END SOLUTION


def affine_backward(dout, cache):
    """Return the gradients for `x`, `w` and `b`."""
    ### BEGIN SOLUTION
    x, w = cache
    return dout @ w.T, x.T @ dout, np.sum(dout, axis=0)
    ### END SOLUTION
