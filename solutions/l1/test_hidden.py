import numpy as np
import pytest

from autograder.checks import assert_matches


def mixed_signs(rng, shape):
    """Both signs are certain to occur."""
    return rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)


def weights(rng, shape):
    return mixed_signs(rng, shape) * rng.uniform(0.2, 3.0, shape)


def curvatures(rng, shape):
    """Well away from 1, on both sides."""
    return rng.uniform(1.5, 4.0, shape) ** mixed_signs(rng, shape)


@pytest.mark.parametrize("shape", [(7,), (3, 5), (2, 3, 4)], ids=["vector", "matrix", "kernels"])
def test_penalty(student, reference, rng, shape):
    """The penalty adds up the size of every weight, whatever their shape."""
    w, alpha = weights(rng, shape), rng.uniform(0.1, 0.4)
    assert_matches(student.l1_penalty(w, alpha), reference.l1_penalty(w, alpha))


def test_penalty_strengths(student, reference, rng):
    """The penalty is in proportion to `alpha`, for small, large and zero weights."""
    w = weights(rng, (6,)) * [0, 0.01, 0.01, 0.1, 0.1, 0]
    for scale, alpha in ((1, rng.uniform(30, 90)), (500, rng.uniform(2, 5)), (1, 0.0)):
        assert_matches(student.l1_penalty(scale * w, alpha), reference.l1_penalty(scale * w, alpha))


@pytest.mark.parametrize("shape", [(7,), (3, 5)], ids=["vector", "matrix"])
def test_gradient(student, reference, rng, shape):
    """The penalty adds a push of constant size to the loss's gradient."""
    w, grad, alpha = weights(rng, shape), weights(rng, shape), rng.uniform(0.1, 0.4)
    assert_matches(student.l1_gradient(w, grad, alpha), reference.l1_gradient(w, grad, alpha))


def test_gradient_at_zero(student, reference, rng):
    """A weight at zero gets no push, and a tiny one gets the full push."""
    w = weights(rng, (8,)) * [0, 1, 1e-9, 0, 1e-3, 1, 1e-6, 0]
    grad = weights(rng, (8,))
    for alpha in (rng.uniform(2, 5), 0.0):
        assert_matches(student.l1_gradient(w, grad, alpha), reference.l1_gradient(w, grad, alpha))


def compare_thresholds(student, reference, w_star, h_diag, alpha):
    assert_matches(
        student.soft_threshold(w_star, h_diag, alpha),
        reference.soft_threshold(w_star, h_diag, alpha),
    )


def test_large_weights_shrink(student, reference, rng):
    """Weights beyond the threshold move towards zero by `alpha` / H_ii."""
    h_diag, alpha = curvatures(rng, (10,)), rng.uniform(0.3, 0.7)
    w_star = mixed_signs(rng, (10,)) * rng.uniform(3.0, 6.0, 10)
    compare_thresholds(student, reference, w_star, h_diag, alpha)


def test_small_weights_vanish(student, reference, rng):
    """Weights within the threshold become zero, and those just beyond it do not."""
    h_diag, alpha = curvatures(rng, (12,)), rng.uniform(1.5, 3.0)
    multiples = np.array([0.1, 0.6, 0.97, 1.03, 1.4, 2.0])
    w_star = np.concatenate([multiples, -multiples]) * alpha / h_diag
    compare_thresholds(student, reference, w_star, h_diag, alpha)


def test_zeros(student, reference, rng):
    """A weight at zero stays there, with a penalty or without one."""
    w_star, h_diag = weights(rng, (6,)) * [1, 0, 1, 1, 0, 1], curvatures(rng, (6,))
    for alpha in (0.0, rng.uniform(0.02, 0.04)):
        compare_thresholds(student, reference, w_star, h_diag, alpha)


def test_own_thresholds(student, reference, rng):
    """Of weights that start equal, those with more curvature keep more."""
    w_star = rng.uniform(0.9, 1.1) * np.array([1.0, 1.0, 1.0, -1.0, -1.0])
    h_diag = rng.uniform(0.9, 1.1, 5) * [0.02, 2.0, 40.0, 0.2, 5.0]
    compare_thresholds(student, reference, w_star, h_diag, rng.uniform(0.5, 0.7))
