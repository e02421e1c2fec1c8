"""Each known mistake as another student might write it."""

import torch
from torch import nn

from autograder.checks import mistake


def against(label, logits, reduction="mean"):
    return nn.BCEWithLogitsLoss(reduction=reduction)(logits, torch.full_like(logits, label))


def by_probability(label, logits):
    return nn.BCELoss()(torch.sigmoid(logits), torch.full_like(logits, label))


def padded_log(probabilities):
    return torch.mean(torch.log(torch.clamp(probabilities, min=1e-8)))


@mistake("discriminator_loss")
def discriminator_overflows(real_logits, fake_logits):
    return torch.log(1 + torch.exp(-real_logits)).mean() + torch.log1p(fake_logits.exp()).mean()


@mistake("discriminator_loss")
def discriminator_capped(real_logits, fake_logits):
    return by_probability(1, real_logits) + by_probability(0, fake_logits)


@mistake("discriminator_loss")
def discriminator_padded(real_logits, fake_logits):
    return -padded_log(torch.sigmoid(real_logits)) - padded_log(torch.sigmoid(-fake_logits))


@mistake("discriminator_loss")
def fakes_labelled_real(real_logits, fake_logits):
    return against(1, real_logits) + against(1, fake_logits)


@mistake("discriminator_loss")
def labels_swapped(real_logits, fake_logits):
    return against(0, real_logits) + against(1, fake_logits)


@mistake("discriminator_loss")
def halved_loss(real_logits, fake_logits):
    return torch.stack([against(1, real_logits), against(0, fake_logits)]).mean()


@mistake("discriminator_loss")
def pooled_batches(real_logits, fake_logits):
    labels = torch.tensor([1.0] * len(real_logits) + [0.0] * len(fake_logits))
    return nn.BCEWithLogitsLoss()(torch.cat([real_logits, fake_logits]), labels)


@mistake("discriminator_loss")
def one_batch_size(real_logits, fake_logits):
    return against(1, real_logits) + against(0, fake_logits, "sum") / real_logits.shape[0]


@mistake("discriminator_loss")
def summed_batches(real_logits, fake_logits):
    return against(1, real_logits, "sum") + against(0, fake_logits, "sum")


@mistake("discriminator_loss")
def discriminator_sigmoid_twice(real_logits, fake_logits):
    return against(1, torch.sigmoid(real_logits)) + against(0, torch.sigmoid(fake_logits))


@mistake("discriminator_loss")
def sigmoid_missing(real_logits, fake_logits):
    return -(torch.mean(torch.log(real_logits)) + torch.mean(torch.log1p(-fake_logits)))


@mistake("discriminator_loss")
def value_returned(real_logits, fake_logits):
    return nn.LogSigmoid()(real_logits).mean() + nn.LogSigmoid()(-fake_logits).mean()


@mistake("discriminator_loss")
def fake_logits_detached(real_logits, fake_logits):
    return against(1, real_logits) + against(0, fake_logits).item()


@mistake("generator_loss")
def generator_overflows(fake_logits):
    return torch.mean(torch.log(1 + torch.exp(-fake_logits)))


@mistake("generator_loss")
def generator_capped(fake_logits):
    return by_probability(1, fake_logits)


@mistake("generator_loss")
def generator_padded(fake_logits):
    return -padded_log(torch.sigmoid(fake_logits))


@mistake("generator_loss")
def minimax_instead(fake_logits):
    return -against(0, fake_logits)


@mistake("generator_loss")
def helps_the_discriminator(fake_logits):
    return against(0, fake_logits)


@mistake("generator_loss")
def generator_negated(fake_logits):
    return nn.LogSigmoid()(fake_logits).mean()


@mistake("generator_loss")
def generator_summed(fake_logits):
    return against(1, fake_logits, "sum")


@mistake("generator_loss")
def generator_sigmoid_twice(fake_logits):
    return against(1, torch.sigmoid(fake_logits))


@mistake("generator_loss")
def generator_detached(fake_logits):
    return against(1, fake_logits).item()


@mistake("minimax_generator_loss")
def minimax_overflows(fake_logits):
    return -torch.mean(torch.log(1 + torch.exp(fake_logits)))


@mistake("minimax_generator_loss")
def minimax_padded(fake_logits):
    return padded_log(torch.sigmoid(-fake_logits))


@mistake("minimax_generator_loss")
def minimax_negated(fake_logits):
    return against(0, fake_logits)


@mistake("minimax_generator_loss")
def non_saturating_instead(fake_logits):
    return against(1, fake_logits)


@mistake("minimax_generator_loss")
def log_d_instead(fake_logits):
    return nn.LogSigmoid()(fake_logits).mean()


@mistake("minimax_generator_loss")
def one_minus_log(fake_logits):
    return 1 + against(1, fake_logits)


@mistake("optimal_discriminator")
def share_of_fakes(p_data, p_g):
    return 1 - p_data / (p_g + p_data)


@mistake("optimal_discriminator")
def odds_returned(p_data, p_g):
    return (p_data * p_g.reciprocal()).numpy()


@mistake("optimal_discriminator")
def logit_returned(p_data, p_g):
    return torch.log(p_data) - torch.log(p_g)


@mistake("optimal_discriminator")
def densities_normalised(p_data, p_g):
    return p_data / (p_data + p_g * p_data.mean() / p_g.mean())
