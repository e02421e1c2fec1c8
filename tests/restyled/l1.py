"""Each known mistake as another student might write it."""

import numpy as np

from autograder.checks import mistake


def entrywise(rule, w_star, h_diag, alpha):
    pairs = zip(w_star.flat, h_diag.flat, strict=True)
    return np.reshape([rule(w, alpha / h) for w, h in pairs], w_star.shape)


@mistake("l1_penalty")
def signed_sum(w, alpha):
    return sum(alpha * weight for weight in w.flat)


@mistake("l1_penalty")
def size_of_sum(w, alpha):
    total = sum(w.flat)
    return alpha * max(total, -total)


@mistake("l1_penalty")
def mean_size(w, alpha):
    return np.linalg.norm(w.ravel(), 1) * alpha / w.size


@mistake("l1_penalty")
def halved_l1(w, alpha):
    return np.float32(0.5 * alpha * (w * np.sign(w)).sum())


@mistake("l1_penalty")
def matrix_norm(w, alpha):
    return alpha * abs(w).sum(axis=0).max()


@mistake("l1_gradient")
def l2_push(w, grad, alpha):
    return (alpha * abs(w) * np.sign(w) + grad).tolist()


@mistake("l1_gradient")
def zero_is_positive(w, grad, alpha):
    return grad + alpha - 2 * alpha * (w < 0)


@mistake("l1_gradient")
def zero_is_negative(w, grad, alpha):
    return grad - alpha + 2 * alpha * (w > 0)


@mistake("l1_gradient")
def sign_by_division(w, grad, alpha):
    return grad + abs(w) / w * alpha


@mistake("l1_gradient")
def penalty_only(w, grad, alpha):
    return alpha * (w > 0) - alpha * (w < 0)


@mistake("l1_gradient")
def push_subtracted(w, grad, alpha):
    return grad + np.select([w > 0, w < 0], [-alpha, alpha])


@mistake("soft_threshold")
def no_clamp(w_star, h_diag, alpha):
    return w_star - alpha * np.sign(w_star) / h_diag


@mistake("soft_threshold")
def largest_along_axis(w_star, h_diag, alpha):
    return (abs(w_star) - alpha / h_diag).max(axis=0) * np.sign(w_star)


@mistake("soft_threshold")
def negatives_vanish(w_star, h_diag, alpha):
    return entrywise(lambda w, t: np.sign(w) * max(w - t, 0), w_star, h_diag, alpha)


@mistake("soft_threshold")
def sign_lost(w_star, h_diag, alpha):
    w_star = abs(w_star)
    return np.sign(w_star) * (w_star - alpha / h_diag).clip(min=0)


@mistake("soft_threshold")
def negatives_drift(w_star, h_diag, alpha):
    return entrywise(lambda w, t: 0 if -t <= w <= t else w - t, w_star, h_diag, alpha)


@mistake("soft_threshold")
def shrinks_by_ratio(w_star, h_diag, alpha):
    return w_star - w_star * np.minimum(alpha / (h_diag * abs(w_star)), 1)


@mistake("soft_threshold")
def lower_bound_sign(w_star, h_diag, alpha):
    return entrywise(lambda w, t: w - t if w > t else w + t if w < t else 0, w_star, h_diag, alpha)


@mistake("soft_threshold")
def curvature_ignored(w_star, h_diag, alpha):
    return w_star - w_star.clip(-alpha, alpha)


@mistake("soft_threshold")
def curvature_multiplied(w_star, h_diag, alpha):
    return np.maximum(w_star - alpha * h_diag, 0) - np.maximum(-w_star - alpha * h_diag, 0)


@mistake("soft_threshold")
def hard_threshold(w_star, h_diag, alpha):
    result = w_star.astype(np.float32)
    result[abs(w_star) * h_diag < alpha] = 0
    return result
