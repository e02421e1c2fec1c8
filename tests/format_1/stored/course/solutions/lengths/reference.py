import numpy as np


def length(v):
    return float(np.sqrt((v**2).sum()))


def clip_length(v, limit):
    return v * min(1.0, limit / length(v))
