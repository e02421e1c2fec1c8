import torch
from torch.nn import functional as F

from autograder.checks import mistake

import reference


def slope(loss_of, x):
    x = x.detach().requires_grad_()
    return torch.autograd.grad(loss_of(x), x)[0]


def direction(model, x, y):
    return reference.input_gradient(model, x, y).sign()


@mistake(
    "input_gradient",
    "The first call is right, but the next one on the same tensor adds to it. The gradient is "
    "left on the caller's `x`, where `backward()` accumulates.",
)
def gradient_accumulates(model, x, y):
    F.cross_entropy(model(x.requires_grad_()), y).backward()
    return x.grad


@mistake("input_gradient", "Your gradient is N times too large: the loss is summed, not averaged.")
def summed_loss(model, x, y):
    return len(x) * reference.input_gradient(model, x, y)


@mistake(
    "input_gradient",
    "The softmax is applied twice, which flattens the gradient. Cross-entropy takes logits.",
)
def softmax_twice(model, x, y):
    return slope(lambda x: F.cross_entropy(model(x).softmax(dim=1), y), x)


@mistake(
    "input_gradient",
    "You differentiate the label's logit alone, with no softmax. `nll_loss` does that when it is "
    "given logits in place of log-probabilities.",
    credit=25,
)
def no_softmax(model, x, y):
    return slope(lambda x: F.nll_loss(model(x), y), x)


@mistake(
    "input_gradient",
    "You use the model's predictions as labels. They differ from `y` wherever the model is wrong.",
)
def gradient_for_predictions(model, x, y):
    return reference.input_gradient(model, x, model(x).argmax(dim=1))


@mistake("input_gradient", "You return only the gradient's sign. That step belongs to the attack.")
def sign_returned(model, x, y):
    return direction(model, x, y)


@mistake(
    "input_gradient",
    "Your gradient has the wrong sign. The loss is minus the log-probability of the label.",
)
def likelihood_gradient(model, x, y):
    return -reference.input_gradient(model, x, y)


@mistake(
    "input_gradient",
    "You run the model in training mode, where it computes something else. Gradients work just as "
    "well in evaluation mode.",
)
def gradient_in_training_mode(model, x, y):
    return reference.input_gradient(model.train(), x, y)


@mistake(
    "fgsm",
    "The first attack is right, but the next one on the same tensor is not. The gradient is left "
    "on the caller's `x`, where `backward()` accumulates.",
)
def attack_accumulates(model, x, y, eps):
    return (x + eps * gradient_accumulates(model, x, y).sign()).clamp(0, 1)


@mistake(
    "fgsm",
    "You clip the change to [0, 1], so no pixel ever goes down. It is the image that must stay "
    "in range.",
)
def change_clipped(model, x, y, eps):
    return x + (eps * direction(model, x, y)).clamp(0, 1)


@mistake("fgsm", "Your pixels leave the range from 0 to 1, so the result is not an image.")
def unclipped(model, x, y, eps):
    return x + eps * direction(model, x, y)


@mistake("fgsm", "You stop pixels at 0, but let them pass 1. Here they run from 0 to 1, not 255.")
def no_upper_clip(model, x, y, eps):
    return unclipped(model, x, y, eps).clamp(0, 255)


@mistake("fgsm", "You stop pixels at 1, but let them go negative. Here they run from 0 to 1.")
def no_lower_clip(model, x, y, eps):
    return unclipped(model, x, y, eps).clamp(-1, 1)


@mistake("fgsm", "You return the change alone. The result should be the changed image.")
def change_returned(model, x, y, eps):
    return eps * direction(model, x, y)


@mistake(
    "fgsm", "You step down the loss, which makes the model surer of the right answer.", credit=25
)
def step_downhill(model, x, y, eps):
    return reference.targeted_fgsm(model, x, y, eps)


@mistake(
    "fgsm",
    "You take several steps of the full size, so pixels move further than `eps`. This attack takes "
    "one.",
)
def several_steps(model, x, y, eps):
    for _ in range(10):
        x = reference.fgsm(model, x, y, eps)
    return x


@mistake("fgsm", "Your step is 255 times too small. `eps` is already in the pixels' units.")
def budget_in_bytes(model, x, y, eps):
    return reference.fgsm(model, x, y, eps / 255)


@mistake(
    "fgsm",
    "Your step is in proportion to the gradient, so most pixels hardly move. Each may use the "
    "whole of `eps`.",
    credit=25,
)
def sign_omitted(model, x, y, eps):
    return (x + eps * reference.input_gradient(model, x, y)).clamp(0, 1)


@mistake(
    "fgsm",
    "You step away from the model's predictions, not from `y`. That can repair an image which the "
    "model had wrong.",
)
def predicted_labels(model, x, y, eps):
    return reference.fgsm(model, x, model(x).argmax(dim=1), eps)


@mistake("fgsm", "A pixel with no gradient goes up. The sign of zero is zero.")
def zero_goes_up(model, x, y, eps):
    return torch.where(direction(model, x, y) >= 0, x + eps, x - eps).clamp(0, 1)


@mistake("fgsm", "A pixel with no gradient goes down. The sign of zero is zero.")
def zero_goes_down(model, x, y, eps):
    return torch.where(direction(model, x, y) > 0, x + eps, x - eps).clamp(0, 1)


@mistake(
    "fgsm",
    "You attack the model in training mode, where it computes something else. Gradients work just "
    "as well in evaluation mode.",
)
def attack_in_training_mode(model, x, y, eps):
    return reference.fgsm(model.train(), x, y, eps)


@mistake(
    "fgsm",
    "You overwrite the caller's images, so the originals are lost. `+=` changes a tensor in "
    "place, and `.detach()` and `.data` share its memory.",
)
def images_overwritten(model, x, y, eps):
    return x.copy_(reference.fgsm(model, x, y, eps))


@mistake(
    "targeted_fgsm", "You step up the target's loss, which makes the target less likely.", credit=0
)
def away_from_target(model, x, target, eps):
    return reference.fgsm(model, x, target, eps)


@mistake("targeted_fgsm", "Your pixels leave the range from 0 to 1, so the result is not an image.")
def targeted_unclipped(model, x, target, eps):
    return x - eps * direction(model, x, target)


@mistake(
    "targeted_fgsm",
    "Your step is in proportion to the gradient, so most pixels hardly move. Each may use the "
    "whole of `eps`.",
    credit=25,
)
def targeted_sign_omitted(model, x, target, eps):
    return sign_omitted(model, x, target, -eps)


@mistake(
    "targeted_fgsm",
    "`target` has no effect: you only step away from the model's prediction.",
    credit=0,
)
def target_ignored(model, x, target, eps):
    return predicted_labels(model, x, target, eps)


@mistake(
    "targeted_fgsm",
    "You raise the target's logit alone, and the others may rise even more. The cross-entropy "
    "weighs them all.",
)
def target_logit_only(model, x, target, eps):
    return (x - eps * no_softmax(model, x, target).sign()).clamp(0, 1)


@mistake(
    "targeted_fgsm",
    "The first attack is right, but the next one on the same tensor is not. The gradient is left "
    "on the caller's `x`, where `backward()` accumulates.",
)
def targeted_accumulates(model, x, target, eps):
    return attack_accumulates(model, x, target, -eps)


@mistake(
    "input_gradient",
    "Your result is right, but the model is left in training mode, where it computes something "
    "else. Leave it as it arrives.",
)
def gradient_ends_training(model, x, y):
    result = reference.input_gradient(model, x, y)
    model.train()
    return result


@mistake(
    "fgsm",
    "Your result is right, but the model is left in training mode, where it computes something "
    "else. Leave it as it arrives.",
)
def attack_ends_training(model, x, y, eps):
    result = reference.fgsm(model, x, y, eps)
    model.train()
    return result


@mistake(
    "targeted_fgsm",
    "Your result is right, but the model is left in training mode, where it computes something "
    "else. Leave it as it arrives.",
)
def targeted_ends_training(model, x, target, eps):
    result = reference.targeted_fgsm(model, x, target, eps)
    model.train()
    return result
