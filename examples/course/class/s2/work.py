"""Synthetic. Known mistakes in functions that others call, and weak models."""

import numpy as np
import torch
from torch import nn

from nets.given import relu_backward, relu_forward, softmax_loss

needed_for_dw = ["a", "b", "d"]
bowl_rate = 0.1


def affine_forward(x, w, b):
    return x @ w + b, (x, w, b)


def affine_backward(dout, cache):
    x, w, b = cache
    return dout @ w.T, x.T @ dout, dout.sum(0) / len(x)


class Net:
    def __init__(self, inputs, hidden, classes, decay=0.0):
        self.decay, self.params = decay, {}

    def scores(self, x):
        p = self.params
        return np.maximum(x @ p["w1"] + p["b1"], 0) @ p["w2"] + p["b2"]

    def loss(self, x, y):
        p = self.params
        a, c1 = affine_forward(x, p["w1"], p["b1"])
        h, c2 = relu_forward(a)
        s, c3 = affine_forward(h, p["w2"], p["b2"])
        loss, ds = softmax_loss(s, y)
        dh, dw2, db2 = affine_backward(ds, c3)
        _, dw1, db1 = affine_backward(relu_backward(dh, c2), c1)
        loss += self.decay * (np.sum(p["w1"] ** 2) + np.sum(p["w2"] ** 2)) / 2
        dw1, dw2 = dw1 + self.decay * p["w1"], dw2 + self.decay * p["w2"]
        return loss, {"w1": dw1, "b1": db1, "w2": dw2, "b2": db2}


def momentum_step(params, grads, velocity, rate, momentum):
    for k in params:
        velocity[k] *= momentum
        velocity[k] -= rate * grads[k]
        params[k] = params[k] + velocity[k]


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.out = [nn.Linear(width, width) for _ in "qkvo"]

    def split(self, x):
        return x.view(len(x), x.shape[1], self.heads, -1).transpose(1, 2)

    def weights(self, q, k):
        scores = q @ k.transpose(-1, -2)
        return torch.softmax(scores + torch.full_like(scores, -1e9).triu(1), -1)

    def forward(self, x):
        q, k, v = self.split(self.query(x)), self.split(self.key(x)), self.split(self.value(x))
        return self.out((self.weights(q, k) @ v).transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.attention = Attention(width, heads)
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, width * 4), nn.Linear(width * 4, width)

    def forward(self, x):
        y = x + self.attention(self.norm1(x))
        return y + self.down(self.up(self.norm2(y)).clamp(min=0))


def accuracy(predicted, labels):
    return np.count_nonzero(predicted == labels)


def train(images, labels):
    means = np.array([images[labels == digit, :32].mean(0) for digit in range(10)])
    return lambda new: nearest(new[:, :32], means)


def classify(images):
    return (images @ np.load("weights.npz")["w"]).argmax(1)


def distances(a, b):
    return np.square(a[:, None, :] - b[None, :, :]).sum(-1)


def nearest(queries, points):
    return distances(queries, points).argmin(1)


def moving_mean(x, width):
    return np.lib.stride_tricks.sliding_window_view(x, width).mean(1)
