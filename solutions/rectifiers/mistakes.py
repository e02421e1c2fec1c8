import numpy as np

from autograder.checks import mistake

import reference


def unit(activation):
    return reference.relu if activation == "relu" else reference.sigmoid


def slope(a, activation):
    return a > 0 if activation == "relu" else a * (1 - a)


def backward_by(rule, dout, activations):
    """Backpropagation in which `rule(delta, layer)` gives the delta of the layer below."""
    deltas = [dout]
    for layer in range(len(activations) - 2, 0, -1):
        deltas.insert(0, rule(deltas[0], layer))
    dweights = [a.T @ delta for a, delta in zip(activations[:-1], deltas, strict=True)]
    return dweights, [delta.sum(axis=0) for delta in deltas]


def moves(w, step):
    return step * np.eye(w.size).reshape(w.size, *w.shape)


def top_layer(h, targets, alpha):
    return np.linalg.solve(h.T @ h + alpha * np.eye(h.shape[1]), h.T @ targets)


@mistake(
    "relu", "Negative entries come out positive. The unit should be silent for them.", credit=0
)
def rectified_to_size(z):
    return np.abs(z)


@mistake(
    "relu",
    "You return 1 for every positive entry. That is the unit's slope, not its output.",
    credit=0,
)
def step_function(z):
    return (z > 0).astype(float)


@mistake(
    "relu",
    "You return the largest entry along the first axis. In `np.max(z, 0)`, the 0 is an axis, not a "
    "number to compare with.",
    credit=0,
)
def maximum_along_axis(z):
    return np.max(z, 0)


@mistake(
    "relu",
    "Your values are right, but you overwrite the caller's `z`. Assigning to a name makes no copy.",
)
def rectified_in_place(z):
    z[z < 0] = 0
    return z


@mistake(
    "relu_backward",
    "You open the gate where the gradient is positive. It was the unit's input that decided "
    "whether anything got through.",
    credit=0,
)
def gate_from_gradient(dout, z):
    return dout * (dout > 0)


@mistake(
    "relu_backward", "You let the gradient through where `z` is exactly 0. Our slope there is 0."
)
def open_at_zero(dout, z):
    return dout * (z >= 0)


@mistake(
    "relu_backward", "You return the slope alone. The chain rule has a second factor.", credit=25
)
def slope_alone(dout, z):
    return (z > 0).astype(float)


@mistake("relu_backward", "You multiply by the unit's output, and not by its slope.", credit=25)
def output_as_slope(dout, z):
    return dout * reference.relu(z)


@mistake(
    "relu_backward",
    "Your values are right, but you overwrite the caller's `dout`. Assigning to a name makes no "
    "copy.",
)
def gated_in_place(dout, z):
    dout[z <= 0] = 0
    return dout


@mistake("deep_forward", "You apply the activation to the last layer too. That one is linear.")
def output_activated(x, weights, biases, activation):
    *rest, last = reference.deep_forward(x, weights, biases, activation)
    return [*rest, unit(activation)(last)]


@mistake("deep_forward", "Your list lacks the input, which the first layer's gradient will need.")
def input_left_out(x, weights, biases, activation):
    return reference.deep_forward(x, weights, biases, activation)[1:]


@mistake("deep_forward", "Your hidden units are ReLUs even when sigmoids are asked for.")
def forward_always_relu(x, weights, biases, activation):
    return reference.deep_forward(x, weights, biases, "relu")


@mistake("deep_forward", "Your layers never add their biases.")
def biases_left_out(x, weights, biases, activation):
    return reference.deep_forward(x, weights, [0 * b for b in biases], activation)


@mistake(
    "deep_forward",
    "Your output is right, but for the hidden layers you list the net inputs. The list should hold "
    "what each layer passes on.",
)
def net_inputs_listed(x, weights, biases, activation):
    inputs = reference.deep_forward(x, weights, biases, activation)[:-1]
    return [x, *(a @ w + b for a, w, b in zip(inputs, weights, biases, strict=True))]


@mistake(
    "deep_backward",
    "Your gradient passes down through the weights, but not through the hidden units' slopes.",
    credit=0,
)
def slopes_left_out(dout, activations, weights, activation):
    return backward_by(lambda delta, at: delta @ weights[at].T, dout, activations)


@mistake("deep_backward", "You multiply `dout` by a slope. The last layer is linear, and has none.")
def slope_at_output(dout, activations, weights, activation):
    dout = dout * slope(activations[-1], activation)
    return reference.deep_backward(dout, activations, weights, activation)


@mistake(
    "deep_backward",
    "You put the activations through the sigmoid again to find its slope. They are already its "
    "outputs.",
)
def sigmoid_twice(dout, activations, weights, activation):
    def rule(delta, at):
        return delta @ weights[at].T * slope(unit(activation)(activations[at]), activation)

    return backward_by(rule, dout, activations)


@mistake(
    "deep_backward",
    "Sigmoids work, but your gradient passes through ReLUs that are off. Their output is exactly "
    "0, never negative: check your comparison.",
)
def gates_always_open(dout, activations, weights, activation):
    def rule(delta, at):
        a = activations[at]
        return delta @ weights[at].T * (a >= 0 if activation == "relu" else a * (1 - a))

    return backward_by(rule, dout, activations)


@mistake(
    "deep_backward",
    "Your ReLUs let through whatever gradient is positive. It is the forward pass that decides "
    "which gates are open.",
    credit=25,
)
def gates_from_gradient(dout, activations, weights, activation):
    def rule(delta, at):
        da = delta @ weights[at].T
        return da * slope(da if activation == "relu" else activations[at], activation)

    return backward_by(rule, dout, activations)


@mistake(
    "deep_backward",
    "You send the gradient down through W as it stands, which fits only square layers. Going "
    "backwards, a layer's outputs become its inputs.",
)
def weights_not_transposed(dout, activations, weights, activation):
    def rule(delta, at):
        return delta @ weights[at] * slope(activations[at], activation)

    return backward_by(rule, dout, activations)


@mistake(
    "deep_backward",
    "You take each slope from the layer above the right one. Which activations does the gradient "
    "reach after it has passed down through a layer's weights?",
)
def slope_of_layer_above(dout, activations, weights, activation):
    def rule(delta, at):
        return delta @ weights[at].T * slope(activations[at + 1], activation)

    return backward_by(rule, dout, activations)


@mistake("deep_backward", "Your gradients are right, but your lists begin with the last layer.")
def last_layer_first(dout, activations, weights, activation):
    dweights, dbiases = reference.deep_backward(dout, activations, weights, activation)
    return dweights[::-1], dbiases[::-1]


@mistake("deep_backward", "You divide by the batch size. Any such factor is already in `dout`.")
def batch_averaged(dout, activations, weights, activation):
    return reference.deep_backward(dout / len(dout), activations, weights, activation)


@mistake(
    "deep_backward",
    "Your bias gradients are means over the batch. Like a weight, a bias collects the sum.",
)
def biases_averaged(dout, activations, weights, activation):
    dweights, dbiases = reference.deep_backward(dout, activations, weights, activation)
    return dweights, [db / len(dout) for db in dbiases]


@mistake(
    "numerical_gradient",
    "You take a one-sided difference, whose error is far larger. Move each entry both ways.",
    credit=25,
)
def one_sided(f, w, step):
    return np.reshape([(f(w + move) - f(w)) / step for move in moves(w, step)], w.shape)


@mistake("numerical_gradient", "Your result is twice too large. How far apart are your two points?")
def divided_by_one_step(f, w, step):
    return 2 * reference.numerical_gradient(f, w, step)


@mistake(
    "numerical_gradient",
    "You multiply by the step instead of dividing by it. `a / 2 * h` means `(a / 2) * h`.",
)
def multiplied_by_step(f, w, step):
    return reference.numerical_gradient(f, w, step) * step**2


@mistake(
    "numerical_gradient",
    "You get the true gradient, as a tiny step would give. Use the `step` that is passed in.",
)
def step_ignored(f, w, step):
    return reference.numerical_gradient(f, w, 1e-5)


@mistake(
    "numerical_gradient",
    "Your first entry is right, but each is left one step too low while you measure the later "
    "ones. Put it back before you go on.",
)
def entry_not_restored(f, w, step):
    w, result = w.copy(), []
    for move in moves(w, step):
        result.append((f(w + move) - f(w - move)) / (2 * step))
        w -= move
    return np.reshape(result, w.shape)


@mistake(
    "random_feature_scores",
    "Your features are not rectified. Without that, the two layers are just one linear model.",
    credit=0,
)
def features_linear(x_train, targets, x_test, w, b, alpha):
    return (x_test @ w + b) @ top_layer(x_train @ w + b, targets, alpha)


@mistake(
    "random_feature_scores",
    "You rectify the training features but not the test features. Both need the same layer.",
)
def rectified_in_training_only(x_train, targets, x_test, w, b, alpha):
    return (x_test @ w + b) @ top_layer(reference.relu(x_train @ w + b), targets, alpha)


@mistake("random_feature_scores", "Your hidden layer leaves out its biases `b`.")
def features_without_biases(x_train, targets, x_test, w, b, alpha):
    return reference.random_feature_scores(x_train, targets, x_test, w, 0 * b, alpha)


@mistake("random_feature_scores", "You score the training inputs, and not `x_test`.")
def training_inputs_scored(x_train, targets, x_test, w, b, alpha):
    return reference.random_feature_scores(x_train, targets, x_train, w, b, alpha)


@mistake(
    "random_feature_scores",
    "Your weight decay is N times too strong, as if the squared errors were averaged. Here they "
    "add up.",
)
def decay_times_examples(x_train, targets, x_test, w, b, alpha):
    return reference.random_feature_scores(x_train, targets, x_test, w, b, alpha * len(x_train))
