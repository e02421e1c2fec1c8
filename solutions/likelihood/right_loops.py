"""Entry by entry with `math`, by enumeration and coordinate descent, returning lists."""

import math

import numpy as np


def gaussian_nll(y: np.ndarray, mean: np.ndarray, std: float) -> float:
    total = 0.0
    for target, prediction in zip(y, mean, strict=True):
        total += ((target - prediction) / std) ** 2 + math.log(2 * math.pi * std * std)
    return total / 2


def categorical_nll(probs: np.ndarray, labels: np.ndarray) -> float:
    return sum(math.log(1 / row[label]) for row, label in zip(probs, labels, strict=True))


def negative_log_prior(w: np.ndarray, kind: str, scale: float) -> float:
    if kind == "laplace":
        return sum(abs(weight) for weight in w.flat) / scale + w.size * math.log(2 * scale)
    if kind == "gaussian":
        return gaussian_nll(w.ravel(), np.zeros(w.size), scale)
    raise ValueError(kind)


def map_weights(x: np.ndarray, y: np.ndarray, noise_std: float, prior_std: float) -> list:
    w = np.zeros(x.shape[1])
    for _ in range(2000):
        before = w.copy()
        for d, column in enumerate(x.T):
            slope = column @ (x @ w - y) / noise_std**2 + w[d] / prior_std**2
            w[d] -= slope / (column @ column / noise_std**2 + 1 / prior_std**2)
        if abs(w - before).max() < 1e-9:
            break
    return w.tolist()


def cause_posterior(
    prior_a: np.ndarray, prior_b: np.ndarray, table: np.ndarray, effect: int, b: int | None
) -> list:
    joint = [0.0] * len(prior_a)
    for first, second, e in np.ndindex(table.shape):
        if e == effect and b in (None, second):
            joint[first] += prior_a[first] * prior_b[second] * table[first, second, e]
    print("joint", joint)
    return [entry / sum(joint) for entry in joint]


def hmm_forward(
    initial: np.ndarray, transition: np.ndarray, emission: np.ndarray, observations: np.ndarray
) -> list:
    states, rows, totals = range(len(initial)), [], []
    for t, symbol in enumerate(observations):
        row = []
        for j in states:
            arriving = sum(rows[-1][i] * transition[i][j] for i in states) if t else initial[j]
            row.append(arriving * emission[j][symbol])
        totals.append(sum(row))
        rows.append([entry / totals[-1] for entry in row])
    return [rows, sum(map(math.log, totals))]
