import numpy as np
import pytest

from autograder.checks import as_array, assert_matches


@pytest.mark.parametrize(
    ("n_words", "size", "ids"),
    [(7, 3, [4, 1, 4, 0, 2]), (3, 5, [2, 0, 1, 1, 2, 0]), (6, 4, [5])],
    ids=["last_words_unused", "repeats", "one_word"],
)
def test_lookup(student, reference, rng, n_words, size, ids):
    """Each id becomes a one-hot row, which picks out its row of the table."""
    given = np.array(ids), rng.normal(size=(n_words, size))
    assert_matches(student.one_hot_lookup(*given), reference.one_hot_lookup(*given))


@pytest.mark.parametrize(
    ("pattern", "window"),
    [(range(7), 2), (range(4), 1), ([0, 1, 0, 0, 2, 1, 3, 4], 3), (range(3), 5)],
    ids=["window_of_two", "window_of_one", "repeated_words", "short_sentence"],
)
def test_pairs(student, reference, rng, pattern, window):
    """Each word is paired with those on both sides of it, in order, as far as the sentence goes."""
    sentence = rng.permutation(np.arange(10, 40))[list(pattern)]
    assert_matches(
        student.skipgram_pairs(sentence, window), reference.skipgram_pairs(sentence, window)
    )


def batch(rng, kind):
    """(v_in, v_out, centres, contexts, negatives)."""
    v_in, v_out = rng.normal(0, 0.8, (2, 12, 4))
    if kind == "different_words":
        ids = [0, 1, 2], [3, 4, 5], [[6, 7], [8, 9], [10, 11]]
    elif kind == "one_pair":
        ids = [0], [1], [[2, 3, 4, 5, 6]]
    elif kind == "repeated_words":
        negatives = [[4, 4, 1], [0, 5, 4], [2, 6, 5], [7, 3, 3], [1, 4, 0]]
        ids = [0, 1, 0, 2, 0], [1, 3, 1, 2, 3], negatives
    else:
        # Real and false pairs each get scores of both signs, between 800 and 1000 in size.
        ids = [0, 1, 2], [3, 4, 5], [[6], [7], [8]]
        v_in[:, 0], v_out[:, 0] = 30, rng.uniform(28, 32, 12) * np.resize([1, -1], 12)
    names = rng.permutation(12)
    rows = np.argsort(names)
    return v_in[rows], v_out[rows], *(names[np.array(group)] for group in ids)


BATCHES = pytest.mark.parametrize(
    "kind", ["different_words", "one_pair", "repeated_words", "large_scores"]
)


@BATCHES
def test_loss(student, reference, rng, kind):
    """The loss sums over each pair's negatives and averages over the pairs, at any score."""
    given = batch(rng, kind)
    assert_matches(student.negative_sampling_loss(*given), reference.negative_sampling_loss(*given))


@BATCHES
def test_gradients(student, reference, rng, kind):
    """Each row's gradient is the sum over all its uses, at any score."""
    given = batch(rng, kind)
    assert_matches(
        student.negative_sampling_gradients(*given), reference.negative_sampling_gradients(*given)
    )


def disguised(rng, rows):
    """The same lengths and angles, turned and shuffled: (table, each row's new id, the turn)."""
    turn = np.linalg.qr(rng.normal(size=(rows.shape[1],) * 2)).Q
    ids = rng.permutation(len(rows))
    return (rows @ turn)[np.argsort(ids)], ids, turn


def ranked_words(rng, cosines):
    """(table, query, ids from best to worst). Lengths mislead both dot product and distance."""
    cosines = np.array(cosines)
    aside = rng.normal(size=(len(cosines), 3))
    aside *= (np.sqrt(1 - cosines**2) / np.linalg.norm(aside, axis=1))[:, None]
    lengths = np.resize([0.3, 6.0, 1.5, 14.0, 0.7], len(cosines))
    table, ids, turn = disguised(rng, np.column_stack([cosines, aside]) * lengths[:, None])
    return table, 1.7 * turn[0], ids


COSINES = [0.95, 0.8, 0.65, 0.5, 0.3, 0.1, -0.2, -0.55, -0.85, -0.99]


@pytest.mark.parametrize(
    ("k", "excluded"),
    [(4, []), (3, [2, 0, 8]), (9, [4]), (1, [5])],
    ids=["none_excluded", "best_excluded", "all_that_remain", "one_neighbour"],
)
def test_neighbours(student, reference, rng, k, excluded):
    """The k words with the greatest cosines, apart from those excluded, come in order."""
    table, query, ids = ranked_words(rng, COSINES)
    given = table, query, k, ids[excluded].tolist()
    assert_matches(student.nearest_words(*given), reference.nearest_words(*given))


def test_tied_neighbours(student, rng):
    """Two words with the same vector are both returned, in either order."""
    table, query, ids = ranked_words(rng, COSINES)
    table[ids[1]] = table[ids[0]]
    found = as_array(student.nearest_words(table, query, 3, []), (3,))
    merged = np.where(found == ids[1], ids[0], found)
    assert_matches(merged, ids[[0, 0, 2]], label="the list of ids, with the tied words as one,")
    assert_matches(len(set(found)), 3, label="the number of different words")


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def analogy(rng, three, cosine):
    """A word lies at this cosine from the query, and one from each query that a slip would make."""
    a, b, c = unit(three := np.array(three))
    right, unscaled = b - a + c, three[1] - three[0] + three[2]
    aims = unit(np.array([right, right, right, unscaled, a - b + c, a + b + c, a + b - c]))
    cosines = cosine * np.array([1, 0.8, 0.6, 1, 1, 1, 1])
    lengths = np.array([3, 20, 0.5, 2, 2.5, 1.5, 4])
    words = np.column_stack([aims * cosines[:, None], np.sqrt(1 - cosines**2)]) * lengths[:, None]
    table, ids, _ = disguised(rng, np.vstack([np.pad(three, ((0, 0), (0, 1))), words]))
    return table, *ids[:3].tolist()


@pytest.mark.parametrize(
    ("three", "cosine"),
    [
        ([[0.4, 0, 0], [1, 5, 0], [0, 0.2, 1]], 0.97),
        ([[6, 0, 0], [0.3, 0.5, 0], [0, 0.1, 2]], 0.4),
        ([[2, 0, 0], [0.5, 0.3, 0], [4, 0, 1.6]], 0.5),
    ],
    ids=["clear_answer", "b_and_c_are_closer", "all_three_are_closer"],
)
def test_analogy(student, reference, rng, three, cosine):
    """The answer is the other word that is closest in direction to the query of unit vectors."""
    given = analogy(rng, three, cosine)
    assert_matches(student.solve_analogy(*given), reference.solve_analogy(*given))


def test_analogy_with_close_rivals(student, reference, rng):
    """The answer is found among rivals that surround it."""
    three = np.array([[3, 1, 0.5], [0.2, 0.7, -0.1], [1, -0.6, 2]])
    query = unit(np.array([-1, 1, 1]) @ unit(three))
    rivals = query + 0.08 * np.vstack([np.eye(3), -np.eye(3)])
    table, ids, _ = disguised(rng, np.vstack([three, query, rivals]))
    given = table, *ids[:3].tolist()
    assert_matches(student.solve_analogy(*given), reference.solve_analogy(*given))


def test_analogy_without_a_good_answer(student, reference, rng):
    """The best word is returned even if its similarity is negative."""
    three = [[2, 0, 0], [0.3, 1, 0], [0, 0.5, 3]]
    others = [[4, 1, 0], [1, -2, -1], [0, -1, -0.3], [0.2, 0.1, -0.4]]
    table, ids, _ = disguised(rng, np.array([*three, *others]))
    given = table, *ids[:3].tolist()
    assert_matches(student.solve_analogy(*given), reference.solve_analogy(*given))
