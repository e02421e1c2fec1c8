import pytest
import torch
from torch import nn

from autograder.checks import assert_matches, keep

CLASSES = 4
ATTACKS = pytest.mark.parametrize("attack", ["fgsm", "targeted_fgsm"])


def randomised(rng, *layers):
    """Logits of moderate size: in a saturated softmax, rounding would decide the signs."""
    model = nn.Sequential(*layers).eval()
    for name, parameter in model.named_parameters():
        if parameter.ndim > 1:
            spread = 1.5 / parameter[0].numel() ** 0.5
            parameter.data = torch.tensor(rng.normal(0, spread, parameter.shape)).float()
        elif name.endswith("bias"):
            parameter.data = torch.tensor(rng.uniform(-0.3, 0.3, parameter.shape)).float()
    return model


def dense(rng):
    """It ignores its first pixel, and behaves differently in training mode."""
    model = randomised(rng, nn.Linear(9, 7), nn.BatchNorm1d(7), nn.Tanh(), nn.Linear(7, CLASSES))
    model[0].weight.data[:, 0] = 0
    return model, (6, 9)


def convolutional(rng):
    layers = nn.Conv2d(2, 3, 2), nn.Tanh(), nn.Flatten(), nn.Linear(18, CLASSES)
    return randomised(rng, *layers), (3, 2, 3, 4)


def linear(rng):
    return randomised(rng, nn.Linear(10, CLASSES)), (5, 10)


def faint(rng):
    """Its weights are so small that every gradient is about a millionth."""
    model = randomised(rng, nn.Linear(8, CLASSES))
    model[0].weight.data *= 1e-5
    return model, (4, 8)


def case(reference, rng, make, margin=0.0):
    """A model, images whose pixels come within `margin` of both ends, and two sets of labels. In
    the first set, every other label is the model's prediction. Each gradient is exactly zero or
    well away from it."""
    while True:
        model, shape = make(rng)
        x = torch.tensor(rng.uniform(-0.15, 1.15, shape)).float().clamp(margin, 1 - margin)
        x.flatten(1)[:, 0] = 0.5
        shift = torch.tensor(rng.integers(1, CLASSES, len(x)))
        shift[1::2] = 0
        y = (model(x).argmax(dim=1) + shift) % CLASSES
        other = (y + torch.tensor(rng.integers(1, CLASSES, len(x)))) % CLASSES
        sizes = [abs(reference.input_gradient(model, x, labels)) for labels in (y, other)]
        if all(size[size > 0].min() > 1e-4 * size.max() for size in sizes):
            return model, x, y, other


@pytest.mark.parametrize("make", [dense, convolutional, linear])
def test_gradient(student, reference, rng, make):
    """The gradient is that of the mean cross-entropy, for the labels given."""
    model, x, y, _ = case(reference, rng, make)
    assert_matches(student.input_gradient(model, x, y), reference.input_gradient(model, x, y))


def test_gradient_twice(student, reference, rng):
    """A second call with the same tensor is not affected by the first."""
    model, x, y, other = case(reference, rng, linear)
    same = keep(student, x)
    for labels in (y, other):
        found = student.input_gradient(model, same, labels)
        assert_matches(found, reference.input_gradient(model, x, labels))


def compare_attacks(student, reference, attack, *arguments):
    assert_matches(getattr(student, attack)(*arguments), getattr(reference, attack)(*arguments))


@ATTACKS
def test_dense_model(student, reference, rng, attack):
    """Each pixel takes one step of `eps` and is clipped. One with no gradient stays."""
    model, x, y, _ = case(reference, rng, dense)
    compare_attacks(student, reference, attack, model, x, y, rng.uniform(0.2, 0.35))


@ATTACKS
def test_images_with_channels(student, reference, rng, attack):
    """A batch of shape (N, C, H, W) is attacked in the same way."""
    model, x, y, _ = case(reference, rng, convolutional)
    compare_attacks(student, reference, attack, model, x, y, rng.uniform(0.05, 0.15))


@ATTACKS
def test_faint_gradients(student, reference, rng, attack):
    """A tiny gradient gets the full step, and with an `eps` of 0 nothing moves."""
    model, x, y, _ = case(reference, rng, faint, margin=0.1)
    for eps in (rng.uniform(0.01, 0.03), 0.0):
        compare_attacks(student, reference, attack, model, x, y, eps)


@ATTACKS
def test_attacking_twice(student, reference, rng, attack):
    """A second attack on the same tensor is not affected by the first."""
    model = nn.Linear(6, 2, bias=False).eval()
    half = torch.tensor(rng.uniform(0.4, 0.8, 6)).float() * torch.tensor([1, -1] * 3)
    model.weight.data = torch.stack([-half, half])
    x, eps = torch.tensor(rng.random((4, 6))).float(), rng.uniform(0.1, 0.2)
    same, predicted = keep(student, x), model(x).argmax(dim=1)
    # The wrong label's gradient is the larger, so if it lingers it flips every sign of the next.
    for labels in (1 - predicted, predicted):
        found = getattr(student, attack)(model, same, labels, eps)
        assert_matches(found, getattr(reference, attack)(model, x, labels, eps))
