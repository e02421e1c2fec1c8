import numpy as np

from autograder.checks import mistake

import reference


@mistake(
    "l2_penalty", "Your penalty is twice too large. It has a half, to cancel the 2 in its gradient."
)
def half_dropped(w, alpha):
    return alpha * np.sum(w**2)


@mistake(
    "l2_penalty",
    "Your penalty is half of what it should be. Is the half applied twice, or squared?",
)
def halved_twice(w, alpha):
    return reference.l2_penalty(w, alpha) / 2


@mistake("l2_penalty", "You average over the weights. This penalty grows with their number.")
def mean_square(w, alpha):
    return alpha / 2 * np.mean(w**2)


@mistake(
    "l2_penalty",
    "You divide by the length of `w`, as if it were a batch size. The penalty does not depend on "
    "any count.",
)
def divided_by_rows(w, alpha):
    return reference.l2_penalty(w, alpha) / len(w)


@mistake("l2_penalty", "You use the length of the weight vector. The penalty has no square root.")
def norm_not_squared(w, alpha):
    return alpha / 2 * np.sqrt(np.sum(w**2))


@mistake("l2_penalty", "You square the sum, in which opposite weights have cancelled.", credit=25)
def square_of_sum(w, alpha):
    return alpha / 2 * np.sum(w) ** 2


@mistake(
    "l2_penalty",
    "Vectors are right, but a matrix of weights gives a matrix, as a matrix product would. The "
    "penalty is always one number.",
)
def vectors_only(w, alpha):
    return alpha / 2 * (w.T @ w)


@mistake("weight_decay_step", "Your biases decay too. The penalty covers only the weights.")
def biases_decayed(w, b, grad_w, grad_b, lr, alpha):
    return w - lr * (grad_w + alpha * w), b - lr * (grad_b + alpha * b)


@mistake(
    "weight_decay_step",
    "Your biases do not move. They are not decayed, but they still follow their gradient.",
)
def biases_frozen(w, b, grad_w, grad_b, lr, alpha):
    return w - lr * (grad_w + alpha * w), b


@mistake(
    "weight_decay_step", "Your decay is twice too strong. Differentiate the penalty with its half."
)
def decay_doubled(w, b, grad_w, grad_b, lr, alpha):
    return reference.weight_decay_step(w, b, grad_w, grad_b, lr, 2 * alpha)


@mistake(
    "weight_decay_step",
    "Your decay is half as strong as it should be. What becomes of the half when the square is "
    "differentiated?",
)
def decay_halved(w, b, grad_w, grad_b, lr, alpha):
    return reference.weight_decay_step(w, b, grad_w, grad_b, lr, alpha / 2)


@mistake("weight_decay_step", "Your decay term pushes the weights away from zero. Check its sign.")
def weights_grow(w, b, grad_w, grad_b, lr, alpha):
    return reference.weight_decay_step(w, b, grad_w, grad_b, lr, -alpha)


@mistake(
    "weight_decay_step",
    "`alpha` has no effect on your step. The given gradients do not include the penalty's.",
    credit=0,
)
def no_decay(w, b, grad_w, grad_b, lr, alpha):
    return reference.weight_decay_step(w, b, grad_w, grad_b, lr, 0)


@mistake(
    "weight_decay_step",
    "Your decay does not depend on the learning rate. It is part of the gradient, and is scaled "
    "like the rest.",
)
def rate_missing(w, b, grad_w, grad_b, lr, alpha):
    return (1 - alpha) * w - lr * grad_w, b - lr * grad_b


@mistake(
    "weight_decay_step",
    "Your decay is divided by the length of `w`, as if that were a batch size. The penalty does "
    "not depend on any count.",
)
def decay_divided_by_rows(w, b, grad_w, grad_b, lr, alpha):
    return reference.weight_decay_step(w, b, grad_w, grad_b, lr, alpha / len(w))


@mistake(
    "weight_decay_step",
    "You shrink the weights after the gradient step, so the step is shrunk too. The decay acts on "
    "the old weights.",
)
def decay_after_step(w, b, grad_w, grad_b, lr, alpha):
    return (1 - lr * alpha) * (w - lr * grad_w), b - lr * grad_b


@mistake(
    "weight_decay_step",
    "Your result is right, but you overwrite the caller's arrays, as `-=` does. Return new ones.",
)
def stepped_in_place(w, b, grad_w, grad_b, lr, alpha):
    w -= lr * (grad_w + alpha * w)
    b -= lr * grad_b
    return w, b


@mistake(
    "l2_solution",
    "You add `alpha` to every entry of H. The identity matrix puts it on the diagonal alone.",
)
def alpha_everywhere(h, w_star, alpha):
    return np.linalg.solve(h + alpha, h @ w_star)


@mistake(
    "l2_solution",
    "You apply the inverse straight to `w_star`, and leave out a factor. With no penalty, would "
    "you get `w_star` back?",
)
def trailing_h_dropped(h, w_star, alpha):
    return np.linalg.solve(h + alpha * np.eye(len(h)), w_star)


@mistake(
    "l2_solution",
    "Your penalty is twice too strong. With its half, its gradient has no factor of 2.",
)
def solution_alpha_doubled(h, w_star, alpha):
    return reference.l2_solution(h, w_star, 2 * alpha)


@mistake(
    "l2_solution",
    "You shrink each weight by its own diagonal entry of H. That is right only if the rest of H "
    "is zero.",
    credit=0,
)
def coordinates_shrunk(h, w_star, alpha):
    return np.diag(h) / (np.diag(h) + alpha) * w_star


@mistake(
    "l2_solution",
    "You multiply the weights themselves by the eigenvalues' factors. Those factors apply to the "
    "parts of `w_star` along the eigenvectors.",
    credit=25,
)
def factors_applied_to_weights(h, w_star, alpha):
    return reference.eigen_shrinkage(h, alpha) * w_star


@mistake(
    "l2_solution", "You read the eigenvectors from the rows of Q. numpy returns them as columns."
)
def eigenvectors_as_rows(h, w_star, alpha):
    values, q = np.linalg.eigh(h)
    return q.T @ np.diag(values / (values + alpha)) @ q @ w_star


@mistake(
    "l2_solution",
    "You divide by each entry of the matrix. A matrix's inverse is not the reciprocal of its "
    "entries.",
)
def inverse_by_entry(h, w_star, alpha):
    return (h + alpha * np.eye(len(h))) ** -1 @ h @ w_star


@mistake(
    "eigen_shrinkage",
    "You take the diagonal of H for its eigenvalues. They agree only if the rest of H is zero.",
    credit=0,
)
def diagonal_for_eigenvalues(h, alpha):
    values = np.sort(np.diag(h))
    return values / (values + alpha)


@mistake(
    "eigen_shrinkage",
    "You use the diagonal of H as it stands. You need its eigenvalues, from small to large.",
    credit=0,
)
def diagonal_as_it_comes(h, alpha):
    return np.diag(h) / (np.diag(h) + alpha)


@mistake(
    "eigen_shrinkage",
    "Your factors are right, but run from the largest eigenvalue to the smallest.",
)
def descending(h, alpha):
    return reference.eigen_shrinkage(h, alpha)[::-1]


@mistake(
    "eigen_shrinkage",
    "Your factors are right, but out of order. Not every eigenvalue routine sorts its results.",
)
def unsorted(h, alpha):
    values = np.linalg.eigvals(h)
    return values / (values + alpha)


@mistake(
    "eigen_shrinkage",
    "You return the share that the penalty removes, and not the share that is kept.",
)
def share_removed(h, alpha):
    return 1 - reference.eigen_shrinkage(h, alpha)


@mistake(
    "eigen_shrinkage",
    "You get 1 + `alpha` for every eigenvalue above zero. Check the brackets round the "
    "denominator.",
)
def shrinkage_brackets_missing(h, alpha):
    values = np.linalg.eigvalsh(h)
    return values / values + alpha
