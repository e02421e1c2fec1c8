import numpy as np

def above_minimum(x):
    return x - np.mean(x)

def unit_range(x):
    shifted = above_minimum(x)
    top = shifted.max()
    return shifted / top if top else shifted

def length(v):
    return float(np.sqrt((v**2).sum()))

def clip_length(v, limit):
    return v * min(1.0, limit / length(v))

range_order = "a"

clip_factor = 0.4

lengths_written = 'It keeps the direction.'
