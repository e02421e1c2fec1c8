import numpy as np
import pytest

from autograder.checks import as_results, assert_matches

RAIN, SPRINKLER = np.array([0.8, 0.2]), np.array([0.7, 0.3])
GRASS = np.array([[[0.9, 0.1], [0.2, 0.8]], [[0.1, 0.9], [0.0, 1.0]]])
INITIAL, TRANSITION = np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.4, 0.6]])


def test_gaussian_example(student):
    """The negative log-likelihood of the statement's example."""
    assert_matches(student.gaussian_nll(np.array([1.0, 3.0]), np.array([1.0, 1.0]), 2.0), 3.72417)


@pytest.mark.situation("a target is very far from its prediction")
def test_gaussian_far_target(student):
    """A target that is 60 standard deviations away."""
    y, mean = np.array([30.0, -1.0, 2.0]), np.array([0.0, 0.5, 2.0])
    assert_matches(student.gaussian_nll(y, mean, 0.5), 1805.18)


def test_categorical_example(student):
    """The negative log-likelihood of the statement's example."""
    probs = np.array([[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]])
    assert_matches(student.categorical_nll(probs, np.array([1, 2])), 1.60944)


@pytest.mark.situation("the probabilities are tiny")
def test_categorical_tiny_likelihood(student):
    """Twelve examples whose true classes have tiny probabilities."""
    probs = np.full((12, 2), [1e-30, 1.0])
    assert_matches(student.categorical_nll(probs, np.zeros(12, dtype=int)), 828.931)


def test_gaussian_prior_example(student):
    """The Gaussian prior of the statement's example."""
    assert_matches(student.negative_log_prior(np.array([1.0, -2.0]), "gaussian", 0.5), 10.4516)


def test_laplace_prior_example(student):
    """The Laplace prior of the statement's example."""
    assert_matches(student.negative_log_prior(np.array([1.0, -2.0]), "laplace", 0.5), 6.0)


def test_prior_of_a_matrix(student):
    """A matrix of weights."""
    w = np.array([[1.0, -2.0, 0.0], [-3.0, 4.0, 5.0]])
    assert_matches(student.negative_log_prior(w, "laplace", 3.0), 15.7506)


@pytest.mark.situation("a weight is at least 50 times `scale` in size")
def test_prior_of_a_far_weight(student):
    """A weight so far out that its density would be rounded to 0."""
    assert_matches(student.negative_log_prior(np.array([1.0, -500.0]), "laplace", 0.5), 1002.0)
    assert_matches(student.negative_log_prior(np.array([1.0, -25.0]), "gaussian", 0.5), 1252.45)


def test_map_example(student):
    """The weight of the statement's example."""
    x, y = np.array([[1.0], [2.0]]), np.array([2.0, 4.0])
    assert_matches(student.map_weights(x, y, 1.0, 0.5), [1.11111])


def test_map_of_two_features(student):
    """Three examples of two features."""
    x, y = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, -1.0, 4.0])
    assert_matches(student.map_weights(x, y, 3.0, 2.0), [0.275269, 0.851613])


def test_wet_grass(student):
    """The grass is wet, and the sprinkler is hidden."""
    assert_matches(student.cause_posterior(RAIN, SPRINKLER, GRASS, 1, None), [0.571429, 0.428571])


def test_sprinkler_on(student):
    """The grass is wet, and the sprinkler is on."""
    assert_matches(student.cause_posterior(RAIN, SPRINKLER, GRASS, 1, 1), [0.761905, 0.238095])


@pytest.mark.situation("`b` is 0")
def test_sprinkler_off(student):
    """The grass is wet, and the sprinkler is off."""
    assert_matches(student.cause_posterior(RAIN, SPRINKLER, GRASS, 1, 0), [0.307692, 0.692308])


def test_dry_grass(student):
    """The grass is dry, and the sprinkler is hidden."""
    assert_matches(student.cause_posterior(RAIN, SPRINKLER, GRASS, 0, None), [0.975265, 0.024735])


def test_hmm_example(student):
    """The two steps of the statement's example."""
    emission = np.array([[0.9, 0.1], [0.2, 0.8]])
    assert_matches(
        student.hmm_forward(INITIAL, TRANSITION, emission, np.array([0, 1])),
        ([[0.870968, 0.129032], [0.196172, 0.803828]], -1.56542),
    )


def test_hmm_of_three_symbols(student):
    """Two states and three symbols."""
    emission = np.array([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]])
    assert_matches(
        student.hmm_forward(INITIAL, TRANSITION, emission, np.array([2, 0, 1])),
        ([[0.2, 0.8], [0.809859, 0.190141], [0.705973, 0.294027]], -3.47254),
    )


@pytest.mark.situation("the sequence is too improbable for a float")
def test_hmm_improbable_sequence(student):
    """A long sequence of a rare symbol."""
    emission = np.array([[1e-20, 1.0], [3e-20, 1.0]])
    result = student.hmm_forward(INITIAL, TRANSITION, emission, np.zeros(20, dtype=int))
    assert_matches(as_results(result, 2)[1], -906.719, label="the log-likelihood")
