import torch
import torch.nn.functional as F
from torch import nn

from autograder.checks import mistake

import reference


@mistake(
    "reparameterise",
    "You scale the noise by the variance. What variance does that give the code?",
)
def scaled_by_variance(mu, logvar, noise):
    return mu + logvar.exp() * noise


@mistake(
    "reparameterise",
    "You scale the noise by `logvar` itself, which is only a logarithm.",
    credit=25,
)
def scaled_by_logvar(mu, logvar, noise):
    return mu + logvar * noise


@mistake("reparameterise", "You halve the variance. Halving its logarithm does something else.")
def half_outside(mu, logvar, noise):
    return mu + logvar.exp() / 2 * noise


@mistake(
    "reparameterise",
    "Your codes are right, but no gradient reaches `logvar` through them.",
    credit=25,
)
def spread_detached(mu, logvar, noise):
    return reference.reparameterise(mu, logvar.detach(), noise)


@mistake("reparameterise", "You scale the mean as well as the noise, so the codes are off centre.")
def mean_scaled(mu, logvar, noise):
    return (mu + noise) * (logvar / 2).exp()


@mistake(
    "reparameterise",
    "You overwrite the caller's `logvar`, which the KL term still needs. Methods that end in an "
    "underscore work in place.",
)
def exponentiated_in_place(mu, logvar, noise):
    return mu + logvar.mul_(0.5).exp_() * noise


@mistake("kl_to_prior", "Your divergence has the wrong sign. It can never be negative.")
def kl_negated(mu, logvar):
    return -reference.kl_to_prior(mu, logvar)


@mistake("kl_to_prior", "You read `logvar` as the log of the standard deviation, not the variance.")
def read_as_log_std(mu, logvar):
    return reference.kl_to_prior(mu, 2 * logvar)


@mistake(
    "kl_to_prior", "Where the divergence has the variance, you have put the standard deviation."
)
def std_for_variance(mu, logvar):
    return (mu**2 + (logvar / 2).exp() - 1 - logvar).sum(1) / 2


@mistake("kl_to_prior", "You average over the code's dimensions. Their divergences add up.")
def mean_over_code(mu, logvar):
    return reference.kl_to_prior(mu, logvar) / mu.shape[1]


@mistake("kl_to_prior", "You return the batch's total. Each example needs a number of its own.")
def kl_total(mu, logvar):
    return reference.kl_to_prior(mu, logvar).sum()


@mistake("kl_to_prior", "You return the batch's average. Each example needs a number of its own.")
def kl_average(mu, logvar):
    return reference.kl_to_prior(mu, logvar).mean()


@mistake("kl_to_prior", "Your divergence is twice too large. Look at what stands before the sum.")
def half_lost(mu, logvar):
    return 2 * reference.kl_to_prior(mu, logvar)


@mistake("kl_to_prior", "Your divergence is not zero at the prior itself. A constant is missing.")
def constant_lost(mu, logvar):
    return reference.kl_to_prior(mu, logvar) + mu.shape[1] / 2


@mistake("negative_elbo", "Your loss grows with the size of the batch. It is an average.")
def summed_batch(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits, x, mu, logvar, beta) * len(x)


@mistake(
    "negative_elbo",
    "You average the cross-entropy over the pixels, as torch does by default. Beside the KL term "
    "it is then D times too weak.",
)
def mean_over_pixels(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits, x, mu, logvar, beta * x.shape[1]) / x.shape[1]


@mistake("negative_elbo", "You average the cross-entropy over the batch, but sum the KL term.")
def kl_summed(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits, x, mu, logvar, beta * len(x))


@mistake("negative_elbo", "You average the KL term over the batch, but sum the cross-entropy.")
def cross_entropy_summed(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits, x, mu, logvar, beta / len(x)) * len(x)


@mistake("negative_elbo", "You subtract the KL term, which rewards codes for leaving the prior.")
def kl_subtracted(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits, x, mu, logvar, -beta)


@mistake("negative_elbo", "You return the bound, which should go up. A loss should go down.")
def bound_returned(logits, x, mu, logvar, beta):
    return -reference.negative_elbo(logits, x, mu, logvar, beta)


@mistake("negative_elbo", "Your loss is the same whatever `beta` is.")
def beta_ignored(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits, x, mu, logvar, 1)


@mistake(
    "negative_elbo",
    "Large logits give NaN or infinity, as they do when a sigmoid rounds to 0 or 1 before its "
    "logarithm is taken, or an exponential overflows.",
)
def log_of_sigmoid(logits, x, mu, logvar, beta):
    p = logits.sigmoid()
    pixels = -(x * p.log() + (1 - x) * (1 - p).log()).sum(1)
    return (pixels + beta * reference.kl_to_prior(mu, logvar)).mean()


@mistake(
    "negative_elbo",
    "A confidently wrong pixel costs you only 100. That is the cap in `binary_cross_entropy`, "
    "whose probabilities have already rounded to 0 or 1. Work from the logits.",
)
def capped_cross_entropy(logits, x, mu, logvar, beta):
    pixels = F.binary_cross_entropy(logits.sigmoid(), x, reduction="none").sum(1)
    return (pixels + beta * reference.kl_to_prior(mu, logvar)).mean()


@mistake("negative_elbo", "The sigmoid is applied twice. A loss that takes logits has its own.")
def double_sigmoid(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits.sigmoid(), x, mu, logvar, beta)


@mistake("negative_elbo", "Your value is right, but the KL term sends no gradient to the encoder.")
def kl_detached(logits, x, mu, logvar, beta):
    return reference.negative_elbo(logits, x, mu.detach(), logvar.detach(), beta)


@mistake(
    "ConditionalVAE",
    "Your decoder has no room for the label, so it cannot be asked for one.",
    credit=25,
)
class decoder_unlabelled(reference.ConditionalVAE):
    def __init__(self, n_inputs, n_classes, n_hidden, n_code):
        super().__init__(n_inputs, n_classes, n_hidden, n_code)
        self.decoder[0] = nn.Linear(n_code, n_hidden)


@mistake(
    "ConditionalVAE", "Your encoder has no room for the label. Both halves read it.", credit=25
)
class encoder_unlabelled(reference.ConditionalVAE):
    def __init__(self, n_inputs, n_classes, n_hidden, n_code):
        super().__init__(n_inputs, n_classes, n_hidden, n_code)
        self.encoder[0] = nn.Linear(n_inputs, n_hidden)


@mistake(
    "ConditionalVAE",
    "You have one layer for `mu` and another for `logvar`. That is a sound design, but the checks "
    "cannot tell the two apart, so the statement asks for one layer that gives both.",
)
class two_heads(reference.ConditionalVAE):
    def __init__(self, n_inputs, n_classes, n_hidden, n_code):
        super().__init__(n_inputs, n_classes, n_hidden, n_code)
        self.encoder[2] = nn.Linear(n_hidden, n_code)
        self.second_head = nn.Linear(n_hidden, n_code)


@mistake("ConditionalVAE", "You put the label before the other input. Here it goes after it.")
class label_first(reference.ConditionalVAE):
    def labelled(self, rows, labels):
        return torch.cat([F.one_hot(labels, self.n_classes), rows], dim=1)


@mistake("ConditionalVAE", "Your decoder gives probabilities, but the loss expects logits.")
class decoder_squashed(reference.ConditionalVAE):
    def decode(self, z, labels):
        return super().decode(z, labels).sigmoid()


@mistake("ConditionalVAE", "Your `forward` decodes the mean, so the noise has no effect.", credit=0)
class mean_decoded(reference.ConditionalVAE):
    def forward(self, x, labels, noise):
        return super().forward(x, labels, 0 * noise)


@mistake("ConditionalVAE", "You ignore the noise in evaluation mode. Here both modes are the same.")
class no_noise_in_evaluation(reference.ConditionalVAE):
    def forward(self, x, labels, noise):
        return super().forward(x, labels, noise * self.training)


@mistake(
    "ConditionalVAE",
    "Your values are right, but no gradient gets from the logits back to the encoder, so it would "
    "never learn to help the decoder.",
    credit=25,
)
class sample_detached(reference.ConditionalVAE):
    def forward(self, x, labels, noise):
        mu, logvar = self.encode(x, labels)
        return self.decode(reference.reparameterise(mu, logvar, noise).detach(), labels), mu, logvar


@mistake(
    "ConditionalVAE",
    "Your values are right, but no gradient gets from the logits to any layer, so the model would "
    "never learn to rebuild an image.",
    credit=25,
)
class logits_detached(reference.ConditionalVAE):
    def decode(self, z, labels):
        return super().decode(z, labels).detach()


@mistake(
    "ConditionalVAE",
    "Your values are right, but the decoder's weights get no gradient, as happens when they are "
    "frozen. All four layers must learn.",
)
class decoder_frozen(reference.ConditionalVAE):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.decoder.requires_grad_(False)


@mistake(
    "ConditionalVAE",
    "Your `mu` and `logvar` have been through a ReLU. Both must be free to go below zero.",
)
class rectified_gaussian(reference.ConditionalVAE):
    def encode(self, x, labels):
        return tuple(half.relu() for half in super().encode(x, labels))


@mistake("sample_from_prior", "Your pixels are not kept between 0 and 1. The decoder gives logits.")
def logits_returned(decoder, n_samples, n_code):
    return decoder(torch.randn(n_samples, n_code))


@mistake(
    "sample_from_prior",
    "Your codes are spread as if uniform between 0 and 1. The prior is a standard normal.",
    credit=25,
)
def uniform_codes(decoder, n_samples, n_code):
    return decoder(torch.rand(n_samples, n_code)).sigmoid()


@mistake("sample_from_prior", "Your codes are spread only about half as widely as the prior's.")
def narrow_codes(decoder, n_samples, n_code):
    return decoder(torch.randn(n_samples, n_code) / 2).sigmoid()


@mistake("sample_from_prior", "None of your pixels is grey. Return the probabilities themselves.")
def black_and_white(decoder, n_samples, n_code):
    return reference.sample_from_prior(decoder, n_samples, n_code).bernoulli()


@mistake(
    "sample_from_prior",
    "All the samples of one call are the same. Each needs its own code.",
    credit=0,
)
def one_code(decoder, n_samples, n_code):
    return reference.sample_from_prior(decoder, 1, n_code).repeat(n_samples, 1)


@mistake("sample_from_prior", "Every call gives the same samples, as it would if you set a seed.")
def seeded(decoder, n_samples, n_code):
    generator = torch.Generator().manual_seed(0)
    return decoder(torch.randn(n_samples, n_code, generator=generator)).sigmoid()
