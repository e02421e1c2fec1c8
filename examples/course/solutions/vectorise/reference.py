import numpy as np


def distances(a, b):
    """Return the distance from each row of `a` to each row of `b`."""
    ### BEGIN SOLUTION
    return np.sqrt(np.sum((a[:, None] - b) ** 2, axis=2))
    ### END SOLUTION


def nearest(queries, points):
    """Return the index of the point that is nearest to each query."""
    ### BEGIN SOLUTION
    return np.argmin(distances(queries, points), axis=1)
    ### END SOLUTION


def moving_mean(x, width):
    """Return the mean of each run of `width` entries."""
    ### BEGIN SOLUTION
    totals = np.concatenate([[0], np.cumsum(x)])
    return (totals[width:] - totals[:-width]) / width
    ### END SOLUTION
