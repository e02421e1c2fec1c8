import math
from itertools import count

import numpy as np

from autograder.checks import mistake

import reference


def squash(z):
    return 1 / (1 + np.exp(-z))


def relu(z):
    return np.maximum(z, 0)


def node_depth(graph, name, combine=max):
    if name not in graph:
        return 0
    return 1 + combine([node_depth(graph, source, combine) for source in graph[name]])


def bends(corners, changes):
    return sum(changes[corners == corner].sum() != 0 for corner in set(corners))


def folds(widths, d):
    return math.prod((n // d) ** d for n in widths)


def cuts(n, terms):
    return sum(math.comb(n, j) for j in terms)


@mistake(
    "shallow_in_columns",
    "Your biases run along the examples, so each example gets one of its own. They belong to the "
    "units, which are the rows here.",
    credit=25,
)
def biases_along_the_examples(x, w1, b1, w2, b2):
    return squash(w2.T @ squash(w1.T @ x + b1) + b2)


@mistake(
    "shallow_in_columns",
    "`b1` runs along the examples, so each example gets a bias of its own. It belongs to the "
    "hidden units, which are the rows here.",
)
def hidden_bias_along_the_examples(x, w1, b1, w2, b2):
    return squash(w2.T @ squash(w1.T @ x + b1) + b2[:, None])


@mistake(
    "shallow_in_columns",
    "`b2` runs along the examples, so each example gets a bias of its own. It belongs to the "
    "output units, which are the rows here.",
)
def output_bias_along_the_examples(x, w1, b1, w2, b2):
    return squash(w2.T @ squash(w1.T @ x + b1[:, None]) + b2)


@mistake(
    "shallow_in_columns",
    "Your values are right, but you return a row for each example. Here examples are columns.",
)
def result_in_rows(x, w1, b1, w2, b2):
    return reference.shallow_in_columns(x, w1, b1, w2, b2).T


@mistake(
    "shallow_in_columns",
    "You multiply by the weights without transposing them. Their rows belong to the layer's "
    "inputs.",
    credit=25,
)
def transposes_missing(x, w1, b1, w2, b2):
    return reference.shallow_in_columns(x, w1.T, b1, w2.T, b2)


@mistake(
    "shallow_in_columns",
    "Your outputs have not been through the sigmoid. This network has one in both layers.",
)
def output_not_squashed(x, w1, b1, w2, b2):
    return w2.T @ squash(w1.T @ x + b1[:, None]) + b2[:, None]


@mistake("shallow_in_columns", "The biases have no effect on your outputs.")
def no_biases(x, w1, b1, w2, b2):
    return squash(w2.T @ squash(w1.T @ x))


@mistake(
    "graph_depth",
    "Your depth is always one too large, as when the input counts as a step. Inputs have depth 0.",
)
def inputs_counted(graph):
    return reference.graph_depth(graph) + 1


@mistake(
    "graph_depth",
    "Your depth is always one too small. An operation that reads only inputs already has depth 1.",
)
def first_operation_not_counted(graph):
    return reference.graph_depth(graph) - 1


@mistake(
    "graph_depth",
    "You count all the operations. Those that do not depend on each other add no depth.",
    credit=0,
)
def all_operations_counted(graph):
    return len(graph)


@mistake(
    "graph_depth",
    "You follow the shortest path back to an input. An operation must wait for the slowest thing "
    "that it reads.",
    credit=25,
)
def shortest_path(graph):
    return max(node_depth(graph, name, min) for name in graph)


@mistake(
    "graph_depth",
    "You measure the depth of the last key alone. The deepest operation may be anywhere in the "
    "dict.",
)
def last_key_as_output(graph):
    return node_depth(graph, list(graph)[-1])


@mistake(
    "graph_depth",
    "You treat an operation that is listed later as if it were an input. The keys may come in any "
    "order.",
)
def keys_assumed_in_order(graph):
    depths = {}
    for name, sources in graph.items():
        depths[name] = 1 + max(depths.get(source, 0) for source in sources)
    return max(depths.values())


@mistake(
    "count_linear_pieces",
    "You count the places where the function bends. The pieces lie between and beyond them.",
)
def corners_for_pieces(w, b, v):
    return reference.count_linear_pieces(w, b, v) - 1


@mistake(
    "count_linear_pieces",
    "You give the most pieces that so many units could make. These particular weights may make "
    "fewer.",
    credit=0,
)
def every_unit_adds_a_piece(w, b, v):
    return len(w) + 1


@mistake(
    "count_linear_pieces",
    "You count a corner once for each unit that has it. Units that share a corner make one bend "
    "at most.",
    credit=25,
)
def shared_corners_counted_again(w, b, v):
    return 1 + np.count_nonzero(v * w)


@mistake(
    "count_linear_pieces",
    "You count every distinct corner as a bend. Check whether the slope really changes there.",
)
def every_corner_bends(w, b, v):
    on = w != 0
    return 1 + len(set(-b[on] / w[on]))


@mistake(
    "count_linear_pieces",
    "You count a bend where the units' changes of slope cancel. Add them up at each corner first.",
)
def cancelling_ignored(w, b, v):
    on = v * w != 0
    return 1 + len(set(-b[on] / w[on]))


@mistake(
    "count_linear_pieces",
    "Your change of slope has the wrong sign when `w` is negative. Such a unit switches off from "
    "left to right.",
)
def direction_of_switch_ignored(w, b, v):
    on = w != 0
    return 1 + bends(-b[on] / w[on], (v * w)[on])


@mistake(
    "count_linear_pieces",
    "You miss pieces between corners that are close together, as rounding or a grid would. Work "
    "with the exact corners.",
)
def close_corners_merged(w, b, v):
    on = w != 0
    return 1 + bends(np.round(-b[on] / w[on], 2), (v * abs(w))[on])


@mistake(
    "sawtooth",
    "You apply one tent, however large `k` is. Each layer should read the result of the one "
    "before.",
    credit=0,
)
def tent_applied_once(x, k):
    return reference.sawtooth(x, min(k, 1))


@mistake("sawtooth", "You apply the tent once more than `k` times.")
def one_layer_too_many(x, k):
    return reference.sawtooth(x, k + 1)


@mistake("sawtooth", "You apply the tent once less than `k` times.")
def one_layer_too_few(x, k):
    return reference.sawtooth(x, k - 1)


@mistake(
    "sawtooth",
    "Your tent rises and then stays flat. The second unit must cancel the rise and then bring it "
    "down.",
)
def tent_never_falls(x, k):
    for _ in range(k):
        x = 2 * relu(x) - 2 * relu(x - 0.5)
    return x


@mistake(
    "sawtooth",
    "You are right on [0, 1], but a negative input gets through. Both units are ReLUs, and are "
    "off there.",
)
def negative_inputs_pass(x, k):
    for _ in range(k):
        x = 2 * x - 4 * relu(x - 0.5)
    return x


@mistake(
    "sawtooth",
    "You are right on [0, 1], but your tent stops at zero beyond 1. The formula goes on falling "
    "there.",
)
def tent_clipped(x, k):
    return relu(reference.sawtooth(x, k)) if k else x


@mistake(
    "deep_region_count", "Your sum leaves out j = 0. Even with no hyperplanes there is one region."
)
def constant_term_dropped(widths, d):
    return folds(widths[:-1], d) * cuts(widths[-1], range(1, d + 1))


@mistake("deep_region_count", "Your sum stops one term early. It includes the term for `d` itself.")
def top_term_dropped(widths, d):
    return folds(widths[:-1], d) * cuts(widths[-1], range(d))


@mistake(
    "deep_region_count",
    "Your product includes the last hidden layer. That one cuts the space, and only those before "
    "it fold.",
)
def last_layer_folds_too(widths, d):
    return folds(widths, d) * cuts(widths[-1], range(d + 1))


@mistake(
    "deep_region_count",
    "You count the folds of one input only. Each of the `d` inputs is folded, and their folds "
    "multiply.",
)
def power_missing(widths, d):
    return math.prod(n // d for n in widths[:-1]) * cuts(widths[-1], range(d + 1))


@mistake(
    "deep_region_count",
    "You let left-over units make part of a fold. Round down before taking the power.",
)
def not_rounded_down(widths, d):
    return math.prod((n / d) ** d for n in widths[:-1]) * cuts(widths[-1], range(d + 1))


@mistake(
    "deep_region_count",
    "Small counts are right, but a large one is slightly off, as happens with floats. Keep to "
    "Python's integers.",
)
def count_as_a_float(widths, d):
    return float(reference.deep_region_count(widths, d))


@mistake(
    "width_for_budget",
    "You refuse a width that uses up the budget exactly. That is still within it.",
)
def exact_fit_refused(budget, n_in, depth, n_out):
    return reference.width_for_budget(budget - 1, n_in, depth, n_out)


@mistake(
    "width_for_budget",
    "You return the first width that is over the budget, not the last that is within it.",
)
def first_width_too_wide(budget, n_in, depth, n_out):
    return reference.width_for_budget(budget, n_in, depth, n_out) + 1


@mistake(
    "width_for_budget",
    "Your networks are too wide, because you count only their weights. Biases cost too.",
)
def budget_without_biases(budget, n_in, depth, n_out):
    return next(n for n in count(1) if n * (n_in + (depth - 1) * n + n_out) > budget) - 1


@mistake(
    "width_for_budget",
    "You pay for one hidden layer more than `depth`. How many gaps are there between that many "
    "layers?",
)
def one_hidden_layer_too_many(budget, n_in, depth, n_out):
    return reference.width_for_budget(budget, n_in, depth + 1, n_out)


@mistake("width_for_budget", "You return a width of 1 even when the budget cannot pay for it.")
def width_at_least_one(budget, n_in, depth, n_out):
    return max(1, reference.width_for_budget(budget, n_in, depth, n_out))
