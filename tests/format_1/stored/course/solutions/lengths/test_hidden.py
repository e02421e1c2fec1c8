import pytest

from autograder.checks import assert_matches


@pytest.mark.parametrize("size", [3, 6])
def test_length(student, reference, rng, size):
    """The root of the sum of squares."""
    v = rng.uniform(1, 2, size)
    v[0] *= -1
    assert_matches(student.length(v), reference.length(v))


@pytest.mark.parametrize("limit", [0.5, 1.5, 20.0])
def test_clip_length(student, reference, rng, limit):
    """Only a vector that is too long changes."""
    v = rng.uniform(1, 2, 4)
    assert_matches(student.clip_length(v, limit), reference.clip_length(v, limit))
