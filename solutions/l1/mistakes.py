import numpy as np

from autograder.checks import mistake

import reference


@mistake(
    "l1_penalty",
    "You add up the weights with their signs, so negative ones lower the penalty.",
    credit=0,
)
def signed_sum(w, alpha):
    return alpha * np.sum(w)


@mistake(
    "l1_penalty",
    "You take the size of the sum, in which opposite weights have cancelled.",
    credit=25,
)
def size_of_sum(w, alpha):
    return alpha * abs(np.sum(w))


@mistake("l1_penalty", "You average over the weights. This penalty grows with their number.")
def mean_size(w, alpha):
    return alpha * np.mean(np.abs(w))


@mistake("l1_penalty", "Your penalty is halved. The half belongs to the L2 penalty, to cancel a 2.")
def halved_l1(w, alpha):
    return reference.l1_penalty(w, alpha) / 2


@mistake(
    "l1_penalty",
    "For a matrix you get its largest column sum, which is what a matrix's 1-norm means. "
    "The penalty counts every entry.",
)
def matrix_norm(w, alpha):
    return alpha * np.linalg.norm(w, 1)


@mistake(
    "l1_gradient",
    "Your push grows with the weight, as L2's does. What is the slope of |w|?",
    credit=0,
)
def l2_push(w, grad, alpha):
    return grad + alpha * w


@mistake("l1_gradient", "You treat a weight at zero as positive. Here the sign of zero is zero.")
def zero_is_positive(w, grad, alpha):
    return grad + alpha * np.where(w >= 0, 1, -1)


@mistake("l1_gradient", "You treat a weight at zero as negative. Here the sign of zero is zero.")
def zero_is_negative(w, grad, alpha):
    return grad + alpha * np.where(w > 0, 1, -1)


@mistake(
    "l1_gradient",
    "A weight at zero has no finite gradient, as happens if you divide it by its own size.",
)
def sign_by_division(w, grad, alpha):
    return grad + alpha * w / np.abs(w)


@mistake(
    "l1_gradient", "You return the penalty's gradient alone, and leave out the loss's.", credit=25
)
def penalty_only(w, grad, alpha):
    return alpha * np.sign(w)


@mistake(
    "l1_gradient",
    "You subtract the penalty's gradient. The minus belongs to the later descent step.",
)
def push_subtracted(w, grad, alpha):
    return grad - alpha * np.sign(w)


@mistake(
    "soft_threshold", "Small weights pass through zero and come out on the other side.", credit=25
)
def no_clamp(w_star, h_diag, alpha):
    return np.sign(w_star) * (np.abs(w_star) - alpha / h_diag)


@mistake(
    "soft_threshold",
    "Different weights come out with the same size, that of the largest. `np.max(a, 0)` takes the "
    "largest along axis 0, and does not compare each entry with 0.",
)
def largest_along_axis(w_star, h_diag, alpha):
    return np.sign(w_star) * np.max(np.abs(w_star) - alpha / h_diag, 0)


@mistake(
    "soft_threshold",
    "Every negative weight becomes zero, however large. It is a weight's size that is compared "
    "with the threshold.",
)
def negatives_vanish(w_star, h_diag, alpha):
    return np.maximum(w_star - alpha / h_diag, 0)


@mistake(
    "soft_threshold",
    "Negative weights come out positive. The sign is never put back, or is read after the weight "
    "has been replaced by its size.",
)
def sign_lost(w_star, h_diag, alpha):
    return np.abs(reference.soft_threshold(w_star, h_diag, alpha))


@mistake("soft_threshold", "Large negative weights move further from zero, not towards it.")
def negatives_drift(w_star, h_diag, alpha):
    threshold = alpha / h_diag
    return np.where(np.abs(w_star) > threshold, w_star - threshold, 0)


@mistake(
    "soft_threshold",
    "A weight at zero has no finite result when there is no penalty, as happens if you shrink by "
    "a ratio and divide 0 by 0.",
)
def shrinks_by_ratio(w_star, h_diag, alpha):
    return w_star * np.maximum(1 - alpha / h_diag / np.abs(w_star), 0)


@mistake(
    "soft_threshold",
    "Weights within the threshold move up and do not become zero. Check the sign of the bound "
    "in your branch for negative weights.",
)
def lower_bound_sign(w_star, h_diag, alpha):
    threshold = alpha / h_diag
    lower = np.where(w_star < threshold, w_star + threshold, 0)
    return np.where(w_star > threshold, w_star - threshold, lower)


@mistake(
    "soft_threshold",
    "All your weights have the same threshold. One with more curvature resists the penalty better.",
)
def curvature_ignored(w_star, h_diag, alpha):
    return reference.soft_threshold(w_star, 1, alpha)


@mistake(
    "soft_threshold",
    "Your threshold grows with the curvature. A steeper loss should hold its weight more firmly.",
)
def curvature_multiplied(w_star, h_diag, alpha):
    return reference.soft_threshold(w_star, 1 / h_diag, alpha)


@mistake(
    "soft_threshold",
    "You zero the small weights but leave the large ones as they were. The penalty pulls on "
    "those too.",
    credit=25,
)
def hard_threshold(w_star, h_diag, alpha):
    return np.where(np.abs(w_star) > alpha / h_diag, w_star, 0)
