import numpy as np
import pytest

from autograder.checks import assert_matches

TABLE = np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])


def test_lookup_example(student):
    """The statement's two words."""
    expected = [[0, 0, 1], [1, 0, 0]], [[5.0, 6.0], [1.0, 2.0]]
    assert_matches(student.one_hot_lookup(np.array([2, 0]), TABLE), expected)


def test_lookup_with_an_unused_word(student):
    """A word that occurs twice, and a last word that does not occur."""
    expected = [[0, 1, 0], [0, 1, 0], [1, 0, 0]], [[3.0, 4.0], [3.0, 4.0], [1.0, 2.0]]
    assert_matches(student.one_hot_lookup(np.array([1, 1, 0]), TABLE), expected)


def test_pairs_example(student):
    """The statement's sentence."""
    expected = [[7, 3], [3, 7], [3, 5], [5, 3]]
    assert_matches(student.skipgram_pairs(np.array([7, 3, 5]), 1), expected)


def test_pairs_with_a_repeated_word(student):
    """A window of two, in a sentence that holds the word 4 twice."""
    expected = [[4, 9], [4, 4], [9, 4], [9, 4], [9, 6], [4, 4], [4, 9], [4, 6], [6, 9], [6, 4]]
    assert_matches(student.skipgram_pairs(np.array([4, 9, 4, 6]), 2), expected)


V_IN = np.array([[1.0, 0.0], [0.5, -1.0], [2.0, 1.0]])
V_OUT = np.array([[0.5, 1.0], [2.0, 1.0], [-1.0, 3.0]])
# (centres, contexts, negatives)
ONE_PAIR = np.array([0]), np.array([1]), np.array([[2]])
THREE_PAIRS = np.array([0, 1, 0]), np.array([1, 2, 1]), np.array([[2, 2], [0, 1], [0, 2]])
BACKWARDS = np.array([0]), np.array([2]), np.array([[1]])


def test_loss_example(student):
    """The loss of the statement's pair."""
    assert_matches(student.negative_sampling_loss(V_IN, V_OUT, *ONE_PAIR), 0.44019)


def test_loss_of_a_batch(student):
    """Three pairs, with two negatives each."""
    assert_matches(student.negative_sampling_loss(V_IN, V_OUT, *THREE_PAIRS), 2.2592)


@pytest.mark.situation("the scores are far from 0")
def test_loss_with_large_scores(student):
    """A real pair that scores −500, and a false one that scores 1000."""
    assert_matches(student.negative_sampling_loss(500 * V_IN, V_OUT, *BACKWARDS), 1500.0)


def test_gradients_example(student):
    """The gradients for the statement's pair."""
    expected = (
        [[-0.50735, 0.68762], [0.0, 0.0], [0.0, 0.0]],
        [[0.0, 0.0], [-0.1192, 0.0], [0.26894, 0.0]],
    )
    assert_matches(student.negative_sampling_gradients(V_IN, V_OUT, *ONE_PAIR), expected)


def test_gradients_of_a_batch(student):
    """Words that are used several times."""
    expected = (
        [[-0.32414, 0.93484], [0.71037, -0.69708], [0.0, 0.0]],
        [[0.26096, -0.10694], [0.003865, -0.16667], [0.10716, 0.32356]],
    )
    assert_matches(student.negative_sampling_gradients(V_IN, V_OUT, *THREE_PAIRS), expected)


@pytest.mark.situation("the scores are far from 0")
def test_gradients_with_large_scores(student):
    """A real pair that scores −500, and a false one that scores 1000."""
    expected = [[3.0, -2.0], [0.0, 0.0], [0.0, 0.0]], [[0.0, 0.0], [500.0, 0.0], [-500.0, 0.0]]
    assert_matches(student.negative_sampling_gradients(500 * V_IN, V_OUT, *BACKWARDS), expected)


WORDS = np.array([[1.0, 0.0], [10.0, 10.0], [-1.0, 0.0], [2.0, 1.0]])


def test_neighbours_example(student):
    """The statement's example."""
    assert_matches(student.nearest_words(WORDS, np.array([1.0, 0.0]), 2, [0]), [3, 1])


def test_neighbours_with_none_excluded(student):
    """Three neighbours, with nothing excluded."""
    assert_matches(student.nearest_words(WORDS, np.array([1.0, 2.0]), 3, []), [1, 3, 0])


@pytest.mark.situation("the nearest words point away from the query")
def test_neighbours_that_point_away(student):
    """An excluded word, where all the others have negative similarities."""
    assert_matches(student.nearest_words(WORDS, np.array([-3.0, 1.0]), 2, [2]), [1, 3])


ABC = [[2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0]]


def test_analogy_example(student):
    """The statement's example, with some more words to choose from."""
    others = [[-2, 3, 1], [-2, 2, 1], [1, -1, 1], [1, 1, 1], [-9, 0, 9], [1, 1, -1], [-1, 1, 0]]
    assert_matches(student.solve_analogy(np.array([*ABC, *others]), 0, 1, 2), 4)


def test_analogy_leaves_out_its_own_words(student):
    """Three given words that are all closer to the query than the answer is."""
    table = np.array([[4.0, 0.0], [4.0, 1.0], [4.0, 2.0], [-1.0, 0.0], [-1.0, 4.0]])
    assert_matches(student.solve_analogy(table, 0, 1, 2), 4)


def test_analogy_the_other_way_round(student):
    """A table in which `b` is the closest word to the query, and no other is close."""
    table = np.array([[4.0, 0.0], [4.0, 2.0], [4.0, 1.0], [-1.0, 0.0], [-3.0, 2.0]])
    assert_matches(student.solve_analogy(table, 0, 1, 2), 4)
