import numpy as np

from autograder.checks import mistake

import reference


@mistake(
    "standardize",
    "You put `eps` under the root, as the frameworks do. This one function adds it after the root.",
)
def eps_under_root(x, eps):
    return (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0) + eps)


@mistake("standardize", "Your standard deviation divides by N − 1. Here it divides by N.")
def sample_deviation(x, eps):
    return (x - x.mean(axis=0)) / (x.std(axis=0, ddof=1) + eps)


@mistake("standardize", "`eps` has no effect, so a constant feature divides zero by zero.")
def unsmoothed(x, eps):
    return (x - x.mean(axis=0)) / x.std(axis=0)


@mistake(
    "standardize", "`eps` is added to the quotient and not to the divisor. Check your brackets."
)
def eps_after_division(x, eps):
    return (x - x.mean(axis=0)) / x.std(axis=0) + eps


@mistake("standardize", "You divide by the variance, which is in squared units.")
def over_variance(x, eps):
    return (x - x.mean(axis=0)) / (x.var(axis=0) + eps)


@mistake(
    "standardize",
    "You use one mean and spread for the whole array. Each feature has its own.",
    credit=25,
)
def pooled_features(x, eps):
    return (x - x.mean()) / (x.std() + eps)


@mistake(
    "standardize", "You standardise each example. The statistics run down a column.", credit=25
)
def by_rows(x, eps):
    return reference.standardize(x.T, eps).T


@mistake(
    "batchnorm_forward",
    "You divide by the standard deviation plus `eps`, as `standardize` does. The layer "
    "puts `eps` somewhere else, which matters when a feature hardly varies.",
)
def notes_form(x, gamma, beta, eps):
    return gamma * reference.standardize(x, eps) + beta, x.mean(axis=0), x.var(axis=0)


@mistake("batchnorm_forward", "Your variance divides by N − 1. Batch normalisation divides by N.")
def sample_variance(x, gamma, beta, eps):
    mean, var = x.mean(axis=0), x.var(axis=0, ddof=1)
    return reference.batchnorm_inference(x, gamma, beta, mean, var, eps), mean, var


@mistake(
    "batchnorm_forward",
    "The output is right, but the variance that you return has `eps` in it. `eps` only guards the "
    "division.",
)
def eps_in_variance(x, gamma, beta, eps):
    out, mean, var = reference.batchnorm_forward(x, gamma, beta, eps)
    return out, mean, var + eps


@mistake(
    "batchnorm_forward",
    "The output is right, but your third result is the standard deviation, not the variance.",
)
def deviation_returned(x, gamma, beta, eps):
    return *reference.batchnorm_forward(x, gamma, beta, eps)[:2], x.std(axis=0)


@mistake("batchnorm_forward", "`eps` has no effect, so a constant feature divides zero by zero.")
def forward_unsmoothed(x, gamma, beta, eps):
    return reference.batchnorm_forward(x, gamma, beta, 0)


@mistake("batchnorm_forward", "You always use an `eps` of 0.00001, whatever is passed in.")
def fixed_eps(x, gamma, beta, eps):
    return reference.batchnorm_forward(x, gamma, beta, 1e-5)


@mistake("batchnorm_forward", "You shift before you scale, so `gamma` multiplies `beta` too.")
def shift_first(x, gamma, beta, eps):
    return reference.batchnorm_forward(x, gamma, gamma * beta, eps)


@mistake(
    "batchnorm_forward",
    "You stop at the normalised values. `gamma` and `beta` have no effect.",
    credit=25,
)
def no_scale_or_shift(x, gamma, beta, eps):
    return reference.batchnorm_forward(x, 1, 0, eps)


@mistake("batchnorm_forward", "You divide by the variance plus `eps`, and never take the root.")
def no_root(x, gamma, beta, eps):
    mean, var = x.mean(axis=0), x.var(axis=0)
    return gamma * (x - mean) / (var + eps) + beta, mean, var


@mistake(
    "batchnorm_forward",
    "Your statistics are those of each example, which is layer normalisation. Batch "
    "normalisation takes them down each column.",
    credit=25,
)
def layer_norm(x, gamma, beta, eps):
    mean, var = x.mean(axis=1, keepdims=True), x.var(axis=1, keepdims=True)
    return reference.batchnorm_inference(x, gamma, beta, mean, var, eps), mean, var


def gradients(dout, x, gamma, root, *, via_mean=True, via_variance=True):
    x_hat = (x - x.mean(axis=0)) / root
    inner = dout - via_mean * dout.mean(axis=0) - via_variance * x_hat * (dout * x_hat).mean(axis=0)
    return gamma / root * inner, (dout * x_hat).sum(axis=0), dout.sum(axis=0)


@mistake(
    "batchnorm_backward",
    "Your `dx` treats the mean and the variance as constants. Both move when any entry of the "
    "column does.",
    credit=0,
)
def constant_statistics(dout, x, gamma, eps):
    root = np.sqrt(x.var(axis=0) + eps)
    return gradients(dout, x, gamma, root, via_mean=False, via_variance=False)


@mistake("batchnorm_backward", "Your `dx` lacks the route through the variance.", credit=25)
def constant_variance(dout, x, gamma, eps):
    return gradients(dout, x, gamma, np.sqrt(x.var(axis=0) + eps), via_variance=False)


@mistake(
    "batchnorm_backward",
    "Your `dx` lacks the route through the mean, so its columns do not add up to zero.",
    credit=25,
)
def constant_mean(dout, x, gamma, eps):
    return gradients(dout, x, gamma, np.sqrt(x.var(axis=0) + eps), via_mean=False)


@mistake(
    "batchnorm_backward",
    "You normalise by the standard deviation plus `eps`, as `standardize` does. These are the "
    "gradients of `batchnorm_forward`, so use its divisor.",
)
def backward_notes_form(dout, x, gamma, eps):
    return gradients(dout, x, gamma, x.std(axis=0) + eps)


@mistake(
    "batchnorm_backward",
    "You take one variance over all the entries of `x`. Each column has its own.",
)
def backward_one_variance(dout, x, gamma, eps):
    return gradients(dout, x, gamma, np.sqrt(x.var() + eps))


@mistake("batchnorm_backward", "Your variance divides by N − 1, and the forward pass's by N.")
def backward_sample_variance(dout, x, gamma, eps):
    return gradients(dout, x, gamma, np.sqrt(x.var(axis=0, ddof=1) + eps))


@mistake("batchnorm_backward", "`eps` has no effect on your gradients, though the layer uses it.")
def backward_unsmoothed(dout, x, gamma, eps):
    return reference.batchnorm_backward(dout, x, gamma, 0)


@mistake("batchnorm_backward", "`gamma` has no effect on your `dx`, though it scales every output.")
def backward_without_gamma(dout, x, gamma, eps):
    return reference.batchnorm_backward(dout, x, 1, eps)


@mistake(
    "batchnorm_backward",
    "`dgamma` and `dbeta` are averaged over the batch. Any 1/N of the loss is already in `dout`.",
)
def averaged_gradients(dout, x, gamma, eps):
    dx, dgamma, dbeta = reference.batchnorm_backward(dout, x, gamma, eps)
    return dx, dgamma / len(x), dbeta / len(x)


@mistake(
    "batchnorm_backward", "Your `dgamma` uses the raw input. What does `gamma` really multiply?"
)
def dgamma_from_input(dout, x, gamma, eps):
    dx, _, dbeta = reference.batchnorm_backward(dout, x, gamma, eps)
    return dx, (dout * x).sum(axis=0), dbeta


def blend(old, new, weight):
    return (1 - weight) * old + weight * new


@mistake(
    "update_running",
    "Your momentum weights the old value. In torch, and here, it weights the new one.",
)
def momentum_reversed(running_mean, running_var, x, momentum):
    return reference.update_running(running_mean, running_var, x, 1 - momentum)


@mistake(
    "update_running",
    "The variance that you store divides by N. That suits normalising a batch, but it "
    "underestimates the population's variance.",
)
def biased_running_variance(running_mean, running_var, x, momentum):
    return blend(running_mean, x.mean(0), momentum), blend(running_var, x.var(0), momentum)


@mistake(
    "update_running",
    "Your momentum weights the old value, and your variance divides by N. Some courses do so; "
    "torch differs on both counts.",
)
def other_convention(running_mean, running_var, x, momentum):
    return blend(x.mean(0), running_mean, momentum), blend(x.var(0), running_var, momentum)


@mistake("update_running", "You mix the batch's standard deviation into the running variance.")
def deviation_stored(running_mean, running_var, x, momentum):
    return blend(running_mean, x.mean(0), momentum), blend(running_var, x.std(0, ddof=1), momentum)


@mistake(
    "update_running",
    "You add a small constant to the batch's variance before storing it. Test mode adds `eps` "
    "itself, so it would count twice.",
)
def eps_stored(running_mean, running_var, x, momentum):
    mean, var = reference.update_running(running_mean, running_var, x, momentum)
    return mean, var + momentum * 1e-5


@mistake(
    "update_running",
    "The old values keep their full weight, so the statistics pile up. An average's weights add "
    "up to 1.",
)
def never_forgets(running_mean, running_var, x, momentum):
    return running_mean + momentum * x.mean(0), running_var + momentum * x.var(0, ddof=1)


@mistake(
    "update_running",
    "Your values are right, but you overwrite the caller's running statistics. Operators such as "
    "`*=` change an array in place.",
)
def running_overwritten(running_mean, running_var, x, momentum):
    running_mean[:], running_var[:] = reference.update_running(
        running_mean, running_var, x, momentum
    )
    return running_mean, running_var


@mistake(
    "batchnorm_inference",
    "You normalise by this batch's statistics, so a prediction depends on the other rows.",
    credit=0,
)
def batch_statistics(x, gamma, beta, running_mean, running_var, eps):
    return reference.batchnorm_forward(x, gamma, beta, eps)[0]


@mistake(
    "batchnorm_inference",
    "`eps` has no effect at test time. The layer must divide as it did in training.",
)
def inference_unsmoothed(x, gamma, beta, running_mean, running_var, eps):
    return reference.batchnorm_inference(x, gamma, beta, running_mean, running_var, 0)


@mistake(
    "batchnorm_inference",
    "You add `eps` after the root, as `standardize` does. The layer must divide as in training.",
)
def inference_notes_form(x, gamma, beta, running_mean, running_var, eps):
    return gamma * (x - running_mean) / (np.sqrt(running_var) + eps) + beta


@mistake(
    "batchnorm_inference", "You treat `running_var` as a standard deviation, and take no root."
)
def variance_as_deviation(x, gamma, beta, running_mean, running_var, eps):
    return gamma * (x - running_mean) / (running_var + eps) + beta


@mistake(
    "batchnorm_inference", "`gamma` has no effect. The learned scale applies at test time too."
)
def gamma_forgotten(x, gamma, beta, running_mean, running_var, eps):
    return reference.batchnorm_inference(x, 1, beta, running_mean, running_var, eps)


@mistake("batchnorm_inference", "You shift before you scale, so `gamma` multiplies `beta` too.")
def inference_shift_first(x, gamma, beta, running_mean, running_var, eps):
    return reference.batchnorm_inference(x, gamma, gamma * beta, running_mean, running_var, eps)


@mistake(
    "batchnorm_inference",
    "Your values are right, but you overwrite the caller's `x`. Operators such as `-=` change an "
    "array in place.",
)
def input_overwritten(x, gamma, beta, running_mean, running_var, eps):
    x[:] = reference.batchnorm_inference(x, gamma, beta, running_mean, running_var, eps)
    return x
