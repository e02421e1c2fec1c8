"""Each known mistake as another student might write it."""

import numpy as np

from autograder.checks import mistake


def epochs(x, y, w, b, lr, needs_update=lambda score, label: np.sign(score) != label):
    """The state after each epoch, without end, with the bias as one more weight."""
    theta, rows = np.append(w, b), np.c_[x, np.ones(len(x))]
    while True:
        count = 0
        for n in range(len(rows)):
            if needs_update(rows[n].dot(theta), y[n]):
                theta, count = theta + lr * y[n] * rows[n], count + 1
        yield theta[:-1], theta[-1], count


def run(states, limit, done=lambda count: count == 0):
    counts = []
    while len(counts) < limit and not (counts and done(counts[-1])):
        w, b, count = next(states)
        counts.append(count)
    return w, b, counts


def radius(x):
    return max(np.linalg.norm([*row, 1]) for row in x)


def margins(x, y, w, b):
    return y * (x.dot(w) + b) / np.linalg.norm([*w, b])


def squared_ratio(top, margin):
    return float("inf") if margin <= 0 else top**2 / margin**2


def difference_units(scale):
    return scale * np.array([[1, -1], [-1, 1]]), [0, 0]


@mistake("perceptron_predict")
def zero_score_gives_zero(x, w, b):
    s = x.dot(w) + b
    return 1 * (s > 0) - (s < 0)


@mistake("perceptron_predict")
def zero_score_is_positive(x, w, b):
    return [-1 if row @ w < -b else 1 for row in x]


@mistake("perceptron_predict")
def zero_one_predictions(x, w, b):
    return np.dot(x, w) > -b


@mistake("perceptron_predict")
def prediction_without_bias(x, w, b):
    return 2 * (x.dot(w) > 0) - 1


@mistake("perceptron_predict")
def scores_returned(x, w, b):
    return [b + sum(row * w) for row in x]


@mistake("perceptron_update")
def no_update_at_zero(row, label, w, b, lr):
    step = lr * label * (np.sign(w.dot(row) + b) == -label)
    return w + step * row, b + step


@mistake("perceptron_update")
def updates_on_wrong_prediction(row, label, w, b, lr):
    step = lr * ((label > 0) - int(w.dot(row) + b > 0))
    return w + step * row, b + step


@mistake("perceptron_update")
def always_updates(row, label, w, b, lr):
    theta = np.append(w, b) + lr * label * np.append(row, 1)
    return theta[:-1], theta[-1]


@mistake("perceptron_update")
def bias_not_updated(row, label, w, b, lr):
    step = lr * label * (np.sign(w.dot(row) + b) != label)
    return w + step * row, b


@mistake("perceptron_update")
def bias_without_rate(row, label, w, b, lr):
    step = lr * label * (np.sign(w.dot(row) + b) != label)
    return w + step * row, b + step / lr


@mistake("perceptron_update")
def update_reversed(row, label, w, b, lr):
    step = lr * label * (np.sign(w.dot(row) + b) != label)
    return w - step * row, b - step


@mistake("perceptron_update")
def zero_one_rule(row, label, w, b, lr):
    score = w.dot(row) + b
    error = label - (np.sign(score) if score else -label)
    return w + lr * error * row, b + lr * error


@mistake("perceptron_update")
def label_left_out(row, label, w, b, lr):
    step = lr * label * (np.sign(w.dot(row) + b) != label)
    return w + abs(step) * row, b + abs(step)


@mistake("perceptron_update")
def updated_in_place(row, label, w, b, lr):
    step = lr * label * (np.sign(w.dot(row) + b) != label)
    w += step * row
    return w, b + step


@mistake("perceptron_train")
def training_ignores_zero_scores(x, y, w, b, lr, max_epochs):
    return run(epochs(x, y, w, b, lr, lambda s, label: np.sign(s) == -label), max_epochs)


@mistake("perceptron_train")
def training_by_predictions(x, y, w, b, lr, max_epochs):
    return run(epochs(x, y, w, b, lr, lambda s, t: (1 if s > 0 else -1) != t), max_epochs)


@mistake("perceptron_train")
def runs_every_epoch(x, y, w, b, lr, max_epochs):
    return run(epochs(x, y, w, b, lr), max_epochs, lambda _: False)


@mistake("perceptron_train")
def clean_epoch_not_recorded(x, y, w, b, lr, max_epochs):
    w, b, counts = run(epochs(x, y, w, b, lr), max_epochs)
    return w, b, np.trim_zeros(counts)


@mistake("perceptron_train")
def running_total(x, y, w, b, lr, max_epochs):
    w, b, counts = run(epochs(x, y, w, b, lr), max_epochs, lambda _: False)
    return w, b, [sum(counts[: at + 1]) for at in range(len(counts))]


@mistake("perceptron_train")
def no_epoch_limit(x, y, w, b, lr, max_epochs):
    return run(epochs(x, y, w, b, lr), 80)


@mistake("perceptron_train")
def start_ignored(x, y, w, b, lr, max_epochs):
    return run(epochs(x, y, np.zeros(x.shape[1]), 0, lr), max_epochs)


@mistake("perceptron_train")
def whole_epoch_at_once(x, y, w, b, lr, max_epochs):
    counts = []
    while len(counts) < max_epochs and 0 not in counts:
        missed = [n for n in range(len(x)) if np.sign(x[n] @ w + b) != y[n]]
        for n in missed:
            w, b = w + lr * y[n] * x[n], b + lr * y[n]
        counts.append(len(missed))
    return w, b, counts


@mistake("perceptron_update_bound")
def ratio_not_squared(x, y, w, b):
    margin = min(margins(x, y, w, b))
    return radius(x) / margin if margin > 0 else np.inf


@mistake("perceptron_update_bound")
def margin_not_normalised(x, y, w, b):
    return squared_ratio(radius(x), min(y * (x.dot(w) + b)))


@mistake("perceptron_update_bound")
def length_without_bias(x, y, w, b):
    return squared_ratio(radius(x), min(y * (x.dot(w) + b)) / np.linalg.norm(w))


@mistake("perceptron_update_bound")
def radius_without_one(x, y, w, b):
    return squared_ratio(np.linalg.norm(x, axis=1).max(), min(margins(x, y, w, b)))


@mistake("perceptron_update_bound")
def wrong_side_ignored(x, y, w, b):
    return np.square(radius(x) / margins(x, y, w, b).min())


@mistake("perceptron_update_bound")
def largest_margin(x, y, w, b):
    return squared_ratio(radius(x), max(margins(x, y, w, b)))


@mistake("xor_relu_network")
def levels_ignored(low, high):
    return [[1, 1], [1, 1]], [-1, 0], [-2, 1], 0


@mistake("xor_relu_network")
def not_scaled(low, high):
    return *difference_units(1), [1, 1], 0


@mistake("xor_relu_network")
def not_shifted(low, high):
    gap = high - low
    return np.ones((2, 2)), [0, -gap], [1 / gap, -2 / gap], 0


@mistake("xor_relu_network")
def computes_or(low, high):
    return -np.ones((2, 2)), [low + high, 0], [-1 / (high - low), 0], 1


@mistake("xor_relu_network")
def counts_high_inputs(low, high):
    return np.eye(2), [-low, -low], np.ones(2) / (high - low), 0


@mistake("xor_relu_network")
def signed_outputs(low, high):
    return *difference_units(2 / (high - low)), [1, 1], -1
