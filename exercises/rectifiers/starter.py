from collections.abc import Callable

import numpy as np


def relu(z: np.ndarray) -> np.ndarray:
    """Each entry of `z`, or 0 where it is negative."""
    raise NotImplementedError


def relu_backward(dout: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The gradient with respect to `z`, given the gradient with respect to relu(z)."""
    raise NotImplementedError


def deep_forward(
    x: np.ndarray, weights: list[np.ndarray], biases: list[np.ndarray], activation: str
) -> list[np.ndarray]:
    """The input, then each layer's output. The last layer is linear."""
    raise NotImplementedError


def deep_backward(
    dout: np.ndarray, activations: list[np.ndarray], weights: list[np.ndarray], activation: str
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The gradients of the weights and of the biases, first layer first."""
    raise NotImplementedError


def numerical_gradient(f: Callable[[np.ndarray], float], w: np.ndarray, step: float) -> np.ndarray:
    """The central difference of `f` for each entry of `w`."""
    raise NotImplementedError


def random_feature_scores(
    x_train: np.ndarray,
    targets: np.ndarray,
    x_test: np.ndarray,
    w: np.ndarray,
    b: np.ndarray,
    alpha: float,
) -> np.ndarray:
    """The scores of `x_test`, from a linear layer fitted on top of a fixed ReLU layer."""
    raise NotImplementedError
