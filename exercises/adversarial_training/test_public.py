import pytest
import torch
from torch import nn

from autograder.checks import assert_matches, build, fetch, gradients_of, keep, parameters_of

PIXELS, LABEL = torch.tensor([[0.5, 0.25]]), torch.tensor([0])
BATCH = torch.tensor([[0.9, 0.05], [0.2, 0.95], [0.3, 0.6]])
LABELS = torch.tensor([1, 0, 1])
REAL, NOISE = torch.tensor([[2.0], [0.5], [1.0]]), torch.tensor([[-1.0], [1.5]])


def classifier():
    layer = nn.Linear(2, 2, bias=False)
    layer.weight.data = torch.tensor([[1.0, -2.0], [-1.0, 2.0]])
    return layer


def line():
    """The statement's generator, and its discriminator too: slope 1 and bias 0."""
    layer = nn.Linear(1, 1)
    layer.weight.data, layer.bias.data = torch.ones(1, 1), torch.zeros(1)
    return layer


def with_sgd(student, model, **settings):
    net = keep(student, model)
    return net, build(student, "torch.optim.SGD", net.parameters(), **settings)


def is_frozen(layer):
    return not fetch(layer.weight.requires_grad)


def test_batch_example(student):
    """The statement's example, and the gradients that the model holds afterwards."""
    model = keep(student, classifier())
    assert_matches(student.adversarial_batch(model, PIXELS, LABEL, 0.1), [[0.4, 0.35]])
    zeros = ([[0.0, 0.0], [0.0, 0.0]],)
    assert_matches(gradients_of(model), zeros, label="the gradients left on the model")


def test_batch_is_clipped(student):
    """Three images, with pixels near both ends of the range."""
    found = student.adversarial_batch(classifier(), BATCH, LABELS, 0.2)
    assert_matches(found, [[1.0, 0.0], [0.0, 1.0], [0.5, 0.4]])


@pytest.mark.situation("it is called again on the same tensor")
def test_batch_twice(student):
    """Two attacks on the same tensor, with different labels."""
    x = keep(student, PIXELS)
    student.adversarial_batch(classifier(), x, LABEL, 0.1)
    found = student.adversarial_batch(classifier(), x, torch.tensor([1]), 0.1)
    assert_matches(found, [[0.6, 0.15]], label="the second call's result")


@pytest.mark.situation("the model has dropout, and arrives in either mode")
def test_batch_in_both_modes(student):
    """The statement's example behind dropout, and the model's mode afterwards."""
    # In training mode this layer drops every pixel, so no pixel has a gradient.
    for training, expected in ((False, [[0.4, 0.35]]), (True, PIXELS)):
        model = keep(student, nn.Sequential(nn.Dropout(1.0), classifier()).train(training))
        found = student.adversarial_batch(model, PIXELS, LABEL, 0.1)
        assert_matches(fetch(model.training), training, label="`model.training` afterwards")
        assert_matches(found, expected)


@pytest.mark.situation("training goes on afterwards")
def test_batch_before_training(student):
    """The statement's example, and whether the model's weights are frozen afterwards."""
    model = keep(student, classifier())
    assert_matches(student.adversarial_batch(model, PIXELS, LABEL, 0.1), [[0.4, 0.35]])
    assert_matches(is_frozen(model), False, label="whether the weights are left frozen")


def test_step_example(student):
    """The statement's example: the new weights, and the loss before the update."""
    model, optimiser = with_sgd(student, classifier(), lr=1.0)
    loss = student.adversarial_step(model, optimiser, PIXELS, LABEL, 0.1, 0.25)
    assert_matches(
        parameters_of(model),
        ([[1.2562, -1.79927], [-1.2562, 1.79927]],),
        label="the parameters after a step",
    )
    assert_matches(loss, 0.951403, label="the loss")


def test_two_steps(student):
    """Two steps in a row, on a batch of three."""
    model, optimiser = with_sgd(student, classifier(), lr=0.5)
    for _ in range(2):
        student.adversarial_step(model, optimiser, BATCH, LABELS, 0.2, 0.75)
    assert_matches(
        parameters_of(model),
        ([[0.766334, -1.73351], [-0.766334, 1.73351]],),
        label="the parameters after two steps",
    )


def test_accuracy_example(student):
    """The statement's example, and the model's mode afterwards."""
    model = keep(student, classifier().eval())
    x = torch.tensor([[0.9, 0.1], [0.6, 0.25], [0.8, 0.2]])
    assert_matches(student.robust_accuracy(model, x, torch.tensor([0, 0, 0]), 0.1), 2 / 3)
    assert_matches(fetch(model.training), False, label="`model.training` afterwards")


def test_accuracy_counts_every_image(student):
    """A batch with images that are wrong from the start."""
    found = student.robust_accuracy(classifier().eval(), BATCH, LABELS, 0.1)
    assert_matches(found, 1 / 3)


@pytest.mark.situation("the model arrives in training mode")
def test_accuracy_in_training_mode(student):
    """A model with dropout that arrives in training mode, and its mode afterwards."""
    # In training mode this layer drops every pixel, so that any use of it shows.
    model = keep(student, nn.Sequential(nn.Dropout(1.0), classifier()))
    x = torch.tensor([[0.9, 0.1], [0.6, 0.25], [0.1, 0.9], [0.2, 0.7], [0.3, 0.8]])
    assert_matches(student.robust_accuracy(model, x, torch.tensor([0, 0, 1, 1, 1]), 0.1), 0.8)
    assert_matches(fetch(model.training), True, label="`model.training` afterwards")


@pytest.mark.situation("training goes on afterwards")
def test_accuracy_before_training(student):
    """A batch of three, and whether the model's weights are frozen afterwards."""
    model = keep(student, classifier().eval())
    assert_matches(student.robust_accuracy(model, BATCH, LABELS, 0.1), 1 / 3)
    assert_matches(is_frozen(model), False, label="whether the weights are left frozen")


def test_discriminator_example(student):
    """The statement's example, and the gradients that the generator holds afterwards."""
    generator = keep(student, line())
    discriminator, optimiser = with_sgd(student, line(), lr=0.5)
    loss = student.discriminator_step(generator, discriminator, optimiser, REAL[:1], NOISE[:1])
    assert_matches(
        parameters_of(discriminator),
        ([[1.25367]], [-0.0748693]),
        label="the discriminator's parameters",
    )
    assert_matches(loss, 0.44019, label="the loss")
    assert_matches(gradients_of(generator), (0.0, 0.0), label="the gradients left on the generator")


def test_discriminator_twice(student):
    """Two steps in a row, on batches of different sizes."""
    discriminator, optimiser = with_sgd(student, line(), lr=0.5)
    for _ in range(2):
        student.discriminator_step(line(), discriminator, optimiser, REAL, NOISE)
    assert_matches(
        parameters_of(discriminator),
        ([[0.801885]], [-0.248028]),
        label="the parameters after two steps",
    )


def test_generator_example(student):
    """The statement's example."""
    generator, optimiser = with_sgd(student, line(), lr=0.5)
    loss = student.generator_step(generator, line(), optimiser, NOISE[:1])
    assert_matches(
        parameters_of(generator), ([[0.634471]], [0.365529]), label="the generator's parameters"
    )
    assert_matches(loss, 1.313262, label="the loss")


def test_generator_twice(student):
    """Two steps in a row, on a batch of two."""
    generator, optimiser = with_sgd(student, line(), lr=0.5)
    for _ in range(2):
        student.generator_step(generator, line(), optimiser, NOISE)
    assert_matches(
        parameters_of(generator), ([[0.786271]], [0.436558]), label="the parameters after two steps"
    )


def rounds(student, real, d_noise, g_noise):
    generator, g_optimiser = with_sgd(student, line(), lr=0.5)
    discriminator, d_optimiser = with_sgd(student, line(), lr=0.5)
    return student.gan_rounds(
        generator, discriminator, g_optimiser, d_optimiser, real, d_noise, g_noise
    )


def test_one_round(student):
    """The statement's example."""
    found = rounds(student, REAL[None, :1], NOISE[None, :1], NOISE[None, :1])
    assert_matches(found, ([0.44019], [1.56354]))


@pytest.mark.situation("there is more than one round")
def test_three_rounds(student):
    """Three rounds, each with its own batches."""
    d_noise, g_noise = torch.tensor([[-1.0, 0.5, -2.0], [1.5, -0.5, 1.0]]).reshape(2, 3, 1, 1)
    assert_matches(
        rounds(student, REAL[:, None], d_noise, g_noise),
        ([0.44019, 1.589, 0.494514], [0.152179, 1.1491, 0.156467]),
    )
