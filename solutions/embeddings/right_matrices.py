"""In single precision, with whole matrices of scores and counts, and spare axes of size 1."""

import numpy as np

Array = np.ndarray


def one_hot_lookup(ids: Array, table: Array) -> tuple[Array, Array]:
    return np.eye(len(table), dtype=bool)[ids], table[ids].astype(np.float32)


def skipgram_pairs(sentence: Array, window: int) -> Array:
    distance = abs(np.subtract.outer(*[np.arange(len(sentence))] * 2))
    return sentence[np.argwhere((distance > 0) & (distance <= window))].astype(np.int32)


def tables(v_in: Array, v_out: Array, centres: Array, contexts: Array, negatives: Array) -> tuple:
    """For every two words: their score, and how often they are a real and a false pair."""
    eye = np.eye(len(v_in), dtype=np.float32)
    scores = v_in.astype(np.float32) @ v_out.astype(np.float32).T
    return scores, eye[centres].T @ eye[contexts], eye[centres].T @ eye[negatives].sum(1)


def negative_sampling_loss(
    v_in: Array, v_out: Array, centres: Array, contexts: Array, negatives: Array
) -> Array:
    scores, real, false = tables(v_in, v_out, centres, contexts, negatives)
    terms = real * np.logaddexp(0, -scores) + false * np.logaddexp(0, scores)
    return terms.sum(keepdims=True) / len(centres)


def negative_sampling_gradients(
    v_in: Array, v_out: Array, centres: Array, contexts: Array, negatives: Array
) -> Array:
    scores, real, false = tables(v_in, v_out, centres, contexts, negatives)
    g = ((real + false) / (1 + np.exp(-scores)) - real) / len(centres)
    return np.stack([g @ v_out, g.T @ v_in]).astype(np.float32)


def nearest_words(table: Array, query: Array, k: int, exclude: list[int]) -> Array:
    unit = (table / (np.sqrt((table**2).sum(1))[:, None] + 1e-8)).astype(np.float32)
    distance = ((unit - query / np.linalg.norm(query)) ** 2).sum(1)
    distance[exclude] = np.inf
    return distance.argsort()[:k]


def solve_analogy(table: Array, a: int, b: int, c: int) -> Array:
    three = table[[a, b, c]]
    query = np.array([-1, 1, 1]) / np.linalg.norm(three, axis=1) @ three
    return nearest_words(table, query, k=1, exclude=[a, b, c])
