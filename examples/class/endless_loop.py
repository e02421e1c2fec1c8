import math
import numpy as np


def sigmoid(z: np.ndarray) -> np.ndarray:
    # logaddexp gives log(1 + exp(-z)) without overflow.
    return np.exp(-np.logaddexp(0, -z))


def bpn_forward(
    x: np.ndarray, w: np.ndarray, b_hidden: np.ndarray, v: np.ndarray, b_out: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    z = sigmoid(x @ w + b_hidden)
    y = sigmoid(z @ v + b_out)
    return z, y


def bpn_backward(
    x: np.ndarray, t: np.ndarray, z: np.ndarray, y: np.ndarray, v: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    delta_out = (y - t) * y * (1 - y) / len(x)
    delta_hidden = (delta_out @ v.T) * z * (1 - z)
    return x.T @ delta_hidden, delta_hidden.sum(axis=0), z.T @ delta_out, delta_out.sum(axis=0)


def bpn_train(
    x: np.ndarray,
    t: np.ndarray,
    w: np.ndarray,
    b_hidden: np.ndarray,
    v: np.ndarray,
    b_out: np.ndarray,
    lr: float,
    max_epochs: int,
    tol: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    for _ in range(max_epochs):
        for n in range(len(x)):
            z, y = bpn_forward(x[[n]], w, b_hidden, v, b_out)
            dw, db_hidden, dv, db_out = bpn_backward(x[[n]], t[[n]], z, y, v)
            w, b_hidden = w - lr * dw, b_hidden - lr * db_hidden
            v, b_out = v - lr * dv, b_out - lr * db_out
        _, y = bpn_forward(x, w, b_hidden, v, b_out)
        if np.sum((y - t) ** 2) / (2 * len(x)) < tol:
            break
    return w, b_hidden, v, b_out


import numpy as np


def l2_penalty(w: np.ndarray, alpha: float) -> float:
    return float(alpha / 2 * np.sum(w**2))


def weight_decay_step(
    w: np.ndarray, b: np.ndarray, grad_w: np.ndarray, grad_b: np.ndarray, lr: float, alpha: float
) -> tuple[np.ndarray, np.ndarray]:
    return w - lr * (grad_w + alpha * w), b - lr * grad_b


def l2_solution(h: np.ndarray, w_star: np.ndarray, alpha: float) -> np.ndarray:
    return np.linalg.solve(h + alpha * np.eye(len(h)), h @ w_star)


def eigen_shrinkage(h: np.ndarray, alpha: float) -> np.ndarray:
    eigenvalues = np.linalg.eigvalsh(h)
    return eigenvalues / (eigenvalues + alpha)


import numpy as np


def l1_penalty(w: np.ndarray, alpha: float) -> float:
    return float(alpha * np.sum(np.abs(w)))


def l1_gradient(w: np.ndarray, grad: np.ndarray, alpha: float) -> np.ndarray:
    return grad + alpha * np.sign(w)


def soft_threshold(w_star: np.ndarray, h_diag: np.ndarray, alpha: float) -> np.ndarray:
    return np.sign(w_star) * np.maximum(np.abs(w_star) - alpha / h_diag, 0)


import numpy as np


def standardize(x: np.ndarray, eps: float) -> np.ndarray:
    return (x - x.mean(axis=0)) / (x.std(axis=0) + eps)


def batchnorm_forward(
    x: np.ndarray, gamma: np.ndarray, beta: np.ndarray, eps: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    mean, var = x.mean(axis=0), x.var(axis=0)
    return gamma * (x - mean) / np.sqrt(var + eps) + beta, mean, var


def batchnorm_backward(
    dout: np.ndarray, x: np.ndarray, gamma: np.ndarray, eps: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    root = np.sqrt(x.var(axis=0) + eps)
    x_hat = (x - x.mean(axis=0)) / root
    dx = gamma / root * (dout - dout.mean(axis=0) - x_hat * (dout * x_hat).mean(axis=0))
    return dx, (dout * x_hat).sum(axis=0), dout.sum(axis=0)


def update_running(
    running_mean: np.ndarray, running_var: np.ndarray, x: np.ndarray, momentum: float
) -> tuple[np.ndarray, np.ndarray]:
    mean = (1 - momentum) * running_mean + momentum * x.mean(axis=0)
    var = (1 - momentum) * running_var + momentum * x.var(axis=0, ddof=1)
    return mean, var


def batchnorm_inference(
    x: np.ndarray,
    gamma: np.ndarray,
    beta: np.ndarray,
    running_mean: np.ndarray,
    running_var: np.ndarray,
    eps: float,
) -> np.ndarray:
    return gamma * (x - running_mean) / np.sqrt(running_var + eps) + beta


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


def growth_bound(n, vc):
    total, i = 0, 0
    while i <= vc:
        total += math.comb(n, i)
    return total


def shattering_classifier(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    # The rows are independent, so each score can be made equal to its label.
    rows = np.column_stack([points, np.ones(len(points))])
    solution = np.linalg.pinv(rows) @ labels
    return solution[:-1], solution[-1]


import torch
from torch import nn
from torch.nn import functional as F


def input_gradient(model: nn.Module, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    x = x.detach().requires_grad_()
    (gradient,) = torch.autograd.grad(F.cross_entropy(model(x), y), x)
    return gradient


def fgsm(model: nn.Module, x: torch.Tensor, y: torch.Tensor, eps: float) -> torch.Tensor:
    return (x + eps * input_gradient(model, x, y).sign()).clamp(0, 1)


def targeted_fgsm(
    model: nn.Module, x: torch.Tensor, target: torch.Tensor, eps: float
) -> torch.Tensor:
    return (x - eps * input_gradient(model, x, target).sign()).clamp(0, 1)


import torch
from torch.nn import functional as F


def discriminator_loss(real_logits: torch.Tensor, fake_logits: torch.Tensor) -> torch.Tensor:
    return F.softplus(-real_logits).mean() + F.softplus(fake_logits).mean()


def generator_loss(fake_logits: torch.Tensor) -> torch.Tensor:
    return F.softplus(-fake_logits).mean()


def minimax_generator_loss(fake_logits: torch.Tensor) -> torch.Tensor:
    return -F.softplus(fake_logits).mean()


def optimal_discriminator(p_data: torch.Tensor, p_g: torch.Tensor) -> torch.Tensor:
    return p_data / (p_data + p_g)


bpn_written = """
The sigmoid is flat at zero, so its derivative vanishes and nothing is learned.
"""


l1_written = """
L1 is sparse.
"""


capacity_written = """
XOR is not linearly separable.
"""


gan_written = """
The discriminator is fooled.
"""
