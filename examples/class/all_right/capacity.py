"""With numpy integers and whole floats, and a tiny classifier in single precision."""

import math

import numpy as np


def mlp_parameters(sizes: list[int]) -> np.integer:
    widths = np.array(sizes)
    return widths[:-1] @ widths[1:] + widths[1:].sum()


def conv_parameters(c_in: int, c_out: int, kernel: int) -> float:
    return np.prod([c_in, c_out, kernel, kernel], dtype=float) + c_out


def vgg_parameters(layers: list[str], image_size: int, dense: list[int]) -> float:
    convs = [name for name in layers if name.startswith("conv")]
    kernels = np.array([int(name[4]) for name in convs])
    widths = np.array([3] + [int(name[6:]) for name in convs])
    flat = widths[-1] * (image_size / 2 ** (len(layers) - len(convs))) ** 2
    print("flattened to", flat)
    return conv_total(kernels, widths) + mlp_parameters([flat, *dense])


def conv_total(kernels: np.ndarray, widths: np.ndarray) -> np.integer:
    return np.sum((kernels**2 * widths[:-1] + 1) * widths[1:])


def linear_vc_dimension(d: int, bias: bool) -> np.integer:
    return np.int64(d) + bias


def growth_bound(n: int, vc: int) -> int:
    return 2**n - sum(math.comb(n, i) for i in range(vc + 1, n + 1))


def shattering_classifier(points: np.ndarray, labels: np.ndarray) -> tuple:
    rows = np.insert(points, 0, 1, axis=1).astype(np.float32)
    solution = 1e-9 * rows.T @ np.linalg.solve(rows @ rows.T, labels.astype(np.float32))
    return solution[1:, None], solution[:1]


capacity_written = """
The diagonals cross, and a linear score at the centre is the mean of either pair of corners, so
it would be both positive and negative. No: an upper bound must rule out every set of four
points.
"""
