import math

import torch
import torch.nn.functional as F
from torch import nn


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.out, self.value, self.key, self.query = (nn.Linear(width, width) for _ in range(4))

    def split(self, x):
        return torch.stack(x.chunk(self.heads, dim=-1), dim=1)

    def weights(self, q, k):
        scores = torch.einsum("bhtd,bhsd->bhts", q, k) / math.sqrt(k.size(-1))
        steps = torch.arange(q.size(2))
        return F.softmax(scores - 1e9 * (steps > steps[:, None]), dim=-1)

    def forward(self, x):
        weights = self.weights(self.split(self.query(x)), self.split(self.key(x)))
        heads = torch.matmul(weights, self.split(self.value(x))).unbind(1)
        return self.out(torch.cat(heads, dim=-1))


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.attention = Attention(width, heads)
        self.down, self.up = nn.Linear(4 * width, width), nn.Linear(width, 4 * width)
        self.norm2, self.norm1 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.activation = nn.ReLU()

    def forward(self, x):
        x = x + self.attention(self.norm1(x))
        return x + self.down(self.activation(self.up(self.norm2(x))))
