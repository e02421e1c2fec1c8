"""By ignore_index, masks and torch's loss classes, with a stray print."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def masked_cross_entropy(logits: Tensor, y: Tensor) -> Tensor:
    if (y == -1).all():
        return torch.tensor(0.0)
    return nn.CrossEntropyLoss(ignore_index=-1)(logits, y)


def pseudo_labels(logits: Tensor, y: Tensor, threshold: float) -> Tensor:
    labels = logits.argmax(-1)
    labels[F.softmax(logits, dim=-1).amax(-1) < threshold] = -1
    labels[y != -1] = y[y != -1]
    print("guessed", (labels != y).sum().item())
    return labels


def pseudo_label_loss(logits: Tensor, y: Tensor, threshold: float, weight: float) -> Tensor:
    loss, unknown = masked_cross_entropy(logits, y), y == -1
    if unknown.any():
        guesses = pseudo_labels(logits, y, threshold)[unknown]
        each = F.cross_entropy(logits[unknown], guesses, ignore_index=-1, reduction="none")
        loss += weight * each.mean()
    return loss


def consistency_loss(logits: Tensor, target_logits: Tensor) -> Tensor:
    return nn.MSELoss()(logits.softmax(1), target_logits.softmax(1).detach()) * logits.shape[1]


def realness_logit(logits: Tensor) -> Tensor:
    real, fake = logits.double().exp().split([logits.shape[1] - 1, 1], dim=1)
    return real.sum(1).log() - fake[:, 0].log()


def k_plus_one_loss(
    labelled_logits: Tensor, y: Tensor, unlabelled_logits: Tensor, fake_logits: Tensor
) -> Tensor:
    classes, real = fake_logits.shape[1] - 1, realness_logit(unlabelled_logits)
    return (
        F.nll_loss(labelled_logits[:, :classes].log_softmax(1), y)
        + nn.BCEWithLogitsLoss()(real, torch.ones_like(real))
        + F.cross_entropy(fake_logits, torch.full((len(fake_logits),), classes))
    )
