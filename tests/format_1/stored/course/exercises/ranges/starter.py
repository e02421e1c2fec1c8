import numpy as np


def above_minimum(x):
    """How far each entry lies above the smallest."""
    raise NotImplementedError


def unit_range(x):
    """The entries, shifted and scaled to run from 0 to 1."""
    raise NotImplementedError
