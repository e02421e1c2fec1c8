import numpy as np

from autograder.checks import assert_matches


def arrays(*lists):
    return [np.array(item, dtype=float) for item in lists]


def test_shallow_example(student):
    """The statement's example."""
    arguments = arrays([[1, 0]], [[2, -1]], [0, 1], [[1], [-2]], [0.5])
    assert_matches(student.shallow_in_columns(*arguments), [[0.594065, 0.386484]])


def test_shallow_with_square_matrices(student):
    """When all the sizes are equal, a wrong axis raises no error."""
    arguments = arrays([[1, 0], [2, -1]], [[1, -1], [0, 2]], [-1, 1], [[2, 0], [-1, 1]], [0.5, -1])
    expected = [[0.626677, 0.683292], [0.495504, 0.324962]]
    assert_matches(student.shallow_in_columns(*arguments), expected)


def test_depth_example(student):
    """Logistic regression, step by step."""
    graph = {"p1": ["w1", "x1"], "p2": ["w2", "x2"], "sum": ["p1", "p2"], "y": ["sum"]}
    assert_matches(student.graph_depth(graph), 3)


def test_depth_with_a_shortcut(student):
    """A shortcut does not make a graph shallower."""
    graph = {"h1": ["x"], "h2": ["h1"], "h3": ["h2"], "y": ["x", "h3"]}
    assert_matches(student.graph_depth(graph), 4)


def test_depth_in_any_order(student):
    """The keys may come in any order, and the last need not be the deepest."""
    graph = {"y": ["h2"], "h1": ["x"], "h2": ["h1"], "side": ["x"]}
    assert_matches(student.graph_depth(graph), 3)


def test_pieces_example(student):
    """The statement's example, in which two corners cancel."""
    assert_matches(student.count_linear_pieces(*arrays([1, 2, -1], [0, -2, 1], [3, 1, -2])), 2)


def test_pieces_of_the_absolute_value(student):
    """Two units with the same corner make |x|, which bends once."""
    assert_matches(student.count_linear_pieces(*arrays([1, -1], [0, 0], [1, 1])), 2)


def test_pieces_with_idle_units(student):
    """A unit adds nothing if its `w` or its `v` is zero."""
    w, b, v = arrays([1, 0, 2, -1], [1, 3, -4, 5], [2, 1, -1, 0])
    assert_matches(student.count_linear_pieces(w, b, v), 3)


def test_pieces_far_apart_and_close_together(student):
    """Every corner counts, wherever it is."""
    w, b, v = arrays([1, 1, 1, 1], [100, 0, -1 / 1024, -2], [1, 2, -4, 3])
    assert_matches(student.count_linear_pieces(w, b, v), 5)


def test_tent(student):
    """One layer makes a tent. The formula also holds outside [0, 1]."""
    x = np.array([-0.5, 0.0, 0.25, 0.5, 0.75, 1.0, 1.5])
    assert_matches(student.sawtooth(x, 1), [0.0, 0.0, 0.5, 1.0, 0.5, 0.0, -1.0])


def test_two_teeth(student):
    """Two layers make two teeth."""
    expected = [0.0, 0.5, 1.0, 0.5, 0.0, 0.5, 1.0, 0.5, 0.0]
    assert_matches(student.sawtooth(np.linspace(0, 1, 9), 2), expected)


def test_sawtooth_example(student):
    """Three layers take 0.3 to 0.4, as in the statement."""
    assert_matches(student.sawtooth(np.array([0.1, 0.3, 0.95]), 3), [0.8, 0.4, 0.4])


def test_regions_of_one_layer(student):
    """Twelve lines in the plane."""
    assert_matches(student.deep_region_count([12], 2), 79)


def test_regions_example(student):
    """The same twelve units in three layers."""
    assert_matches(student.deep_region_count([4, 4, 4], 2), 176)


def test_regions_of_unequal_layers(student):
    """A unit that is left over makes no fold."""
    assert_matches(student.deep_region_count([10, 4], 3), 405)


def test_regions_are_exact(student):
    """A large count is right to the last digit."""
    assert_matches(student.deep_region_count([3] * 40 + [2], 1), 36472996377170786403)


def test_budget_examples(student):
    """The statement's two networks, which use up their budget exactly."""
    assert_matches(student.width_for_budget(25, 1, 1, 1), 8)
    assert_matches(student.width_for_budget(25, 1, 4, 1), 2)


def test_budget_with_some_to_spare(student):
    """Two hidden layers of width 10 need 193 parameters here, and of width 11 need 223."""
    assert_matches(student.width_for_budget(222, 4, 2, 3), 10)


def test_budget_too_small(student):
    """Even a width of 1 needs 13 parameters here."""
    assert_matches(student.width_for_budget(12, 4, 2, 3), 0)
