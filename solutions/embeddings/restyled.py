"""Each known mistake as another student might write it."""

import math

import numpy as np

from autograder.checks import mistake


@mistake("one_hot_lookup")
def width_from_ids(ids, table):
    return [[int(i == word) for word in range(max(ids) + 1)] for i in ids], table.take(ids, 0)


@mistake("one_hot_lookup")
def one_hot_columns(ids, table):
    one_hot = np.arange(len(table))[:, None] == ids
    return one_hot, one_hot.T @ table


@mistake("one_hot_lookup")
def whole_columns_set(ids, table):
    one_hot = np.tile(np.isin(range(len(table)), ids), (len(ids), 1))
    return one_hot, np.dot(one_hot, table)


def by_offsets(sentence, offsets, lowest=0):
    pairs = []
    for i, centre in enumerate(sentence):
        pairs += [[centre, sentence[i + o]] for o in offsets if lowest <= i + o < len(sentence)]
    return np.array(pairs)


def around(window):
    return [*range(-window, 0), *range(1, window + 1)]


@mistake("skipgram_pairs")
def centre_included(sentence, window):
    return by_offsets(sentence, range(-window, window + 1))


@mistake("skipgram_pairs")
def short_on_the_right(sentence, window):
    return by_offsets(sentence, around(window)[:-1])


@mistake("skipgram_pairs")
def one_sided(sentence, window):
    return by_offsets(sentence, range(1, window + 1))


@mistake("skipgram_pairs")
def compares_words(sentence, window):
    pairs = by_offsets(sentence, range(-window, window + 1))
    return pairs[pairs[:, 0] != pairs[:, 1]]


@mistake("skipgram_pairs")
def wraps_round(sentence, window):
    return by_offsets(sentence, around(window), -len(sentence))


@mistake("skipgram_pairs")
def positions_returned(sentence, window):
    return by_offsets(range(len(sentence)), around(window))


def terms(v_in, v_out, centres, contexts, negatives):
    """(centre, other word, score, whether the pair is real)."""
    for centre, context, drawn in zip(centres, contexts, negatives, strict=True):
        for at, word in enumerate([context, *drawn]):
            yield centre, word, v_in[centre] @ v_out[word], at == 0


def cost(score, real):
    return max(-score if real else score, 0) + math.log1p(math.exp(-abs(score)))


@mistake("negative_sampling_loss")
def summed_pairs(*given):
    return sum(cost(s, real) for *_, s, real in terms(*given))


@mistake("negative_sampling_loss")
def negatives_averaged(*given):
    p, m = given[4].shape
    return sum(cost(s, real) / (1 if real else m) for *_, s, real in terms(*given)) / p


@mistake("negative_sampling_loss")
def negatives_treated_as_real(*given):
    return sum(cost(s, True) for *_, s, _ in terms(*given)) / len(given[2])


@mistake("negative_sampling_loss")
def likelihood_returned(*given):
    return sum(-cost(s, real) for *_, s, real in terms(*given)) / len(given[2])


@mistake("negative_sampling_loss")
def loss_overflows(*given):
    chances = [1 / (1 + np.exp(-s if real else s)) for *_, s, real in terms(*given)]
    return -np.log(chances).sum() / len(given[2])


@mistake("negative_sampling_loss")
def one_table(v_in, v_out, *ids):
    return sum(cost(s, real) for *_, s, real in terms(v_in, v_in, *ids)) / len(ids[0])


def sigmoid(s):
    return (1 + np.tanh(s / 2)) / 2


def looped(given, scale, push_centres=True, move_negatives=True):
    v_in, v_out = given[:2]
    d_in, d_out = 0 * v_in, 0 * v_out
    for centre, word, s, real in terms(*given):
        g = (sigmoid(s) - real) * scale
        d_in[centre] += g * v_out[word] * (real or push_centres)
        d_out[word] += g * v_in[centre] * (real or move_negatives)
    return d_in, d_out


@mistake("negative_sampling_gradients")
def repeats_lost(v_in, v_out, centres, contexts, negatives):
    v, u, n = v_in[centres], v_out[contexts], v_out[negatives]
    g, h = sigmoid(np.einsum("pd,pd->p", v, u)) - 1, sigmoid(np.einsum("pd,pmd->pm", v, n))
    d_in, d_out = np.zeros((2, *v_in.shape))
    d_in[centres] = g[:, None] * u + np.einsum("pm,pmd->pd", h, n)
    d_out[negatives.ravel()] += np.einsum("pm,pd->pmd", h, v).reshape(negatives.size, -1)
    d_out[contexts] += g[:, None] * v
    return d_in / len(v), d_out / len(v)


@mistake("negative_sampling_gradients")
def repeated_negatives_lost(v_in, v_out, centres, contexts, negatives):
    d_in, d_out = np.zeros((2, *v_in.shape))
    for c, o, n in zip(centres, contexts, negatives, strict=True):
        g, h = sigmoid(v_out[o] @ v_in[c]) - 1, sigmoid(v_out[n] @ v_in[c])
        d_in[c] += g * v_out[o] + h @ v_out[n]
        d_out[o] += g * v_in[c]
        d_out[n] += np.outer(h, v_in[c])
    return d_in / len(centres), d_out / len(centres)


@mistake("negative_sampling_gradients")
def repeated_contexts_lost(v_in, v_out, centres, contexts, negatives):
    d_in, as_context, as_negative = np.zeros((3, *v_in.shape))
    for c, o, drawn in zip(centres, contexts, negatives, strict=True):
        g = sigmoid(v_out[o] @ v_in[c]) - 1
        d_in[c] += g * v_out[o]
        as_context[o] = g * v_in[c]
        for n in drawn:
            h = sigmoid(v_out[n] @ v_in[c])
            d_in[c] += h * v_out[n]
            as_negative[n] += h * v_in[c]
    return d_in / len(centres), (as_context + as_negative) / len(centres)


@mistake("negative_sampling_gradients")
def gradients_not_averaged(*given):
    return looped(given, 1)


@mistake("negative_sampling_gradients")
def downhill(*given):
    return looped(given, -1 / len(given[2]))


@mistake("negative_sampling_gradients")
def centres_not_pushed(*given):
    return looped(given, 1 / len(given[2]), push_centres=False)


@mistake("negative_sampling_gradients")
def negatives_not_moved(*given):
    return looped(given, 1 / len(given[2]), move_negatives=False)


def cosine(q, w):
    return q @ w / math.hypot(*q) / math.hypot(*w)


def ascending(table, exclude, key):
    return sorted(set(range(len(table))) - set(exclude), key=lambda word: key(table[word]))


@mistake("nearest_words")
def dot_product(table, query, k, exclude):
    return ascending(table / np.linalg.norm(table), exclude, lambda w: -w @ query)[:k]


@mistake("nearest_words")
def distance(table, query, k, exclude):
    return ascending(table, exclude, lambda w: math.dist(w, query))[:k]


@mistake("nearest_words")
def least_similar(table, query, k, exclude):
    return np.array(ascending(table, exclude, lambda w: cosine(query, w))[:k])


@mistake("nearest_words")
def best_last(table, query, k, exclude):
    return ascending(table, exclude, lambda w: cosine(query, w))[-k:]


@mistake("nearest_words")
def none_excluded(table, query, k, exclude):
    return ascending(table, [], lambda w: 1 - cosine(query, w))[:k]


@mistake("nearest_words")
def excluded_too_late(table, query, k, exclude):
    top = np.array(ascending(table, [], lambda w: -cosine(query, w))[:k])
    return top[~np.isin(top, exclude)]


@mistake("nearest_words")
def excluded_by_zero(table, query, k, exclude):
    masked = [cosine(query, w) * (word not in exclude) for word, w in enumerate(table)]
    return np.argsort(masked)[::-1][:k]


def combined(table, plus, minus, also):
    first, second, third = (table[word] / math.hypot(*table[word]) for word in (plus, minus, also))
    return first - second + third


@mistake("solve_analogy")
def step_reversed(table, a, b, c):
    return ascending(table, [a, b, c], lambda w: cosine(combined(table, a, b, c), w))[-1]


@mistake("solve_analogy")
def not_scaled(table, a, b, c):
    return ascending(table, [a, b, c], lambda w: cosine(table[c] + table[b] - table[a], w))[-1]


@mistake("solve_analogy")
def given_words_allowed(table, a, b, c):
    return ascending(table, [], lambda w: cosine(combined(table, b, a, c), w))[-1]


@mistake("solve_analogy")
def only_c_excluded(table, a, b, c):
    return ascending(table, [c], lambda w: cosine(combined(table, b, a, c), w))[-1]


@mistake("solve_analogy")
def answer_by_dot_product(table, a, b, c):
    return ascending(table, [a, b, c], lambda w: combined(table, b, a, c) @ w)[-1]
