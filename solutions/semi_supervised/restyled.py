"""Each known mistake as another student might write it."""

import torch
from torch.nn import functional as F

from autograder.checks import mistake


def surprises(logits, y):
    return -logits.log_softmax(-1)[torch.arange(len(y)), y]


def mean_or_zero(values):
    return values.mean() if len(values) else 0.0


def supervised(logits, y):
    return mean_or_zero(surprises(logits, y)[y != -1])


@mistake("masked_cross_entropy")
def marker_as_last_class(logits, y):
    return surprises(logits, y).mean()


@mistake("masked_cross_entropy")
def over_all_rows(logits, y):
    return (surprises(logits, y) * (y != -1)).mean()


@mistake("masked_cross_entropy")
def nan_without_labels(logits, y):
    return surprises(logits, y)[y != -1].mean()


@mistake("masked_cross_entropy")
def class_zero_dropped(logits, y):
    return mean_or_zero(surprises(logits, y)[y > 0])


@mistake("masked_cross_entropy")
def log_of_softmax(logits, y):
    p = logits.exp() / logits.exp().sum(1, keepdim=True)
    return mean_or_zero(-torch.log(p[torch.arange(len(y)), y])[y != -1])


def sureness(logits):
    return F.softmax(logits, -1).amax(-1)


def filled(logits, y, chosen):
    labels = y.clone()
    labels[chosen] = logits[chosen].argmax(-1)
    return labels


@mistake("pseudo_labels")
def threshold_on_logits(logits, y, threshold):
    return filled(logits, y, (logits >= threshold).any(1) & (y == -1))


@mistake("pseudo_labels")
def true_labels_overwritten(logits, y, threshold):
    return filled(logits, y, sureness(logits) >= threshold).tolist()


@mistake("pseudo_labels")
def true_labels_ignored(logits, y, threshold):
    return logits.argmax(-1).masked_fill(sureness(logits) < threshold, -1)


@mistake("pseudo_labels")
def threshold_ignored(logits, y, threshold):
    return filled(logits, y, y == -1)


@mistake("pseudo_labels")
def strict_threshold(logits, y, threshold):
    return filled(logits, y, ~(sureness(logits) <= threshold) & (y == -1))


@mistake("pseudo_labels")
def guesses_written_into_y(logits, y, threshold):
    for n, confidence in enumerate(sureness(logits)):
        if y[n] == -1 and confidence >= threshold:
            y[n] = logits[n].argmax()
    return y


def guess_losses(logits, y, threshold):
    return surprises(logits, logits.argmax(-1))[(y == -1) & (sureness(logits) >= threshold)]


@mistake("pseudo_label_loss")
def over_confident_rows(logits, y, threshold, weight):
    return supervised(logits, y) + weight * mean_or_zero(guess_losses(logits, y, threshold))


@mistake("pseudo_label_loss")
def nan_when_nothing_confident(logits, y, threshold, weight):
    return supervised(logits, y) + weight * guess_losses(logits, y, threshold).mean()


@mistake("pseudo_label_loss")
def nan_when_all_labelled(logits, y, threshold, weight):
    each = surprises(logits, logits.argmax(-1)) * (sureness(logits) >= threshold)
    return supervised(logits, y) + weight * each[y == -1].mean()


@mistake("pseudo_label_loss")
def over_whole_batch(logits, y, threshold, weight):
    return supervised(logits, y) + weight * guess_losses(logits, y, threshold).sum() / len(logits)


@mistake("pseudo_label_loss")
def labels_counted_twice(logits, y, threshold, weight):
    total = guess_losses(logits, y, threshold).sum() + surprises(logits, y)[y != -1].sum()
    return supervised(logits, y) + weight * total / max(y.tolist().count(-1), 1)


@mistake("pseudo_label_loss")
def guessed_rows_detached(logits, y, threshold, weight):
    with torch.no_grad():
        guessed = guess_losses(logits, y, threshold).sum() / max(y.tolist().count(-1), 1)
    return supervised(logits, y) + weight * guessed


def squares(logits, target_logits):
    return F.mse_loss(F.softmax(logits, -1), F.softmax(target_logits, -1), reduction="none")


@mistake("consistency_loss")
def target_not_detached(logits, target_logits):
    return squares(logits, target_logits).sum(1).mean()


@mistake("consistency_loss")
def wrong_side_detached(logits, target_logits):
    return squares(logits.data, target_logits).sum(1).mean()


@mistake("consistency_loss")
def mean_over_classes(logits, target_logits):
    return squares(logits, target_logits.data).mean()


@mistake("consistency_loss")
def sum_over_rows(logits, target_logits):
    return squares(logits, target_logits.data).sum()


@mistake("consistency_loss")
def logits_compared(logits, target_logits):
    return (logits - target_logits.data).norm(dim=1).square().mean()


@mistake("realness_logit")
def fake_class_first(logits):
    return torch.logsumexp(logits[:, 1:] - logits[:, :1], 1)


@mistake("realness_logit")
def fake_class_in_sum(logits):
    return -F.log_softmax(logits, 1)[:, -1]


@mistake("realness_logit")
def best_class_only(logits):
    return torch.stack([max(row[:-1]) - row[-1] for row in logits])


@mistake("realness_logit")
def probability_returned(logits):
    return F.softmax(logits, 1)[:, :-1].sum(1)


@mistake("realness_logit")
def realness_overflows(logits):
    return torch.stack([torch.log(sum(torch.exp(row[:-1]))) - row[-1] for row in logits])


@mistake("realness_logit")
def realness_by_probabilities(logits):
    return -torch.logit(F.softmax(logits, 1)[:, -1])


def called_real(logits):
    return -F.log_softmax(logits, 1)[:, :-1].logsumexp(1).mean()


def called_fake(logits):
    return -F.log_softmax(logits, 1)[:, -1].mean()


@mistake("k_plus_one_loss")
def fake_column_in_labelled_term(labelled, y, unlabelled, fake):
    return supervised(labelled, y) + called_real(unlabelled) + called_fake(fake)


@mistake("k_plus_one_loss")
def real_and_fake_swapped(labelled, y, unlabelled, fake):
    return supervised(labelled[:, :-1], y) + called_fake(unlabelled) + called_real(fake)


@mistake("k_plus_one_loss")
def three_means_averaged(labelled, y, unlabelled, fake):
    terms = supervised(labelled[:, :-1], y), called_real(unlabelled), called_fake(fake)
    return torch.stack(terms).mean()


@mistake("k_plus_one_loss")
def fakes_give_no_gradient(labelled, y, unlabelled, fake):
    return supervised(labelled[:, :-1], y) + called_real(unlabelled) + called_fake(fake).item()


@mistake("k_plus_one_loss")
def k_plus_one_overflows(labelled, y, unlabelled, fake):
    real, fooled = (torch.sigmoid(a[:, :-1].logsumexp(1) - a[:, -1]) for a in (unlabelled, fake))
    return supervised(labelled[:, :-1], y) - real.log().mean() - (1 - fooled).log().mean()
