"""Word by word, in plain Python, returning lists."""

import math

import numpy as np

Array = np.ndarray


def one_hot_lookup(ids: Array, table: Array) -> list:
    one_hot = [[int(word == id_) for word in range(len(table))] for id_ in ids]
    return [one_hot, [list(table[id_]) for id_ in ids]]


def skipgram_pairs(sentence: Array, window: int) -> list:
    pairs = []
    for i in range(len(sentence)):
        for j in range(max(0, i - window), min(len(sentence), i + window + 1)):
            if j != i:
                pairs.append((sentence[i], sentence[j]))
    return pairs


def softplus(s: float) -> float:
    return max(s, 0) + math.log1p(math.exp(-abs(s)))


def negative_sampling_loss(
    v_in: Array, v_out: Array, centres: Array, contexts: Array, negatives: Array
) -> float:
    total = 0.0
    for centre, context, drawn in zip(centres, contexts, negatives, strict=True):
        total += softplus(-v_out[context].dot(v_in[centre]))
        for word in drawn:
            total += softplus(v_out[word].dot(v_in[centre]))
    return total / len(centres)


def negative_sampling_gradients(
    v_in: Array, v_out: Array, centres: Array, contexts: Array, negatives: Array
) -> tuple[Array, Array]:
    d_in, d_out = np.zeros(v_in.shape), np.zeros(v_out.shape)
    for centre, context, drawn in zip(centres, contexts, negatives, strict=True):
        for word, label in [(context, 1), *((word, 0) for word in drawn)]:
            g = (1 + math.tanh(v_out[word].dot(v_in[centre]) / 2)) / 2 - label
            d_in[centre] += g * v_out[word]
            d_out[word] += g * v_in[centre]
    return d_in / len(centres), d_out / len(centres)


def cosine(q: Array, w: Array) -> float:
    return sum(q * w) / math.hypot(*q) / math.hypot(*w)


def nearest_words(table: Array, query: Array, k: int, exclude: list[int]) -> tuple[int, ...]:
    scored = [(cosine(query, row), word) for word, row in enumerate(table) if word not in exclude]
    return tuple(word for _, word in sorted(scored, reverse=True)[:k])


def solve_analogy(table: Array, a: int, b: int, c: int) -> int:
    query = sum(sign * table[w] / math.hypot(*table[w]) for sign, w in ((-1, a), (1, b), (1, c)))
    print("query:", query)
    return max(set(range(len(table))) - {a, b, c}, key=lambda word: cosine(query, table[word]))
