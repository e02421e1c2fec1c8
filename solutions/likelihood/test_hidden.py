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
    ("count", "low", "high"),
    [
        pytest.param(5, 2, 4, id="wide"),
        pytest.param(3, 0.5, 0.7, id="narrow"),
        pytest.param(1, 5, 8, id="one", marks=pytest.mark.situation("there is one example")),
    ],
)
def test_gaussian(student, reference, rng, count, low, high):
    """Targets on both sides of their predictions, with a wide or a narrow noise."""
    mean = signed(rng, (count,))
    given = mean + signed(rng, (count,)), mean, rng.uniform(low, high)
    assert_matches(student.gaussian_nll(*given), reference.gaussian_nll(*given))


@pytest.mark.situation("a target is very far from its prediction")
def test_gaussian_far_target(student, reference, rng):
    """A target that is at least 48 standard deviations away."""
    mean, std = signed(rng, (5,)), rng.uniform(0.05, 0.15)
    given = mean + std * signed(rng, (5,)) * [1, 1, 40, 1, 1], mean, std
    assert_matches(student.gaussian_nll(*given), reference.gaussian_nll(*given))


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param((5, 3), id="tall"),
        pytest.param((3, 3), id="square"),
        pytest.param((1, 4), id="one", marks=pytest.mark.situation("there is one example")),
    ],
)
def test_categorical(student, reference, rng, shape):
    """Labels that are not always the most probable class."""
    probs = distributions(rng, *shape)
    labels = (probs[0, :-1].argmin() + np.arange(shape[0])) % shape[1]
    assert_matches(student.categorical_nll(probs, labels), reference.categorical_nll(probs, labels))


@pytest.mark.situation("the probabilities are tiny")
def test_categorical_tiny_likelihood(student, reference, rng):
    """Sixteen examples whose true classes have tiny probabilities."""
    probs, labels = distributions(rng, 16, 3), rng.integers(3, size=16)
    probs[np.arange(16), labels] = 10 ** rng.uniform(-29, -24, 16)
    probs /= probs.sum(axis=1, keepdims=True)
    assert_matches(student.categorical_nll(probs, labels), reference.categorical_nll(probs, labels))


@pytest.mark.parametrize("kind", ["gaussian", "laplace"])
def test_prior_of_a_vector(student, reference, rng, kind):
    """Weights of both signs and one at zero, under each prior."""
    given = signed(rng, (5,)) * [1, 1, 0, 1, 1], kind, rng.uniform(2.5, 4.0)
    assert_matches(student.negative_log_prior(*given), reference.negative_log_prior(*given))


@pytest.mark.situation("`w` has more than one axis")
@pytest.mark.weight(0.5)
@pytest.mark.parametrize(("kind", "shape"), [("gaussian", (2, 3, 2)), ("laplace", (2, 3))])
def test_prior_of_any_shape(student, reference, rng, kind, shape):
    """Weights in a matrix or a larger array."""
    given = signed(rng, shape) / 3, kind, rng.uniform(0.15, 0.3)
    assert_matches(student.negative_log_prior(*given), reference.negative_log_prior(*given))


@pytest.mark.situation("a weight is at least 50 times `scale` in size")
def test_prior_far_weight(student, reference, rng):
    """Weights so far out that their densities would be rounded to 0."""
    w, scale = signed(rng, (4,)), rng.uniform(0.0005, 0.001)
    for given in ((w, "laplace", scale), (w, "gaussian", 20 * scale)):
        assert_matches(student.negative_log_prior(*given), reference.negative_log_prior(*given))


@pytest.mark.parametrize(
    ("shape", "ratio"),
    [
        pytest.param((5, 2), 2.5, id="tall"),
        pytest.param((3, 3), 0.6, id="square"),
        pytest.param(
            (2, 4),
            1.8,
            id="few examples",
            marks=pytest.mark.situation("there are fewer examples than features"),
        ),
        pytest.param(
            (4, 1), 4.0, id="one feature", marks=pytest.mark.situation("there is one feature")
        ),
    ],
)
def test_map_weights(student, reference, rng, shape, ratio):
    """Noisy targets, with a prior that is narrower or wider than the noise."""
    x = signed(rng, shape) / 2
    y, prior_std = x @ signed(rng, shape[1:]) + signed(rng, shape[:1]) / 4, rng.uniform(2.0, 3.0)
    given = x, y, ratio * prior_std * rng.uniform(0.9, 1.1), prior_std
    assert_matches(student.map_weights(*given), reference.map_weights(*given))


@pytest.mark.parametrize(
    ("shape", "effect", "b"),
    [
        pytest.param((4, 3, 2), 0, None, id="hidden"),
        pytest.param((3, 3, 3), 2, None, id="hidden, equal sizes"),
        pytest.param((2, 4, 3), 1, None, id="hidden, two values"),
        pytest.param((4, 2, 3), 1, 0, id="seen at 0", marks=pytest.mark.situation("`b` is 0")),
        pytest.param((2, 4, 3), 2, 3, id="seen"),
    ],
)
def test_cause_posterior(student, reference, rng, shape, effect, b):
    """Variables of two to four values, with the other cause hidden or seen."""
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
    [
        pytest.param(3, 4, 5, id="more symbols"),
        pytest.param(3, 3, 4, id="equal sizes"),
        pytest.param(
            3, 2, 1, id="one step", marks=pytest.mark.situation("there is one observation")
        ),
    ],
)
def test_hmm(student, reference, rng, states, symbols, steps):
    """A short sequence of symbols."""
    observations = rng.permutation(np.arange(1, steps + 1) % symbols)
    given = *hidden_markov_model(rng, states, symbols), observations
    assert_matches(student.hmm_forward(*given), reference.hmm_forward(*given))


@pytest.mark.situation("the sequence is too improbable for a float")
def test_hmm_improbable_sequence(student, reference, rng):
    """A long sequence of rare symbols."""
    initial, transition, emission = hidden_markov_model(rng, 3, 3)
    emission[:, :2] *= 1e-15
    emission /= emission.sum(axis=1, keepdims=True)
    given = initial, transition, emission, rng.integers(2, size=26)
    filtered, log_likelihood = as_results(student.hmm_forward(*given), 2)
    expected = reference.hmm_forward(*given)
    # First the number, since the step at which a product underflows depends on how it is written.
    assert_matches(log_likelihood, expected[1], label="the log-likelihood")
    assert_matches(filtered, expected[0], label="`filtered`")
