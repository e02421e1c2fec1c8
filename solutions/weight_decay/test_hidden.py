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


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param((4,), id="vector"),
        pytest.param(
            (3, 2),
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
    assert_matches(student.l2_penalty(w, alpha), reference.l2_penalty(w, alpha))


def test_penalty_strengths(student, reference, rng):
    """Small, large and zero weights, with `alpha` from 0 to 90."""
    w = weights(rng, (6,)) * [0, 0.01, 0.01, 0.1, 0.1, 0]
    for scale, alpha in ((1, rng.uniform(30, 90)), (500, rng.uniform(3, 5)), (1, 0.0)):
        assert_matches(student.l2_penalty(scale * w, alpha), reference.l2_penalty(scale * w, alpha))


def compare_steps(student, reference, *arguments):
    assert_matches(student.weight_decay_step(*arguments), reference.weight_decay_step(*arguments))


@pytest.mark.parametrize("shapes", [[(3,), (1,)], [(3, 2), (2,)]], ids=["one-unit", "layer"])
def test_step(student, reference, rng, shapes):
    """One step for the weights and biases of a unit, or of a layer."""
    arrays = [weights(rng, shape) for shape in shapes * 2]
    compare_steps(student, reference, *arrays, rng.uniform(0.2, 0.4), rng.uniform(0.5, 0.8))


def test_decay_alone(student, reference, rng):
    """A step in which the loss's gradients are zero."""
    w, b = weights(rng, (4, 2)), weights(rng, (2,))
    compare_steps(student, reference, w, b, 0 * w, 0 * b, rng.uniform(0.05, 0.1), rng.uniform(3, 5))


def test_strong_and_no_decay(student, reference, rng):
    """A step with a decay so strong that it overshoots, and one with none."""
    arrays = [weights(rng, shape) for shape in [(2, 3), (3,)] * 2]
    for alpha in (rng.uniform(1.1, 1.3), 0.0):
        compare_steps(student, reference, *arrays, rng.uniform(1.2, 1.5), alpha)


def compare_solutions(student, reference, *arguments):
    assert_matches(student.l2_solution(*arguments), reference.l2_solution(*arguments))


@pytest.mark.parametrize(
    "eigenvalues", [(0.3, 4), (0.2, 1.5, 6), (0.1, 0.5, 2, 5, 9)], ids=["two", "three", "five"]
)
def test_solution(student, reference, rng, eigenvalues):
    """Weights that interact, so that H is not diagonal."""
    h, w_star = hessian(rng, eigenvalues), weights(rng, (len(eigenvalues),))
    compare_solutions(student, reference, h, w_star, rng.uniform(1.5, 2.5))


@pytest.mark.situation("`h` has an eigenvalue of 0")
def test_flat_direction(student, reference, rng):
    """A loss that ignores one direction."""
    h, w_star = hessian(rng, (0, 0.4, 1.5, 3)), weights(rng, (4,))
    compare_solutions(student, reference, h, w_star, rng.uniform(0.4, 0.7))


def test_weak_and_no_penalty(student, reference, rng):
    """A nearly flat loss, with a weak penalty and with none."""
    h, w_star = hessian(rng, (0.01, 0.03, 0.1)), weights(rng, (3,))
    for alpha in (rng.uniform(0.02, 0.04), 0.0):
        compare_solutions(student, reference, h, w_star, alpha)


def compare_factors(student, reference, *arguments):
    assert_matches(student.eigen_shrinkage(*arguments), reference.eigen_shrinkage(*arguments))


@pytest.mark.parametrize(
    "eigenvalues",
    [
        pytest.param((0.2, 1.5, 6), id="three"),
        pytest.param(
            (0, 0.5, 2, 9), id="flat", marks=pytest.mark.situation("`h` has an eigenvalue of 0")
        ),
    ],
)
def test_shrinkage(student, reference, rng, eigenvalues):
    """A matrix that is not diagonal."""
    compare_factors(student, reference, hessian(rng, eigenvalues), rng.uniform(1.5, 2.5))


@pytest.mark.parametrize(
    "order",
    [
        pytest.param([1, 2, 0], id="shuffled"),
        pytest.param(
            [1, 2, 0, 1], id="repeated", marks=pytest.mark.situation("an eigenvalue is repeated")
        ),
    ],
)
def test_shrinkage_order(student, reference, rng, order):
    """A diagonal matrix whose entries are out of order."""
    values = np.array([0.3, 2, 7]) * rng.uniform(0.8, 1.2, 3)
    compare_factors(student, reference, np.diag(values[order]), rng.uniform(0.4, 0.7))


def test_shrinkage_strengths(student, reference, rng):
    """Small eigenvalues, with a weak penalty and with none."""
    h = hessian(rng, (0.01, 0.08))
    for alpha in (rng.uniform(0.02, 0.04), 0.0):
        compare_factors(student, reference, h, alpha)
