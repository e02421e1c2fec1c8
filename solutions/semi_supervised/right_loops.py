"""Row by row, in log space, with lists of labels and a plain 0 for an empty term."""

import math

import torch
from torch import Tensor


def surprise(row: Tensor, label: int) -> Tensor:
    return torch.logsumexp(row, 0) - row[label]


def masked_cross_entropy(logits: Tensor, y: Tensor) -> Tensor | float:
    terms = [surprise(row, label) for row, label in zip(logits, y, strict=True) if label != -1]
    return sum(terms) / len(terms) if terms else 0.0


def pseudo_labels(logits: Tensor, y: Tensor, threshold: float) -> list:
    labels = y.tolist()
    for n, row in enumerate(logits.tolist()):
        if labels[n] == -1 and 1 / sum(math.exp(a - max(row)) for a in row) >= threshold:
            labels[n] = row.index(max(row))
    return labels


def pseudo_label_loss(logits: Tensor, y: Tensor, threshold: float, weight: float) -> Tensor:
    loss = masked_cross_entropy(logits, y)
    for row, given, guess in zip(logits, y, pseudo_labels(logits, y, threshold), strict=True):
        if given != guess:
            loss = loss + weight * surprise(row, guess) / y.tolist().count(-1)
    return loss


def consistency_loss(logits: Tensor, target_logits: Tensor) -> Tensor:
    with torch.no_grad():
        targets = torch.softmax(target_logits, -1)
    gaps = torch.softmax(logits, -1) - targets
    return torch.stack([gap @ gap for gap in gaps]).mean()


def realness_logit(logits: Tensor) -> Tensor:
    return torch.stack([torch.logsumexp(row[:-1] - row[-1], 0) for row in logits])[:, None]


def k_plus_one_loss(
    labelled_logits: Tensor, y: Tensor, unlabelled_logits: Tensor, fake_logits: Tensor
) -> Tensor:
    real = [row.logsumexp(0) - row[:-1].logsumexp(0) for row in unlabelled_logits]
    fake = [surprise(row, -1) for row in fake_logits]
    supervised = masked_cross_entropy(labelled_logits[:, :-1], y)
    return supervised + sum(real) / len(real) + sum(fake) / len(fake)
