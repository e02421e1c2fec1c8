"""Each known mistake as another student might write it."""

import math
from functools import reduce
from itertools import pairwise

import numpy as np

from autograder.checks import mistake


def logistic(z):
    return 0.5 + 0.5 * np.tanh(z / 2)


def levels(graph, rule, start=0):
    """Each operation's level, by sweeping until all have settled."""
    level = {}
    for _ in graph:
        for name, sources in graph.items():
            level[name] = 1 + rule([level.get(source, start) for source in sources])
    return level


def by_corner(w, b):
    """The units that have a corner, grouped by where it is."""
    groups = {}
    for j in range(len(w)):
        if w[j]:
            groups.setdefault(-b[j] / w[j], []).append(j)
    return groups.values()


def repeat(function, x, k):
    return reduce(lambda value, _: function(value), range(k), x)


def tent(x):
    return np.where(x < 0, 0, 1 - abs(2 * x - 1))


def regions(widths, d, factor=None, first=0, last=None):
    total = sum(math.comb(widths[-1], j) for j in range(first, (d if last is None else last) + 1))
    for n in widths[:-1]:
        total *= factor(n) if factor else pow(n // d, d)
    return total


def widest(fits, n_in, depth, n_out, bias=1):
    width = 0
    while fits(sum((m + bias) * n for m, n in pairwise([n_in, *[width + 1] * depth, n_out]))):
        width += 1
    return width


@mistake("shallow_in_columns")
def biases_along_the_examples(x, w1, b1, w2, b2):
    for w, b in ((w1, b1), (w2, b2)):
        x = logistic(np.dot(w.T, x) + b.reshape(1, -1))
    return x


@mistake("shallow_in_columns")
def hidden_bias_along_the_examples(x, w1, b1, w2, b2):
    return logistic(logistic(w1.T @ x + b1[None]).T @ w2 + b2).T


@mistake("shallow_in_columns")
def output_bias_along_the_examples(x, w1, b1, w2, b2):
    return logistic((logistic(x.T @ w1 + b1) @ w2).T + b2[None])


@mistake("shallow_in_columns")
def result_in_rows(x, w1, b1, w2, b2):
    return logistic(logistic(x.T @ w1 + b1) @ w2 + b2)


@mistake("shallow_in_columns")
def transposes_missing(x, w1, b1, w2, b2):
    return np.transpose([logistic(w2 @ logistic(w1 @ one + b1) + b2) for one in x.T])


@mistake("shallow_in_columns")
def output_not_squashed(x, w1, b1, w2, b2):
    return (logistic(x.T @ w1 + b1) @ w2 + b2).T


@mistake("shallow_in_columns")
def no_biases(x, w1, b1, w2, b2):
    return logistic(logistic(x.T @ w1) @ w2).T


@mistake("graph_depth")
def inputs_counted(graph):
    return max(levels(graph, max, start=1).values())


@mistake("graph_depth")
def first_operation_not_counted(graph):
    return max(levels(graph, max, start=-1).values())


@mistake("graph_depth")
def all_operations_counted(graph):
    return sum(1 for _ in graph.items())


@mistake("graph_depth")
def shortest_path(graph):
    return max(levels(graph, min).values())


@mistake("graph_depth")
def last_key_as_output(graph):
    return levels(graph, max).popitem()[1]


@mistake("graph_depth")
def keys_assumed_in_order(graph):
    order = list(graph)
    earlier = {
        name: [s if s in order[:at] else None for s in graph[name]] for at, name in enumerate(order)
    }
    return max(levels(earlier, max).values())


@mistake("count_linear_pieces")
def corners_for_pieces(w, b, v):
    return len([g for g in by_corner(w, b) if v[g] @ abs(w[g])])


@mistake("count_linear_pieces")
def every_unit_adds_a_piece(w, b, v):
    return 1 + v.size


@mistake("count_linear_pieces")
def shared_corners_counted_again(w, b, v):
    return 1 + sum(v[j] != 0 for g in by_corner(w, b) for j in g)


@mistake("count_linear_pieces")
def every_corner_bends(w, b, v):
    return len(by_corner(w, b)) + 1


@mistake("count_linear_pieces")
def cancelling_ignored(w, b, v):
    return 1 + sum(v[g].any() for g in by_corner(w, b))


@mistake("count_linear_pieces")
def direction_of_switch_ignored(w, b, v):
    return 1 + sum(v[g] @ w[g] != 0 for g in by_corner(w, b))


@mistake("count_linear_pieces")
def close_corners_merged(w, b, v):
    on = w != 0
    cells = np.floor(-b[on] / w[on] * 64)
    totals = np.bincount((cells - cells.min()).astype(int), (v * abs(w))[on])
    return np.count_nonzero(totals) + 1


@mistake("sawtooth")
def tent_applied_once(x, k):
    result = x
    for _ in range(k):
        result = tent(x)
    return result


@mistake("sawtooth")
def one_layer_too_many(x, k):
    return repeat(tent, tent(x), k)


@mistake("sawtooth")
def one_layer_too_few(x, k):
    for _ in range(1, k):
        x = tent(x)
    return x


@mistake("sawtooth")
def tent_never_falls(x, k):
    return repeat(lambda value: np.clip(2 * value, 0, 1), x, k)


@mistake("sawtooth")
def negative_inputs_pass(x, k):
    return repeat(lambda value: 1 - abs(2 * value - 1), x, k)


@mistake("sawtooth")
def tent_clipped(x, k):
    return repeat(lambda value: np.interp(value, [0, 0.5, 1], [0, 1, 0]), x, k)


@mistake("deep_region_count")
def constant_term_dropped(widths, d):
    return regions(widths, d, first=1)


@mistake("deep_region_count")
def top_term_dropped(widths, d):
    return regions(widths, d, last=d - 1)


@mistake("deep_region_count")
def last_layer_folds_too(widths, d):
    return regions([*widths, widths[-1]], d)


@mistake("deep_region_count")
def power_missing(widths, d):
    return regions(widths, d, lambda n: math.floor(n / d))


@mistake("deep_region_count")
def not_rounded_down(widths, d):
    return regions(widths, d, lambda n: n**d / d**d)


@mistake("deep_region_count")
def count_as_a_float(widths, d):
    return regions(widths, d, lambda n: np.floor(n / d) ** d)


@mistake("width_for_budget")
def exact_fit_refused(budget, n_in, depth, n_out):
    return widest(lambda used: used < budget, n_in, depth, n_out)


@mistake("width_for_budget")
def first_width_too_wide(budget, n_in, depth, n_out):
    return 1 + widest(lambda used: used <= budget, n_in, depth, n_out)


@mistake("width_for_budget")
def budget_without_biases(budget, n_in, depth, n_out):
    return widest(lambda used: used <= budget, n_in, depth, n_out, bias=0)


@mistake("width_for_budget")
def one_hidden_layer_too_many(budget, n_in, depth, n_out):
    return widest(lambda used: used <= budget, n_in, 1 + depth, n_out)


@mistake("width_for_budget")
def width_at_least_one(budget, n_in, depth, n_out):
    return widest(lambda used: used <= budget, n_in, depth, n_out) or 1
