"""Each known mistake as another student might write it."""

import contextlib

import torch
from torch import nn

from autograder.checks import mistake

criterion = nn.CrossEntropyLoss()


def input_slope(model, x, y):
    offset = torch.zeros_like(x, requires_grad=True)
    criterion(model(x + offset), y).backward(inputs=[offset])
    return offset.grad


def attack(model, x, y, eps):
    return torch.clip(x + eps * torch.sign(input_slope(model, x, y)), 0, 1)


def update(optimiser, *terms, clear=True):
    for term in terms:
        term.backward()
    optimiser.step()
    if clear:
        optimiser.zero_grad()
    return sum(term.item() for term in terms)


@mistake("adversarial_batch")
def attack_leaves_gradients(model, x, y, eps):
    offset = torch.zeros_like(x, requires_grad=True)
    model.zero_grad()
    criterion(model(x + offset), y).backward()
    return torch.clip(x + eps * torch.sign(offset.grad), 0, 1)


@mistake("adversarial_batch")
def attack_piles_up(model, x, y, eps):
    x.requires_grad = True
    criterion(model(x), y).backward()
    model.zero_grad()
    return torch.clip(x + eps * torch.sign(x.grad), 0, 1).detach()


@mistake("adversarial_batch")
def attack_unclipped(model, x, y, eps):
    return torch.add(x, torch.sign(input_slope(model, x, y)), alpha=eps)


@mistake("adversarial_batch")
def attack_downhill(model, x, y, eps):
    return torch.clip(x - eps * torch.sign(input_slope(model, x, y)), 0, 1)


@mistake("adversarial_batch")
def attack_without_sign(model, x, y, eps):
    return torch.clip(x + input_slope(model, x, y) * eps, 0, 1)


def terms(model, x, y, eps, weight):
    attacked = attack(model, x, y, eps)
    return weight * criterion(model(x), y), (1 - weight) * criterion(model(attacked), y)


@mistake("adversarial_step")
def gradients_never_cleared(model, optimiser, x, y, eps, clean_weight):
    return update(optimiser, *terms(model, x, y, eps, clean_weight), clear=False)


@mistake("adversarial_step")
def attack_gradient_in_update(model, optimiser, x, y, eps, clean_weight):
    attacked = attack_leaves_gradients(model, x, y, eps)
    clean = clean_weight * criterion(model(x), y)
    return update(optimiser, clean, (1 - clean_weight) * criterion(model(attacked), y))


@mistake("adversarial_step")
def model_never_moves(model, optimiser, x, y, eps, clean_weight):
    loss = sum(terms(model, x, y, eps, clean_weight))
    loss.backward()
    optimiser.zero_grad()
    optimiser.step()
    return loss.item()


@mistake("adversarial_step")
def weights_swapped(model, optimiser, x, y, eps, clean_weight):
    return update(optimiser, *terms(model, x, y, eps, 1 - clean_weight))


@mistake("adversarial_step")
def adversarial_only(model, optimiser, x, y, eps, clean_weight):
    return update(optimiser, criterion(model(attack(model, x, y, eps)), y))


@mistake("adversarial_step")
def equal_weights(model, optimiser, x, y, eps, clean_weight):
    both = torch.cat([x, attack(model, x, y, eps)])
    return update(optimiser, criterion(model(both), y.repeat(2)))


@mistake("adversarial_step")
def adversarial_loss_detached(model, optimiser, x, y, eps, clean_weight):
    clean, attacked = terms(model, x, y, eps, clean_weight)
    return update(optimiser, clean + attacked.item())


@mistake("adversarial_step")
def loss_after_update(model, optimiser, x, y, eps, clean_weight):
    attacked = attack(model, x, y, eps)
    update(optimiser, *terms(model, x, y, eps, clean_weight))
    return torch.lerp(criterion(model(attacked), y), criterion(model(x), y), clean_weight).item()


@contextlib.contextmanager
def evaluating(model):
    mode = model.training
    yield model.eval()
    model.train(mode)


def hits(model, x, y):
    return model(x).max(1).indices.eq(y).numpy()


@mistake("robust_accuracy")
def clean_accuracy(model, x, y, eps):
    with evaluating(model):
        return hits(model, x, y).mean()


@mistake("robust_accuracy")
def percentage(model, x, y, eps):
    with evaluating(model):
        return hits(model, attack(model, x, y, eps), y).sum() * 100 / len(y)


@mistake("robust_accuracy")
def error_rate(model, x, y, eps):
    with evaluating(model):
        return (~hits(model, attack(model, x, y, eps), y)).mean()


@mistake("robust_accuracy")
def among_the_correct(model, x, y, eps):
    with evaluating(model):
        return hits(model, attack(model, x, y, eps), y)[hits(model, x, y)].mean()


@mistake("robust_accuracy")
def scored_in_training_mode(model, x, y, eps):
    attacked = attack(model, x, y, eps)
    with torch.no_grad():
        return hits(model, attacked, y).mean()


@mistake("robust_accuracy")
def attacked_in_training_mode(model, x, y, eps):
    attacked = attack(model, x, y, eps)
    with evaluating(model):
        return hits(model, attacked, y).mean()


@mistake("robust_accuracy")
def mode_not_restored(model, x, y, eps):
    model.eval()
    return hits(model, attack(model, x, y, eps), y).mean()


@mistake("robust_accuracy")
def always_back_to_training(model, x, y, eps):
    model.eval()
    accuracy = hits(model, attack(model, x, y, eps), y).mean()
    model.train()
    return accuracy


def against(label, logits):
    return nn.BCEWithLogitsLoss()(logits, torch.full_like(logits, label))


def d_terms(generator, discriminator, real, noise, real_label=1):
    with torch.no_grad():
        fakes = generator(noise)
    return against(real_label, discriminator(real)), against(1 - real_label, discriminator(fakes))


@mistake("discriminator_step")
def fakes_not_detached(generator, discriminator, optimiser, real, noise):
    fakes = generator(noise.detach())
    return update(optimiser, against(1, discriminator(real)), against(0, discriminator(fakes)))


@mistake("discriminator_step")
def cut_at_the_logits(generator, discriminator, optimiser, real, noise):
    with torch.no_grad():
        logits = discriminator(generator(noise))
    return update(optimiser, against(1, discriminator(real)) + against(0, logits))


@mistake("discriminator_step")
def discriminator_never_cleared(generator, discriminator, optimiser, real, noise):
    generator.zero_grad()
    return update(optimiser, *d_terms(generator, discriminator, real, noise), clear=False)


@mistake("discriminator_step")
def discriminator_never_moves(generator, discriminator, optimiser, real, noise):
    loss = sum(d_terms(generator, discriminator, real, noise))
    optimiser.zero_grad()
    optimiser.step()
    loss.backward()
    return loss.item()


@mistake("discriminator_step")
def discriminator_halved(generator, discriminator, optimiser, real, noise):
    return update(optimiser, torch.stack(d_terms(generator, discriminator, real, noise)).mean())


@mistake("discriminator_step")
def two_updates(generator, discriminator, optimiser, real, noise):
    batches = (1, real), (0, generator(noise).data)
    return sum(update(optimiser, against(label, discriminator(rows))) for label, rows in batches)


@mistake("discriminator_step")
def discriminator_labels_swapped(generator, discriminator, optimiser, real, noise):
    return update(optimiser, *d_terms(generator, discriminator, real, noise, real_label=0))


@mistake("generator_step")
def fakes_detached(generator, discriminator, optimiser, noise):
    with torch.no_grad():
        fakes = generator(noise)
    return update(optimiser, against(1, discriminator(fakes)))


@mistake("generator_step")
def generator_never_cleared(generator, discriminator, optimiser, noise):
    discriminator.zero_grad()
    return update(optimiser, against(1, discriminator(generator(noise))), clear=False)


@mistake("generator_step")
def minimax_update(generator, discriminator, optimiser, noise):
    return update(optimiser, torch.log(1 - discriminator(generator(noise)).sigmoid()).mean())


@mistake("generator_step")
def fakes_labelled_fake(generator, discriminator, optimiser, noise):
    return update(optimiser, against(0, discriminator(generator(noise))))


def play(g, d, g_optimiser, d_optimiser, real, d_noise, g_noise, order=(0, 1), tidy=True):
    losses = torch.zeros(2, len(real))
    for r in range(len(real)):
        for player in order:
            if player == 0:
                losses[0, r] = update(d_optimiser, *d_terms(g, d, real[r], d_noise[r]))
            else:
                losses[1, r] = update(g_optimiser, against(1, d(g(g_noise[r]))))
                if tidy:
                    d.zero_grad()
    return losses.tolist()


@mistake("gan_rounds")
def generator_gradient_leaks(generator, discriminator, g_optimiser, d_optimiser, *data):
    return play(generator, discriminator, g_optimiser, d_optimiser, *data, tidy=False)


@mistake("gan_rounds")
def generator_first(generator, discriminator, g_optimiser, d_optimiser, *data):
    return play(generator, discriminator, g_optimiser, d_optimiser, *data, order=(1, 0))


@mistake("gan_rounds")
def noise_reused(generator, discriminator, g_optimiser, d_optimiser, real, d_noise, g_noise):
    return play(generator, discriminator, g_optimiser, d_optimiser, real, d_noise, d_noise)


@mistake("gan_rounds")
def lists_swapped(generator, discriminator, g_optimiser, d_optimiser, *data):
    d_losses, g_losses = play(generator, discriminator, g_optimiser, d_optimiser, *data)
    return g_losses, d_losses
