import numpy as np

from autograder.checks import mistake

import reference


@mistake(
    "one_hot_lookup",
    "Your one-hot rows stop at the largest id that occurs. They need a column for every word.",
)
def width_from_ids(ids, table):
    return np.eye(ids.max() + 1)[ids], table[ids]


@mistake("one_hot_lookup", "Your one-hot vectors are columns. Here each word is a row.")
def one_hot_columns(ids, table):
    return np.eye(len(table))[:, ids], table[ids]


@mistake(
    "one_hot_lookup",
    "Every row has a 1 for every id, as happens when you index all the rows at once with `:`.",
    credit=25,
)
def whole_columns_set(ids, table):
    one_hot = np.zeros((len(ids), len(table)))
    one_hot[:, ids] = 1
    return one_hot, one_hot @ table


def pairs_where(sentence, wanted):
    positions = range(len(sentence))
    return [(sentence[i], sentence[j]) for i in positions for j in positions if wanted(i, j)]


@mistake("skipgram_pairs", "You pair each position with itself.")
def centre_included(sentence, window):
    return pairs_where(sentence, lambda i, j: abs(i - j) <= window)


@mistake("skipgram_pairs", "Your window is one word short on the right. Where does a range stop?")
def short_on_the_right(sentence, window):
    return pairs_where(sentence, lambda i, j: i != j and -window <= j - i < window)


@mistake(
    "skipgram_pairs",
    "You look only to the right of the centre. Contexts lie on both sides.",
    credit=25,
)
def one_sided(sentence, window):
    return pairs_where(sentence, lambda i, j: 0 < j - i <= window)


@mistake(
    "skipgram_pairs",
    "You drop a pair whenever its two words are the same. It is the positions that must differ.",
)
def compares_words(sentence, window):
    return pairs_where(sentence, lambda i, j: abs(i - j) <= window and sentence[i] != sentence[j])


@mistake(
    "skipgram_pairs",
    "The first words get contexts from the end of the sentence. A negative index wraps round.",
)
def wraps_round(sentence, window):
    n = len(sentence)
    return [
        (sentence[i], sentence[j])
        for i in range(n)
        for j in range(i - window, min(n, i + window + 1))
        if j != i
    ]


@mistake(
    "skipgram_pairs", "You return positions in the sentence, and not the ids that stand there."
)
def positions_returned(sentence, window):
    return reference.skipgram_pairs(np.arange(len(sentence)), window)


def scores(v_in, v_out, centres, contexts, negatives):
    v = v_in[centres]
    return (v_out[contexts] * v).sum(1), (v_out[negatives] * v[:, None]).sum(2)


@mistake("negative_sampling_loss", "Your loss grows with the number of pairs. It is an average.")
def summed_pairs(v_in, v_out, centres, contexts, negatives):
    loss = reference.negative_sampling_loss(v_in, v_out, centres, contexts, negatives)
    return loss * len(centres)


@mistake("negative_sampling_loss", "You average over a pair's negatives. Their terms are added up.")
def negatives_averaged(*given):
    real, false = scores(*given)
    return np.logaddexp(0, -real).mean() + np.logaddexp(0, false).mean()


@mistake(
    "negative_sampling_loss",
    "You reward a high score for the negatives too, as if they were real pairs. Check their sign.",
    credit=25,
)
def negatives_treated_as_real(*given):
    real, false = scores(*given)
    return np.mean(np.logaddexp(0, -real) + np.logaddexp(0, -false).sum(1))


@mistake("negative_sampling_loss", "You return the log-likelihood. A loss is never negative here.")
def likelihood_returned(*given):
    return -reference.negative_sampling_loss(*given)


@mistake(
    "negative_sampling_loss",
    "Large scores give NaN or infinity, as they do when an exponential overflows or a sigmoid "
    "rounds to 0 before its logarithm is taken.",
)
def loss_overflows(*given):
    real, false = scores(*given)
    return np.mean(np.log(1 + np.exp(-real)) + np.log(1 + np.exp(false)).sum(1))


@mistake(
    "negative_sampling_loss", "You take every vector from `v_in`. Contexts have their own table."
)
def one_table(v_in, v_out, *ids):
    return reference.negative_sampling_loss(v_in, v_in, *ids)


def contributions(v_in, v_out, centres, contexts, negatives):
    """For the rows of the centres, of the contexts and of the negatives."""
    real, false = scores(v_in, v_out, centres, contexts, negatives)
    g_real = -np.exp(-np.logaddexp(0, real))[:, None] / len(centres)
    g_false = np.exp(-np.logaddexp(0, -false))[..., None] / len(centres)
    v = v_in[centres]
    pull, push = g_real * v_out[contexts], (g_false * v_out[negatives]).sum(1)
    return pull, push, g_real * v, g_false * v[:, None]


@mistake(
    "negative_sampling_gradients",
    "A word that occurs several times gets only some of its contributions. With an array of ids, "
    "`+=` writes each row once.",
)
def repeats_lost(v_in, v_out, centres, contexts, negatives):
    pull, push, real, false = contributions(v_in, v_out, centres, contexts, negatives)
    d_in, d_out = np.zeros_like(v_in), np.zeros_like(v_out)
    d_in[centres] += pull + push
    d_out[contexts] += real
    d_out[negatives] += false
    return d_in, d_out


@mistake(
    "negative_sampling_gradients",
    "A word that is drawn twice for the same pair counts only once in `d_out`. With an array of "
    "ids, `+=` writes each row once.",
)
def repeated_negatives_lost(v_in, v_out, centres, contexts, negatives):
    *_, real, false = contributions(v_in, v_out, centres, contexts, negatives)
    d_out = np.zeros_like(v_out)
    for p in range(len(centres)):
        d_out[contexts[p]] += real[p]
        d_out[negatives[p]] += false[p]
    d_in, _ = reference.negative_sampling_gradients(v_in, v_out, centres, contexts, negatives)
    return d_in, d_out


@mistake(
    "negative_sampling_gradients",
    "A word that is the context of several pairs gets only one of those contributions in `d_out`. "
    "With an array of ids, `+=` writes each row once.",
)
def repeated_contexts_lost(v_in, v_out, centres, contexts, negatives):
    *_, real, false = contributions(v_in, v_out, centres, contexts, negatives)
    d_out = np.zeros_like(v_out)
    d_out[contexts] += real
    np.add.at(d_out, negatives, false)
    d_in, _ = reference.negative_sampling_gradients(v_in, v_out, centres, contexts, negatives)
    return d_in, d_out


@mistake(
    "negative_sampling_gradients",
    "Your gradients are those of the sum over the pairs, but the loss is their average.",
)
def gradients_not_averaged(v_in, v_out, centres, contexts, negatives):
    both = reference.negative_sampling_gradients(v_in, v_out, centres, contexts, negatives)
    return tuple(gradient * len(centres) for gradient in both)


@mistake(
    "negative_sampling_gradients",
    "Both results point downhill. A gradient points uphill, and the step supplies the minus.",
)
def downhill(*given):
    return tuple(-gradient for gradient in reference.negative_sampling_gradients(*given))


@mistake(
    "negative_sampling_gradients",
    "In `d_in`, a centre feels only its real context. Its vector is in the negatives' scores too.",
    credit=25,
)
def centres_not_pushed(v_in, v_out, centres, contexts, negatives):
    d_in, _ = reference.negative_sampling_gradients(
        v_in, v_out, centres, contexts, negatives[:, :0]
    )
    return d_in, reference.negative_sampling_gradients(v_in, v_out, centres, contexts, negatives)[1]


@mistake(
    "negative_sampling_gradients",
    "In `d_out`, only the real contexts get a gradient. The negatives are in the loss too.",
    credit=25,
)
def negatives_not_moved(v_in, v_out, centres, contexts, negatives):
    d_in, _ = reference.negative_sampling_gradients(v_in, v_out, centres, contexts, negatives)
    _, d_out = reference.negative_sampling_gradients(
        v_in, v_out, centres, contexts, negatives[:, :0]
    )
    return d_in, d_out


def best(similarity, k, exclude):
    return [word for word in np.argsort(-similarity) if word not in exclude][:k]


def cosines(table, query):
    return table @ query / np.linalg.norm(table, axis=1)


@mistake(
    "nearest_words",
    "You rank by dot product, so long vectors win. Each word has its own length to divide by.",
    credit=0,
)
def dot_product(table, query, k, exclude):
    return best(table @ query, k, exclude)


@mistake(
    "nearest_words",
    "You rank by distance, which depends on length. Compare directions alone.",
    credit=0,
)
def distance(table, query, k, exclude):
    return best(-np.linalg.norm(table - query, axis=1), k, exclude)


@mistake("nearest_words", "You return the least similar words. Which way does your sort run?")
def least_similar(table, query, k, exclude):
    return reference.nearest_words(table, -query, k, exclude)


@mistake("nearest_words", "You have the right words, but the best comes last.")
def best_last(table, query, k, exclude):
    return reference.nearest_words(table, query, k, exclude)[::-1]


@mistake("nearest_words", "You skip the most similar word. Leave out only the words in `exclude`.")
def best_skipped(table, query, k, exclude):
    return reference.nearest_words(table, query, k + 1, exclude)[1:]


@mistake("nearest_words", "Words in `exclude` are ranked like any others.")
def none_excluded(table, query, k, exclude):
    return reference.nearest_words(table, query, k, [])


@mistake("nearest_words", "You return too few words, because you take `k` before you exclude any.")
def excluded_too_late(table, query, k, exclude):
    return [word for word in reference.nearest_words(table, query, k, []) if word not in exclude]


@mistake(
    "nearest_words",
    "Excluded words come back ahead of words that point away. A similarity of 0 is not the lowest.",
)
def excluded_by_zero(table, query, k, exclude):
    similarity = cosines(table, query)
    similarity[exclude] = 0
    return best(similarity, k, [])


def step(table, a, b, c):
    unit = table / np.linalg.norm(table, axis=1, keepdims=True)
    return unit[b] - unit[a] + unit[c]


@mistake("solve_analogy", "You take the step from `b` to `a`. It should lead from `a` to `b`.")
def step_reversed(table, a, b, c):
    return reference.solve_analogy(table, b, a, c)


@mistake(
    "solve_analogy",
    "You combine the three vectors as they are, so the longest has the most say. Scale each first.",
)
def not_scaled(table, a, b, c):
    return reference.nearest_words(table, table[b] - table[a] + table[c], 1, [a, b, c])[0]


@mistake("solve_analogy", "Your answer can be one of the three given words. Leave them all out.")
def given_words_allowed(table, a, b, c):
    return np.argmax(cosines(table, step(table, a, b, c)))


@mistake("solve_analogy", "You leave out `c`, but your answer can still be another given word.")
def only_c_excluded(table, a, b, c):
    return reference.nearest_words(table, step(table, a, b, c), 1, [c])[0]


@mistake("solve_analogy", "Your query is right, but long vectors win, as they do by dot product.")
def answer_by_dot_product(table, a, b, c):
    return best(table @ step(table, a, b, c), 1, [a, b, c])[0]
