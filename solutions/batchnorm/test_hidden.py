import numpy as np
import pytest

from autograder.checks import assert_matches

SHAPES = pytest.mark.parametrize("shape", [(3, 5), (3, 3)], ids=["wide", "square"])


def signed(rng, low, high, count):
    """Sizes in a range, with both signs certain to occur."""
    return rng.permutation(np.resize([1.0, -1.0], count)) * rng.uniform(low, high, count)


def batch(rng, shape):
    """Skewed columns, whose means are away from 0 and whose spreads are away from 1."""
    rows, features = shape
    steps = np.cumsum(rng.uniform(0.5, 1.0, shape) * np.arange(1, rows + 1)[:, None], axis=0)
    z = rng.permuted((steps - steps.mean(axis=0)) / steps.std(axis=0), axis=0)
    spreads = rng.uniform(1.5, 2.5, features) ** signed(rng, 1, 1, features)
    return z * spreads * signed(rng, 1, 1, features) + signed(rng, 0.5, 2.0, features)


def quiet_batch(rng):
    """Spreads near 0.01, where the place of a usual eps matters. The means are as small, so that
    float32 loses nothing by subtracting them."""
    return batch(rng, (5, 3)) * 0.005


def with_constant_feature(rng):
    """The constant is exact in float32, and so is its mean."""
    x = batch(rng, (4, 3))
    x[:, rng.integers(3)] = rng.integers(2, 6)
    return x


def scale_and_shift(rng, x):
    return signed(rng, 1.5, 3.0, x.shape[1]), signed(rng, 0.5, 2.0, x.shape[1])


def compare_standardized(student, reference, x, eps):
    assert_matches(student.standardize(x, eps), reference.standardize(x, eps))


@SHAPES
def test_standardize(student, reference, rng, shape):
    """Features with different means and spreads."""
    compare_standardized(student, reference, batch(rng, shape), rng.uniform(0.1, 0.4))


@pytest.mark.situation("the features hardly vary")
def test_standardize_quiet_features(student, reference, rng):
    """Features that hardly vary, with a small `eps`."""
    compare_standardized(student, reference, quiet_batch(rng), rng.uniform(1e-5, 3e-5))


@pytest.mark.situation("a feature is constant")
def test_standardize_constant_feature(student, reference, rng):
    """A constant feature among others."""
    compare_standardized(student, reference, with_constant_feature(rng), rng.uniform(0.02, 0.05))


def compare_forward(student, reference, rng, x, eps):
    arguments = x, *scale_and_shift(rng, x), eps
    assert_matches(student.batchnorm_forward(*arguments), reference.batchnorm_forward(*arguments))


@SHAPES
def test_forward(student, reference, rng, shape):
    """Features with different means and spreads, and a `gamma` and `beta` of both signs."""
    compare_forward(student, reference, rng, batch(rng, shape), rng.uniform(0.1, 0.4))


@pytest.mark.situation("the features hardly vary")
def test_forward_quiet_features(student, reference, rng):
    """Features that hardly vary, with a small `eps`."""
    compare_forward(student, reference, rng, quiet_batch(rng), rng.uniform(2e-5, 5e-5))


@pytest.mark.situation("a feature is constant")
def test_forward_constant_feature(student, reference, rng):
    """A constant feature among others."""
    compare_forward(student, reference, rng, with_constant_feature(rng), rng.uniform(0.02, 0.05))


def compare_backward(student, reference, rng, x, eps):
    arguments = batch(rng, x.shape), x, scale_and_shift(rng, x)[0], eps
    assert_matches(student.batchnorm_backward(*arguments), reference.batchnorm_backward(*arguments))


@SHAPES
def test_backward(student, reference, rng, shape):
    """An uneven `dout`, for features with different means and spreads."""
    compare_backward(student, reference, rng, batch(rng, shape), rng.uniform(0.1, 0.4))


@pytest.mark.situation("the features hardly vary")
def test_backward_quiet_features(student, reference, rng):
    """Features that hardly vary, with a small `eps`."""
    compare_backward(student, reference, rng, quiet_batch(rng), rng.uniform(2e-5, 5e-5))


@pytest.mark.situation("a feature is constant")
def test_backward_constant_feature(student, reference, rng):
    """A constant feature among others."""
    compare_backward(student, reference, rng, with_constant_feature(rng), rng.uniform(0.02, 0.05))


@pytest.mark.situation("an entry of `gamma` is 0")
def test_backward_zero_gamma(student, reference, rng):
    """A `gamma` with an entry at zero."""
    gamma = signed(rng, 0.2, 0.7, 3) * rng.permutation([0, 1, 1])
    arguments = batch(rng, (5, 3)), batch(rng, (5, 3)), gamma, rng.uniform(0.1, 0.4)
    assert_matches(student.batchnorm_backward(*arguments), reference.batchnorm_backward(*arguments))


def stored(rng, x):
    return signed(rng, 2.5, 4.0, x.shape[1]), rng.uniform(7.0, 12.0, x.shape[1])


def compare_running(student, reference, *arguments):
    assert_matches(student.update_running(*arguments), reference.update_running(*arguments))


@pytest.mark.parametrize("shape", [(2, 3), (4, 4)], ids=["wide", "square"])
def test_running(student, reference, rng, shape):
    """A batch whose statistics are far from the stored ones."""
    x = batch(rng, shape)
    compare_running(student, reference, *stored(rng, x), x, rng.uniform(0.1, 0.35))


@pytest.mark.situation("the variances are tiny")
def test_running_quiet_features(student, reference, rng):
    """Tiny variances, in the batch and in the stored statistics."""
    x = quiet_batch(rng)
    mean, var = stored(rng, x)
    compare_running(student, reference, mean * 0.01, var * 1e-5, x, rng.uniform(0.7, 0.9))


@pytest.mark.situation("`momentum` is 0 or 1")
def test_running_extremes(student, reference, rng):
    """A momentum of 1, and one of 0."""
    x = batch(rng, (2, 3))
    for momentum in (1.0, 0.0):
        compare_running(student, reference, *stored(rng, x), x, momentum)


def compare_inference(student, reference, rng, x, mean, var, eps):
    given = x, *scale_and_shift(rng, x), mean, var, eps
    assert_matches(student.batchnorm_inference(*given), reference.batchnorm_inference(*given))


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(5, id="tall"),
        pytest.param(3, id="square"),
        pytest.param(1, id="one_row", marks=pytest.mark.situation("`x` has one row")),
    ],
)
def test_inference(student, reference, rng, rows):
    """Rows that are far from the stored statistics."""
    x = batch(rng, (5, 3))[:rows]
    compare_inference(student, reference, rng, x, *stored(rng, x), rng.uniform(0.1, 0.4))


@pytest.mark.situation("a stored variance is tiny or 0")
def test_inference_quiet_features(student, reference, rng):
    """Stored variances that are tiny or zero, with a small `eps`."""
    x = quiet_batch(rng)
    mean, var = stored(rng, x)
    var *= rng.permutation([0, 1e-6, 1e-5])
    compare_inference(student, reference, rng, x, mean * 0.01, var, rng.uniform(2e-5, 5e-5))
