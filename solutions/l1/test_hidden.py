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


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param((4,), id="vector"),
        pytest.param(
            (2, 3),
            id="matrix",
            marks=[pytest.mark.situation("`w` has more than one axis"), pytest.mark.weight(0.5)],
        ),
        pytest.param(
            (2, 3, 2),
            id="kernels",
            marks=[pytest.mark.situation("`w` has more than one axis"), pytest.mark.weight(0.5)],
        ),
    ],
)
def test_penalty(student, reference, rng, shape):
    """Weights of both signs."""
    w, alpha = weights(rng, shape), rng.uniform(0.1, 0.4)
    assert_matches(student.l1_penalty(w, alpha), reference.l1_penalty(w, alpha))


def test_penalty_strengths(student, reference, rng):
    """Small, large and zero weights, with `alpha` from 0 to 90."""
    w = rng.uniform(1, 3, 5) * [0, 0.01, -0.01, -0.1, 0.01]
    for scale, alpha in ((1, rng.uniform(30, 90)), (500, rng.uniform(2, 5)), (1, 0.0)):
        assert_matches(student.l1_penalty(scale * w, alpha), reference.l1_penalty(scale * w, alpha))


def compare_gradients(student, reference, rng, w, *alphas):
    for alpha in alphas:
        given = w, weights(rng, w.shape), alpha
        assert_matches(student.l1_gradient(*given), reference.l1_gradient(*given))


def test_gradient(student, reference, rng):
    """Weights of both signs, with a penalty and without one."""
    compare_gradients(student, reference, rng, weights(rng, (4,)), rng.uniform(0.1, 0.4), 0.0)


@pytest.mark.situation("`w` is a matrix")
def test_gradient_of_a_matrix(student, reference, rng):
    """A matrix of weights."""
    compare_gradients(student, reference, rng, weights(rng, (2, 3)), rng.uniform(0.1, 0.4))


@pytest.mark.situation("a weight is exactly 0")
def test_gradient_at_zero(student, reference, rng):
    """Weights of both signs, and one at zero."""
    w = rng.permutation([1, 0, -1]) * rng.uniform(0.2, 3.0, 3)
    compare_gradients(student, reference, rng, w, rng.uniform(2, 5))


@pytest.mark.situation("a weight is tiny, but not 0")
def test_gradient_near_zero(student, reference, rng):
    """Weights as small as a billionth."""
    w = rng.uniform(0.2, 3.0, 4) * [1e-9, -1e-9, 1e-3, -1e-6]
    compare_gradients(student, reference, rng, w, rng.uniform(2, 5))


def compare_thresholds(student, reference, w_star, h_diag, alpha):
    assert_matches(
        student.soft_threshold(w_star, h_diag, alpha),
        reference.soft_threshold(w_star, h_diag, alpha),
    )


def test_large_weights_shrink(student, reference, rng):
    """Weights of both signs, all beyond their thresholds."""
    h_diag, alpha = curvatures(rng, (4,)), rng.uniform(0.3, 0.7)
    w_star = mixed_signs(rng, (4,)) * rng.uniform(3.0, 6.0, 4)
    compare_thresholds(student, reference, w_star, h_diag, alpha)


def test_small_weights_vanish(student, reference, rng):
    """Weights of both signs, within their thresholds and just beyond them."""
    h_diag, alpha = curvatures(rng, (6,)), rng.uniform(1.5, 3.0)
    multiples = np.array([0.3, 0.97, 1.03])
    w_star = np.concatenate([multiples, -multiples]) * alpha / h_diag
    compare_thresholds(student, reference, w_star, h_diag, alpha)


@pytest.mark.situation("a weight is exactly 0")
def test_zeros(student, reference, rng):
    """Weights of both signs and one at zero, with a penalty and without one."""
    w_star, h_diag = rng.uniform(0.2, 3.0, 3) * [1, 0, -1], curvatures(rng, (3,))
    for alpha in (0.0, rng.uniform(0.02, 0.04)):
        compare_thresholds(student, reference, w_star, h_diag, alpha)


def test_own_thresholds(student, reference, rng):
    """Weights of one size and very different curvatures, with a penalty and without one."""
    w_star = rng.uniform(0.9, 1.1) * np.array([1.0, 1.0, 1.0, -1.0, -1.0])
    h_diag = rng.uniform(0.9, 1.1, 5) * [0.02, 2.0, 40.0, 0.2, 5.0]
    for alpha in (rng.uniform(0.5, 0.7), 0.0):
        compare_thresholds(student, reference, w_star, h_diag, alpha)
