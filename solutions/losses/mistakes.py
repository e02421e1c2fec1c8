import numpy as np

from autograder.checks import mistake

import reference


def targets(logits, labels):
    return np.eye(logits.shape[1])[labels]


def true_class(values, labels):
    return values[np.arange(len(labels)), labels]


def normalised(powers, axis=1):
    return powers / powers.sum(axis=axis, keepdims=True)


def unshifted_loss(logits, labels):
    return np.mean(np.log(np.exp(logits).sum(axis=1)) - true_class(logits, labels))


@mistake(
    "softmax",
    "Ordinary logits work, but very large or very small ones give NaN or infinity. What can you "
    "do to a row that leaves its softmax unchanged?",
)
def not_shifted(logits):
    return normalised(np.exp(logits))


@mistake(
    "softmax",
    "Rows far below the batch's largest logit give NaN or infinity, as happens when all the rows "
    "share one shift. One shift cannot suit every row.",
)
def one_shift_for_all(logits):
    return normalised(np.exp(logits - logits.max()))


@mistake(
    "softmax",
    "Your probabilities are right, but you overwrite the caller's `logits`. Operators such as `-=` "
    "work in place.",
)
def shifted_in_place(logits):
    logits -= logits.max(axis=1, keepdims=True)
    return reference.softmax(logits)


@mistake("softmax", "Your columns add up to 1, not your rows. Each example is a row.")
def over_the_batch(logits):
    return reference.softmax(logits.T).T


@mistake("softmax", "Your whole array adds up to 1. Each row should do so by itself.", credit=25)
def over_everything(logits):
    return normalised(np.exp(logits - logits.max()), axis=None)


@mistake(
    "softmax",
    "Each column is divided by the total of a row. Look at the shape of your totals, and at how "
    "numpy lines it up with an (N, K) array.",
)
def totals_misaligned(logits):
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1)


@mistake(
    "softmax_cross_entropy",
    "Your loss is not finite when the true class is far behind, as happens when its probability "
    "is rounded to 0. The logarithm has to be taken before that.",
)
def log_of_zero(logits, labels):
    return -np.log(true_class(reference.softmax(logits), labels)).mean()


@mistake(
    "softmax_cross_entropy",
    "One example never costs you more than 27.6, as if its probability were kept above 1e-12. "
    "A worse prediction must cost more: work with log-probabilities.",
)
def floor_at_1e_12(logits, labels):
    return -np.log(true_class(reference.softmax(logits), labels) + 1e-12).mean()


@mistake(
    "softmax_cross_entropy",
    "One example never costs you more than 34.5, as if its probability were kept above 1e-15. "
    "A worse prediction must cost more: work with log-probabilities.",
)
def floor_at_1e_15(logits, labels):
    return -np.log(true_class(reference.softmax(logits), labels).clip(min=1e-15)).mean()


@mistake(
    "softmax_cross_entropy",
    "Your loss is not finite once the logits are large, even when they are close to each other. "
    "The exponentials here need the same care as those in `softmax`.",
)
def loss_overflows(logits, labels):
    return unshifted_loss(logits, labels)


@mistake(
    "softmax_cross_entropy",
    "Large logits work, but your loss is not finite when the rows of a batch are far apart. That "
    "happens when all the rows share one shift, which cannot suit each of them.",
)
def loss_with_one_shift(logits, labels):
    return unshifted_loss(logits - logits.max(), labels)


@mistake(
    "softmax_cross_entropy",
    "Your loss is not finite for large logits, nor when the true class is far behind. The "
    "statement describes both traps: an exponential that overflows, and a probability that is "
    "rounded to 0 before its logarithm is taken.",
)
def log_of_unshifted_softmax(logits, labels):
    return -np.log(true_class(normalised(np.exp(logits)), labels)).mean()


@mistake(
    "softmax_cross_entropy",
    "Your loss is not finite when the rows of a batch are far apart, nor when the true class is "
    "far behind. Check that each row has its own shift, and that you take no logarithm of a "
    "probability.",
)
def log_of_softmax_with_one_shift(logits, labels):
    return log_of_unshifted_softmax(logits - logits.max(), labels)


@mistake(
    "softmax_cross_entropy",
    "Each example's loss is off by its largest logit. A shift cancels only if it is made in both "
    "terms.",
)
def half_shifted(logits, labels):
    return reference.softmax_cross_entropy(logits, labels) - logits.max(axis=1).mean()


@mistake("softmax_cross_entropy", "You add up the examples' losses. This loss is their mean.")
def loss_summed(logits, labels):
    return reference.softmax_cross_entropy(logits, labels) * len(labels)


@mistake(
    "softmax_cross_entropy",
    "Your loss is K times too small, as from a mean over all N × K entries. Average over the "
    "examples alone.",
)
def loss_over_entries(logits, labels):
    return reference.softmax_cross_entropy(logits, labels) / logits.shape[1]


@mistake("softmax_cross_entropy", "Your loss is negative: it is the mean log-probability itself.")
def minus_lost(logits, labels):
    return -reference.softmax_cross_entropy(logits, labels)


@mistake(
    "softmax_cross_entropy",
    "You score every row against every label of the batch. Each row has just one label of its own.",
)
def labels_of_all_rows(logits, labels):
    return -reference.log_softmax(logits)[:, labels].mean()


@mistake(
    "cross_entropy_gradient",
    "Your gradient is N times too large. It belongs to the sum of the losses, not to their mean.",
)
def gradient_of_sum(logits, labels):
    return reference.errors(logits, labels)


@mistake(
    "cross_entropy_gradient",
    "Your gradient points downhill. Raising the true class's logit lowers the loss, so what sign "
    "should that entry have?",
)
def gradient_downhill(logits, labels):
    return -reference.cross_entropy_gradient(logits, labels)


@mistake(
    "cross_entropy_gradient",
    "You multiply the error by the slope p(1 − p). Under cross-entropy, the logarithm has already "
    "cancelled the slope.",
    credit=25,
)
def slope_kept(logits, labels):
    p = reference.softmax(logits)
    return reference.cross_entropy_gradient(logits, labels) * p * (1 - p)


@mistake(
    "cross_entropy_gradient",
    "You subtract the targets from the raw logits. What should be compared with a 0 or a 1?",
    credit=0,
)
def gradient_from_logits(logits, labels):
    return (logits - targets(logits, labels)) / len(labels)


@mistake(
    "cross_entropy_gradient",
    "Only the true class has a gradient. The other logits are in the softmax's denominator, so "
    "they move the loss too.",
    credit=25,
)
def true_class_only(logits, labels):
    return reference.cross_entropy_gradient(logits, labels) * targets(logits, labels)


@mistake(
    "cross_entropy_gradient",
    "Ordinary logits work, but very large or very small ones give NaN or infinity. The "
    "exponentials here need the same care as those in `softmax`.",
)
def gradient_not_shifted(logits, labels):
    return (normalised(np.exp(logits)) - targets(logits, labels)) / len(labels)


@mistake(
    "cross_entropy_gradient",
    "Rows far below the batch's largest logit give NaN or infinity, as happens when all the rows "
    "share one shift. One shift cannot suit every row.",
)
def gradient_with_one_shift(logits, labels):
    return gradient_not_shifted(logits - logits.max(), labels)


@mistake(
    "cross_entropy_gradient",
    "A row's gradient is not finite when its true class is far behind, as happens when you "
    "divide by a probability that was rounded to 0. Simplify on paper until no such division is "
    "left.",
)
def divided_by_probability(logits, labels):
    p = true_class(reference.softmax(logits), labels)[:, None]
    return reference.cross_entropy_gradient(logits, labels) * p / p


@mistake("softmax_squared_error", "Your loss is twice too large. Ours has a factor of one half.")
def half_lost(logits, labels):
    return 2 * reference.softmax_squared_error(logits, labels)


@mistake("softmax_squared_error", "You add up over the examples. This loss averages over them.")
def squares_summed(logits, labels):
    return reference.softmax_squared_error(logits, labels) * len(labels)


@mistake(
    "softmax_squared_error",
    "You average over the classes as well as the examples. The classes are added up.",
)
def squares_over_entries(logits, labels):
    return np.mean(reference.errors(logits, labels) ** 2) / 2


@mistake(
    "softmax_squared_error",
    "You compare the raw logits with the targets. This loss compares probabilities.",
    credit=0,
)
def squares_of_logits(logits, labels):
    return np.sum((logits - targets(logits, labels)) ** 2) / (2 * len(labels))


@mistake(
    "squared_error_gradient",
    "This is the gradient with respect to the probabilities. It has still to go back through the "
    "softmax, whose slope does not cancel under squared error.",
    credit=0,
)
def slope_lost(logits, labels):
    return reference.cross_entropy_gradient(logits, labels)


@mistake(
    "squared_error_gradient",
    "You use the slope p(1 − p), as for separate sigmoids. In a softmax, each logit also moves the "
    "other probabilities of its row.",
    credit=25,
)
def diagonal_only(logits, labels):
    p = reference.softmax(logits)
    return reference.cross_entropy_gradient(logits, labels) * p * (1 - p)


@mistake(
    "squared_error_gradient",
    "Your gradient is N times too large. The loss is a mean over the examples.",
)
def squared_gradient_of_sum(logits, labels):
    return reference.squared_error_gradient(logits, labels) * len(labels)


@mistake(
    "squared_error_gradient",
    "One of your sums runs over the whole batch. A logit has no effect on another example's row.",
)
def inner_sum_over_batch(logits, labels):
    p, e = reference.softmax(logits), reference.errors(logits, labels)
    return p * (e - np.sum(e * p)) / len(labels)
