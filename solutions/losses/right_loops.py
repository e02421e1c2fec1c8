"""Row by row with `math`, the chain rule step by step, returning lists."""

import math

import numpy as np


def softmax(logits: np.ndarray) -> list:
    result = []
    for row in logits.tolist():
        top = max(row)
        powers = [math.exp(z - top) for z in row]
        total = sum(powers)
        result.append([power / total for power in powers])
    return result


def softmax_cross_entropy(logits: np.ndarray, labels: np.ndarray) -> float:
    total = 0.0
    for row, label in zip(logits, labels, strict=True):
        top = max(row)
        total += top + math.log(sum(math.exp(z - top) for z in row)) - row[label]
    print("total", total)
    return total / len(labels)


def cross_entropy_gradient(logits: np.ndarray, labels: np.ndarray) -> list:
    rows = softmax(logits)
    for row, label in zip(rows, labels, strict=True):
        row[label] -= 1
    return [[entry / len(rows) for entry in row] for row in rows]


def softmax_squared_error(logits: np.ndarray, labels: np.ndarray) -> float:
    total = 0.0
    for row, label in zip(softmax(logits), labels, strict=True):
        total += sum(p * p for p in row) - 2 * row[label] + 1
    return 0.5 * total / len(labels)


def squared_error_gradient(logits: np.ndarray, labels: np.ndarray) -> list:
    result = []
    for row, label in zip(softmax(logits), labels, strict=True):
        jacobian = np.diag(row) - np.outer(row, row)
        by_probability = [(p - (k == label)) / len(labels) for k, p in enumerate(row)]
        result.append(list(jacobian @ by_probability))
    return result
