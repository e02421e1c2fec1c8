import numpy as np
import pytest
import torch
from torch import nn

from autograder.checks import (
    as_array,
    assert_matches,
    build,
    formula,
    gradients_of,
    parameters_of,
    set_parameters,
)


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def signed(rng, shape, low=0.4, high=2.0):
    """Away from zero, and both signs are certain to occur."""
    signs = rng.permutation(np.resize([1.0, -1.0], np.prod(shape))).reshape(shape)
    return tensor(signs * rng.uniform(low, high, shape))


CODES = pytest.mark.parametrize(
    ("shape", "low", "high"),
    [
        pytest.param((2, 3), 0.4, 2.0, id="ordinary"),
        pytest.param(
            (2, 3),
            5.0,
            9.0,
            id="extreme_variances",
            marks=pytest.mark.situation("the variances are very large or very small"),
        ),
        pytest.param(
            (1, 4), 0.4, 2.0, id="one_example", marks=pytest.mark.situation("there is one example")
        ),
    ],
)


@CODES
def test_codes(student, reference, rng, shape, low, high):
    """The codes for means, log-variances and noise of both signs."""
    given = signed(rng, shape), signed(rng, shape, low, high), signed(rng, shape)
    assert_matches(student.reparameterise(*given), reference.reparameterise(*given))


def test_code_gradients(student, reference, rng):
    """The gradients for the mean and the log-variance."""
    *given, upstream = (signed(rng, (3, 4)) for _ in range(4))
    assert_matches(
        student.reparameterise.gradient(*given, wrt=(0, 1), upstream=upstream),
        reference.reparameterise.gradient(*given, wrt=(0, 1), upstream=upstream),
        label="the gradients for `(mu, logvar)`",
    )


@CODES
def test_kl(student, reference, rng, shape, low, high):
    """The divergences for means and log-variances of both signs."""
    given = signed(rng, shape), signed(rng, shape, low, high)
    assert_matches(student.kl_to_prior(*given), reference.kl_to_prior(*given))


def test_kl_gradients(student, reference, rng):
    """The gradients for the mean and the log-variance."""
    given = signed(rng, (4, 3)), signed(rng, (4, 3))
    assert_matches(
        student.kl_to_prior.gradient(*given, wrt=(0, 1)),
        reference.kl_to_prior.gradient(*given, wrt=(0, 1)),
        label="the gradients for `(mu, logvar)`",
    )


def batch(rng, n, d, k):
    """(logits, x, mu, logvar), with grey pixels."""
    x = tensor(rng.uniform(0.05, 0.95, (n, d)))
    return signed(rng, (n, d)), x, signed(rng, (n, k)), signed(rng, (n, k))


def saturated(rng):
    """Black and white pixels, each with confident logits that are right and that are wrong."""
    _, _, mu, logvar = batch(rng, 3, 4, 2)
    logits = tensor(rng.uniform(150, 200, (3, 4)) * [1, 1, -1, -1])
    return logits, tensor(np.tile([0, 1, 0, 1], (3, 1))), mu, logvar


def test_bound(student, reference, rng):
    """The loss for a batch of grey pixels, with a `beta` of 1."""
    given = *batch(rng, 2, 5, 3), 1.0
    assert_matches(student.negative_elbo(*given), reference.negative_elbo(*given))


def test_beta(student, reference, rng):
    """The loss for a `beta` above 1, and for one example with a `beta` of 0."""
    for n, beta in ((5, rng.uniform(2, 4)), (1, 0.0)):
        given = *batch(rng, n, 3, 2), beta
        assert_matches(student.negative_elbo(*given), reference.negative_elbo(*given))


def test_bound_gradients(student, reference, rng):
    """The gradients for the logits, the mean and the log-variance."""
    given = *batch(rng, 3, 5, 2), rng.uniform(0.2, 0.6)
    assert_matches(
        student.negative_elbo.gradient(*given, wrt=(0, 2, 3)),
        reference.negative_elbo.gradient(*given, wrt=(0, 2, 3)),
        label="the gradients for `(logits, mu, logvar)`",
    )


@pytest.mark.situation("a logit is far from 0")
def test_large_logits(student, reference, rng):
    """The loss and its gradient for logits up to 200 in size."""
    given = *saturated(rng), rng.uniform(2, 4)
    assert_matches(student.negative_elbo(*given), reference.negative_elbo(*given))
    assert_matches(
        student.negative_elbo.gradient(*given),
        reference.negative_elbo.gradient(*given),
        label="the gradient for `logits`",
    )


def twins(student, reference, rng, *sizes):
    """Both models with equal weights, matched by shape. So both hidden biases are the same."""
    nets = student.ConditionalVAE(*sizes), reference.ConditionalVAE(*sizes)
    theirs, ours = ([np.shape(p) for p in parameters_of(net)] for net in nets)
    assert_matches(
        tuple(sorted(theirs)), tuple(sorted(ours)), label="the sorted list of parameter shapes"
    )
    values = {shape: tensor(rng.normal(0, 0.5, shape)) for shape in ours}
    for net, shapes in zip(nets, (theirs, ours), strict=True):
        set_parameters(net, [values[shape] for shape in shapes])
    return nets


def test_encode(student, reference, rng):
    """The means and log-variances for a batch of images and labels."""
    net, expected = twins(student, reference, rng, 7, 4, 9, 3)
    given = tensor(rng.random((5, 7))), torch.tensor(rng.permutation([0, 1, 2, 3, 1]))
    assert_matches(net.encode(*given), expected.encode(*given), label="`(mu, logvar)`")


def test_decode(student, reference, rng):
    """The logits for a batch of codes and labels."""
    net, expected = twins(student, reference, rng, 6, 3, 8, 2)
    given = signed(rng, (5, 2)), torch.tensor(rng.permutation([0, 1, 2, 2, 0]))
    assert_matches(net.decode(*given), expected.decode(*given), label="the result of `decode`")


@pytest.mark.parametrize(
    ("labels", "evaluating"),
    [
        pytest.param([2, 0, 3, 1], False, id="ordinary"),
        pytest.param(
            [2, 0, 1, 2],
            False,
            id="last_class_absent",
            marks=pytest.mark.situation("no label is the last class"),
        ),
        pytest.param(
            [2, 0, 3, 1],
            True,
            id="evaluating",
            marks=pytest.mark.situation("the model is in evaluation mode"),
        ),
    ],
)
def test_forward(student, reference, rng, labels, evaluating):
    """Calling the model on a batch of images, labels and noise."""
    net, expected = twins(student, reference, rng, 5, 4, 8, 3)
    given = tensor(rng.random((4, 5))), torch.tensor(labels), signed(rng, (4, 3))
    if evaluating:
        net.eval()
    assert_matches(net(*given), expected(*given), label="`(logits, mu, logvar)`")


@pytest.mark.situation("there is one class and one example")
def test_plain_vae(student, reference, rng):
    """Calling a model of one class on a single example."""
    net, expected = twins(student, reference, rng, 5, 1, 9, 2)
    given = tensor(rng.random((1, 5))), torch.tensor([0]), signed(rng, (1, 2))
    assert_matches(net(*given), expected(*given), label="`(logits, mu, logvar)`")


@pytest.mark.weight(2)
def test_model_gradient(student, reference, rng):
    """The gradient of all three results for the model's input."""
    net, expected = twins(student, reference, rng, 5, 2, 9, 3)
    given = tensor(rng.random((4, 5))), torch.tensor([1, 0, 0, 1]), signed(rng, (4, 3))
    assert_matches(net.gradient(*given), expected.gradient(*given), label="the gradient for `x`")


def test_gradients_reach_every_layer(student, reference, rng):
    """The gradient of all three results, for every weight and bias."""
    net, expected = twins(student, reference, rng, 5, 2, 9, 3)
    given = tensor(rng.random((4, 5))), torch.tensor([1, 0, 0, 1]), signed(rng, (4, 3))
    upstream = signed(rng, (4, 5 + 3 + 3))

    def gradients(side, model):
        build(side, "torch.cat", model.kept(*given), 1).backward(upstream)
        found = gradients_of(model)
        shapes = sorted({np.shape(g) for g in found})
        return [sum(g for g in found if np.shape(g) == shape) for shape in shapes]

    assert_matches(net(*given), expected(*given), label="`(logits, mu, logvar)`")
    found, wanted = gradients(student, net), gradients(reference, expected)
    assert_matches(found, wanted, label="the parameters' gradients")


def linear(weight, bias):
    layer = nn.Linear(*weight.shape[::-1])
    layer.weight, layer.bias = nn.Parameter(tensor(weight)), nn.Parameter(tensor(bias))
    return layer


def logits_of(pixels):
    inside = np.mean((pixels > 0) & (pixels < 1))
    assert_matches(inside, 1.0, atol=0.05, label="the share of pixels strictly between 0 and 1")
    return torch.logit(torch.tensor(pixels), eps=1e-9).numpy()


def sampled_logits(student, decoder, n_samples):
    pixels = student.sample_from_prior(decoder, n_samples, decoder.in_features)
    return logits_of(as_array(pixels, (n_samples, decoder.out_features)))


def assert_all_differ(codes):
    different = len(np.unique(codes.round(3), axis=0)) / len(codes)
    assert_matches(different, 1.0, atol=0.2, label="the share of samples that differ")


def sampled_codes(student, rng, n_samples, n_code):
    """The codes that were drawn, recovered through a decoder that can be inverted."""
    weight = np.linalg.qr(rng.normal(size=(n_code + 1, n_code))).Q
    bias = np.linspace(-0.5, 0.8, n_code + 1)
    codes = (sampled_logits(student, linear(weight, bias), n_samples) - bias) @ weight
    assert_all_differ(codes)
    return codes


def test_sampled_pixels(student, rng):
    """The pixels from a decoder that ignores its code, and two calls in a row."""
    bias = rng.permutation([-2.0, -0.7, 0.4, 1.6, 2.5]) * rng.uniform(0.9, 1.1)
    logits = sampled_logits(student, linear(np.zeros((5, 2)), bias), 3)
    assert_matches(logits, np.tile(bias, (3, 1)), label="the array of your pixels' logits")
    decoder = linear(np.eye(4), np.zeros(4))
    first, second = (as_array(student.sample_from_prior(decoder, 1, 4), (4,)) for _ in range(2))
    assert_matches(bool((first != second).any()), True, label="whether two calls differ")


# Each tolerance below is more than six standard errors, so chance fails no right answer.
def test_codes_are_standard_normal(student, rng):
    """The quantiles of the codes of 2000 samples."""
    codes = sampled_codes(student, rng, 2000, 4)
    assert_matches(
        np.quantile(codes, [0.0228, 0.1587, 0.5, 0.8413, 0.9772]),
        [-2.0, -1.0, 0.0, 1.0, 2.0],
        atol=0.2,
        label="the table of your codes' quantiles",
    )


def test_codes_are_independent(student, rng):
    """The variances and covariances of the codes of 2000 samples."""
    codes = sampled_codes(student, rng, 2000, 3)
    label = "the mean products of the codes' dimensions"
    assert_matches(codes.T @ codes / len(codes), np.eye(3), atol=0.2, label=label)


@pytest.mark.situation("`decoder` is a plain function")
def test_plain_function(student, rng):
    """The variances and covariances of the codes of 2000 samples, from a `lambda`."""
    bias = signed(rng, (3,), high=1.0)
    decoder = formula(student, "lambda z: z + bias", bias=bias)
    pixels = as_array(student.sample_from_prior(decoder, 2000, 3), (2000, 3))
    codes = logits_of(pixels) - bias.numpy()
    assert_all_differ(codes)
    label = "the mean products of the codes' dimensions"
    assert_matches(codes.T @ codes / len(codes), np.eye(3), atol=0.2, label=label)
