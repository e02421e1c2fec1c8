"""By loops, returning lists, with the pieces found from the slopes between the corners."""

import math
from fractions import Fraction
from itertools import groupby, pairwise

import numpy as np


def shallow_in_columns(
    x: np.ndarray, w1: np.ndarray, b1: np.ndarray, w2: np.ndarray, b2: np.ndarray
) -> list:
    for w, b in ((w1, b1), (w2, b2)):
        x = [
            [1 / (1 + math.exp(-b[j] - w[:, j].dot(column))) for column in zip(*x, strict=True)]
            for j in range(len(b))
        ]
    return x


def graph_depth(graph: dict[str, list[str]]) -> int:
    waiting, rounds = set(graph), 0
    while waiting:
        waiting = {name for name in waiting if waiting.intersection(graph[name])}
        rounds += 1
    return rounds


def count_linear_pieces(w: np.ndarray, b: np.ndarray, v: np.ndarray) -> int:
    units = [[*map(Fraction, unit)] for unit in zip(w, b, v, strict=True)]
    corners = sorted({-bias / weight for weight, bias, _ in units if weight}) or [0]
    probes = [
        (left + right) / 2 for left, right in pairwise([corners[0] - 1, *corners, corners[-1] + 1])
    ]
    slopes = [
        sum(out * weight for weight, bias, out in units if weight * at + bias > 0) for at in probes
    ]
    return len(list(groupby(slopes)))


def sawtooth(x: np.ndarray, k: int) -> list:
    def teeth(value: float, layers: int) -> float:
        if layers == 0:
            return value
        return teeth(0 if value < 0 else 2 * value if value < 0.5 else 2 - 2 * value, layers - 1)

    return np.reshape([teeth(value, k) for value in x.flat], x.shape).tolist()


def deep_region_count(widths: list[int], d: int) -> int:
    first, *rest = widths
    if rest:
        return (first // d) ** d * deep_region_count(rest, d)
    term = total = 1
    for j in range(d):
        term = term * (first - j) // (j + 1)
        total += term
    return total


def width_for_budget(budget: int, n_in: int, depth: int, n_out: int) -> int:
    width = 1
    while sum(m * n + n for m, n in pairwise([n_in] + [width] * depth + [n_out])) <= budget:
        width += 1
    print("too wide:", width)
    return width - 1
