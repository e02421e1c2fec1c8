import numpy as np
import pytest

from autograder.checks import as_results, assert_matches


def signed(rng, shape):
    """Away from zero, and both signs are certain to occur."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(1.2, 3.0, shape)


def distributions(rng, *shape):
    """Along the last axis, and far from uniform."""
    ranks = rng.permuted(np.broadcast_to(np.arange(shape[-1]), shape), axis=-1)
    weights = 2.0**ranks * rng.uniform(0.85, 1.15, shape)
    return weights / weights.sum(axis=-1, keepdims=True)


@pytest.mark.parametrize(
    ("count", "low", "high"), [(7, 2, 4), (4, 0.5, 0.7), (1, 5, 8)], ids=["wide", "narrow", "one"]
)
def test_gaussian(student, reference, rng, count, low, high):
    """The total has a squared error and a constant for every example."""
    mean = signed(rng, (count,))
    given = mean + signed(rng, (count,)), mean, rng.uniform(low, high)
    assert_matches(student.gaussian_nll(*given), reference.gaussian_nll(*given))


def test_gaussian_far_target(student, reference, rng):
    """The total is right even where a density would be rounded to 0."""
    mean, std = signed(rng, (5,)), rng.uniform(0.05, 0.15)
    given = mean + std * signed(rng, (5,)) * [1, 1, 40, 1, 1], mean, std
    assert_matches(student.gaussian_nll(*given), reference.gaussian_nll(*given))


@pytest.mark.parametrize("shape", [(7, 3), (4, 4), (1, 5)], ids=["tall", "square", "one"])
def test_categorical(student, reference, rng, shape):
    """The total counts each example's true class."""
    probs = distributions(rng, *shape)
    labels = (probs[0, :-1].argmin() + np.arange(shape[0])) % shape[1]
    assert_matches(student.categorical_nll(probs, labels), reference.categorical_nll(probs, labels))


def test_categorical_tiny_likelihood(student, reference, rng):
    """Tiny probabilities count in full, even where their product would be rounded to 0."""
    probs, labels = distributions(rng, 16, 3), rng.integers(3, size=16)
    probs[np.arange(16), labels] = 10 ** rng.uniform(-29, -24, 16)
    probs /= probs.sum(axis=1, keepdims=True)
    assert_matches(student.categorical_nll(probs, labels), reference.categorical_nll(probs, labels))


@pytest.mark.parametrize("kind", ["gaussian", "laplace"])
def test_prior_of_a_vector(student, reference, rng, kind):
    """Each prior gives its penalty and its constant, and a weight may be zero."""
    given = signed(rng, (7,)) * [1, 1, 1, 0, 1, 1, 1], kind, rng.uniform(2.5, 4.0)
    assert_matches(student.negative_log_prior(*given), reference.negative_log_prior(*given))


@pytest.mark.parametrize(("kind", "shape"), [("gaussian", (2, 3, 4)), ("laplace", (3, 5))])
def test_prior_of_any_shape(student, reference, rng, kind, shape):
    """Every entry counts, whatever the shape of the weights."""
    given = signed(rng, shape) / 3, kind, rng.uniform(0.15, 0.3)
    assert_matches(student.negative_log_prior(*given), reference.negative_log_prior(*given))


def test_prior_far_weight(student, reference, rng):
    """The total is right even where a density would be rounded to 0."""
    w, scale = signed(rng, (4,)), rng.uniform(0.0005, 0.001)
    for given in ((w, "laplace", scale), (w, "gaussian", 20 * scale)):
        assert_matches(student.negative_log_prior(*given), reference.negative_log_prior(*given))


@pytest.mark.parametrize(
    ("shape", "ratio"),
    [((8, 3), 2.5), ((4, 4), 0.6), ((3, 6), 1.8), ((5, 1), 4.0)],
    ids=["tall", "square", "few examples", "one feature"],
)
def test_map_weights(student, reference, rng, shape, ratio):
    """The weights balance the squared error against the prior."""
    x = signed(rng, shape) / 2
    y, prior_std = x @ signed(rng, shape[1:]) + signed(rng, shape[:1]) / 4, rng.uniform(2.0, 3.0)
    given = x, y, ratio * prior_std * rng.uniform(0.9, 1.1), prior_std
    assert_matches(student.map_weights(*given), reference.map_weights(*given))


@pytest.mark.parametrize(
    ("shape", "effect", "b"),
    [
        ((4, 3, 2), 0, None),
        ((3, 3, 3), 2, None),
        ((2, 4, 3), 1, None),
        ((4, 2, 3), 2, 0),
        ((3, 4, 2), 1, 3),
    ],
    ids=["hidden", "hidden, equal sizes", "hidden, two values", "seen at 0", "seen"],
)
def test_cause_posterior(student, reference, rng, shape, effect, b):
    """Bayes' rule gives the cause's distribution, with the other cause hidden or seen."""
    table = distributions(rng, *shape)
    # The effect must depend strongly on each cause, and on the two in different ways.
    first, second = np.indices(shape[:2])
    table[:, :, effect] = 0.1 * 2.5 ** ((first + 2 * second) % 5) * rng.uniform(0.8, 1.2, shape[:2])
    table /= table.sum(axis=2, keepdims=True)
    given = distributions(rng, shape[0]), distributions(rng, shape[1]), table, effect, b
    assert_matches(student.cause_posterior(*given), reference.cause_posterior(*given))


def hidden_markov_model(rng, states, symbols):
    transition = distributions(rng, states, states) + np.roll(np.eye(states), 1, axis=1)
    return distributions(rng, states), transition / 2, distributions(rng, states, symbols)


@pytest.mark.parametrize(
    ("states", "symbols", "steps"),
    [(3, 4, 6), (3, 3, 5), (4, 2, 1)],
    ids=["more symbols", "equal sizes", "one step"],
)
def test_hmm(student, reference, rng, states, symbols, steps):
    """Each step predicts, then corrects by the symbol that was seen."""
    observations = rng.permutation(np.arange(1, steps + 1) % symbols)
    given = *hidden_markov_model(rng, states, symbols), observations
    assert_matches(student.hmm_forward(*given), reference.hmm_forward(*given))


def test_hmm_improbable_sequence(student, reference, rng):
    """Both results are right even where the sequence's probability would be rounded to 0."""
    initial, transition, emission = hidden_markov_model(rng, 3, 3)
    emission[:, :2] *= 1e-15
    emission /= emission.sum(axis=1, keepdims=True)
    given = initial, transition, emission, rng.integers(2, size=26)
    filtered, log_likelihood = as_results(student.hmm_forward(*given), 2)
    expected = reference.hmm_forward(*given)
    # First the number, since the step at which a product underflows depends on how it is written.
    assert_matches(log_likelihood, expected[1], label="the log-likelihood")
    assert_matches(filtered, expected[0], label="`filtered`")
