"""Each known mistake as another student might write it."""

import numpy as np

from autograder.checks import mistake


@mistake("l2_penalty")
def half_dropped(w, alpha):
    return sum(alpha * weight * weight for weight in w.flat)


@mistake("l2_penalty")
def halved_twice(w, alpha):
    return alpha * ((w / 2) ** 2).sum()


@mistake("l2_penalty")
def mean_square(w, alpha):
    return np.vdot(w, w) * alpha / (2 * w.size)


@mistake("l2_penalty")
def divided_by_rows(w, alpha):
    return alpha / (2 * w.shape[0]) * np.square(w).sum()


@mistake("l2_penalty")
def norm_not_squared(w, alpha):
    return 0.5 * alpha * np.linalg.norm(w)


@mistake("l2_penalty")
def square_of_sum(w, alpha):
    total = sum(w.flat)
    return total * total * alpha * 0.5


@mistake("l2_penalty")
def vectors_only(w, alpha):
    return 0.5 * alpha * np.dot(w.transpose(), w)


@mistake("weight_decay_step")
def biases_decayed(w, b, grad_w, grad_b, lr, alpha):
    return [(1 - lr * alpha) * p - lr * g for p, g in ((w, grad_w), (b, grad_b))]


@mistake("weight_decay_step")
def biases_frozen(w, b, grad_w, grad_b, lr, alpha):
    return (1 - alpha * lr) * w - lr * grad_w, b.tolist()


@mistake("weight_decay_step")
def decay_doubled(w, b, grad_w, grad_b, lr, alpha):
    return w * (1 - 2 * lr * alpha) - lr * grad_w, b - lr * grad_b


@mistake("weight_decay_step")
def decay_halved(w, b, grad_w, grad_b, lr, alpha):
    return w - lr * grad_w - 0.5 * lr * alpha * w, b - lr * grad_b


@mistake("weight_decay_step")
def weights_grow(w, b, grad_w, grad_b, lr, alpha):
    return w - lr * grad_w + lr * alpha * w, b - lr * grad_b


@mistake("weight_decay_step")
def no_decay(w, b, grad_w, grad_b, lr, alpha):
    return w - grad_w * lr, b - lr * grad_b


@mistake("weight_decay_step")
def rate_missing(w, b, grad_w, grad_b, lr, alpha):
    return w - lr * grad_w - alpha * w, b - lr * grad_b


@mistake("weight_decay_step")
def decay_divided_by_rows(w, b, grad_w, grad_b, lr, alpha):
    return (1 - lr * alpha / w.shape[0]) * w - lr * grad_w, b - lr * grad_b


@mistake("weight_decay_step")
def decay_after_step(w, b, grad_w, grad_b, lr, alpha):
    w = w - lr * grad_w
    return w - lr * alpha * w, b - lr * grad_b


@mistake("weight_decay_step")
def stepped_in_place(w, b, grad_w, grad_b, lr, alpha):
    w *= 1 - lr * alpha
    w += -lr * grad_w
    b += -lr * grad_b
    return [w, b]


@mistake("l2_solution")
def alpha_everywhere(h, w_star, alpha):
    return np.linalg.inv(h + alpha * np.ones_like(h)).dot(h).dot(w_star)


@mistake("l2_solution")
def trailing_h_dropped(h, w_star, alpha):
    values, q = np.linalg.eigh(h)
    return q @ (q.T @ w_star / (values + alpha))


@mistake("l2_solution")
def solution_alpha_doubled(h, w_star, alpha):
    return np.linalg.inv(h / 2 + alpha * np.identity(w_star.size)) @ (h / 2) @ w_star


@mistake("l2_solution")
def coordinates_shrunk(h, w_star, alpha):
    return [w * h[i, i] / (alpha + h[i, i]) for i, w in enumerate(w_star)]


@mistake("l2_solution")
def factors_applied_to_weights(h, w_star, alpha):
    values = np.sort(np.linalg.eigvals(h))
    return w_star - alpha * w_star / (values + alpha)


@mistake("l2_solution")
def eigenvectors_as_rows(h, w_star, alpha):
    pairs = zip(*np.linalg.eigh(h), strict=True)
    return sum(value / (value + alpha) * row.dot(w_star) * row for value, row in pairs)


@mistake("l2_solution")
def inverse_by_entry(h, w_star, alpha):
    return np.dot(1 / (alpha * np.identity(len(h)) + h), h.dot(w_star))


@mistake("eigen_shrinkage")
def diagonal_for_eigenvalues(h, alpha):
    return sorted(h[i, i] / (h[i, i] + alpha) for i in range(len(h)))


@mistake("eigen_shrinkage")
def diagonal_as_it_comes(h, alpha):
    return 1 - alpha / (h.diagonal() + alpha)


@mistake("eigen_shrinkage")
def descending(h, alpha):
    values = np.linalg.svd(h, compute_uv=False)
    return values / (values + alpha)


@mistake("eigen_shrinkage")
def unsorted(h, alpha):
    return [value / (alpha + value) for value in np.linalg.eig(h)[0]]


@mistake("eigen_shrinkage")
def share_removed(h, alpha):
    return alpha / (np.linalg.eigh(h)[0] + alpha)


@mistake("eigen_shrinkage")
def shrinkage_brackets_missing(h, alpha):
    return [value / value + alpha for value in np.linalg.eigh(h)[0]]
