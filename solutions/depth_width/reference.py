import math
from itertools import count

import numpy as np


def shallow_in_columns(
    x: np.ndarray, w1: np.ndarray, b1: np.ndarray, w2: np.ndarray, b2: np.ndarray
) -> np.ndarray:
    hidden = 1 / (1 + np.exp(-(w1.T @ x + b1[:, None])))
    return 1 / (1 + np.exp(-(w2.T @ hidden + b2[:, None])))


def graph_depth(graph: dict[str, list[str]]) -> int:
    def depth(name: str) -> int:
        return 1 + max(map(depth, graph[name])) if name in graph else 0

    return max(map(depth, graph))


def count_linear_pieces(w: np.ndarray, b: np.ndarray, v: np.ndarray) -> int:
    slope_changes: dict[float, float] = {}
    for j in np.flatnonzero(w):
        corner = -b[j] / w[j]
        slope_changes[corner] = slope_changes.get(corner, 0) + v[j] * abs(w[j])
    return 1 + sum(change != 0 for change in slope_changes.values())


def sawtooth(x: np.ndarray, k: int) -> np.ndarray:
    for _ in range(k):
        x = 2 * np.maximum(x, 0) - 4 * np.maximum(x - 0.5, 0)
    return x


def deep_region_count(widths: list[int], d: int) -> int:
    folds = math.prod((n // d) ** d for n in widths[:-1])
    return folds * sum(math.comb(widths[-1], j) for j in range(d + 1))


def width_for_budget(budget: int, n_in: int, depth: int, n_out: int) -> int:
    def parameters(n: int) -> int:
        return (n_in + 1) * n + (depth - 1) * (n + 1) * n + (n + 1) * n_out

    return next(width for width in count() if parameters(width + 1) > budget)
