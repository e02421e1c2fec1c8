import numpy as np

def above_minimum(x):
    return x - x.min()

def unit_range(x):
    shifted = above_minimum(x)
    top = shifted.max()
    return shifted / top if top else shifted

def length(v):
    return float(np.sqrt((v**2).sum()))

def clip_length(v, limit):
    return np.clip(v, -limit, limit)

range_order = "a"

clip_factor = 0.4

lengths_written = 'The step keeps its direction.'
