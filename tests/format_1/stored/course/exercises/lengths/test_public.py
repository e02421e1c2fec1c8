import numpy as np

from autograder.checks import assert_matches


def test_length(student):
    """The length of (3, -4)."""
    assert_matches(student.length(np.array([3.0, -4.0])), 5.0)


def test_clip_length(student):
    """A long vector is shortened."""
    assert_matches(student.clip_length(np.array([6.0, 8.0]), 5.0), [3.0, 4.0])
