import numpy as np

def above_minimum(x):
    return x - x.minimum()

def length(v):
    return v @ v

def clip_length(v, limit):
    return limit * (v / np.sqrt(v @ v))

range_order = "a"
