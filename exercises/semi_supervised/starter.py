import torch
from torch.nn import functional as F


def masked_cross_entropy(logits: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """The mean cross-entropy over the rows whose label is not -1, or 0 if there are none."""
    raise NotImplementedError


def pseudo_labels(logits: torch.Tensor, y: torch.Tensor, threshold: float) -> torch.Tensor:
    """A copy of `y` in which each -1 becomes the predicted class, if that is confident enough."""
    raise NotImplementedError


def pseudo_label_loss(
    logits: torch.Tensor, y: torch.Tensor, threshold: float, weight: float
) -> torch.Tensor:
    """The loss on the true labels, plus `weight` times the loss on the confident guesses."""
    raise NotImplementedError


def consistency_loss(logits: torch.Tensor, target_logits: torch.Tensor) -> torch.Tensor:
    """The mean squared distance between the two predictions. The target gets no gradient."""
    raise NotImplementedError


def realness_logit(logits: torch.Tensor) -> torch.Tensor:
    """For each row of K + 1 logits, whose last is for "fake", the logit of "real"."""
    raise NotImplementedError


def k_plus_one_loss(
    labelled_logits: torch.Tensor,
    y: torch.Tensor,
    unlabelled_logits: torch.Tensor,
    fake_logits: torch.Tensor,
) -> torch.Tensor:
    """The loss of a discriminator that also classifies."""
    raise NotImplementedError
