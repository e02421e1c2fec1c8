"""Each known mistake as another student might write it."""

import numpy as np
import torch
from torch import nn

from autograder.checks import mistake


def losses(logits, y):
    return logits.logsumexp(dim=1) - logits.gather(1, y[:, None])[:, 0]


def backward(model, x, y, loss=losses):
    offset = torch.zeros_like(x, requires_grad=True)
    loss(model(x + offset), y).mean().backward()
    return offset.grad


def step(model, x, y, eps):
    return eps * torch.sign(backward(model, x, y))


def on_the_argument(model, x, y):
    x.requires_grad = True
    model.zero_grad()
    nn.CrossEntropyLoss()(model(x), y).backward()
    return x.grad.data


def minus_logit(logits, y):
    return -logits[torch.arange(len(y)), y]


@mistake("input_gradient")
def gradient_accumulates(model, x, y):
    return on_the_argument(model, x, y).clone()


@mistake("input_gradient")
def summed_loss(model, x, y):
    return backward(model, x, y, nn.CrossEntropyLoss(reduction="sum"))


@mistake("input_gradient")
def softmax_twice(model, x, y):
    return backward(nn.Sequential(model, nn.Softmax(dim=-1)), x, y)


@mistake("input_gradient")
def no_softmax(model, x, y):
    return backward(model, x, y, minus_logit)


@mistake("input_gradient")
def gradient_for_predictions(model, x, y):
    return backward(model, x, model(x).max(1).indices)


@mistake("input_gradient")
def sign_returned(model, x, y):
    return np.sign(backward(model, x, y).numpy())


@mistake("input_gradient")
def likelihood_gradient(model, x, y):
    return backward(model, x, y, lambda logits, y: logits.log_softmax(1)[range(len(y)), y])


@mistake("input_gradient")
def gradient_in_training_mode(model, x, y):
    model.train()
    gradient = backward(model, x, y)
    model.eval()
    return gradient


@mistake("fgsm")
def attack_accumulates(model, x, y, eps):
    return torch.clip(eps * torch.sign(on_the_argument(model, x, y)) + x, 0, 1)


@mistake("fgsm")
def change_clipped(model, x, y, eps):
    return x + eps * (backward(model, x, y) > 0)


@mistake("fgsm")
def unclipped(model, x, y, eps):
    return (x + step(model, x, y, eps)).tolist()


@mistake("fgsm")
def no_upper_clip(model, x, y, eps):
    return torch.relu(x + step(model, x, y, eps))


@mistake("fgsm")
def no_lower_clip(model, x, y, eps):
    return torch.minimum(x + step(model, x, y, eps), torch.ones_like(x))


@mistake("fgsm")
def change_returned(model, x, y, eps):
    return step(model, x, y, eps).numpy()


@mistake("fgsm")
def step_downhill(model, x, y, eps):
    return torch.clip(x - step(model, x, y, eps), 0, 1)


@mistake("fgsm")
def several_steps(model, x, y, eps):
    path = [x]
    while len(path) <= 10:
        path.append(torch.clip(path[-1] + step(model, path[-1], y, eps), 0, 1))
    return path[-1]


@mistake("fgsm")
def budget_in_bytes(model, x, y, eps):
    return torch.clip(255 * x + step(model, x, y, eps), 0, 255) / 255


@mistake("fgsm")
def sign_omitted(model, x, y, eps):
    return torch.clip(torch.add(x, backward(model, x, y), alpha=eps), 0, 1)


@mistake("fgsm")
def predicted_labels(model, x, y, eps):
    return torch.clip(x + step(model, x, model(x).max(1).indices, eps), 0, 1)


@mistake("fgsm")
def zero_goes_up(model, x, y, eps):
    return torch.clip(x + eps - 2 * eps * (backward(model, x, y) < 0), 0, 1)


@mistake("fgsm")
def zero_goes_down(model, x, y, eps):
    return torch.clip(x - eps + 2 * eps * (backward(model, x, y) > 0), 0, 1)


@mistake("fgsm")
def attack_in_training_mode(model, x, y, eps):
    model.train(True)
    return torch.clip(x + step(model, x, y, eps), 0, 1)


@mistake("fgsm")
def images_overwritten(model, x, y, eps):
    adversarial = x.detach()
    adversarial += step(model, x, y, eps)
    return adversarial.clamp_(0, 1)


@mistake("targeted_fgsm")
def away_from_target(model, x, target, eps):
    return torch.clip(x + step(model, x, target, eps), 0, 1)


@mistake("targeted_fgsm")
def targeted_unclipped(model, x, target, eps):
    return x + step(model, x, target, -eps)


@mistake("targeted_fgsm")
def targeted_sign_omitted(model, x, target, eps):
    return torch.clip(x - backward(model, x, target) * eps, 0, 1)


@mistake("targeted_fgsm")
def target_ignored(model, x, target, eps):
    return torch.clip(x + step(model, x, model(x).max(1).indices, eps), 0, 1)


@mistake("targeted_fgsm")
def target_logit_only(model, x, target, eps):
    return torch.clip(x - eps * backward(model, x, target, minus_logit).sign(), 0, 1)


@mistake("targeted_fgsm")
def targeted_accumulates(model, x, target, eps):
    return torch.clip(x - eps * torch.sign(on_the_argument(model, x, target)), 0, 1)


@mistake("input_gradient")
def gradient_ends_training(model, x, y):
    try:
        return backward(model.eval(), x, y)
    finally:
        model.train(True)


@mistake("fgsm")
def attack_ends_training(model, x, y, eps):
    try:
        return torch.clip(x + step(model.eval(), x, y, eps), 0, 1)
    finally:
        model.train(True)


@mistake("targeted_fgsm")
def targeted_ends_training(model, x, target, eps):
    try:
        return torch.clip(x - step(model.eval(), x, target, eps), 0, 1)
    finally:
        model.train(True)
