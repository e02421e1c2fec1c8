import numpy as np
import pytest

from autograder.checks import assert_matches


def arrays(*lists):
    return [np.array(item, dtype=float) for item in lists]


def test_shallow_example(student):
    """The statement's example."""
    arguments = arrays([[1, 0]], [[2, -1]], [0, 1], [[1], [-2]], [0.5])
    assert_matches(student.shallow_in_columns(*arguments), [[0.594065, 0.386484]])


def test_shallow_with_square_matrices(student):
    """A network in which all the sizes are equal."""
    arguments = arrays([[1, 0], [2, -1]], [[1, -1], [0, 2]], [-1, 1], [[2, 0], [-1, 1]], [0.5, -1])
    expected = [[0.626677, 0.683292], [0.495504, 0.324962]]
    assert_matches(student.shallow_in_columns(*arguments), expected)


def test_depth_example(student):
    """Logistic regression, step by step."""
    graph = {"p1": ["w1", "x1"], "p2": ["w2", "x2"], "sum": ["p1", "p2"], "y": ["sum"]}
    assert_matches(student.graph_depth(graph), 3)


def test_depth_with_a_shortcut(student):
    """A chain with a shortcut from its input to its output."""
    graph = {"h1": ["x"], "h2": ["h1"], "h3": ["h2"], "y": ["x", "h3"]}
    assert_matches(student.graph_depth(graph), 4)


def test_depth_in_any_order(student):
    """Keys in no particular order, of which the last is not the deepest."""
    graph = {"y": ["h2"], "h1": ["x"], "h2": ["h1"], "side": ["x"]}
    assert_matches(student.graph_depth(graph), 3)


@pytest.mark.situation("units share a corner")
@pytest.mark.weight(0.5)
def test_pieces_example(student):
    """The statement's example, in which two corners cancel."""
    assert_matches(student.count_linear_pieces(*arrays([1, 2, -1], [0, -2, 1], [3, 1, -2])), 2)


@pytest.mark.situation("units share a corner")
@pytest.mark.weight(0.5)
def test_pieces_of_the_absolute_value(student):
    """Two units with the same corner, which make the absolute value."""
    assert_matches(student.count_linear_pieces(*arrays([1, -1], [0, 0], [1, 1])), 2)


@pytest.mark.situation("a unit's `w` or `v` is 0")
def test_pieces_with_idle_units(student):
    """One unit whose `w` is zero, and one whose `v` is."""
    w, b, v = arrays([1, 0, 2, -1], [1, 3, -4, 5], [2, 1, -1, 0])
    assert_matches(student.count_linear_pieces(w, b, v), 3)


def test_pieces_far_apart_and_close_together(student):
    """Corners that are far apart, and corners that are close together."""
    w, b, v = arrays([1, 1, 1, 1], [100, 0, -1 / 1024, -2], [1, 2, -4, 3])
    assert_matches(student.count_linear_pieces(w, b, v), 5)


@pytest.mark.situation("an input lies outside [0, 1]")
def test_tent(student):
    """One layer, on inputs from −0.5 to 1.5."""
    x = np.array([-0.5, 0.0, 0.25, 0.5, 0.75, 1.0, 1.5])
    assert_matches(student.sawtooth(x, 1), [0.0, 0.0, 0.5, 1.0, 0.5, 0.0, -1.0])


def test_two_teeth(student):
    """Two layers, on inputs across [0, 1]."""
    expected = [0.0, 0.5, 1.0, 0.5, 0.0, 0.5, 1.0, 0.5, 0.0]
    assert_matches(student.sawtooth(np.linspace(0, 1, 9), 2), expected)


def test_sawtooth_example(student):
    """Three layers, on the statement's input and two more."""
    assert_matches(student.sawtooth(np.array([0.1, 0.3, 0.95]), 3), [0.8, 0.4, 0.4])


def test_regions_of_one_layer(student):
    """Twelve lines in the plane."""
    assert_matches(student.deep_region_count([12], 2), 79)


def test_regions_example(student):
    """The same twelve units in three layers."""
    assert_matches(student.deep_region_count([4, 4, 4], 2), 176)


def test_regions_of_unequal_layers(student):
    """A layer whose width is not a multiple of `d`."""
    assert_matches(student.deep_region_count([10, 4], 3), 405)


@pytest.mark.situation("the count is too large for a float to hold exactly")
def test_regions_are_exact(student):
    """A count of 20 digits."""
    assert_matches(student.deep_region_count([3] * 40 + [2], 1), 36472996377170786403)


def test_budget_examples(student):
    """The statement's two networks, which use up their budget exactly."""
    assert_matches(student.width_for_budget(25, 1, 1, 1), 8)
    assert_matches(student.width_for_budget(25, 1, 4, 1), 2)


def test_budget_with_some_to_spare(student):
    """A budget of 222, where a width of 10 needs 193 parameters and one of 11 needs 223."""
    assert_matches(student.width_for_budget(222, 4, 2, 3), 10)


@pytest.mark.situation("the budget is too small for a width of 1")
def test_budget_too_small(student):
    """A budget of 12, where a width of 1 needs 13 parameters."""
    assert_matches(student.width_for_budget(12, 4, 2, 3), 0)
