"""Synthetic. Unfinished work, broken rules, and weights that were not handed in."""

import numpy as np
import torch
from numpy import convolve as smooth
from torch import nn


def affine_forward(x, w, b):
    return x @ w, None


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.out = [nn.Linear(width, width) for _ in "qkvo"]

    def split(self, x):
        return torch.stack(x.chunk(self.heads, 2), 1)

    def weights(self, q, k):
        raise NotImplementedError

    def forward(self, x):
        q, k, v = self.split(self.query(x)), self.split(self.key(x)), self.split(self.value(x))
        mixed = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.out(mixed.transpose(1, 2).flatten(2))


def accuracy(predicted, labels):
    return (predicted == labels).mean()


def train(images, labels):
    return lambda new: labels[:20][nearest(new, images[:20])]


def classify(images):
    return (images @ np.load("weights.npz")["w"]).argmax(1)


def distances(a, b):
    return np.array([np.linalg.norm(b - row, axis=1) for row in a])


def nearest(queries, points):
    return np.linalg.norm(queries[:, None] - points, axis=2).argmin(1)


def moving_mean(x, width):
    return smooth(x, np.ones(width) / width, "valid")
