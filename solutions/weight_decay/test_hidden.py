import numpy as np
import pytest

from autograder.checks import assert_matches


def weights(rng, shape):
    """Away from zero, with both signs."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(0.4, 3.0, shape)


def hessian(rng, eigenvalues):
    """With about these eigenvalues, along random directions."""
    q, _ = np.linalg.qr(rng.normal(size=(len(eigenvalues),) * 2))
    h = q * (np.array(eigenvalues) * rng.uniform(0.9, 1.1, len(q))) @ q.T
    return (h + h.T) / 2


@pytest.mark.parametrize("shape", [(7,), (3, 5), (2, 3, 4)], ids=["vector", "matrix", "kernels"])
def test_penalty(student, reference, rng, shape):
    """The penalty adds up the square of every weight, whatever their shape."""
    w, alpha = weights(rng, shape), rng.uniform(0.1, 0.4)
    assert_matches(student.l2_penalty(w, alpha), reference.l2_penalty(w, alpha))


def test_penalty_strengths(student, reference, rng):
    """The penalty is in proportion to `alpha`, for small, large and zero weights."""
    w = weights(rng, (6,)) * [0, 0.01, 0.01, 0.1, 0.1, 0]
    for scale, alpha in ((1, rng.uniform(30, 90)), (500, rng.uniform(3, 5)), (1, 0.0)):
        assert_matches(student.l2_penalty(scale * w, alpha), reference.l2_penalty(scale * w, alpha))


def compare_steps(student, reference, *arguments):
    assert_matches(student.weight_decay_step(*arguments), reference.weight_decay_step(*arguments))


@pytest.mark.parametrize("shapes", [[(5,), (1,)], [(3, 4), (4,)]], ids=["one-unit", "layer"])
def test_step(student, reference, rng, shapes):
    """Weights follow the gradient and decay. Biases only follow the gradient."""
    arrays = [weights(rng, shape) for shape in shapes * 2]
    compare_steps(student, reference, *arrays, rng.uniform(0.2, 0.4), rng.uniform(0.5, 0.8))


def test_decay_alone(student, reference, rng):
    """With no gradient, the weights shrink by a constant factor and the biases stay."""
    w, b = weights(rng, (4, 2)), weights(rng, (2,))
    compare_steps(student, reference, w, b, 0 * w, 0 * b, rng.uniform(0.05, 0.1), rng.uniform(3, 5))


def test_strong_and_no_decay(student, reference, rng):
    """The same formula holds for a decay so strong that it overshoots, and for none."""
    arrays = [weights(rng, shape) for shape in [(2, 3), (3,)] * 2]
    for alpha in (rng.uniform(1.1, 1.3), 0.0):
        compare_steps(student, reference, *arrays, rng.uniform(1.2, 1.5), alpha)


def compare_solutions(student, reference, *arguments):
    assert_matches(student.l2_solution(*arguments), reference.l2_solution(*arguments))


@pytest.mark.parametrize(
    "eigenvalues", [(0.3, 4), (0.2, 1.5, 6), (0.1, 0.5, 2, 5, 9)], ids=["two", "three", "five"]
)
def test_solution(student, reference, rng, eigenvalues):
    """The solution balances the loss against the penalty, when the weights interact."""
    h, w_star = hessian(rng, eigenvalues), weights(rng, (len(eigenvalues),))
    compare_solutions(student, reference, h, w_star, rng.uniform(1.5, 2.5))


def test_flat_direction(student, reference, rng):
    """Along a direction that the loss ignores, nothing of the weights is left."""
    h, w_star = hessian(rng, (0, 0.4, 1.5, 3)), weights(rng, (4,))
    compare_solutions(student, reference, h, w_star, rng.uniform(0.4, 0.7))


def test_weak_and_no_penalty(student, reference, rng):
    """A weak penalty still matters where the loss is nearly flat. With none, nothing moves."""
    h, w_star = hessian(rng, (0.01, 0.03, 0.1)), weights(rng, (3,))
    for alpha in (rng.uniform(0.02, 0.04), 0.0):
        compare_solutions(student, reference, h, w_star, alpha)


def compare_factors(student, reference, *arguments):
    assert_matches(student.eigen_shrinkage(*arguments), reference.eigen_shrinkage(*arguments))


@pytest.mark.parametrize("eigenvalues", [(0.2, 1.5, 6), (0, 0.5, 2, 5, 9)], ids=["three", "flat"])
def test_shrinkage(student, reference, rng, eigenvalues):
    """Each eigenvalue gives one factor."""
    compare_factors(student, reference, hessian(rng, eigenvalues), rng.uniform(1.5, 2.5))


def test_shrinkage_order(student, reference, rng):
    """The factors come in ascending order, and a repeated eigenvalue is repeated."""
    low, middle, high = np.array([0.3, 2, 7]) * rng.uniform(0.8, 1.2, 3)
    compare_factors(student, reference, np.diag([middle, high, low, middle]), rng.uniform(0.4, 0.7))


def test_shrinkage_strengths(student, reference, rng):
    """The factors approach 1 as the penalty fades."""
    h = hessian(rng, (0.01, 0.08))
    for alpha in (rng.uniform(0.02, 0.04), 0.0):
        compare_factors(student, reference, h, alpha)
