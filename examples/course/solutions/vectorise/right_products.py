import numpy as np


def squared_lengths(rows):
    return np.einsum("ij,ij->i", rows, rows)


def distances(a, b):
    squares = np.add.outer(squared_lengths(a), squared_lengths(b)) - 2 * a @ b.T
    return squares.clip(0) ** 0.5


def nearest(queries, points):
    return distances(points, queries).argsort(axis=0)[0]


def moving_mean(x, width):
    changes = np.r_[x[:width].sum(), x[width:] - x[:-width]]
    return changes.cumsum() / width


# Scratch work may loop, and may compare with a library.
if __name__ == "__main__":
    from scipy.spatial.distance import cdist

    for size in (2, 5):
        print(distances(np.eye(size), np.eye(size)) - cdist(np.eye(size), np.eye(size)))
