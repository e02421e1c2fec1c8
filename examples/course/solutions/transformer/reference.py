import torch
from torch import nn


class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.out = nn.Linear(width, width)

    def split(self, x):
        """Turn (batch, time, width) into (batch, heads, time, width / heads)."""
        ### BEGIN SOLUTION
        batch, time, _ = x.shape
        return x.reshape(batch, time, self.heads, -1).transpose(1, 2)
        ### END SOLUTION

    def weights(self, q, k):
        """Return how much each position attends to itself and to each earlier one."""
        ### BEGIN SOLUTION
        scores = q @ k.transpose(2, 3) / q.shape[3] ** 0.5
        later = torch.ones_like(scores, dtype=torch.bool).triu(1)
        return scores.masked_fill(later, -torch.inf).softmax(dim=3)
        ### END SOLUTION

    def forward(self, x):
        ### BEGIN SOLUTION
        q, k, v = (self.split(layer(x)) for layer in (self.query, self.key, self.value))
        mixed = self.weights(q, k) @ v
        return self.out(mixed.transpose(1, 2).reshape(x.shape))
        ### END SOLUTION


class Block(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        ### BEGIN SOLUTION
        self.norm1 = nn.LayerNorm(width)
        self.attention = Attention(width, heads)
        self.norm2 = nn.LayerNorm(width)
        self.up = nn.Linear(width, 4 * width)
        self.down = nn.Linear(4 * width, width)
        ### END SOLUTION

    def forward(self, x):
        ### BEGIN SOLUTION
        y = x + self.attention(self.norm1(x))
        return y + self.down(self.up(self.norm2(y)).relu())
        ### END SOLUTION
