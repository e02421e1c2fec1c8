import math

import numpy as np


def mlp_parameters(sizes: list[int]) -> int:
    """The number of weights and biases in a dense network with these layer widths."""
    raise NotImplementedError


def conv_parameters(c_in: int, c_out: int, kernel: int) -> int:
    """The number of weights and biases in one convolutional layer."""
    raise NotImplementedError


def vgg_parameters(layers: list[str], image_size: int, dense: list[int]) -> int:
    """The number of weights and biases in a VGG-style network on square RGB images."""
    raise NotImplementedError


def linear_vc_dimension(d: int, bias: bool) -> int:
    """The VC dimension of linear classifiers in `d` dimensions, with or without a bias."""
    raise NotImplementedError


def growth_bound(n: int, vc: int) -> int:
    """Sauer's bound on the labellings of `n` points, for VC dimension `vc`."""
    raise NotImplementedError


def shattering_classifier(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """Any `(w, b)` that gives each point's score the sign of its label."""
    raise NotImplementedError
