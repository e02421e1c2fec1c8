from itertools import pairwise

import numpy as np
import pytest

from autograder.checks import assert_matches


def mixed(rng, shape, low, high):
    """Away from zero, with both signs."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return signs * rng.uniform(low, high, shape)


@pytest.mark.parametrize(
    "sizes",
    [(3, 4, 2, 5), (3, 3, 3, 3), (4, 2, 1, 6), (2, 5, 3, 1)],
    ids=["all-different", "square", "one-output", "one-example"],
)
def test_shallow(student, reference, rng, sizes):
    """Each column of `x` is an example, and gives a column of outputs."""
    d, h, k, n = sizes
    arguments = [mixed(rng, shape, 0.3, 1.3) for shape in ((d, n), (d, h), (h,), (h, k), (k,))]
    assert_matches(student.shallow_in_columns(*arguments), reference.shallow_in_columns(*arguments))


# Each letter is a name. The order of the keys is part of each case.
GRAPHS = {
    "shortcuts": {"a": "xw", "b": "a", "c": "xb", "d": "acx", "e": "xda", "f": "ex"},
    "any-order": {"c": "ba", "e": "dx", "a": "x", "d": "ycf", "b": "aa", "f": "y"},
    "several-outputs": {"p": "x", "a": "xy", "b": "xy", "c": "ab", "d": "ba", "e": "cd", "q": "p"},
    "one-layer": {"a": "xy", "b": "yzw", "c": "x"},
}


@pytest.mark.parametrize("plan", GRAPHS.values(), ids=list(GRAPHS))
def test_graph_depth(student, reference, rng, plan):
    """The depth is the number of operations on the longest path."""
    letters = sorted(set(plan).union(*plan.values()))
    names = {letter: f"n{at}" for letter, at in zip(letters, rng.permutation(99), strict=False)}
    graph = {names[key]: [names[letter] for letter in reads] for key, reads in plan.items()}
    assert_matches(student.graph_depth(graph), reference.graph_depth(graph))


def test_long_chain(student, reference, rng):
    """A chain that is listed from its output back to its input."""
    graph = {f"h{at + 1}": [f"h{at}", "w"] for at in reversed(range(rng.integers(9, 16)))}
    assert_matches(student.graph_depth(graph), reference.graph_depth(graph))


# Each unit as (corner, w, v). Where w is zero, the first number gives the bias.
UNITS = {
    "all-bend": [(-2, 1, 1), (0, -2, 0.5), (0.5, 4, -0.25), (2, 0.5, 2), (3, -1, -1), (64, 2, 3)],
    "close-corners": [(1, 1, 2), (1 + 2**-10, 2, -1), (1 + 2**-9, -1, 0.25), (-3, 0.5, 0.125)],
    "idle-units": [(1, 0, 2), (-2, 2, 1), (0, 0, 1), (3, -1, 0), (-1, 0, -3), (0.5, -4, 2)],
    "shared-corners": [(1, 2, 1), (1, -2, 1), (-2, 1, 3), (-2, 4, -3), (-2, -4, 1), (3, 1, 1)],
    "cancelling": [(1, 2, 1), (1, -1, -2), (-2, 1, 3), (-2, 4, -1), (-2, 0.5, 2), (4, 2, -1)],
}


@pytest.mark.parametrize("units", UNITS.values(), ids=list(UNITS))
def test_pieces(student, reference, rng, units):
    """There is one more piece than there are places where the slope changes."""
    corner, w, v = rng.permutation(np.array(units, dtype=float)).T
    # Shifting by quarters and scaling by a power of two keep all the arithmetic exact.
    b = np.where(w == 0, corner, -w * (corner + rng.choice([-1.75, -0.25, 0.75, 1.25])))
    arguments = (w, b, v * rng.choice([-2, -0.5, 0.5, 2]))
    assert_matches(
        student.count_linear_pieces(*arguments), reference.count_linear_pieces(*arguments)
    )


def across_the_unit_interval(rng, count):
    """One in each of `count` equal parts, and exact in single precision."""
    return np.round((np.arange(count) + rng.uniform(0.1, 0.9, count)) / count * 4096) / 4096


@pytest.mark.parametrize(
    ("k", "shape"), [(1, (8,)), (3, (12,)), (6, (3, 5))], ids=["tent", "three", "six"]
)
def test_sawtooth(student, reference, rng, k, shape):
    """The tent is applied `k` times to every entry."""
    x = across_the_unit_interval(rng, np.prod(shape)).reshape(shape)
    assert_matches(student.sawtooth(x, k), reference.sawtooth(x, k))


def test_sawtooth_edges(student, reference, rng):
    """The formula holds at the corners and outside [0, 1]. With no layers, nothing changes."""
    x = np.append(3 * across_the_unit_interval(rng, 6) - 1, [0, 0.5, 1])
    for k in (1, 2, 0):
        assert_matches(student.sawtooth(x, k), reference.sawtooth(x, k))


def compare_regions(student, reference, widths, d):
    widths = [int(width) for width in widths]
    assert_matches(student.deep_region_count(widths, d), reference.deep_region_count(widths, d))


def test_regions_of_one_layer(student, reference, rng):
    """One hidden layer gives the sum alone, even when it is only as wide as the input."""
    compare_regions(student, reference, [rng.integers(9, 20)], 3)
    compare_regions(student, reference, [4], 4)


@pytest.mark.parametrize(
    ("d", "remainders"),
    [(1, (0, 0, 0)), (2, (0, 1)), (3, (2, 0, 1, 1))],
    ids=["line", "plane", "space"],
)
def test_regions_of_deep_networks(student, reference, rng, d, remainders):
    """Each layer but the last multiplies the count, by whole folds of each input."""
    folds = 3 + rng.permutation(6)[: len(remainders)]
    compare_regions(student, reference, d * folds + remainders, d)


def test_regions_are_exact(student, reference, rng):
    """The count is exact, even when it is too large for a float to hold."""
    # Every factor is odd, so no float of this size can equal the count by luck.
    compare_regions(student, reference, [*4 * rng.choice([9, 11, 13], 5), 15], 4)


def cost(n_in, depth, width, n_out):
    return sum(m * n + n for m, n in pairwise([n_in, *[width] * depth, n_out]))


def compare_widths(student, reference, *arguments):
    assert_matches(student.width_for_budget(*arguments), reference.width_for_budget(*arguments))


@pytest.mark.parametrize(
    ("depth", "span"), [(1, (60, 90)), (2, (25, 40)), (6, (10, 20))], ids=["shallow", "two", "deep"]
)
def test_budget(student, reference, rng, depth, span):
    """A budget that a width uses up exactly allows that width. One parameter less does not."""
    n_in, width, n_out = map(int, rng.integers(*zip((5, 9), span, (2, 5), strict=True)))
    budget = cost(n_in, depth, width, n_out)
    for spare in (0, -1, depth):
        compare_widths(student, reference, budget + spare, n_in, depth, n_out)


def test_small_budget(student, reference, rng):
    """A budget too small for a width of 1 gives 0."""
    n_in, n_out = int(rng.integers(2, 5)), int(rng.integers(6, 9))
    least = cost(n_in, 3, 1, n_out)
    for budget in (least - 1, least, 3):
        compare_widths(student, reference, budget, n_in, 3, n_out)
