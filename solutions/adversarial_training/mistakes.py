import torch
from torch.nn import functional as F

from autograder.checks import mistake

import reference


def slope(model, x, y):
    x = x.detach().requires_grad_()
    return torch.autograd.grad(F.cross_entropy(model(x), y), x)[0]


def without_clearing(optimiser, loss):
    loss.backward()
    optimiser.step()
    return loss.item()


@mistake(
    "adversarial_batch",
    "Your images are right, but the attack leaves its gradient on the model's parameters. "
    "`backward()` reaches every tensor that asks for a gradient, not only the images.",
)
def attack_leaves_gradients(model, x, y, eps):
    x = x.detach().requires_grad_()
    F.cross_entropy(model(x), y).backward()
    return (x + eps * x.grad.sign()).clamp(0, 1).detach()


@mistake(
    "adversarial_batch",
    "The first attack is right, but the next one on the same tensor is not. The gradient is left "
    "on the caller's `x`, where `backward()` accumulates.",
)
def attack_piles_up(model, x, y, eps):
    F.cross_entropy(model(x.requires_grad_()), y).backward(inputs=[x])
    return (x + eps * x.grad.sign()).clamp(0, 1)


@mistake("adversarial_batch", "Your pixels leave the range from 0 to 1.")
def attack_unclipped(model, x, y, eps):
    return x + eps * slope(model, x, y).sign()


@mistake(
    "adversarial_batch",
    "You step down the loss, which makes the images easier, not harder.",
    credit=25,
)
def attack_downhill(model, x, y, eps):
    return reference.adversarial_batch(model, x, y, -eps)


@mistake(
    "adversarial_batch",
    "Your step is in proportion to the gradient. Use only its direction.",
    credit=25,
)
def attack_without_sign(model, x, y, eps):
    return (x + eps * slope(model, x, y)).clamp(0, 1)


@mistake(
    "adversarial_batch",
    "A model that arrives in training mode is left in evaluation mode, so training would go on "
    "without dropout. The attack has no need to change the mode.",
)
def attack_ends_evaluating(model, x, y, eps):
    return reference.adversarial_batch(model.eval(), x, y, eps)


@mistake(
    "adversarial_batch",
    "A model that arrives in evaluation mode is left in training mode, so its caller would score "
    "it with dropout on. The attack has no need to change the mode.",
)
def attack_ends_training(model, x, y, eps):
    images = reference.adversarial_batch(model.eval(), x, y, eps)
    model.train()
    return images


@mistake(
    "adversarial_batch",
    "A model that arrives in training mode is attacked with its dropout off. Use it as it arrives: "
    "the caller chooses the mode.",
)
def attack_always_evaluates(model, x, y, eps):
    was_training = model.training
    images = reference.adversarial_batch(model.eval(), x, y, eps)
    model.train(was_training)
    return images


@mistake(
    "adversarial_batch",
    "Your images are right, but the model's weights are left frozen, so it could not learn from "
    "them. `requires_grad` stays off until something turns it on again.",
)
def attack_leaves_frozen(model, x, y, eps):
    return reference.adversarial_batch(model.requires_grad_(False), x, y, eps)


def mixed_loss(model, x, attacked, y, weight):
    return weight * F.cross_entropy(model(x), y) + (1 - weight) * F.cross_entropy(
        model(attacked), y
    )


@mistake(
    "adversarial_step",
    "The first step is right, but the next one also follows the first one's gradient. "
    "`backward()` adds to what is already in `.grad`.",
)
def gradients_never_cleared(model, optimiser, x, y, eps, clean_weight):
    attacked = reference.adversarial_batch(model, x, y, eps)
    return without_clearing(optimiser, mixed_loss(model, x, attacked, y, clean_weight))


@mistake(
    "adversarial_step",
    "The update also follows the gradient that the attack left on the weights, so the clean "
    "images count extra. Look at what `.grad` holds just before the training loss's `backward()`.",
)
def attack_gradient_in_update(model, optimiser, x, y, eps, clean_weight):
    optimiser.zero_grad()
    attacked = attack_leaves_gradients(model, x, y, eps)
    return without_clearing(optimiser, mixed_loss(model, x, attacked, y, clean_weight))


@mistake(
    "adversarial_step",
    "The weights never move. `backward()` must come before `optimiser.step()`, with nothing "
    "clearing the gradients between the two.",
    credit=0,
)
def model_never_moves(model, optimiser, x, y, eps, clean_weight):
    return mixed_loss(model, x, reference.adversarial_batch(model, x, y, eps), y, clean_weight)


@mistake(
    "adversarial_step", "`clean_weight` is on the adversarial loss, and the rest on the clean."
)
def weights_swapped(model, optimiser, x, y, eps, clean_weight):
    return reference.adversarial_step(model, optimiser, x, y, eps, 1 - clean_weight)


@mistake(
    "adversarial_step", "The update uses only the adversarial images, whatever `clean_weight` is."
)
def adversarial_only(model, optimiser, x, y, eps, clean_weight):
    return reference.adversarial_step(model, optimiser, x, y, eps, 0)


@mistake("adversarial_step", "The two losses count equally, whatever `clean_weight` is.")
def equal_weights(model, optimiser, x, y, eps, clean_weight):
    return reference.adversarial_step(model, optimiser, x, y, eps, 0.5)


@mistake(
    "adversarial_step",
    "No gradient comes from the adversarial loss. The adversarial images are constants, but the "
    "model's output on them is not.",
    credit=0,
)
def adversarial_loss_detached(model, optimiser, x, y, eps, clean_weight):
    attacked = F.cross_entropy(model(reference.adversarial_batch(model, x, y, eps)), y).detach()
    clean = F.cross_entropy(model(x), y)
    return reference.descend(optimiser, clean_weight * clean + (1 - clean_weight) * attacked)


@mistake("adversarial_step", "The update is right, but you return the loss from after it.")
def loss_after_update(model, optimiser, x, y, eps, clean_weight):
    attacked = reference.adversarial_batch(model, x, y, eps)
    reference.descend(optimiser, mixed_loss(model, x, attacked, y, clean_weight))
    return mixed_loss(model, x, attacked, y, clean_weight)


def share_right(model, x, y):
    return (model(x).argmax(dim=1) == y).float().mean()


@mistake(
    "robust_accuracy",
    "You get the accuracy on the clean images. The attack has no effect.",
    credit=0,
)
def clean_accuracy(model, x, y, eps):
    return reference.robust_accuracy(model, x, y, 0)


@mistake("robust_accuracy", "You return a percentage. The result is a fraction from 0 to 1.")
def percentage(model, x, y, eps):
    return 100 * reference.robust_accuracy(model, x, y, eps)


@mistake("robust_accuracy", "You return the share of images that the model gets wrong.")
def error_rate(model, x, y, eps):
    return 1 - reference.robust_accuracy(model, x, y, eps)


@mistake(
    "robust_accuracy",
    "You leave out the images that were wrong before the attack. They count, as wrong.",
)
def among_the_correct(model, x, y, eps):
    return reference.robust_accuracy(model, x, y, eps) / reference.robust_accuracy(model, x, y, 0)


@mistake("robust_accuracy", "A model that arrives in training mode is scored with its dropout on.")
def scored_in_training_mode(model, x, y, eps):
    return share_right(model, reference.adversarial_batch(model, x, y, eps), y)


@mistake(
    "robust_accuracy",
    "You score in evaluation mode, but attack in training mode, so the attack aims at another "
    "function. Switch earlier.",
)
def attacked_in_training_mode(model, x, y, eps):
    return reference.robust_accuracy(model, reference.adversarial_batch(model, x, y, eps), y, 0)


@mistake(
    "robust_accuracy",
    "Your number is right, but the model stays in evaluation mode, so training would go on "
    "without dropout.",
)
def mode_not_restored(model, x, y, eps):
    return reference.robust_accuracy(model.eval(), x, y, eps)


@mistake(
    "robust_accuracy",
    "Your number is right, but the model always ends in training mode, even if it did not arrive "
    "in it.",
)
def always_back_to_training(model, x, y, eps):
    return reference.robust_accuracy(model.train(), x, y, eps)


@mistake(
    "robust_accuracy",
    "Your number is right, but the model's weights are left frozen, so training could not go on.",
)
def accuracy_leaves_frozen(model, x, y, eps):
    return reference.robust_accuracy(model.requires_grad_(False), x, y, eps)


def as_real(logits):
    return F.softplus(-logits).mean()


def as_fake(logits):
    return F.softplus(logits).mean()


def d_loss(generator, discriminator, real, noise):
    return as_real(discriminator(real)) + as_fake(discriminator(generator(noise).detach()))


@mistake(
    "discriminator_step",
    "The update is right, but its gradient also flows back into the generator and stays there. "
    "On this turn the fakes are only data.",
)
def fakes_not_detached(generator, discriminator, optimiser, real, noise):
    loss = as_real(discriminator(real)) + as_fake(discriminator(generator(noise)))
    return reference.descend(optimiser, loss)


@mistake(
    "discriminator_step",
    "The discriminator learns from the real rows alone. If you cut the graph at the fakes' "
    "logits, that is one network too late.",
    credit=25,
)
def cut_at_the_logits(generator, discriminator, optimiser, real, noise):
    loss = as_real(discriminator(real)) + as_fake(discriminator(generator(noise)).detach())
    return reference.descend(optimiser, loss)


@mistake(
    "discriminator_step",
    "The first step is right, but the next one also follows the first one's gradient. "
    "`backward()` adds to what is already in `.grad`.",
)
def discriminator_never_cleared(generator, discriminator, optimiser, real, noise):
    return without_clearing(optimiser, d_loss(generator, discriminator, real, noise))


@mistake(
    "discriminator_step",
    "The discriminator never moves. `backward()` must come before `optimiser.step()`, with "
    "nothing clearing the gradients between the two.",
    credit=0,
)
def discriminator_never_moves(generator, discriminator, optimiser, real, noise):
    return d_loss(generator, discriminator, real, noise)


@mistake(
    "discriminator_step", "Your step is half as large as it should be. The two means are added."
)
def discriminator_halved(generator, discriminator, optimiser, real, noise):
    return reference.descend(optimiser, d_loss(generator, discriminator, real, noise) / 2)


@mistake(
    "discriminator_step",
    "You update once for the real rows and again for the fakes. Both belong to a single update.",
)
def two_updates(generator, discriminator, optimiser, real, noise):
    first = reference.descend(optimiser, as_real(discriminator(real)))
    return first + reference.descend(optimiser, as_fake(discriminator(generator(noise).detach())))


@mistake("discriminator_step", "You teach it to call the fakes real and the real rows fake.")
def discriminator_labels_swapped(generator, discriminator, optimiser, real, noise):
    loss = as_fake(discriminator(real)) + as_real(discriminator(generator(noise).detach()))
    return reference.descend(optimiser, loss)


@mistake(
    "generator_step",
    "The generator never moves. If the fakes are detached or made under `no_grad`, no gradient "
    "can reach it. Otherwise, check the order of clearing, `backward()` and `step()`.",
    credit=0,
)
def fakes_detached(generator, discriminator, optimiser, noise):
    return reference.descend(optimiser, as_real(discriminator(generator(noise).detach())))


@mistake(
    "generator_step",
    "The first step is right, but the next one also follows the first one's gradient. Are the "
    "generator's own gradients ever cleared?",
)
def generator_never_cleared(generator, discriminator, optimiser, noise):
    return without_clearing(optimiser, as_real(discriminator(generator(noise))))


@mistake(
    "generator_step",
    "You follow the minimax loss. This step uses the non-saturating one.",
    credit=25,
)
def minimax_update(generator, discriminator, optimiser, noise):
    return reference.descend(optimiser, -as_fake(discriminator(generator(noise))))


@mistake(
    "generator_step",
    "The generator learns to make its fakes easier to spot. Which label does it want for them?",
    credit=25,
)
def fakes_labelled_fake(generator, discriminator, optimiser, noise):
    return reference.descend(optimiser, as_fake(discriminator(generator(noise))))


@mistake(
    "gan_rounds",
    "The first round is right. After it, the discriminator also follows the gradient that the "
    "generator's step left on it, and so is pushed to be fooled.",
)
def generator_gradient_leaks(
    generator, discriminator, g_optimiser, d_optimiser, real, d_noise, g_noise
):
    d_losses, g_losses = [], []
    for batch, first, second in zip(real, d_noise, g_noise, strict=True):
        d_losses.append(
            without_clearing(d_optimiser, d_loss(generator, discriminator, batch, first))
        )
        d_optimiser.zero_grad()
        g_losses.append(reference.generator_step(generator, discriminator, g_optimiser, second))
    return d_losses, g_losses


@mistake("gan_rounds", "Your generator moves first. Each round starts with the discriminator.")
def generator_first(generator, discriminator, g_optimiser, d_optimiser, real, d_noise, g_noise):
    nets, d_losses, g_losses = (generator, discriminator), [], []
    for batch, first, second in zip(real, d_noise, g_noise, strict=True):
        g_losses.append(reference.generator_step(*nets, g_optimiser, second))
        d_losses.append(reference.discriminator_step(*nets, d_optimiser, batch, first))
    return d_losses, g_losses


@mistake("gan_rounds", "The generator's step uses the discriminator's noise. It has its own.")
def noise_reused(generator, discriminator, g_optimiser, d_optimiser, real, d_noise, g_noise):
    return reference.gan_rounds(
        generator, discriminator, g_optimiser, d_optimiser, real, d_noise, d_noise
    )


@mistake("gan_rounds", "Your two lists are swapped. The discriminator's losses come first.")
def lists_swapped(generator, discriminator, g_optimiser, d_optimiser, real, d_noise, g_noise):
    return reference.gan_rounds(
        generator, discriminator, g_optimiser, d_optimiser, real, d_noise, g_noise
    )[::-1]
