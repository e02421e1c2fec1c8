"""Synthetic. Every answer is right."""

import numpy as np
import torch
from torch import nn

needed_for_dw = ["a", "d"]
symmetry_written = "Units that start equal get equal gradients, so they would never differ."


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def split(self, x):
        return x.unflatten(2, (self.heads, -1)).permute(0, 2, 1, 3)

    def weights(self, q, k):
        e = torch.exp(q @ k.mT / q.size(-1) ** 0.5).tril()
        return e / e.sum(-1, keepdim=True)

    def forward(self, x):
        w = self.weights(self.split(self.query(x)), self.split(self.key(x)))
        return self.out((w @ self.split(self.value(x))).permute(0, 2, 1, 3).flatten(2))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = Attention(width, heads)
        self.up, self.down = nn.Linear(width, width * 4), nn.Linear(width * 4, width)

    def forward(self, x):
        x = x + self.attention(self.norm1(x))
        return x + self.down(torch.relu(self.up(self.norm2(x))))


scaling_written = "The scores would grow with the width, so nearly all weight would go to one."
generate_written = """
for _ in range(10):
    tokens = torch.cat([tokens, model(tokens)[:, -1:].argmax(-1)], dim=1)
"""


def accuracy(predicted, labels):
    return (predicted == labels).sum() / len(labels)


def train(images, labels):
    return lambda new: labels[((images**2).sum(1) - 2 * new @ images.T).argmin(1)]


def classify(images):
    return (images @ np.load("weights.npz")["w"]).argmax(1)


def distances(a, b):
    return np.sqrt(abs((a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T))


def nearest(queries, points):
    return distances(queries, points).argmin(1)


def moving_mean(x, width):
    totals = np.insert(x, 0, 0).cumsum()
    return (totals[width:] - totals[: len(totals) - width]) / width
