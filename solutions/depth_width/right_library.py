"""By scipy and graphlib, and by measuring the slope between each pair of corners."""

import math
from graphlib import TopologicalSorter

import numpy as np
from scipy.special import comb, expit


def shallow_in_columns(
    x: np.ndarray, w1: np.ndarray, b1: np.ndarray, w2: np.ndarray, b2: np.ndarray
) -> np.ndarray:
    return expit(expit(x.T @ w1 + b1) @ w2 + b2).T


def graph_depth(graph: dict) -> int:
    depths: dict[str, int] = {}
    for name in TopologicalSorter(graph).static_order():
        depths[name] = 1 + max(depths[source] for source in graph[name]) if name in graph else 0
    return max(depths.values())


def count_linear_pieces(w: np.ndarray, b: np.ndarray, v: np.ndarray) -> int:
    corners = np.unique(-b[w != 0] / w[w != 0])
    if not len(corners):
        return 1
    between = np.r_[corners[0] - 1, (corners[1:] + corners[:-1]) / 2, corners[-1] + 1]
    slopes = ((np.outer(between, w) + b > 0) * w) @ v
    return 1 + np.count_nonzero(~np.isclose(np.diff(slopes), 0))


def sawtooth(x: np.ndarray, k: int) -> np.ndarray:
    if k == 0:
        return x.copy()
    return sawtooth(np.select([x < 0, x > 0.5], [0, 2 - 2 * x], 2 * x), k=k - 1)


def deep_region_count(widths: list[int], d: int) -> int:
    *earlier, last = widths
    cuts = sum(comb(last, j, exact=True) for j in range(d + 1))
    return math.prod(math.floor(n / d) ** d for n in earlier) * cuts


def width_for_budget(budget: int, n_in: int, depth: int, n_out: int) -> np.integer:
    widths = np.arange(1, 1001)
    costs = (n_in + 1) * widths + (widths + 1) * ((depth - 1) * widths + n_out)
    return np.sum(costs <= budget)
