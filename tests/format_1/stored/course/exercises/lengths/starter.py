import numpy as np


def length(v):
    """The Euclidean length."""
    raise NotImplementedError


def clip_length(v, limit):
    """The vector in the same direction, no longer than `limit`."""
    raise NotImplementedError
