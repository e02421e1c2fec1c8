"""Each known mistake as another student might write it."""

import math

import numpy as np

from autograder.checks import mistake


def half_squares(y, mean):
    return 0.5 * (y - mean) @ (y - mean)


def log_width(variance):
    return 0.5 * math.log(2 * math.pi * variance)


def picked(probs, labels):
    return [row[label] for row, label in zip(probs, labels, strict=True)]


def penalty(w, kind, scale):
    return sum(abs(v) if kind == "laplace" else v * v / 2 for v in (w / scale).flat)


def constant(kind, scale):
    return math.log(2 * scale) if kind == "laplace" else log_width(scale * scale)


def ridge(x, y, alpha):
    return x.T @ np.linalg.inv(x @ x.T + alpha * np.identity(len(x))) @ y


def posterior(prior_a, weights_b, table, effect, b):
    joint = np.outer(prior_a, weights_b) * table[..., effect]
    kept = joint.sum(axis=1) if b is None else joint[:, b]
    return kept / sum(kept)


def steps(belief, move, emission, observations):
    """The beliefs, and each step's evidence."""
    rows, evidence = [], []
    for column in emission.T[observations]:
        predicted = move.dot(rows[-1]) if rows else belief
        evidence.append(predicted.dot(column))
        rows.append(predicted * column / evidence[-1])
    return np.stack(rows), evidence


@mistake("gaussian_nll")
def std_as_variance(y, mean, std):
    return half_squares(y, mean) / std + len(y) * log_width(std)


@mistake("gaussian_nll")
def constant_dropped(y, mean, std):
    return half_squares(y / std, mean / std)


@mistake("gaussian_nll")
def constant_once(y, mean, std):
    return log_width(std * std) + half_squares(y, mean) / std / std


@mistake("gaussian_nll")
def gaussian_averaged(y, mean, std):
    return np.mean(np.square((y - mean) / std)) / 2 + log_width(std * std)


@mistake("gaussian_nll")
def gaussian_not_negated(y, mean, std):
    return sum(-0.5 * z * z - log_width(std * std) for z in (y - mean) / std)


@mistake("gaussian_nll")
def variance_multiplied(y, mean, std):
    return half_squares(y, mean) * std * std + len(y) * log_width(std * std)


@mistake("gaussian_nll")
def density_underflows(y, mean, std):
    return sum(-np.log(np.exp(-z * z / 2 - log_width(std * std))) for z in (y - mean) / std)


@mistake("categorical_nll")
def product_underflows(probs, labels):
    return np.log(1 / math.prod(picked(probs, labels)))


@mistake("categorical_nll")
def categorical_averaged(probs, labels):
    return np.mean([-math.log(p) for p in picked(probs, labels)])


@mistake("categorical_nll")
def in_bits(probs, labels):
    return sum(-math.log(p, 2) for p in picked(probs, labels))


@mistake("categorical_nll")
def base_ten(probs, labels):
    return sum(math.log(1 / p, 10) for p in picked(probs, labels))


@mistake("categorical_nll")
def predicted_class(probs, labels):
    return -sum(map(math.log, picked(probs, probs.argmax(axis=1))))


@mistake("categorical_nll")
def probability_floored(probs, labels):
    return -np.log(np.clip(picked(probs, labels), 1e-12, 1)).sum()


@mistake("negative_log_prior")
def prior_constant_dropped(w, kind, scale):
    return penalty(w, kind, scale)


@mistake("negative_log_prior")
def prior_constant_once(w, kind, scale):
    return penalty(w, kind, scale) + constant(kind, scale)


@mistake("negative_log_prior")
def prior_constant_per_row(w, kind, scale):
    return penalty(w, kind, scale) + w.shape[0] * constant(kind, scale)


@mistake("negative_log_prior")
def laplace_keeps_signs(w, kind, scale):
    term = w.sum() / scale if kind == "laplace" else penalty(w, kind, scale)
    return term + w.size * constant(kind, scale)


@mistake("negative_log_prior")
def prior_density_formed(w, kind, scale):
    densities = [np.exp(-penalty(one, kind, scale)) for one in w.reshape(-1, 1)]
    return w.size * constant(kind, scale) - np.log(densities).sum()


@mistake("negative_log_prior")
def kinds_swapped(w, kind, scale):
    other = {"gaussian": "laplace", "laplace": "gaussian"}[kind]
    return penalty(w, other, scale) + w.size * constant(other, scale)


@mistake("map_weights")
def ratio_inverted(x, y, noise_std, prior_std):
    return ridge(x, y, (prior_std / noise_std) ** 2)


@mistake("map_weights")
def ratio_not_squared(x, y, noise_std, prior_std):
    return ridge(x, y, noise_std / prior_std)


@mistake("map_weights")
def noise_ignored(x, y, noise_std, prior_std):
    return ridge(x, y, prior_std**-2)


@mistake("map_weights")
def alpha_everywhere(x, y, noise_std, prior_std):
    matrix = x.T @ x / noise_std**2 + np.ones((x.shape[1], x.shape[1])) / prior_std**2
    return np.linalg.lstsq(matrix, y @ x / noise_std**2, rcond=1e-12)[0]


@mistake("map_weights")
def errors_averaged(x, y, noise_std, prior_std):
    matrix = x.T @ x / len(x) + (noise_std / prior_std) ** 2 * np.eye(x.shape[1])
    return np.linalg.inv(matrix) @ (y @ x / len(x))


@mistake("cause_posterior")
def base_rate_ignored(prior_a, prior_b, table, effect, b):
    return posterior(np.ones(len(prior_a)), prior_b, table, effect, b)


@mistake("cause_posterior")
def other_prior_ignored(prior_a, prior_b, table, effect, b):
    return posterior(prior_a, [1 / len(prior_b)] * len(prior_b), table, effect, b)


@mistake("cause_posterior")
def not_normalised(prior_a, prior_b, table, effect, b):
    weights = prior_b if b is None else np.eye(len(prior_b))[b]
    return np.einsum("a,b,ab->a", prior_a, weights, table[..., effect])


@mistake("cause_posterior")
def zero_taken_for_none(prior_a, prior_b, table, effect, b):
    if not b:
        return posterior(prior_a, prior_b, table, effect, None)
    return posterior(prior_a, prior_b, table, effect, b)


@mistake("cause_posterior")
def no_explaining_away(prior_a, prior_b, table, effect, b):
    return posterior(prior_a, prior_b, table, effect, None).tolist()


@mistake("hmm_forward")
def transition_transposed(initial, transition, emission, observations):
    rows, evidence = steps(initial, transition, emission, observations)
    return rows, np.log(evidence).sum()


@mistake("hmm_forward")
def transition_first(initial, transition, emission, observations):
    rows, evidence = steps(transition.T.dot(initial), transition.T, emission, observations)
    return rows, np.log(evidence).sum()


@mistake("hmm_forward")
def sequence_underflows(initial, transition, emission, observations):
    alpha = [initial * emission[:, observations[0]]]
    for symbol in observations[1:]:
        alpha.append(alpha[-1] @ transition * emission[:, symbol])
    return np.array([row / row.sum() for row in alpha]), np.log(alpha[-1].sum())


@mistake("hmm_forward")
def hmm_negated(initial, transition, emission, observations):
    rows, evidence = steps(initial, transition.T, emission, observations)
    return rows, sum(math.log(1 / c) for c in evidence)


@mistake("hmm_forward")
def first_symbol_uncounted(initial, transition, emission, observations):
    rows, evidence = steps(initial, transition.T, emission, observations)
    return rows, sum(map(math.log, evidence[1:]))


@mistake("hmm_forward")
def evidence_read_too_late(initial, transition, emission, observations):
    rows, _ = steps(initial, transition.T, emission, observations)
    return rows, np.log(rows.sum(axis=1)).sum()
