import numpy as np
import pytest

from autograder.checks import assert_matches


@pytest.mark.parametrize("low", [-4.0, 2.0])
def test_above_minimum(student, reference, rng, low):
    """Every entry loses the minimum."""
    x = rng.uniform(low, low + 2, 5)
    assert_matches(student.above_minimum(x), reference.above_minimum(x))


@pytest.mark.parametrize("size", [4, 7])
def test_unit_range(student, reference, rng, size):
    """The smallest entry becomes 0, and the largest 1."""
    x = rng.uniform(3, 9, size)
    assert_matches(student.unit_range(x), reference.unit_range(x))


@pytest.mark.void("the statement did not say what equal entries become")
def test_equal_entries(student):
    """Equal entries all become 0."""
    assert_matches(student.unit_range(np.full(3, 2.0)), [0.0, 0.0, 0.0])
