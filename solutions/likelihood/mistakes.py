import numpy as np

from autograder.checks import mistake

import reference


def gaussian_constant(std):
    return np.log(std * np.sqrt(2 * np.pi))


def true_class(probs, labels):
    return probs[np.arange(len(labels)), labels]


@mistake("gaussian_nll", "You treat `std` as the variance. It is σ, and the variance is σ².")
def std_as_variance(y, mean, std):
    return reference.gaussian_nll(y, mean, np.sqrt(std))


@mistake(
    "gaussian_nll",
    "You leave out the constant. It does not move the best prediction, but it is part of the "
    "likelihood, and it is needed to compare values of σ.",
)
def constant_dropped(y, mean, std):
    return np.sum((y - mean) ** 2) / (2 * std**2)


@mistake("gaussian_nll", "You count the constant once. Each example's density has its own.")
def constant_once(y, mean, std):
    return np.sum((y - mean) ** 2) / (2 * std**2) + gaussian_constant(std)


@mistake("gaussian_nll", "You average over the examples. Their log-likelihoods add up.")
def gaussian_averaged(y, mean, std):
    return reference.gaussian_nll(y, mean, std) / len(y)


@mistake("gaussian_nll", "You return the log-likelihood itself, and not its negative.")
def gaussian_not_negated(y, mean, std):
    return -reference.gaussian_nll(y, mean, std)


@mistake(
    "gaussian_nll",
    "Your squared errors are multiplied by σ², not divided by it. Check your brackets: "
    "`a / 2 * b` means `(a / 2) * b`.",
)
def variance_multiplied(y, mean, std):
    return np.sum((y - mean) ** 2 / 2 * std**2 + gaussian_constant(std))


@mistake(
    "gaussian_nll",
    "A far-off target makes your result infinite or NaN, as happens when its density is formed "
    "and rounded to 0. Take the logarithm on paper.",
)
def density_underflows(y, mean, std):
    densities = np.exp(-((y - mean) ** 2) / (2 * std**2)) / (std * np.sqrt(2 * np.pi))
    return -np.log(np.prod(densities))


@mistake(
    "categorical_nll",
    "Your result is not finite when the likelihood is tiny, as happens when the probabilities are "
    "multiplied first. What does a logarithm do to a product?",
)
def product_underflows(probs, labels):
    return -np.log(np.prod(true_class(probs, labels)))


@mistake("categorical_nll", "You return the mean, which is the cross-entropy. We want the total.")
def categorical_averaged(probs, labels):
    return reference.categorical_nll(probs, labels) / len(labels)


@mistake("categorical_nll", "Your logarithms are to base 2. Ours are natural.")
def in_bits(probs, labels):
    return -np.sum(np.log2(true_class(probs, labels)))


@mistake("categorical_nll", "Your logarithms are to base 10. Ours are natural.")
def base_ten(probs, labels):
    return -np.sum(np.log10(true_class(probs, labels)))


@mistake(
    "categorical_nll",
    "You score the class that the model prefers. The likelihood is that of the true label.",
    credit=25,
)
def predicted_class(probs, labels):
    return -np.sum(np.log(probs.max(axis=1)))


@mistake(
    "categorical_nll",
    "Tiny probabilities count as 1e-12. Take them as they are, with no clipping and nothing added.",
)
def probability_floored(probs, labels):
    return reference.categorical_nll(probs + 1e-12, labels)


@mistake("negative_log_prior", "You return the penalty alone. Each density also has a constant.")
def prior_constant_dropped(w, kind, scale):
    whole = reference.negative_log_prior(w, kind, scale)
    return whole - reference.negative_log_prior(0 * w, kind, scale)


@mistake("negative_log_prior", "You count the constant once. Each weight has its own.")
def prior_constant_once(w, kind, scale):
    constant = reference.negative_log_prior(np.zeros(1), kind, scale)
    return reference.negative_log_prior(w, kind, scale) - (w.size - 1) * constant


@mistake(
    "negative_log_prior",
    "Vectors work, but for a matrix you count one constant per row. Each entry has its own.",
)
def prior_constant_per_row(w, kind, scale):
    constant = reference.negative_log_prior(np.zeros(1), kind, scale)
    return reference.negative_log_prior(w, kind, scale) - (w.size - len(w)) * constant


@mistake(
    "negative_log_prior",
    "Under your Laplace prior, negative weights lower the total. The density is symmetric.",
)
def laplace_keeps_signs(w, kind, scale):
    if kind == "gaussian":
        return reference.negative_log_prior(w, kind, scale)
    return np.sum(w / scale + np.log(2 * scale))


@mistake(
    "negative_log_prior",
    "A far-off weight makes your total infinite or NaN, as happens when its density is formed "
    "and rounded to 0. Take the logarithm on paper.",
)
def prior_density_formed(w, kind, scale):
    if kind == "gaussian":
        return reference.negative_log_prior(w, kind, scale)
    return -np.sum(np.log(np.exp(-np.abs(w) / scale) / (2 * scale)))


@mistake("negative_log_prior", "You give each kind of prior the other one's formula.")
def kinds_swapped(w, kind, scale):
    return reference.negative_log_prior(w, "laplace" if kind == "gaussian" else "gaussian", scale)


@mistake(
    "map_weights",
    "Your α is upside down. Should noisier data make you trust the prior more, or less?",
)
def ratio_inverted(x, y, noise_std, prior_std):
    return reference.map_weights(x, y, prior_std, noise_std)


@mistake("map_weights", "Your α is a ratio of standard deviations. It should be one of variances.")
def ratio_not_squared(x, y, noise_std, prior_std):
    return reference.map_weights(x, y, np.sqrt(noise_std), np.sqrt(prior_std))


@mistake(
    "map_weights",
    "Your weights do not depend on `noise_std`. It sets how much the data count against the prior.",
    credit=25,
)
def noise_ignored(x, y, noise_std, prior_std):
    return reference.map_weights(x, y, 1, prior_std)


@mistake("map_weights", "You add α to every entry of XᵀX. It belongs on the diagonal alone.")
def alpha_everywhere(x, y, noise_std, prior_std):
    return np.linalg.pinv(x.T @ x + noise_std**2 / prior_std**2) @ x.T @ y


@mistake(
    "map_weights",
    "Your α is N times too large, as if the squared errors were averaged. They add up, which is "
    "how more data come to outweigh the prior.",
)
def errors_averaged(x, y, noise_std, prior_std):
    return reference.map_weights(x, y, noise_std * np.sqrt(len(x)), prior_std)


@mistake(
    "cause_posterior",
    "You leave out the prior of A. A cause that fits the effect well may still be a rare one.",
    credit=0,
)
def base_rate_ignored(prior_a, prior_b, table, effect, b):
    return reference.cause_posterior(1, prior_b, table, effect, b)


@mistake(
    "cause_posterior",
    "When B is hidden, you give all of its values the same weight. Some are more probable.",
)
def other_prior_ignored(prior_a, prior_b, table, effect, b):
    return reference.cause_posterior(prior_a, np.ones_like(prior_b), table, effect, b)


@mistake("cause_posterior", "Your result does not add up to 1. Bayes' rule ends with a division.")
def not_normalised(prior_a, prior_b, table, effect, b):
    return prior_a * (table[:, :, effect] @ prior_b if b is None else table[:, b, effect])


@mistake(
    "cause_posterior",
    "You treat `b = 0` as if B were hidden. In an `if`, both 0 and `None` count as false.",
)
def zero_taken_for_none(prior_a, prior_b, table, effect, b):
    return reference.cause_posterior(prior_a, prior_b, table, effect, b or None)


@mistake(
    "cause_posterior",
    "Seeing B changes nothing in your result. The causes are independent only until you see "
    "their effect.",
    credit=25,
)
def no_explaining_away(prior_a, prior_b, table, effect, b):
    return reference.cause_posterior(prior_a, prior_b, table, effect, None)


@mistake(
    "hmm_forward",
    "You run the transitions backwards. The row of `transition` is the state that you leave.",
)
def transition_transposed(initial, transition, emission, observations):
    return reference.hmm_forward(initial, transition.T, emission, observations)


@mistake(
    "hmm_forward",
    "You make a transition before the first symbol. `initial` is already the prediction for it.",
)
def transition_first(initial, transition, emission, observations):
    return reference.hmm_forward(initial @ transition, transition, emission, observations)


@mistake(
    "hmm_forward",
    "Short sequences work, but an improbable one has no finite log-likelihood. That happens when "
    "a running product is rounded to 0 before its logarithm is taken.",
)
def sequence_underflows(initial, transition, emission, observations):
    filtered, log_likelihood = reference.hmm_forward(initial, transition, emission, observations)
    return filtered, np.log(np.exp(log_likelihood))


@mistake("hmm_forward", "Your second result has the wrong sign. This one is not negated.")
def hmm_negated(initial, transition, emission, observations):
    filtered, log_likelihood = reference.hmm_forward(initial, transition, emission, observations)
    return filtered, -log_likelihood


@mistake(
    "hmm_forward",
    "Your beliefs are right, but your log-likelihood leaves out the first symbol.",
)
def first_symbol_uncounted(initial, transition, emission, observations):
    filtered, log_likelihood = reference.hmm_forward(initial, transition, emission, observations)
    return filtered, log_likelihood - np.log(initial @ emission[:, observations[0]])


@mistake(
    "hmm_forward",
    "Your beliefs are right, but your log-likelihood is 0. Once a belief is normalised, its total "
    "says nothing: keep what you divided by.",
    credit=25,
)
def evidence_read_too_late(initial, transition, emission, observations):
    filtered, _ = reference.hmm_forward(initial, transition, emission, observations)
    return filtered, np.log(filtered[-1].sum())
