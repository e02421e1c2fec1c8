import numpy as np
import pytest
import torch
from torch import nn

from autograder.checks import assert_matches, build, fetch, gradients_of, keep, parameters_of


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def randomised(rng, *layers):
    model = nn.Sequential(*layers)
    for parameter in model.parameters():
        spread = 1.5 / parameter[0].numel() ** 0.5 if parameter.ndim > 1 else 0.3
        parameter.data = tensor(rng.normal(0, spread, parameter.shape))
    return model


def with_sgd(side, model, **settings):
    net = keep(side, model)
    return net, build(side, "torch.optim.SGD", net.parameters(), **settings)


def assert_no_gradients(net, model, name):
    zeros = [np.zeros(parameter.shape) for parameter in model.parameters()]
    assert_matches(gradients_of(net), zeros, label=f"the gradients left on the {name}")


def count_frozen(net, model):
    """Count the parameters of `net`, the worker's copy of `model`, that ask for no gradient."""
    names = [name for name, _ in model.named_parameters()]
    return sum(not fetch(net.get_parameter.kept(name).requires_grad) for name in names)


def dense(rng):
    """It ignores its first pixel."""
    model = randomised(rng, nn.Linear(7, 5), nn.Tanh(), nn.Linear(5, 3))
    model[0].weight.data[:, 0] = 0
    return model, (6, 7)


def convolutional(rng):
    layers = nn.Conv2d(1, 2, 2), nn.Tanh(), nn.Flatten(), nn.Linear(12, 3)
    return randomised(rng, *layers), (4, 1, 3, 4)


def classification(rng, make):
    """A model, images with pixels at both ends, and labels of which every other one is the model's
    prediction. For every class, each gradient is exactly zero or well away from it."""
    while True:
        model, shape = make(rng)
        x = tensor(rng.uniform(-0.15, 1.15, shape)).clamp(0, 1)
        x.flatten(1)[:, 0] = 0.5
        probe = x.clone().requires_grad_()
        scores = model(probe).log_softmax(dim=1)
        slopes = [torch.autograd.grad(s.sum(), probe, retain_graph=True)[0] for s in scores.T]
        sizes = torch.stack(slopes).abs()
        if sizes[sizes > 0].min() > 1e-4 * sizes.max():
            return model, x, (scores.argmax(dim=1) + torch.arange(len(x)) % 2) % 3


def two_classes(rng, pixels):
    """A linear model whose rows are so far apart that a few small steps flip no gradient's sign."""
    layer = nn.Linear(pixels, 2)
    half = np.resize([1, -1], pixels) * rng.uniform(0.6, 0.9, pixels)
    layer.weight.data, layer.bias.data = tensor(np.array([-half, half])), tensor([0.1, -0.1])
    return layer


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(dense, id="dense"),
        pytest.param(
            convolutional,
            id="convolutional",
            marks=pytest.mark.situation("the images have channels, rows and columns"),
        ),
    ],
)
def test_batch(student, reference, rng, make):
    """The attacked images, and the gradients that the model holds afterwards."""
    (model, x, y), eps = classification(rng, make), rng.uniform(0.1, 0.3)
    net, expected = keep(student, model), reference.adversarial_batch(model, x, y, eps)
    assert_matches(student.adversarial_batch(net, x, y, eps), expected)
    assert_no_gradients(net, model, "model")


@pytest.mark.situation("it is called again on the same tensor")
def test_batch_twice(student, reference, rng):
    """Two attacks on the same tensor, with different labels."""
    model, x, eps = two_classes(rng, 6), tensor(rng.random((4, 6))), rng.uniform(0.03, 0.08)
    same, predicted = keep(student, x), model(x).argmax(dim=1)
    # The wrong label's gradient is the larger, so if it lingers it flips every sign of the next.
    for labels in (1 - predicted, predicted):
        found = student.adversarial_batch(model, same, labels, eps)
        assert_matches(found, reference.adversarial_batch(model, x, labels, eps))


@pytest.mark.situation("the model has dropout, and arrives in either mode")
def test_batch_in_both_modes(student, reference, rng):
    """The attacked images of a model with dropout, and its mode afterwards."""
    (layers, x, y), eps = classification(rng, dense), rng.uniform(0.1, 0.3)
    for training in (False, True):
        # Dropping every pixel makes the mode show, and leaves nothing to chance.
        model = nn.Sequential(nn.Dropout(1.0), layers).train(training)
        net = keep(student, model)
        found = student.adversarial_batch(net, x, y, eps)
        modes = fetch(net.training), fetch(net[0].training)
        label = "the `training` of the model and its first layer afterwards"
        assert_matches(modes, (training, training), label=label)
        assert_matches(found, reference.adversarial_batch(model, x, y, eps))


GOES_ON = pytest.mark.situation("training goes on afterwards")


@GOES_ON
def test_batch_before_training(student, reference, rng):
    """The attacked images, and whether the model's weights are frozen afterwards."""
    (model, x, y), eps = classification(rng, dense), rng.uniform(0.1, 0.3)
    net = keep(student, model)
    found = student.adversarial_batch(net, x, y, eps)
    assert_matches(found, reference.adversarial_batch(model, x, y, eps))
    assert_matches(count_frozen(net, model), 0, label="the number of parameters left frozen")


def compare_training(student, reference, model, step, batches, **settings):
    """`step(side, net, optimiser, *batch)` is taken for each batch. Gives both sides' last loss."""
    sides = [(side, *with_sgd(side, model, **settings)) for side in (student, reference)]
    for number, batch in enumerate(batches, 1):
        losses = [step(*side, *batch) for side in sides]
        found, expected = (parameters_of(net) for _, net, _ in sides)
        assert_matches(found, expected, label=f"the parameters after step {number}")
    return losses


def adversarial_step(side, *arguments):
    return side.adversarial_step(*arguments)


def test_step(student, reference, rng):
    """The weights after one step, with a small `clean_weight`."""
    model, x, y = classification(rng, dense)
    batch = x, y, rng.uniform(0.15, 0.3), rng.uniform(0.15, 0.35)
    compare_training(student, reference, model, adversarial_step, [batch], lr=0.8)


def test_step_loss(student, reference, rng):
    """The weights after one step with a large `clean_weight`, and the loss that it returns."""
    model, x, y = classification(rng, convolutional)
    batch = x, y, rng.uniform(0.05, 0.12), rng.uniform(0.65, 0.85)
    losses = compare_training(student, reference, model, adversarial_step, [batch], lr=0.3)
    assert_matches(*losses, label="the loss")


LATER = pytest.mark.situation("a step follows an earlier one")


def weighted_batches(rng, *clean_weights):
    y = torch.tensor([0, 1, 1, 0, 1])
    return [(tensor(rng.random((5, 4))), y, rng.uniform(0.1, 0.3), c) for c in clean_weights]


@LATER
def test_steps_in_a_row(student, reference, rng):
    """Two steps in a row, by an optimiser with momentum."""
    model, batches = two_classes(rng, 4), weighted_batches(rng, 0.3, 0.6)
    compare_training(student, reference, model, adversarial_step, batches, lr=0.1, momentum=0.5)


@pytest.mark.situation("`clean_weight` is 0 or 1")
def test_step_on_one_loss(student, reference, rng):
    """A step with a `clean_weight` of 0, and one with a `clean_weight` of 1."""
    for batch in weighted_batches(rng, 0.0, 1.0):
        compare_training(student, reference, two_classes(rng, 4), adversarial_step, [batch], lr=0.1)


def known_margins(rng, eps, lost, robust):
    """Two images are wrong, `lost` are right only until attacked, and `robust` stay right. They
    alternate between the classes. No pixel is near enough to an end to be clipped."""
    layer = two_classes(rng, 6)
    w, b = layer.weight.detach().diff(dim=0)[0], layer.bias.detach().diff()
    in_budgets = np.repeat([-0.6, 0.6, 1.4], [2, lost, robust])
    y = torch.arange(len(in_budgets)) % 2
    scores = (2 * y - 1) * tensor(in_budgets) * eps * w.abs().sum()
    x = tensor(rng.uniform(0.45, 0.55, (len(y), 6)))
    return layer, x + ((scores - x @ w - b) / w.abs().sum())[:, None] * w.sign(), y


@pytest.mark.parametrize(
    "training",
    [
        pytest.param(False, id="evaluating"),
        pytest.param(
            True, id="training", marks=pytest.mark.situation("the model arrives in training mode")
        ),
    ],
)
def test_accuracy(student, reference, rng, training):
    """The accuracy of a model with dropout, and its mode afterwards."""
    eps = rng.uniform(0.05, 0.12)
    layer, x, y = known_margins(rng, eps, lost=rng.integers(1, 4), robust=rng.integers(9, 14))
    # Dropping every pixel makes any use of training mode show, and leaves nothing to chance.
    model = nn.Sequential(nn.Dropout(1.0), layer).train(training)
    net = keep(student, model)
    assert_matches(
        student.robust_accuracy(net, x, y, eps), reference.robust_accuracy(model, x, y, eps)
    )
    assert_matches(fetch(net.training), training, label="`model.training` afterwards")
    assert_matches(
        fetch(net[0].training), training, label="its first layer's `training` afterwards"
    )


def test_accuracy_by_budget(student, reference, rng):
    """Images that are wrong, lost to the attack or robust, also with an `eps` of 0."""
    eps = rng.uniform(0.04, 0.08)
    layer, x, y = known_margins(rng, eps, lost=rng.integers(6, 9), robust=rng.integers(3, 5))
    # A third class, which never wins, tells the largest logit from "not the smallest".
    model = nn.Sequential(layer, nn.ConstantPad1d((0, 1), -50.0)).eval()
    for budget in (eps, 0.0):
        given = model, x, y, budget
        assert_matches(student.robust_accuracy(*given), reference.robust_accuracy(*given))


@GOES_ON
def test_accuracy_before_training(student, reference, rng):
    """The accuracy, and whether the model's weights are frozen afterwards."""
    eps = rng.uniform(0.05, 0.12)
    model, x, y = known_margins(rng, eps, lost=rng.integers(3, 6), robust=rng.integers(9, 14))
    net = keep(student, model.eval())
    assert_matches(
        student.robust_accuracy(net, x, y, eps), reference.robust_accuracy(model, x, y, eps)
    )
    assert_matches(count_frozen(net, model), 0, label="the number of parameters left frozen")


def players(rng):
    generator = randomised(rng, nn.Linear(2, 5), nn.Tanh(), nn.Linear(5, 3))
    discriminator = randomised(rng, nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1))
    # A bias keeps the logits from being symmetric about 0, where the labels would hardly matter.
    discriminator[2].bias.data += 0.7
    return generator, discriminator


def real_rows(rng, *shape):
    return tensor(rng.normal(1, 1, (*shape, 3)))


def noise_rows(rng, *shape):
    return tensor(rng.normal(0, 1, (*shape, 2)))


def discriminator_step(side, discriminator, optimiser, generator, real, noise):
    return side.discriminator_step(generator, discriminator, optimiser, real, noise)


def test_discriminator(student, reference, rng):
    """The weights after one step."""
    generator, discriminator = players(rng)
    batch = generator, real_rows(rng, 6), noise_rows(rng, 6)
    compare_training(student, reference, discriminator, discriminator_step, [batch], lr=0.8)


def test_discriminator_loss(student, reference, rng):
    """The weights after a step on batches of different sizes, and the loss that it returns."""
    generator, discriminator = players(rng)
    batch = generator, real_rows(rng, 4), noise_rows(rng, 7)
    losses = compare_training(
        student, reference, discriminator, discriminator_step, [batch], lr=0.4
    )
    assert_matches(*losses, label="the loss")


@LATER
def test_discriminator_steps_in_a_row(student, reference, rng):
    """Two steps in a row, by an optimiser with momentum."""
    generator, discriminator = players(rng)
    batches = [(generator, real_rows(rng, 5), noise_rows(rng, 5)) for _ in range(2)]
    settings = {"lr": 0.3, "momentum": 0.5}
    compare_training(student, reference, discriminator, discriminator_step, batches, **settings)


def test_generator_is_left_alone(student, reference, rng):
    """The weights after one step, and the gradients that the generator then holds."""
    generator, discriminator = players(rng)
    kept = {student: keep(student, generator), reference: generator}

    def step(side, net, optimiser, real, noise):
        return side.discriminator_step(kept[side], net, optimiser, real, noise)

    batch = real_rows(rng, 5), noise_rows(rng, 5)
    compare_training(student, reference, discriminator, step, [batch], lr=0.5)
    assert_no_gradients(kept[student], generator, "generator")


def generator_step(side, generator, optimiser, discriminator, noise):
    return side.generator_step(generator, discriminator, optimiser, noise)


def test_generator(student, reference, rng):
    """The weights after one step."""
    generator, discriminator = players(rng)
    batch = discriminator, noise_rows(rng, 6)
    compare_training(student, reference, generator, generator_step, [batch], lr=0.8)


def test_generator_loss(student, reference, rng):
    """The weights after one step, and the loss that it returns."""
    generator, discriminator = players(rng)
    batch = discriminator, noise_rows(rng, 3)
    losses = compare_training(student, reference, generator, generator_step, [batch], lr=0.6)
    assert_matches(*losses, label="the loss")


@LATER
def test_generator_steps_in_a_row(student, reference, rng):
    """Two steps in a row, by an optimiser with momentum."""
    generator, discriminator = players(rng)
    batches = [(discriminator, noise_rows(rng, 5)) for _ in range(2)]
    compare_training(student, reference, generator, generator_step, batches, lr=0.5, momentum=0.5)


@pytest.mark.parametrize(
    ("rounds", "sizes"),
    [
        pytest.param(1, (5, 4, 6), id="one"),
        pytest.param(
            2,
            (5, 5, 5),
            id="two",
            marks=[pytest.mark.situation("there is more than one round"), pytest.mark.weight(0.5)],
        ),
        pytest.param(
            3,
            (5, 4, 6),
            id="three",
            marks=[pytest.mark.situation("there is more than one round"), pytest.mark.weight(0.5)],
        ),
    ],
)
def test_rounds(student, reference, rng, rounds, sizes):
    """The losses and both networks' weights, after the networks have taken turns."""
    generator, discriminator = players(rng)
    data = real_rows(rng, rounds, sizes[0]), *(noise_rows(rng, rounds, n) for n in sizes[1:])

    def train(side):
        g, g_optimiser = with_sgd(side, generator, lr=0.6)
        d, d_optimiser = with_sgd(side, discriminator, lr=0.3, momentum=0.5)
        return side.gan_rounds(g, d, g_optimiser, d_optimiser, *data), g, d

    found, expected = train(student), train(reference)
    assert_matches(found[0], expected[0], label="the list of losses")
    for at, name in ((1, "generator"), (2, "discriminator")):
        label = f"the {name}'s parameters at the end"
        assert_matches(parameters_of(found[at]), parameters_of(expected[at]), label=label)
