"""In single precision and by matrices, with the width from the quadratic formula."""

import math
from graphlib import TopologicalSorter

import numpy as np


def shallow_in_columns(
    x: np.ndarray, w1: np.ndarray, b1: np.ndarray, w2: np.ndarray, b2: np.ndarray
) -> np.ndarray:
    rows = x.T
    for w, b in ((w1, b1), (w2, b2)):
        rows = (1 + np.tanh((rows @ w + b).astype(np.float32) / 2)) / 2
    return rows.T


def graph_depth(graph: dict[str, list[str]]) -> float:
    depths = {}
    for name in TopologicalSorter(graph).static_order():
        depths[name] = max((depths[source] + 1 for source in graph.get(name, [])), default=0.0)
    return max(depths.values())


def count_linear_pieces(w: np.ndarray, b: np.ndarray, v: np.ndarray) -> np.integer:
    w, b, v = (item[w != 0].astype(np.float32) for item in (w, b, v))
    _, group = np.unique(np.round(-b / w, 5), return_inverse=True)
    return np.sum(~np.isclose(np.bincount(group, v * abs(w)), 0)) + 1


def sawtooth(x: np.ndarray, k: int) -> np.ndarray:
    result = x.astype(np.float32)[..., None]
    for _ in range(k):
        result = (result + np.float32([0, -0.5])).clip(min=0) @ np.float32([[2], [-4]])
    return result


def deep_region_count(widths: list[int], d: int) -> int:
    folds = np.prod(np.array([1, *(n // d for n in widths[:-1])], dtype=object))
    n = widths[-1]
    return folds**d * (2**n - sum(math.comb(n, j) for j in range(d + 1, n + 1)))


def width_for_budget(budget: int, n_in: int, depth: int, n_out: int) -> float:
    square, linear, spare = depth - 1, n_in + depth + n_out, max(budget - n_out, 0)
    if not square:
        return spare // linear
    return np.floor((np.sqrt(linear**2 + 4 * square * spare) - linear) / (2 * square))
