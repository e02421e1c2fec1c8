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
    [
        pytest.param((3, 4, 2, 5), id="all-different"),
        pytest.param((3, 3, 3, 3), id="square"),
        pytest.param(
            (4, 2, 1, 3), id="one-output", marks=pytest.mark.situation("there is one output")
        ),
        pytest.param(
            (2, 4, 3, 1), id="one-example", marks=pytest.mark.situation("there is one example")
        ),
    ],
)
def test_shallow(student, reference, rng, sizes):
    """Examples in columns, with weights and biases of both signs."""
    d, h, k, n = sizes
    arguments = [mixed(rng, shape, 0.3, 1.3) for shape in ((d, n), (d, h), (h,), (h, k), (k,))]
    assert_matches(student.shallow_in_columns(*arguments), reference.shallow_in_columns(*arguments))


# Each letter is a name. The order of the keys is part of each case.
GRAPHS = [
    pytest.param(
        {"a": "xw", "g": "x", "b": "a", "c": "xb", "d": "acg", "e": "xda", "f": "ex"},
        id="shortcuts",
        marks=pytest.mark.weight(2),
    ),
    pytest.param(
        {"c": "ba", "e": "dx", "a": "x", "d": "ycf", "b": "aa", "f": "y"},
        id="any-order",
        marks=[
            pytest.mark.situation("an operation is listed before one that it reads"),
            pytest.mark.weight(0.5),
        ],
    ),
    pytest.param(
        {"p": "x", "a": "xy", "b": "xy", "c": "ab", "d": "ba", "e": "cd", "q": "p"},
        id="several-outputs",
        marks=[pytest.mark.situation("there are several outputs"), pytest.mark.weight(0.75)],
    ),
    pytest.param(
        {"a": "xy", "b": "yzw", "c": "x"},
        id="one-layer",
        marks=[pytest.mark.situation("there are several outputs"), pytest.mark.weight(0.25)],
    ),
]


@pytest.mark.parametrize("plan", GRAPHS)
def test_graph_depth(student, reference, rng, plan):
    """The depth of a small graph."""
    letters = sorted(set(plan).union(*plan.values()))
    names = {letter: f"n{at}" for letter, at in zip(letters, rng.permutation(99), strict=False)}
    graph = {names[key]: [names[letter] for letter in reads] for key, reads in plan.items()}
    assert_matches(student.graph_depth(graph), reference.graph_depth(graph))


@pytest.mark.situation("an operation is listed before one that it reads")
@pytest.mark.weight(0.5)
def test_long_chain(student, reference, rng):
    """A chain that is listed from its output back to its input."""
    graph = {f"h{at + 1}": [f"h{at}", "w"] for at in reversed(range(rng.integers(9, 16)))}
    assert_matches(student.graph_depth(graph), reference.graph_depth(graph))


# Each unit as (corner, w, v). Where w is zero, the first number gives the bias.
UNITS = [
    pytest.param(
        [(-2, 1, 1), (0, -2, 0.5), (0.5, 4, -0.25), (2, 0.5, 2), (3, -1, -1), (64, 2, 3)],
        id="all-bend",
    ),
    pytest.param(
        [(1, 1, 2), (1 + 2**-10, 2, -1), (1 + 2**-9, -1, 0.25), (-3, 0.5, 0.125)],
        id="close-corners",
        marks=[
            pytest.mark.situation("two corners are very close together"),
            pytest.mark.weight(0.5),
        ],
    ),
    pytest.param(
        [(1, 0, 2), (-2, 2, 1), (0, 0, 1), (3, -1, 0), (-1, 0, -3), (0.5, -4, 2)],
        id="idle-units",
        marks=pytest.mark.situation("a unit's `w` or `v` is 0"),
    ),
    pytest.param(
        [(1, 2, 1), (1, -2, 1), (-2, 1, 3), (-2, 4, -3), (-2, -4, 1), (3, 1, 1)],
        id="shared-corners",
        marks=pytest.mark.situation("units share a corner"),
    ),
    pytest.param(
        [(1, 2, 1), (1, -1, -2), (-2, 1, 3), (-2, 4, -1), (-2, 0.5, 2), (4, 2, -1)],
        id="cancelling",
        marks=pytest.mark.situation("changes of slope cancel at a corner"),
    ),
]


@pytest.mark.parametrize("units", UNITS)
def test_pieces(student, reference, rng, units):
    """A layer of a few units, with weights of both signs."""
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
    ("k", "shape"), [(1, (4,)), (3, (8,)), (6, (2, 3))], ids=["tent", "three", "six"]
)
def test_sawtooth(student, reference, rng, k, shape):
    """Inputs across [0, 1], through one, three or six tents."""
    x = across_the_unit_interval(rng, np.prod(shape)).reshape(shape)
    assert_matches(student.sawtooth(x, k), reference.sawtooth(x, k))


@pytest.mark.parametrize(
    ("layers", "inputs"),
    [
        pytest.param(
            (1, 2),
            [0, 0.5, 1],
            id="corners",
            marks=pytest.mark.situation("an input is 0, 1/2 or 1"),
        ),
        pytest.param(
            (1, 2),
            [-0.75, -0.125, 1.25, 1.875],
            id="outside",
            marks=pytest.mark.situation("an input lies outside [0, 1]"),
        ),
        pytest.param(
            (0,),
            [-0.75, 0.25, 0.625, 1.25],
            id="no-layers",
            marks=[pytest.mark.situation("`k` is 0"), pytest.mark.weight(0.25)],
        ),
    ],
)
def test_sawtooth_edges(student, reference, layers, inputs):
    """Inputs at the tent's corners or outside [0, 1], and a network with no layers."""
    x = np.array(inputs)
    for k in layers:
        assert_matches(student.sawtooth(x, k), reference.sawtooth(x, k))


def compare_regions(student, reference, widths, d):
    widths = [int(width) for width in widths]
    assert_matches(student.deep_region_count(widths, d), reference.deep_region_count(widths, d))


@pytest.mark.situation("there is one hidden layer")
def test_regions_of_one_layer(student, reference, rng):
    """One hidden layer, which is wider than the input or just as wide."""
    compare_regions(student, reference, [rng.integers(9, 20)], 3)
    compare_regions(student, reference, [4], 4)


@pytest.mark.parametrize(
    ("d", "remainders"),
    [(1, (0, 0, 0)), (2, (0, 1)), (3, (2, 0, 1, 1))],
    ids=["line", "plane", "space"],
)
def test_regions_of_deep_networks(student, reference, rng, d, remainders):
    """Several hidden layers, on one, two or three inputs."""
    folds = 3 + rng.permutation(6)[: len(remainders)]
    compare_regions(student, reference, d * folds + remainders, d)


@pytest.mark.situation("the count is too large for a float to hold exactly")
def test_regions_are_exact(student, reference, rng):
    """A count of more than 20 digits."""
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
    """Budgets a little above what a width needs, and one parameter below it."""
    n_in, width, n_out = map(int, rng.integers(*zip((5, 9), span, (2, 5), strict=True)))
    budget = cost(n_in, depth, width, n_out)
    for spare in (-1, depth):
        compare_widths(student, reference, budget + spare, n_in, depth, n_out)


@pytest.mark.situation("a width uses up the budget exactly")
def test_exact_budget(student, reference, rng):
    """Budgets that a width uses up exactly."""
    n_in, n_out = int(rng.integers(2, 5)), int(rng.integers(6, 9))
    for depth, width in ((1, int(rng.integers(20, 40))), (2, int(rng.integers(9, 20))), (3, 1)):
        compare_widths(student, reference, cost(n_in, depth, width, n_out), n_in, depth, n_out)


@pytest.mark.situation("the budget is too small for a width of 1")
@pytest.mark.weight(0.25)
def test_small_budget(student, reference, rng):
    """Budgets that are too small for a width of 1."""
    n_in, n_out = int(rng.integers(2, 5)), int(rng.integers(6, 9))
    for budget in (cost(n_in, 3, 1, n_out) - 1, 3):
        compare_widths(student, reference, budget, n_in, 3, n_out)
