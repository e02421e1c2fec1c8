import numpy as np

from autograder.checks import assert_matches


def test_above_minimum(student):
    """The smallest entry becomes 0."""
    assert_matches(student.above_minimum(np.array([2.0, -1.0, 8.0])), [3.0, 0.0, 9.0])


def test_unit_range(student):
    """The entries run from 0 to 1."""
    assert_matches(student.unit_range(np.array([2.0, 3.0, 6.0])), [0.0, 0.25, 1.0])
