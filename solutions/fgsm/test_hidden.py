import pytest
import torch
from torch import nn

from autograder.checks import assert_matches, fetch, keep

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
    return randomised(rng, nn.Linear(5, 7), nn.Tanh(), nn.Linear(7, CLASSES)), (6, 5)


def normalised(rng):
    """It behaves differently in training mode."""
    (first, *rest), shape = dense(rng)
    return nn.Sequential(first, nn.BatchNorm1d(7), *rest).eval(), shape


def blind(rng):
    """It ignores its first pixel."""
    model, shape = dense(rng)
    model[0].weight.data[:, 0] = 0
    return model, shape


def convolutional(rng):
    layers = nn.Conv2d(2, 3, 2), nn.Tanh(), nn.Flatten(), nn.Linear(6, CLASSES)
    return randomised(rng, *layers), (3, 2, 2, 3)


def linear(rng):
    return randomised(rng, nn.Linear(5, CLASSES)), (3, 5)


def faint(rng):
    """Its weights are so small that every gradient is about a millionth."""
    model, shape = linear(rng)
    model[0].weight.data *= 1e-5
    return model, shape


def case(reference, rng, make):
    """A model, images and two sets of labels. In the first set, every other label is the model's
    prediction. Each gradient is exactly zero or well away from it. The second pixel of each image
    is 1 and the third is 0, and a step in either direction takes some of both out of range."""
    while True:
        model, shape = make(rng)
        x = torch.tensor(rng.uniform(0.05, 0.95, shape)).float()
        x.flatten(1)[:, :3] = torch.tensor([0.5, 1.0, 0.0])
        shift = torch.tensor(rng.integers(1, CLASSES, len(x)))
        shift[1::2] = 0
        y = (model(x).argmax(dim=1) + shift) % CLASSES
        other = (y + torch.tensor(rng.integers(1, CLASSES, len(x)))) % CLASSES
        slopes = [reference.input_gradient(model, x, labels) for labels in (y, other)]
        rising = slopes[0].reshape(len(x), -1)[:, 1:3] > 0
        is_clear = all(size[size > 0].min() > 1e-4 * size.max() for size in map(abs, slopes))
        if is_clear and (rising.any(axis=0) & ~rising.all(axis=0)).all():
            return model, x, y, other


AGAIN = pytest.mark.situation("it is called again on the same tensor")
UNUSUAL_MODELS = [
    pytest.param(
        normalised,
        id="normalised",
        marks=pytest.mark.situation("the model has batch normalisation"),
    ),
    pytest.param(
        convolutional,
        id="convolutional",
        marks=pytest.mark.situation("the images have channels, rows and columns"),
    ),
]


def assert_still_evaluating(student, name, model, *arguments):
    net = keep(student, model)
    getattr(student, name).kept(net, *arguments)
    assert_matches(fetch(net.training), False, label="`model.training` afterwards")


@pytest.mark.parametrize("make", [dense, *UNUSUAL_MODELS])
def test_gradient(student, reference, rng, make):
    """A batch in which the model gets some labels right and some wrong."""
    model, x, y, _ = case(reference, rng, make)
    assert_matches(student.input_gradient(model, x, y), reference.input_gradient(model, x, y))
    if make is normalised:
        assert_still_evaluating(student, "input_gradient", model, x, y)


@AGAIN
def test_gradient_twice(student, reference, rng):
    """Two calls on the same tensor, with different labels."""
    model, x, y, other = case(reference, rng, linear)
    same = keep(student, x)
    for labels in (y, other):
        expected = reference.input_gradient(model, x, labels)
        assert_matches(student.input_gradient(model, same, labels), expected)


def compare_attacks(student, reference, attack, *arguments):
    assert_matches(getattr(student, attack)(*arguments), getattr(reference, attack)(*arguments))


@ATTACKS
@pytest.mark.weight(2)
def test_dense_model(student, reference, rng, attack):
    """Images with pixels at both ends of the range, for a large `eps` and for one of 0."""
    model, x, y, _ = case(reference, rng, dense)
    for eps in (rng.uniform(0.2, 0.35), 0.0):
        compare_attacks(student, reference, attack, model, x, y, eps)


@ATTACKS
@pytest.mark.parametrize(
    "make",
    [
        *UNUSUAL_MODELS,
        pytest.param(
            blind, id="blind", marks=pytest.mark.situation("a pixel's gradient is exactly 0")
        ),
        pytest.param(faint, id="faint", marks=pytest.mark.situation("the gradients are tiny")),
    ],
)
def test_other_models(student, reference, rng, attack, make):
    """A model with batch normalisation, a convolution, an unused pixel or tiny weights."""
    model, x, y, _ = case(reference, rng, make)
    compare_attacks(student, reference, attack, model, x, y, rng.uniform(0.02, 0.15))
    if make is normalised:
        assert_still_evaluating(student, attack, model, x, y, 0.1)


@ATTACKS
@AGAIN
def test_attacking_twice(student, reference, rng, attack):
    """Two attacks on the same tensor, with different labels."""
    model = nn.Linear(6, 2, bias=False).eval()
    half = torch.tensor(rng.uniform(0.4, 0.8, 6)).float() * torch.tensor([1, -1] * 3)
    model.weight.data = torch.stack([-half, half])
    x, eps = torch.tensor(rng.random((4, 6))).float(), rng.uniform(0.1, 0.2)
    same, predicted = keep(student, x), model(x).argmax(dim=1)
    # The wrong label's gradient is the larger, so if it lingers it flips every sign of the next.
    for labels in (1 - predicted, predicted):
        expected = getattr(reference, attack)(model, x, labels, eps)
        assert_matches(getattr(student, attack)(model, same, labels, eps), expected)
