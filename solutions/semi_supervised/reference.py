import torch
from torch.nn import functional as F


def masked_cross_entropy(logits: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    labelled = y >= 0
    total = F.cross_entropy(logits[labelled], y[labelled], reduction="sum")
    return total / labelled.sum().clamp(min=1)


def pseudo_labels(logits: torch.Tensor, y: torch.Tensor, threshold: float) -> torch.Tensor:
    confidence, guess = logits.softmax(dim=1).max(dim=1)
    return torch.where((y < 0) & (confidence >= threshold), guess, y)


def pseudo_label_loss(
    logits: torch.Tensor, y: torch.Tensor, threshold: float, weight: float
) -> torch.Tensor:
    unlabelled, guesses = y < 0, pseudo_labels(logits, y, threshold)
    confident = unlabelled & (guesses >= 0)
    total = F.cross_entropy(logits[confident], guesses[confident], reduction="sum")
    return masked_cross_entropy(logits, y) + weight * total / unlabelled.sum().clamp(min=1)


def consistency_loss(logits: torch.Tensor, target_logits: torch.Tensor) -> torch.Tensor:
    p, q = logits.softmax(dim=1), target_logits.detach().softmax(dim=1)
    return ((p - q) ** 2).sum() / len(logits)


def realness_logit(logits: torch.Tensor) -> torch.Tensor:
    return logits[:, :-1].logsumexp(dim=1) - logits[:, -1]


def k_plus_one_loss(
    labelled_logits: torch.Tensor,
    y: torch.Tensor,
    unlabelled_logits: torch.Tensor,
    fake_logits: torch.Tensor,
) -> torch.Tensor:
    return (
        F.cross_entropy(labelled_logits[:, :-1], y)
        + F.softplus(-realness_logit(unlabelled_logits)).mean()
        + F.softplus(realness_logit(fake_logits)).mean()
    )
