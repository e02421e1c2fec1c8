import numpy as np

def above_minimum(x):
    return x - x.min()

def unit_range(x):
    return (x - x.min()) / (x.max() - x.min())

def length(v):
    return float(np.sqrt((v**2).sum()))

def clip_length(v, limit):
    return v * limit / np.linalg.norm(v)

range_order = "a"

clip_factor = 0.4

lengths_written = 'So that no step is too long.'
