import math
from itertools import pairwise

import numpy as np


def mlp_parameters(sizes: list[int]) -> int:
    return sum(m * n + n for m, n in pairwise(sizes))


def conv_parameters(c_in: int, c_out: int, kernel: int) -> int:
    return c_out * (kernel**2 * c_in + 1)


def vgg_parameters(layers: list[str], image_size: int, dense: list[int]) -> int:
    total, channels, side = 0, 3, image_size
    for layer in layers:
        if layer == "maxpool":
            side //= 2
        else:
            kernel, c_out = map(int, layer.removeprefix("conv").split("-"))
            total += conv_parameters(channels, c_out, kernel)
            channels = c_out
    return total + mlp_parameters([channels * side**2, *dense])


def linear_vc_dimension(d: int, bias: bool) -> int:
    return d + 1 if bias else d


def growth_bound(n: int, vc: int) -> int:
    return sum(math.comb(n, i) for i in range(vc + 1))


def shattering_classifier(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    # The rows are independent, so each score can be made equal to its label.
    rows = np.column_stack([points, np.ones(len(points))])
    solution = np.linalg.pinv(rows) @ labels
    return solution[:-1], solution[-1]
