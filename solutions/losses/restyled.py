"""Each known mistake as another student might write it."""

import numpy as np

from autograder.checks import mistake


def probabilities(logits):
    return np.array([np.exp(row - np.logaddexp.reduce(row)) for row in logits])


def surprises(logits, labels):
    return [np.logaddexp.reduce(row) - row[k] for row, k in zip(logits, labels, strict=True)]


def less_targets(values, labels):
    result = values.copy()
    for n, k in enumerate(labels):
        result[n, k] -= 1
    return result


def residuals(logits, labels):
    return less_targets(probabilities(logits), labels)


@mistake("softmax")
def not_shifted(logits):
    return [np.exp(row) / sum(np.exp(row)) for row in logits.astype(np.float32)]


@mistake("softmax")
def one_shift_for_all(logits):
    powers = np.e ** (logits - max(logits.flat))
    return (powers.T / powers.sum(axis=1)).T


@mistake("softmax")
def shifted_in_place(logits):
    for row in logits:
        row -= max(row)
    return probabilities(logits)


@mistake("softmax")
def over_the_batch(logits):
    powers = np.exp(logits - logits.max(axis=0))
    return powers / sum(powers)


@mistake("softmax")
def over_everything(logits):
    return np.exp(logits - np.logaddexp.reduce(logits.ravel()))


@mistake("softmax")
def totals_misaligned(logits):
    powers = np.array([np.exp(row - max(row)) for row in logits])
    return np.divide(powers, [sum(row) for row in powers])


@mistake("softmax_cross_entropy")
def log_of_zero(logits, labels):
    one_hot = labels[:, None] == np.arange(logits.shape[1])
    return -np.sum(one_hot * np.log(probabilities(logits))) / len(labels)


@mistake("softmax_cross_entropy")
def floor_at_1e_12(logits, labels):
    return np.minimum(surprises(logits, labels), -np.log(1e-12)).mean()


@mistake("softmax_cross_entropy")
def floor_at_1e_15(logits, labels):
    return np.mean([-np.log(np.exp(-item) + 1e-15) for item in surprises(logits, labels)])


@mistake("softmax_cross_entropy")
def loss_overflows(logits, labels):
    pairs = zip(np.exp(logits), labels, strict=True)
    return np.mean([-np.log(row[k] / row.sum()) for row, k in pairs])


@mistake("softmax_cross_entropy")
def half_shifted(logits, labels):
    pairs = zip(logits, labels, strict=True)
    return np.mean([np.log(np.exp(row - row.max()).sum()) - row[k] for row, k in pairs])


@mistake("softmax_cross_entropy")
def loss_summed(logits, labels):
    return sum(surprises(logits, labels))


@mistake("softmax_cross_entropy")
def loss_over_entries(logits, labels):
    return sum(surprises(logits, labels)) / logits.size


@mistake("softmax_cross_entropy")
def minus_lost(logits, labels):
    return np.mean(np.negative(surprises(logits, labels)))


@mistake("softmax_cross_entropy")
def labels_of_all_rows(logits, labels):
    return np.mean([np.logaddexp.reduce(row) - row[labels] for row in logits])


@mistake("cross_entropy_gradient")
def gradient_of_sum(logits, labels):
    return residuals(logits, labels).tolist()


@mistake("cross_entropy_gradient")
def gradient_downhill(logits, labels):
    return residuals(logits, labels) / -len(logits)


@mistake("cross_entropy_gradient")
def slope_kept(logits, labels):
    p = probabilities(logits)
    return (p - p**2) * less_targets(p, labels) / len(p)


@mistake("cross_entropy_gradient")
def gradient_from_logits(logits, labels):
    return less_targets(logits, labels) / len(logits)


@mistake("cross_entropy_gradient")
def true_class_only(logits, labels):
    return np.minimum(residuals(logits, labels), 0) / len(logits)


@mistake("softmax_squared_error")
def half_lost(logits, labels):
    return np.mean([row @ row for row in residuals(logits, labels)])


@mistake("softmax_squared_error")
def squares_summed(logits, labels):
    return 0.5 * np.linalg.norm(residuals(logits, labels)) ** 2


@mistake("softmax_squared_error")
def squares_over_entries(logits, labels):
    return sum(0.5 * e * e for e in residuals(logits, labels).flat) / logits.size


@mistake("softmax_squared_error")
def squares_of_logits(logits, labels):
    return np.mean([row @ row / 2 for row in less_targets(logits, labels)])


@mistake("squared_error_gradient")
def slope_lost(logits, labels):
    return np.float32(residuals(logits, labels) / len(logits))


@mistake("squared_error_gradient")
def diagonal_only(logits, labels):
    pairs = zip(probabilities(logits), residuals(logits, labels), strict=True)
    return [np.diag(p - p * p) @ e / len(logits) for p, e in pairs]


@mistake("squared_error_gradient")
def squared_gradient_of_sum(logits, labels):
    pairs = zip(probabilities(logits), residuals(logits, labels), strict=True)
    return [(np.diag(p) - np.outer(p, p)) @ e for p, e in pairs]


@mistake("squared_error_gradient")
def inner_sum_over_batch(logits, labels):
    p, e = probabilities(logits), residuals(logits, labels) / len(logits)
    return p * e - p * np.vdot(p, e)
