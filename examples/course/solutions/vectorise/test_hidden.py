import pytest

from autograder.checks import assert_matches

COUNTS = pytest.mark.parametrize("count", [5, 7], ids=["square", "oblong"])


@COUNTS
def test_distances(student, reference, rng, count):
    """The distance of each pair."""
    a, b = rng.normal(size=(5, 3)), rng.normal(size=(count, 3))
    assert_matches(student.distances(a, b), reference.distances(a, b))


@COUNTS
def test_nearest(student, rng, count):
    """Each query finds its nearest point."""
    points, chosen = rng.normal(size=(count, 4)), rng.integers(count, size=5)
    assert_matches(student.nearest(points[chosen] + rng.normal(0, 0.001, (5, 4)), points), chosen)


@pytest.mark.parametrize("width", [2, 5])
def test_moving_mean(student, reference, rng, width):
    """The means of a short vector."""
    x = rng.normal(size=9)
    assert_matches(student.moving_mean(x, width), reference.moving_mean(x, width))


def test_wide_window(student, reference, rng):
    """A wide window takes no longer."""
    x = rng.uniform(1, 2, 100_000)
    assert_matches(student.moving_mean(x, 50_000), reference.moving_mean(x, 50_000))
