import numpy as np


def affine_forward(x, w, b):
    def backward(dout):
        return [np.einsum("nm,dm->nd", dout, w), np.einsum("nd,nm->dm", x, dout), sum(dout)]

    return np.dot(x, w) + b, backward


def affine_backward(dout, cache):
    return cache(dout)
