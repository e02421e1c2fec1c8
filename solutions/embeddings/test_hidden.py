import numpy as np
import pytest

from autograder.checks import as_array, assert_matches


@pytest.mark.parametrize(
    ("n_words", "size", "ids"),
    [
        pytest.param(3, 2, [2, 0, 1, 1], id="repeats"),
        pytest.param(
            5,
            3,
            [2, 1, 2, 0],
            id="last_words_unused",
            marks=pytest.mark.situation("the last word is not among `ids`"),
        ),
        pytest.param(4, 3, [3], id="one_word", marks=pytest.mark.situation("there is one id")),
    ],
)
def test_lookup(student, reference, rng, n_words, size, ids):
    """A few ids, in a small table."""
    given = np.array(ids), rng.normal(size=(n_words, size))
    assert_matches(student.one_hot_lookup(*given), reference.one_hot_lookup(*given))


@pytest.mark.parametrize(
    ("pattern", "window"),
    [
        pytest.param(range(6), 2, id="window_of_two"),
        pytest.param(range(4), 1, id="window_of_one"),
        pytest.param(
            [0, 1, 0, 0, 2],
            3,
            id="repeated_words",
            marks=pytest.mark.situation("a word occurs more than once"),
        ),
        pytest.param(
            range(3),
            5,
            id="short_sentence",
            marks=pytest.mark.situation("the window is longer than the sentence"),
        ),
    ],
)
def test_pairs(student, reference, rng, pattern, window):
    """A short sentence, with a window of one word or more."""
    sentence = rng.permutation(np.arange(10, 40))[list(pattern)]
    assert_matches(
        student.skipgram_pairs(sentence, window), reference.skipgram_pairs(sentence, window)
    )


def batch(rng, ids, large):
    """(v_in, v_out, centres, contexts, negatives). One word of the tables is not used."""
    words = max(np.max(group) for group in ids) + 2
    v_in, v_out = rng.normal(0, 0.8, (2, words, 4))
    if large:
        # Real and false pairs each get scores of both signs, between 800 and 1000 in size.
        v_in[:, 0], v_out[:, 0] = 30, rng.uniform(28, 32, words) * np.resize([1, -1], words)
    names = rng.permutation(words)
    rows = np.argsort(names)
    return v_in[rows], v_out[rows], *(names[np.array(group)] for group in ids)


DIFFERENT = [0, 1], [2, 3], [[4, 5, 6], [7, 8, 9]]
REPEATED = [0, 1, 0, 2, 0], [1, 3, 1, 2, 3], [[4, 4, 1], [0, 5, 4], [2, 6, 5], [7, 3, 3], [1, 4, 0]]
BATCHES = pytest.mark.parametrize(
    ("ids", "large"),
    [
        pytest.param(DIFFERENT, False, id="different_words", marks=pytest.mark.weight(2)),
        pytest.param(
            ([0], [1], [[2, 3]]),
            False,
            id="one_pair",
            marks=pytest.mark.situation("there is one pair"),
        ),
        pytest.param(
            REPEATED,
            False,
            id="repeated_words",
            marks=pytest.mark.situation("a word occurs more than once"),
        ),
        pytest.param(
            DIFFERENT,
            True,
            id="large_scores",
            marks=pytest.mark.situation("the scores are far from 0"),
        ),
    ],
)


@BATCHES
def test_loss(student, reference, rng, ids, large):
    """The loss for a few pairs and their negatives."""
    given = batch(rng, ids, large)
    assert_matches(student.negative_sampling_loss(*given), reference.negative_sampling_loss(*given))


@BATCHES
def test_gradients(student, reference, rng, ids, large):
    """The gradients for a few pairs and their negatives."""
    given = batch(rng, ids, large)
    assert_matches(
        student.negative_sampling_gradients(*given), reference.negative_sampling_gradients(*given)
    )


def disguised(rng, rows, losers=3):
    """The same lengths and angles, turned and shuffled: (table, each row's new id, the turn).

    The ids 0 and 1 go to two of `losers`, by default the first three rows, so that neither
    constant is ever the answer."""
    turn = np.linalg.qr(rng.normal(size=(rows.shape[1],) * 2)).Q
    first = rng.permutation(losers)[:2]
    order = np.append(first, rng.permutation(np.setdiff1d(range(len(rows)), first)))
    return (rows @ turn)[order], np.argsort(order), turn


def ranked_words(rng, cosines):
    """(table, query, ids from best to worst). Lengths mislead both dot product and distance."""
    cosines = np.array(cosines)
    aside = rng.normal(size=(len(cosines), 3))
    aside *= (np.sqrt(1 - cosines**2) / np.linalg.norm(aside, axis=1))[:, None]
    lengths = np.resize([0.3, 6.0, 1.5, 14.0, 0.7], len(cosines))
    rows = np.column_stack([cosines, aside]) * lengths[:, None]
    table, ids, turn = disguised(rng, rows, losers=range(1, len(rows)))
    return table, 1.7 * turn[0], ids


COSINES = [0.95, 0.8, 0.65, 0.5, 0.3, 0.1]
BOTH_SIGNS = [0.8, 0.5, 0.1, -0.2, -0.55, -0.99]


@pytest.mark.parametrize(
    ("cosines", "k", "excluded"),
    [
        pytest.param(COSINES, 4, [], id="none_excluded"),
        pytest.param(COSINES, 2, [2, 0, 5], id="best_excluded"),
        pytest.param(
            COSINES,
            5,
            [4],
            id="all_that_remain",
            marks=pytest.mark.situation("`k` takes all the words that remain"),
        ),
        pytest.param(COSINES, 1, [5], id="one_neighbour", marks=pytest.mark.situation("`k` is 1")),
        pytest.param(
            BOTH_SIGNS,
            4,
            [1],
            id="negative",
            marks=pytest.mark.situation("some words point away from the query"),
        ),
    ],
)
def test_neighbours(student, reference, rng, cosines, k, excluded):
    """Words of very different lengths, with some or none of them excluded."""
    table, query, ids = ranked_words(rng, cosines)
    given = table, query, k, ids[excluded].tolist()
    assert_matches(student.nearest_words(*given), reference.nearest_words(*given))


@pytest.mark.situation("two words tie")
def test_tied_neighbours(student, rng):
    """Two words with the same vector."""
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
    aims = unit(np.array([right, right, right, unscaled, a - b + c, a + b + c, a + b - c, b, c]))
    cosines = cosine * np.array([1, 0.8, 0.6, 1, 1, 1, 1, 1, 1])
    lengths = np.array([3, 20, 0.5, 2, 2.5, 1.5, 4, 1, 5])
    words = np.column_stack([aims * cosines[:, None], np.sqrt(1 - cosines**2)]) * lengths[:, None]
    table, ids, _ = disguised(rng, np.vstack([np.pad(three, ((0, 0), (0, 1))), words]))
    return table, *ids[:3].tolist()


@pytest.mark.parametrize(
    ("three", "cosine"),
    [
        pytest.param([[0.4, 0, 0], [1, 5, 0], [0, 0.2, 1]], 0.97, id="clear_answer"),
        pytest.param(
            [[6, 0, 0], [0.3, 0.5, 0], [0, 0.1, 2]],
            0.4,
            id="b_and_c_are_closer",
            marks=[
                pytest.mark.situation("a given word is closer to the query than the answer is"),
                pytest.mark.weight(0.5),
            ],
        ),
        pytest.param(
            [[2, 0, 0], [0.5, 0.3, 0], [4, 0, 1.6]],
            0.5,
            id="all_three_are_closer",
            marks=[
                pytest.mark.situation("a given word is closer to the query than the answer is"),
                pytest.mark.weight(0.5),
            ],
        ),
    ],
)
def test_analogy(student, reference, rng, three, cosine):
    """Three given words of very different lengths, and nine others."""
    given = analogy(rng, three, cosine)
    assert_matches(student.solve_analogy(*given), reference.solve_analogy(*given))


def test_analogy_with_close_rivals(student, reference, rng):
    """An answer that is surrounded by close rivals."""
    three = np.array([[3, 1, 0.5], [0.2, 0.7, -0.1], [1, -0.6, 2]])
    query = unit(np.array([-1, 1, 1]) @ unit(three))
    rivals = query + 0.08 * np.vstack([np.eye(3), -np.eye(3)])
    table, ids, _ = disguised(rng, np.vstack([three, query, rivals]))
    given = table, *ids[:3].tolist()
    assert_matches(student.solve_analogy(*given), reference.solve_analogy(*given))


@pytest.mark.situation("all the other words point away from the query")
def test_analogy_without_a_good_answer(student, reference, rng):
    """A table in which even the best word has a negative similarity."""
    three = [[2, 0, 0], [0.3, 1, 0], [0, 0.5, 3]]
    others = [[4, 1, 0], [1, -2, -1], [0, -1, -0.3], [0.2, 0.1, -0.4]]
    table, ids, _ = disguised(rng, np.array([*three, *others]))
    given = table, *ids[:3].tolist()
    assert_matches(student.solve_analogy(*given), reference.solve_analogy(*given))
