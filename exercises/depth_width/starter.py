import math

import numpy as np


def shallow_in_columns(
    x: np.ndarray, w1: np.ndarray, b1: np.ndarray, w2: np.ndarray, b2: np.ndarray
) -> np.ndarray:
    """The outputs of the shallow sigmoid network, with a column for each example."""
    raise NotImplementedError


def graph_depth(graph: dict[str, list[str]]) -> int:
    """The number of operations on the longest path through the graph."""
    raise NotImplementedError


def count_linear_pieces(w: np.ndarray, b: np.ndarray, v: np.ndarray) -> int:
    """The number of straight pieces that one ReLU layer makes on the real line."""
    raise NotImplementedError


def sawtooth(x: np.ndarray, k: int) -> np.ndarray:
    """The tent function, applied `k` times to every entry of `x`."""
    raise NotImplementedError


def deep_region_count(widths: list[int], d: int) -> int:
    """The number of linear regions that these hidden widths can surely reach with `d` inputs."""
    raise NotImplementedError


def width_for_budget(budget: int, n_in: int, depth: int, n_out: int) -> int:
    """The greatest width of `depth` equal hidden layers within `budget` parameters, or 0."""
    raise NotImplementedError
