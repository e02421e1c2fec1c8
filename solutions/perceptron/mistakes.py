import numpy as np

from autograder.checks import mistake

import reference


def train(x, y, w, b, lr, max_epochs, wrong=lambda label, score: label * score <= 0, stop=True):
    """The right algorithm, but for the part that is passed in."""
    updates = []
    for _ in range(max_epochs):
        updates.append(0)
        for row, label in zip(x, y, strict=True):
            if wrong(label, row @ w + b):
                w, b = w + lr * label * row, b + lr * label
                updates[-1] += 1
        if stop and not updates[-1]:
            break
    return w, b, updates


def bound(squared_radius, least_score, squared_length):
    return squared_radius * squared_length / least_score**2 if least_score > 0 else np.inf


def longest(x):
    return np.max(np.sum(x**2, axis=1))


@mistake("perceptron_predict", "A score of exactly zero gives you 0, which is no label.")
def zero_score_gives_zero(x, w, b):
    return np.sign(x @ w + b)


@mistake(
    "perceptron_predict",
    "You predict +1 for a score of exactly zero. Here only a score above zero gives +1.",
)
def zero_score_is_positive(x, w, b):
    return np.where(x @ w + b >= 0, 1, -1)


@mistake("perceptron_predict", "You predict 0 or 1. The labels here are −1 and +1.")
def zero_one_predictions(x, w, b):
    return (x @ w + b > 0).astype(int)


@mistake("perceptron_predict", "The bias has no effect on your predictions.")
def prediction_without_bias(x, w, b):
    return reference.perceptron_predict(x, w, 0)


@mistake("perceptron_predict", "You return the scores. Turn each into a label.", credit=0)
def scores_returned(x, w, b):
    return x @ w + b


@mistake(
    "perceptron_update",
    "You make no update when the score is exactly zero, so from all-zero weights you would never "
    "start.",
)
def no_update_at_zero(row, label, w, b, lr):
    if label * (row @ w + b) < 0:
        return w + lr * label * row, b + lr * label
    return w, b


@mistake(
    "perceptron_update",
    "A score of zero with label −1 gives you no update. The prediction is right there, but the "
    "rule asks for more than that.",
)
def updates_on_wrong_prediction(row, label, w, b, lr):
    if reference.perceptron_predict(row, w, b) != label:
        return w + lr * label * row, b + lr * label
    return w, b


@mistake(
    "perceptron_update", "You update even when the example is already on its own side.", credit=0
)
def always_updates(row, label, w, b, lr):
    return w + lr * label * row, b + lr * label


@mistake("perceptron_update", "Your bias never moves. It is a weight whose input is always 1.")
def bias_not_updated(row, label, w, b, lr):
    if label * (row @ w + b) <= 0:
        return w + lr * label * row, b
    return w, b


@mistake("perceptron_update", "Your bias moves by a whole 1. The learning rate applies to it too.")
def bias_without_rate(row, label, w, b, lr):
    if label * (row @ w + b) <= 0:
        return w + lr * label * row, b + label
    return w, b


@mistake(
    "perceptron_update",
    "Your update takes the example further onto the wrong side. Check its sign.",
)
def update_reversed(row, label, w, b, lr):
    if label * (row @ w + b) <= 0:
        return w - lr * label * row, b - lr * label
    return w, b


@mistake(
    "perceptron_update",
    "Your steps are twice too long. Label minus prediction suits labels of 0 and 1, but with ±1 "
    "it is ±2.",
)
def zero_one_rule(row, label, w, b, lr):
    return reference.perceptron_update(row, label, w, b, 2 * lr)


@mistake(
    "perceptron_update",
    "You move the same way for both labels. The label decides the direction.",
    credit=25,
)
def label_left_out(row, label, w, b, lr):
    if label * (row @ w + b) <= 0:
        return w + lr * row, b + lr
    return w, b


@mistake(
    "perceptron_update",
    "Your result is right, but you overwrite the caller's `w`, as `+=` does. Return a new array.",
)
def updated_in_place(row, label, w, b, lr):
    w[:], b = reference.perceptron_update(row, label, w, b, lr)
    return w, b


@mistake(
    "perceptron_train",
    "You make no update when a score is exactly zero, so from all-zero weights you stop at once.",
)
def training_ignores_zero_scores(x, y, w, b, lr, max_epochs):
    return train(x, y, w, b, lr, max_epochs, wrong=lambda label, score: label * score < 0)


@mistake(
    "perceptron_train",
    "You update only when the prediction is wrong. A score of zero needs an update even when the "
    "label is −1.",
)
def training_by_predictions(x, y, w, b, lr, max_epochs):
    return train(x, y, w, b, lr, max_epochs, wrong=lambda label, score: (score > 0) != (label > 0))


@mistake(
    "perceptron_train",
    "You go on after an epoch that made no update. Nothing can change from then on.",
)
def runs_every_epoch(x, y, w, b, lr, max_epochs):
    return train(x, y, w, b, lr, max_epochs, stop=False)


@mistake(
    "perceptron_train",
    "Your weights are right, but `updates` leaves out the last epoch, the one that made no update.",
)
def clean_epoch_not_recorded(x, y, w, b, lr, max_epochs):
    w, b, updates = train(x, y, w, b, lr, max_epochs)
    return w, b, [count for count in updates if count]


@mistake(
    "perceptron_train",
    "Your weights are right, but `updates` holds running totals. Each epoch has its own count.",
)
def running_total(x, y, w, b, lr, max_epochs):
    w, b, updates = train(x, y, w, b, lr, max_epochs, stop=False)
    return w, b, np.cumsum(updates)


@mistake(
    "perceptron_train",
    "You train past `max_epochs`. On data such as XOR, nothing else would ever stop the loop.",
)
def no_epoch_limit(x, y, w, b, lr, max_epochs):
    w, b, updates = train(x, y, w, b, lr, 50)
    if updates[-1]:
        raise TimeoutError("stands in for an endless loop")
    return w, b, updates


@mistake("perceptron_train", "You always start from zero. Start from the given `w` and `b`.")
def start_ignored(x, y, w, b, lr, max_epochs):
    return train(x, y, 0 * w, 0.0, lr, max_epochs)


@mistake(
    "perceptron_train",
    "You judge all the rows by the weights from the start of the epoch. Each row should meet the "
    "weights that the one before it left.",
    credit=25,
)
def whole_epoch_at_once(x, y, w, b, lr, max_epochs):
    updates = []
    for _ in range(max_epochs):
        wrong = y * (x @ w + b) <= 0
        w, b = w + lr * y[wrong] @ x[wrong], b + lr * y[wrong].sum()
        updates.append(wrong.sum())
        if not wrong.any():
            break
    return w, b, updates


@mistake(
    "perceptron_update_bound", "You return the ratio of radius to margin. The bound is its square."
)
def ratio_not_squared(x, y, w, b):
    return np.sqrt(reference.perceptron_update_bound(x, y, w, b))


@mistake(
    "perceptron_update_bound",
    "Your margin is a raw score, so it would grow if `w` and `b` were doubled, though the "
    "boundary stays put.",
)
def margin_not_normalised(x, y, w, b):
    return bound(longest(x) + 1, np.min(y * (x @ w + b)), 1)


@mistake(
    "perceptron_update_bound",
    "You divide the margin by the length of `w` alone. Here the bias counts as one of the weights.",
)
def length_without_bias(x, y, w, b):
    return bound(longest(x) + 1, np.min(y * (x @ w + b)), w @ w)


@mistake(
    "perceptron_update_bound",
    "Your radius leaves out the constant input 1 that goes with the bias.",
)
def radius_without_one(x, y, w, b):
    return bound(longest(x), np.min(y * (x @ w + b)), w @ w + b**2)


@mistake(
    "perceptron_update_bound",
    "You give a finite bound for a classifier that gets an example wrong. Its margin is negative, "
    "and guarantees nothing.",
)
def wrong_side_ignored(x, y, w, b):
    return (longest(x) + 1) * (w @ w + b**2) / np.min(y * (x @ w + b)) ** 2


@mistake(
    "perceptron_update_bound",
    "You take the margin of the best-placed example. The guarantee rests on the worst-placed one.",
    credit=25,
)
def largest_margin(x, y, w, b):
    return bound(longest(x) + 1, np.max(y * (x @ w + b)), w @ w + b**2)


@mistake(
    "xor_relu_network",
    "Your network is right for inputs of 0 and 1, but does not adapt to other values of `low` and "
    "`high`.",
    credit=25,
)
def levels_ignored(low, high):
    return reference.xor_relu_network(0, 1)


@mistake(
    "xor_relu_network",
    "Where the inputs differ, your output is the gap between `low` and `high`. It should be 1.",
)
def not_scaled(low, high):
    w, c, v, b = reference.xor_relu_network(low, high)
    return w, c, v * (high - low), b


@mistake(
    "xor_relu_network",
    "Your network is right only when `low` is zero. Otherwise the biases must allow for it.",
)
def not_shifted(low, high):
    return reference.xor_relu_network(0, high - low)


@mistake(
    "xor_relu_network",
    "Your network computes OR. When both inputs are high, the output must fall back to 0.",
    credit=0,
)
def computes_or(low, high):
    w, c, _, b = reference.xor_relu_network(low, high)
    return w, c, np.array([1.0, -1.0]), b


@mistake(
    "xor_relu_network",
    "Your output is the number of high inputs, which is linear in them. A ReLU must switch on or "
    "off between the cases.",
    credit=0,
)
def counts_high_inputs(low, high):
    w, c, _, b = reference.xor_relu_network(low, high)
    return w, c, np.array([1.0, 0.0]), b


@mistake(
    "xor_relu_network", "Your network gives −1 for equal inputs. This one should give 0 there."
)
def signed_outputs(low, high):
    w, c, v, _ = reference.xor_relu_network(low, high)
    return w, c, 2 * v, -1.0
