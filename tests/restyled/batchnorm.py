"""Each known mistake as another student might write it."""

import numpy as np

from autograder.checks import mistake


def centred(x):
    return x - x.sum(axis=0) / len(x)


def squares(x):
    return (centred(x) ** 2).sum(axis=0)


def variance(x):
    return squares(x) / len(x)


@mistake("standardize")
def eps_under_root(x, eps):
    return centred(x) * (variance(x) + eps) ** -0.5


@mistake("standardize")
def sample_deviation(x, eps):
    return centred(x) / (eps + (squares(x) / (len(x) - 1)) ** 0.5)


@mistake("standardize")
def unsmoothed(x, eps):
    return np.transpose([(column - column.mean()) / column.std() for column in x.T])


@mistake("standardize")
def eps_after_division(x, eps):
    return eps + centred(x) * variance(x) ** -0.5


@mistake("standardize")
def over_variance(x, eps):
    return (centred(x) / (variance(x) + eps)).tolist()


@mistake("standardize")
def pooled_features(x, eps):
    return centred(x.ravel()).reshape(x.shape) / (variance(x.ravel()) ** 0.5 + eps)


@mistake("standardize")
def by_rows(x, eps):
    return [(row - row.mean()) / (row.std() + eps) for row in x]


def layer(x, gamma, beta, divisor, var):
    return [centred(x) / divisor * gamma + beta, np.average(x, axis=0)[None], var[None]]


@mistake("batchnorm_forward")
def notes_form(x, gamma, beta, eps):
    return layer(x, gamma, beta, variance(x) ** 0.5 + eps, variance(x))


@mistake("batchnorm_forward")
def sample_variance(x, gamma, beta, eps):
    var = squares(x) / (len(x) - 1)
    return layer(x, gamma, beta, (var + eps) ** 0.5, var)


@mistake("batchnorm_forward")
def eps_in_variance(x, gamma, beta, eps):
    var = variance(x) + eps
    return layer(x, gamma, beta, var**0.5, var)


@mistake("batchnorm_forward")
def deviation_returned(x, gamma, beta, eps):
    std = variance(x) ** 0.5
    return layer(x, gamma, beta, np.hypot(std, eps**0.5), std)


@mistake("batchnorm_forward")
def forward_unsmoothed(x, gamma, beta, eps):
    return layer(x, gamma, beta, x.std(axis=0), variance(x))


@mistake("batchnorm_forward")
def fixed_eps(x, gamma, beta, eps):
    return layer(x, gamma, beta, (variance(x) + 0.00001) ** 0.5, variance(x))


@mistake("batchnorm_forward")
def shift_first(x, gamma, beta, eps):
    out, mean, var = layer(x, 1, beta, (variance(x) + eps) ** 0.5, variance(x))
    return out * gamma, mean, var


@mistake("batchnorm_forward")
def no_scale_or_shift(x, gamma, beta, eps):
    return centred(x) / (variance(x) + eps) ** 0.5, x.mean(0), variance(x)


@mistake("batchnorm_forward")
def no_root(x, gamma, beta, eps):
    return layer(x, gamma, beta, variance(x) + eps, variance(x))


@mistake("batchnorm_forward")
def layer_norm(x, gamma, beta, eps):
    out, mean, var = layer(x.T, 1, 0, (variance(x.T) + eps) ** 0.5, variance(x.T))
    return out.T * gamma + beta, mean, var


def staged(dout, x, gamma, var):
    """The three routes to x, and the gradients for gamma and beta."""
    direct = dout * gamma * var**-0.5
    by_mean = -direct.sum(axis=0) / len(x)
    dvar = -0.5 * (dout * gamma * centred(x)).sum(axis=0) * var**-1.5
    by_variance = dvar * 2 * centred(x) / len(x)
    dgamma = np.einsum("nd,nd->d", dout, centred(x)) * var**-0.5
    return (direct, by_mean, by_variance), dgamma, sum(dout)


@mistake("batchnorm_backward")
def constant_statistics(dout, x, gamma, eps):
    routes, dgamma, dbeta = staged(dout, x, gamma, variance(x) + eps)
    return routes[0], dgamma, dbeta


@mistake("batchnorm_backward")
def constant_variance(dout, x, gamma, eps):
    routes, dgamma, dbeta = staged(dout, x, gamma, variance(x) + eps)
    return centred(routes[0]), dgamma, dbeta


@mistake("batchnorm_backward")
def constant_mean(dout, x, gamma, eps):
    routes, dgamma, dbeta = staged(dout, x, gamma, variance(x) + eps)
    return routes[0] + routes[2], dgamma, dbeta


@mistake("batchnorm_backward")
def backward_notes_form(dout, x, gamma, eps):
    routes, dgamma, dbeta = staged(dout, x, gamma, (variance(x) ** 0.5 + eps) ** 2)
    return sum(routes), dgamma, dbeta


@mistake("batchnorm_backward")
def backward_one_variance(dout, x, gamma, eps):
    scale = (np.std(x) ** 2 + eps) ** -0.5
    unit = scale * (x - x.mean(axis=0))
    dgamma, dbeta = (dout * unit).sum(axis=0), dout.sum(axis=0)
    return gamma * scale * (dout - (dbeta + unit * dgamma) / len(x)), dgamma, dbeta


@mistake("batchnorm_backward")
def backward_sample_variance(dout, x, gamma, eps):
    routes, dgamma, dbeta = staged(dout, x, gamma, squares(x) / (len(x) - 1) + eps)
    return sum(routes), dgamma, dbeta


@mistake("batchnorm_backward")
def backward_unsmoothed(dout, x, gamma, eps):
    routes, dgamma, dbeta = staged(dout, x, gamma, variance(x))
    return sum(routes), dgamma, dbeta


@mistake("batchnorm_backward")
def backward_without_gamma(dout, x, gamma, eps):
    routes, dgamma, dbeta = staged(dout, x, np.ones_like(gamma), variance(x) + eps)
    return sum(routes), dgamma, dbeta


@mistake("batchnorm_backward")
def averaged_gradients(dout, x, gamma, eps):
    routes, dgamma, _ = staged(dout, x, gamma, variance(x) + eps)
    return sum(routes), dgamma / x.shape[0], dout.mean(axis=0)


@mistake("batchnorm_backward")
def dgamma_from_input(dout, x, gamma, eps):
    routes, _, dbeta = staged(dout, x, gamma, variance(x) + eps)
    return sum(routes), np.diag(dout.T @ x), dbeta


def towards(running_mean, running_var, x, var, rate):
    old = np.array([running_mean, running_var])
    return old + rate * (np.array([x.mean(axis=0), var]) - old)


@mistake("update_running")
def momentum_reversed(running_mean, running_var, x, momentum):
    return towards(running_mean, running_var, x, squares(x) / (len(x) - 1), 1 - momentum)


@mistake("update_running")
def biased_running_variance(running_mean, running_var, x, momentum):
    return towards(running_mean, running_var, x, variance(x), momentum)


@mistake("update_running")
def other_convention(running_mean, running_var, x, momentum):
    return towards(running_mean, running_var, x, variance(x), 1 - momentum)


@mistake("update_running")
def deviation_stored(running_mean, running_var, x, momentum):
    return towards(running_mean, running_var, x, (squares(x) / (len(x) - 1)) ** 0.5, momentum)


@mistake("update_running")
def eps_stored(running_mean, running_var, x, momentum):
    return towards(running_mean, running_var, x, squares(x) / (len(x) - 1) + 1e-5, momentum)


@mistake("update_running")
def never_forgets(running_mean, running_var, x, momentum):
    mean = running_mean + sum(x) * momentum / len(x)
    return [mean, running_var + squares(x) * momentum / (len(x) - 1)]


@mistake("update_running")
def running_overwritten(running_mean, running_var, x, momentum):
    running_mean += momentum * (x.mean(axis=0) - running_mean)
    running_var += momentum * (squares(x) / (len(x) - 1) - running_var)
    return running_mean, running_var


@mistake("batchnorm_inference")
def batch_statistics(x, gamma, beta, running_mean, running_var, eps):
    return beta + centred(x) * gamma * (variance(x) + eps) ** -0.5


@mistake("batchnorm_inference")
def inference_unsmoothed(x, gamma, beta, running_mean, running_var, eps):
    return beta + (x - running_mean) * running_var**-0.5 * gamma


@mistake("batchnorm_inference")
def inference_notes_form(x, gamma, beta, running_mean, running_var, eps):
    scale = gamma / (running_var**0.5 + eps)
    return x * scale + (beta - running_mean * scale)


@mistake("batchnorm_inference")
def variance_as_deviation(x, gamma, beta, running_mean, running_var, eps):
    return [beta + (row - running_mean) / (eps + running_var) * gamma for row in x]


@mistake("batchnorm_inference")
def gamma_forgotten(x, gamma, beta, running_mean, running_var, eps):
    return beta + (x - running_mean) * (running_var + eps) ** -0.5


@mistake("batchnorm_inference")
def inference_shift_first(x, gamma, beta, running_mean, running_var, eps):
    return ((x - running_mean) * (running_var + eps) ** -0.5 + beta) * gamma


@mistake("batchnorm_inference")
def input_overwritten(x, gamma, beta, running_mean, running_var, eps):
    x -= running_mean
    x /= (running_var + eps) ** 0.5
    return x * gamma + beta
