import torch
from torch.nn import functional as F

from autograder.checks import mistake

import reference


@mistake(
    "discriminator_loss",
    "Your loss is right for ordinary logits, but not finite for large ones. That happens when a "
    "probability rounds to 0 or 1, or an exponential overflows, before the logarithm is taken.",
)
def discriminator_overflows(real_logits, fake_logits):
    return -real_logits.sigmoid().log().mean() - (1 - fake_logits.sigmoid()).log().mean()


@mistake(
    "discriminator_loss",
    "Each term is capped at 100, as `binary_cross_entropy` does once a probability has rounded to "
    "0 or 1. Work from the logits, and never form the probability.",
)
def discriminator_capped(real_logits, fake_logits):
    real = F.binary_cross_entropy(real_logits.sigmoid(), torch.ones_like(real_logits))
    return real + F.binary_cross_entropy(fake_logits.sigmoid(), torch.zeros_like(fake_logits))


@mistake(
    "discriminator_loss",
    "A small constant keeps your logarithms finite, but the loss stops growing at large logits. "
    "Work from the logits, and never form the probability.",
)
def discriminator_padded(real_logits, fake_logits):
    real, fake = real_logits.sigmoid(), 1 - fake_logits.sigmoid()
    return -(real + 1e-8).log().mean() - (fake + 1e-8).log().mean()


@mistake(
    "discriminator_loss", "You reward the discriminator for calling the fakes real.", credit=25
)
def fakes_labelled_real(real_logits, fake_logits):
    return reference.discriminator_loss(real_logits, -fake_logits)


@mistake("discriminator_loss", "Your labels are swapped. A high logit means real.")
def labels_swapped(real_logits, fake_logits):
    return reference.discriminator_loss(fake_logits, real_logits)


@mistake("discriminator_loss", "You average the two means, as some code does. Here they are added.")
def halved_loss(real_logits, fake_logits):
    return reference.discriminator_loss(real_logits, fake_logits) / 2


@mistake(
    "discriminator_loss",
    "You take one mean over both batches together, so the larger one counts for more. Each has "
    "its own mean.",
)
def pooled_batches(real_logits, fake_logits):
    return F.softplus(torch.cat([-real_logits, fake_logits])).mean()


@mistake(
    "discriminator_loss",
    "You divide both sums by the size of the real batch. The fake one may differ.",
)
def one_batch_size(real_logits, fake_logits):
    return (F.softplus(-real_logits).sum() + F.softplus(fake_logits).sum()) / len(real_logits)


@mistake("discriminator_loss", "You add up over each batch. Each should be averaged.")
def summed_batches(real_logits, fake_logits):
    return F.softplus(-real_logits).sum() + F.softplus(fake_logits).sum()


@mistake(
    "discriminator_loss",
    "The sigmoid is applied twice. Functions that take logits apply it themselves.",
)
def discriminator_sigmoid_twice(real_logits, fake_logits):
    return reference.discriminator_loss(real_logits.sigmoid(), fake_logits.sigmoid())


@mistake(
    "discriminator_loss",
    "Your loss is not finite even for ordinary logits, as happens when they are taken for "
    "probabilities. A logit can be any real number.",
    credit=0,
)
def sigmoid_missing(real_logits, fake_logits):
    return -real_logits.log().mean() - (1 - fake_logits).log().mean()


@mistake(
    "discriminator_loss",
    "You return the value V, which the discriminator wants to raise. A loss is to be lowered.",
)
def value_returned(real_logits, fake_logits):
    return -reference.discriminator_loss(real_logits, fake_logits)


@mistake(
    "discriminator_loss",
    "No gradient reaches the fake logits, so the discriminator cannot learn from the fakes. It is "
    "the generator's samples that a training step detaches, never their logits.",
)
def fake_logits_detached(real_logits, fake_logits):
    return reference.discriminator_loss(real_logits, fake_logits.detach())


@mistake(
    "generator_loss",
    "Your loss is right for ordinary logits, but not finite for large ones. That happens when a "
    "probability rounds to 0, or an exponential overflows, before the logarithm is taken.",
)
def generator_overflows(fake_logits):
    return -fake_logits.sigmoid().log().mean()


@mistake(
    "generator_loss",
    "Each term is capped at 100, as `binary_cross_entropy` does once a probability has rounded to "
    "0. The worst fakes then get no gradient. Work from the logits.",
)
def generator_capped(fake_logits):
    return F.binary_cross_entropy(fake_logits.sigmoid(), torch.ones_like(fake_logits))


@mistake(
    "generator_loss",
    "A small constant keeps your logarithm finite, but the worst fakes then get no gradient. Work "
    "from the logits, and never form the probability.",
)
def generator_padded(fake_logits):
    return -(fake_logits.sigmoid() + 1e-8).log().mean()


@mistake(
    "generator_loss", "This is the minimax loss. Here you need the non-saturating one.", credit=0
)
def minimax_instead(fake_logits):
    return reference.minimax_generator_loss(fake_logits)


@mistake(
    "generator_loss",
    "Your loss is least when the fakes are spotted. Which label does the generator want for them?",
    credit=25,
)
def helps_the_discriminator(fake_logits):
    return reference.generator_loss(-fake_logits)


@mistake("generator_loss", "You return the mean of log D, which the generator wants to raise.")
def generator_negated(fake_logits):
    return -reference.generator_loss(fake_logits)


@mistake("generator_loss", "You add up over the batch. It should be averaged.")
def generator_summed(fake_logits):
    return F.softplus(-fake_logits).sum()


@mistake(
    "generator_loss",
    "The sigmoid is applied twice. Functions that take logits apply it themselves.",
)
def generator_sigmoid_twice(fake_logits):
    return reference.generator_loss(fake_logits.sigmoid())


@mistake(
    "generator_loss",
    "Your value is right, but it is cut off from the graph, so the generator would never learn. "
    "Keep it a tensor, and detach nothing.",
)
def generator_detached(fake_logits):
    return reference.generator_loss(fake_logits.detach())


@mistake(
    "minimax_generator_loss",
    "Your loss is right for ordinary logits, but not finite for large ones. That happens when 1 "
    "− D rounds to 0, or an exponential overflows, before the logarithm is taken.",
)
def minimax_overflows(fake_logits):
    return (1 - fake_logits.sigmoid()).log().mean()


@mistake(
    "minimax_generator_loss",
    "A small constant keeps your logarithm finite, but the loss stops falling at large logits. "
    "Work from the logits, and never form the probability.",
)
def minimax_padded(fake_logits):
    return (1 - fake_logits.sigmoid() + 1e-8).log().mean()


@mistake(
    "minimax_generator_loss",
    "Your sign is flipped, which gives the discriminator's loss on the fakes. The generator wants "
    "the opposite.",
)
def minimax_negated(fake_logits):
    return -reference.minimax_generator_loss(fake_logits)


@mistake(
    "minimax_generator_loss",
    "This is the non-saturating loss, which uses D and not 1 − D.",
    credit=0,
)
def non_saturating_instead(fake_logits):
    return reference.generator_loss(fake_logits)


@mistake(
    "minimax_generator_loss",
    "You return the mean of log D, not of log(1 − D). The two generator losses differ by more "
    "than a sign.",
    credit=25,
)
def log_d_instead(fake_logits):
    return -reference.generator_loss(fake_logits)


@mistake("minimax_generator_loss", "You compute 1 − log D. The 1 − belongs inside the logarithm.")
def one_minus_log(fake_logits):
    return (1 - F.logsigmoid(fake_logits)).mean()


@mistake("optimal_discriminator", "You return the probability that a point is fake, not real.")
def share_of_fakes(p_data, p_g):
    return p_g / (p_data + p_g)


@mistake(
    "optimal_discriminator",
    "You return the odds of real against fake, not a probability.",
    credit=25,
)
def odds_returned(p_data, p_g):
    return p_data / p_g


@mistake("optimal_discriminator", "You return the logit. This function gives the probability.")
def logit_returned(p_data, p_g):
    return (p_data / p_g).log()


@mistake(
    "optimal_discriminator",
    "You rescale each density to add up to 1 over the given points. They are only some of the "
    "points, and the densities are right as they are.",
)
def densities_normalised(p_data, p_g):
    return reference.optimal_discriminator(p_data / p_data.sum(), p_g / p_g.sum())
