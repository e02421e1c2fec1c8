import numpy as np

from autograder.checks import mistake

import reference
from reference import sigmoid as squash


@mistake(
    "sigmoid", "Your curve falls as `z` grows, and the sigmoid rises. Check the exponent's sign."
)
def mirrored(z):
    return squash(-z)


@mistake(
    "sigmoid",
    "Large positive inputs give NaN or infinity, as happens when an exponential overflows above "
    "and below the fraction. Which form of the sigmoid is safe there?",
)
def overflows_above(z):
    return np.exp(z) / (1 + np.exp(z))


@mistake(
    "sigmoid",
    "Large negative inputs give NaN or infinity, as happens when an exponential overflows above "
    "and below the fraction. Which form of the sigmoid is safe there?",
)
def overflows_below(z):
    return 1 - np.exp(-z) / (1 + np.exp(-z))


@mistake("sigmoid", "A negative input gives the same result as a positive one. Its sign is lost.")
def sign_ignored(z):
    return squash(np.abs(z))


@mistake("sigmoid", "This is the bipolar sigmoid, from −1 to 1. Ours runs from 0 to 1.", credit=25)
def bipolar(z):
    return 2 * squash(z) - 1


@mistake("sigmoid", "You get 1 plus an exponential. Check the brackets round the denominator.")
def brackets_missing(z):
    return 1 + np.exp(-z)


@mistake("bpn_forward", "The biases have no effect on your activations. Each layer adds its own.")
def biases_left_out(x, w, b_hidden, v, b_out):
    return reference.bpn_forward(x, w, 0, v, 0)


@mistake("bpn_forward", "`b_hidden` has no effect on your activations. Each layer adds its biases.")
def hidden_biases_left_out(x, w, b_hidden, v, b_out):
    return reference.bpn_forward(x, w, 0, v, b_out)


@mistake("bpn_forward", "`b_out` has no effect on your outputs. Each layer adds its biases.")
def output_biases_left_out(x, w, b_hidden, v, b_out):
    return reference.bpn_forward(x, w, b_hidden, v, 0)


@mistake("bpn_forward", "Your outputs are not squashed. Both layers have sigmoid units here.")
def linear_output(x, w, b_hidden, v, b_out):
    z = squash(x @ w + b_hidden)
    return z, z @ v + b_out


@mistake("bpn_forward", "You add the biases after the sigmoid. They are part of what it squashes.")
def bias_after_sigmoid(x, w, b_hidden, v, b_out):
    z = squash(x @ w) + b_hidden
    return z, squash(z @ v) + b_out


@mistake(
    "bpn_forward",
    "Your `y` is right, but your `z` is what the hidden units receive. Return their activations.",
)
def net_input_returned(x, w, b_hidden, v, b_out):
    return x @ w + b_hidden, reference.bpn_forward(x, w, b_hidden, v, b_out)[1]


@mistake(
    "bpn_forward",
    "You use the weight matrices transposed. Here a row belongs to the unit that a weight comes "
    "from, and a column to the unit that it goes to.",
)
def weights_transposed(x, w, b_hidden, v, b_out):
    return reference.bpn_forward(x, w.T, b_hidden, v.T, b_out)


def gradients(x, z, delta_hidden, delta_out):
    n = len(x)
    return x.T @ delta_hidden / n, delta_hidden.mean(0), z.T @ delta_out / n, delta_out.mean(0)


def scaled(factor, *arguments):
    return tuple(factor * gradient for gradient in reference.bpn_backward(*arguments))


@mistake(
    "bpn_backward",
    "Your slopes apply the sigmoid to `z` and `y`, which have been through it already. Write the "
    "slope in terms of the activation itself.",
)
def sigmoid_applied_twice(x, t, z, y, v):
    delta = (y - t) * squash(y) * (1 - squash(y))
    return gradients(x, z, delta @ v.T * squash(z) * (1 - squash(z)), delta)


@mistake("bpn_backward", "Your hidden slope applies the sigmoid to `z`, which has been through it.")
def hidden_sigmoid_twice(x, t, z, y, v):
    delta = (y - t) * y * (1 - y)
    return gradients(x, z, delta @ v.T * squash(z) * (1 - squash(z)), delta)


@mistake("bpn_backward", "Your output slope applies the sigmoid to `y`, which has been through it.")
def output_sigmoid_twice(x, t, z, y, v):
    delta = (y - t) * squash(y) * (1 - squash(y))
    return gradients(x, z, delta @ v.T * z * (1 - z), delta)


@mistake(
    "bpn_backward",
    "Your output deltas leave out the sigmoid's slope. It cancels under cross-entropy, but not "
    "under squared error.",
)
def output_slope_missing(x, t, z, y, v):
    return gradients(x, z, (y - t) @ v.T * z * (1 - z), y - t)


@mistake(
    "bpn_backward",
    "Your output layer is right, but the hidden deltas leave out the slope of the hidden sigmoid.",
)
def hidden_slope_missing(x, t, z, y, v):
    delta = (y - t) * y * (1 - y)
    return gradients(x, z, delta @ v.T, delta)


@mistake(
    "bpn_backward",
    "You send the raw error back to the hidden layer. On its way it must pass through the output "
    "sigmoid's slope too.",
)
def raw_error_sent_back(x, t, z, y, v):
    return gradients(x, z, (y - t) @ v.T * z * (1 - z), (y - t) * y * (1 - y))


@mistake(
    "bpn_backward",
    "Your hidden deltas do not depend on `v`. A hidden unit shares in each output's error as far "
    "as it is connected to that output.",
    credit=25,
)
def output_weights_skipped(x, t, z, y, v):
    delta = (y - t) * y * (1 - y)
    return gradients(x, z, delta * z * (1 - z), delta)


@mistake(
    "bpn_backward",
    "The deltas go back through `v` the wrong way round. Which of its axes runs over the outputs?",
)
def transpose_missing(x, t, z, y, v):
    return reference.bpn_backward(x, t, z, y, v.T)


@mistake(
    "bpn_backward",
    "Your bias gradients have a row for each example. All the examples share one bias per unit.",
)
def bias_row_per_example(x, t, z, y, v):
    delta_out = (y - t) * y * (1 - y) / len(x)
    delta_hidden = delta_out @ v.T * z * (1 - z)
    return x.T @ delta_hidden, delta_hidden, z.T @ delta_out, delta_out


@mistake(
    "bpn_backward",
    "Your bias gradients are divided by N twice. The deltas hold that factor already.",
)
def biases_averaged_twice(x, t, z, y, v):
    dw, db_hidden, dv, db_out = reference.bpn_backward(x, t, z, y, v)
    return dw, db_hidden / len(x), dv, db_out / len(x)


@mistake(
    "bpn_backward",
    "Every sign is reversed, as when the error is taken as target minus output. Return the "
    "gradients, which point uphill.",
)
def corrections_returned(x, t, z, y, v):
    return scaled(-1, x, t, z, y, v)


@mistake("bpn_backward", "Your gradients are summed over the examples, but E is their average.")
def summed_over_examples(x, t, z, y, v):
    return scaled(len(x), x, t, z, y, v)


@mistake("bpn_backward", "You average over the outputs too. E sums over those.")
def averaged_over_outputs(x, t, z, y, v):
    return scaled(1 / t.shape[1], x, t, z, y, v)


@mistake("bpn_backward", "Your gradients are doubled. The half in E cancels the square's 2.")
def half_dropped(x, t, z, y, v):
    return scaled(2, x, t, z, y, v)


@mistake("bpn_backward", "Your gradients are halved. Differentiating the square brings down a 2.")
def half_kept(x, t, z, y, v):
    return scaled(0.5, x, t, z, y, v)


def error(x, t, parameters):
    return np.sum((reference.bpn_forward(x, *parameters)[1] - t) ** 2) / (2 * len(x))


def step(x, t, parameters, lr):
    found = reference.bpn_backward(x, t, *reference.bpn_forward(x, *parameters), parameters[2])
    return [value - lr * gradient for value, gradient in zip(parameters, found, strict=True)]


def train(x, t, parameters, lr, max_epochs, tol, step=step, error=error):
    """The right algorithm, but for the part that is passed in."""
    for _ in range(max_epochs):
        for n in range(len(x)):
            parameters = step(x[[n]], t[[n]], parameters, lr)
        if error(x, t, parameters) < tol:
            break
    return tuple(parameters)


@mistake(
    "bpn_train",
    "Your hidden deltas use output weights that have already been updated. All four gradients "
    "belong to the weights that made the forward pass.",
)
def output_weights_updated_first(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    def hasty_step(x, t, parameters, lr):
        _, _, v, b_out = step(x, t, parameters, lr)
        dw, db_hidden, _, _ = reference.bpn_backward(
            x, t, *reference.bpn_forward(x, *parameters), v
        )
        return parameters[0] - lr * dw, parameters[1] - lr * db_hidden, v, b_out

    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol, step=hasty_step)


@mistake("bpn_train", "Your biases never change. They learn just as the weights do.")
def biases_not_updated(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    def weights_step(x, t, parameters, lr):
        w, _, v, _ = step(x, t, parameters, lr)
        return w, b_hidden, v, b_out

    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol, step=weights_step)


@mistake(
    "bpn_train",
    "Your steps go uphill. Either a gradient is added, or a correction made from target minus "
    "output is subtracted.",
)
def steps_uphill(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), -lr, max_epochs, tol)


@mistake(
    "bpn_train",
    "You take one step per epoch, on all rows at once. This algorithm takes a step after each row.",
    credit=25,
)
def full_batch(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    parameters = (w, b_hidden, v, b_out)
    for _ in range(max_epochs):
        parameters = step(x, t, parameters, lr)
        if error(x, t, parameters) < tol:
            break
    return tuple(parameters)


@mistake(
    "bpn_train", "Your steps are divided by the number of rows. Each row is a batch of its own."
)
def steps_divided_by_rows(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr / len(x), max_epochs, tol)


@mistake("bpn_train", "You run one epoch more than `max_epochs` allows.")
def one_epoch_too_many(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs + 1, tol)


@mistake("bpn_train", "You stop one epoch short of `max_epochs`.")
def one_epoch_too_few(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs - 1, tol)


@mistake("bpn_train", "Your steps are right, but you run every epoch, even once E is below `tol`.")
def never_stops_early(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, 0)


@mistake(
    "bpn_train",
    "When E starts below `tol` you do not train at all. The test comes at the end of an epoch.",
)
def tested_before_the_epoch(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    parameters = (w, b_hidden, v, b_out)
    return train(x, t, parameters, lr, 0 if error(x, t, parameters) < tol else max_epochs, tol)


@mistake("bpn_train", "You stop in the middle of an epoch. Test E only when all rows are done.")
def tested_after_each_pair(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    parameters = (w, b_hidden, v, b_out)
    for n in list(range(len(x))) * max_epochs:
        parameters = step(x[[n]], t[[n]], parameters, lr)
        if error(x, t, parameters) < tol:
            break
    return tuple(parameters)


@mistake(
    "bpn_train",
    "Your steps are right, but you sometimes stop an epoch late, as happens when E is collected "
    "during the epoch. Measure it afresh, with the weights that the epoch ends with.",
)
def error_collected_on_the_way(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    parameters = (w, b_hidden, v, b_out)
    for _ in range(max_epochs):
        errors = []
        for n in range(len(x)):
            errors.append(error(x[[n]], t[[n]], parameters))
            parameters = step(x[[n]], t[[n]], parameters, lr)
        if np.mean(errors) < tol:
            break
    return tuple(parameters)


@mistake(
    "bpn_train",
    "Your steps are right, but you stop late, as happens when the E that you test is twice too "
    "large. Check its factor of one half.",
)
def stopping_error_doubled(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol / 2)


@mistake(
    "bpn_train",
    "Your steps are right, but you stop far too late, as happens when the E that you test is "
    "summed over the rows. Check what it is divided by.",
)
def stopping_error_summed(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol / len(x))


@mistake(
    "bpn_train",
    "Your steps are right, but you stop early, as happens when the E that you test is averaged "
    "over the outputs. It sums over those.",
)
def stopping_error_per_output(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol * t.shape[1])


@mistake(
    "bpn_train",
    "Your steps are right, but you sometimes stop early, so what you test is a little smaller "
    "than E. The plain mean of the squared errors is one such thing: compare it with E's formula.",
)
def stops_on_mean_square(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol * t.shape[1] / 2)


@mistake(
    "bpn_train",
    "Your steps are right, but you stop early, so what you test is much smaller than E. That "
    "happens when it measures the last row alone, and not all of them.",
)
def stops_on_last_row(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    def last_error(x, t, parameters):
        return error(x[-1:], t[-1:], parameters)

    return train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol, error=last_error)


@mistake(
    "bpn_train",
    "Your result is right, but you overwrite the caller's weights, as `-=` does. Work on copies.",
)
def trained_in_place(x, t, w, b_hidden, v, b_out, lr, max_epochs, tol):
    w[:], b_hidden[:], v[:], b_out[:] = train(x, t, (w, b_hidden, v, b_out), lr, max_epochs, tol)
    return w, b_hidden, v, b_out
