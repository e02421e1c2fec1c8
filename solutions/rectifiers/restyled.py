"""Each known mistake as another student might write it."""

import numpy as np

from autograder.checks import mistake

UNITS = {"relu": lambda z: z.clip(min=0), "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(z / 2)}
SLOPES = {"relu": lambda a: np.heaviside(a, 0), "sigmoid": lambda a: a - a**2}


def outputs(x, weights, biases, g):
    """Each layer's output, without the input."""
    z = x.dot(weights[0]) + biases[0]
    return [g(z), *outputs(g(z), weights[1:], biases[1:], g)] if weights[1:] else [z]


def unwind(delta, activations, weights, through):
    """`through(da, a, above)` takes a gradient back through the units whose outputs are `a`."""
    dweights, dbiases = [None] * len(weights), [None] * len(weights)
    for back in range(1, len(weights) + 1):
        a = activations[-back - 1]
        dweights[-back], dbiases[-back] = np.einsum("ni,nj->ij", a, delta), sum(delta)
        if back < len(weights):
            delta = through(weights[-back].dot(delta.T).T, a, activations[-back])
    return dweights, dbiases


def rightly(activation):
    return lambda da, a, _: da * SLOPES[activation](a)


def each_entry(w, rule):
    """`rule(moved)` gives one entry, where `moved(by)` is `w` with that entry moved."""
    result = np.empty(w.shape)
    for at in range(w.size):
        here = np.arange(w.size).reshape(w.shape) == at
        result.flat[at] = rule(lambda by, here=here: np.where(here, w + by, w))
    return result


def by_kernel(train, targets, test, alpha):
    return test @ train.T @ np.linalg.inv(train @ train.T + alpha * np.eye(len(train))) @ targets


@mistake("relu")
def rectified_to_size(z):
    return np.where(z > 0, z, -z)


@mistake("relu")
def step_function(z):
    return np.where(z > 0, 1, 0)


@mistake("relu")
def maximum_along_axis(z):
    return np.sort(z, axis=0)[-1]


@mistake("relu")
def rectified_in_place(z):
    return np.maximum(z, 0, out=z)


@mistake("relu_backward")
def gate_from_gradient(dout, z):
    return np.maximum(0, dout)


@mistake("relu_backward")
def open_at_zero(dout, z):
    return np.where(z < 0, 0, dout)


@mistake("relu_backward")
def slope_alone(dout, z):
    return np.heaviside(z, 0)


@mistake("relu_backward")
def output_as_slope(dout, z):
    return np.where(z > 0, z * dout, 0)


@mistake("relu_backward")
def gated_in_place(dout, z):
    dout *= z > 0
    return dout


@mistake("deep_forward")
def output_activated(x, weights, biases, activation):
    result = [x]
    for w, b in zip(weights, biases, strict=True):
        result += [UNITS[activation](result[-1].dot(w) + b)]
    return result


@mistake("deep_forward")
def input_left_out(x, weights, biases, activation):
    return tuple(outputs(x, weights, biases, UNITS[activation]))


@mistake("deep_forward")
def forward_always_relu(x, weights, biases, activation):
    return [x, *outputs(x, weights, biases, UNITS["relu"])]


@mistake("deep_forward")
def biases_left_out(x, weights, biases, activation):
    return [x, *outputs(x, weights, [0] * len(weights), UNITS[activation])]


@mistake("deep_forward")
def net_inputs_listed(x, weights, biases, activation):
    result = [x]
    for w, b in zip(weights, biases, strict=True):
        result.append(x.dot(w) + b)
        x = UNITS[activation](result[-1])
    return result


@mistake("deep_backward")
def slopes_left_out(dout, activations, weights, activation):
    return unwind(dout, activations, weights, lambda da, *_: da)


@mistake("deep_backward")
def slope_at_output(dout, activations, weights, activation):
    through = rightly(activation)
    return unwind(through(dout, activations[-1], None), activations, weights, through)


@mistake("deep_backward")
def sigmoid_twice(dout, activations, weights, activation):
    by_net_input = {"relu": SLOPES["relu"], "sigmoid": lambda z: 0.25 / np.cosh(z / 2) ** 2}
    return unwind(dout, activations, weights, lambda da, a, _: da * by_net_input[activation](a))


@mistake("deep_backward")
def gates_always_open(dout, activations, weights, activation):
    through = {"relu": lambda da, a, _: np.where(a < 0, 0, da), "sigmoid": rightly("sigmoid")}
    return unwind(dout, activations, weights, through[activation])


@mistake("deep_backward")
def gates_from_gradient(dout, activations, weights, activation):
    through = {"relu": lambda da, *_: da.clip(min=0), "sigmoid": rightly("sigmoid")}
    return unwind(dout, activations, weights, through[activation])


@mistake("deep_backward")
def weights_not_transposed(dout, activations, weights, activation):
    return unwind(dout, activations, [w.T for w in weights], rightly(activation))


@mistake("deep_backward")
def slope_of_layer_above(dout, activations, weights, activation):
    return unwind(dout, activations, weights, lambda da, _, above: da * SLOPES[activation](above))


@mistake("deep_backward")
def last_layer_first(dout, activations, weights, activation):
    lists = unwind(dout, activations, weights, rightly(activation))
    return tuple(list(reversed(items)) for items in lists)


@mistake("deep_backward")
def batch_averaged(dout, activations, weights, activation):
    lists = unwind(dout, activations, weights, rightly(activation))
    return [[item / dout.shape[0] for item in items] for items in lists]


@mistake("deep_backward")
def biases_averaged(dout, activations, weights, activation):
    dweights, _ = unwind(dout, activations, weights, rightly(activation))
    return dweights, unwind(dout / dout.shape[0], activations, weights, rightly(activation))[1]


@mistake("numerical_gradient")
def one_sided(f, w, step):
    return (each_entry(w, lambda moved: f(moved(step))) - f(w)) / step


@mistake("numerical_gradient")
def divided_by_one_step(f, w, step):
    return each_entry(w, lambda moved: (f(moved(step)) - f(moved(-step))) / step)


@mistake("numerical_gradient")
def multiplied_by_step(f, w, step):
    return each_entry(w, lambda moved: (f(moved(step)) - f(moved(-step))) / 2 * step)


@mistake("numerical_gradient")
def step_ignored(f, w, step):
    return each_entry(w, lambda moved: (f(moved(1e-4)) - f(moved(-1e-4))) / 2e-4)


@mistake("numerical_gradient")
def entry_not_restored(f, w, step):
    result = np.zeros_like(w)
    for at in np.ndindex(w.shape):
        w[at] += step
        above = f(w)
        w[at] -= 2 * step
        result[at] = (above - f(w)) / (2 * step)
    return result


@mistake("random_feature_scores")
def features_linear(x_train, targets, x_test, w, b, alpha):
    return by_kernel(x_train.dot(w) + b, targets, x_test.dot(w) + b, alpha)


@mistake("random_feature_scores")
def rectified_in_training_only(x_train, targets, x_test, w, b, alpha):
    return by_kernel((x_train.dot(w) + b).clip(min=0), targets, x_test.dot(w) + b, alpha)


@mistake("random_feature_scores")
def features_without_biases(x_train, targets, x_test, w, b, alpha):
    return by_kernel(x_train.dot(w).clip(min=0), targets, x_test.dot(w).clip(min=0), alpha)


@mistake("random_feature_scores")
def training_inputs_scored(x_train, targets, x_test, w, b, alpha):
    h = (x_train.dot(w) + b).clip(min=0)
    return by_kernel(h, targets, h, alpha)


@mistake("random_feature_scores")
def decay_times_examples(x_train, targets, x_test, w, b, alpha):
    h, n = (x_train.dot(w) + b).clip(min=0), len(x_train)
    v = np.linalg.inv(h.T @ h / n + alpha * np.eye(len(b))) @ (h.T @ targets / n)
    return (x_test.dot(w) + b).clip(min=0) @ v
