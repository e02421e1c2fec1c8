"""By recursion and Pascal's triangle, with a perceptron for the classifier."""

import re

import numpy as np


def mlp_parameters(sizes: list[int]) -> int:
    return 0 if len(sizes) < 2 else (sizes[0] + 1) * sizes[1] + mlp_parameters(sizes[1:])


def conv_parameters(c_in: int, c_out: int, kernel: int) -> int:
    return mlp_parameters([c_in * kernel * kernel, c_out])


def vgg_parameters(layers: list[str], image_size: int, dense: list[int], channels: int = 3) -> int:
    if not layers:
        return mlp_parameters([image_size * image_size * channels, *dense])
    if found := re.fullmatch(r"conv(\d+)-(\d+)", layers[0]):
        first = conv_parameters(channels, int(found[2]), int(found[1]))
        return first + vgg_parameters(layers[1:], image_size, dense, int(found[2]))
    return vgg_parameters(layers[1:], image_size // 2, dense, channels)


def linear_vc_dimension(d: int, bias: bool) -> int:
    return linear_vc_dimension(d + 1, False) if bias else d


def growth_bound(n: int, vc: int) -> int:
    bounds = [1] * (vc + 1)
    for _ in range(n):
        bounds = [1] + [bounds[v] + bounds[v - 1] for v in range(1, vc + 1)]
    return bounds[vc]


def shattering_classifier(points: np.ndarray, labels: np.ndarray) -> list:
    w, b = np.zeros(points.shape[1]), 0
    for _ in range(1000):
        wrong = np.flatnonzero(labels * (points @ w + b) <= 1e-9)
        if not wrong.size:
            break
        w, b = w + labels[wrong[0]] * points[wrong[0]], b + labels[wrong[0]]
    return [w.tolist(), b]


capacity_written = """
Each side of a line is convex, and the two diagonals meet. No, other sets of four might work.
"""
