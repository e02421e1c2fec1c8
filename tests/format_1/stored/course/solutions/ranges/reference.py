import numpy as np


def above_minimum(x):
    return x - x.min()


def unit_range(x):
    shifted = above_minimum(x)
    top = shifted.max()
    return shifted / top if top else shifted
