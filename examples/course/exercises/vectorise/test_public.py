import numpy as np

from autograder.checks import assert_matches


def test_distances(student, reference, rng):
    """Two points and three points."""
    a, b = rng.integers(5, size=(2, 2)) + 0.5, rng.integers(5, size=(3, 2)) + 0.0
    assert_matches(student.distances(a, b), reference.distances(a, b))


def test_nearest(student):
    """Two queries among three points."""
    points = np.array([[0.0, 0.0], [5.0, 5.0], [9.0, 0.0]])
    assert_matches(student.nearest(np.array([[8.0, 1.0], [1.0, 1.0]]), points), [2, 0])


def test_moving_mean(student):
    """The example in the text."""
    assert_matches(student.moving_mean(np.array([1.0, 2.0, 6.0, 4.0]), 2), [1.5, 4.0, 5.0])


def test_wide_window(student):
    """A wide window takes no longer."""
    x = np.arange(100_000.0)
    assert_matches(student.moving_mean(x, 50_001), x[25_000:-25_000])
