import numpy as np


def length(v):
    return float(np.sqrt((v**2).sum()))


def clip_length(v, limit):
    return v * limit / np.linalg.norm(v)


clip_factor = 0.4
