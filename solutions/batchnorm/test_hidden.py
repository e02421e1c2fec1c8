import numpy as np
import pytest

from autograder.checks import assert_matches

SHAPES = pytest.mark.parametrize("shape", [(3, 5), (4, 4)], ids=["wide", "square"])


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
    return batch(rng, (6, 3)) * 0.005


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
    """Each feature is centred, and divided by its standard deviation plus `eps`."""
    compare_standardized(student, reference, batch(rng, shape), rng.uniform(0.1, 0.4))


def test_standardize_quiet_features(student, reference, rng):
    """Features that hardly vary are standardised too."""
    compare_standardized(student, reference, quiet_batch(rng), rng.uniform(1e-5, 3e-5))


def test_standardize_constant_feature(student, reference, rng):
    """A constant feature becomes zero."""
    compare_standardized(student, reference, with_constant_feature(rng), rng.uniform(0.02, 0.05))


def compare_forward(student, reference, rng, x, eps):
    arguments = x, *scale_and_shift(rng, x), eps
    assert_matches(student.batchnorm_forward(*arguments), reference.batchnorm_forward(*arguments))


@SHAPES
def test_forward(student, reference, rng, shape):
    """Each feature is normalised, scaled and shifted, and its statistics are returned."""
    compare_forward(student, reference, rng, batch(rng, shape), rng.uniform(0.1, 0.4))


def test_forward_quiet_features(student, reference, rng):
    """For features that hardly vary, it matters that `eps` is under the root."""
    compare_forward(student, reference, rng, quiet_batch(rng), rng.uniform(2e-5, 5e-5))


def test_forward_constant_feature(student, reference, rng):
    """A constant feature comes out as its `beta`."""
    compare_forward(student, reference, rng, with_constant_feature(rng), rng.uniform(0.02, 0.05))


def compare_backward(student, reference, rng, x, eps):
    arguments = batch(rng, x.shape), x, scale_and_shift(rng, x)[0], eps
    assert_matches(student.batchnorm_backward(*arguments), reference.batchnorm_backward(*arguments))


@SHAPES
def test_backward(student, reference, rng, shape):
    """The gradient reaches `x` directly, through the mean and through the variance."""
    compare_backward(student, reference, rng, batch(rng, shape), rng.uniform(0.1, 0.4))


def test_backward_quiet_features(student, reference, rng):
    """The gradients are right for features that hardly vary."""
    compare_backward(student, reference, rng, quiet_batch(rng), rng.uniform(2e-5, 5e-5))


def test_backward_constant_feature(student, reference, rng):
    """A constant feature has finite gradients."""
    compare_backward(student, reference, rng, with_constant_feature(rng), rng.uniform(0.02, 0.05))


def test_backward_zero_gamma(student, reference, rng):
    """A feature whose `gamma` is zero passes no gradient to `x`, but its `gamma` still gets one."""
    gamma = signed(rng, 0.2, 0.7, 3) * rng.permutation([0, 1, 1])
    arguments = batch(rng, (5, 3)), batch(rng, (5, 3)), gamma, rng.uniform(0.1, 0.4)
    assert_matches(student.batchnorm_backward(*arguments), reference.batchnorm_backward(*arguments))


def stored(rng, x):
    return signed(rng, 2.5, 4.0, x.shape[1]), rng.uniform(7.0, 12.0, x.shape[1])


def compare_running(student, reference, *arguments):
    assert_matches(student.update_running(*arguments), reference.update_running(*arguments))


@SHAPES
def test_running(student, reference, rng, shape):
    """The running statistics move towards the batch's, whose variance divides by N - 1."""
    x = batch(rng, shape)
    compare_running(student, reference, *stored(rng, x), x, rng.uniform(0.1, 0.35))


def test_running_quiet_features(student, reference, rng):
    """Small variances are stored as they are."""
    x = quiet_batch(rng)
    mean, var = stored(rng, x)
    compare_running(student, reference, mean * 0.01, var * 1e-5, x, rng.uniform(0.7, 0.9))


def test_running_extremes(student, reference, rng):
    """A momentum of 1 keeps only the batch, even of two rows, and 0 ignores it."""
    x = batch(rng, (2, 3))
    for momentum in (1.0, 0.0):
        compare_running(student, reference, *stored(rng, x), x, momentum)


def compare_inference(student, reference, rng, x, mean, var, eps):
    given = x, *scale_and_shift(rng, x), mean, var, eps
    assert_matches(student.batchnorm_inference(*given), reference.batchnorm_inference(*given))


@pytest.mark.parametrize("rows", [5, 3, 1], ids=["tall", "square", "one_row"])
def test_inference(student, reference, rng, rows):
    """Each row is normalised by the stored statistics, then scaled and shifted."""
    x = batch(rng, (5, 3))[:rows]
    compare_inference(student, reference, rng, x, *stored(rng, x), rng.uniform(0.1, 0.4))


def test_inference_quiet_features(student, reference, rng):
    """A stored variance may be tiny, or zero."""
    x = quiet_batch(rng)
    mean, var = stored(rng, x)
    var *= rng.permutation([0, 1e-6, 1e-5])
    compare_inference(student, reference, rng, x, mean * 0.01, var, rng.uniform(2e-5, 5e-5))
