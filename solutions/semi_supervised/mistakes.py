import torch
from torch.nn import functional as F

from autograder.checks import mistake

import reference


def summed(logits, y):
    return F.cross_entropy(logits, y, ignore_index=-1, reduction="sum")


@mistake(
    "masked_cross_entropy",
    "Unlabelled rows are trained towards the last class. As an index, −1 means the last entry.",
    credit=0,
)
def marker_as_last_class(logits, y):
    return F.cross_entropy(logits, y % logits.shape[1])


@mistake(
    "masked_cross_entropy",
    "You divide by the number of all rows, so unlabelled ones dilute the loss.",
)
def over_all_rows(logits, y):
    return summed(logits, y) / len(y)


@mistake(
    "masked_cross_entropy",
    "A batch with no labels has no finite loss, as happens when you take the mean of nothing. "
    "Its loss should be 0.",
)
def nan_without_labels(logits, y):
    return F.cross_entropy(logits, y, ignore_index=-1)


@mistake("masked_cross_entropy", "You treat class 0 as unlabelled. Only −1 marks that.")
def class_zero_dropped(logits, y):
    return reference.masked_cross_entropy(logits, torch.where(y > 0, y, -1))


@mistake(
    "masked_cross_entropy",
    "Your loss is not finite for large logits. That happens when a probability rounds to 0, or "
    "an exponential overflows, before the logarithm is taken.",
)
def log_of_softmax(logits, y):
    return -logits.softmax(dim=1)[y >= 0, y[y >= 0]].log().sum() / (y >= 0).sum().clamp(min=1)


@mistake(
    "pseudo_labels", "You compare the largest logit with the threshold, which is a probability."
)
def threshold_on_logits(logits, y, threshold):
    size, guess = logits.max(dim=1)
    return torch.where((y < 0) & (size >= threshold), guess, y)


@mistake("pseudo_labels", "A confident guess replaces a true label. The true label should win.")
def true_labels_overwritten(logits, y, threshold):
    confidence, guess = logits.softmax(dim=1).max(dim=1)
    return torch.where(confidence >= threshold, guess, y)


@mistake("pseudo_labels", "`y` has no effect, so the true labels are lost.", credit=25)
def true_labels_ignored(logits, y, threshold):
    return reference.pseudo_labels(logits, torch.full_like(y, -1), threshold)


@mistake(
    "pseudo_labels", "Every unlabelled row gets a guess, however unsure the model is.", credit=0
)
def threshold_ignored(logits, y, threshold):
    return reference.pseudo_labels(logits, y, 0)


@mistake("pseudo_labels", "A confidence equal to the threshold gets no guess. It should be enough.")
def strict_threshold(logits, y, threshold):
    confidence, guess = logits.softmax(dim=1).max(dim=1)
    return torch.where((y < 0) & (confidence > threshold), guess, y)


@mistake(
    "pseudo_labels",
    "Your labels are right, but you write them into the caller's `y`. At the next step, the "
    "guesses would pass for true labels.",
)
def guesses_written_into_y(logits, y, threshold):
    return y.copy_(reference.pseudo_labels(logits, y, threshold))


def guesses_only(logits, y, threshold):
    return torch.where(y < 0, reference.pseudo_labels(logits, y, threshold), -1)


@mistake(
    "pseudo_label_loss",
    "You divide the guesses' loss by the number of confident rows. Then a single early guess "
    "weighs as much as all the labels.",
)
def over_confident_rows(logits, y, threshold, weight):
    guessed = reference.masked_cross_entropy(logits, guesses_only(logits, y, threshold))
    return reference.masked_cross_entropy(logits, y) + weight * guessed


@mistake(
    "pseudo_label_loss",
    "You average over the confident rows alone, and have no finite loss when there are none. "
    "Look again at the second term's divisor.",
)
def nan_when_nothing_confident(logits, y, threshold, weight):
    guessed = nan_without_labels(logits, guesses_only(logits, y, threshold))
    return reference.masked_cross_entropy(logits, y) + weight * guessed


@mistake(
    "pseudo_label_loss",
    "A batch with no unlabelled rows has no finite loss. A term with no rows should be 0.",
)
def nan_when_all_labelled(logits, y, threshold, weight):
    total = summed(logits, guesses_only(logits, y, threshold))
    return reference.masked_cross_entropy(logits, y) + weight * total / (y < 0).sum()


@mistake(
    "pseudo_label_loss",
    "You divide the guesses' loss by the size of the whole batch, labelled rows included.",
)
def over_whole_batch(logits, y, threshold, weight):
    return reference.pseudo_label_loss(logits, y, threshold, weight * (y < 0).sum() / len(y))


@mistake(
    "pseudo_label_loss",
    "The labelled rows count in your second sum too. `pseudo_labels` returns the true labels as "
    "well as the guesses.",
)
def labels_counted_twice(logits, y, threshold, weight):
    total = summed(logits, reference.pseudo_labels(logits, y, threshold))
    return reference.masked_cross_entropy(logits, y) + weight * total / (y < 0).sum().clamp(min=1)


@mistake(
    "pseudo_label_loss",
    "Your value is right, but the guessed rows get no gradient. The guesses are constants; the "
    "logits that are scored against them are not.",
)
def guessed_rows_detached(logits, y, threshold, weight):
    logits = torch.where((y < 0)[:, None], logits.detach(), logits)
    return reference.pseudo_label_loss(logits, y, threshold, weight)


@mistake(
    "consistency_loss",
    "Your value is right, but a gradient also reaches `target_logits`, which should act as a "
    "fixed label.",
)
def target_not_detached(logits, target_logits):
    return ((logits.softmax(dim=1) - target_logits.softmax(dim=1)) ** 2).sum() / len(logits)


@mistake("consistency_loss", "Your value is right, but you hold the wrong argument fixed.")
def wrong_side_detached(logits, target_logits):
    return reference.consistency_loss(target_logits, logits)


@mistake(
    "consistency_loss",
    "You average over the classes as well as the rows, as `mse_loss` does. Classes are summed.",
)
def mean_over_classes(logits, target_logits):
    return reference.consistency_loss(logits, target_logits) / logits.shape[1]


@mistake("consistency_loss", "You add up over the rows. They should be averaged.")
def sum_over_rows(logits, target_logits):
    return reference.consistency_loss(logits, target_logits) * len(logits)


@mistake(
    "consistency_loss",
    "You compare logits, not probabilities. Logits can differ while the predictions are the same.",
    credit=25,
)
def logits_compared(logits, target_logits):
    return ((logits - target_logits.detach()) ** 2).sum() / len(logits)


@mistake("realness_logit", "You take the first column as the fake class. It is the last.")
def fake_class_first(logits):
    return reference.realness_logit(logits.flip(1))


@mistake("realness_logit", "Your sum over the real classes includes the fake one.")
def fake_class_in_sum(logits):
    return logits.logsumexp(dim=1) - logits[:, -1]


@mistake(
    "realness_logit", "Only the best real class counts. All of them together mean real.", credit=25
)
def best_class_only(logits):
    return logits[:, :-1].amax(dim=1) - logits[:, -1]


@mistake("realness_logit", "You return the probability of real, not its logit.", credit=0)
def probability_returned(logits):
    return 1 - logits.softmax(dim=1)[:, -1]


@mistake(
    "realness_logit",
    "Your result is not finite when a real class has a large logit, as happens when an "
    "exponential overflows before the logarithm is taken.",
)
def realness_overflows(logits):
    return logits[:, :-1].exp().sum(dim=1).log() - logits[:, -1]


@mistake(
    "realness_logit",
    "Your result is not finite when either side leads by far, as happens when a probability "
    "rounds to 0 or 1. The softmax's divisor cancels, so you need never form one.",
)
def realness_by_probabilities(logits):
    p = logits.softmax(dim=1)
    return (p[:, :-1].sum(dim=1) / p[:, -1]).log()


@mistake(
    "k_plus_one_loss",
    "Your labelled term takes its softmax over all K + 1 columns. It asks which class an example "
    "has, given that it is real.",
)
def fake_column_in_labelled_term(labelled_logits, y, unlabelled_logits, fake_logits):
    extra = F.softplus(-reference.realness_logit(labelled_logits)).mean()
    return reference.k_plus_one_loss(labelled_logits, y, unlabelled_logits, fake_logits) + extra


@mistake("k_plus_one_loss", "You reward calling the unlabelled rows fake and the fakes real.")
def real_and_fake_swapped(labelled_logits, y, unlabelled_logits, fake_logits):
    return reference.k_plus_one_loss(labelled_logits, y, fake_logits, unlabelled_logits)


@mistake("k_plus_one_loss", "You average the three means. They should be added.")
def three_means_averaged(labelled_logits, y, unlabelled_logits, fake_logits):
    return reference.k_plus_one_loss(labelled_logits, y, unlabelled_logits, fake_logits) / 3


@mistake(
    "k_plus_one_loss",
    "No gradient reaches `fake_logits`, so the discriminator cannot learn from the fakes.",
)
def fakes_give_no_gradient(labelled_logits, y, unlabelled_logits, fake_logits):
    return reference.k_plus_one_loss(labelled_logits, y, unlabelled_logits, fake_logits.detach())


@mistake(
    "k_plus_one_loss",
    "Your loss is not finite for large logits. That happens when a probability rounds to 0 or 1, "
    "or an exponential overflows, before the logarithm is taken.",
)
def k_plus_one_overflows(labelled_logits, y, unlabelled_logits, fake_logits):
    real, fake = 1 - unlabelled_logits.softmax(dim=1)[:, -1], fake_logits.softmax(dim=1)[:, -1]
    return F.cross_entropy(labelled_logits[:, :-1], y) - real.log().mean() - fake.log().mean()
