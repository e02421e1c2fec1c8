import math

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

MU = [[1.0, 0.0], [-2.0, 0.5], [0.5, 3.0]]
LOGVAR = [[0.0, math.log(4)], [math.log(0.25), 0.0], [math.log(9), math.log(4)]]
NOISE = [[1.0, -1.5], [2.0, 0.5], [-1.0, 1.0]]


def tensors(*values):
    return [torch.tensor(value) for value in values]


def test_code_example(student):
    """The code of the statement's example."""
    assert_matches(student.reparameterise(*tensors([[1.0]], [[math.log(4)]], [[-1.5]])), -2.0)


def test_batch_of_codes(student):
    """Three codes of two numbers."""
    expected = [[2.0, -3.0], [-1.0, 1.0], [-2.5, 5.0]]
    assert_matches(student.reparameterise(*tensors(MU, LOGVAR, NOISE)), expected)


def test_code_gradient(student):
    """The gradient for the log-variance."""
    gradient = student.reparameterise.gradient(*tensors(MU, LOGVAR, NOISE), wrt=1)
    expected = [[0.5, -1.5], [0.5, 0.25], [-1.5, 1.0]]
    assert_matches(gradient, expected, label="the gradient for `logvar`")


def test_kl_example(student):
    """The divergence of the statement's example."""
    assert_matches(student.kl_to_prior(*tensors(MU[:1], LOGVAR[:1])), [1.30685])


def test_kl_of_a_batch(student):
    """The divergences of three examples."""
    assert_matches(student.kl_to_prior(*tensors(MU, LOGVAR)), [1.3069, 2.4431, 8.3332])


def test_bound_example(student):
    """The loss of the statement's example."""
    given = tensors([[0.0, 0.0, 0.0]], [[1.0, 0.0, 0.5]], MU[:1], LOGVAR[:1])
    assert_matches(student.negative_elbo(*given, 2.0), 4.69315)


def test_bound_of_a_batch(student):
    """The loss of two examples, and its gradient for the means."""
    logits, x = [[2.0, -1.0, 0.5], [-3.0, 1.0, 2.0]], [[1.0, 0.0, 0.25], [0.5, 1.0, 0.0]]
    given = *tensors(logits, x, MU[:2], LOGVAR[:2]), 1.0
    assert_matches(student.negative_elbo(*given), 4.514)
    gradient = student.negative_elbo.gradient(*given, wrt=2)
    assert_matches(gradient, [[0.5, 0.0], [-1.0, 0.25]], label="the gradient for `mu`")


@pytest.mark.situation("a logit is far from 0")
def test_large_logits(student):
    """Two pixels that are confidently wrong, and one that is confidently right."""
    given = tensors([[200.0, -150.0, 200.0]], [[0.0, 1.0, 1.0]], [[0.0]], [[0.0]])
    assert_matches(student.negative_elbo(*given, 1.0), 350.0)


# For 3 pixels, 2 classes, 4 hidden units and a code of 1, by shape.
WEIGHTS = {
    (4, 5): [[1, 0, -1, 1, 0], [0, 2, 0, -1, 1], [-1, 0, 1, 0, 2], [1, -1, 0, 0, -2]],
    (2, 4): [[1, -1, 0, 1], [0, 1, -1, -1]],
    (4, 3): [[1, 1, 0], [-1, 0, 1], [2, -1, 1], [0, 2, -1]],
    (3, 4): [[1, 0, -1, 0], [0, 2, 0, -1], [-1, 1, 1, 1]],
    (4,): [0.5, -0.25, 0.25, -0.5],
    (2,): [0.5, -0.5],
    (3,): [0.0, -1.0, 0.5],
}
X = [[1.0, 0.0, 0.25], [0.0, 1.0, 0.75]]
RESULTS = [[-1.6065, -2.5, 3.6065], [0.0, 7.7492, 4.8746]], [[3.25], [-2.25]], [[-1.0], [-0.75]]


def example_model(student):
    net = student.ConditionalVAE(3, 2, 4, 1)
    shapes = [np.shape(parameter) for parameter in parameters_of(net)]
    expected = ((2,), (2, 4), (3,), (3, 4), (4,), (4,), (4, 3), (4, 5))
    assert_matches(tuple(sorted(shapes)), expected, label="the sorted list of parameter shapes")
    set_parameters(net, [WEIGHTS[shape] for shape in shapes])
    return net


def test_encode(student):
    """The means and log-variances of two images."""
    result = example_model(student).encode(*tensors(X, [0, 1]))
    assert_matches(result, ([[3.25], [-2.25]], [[-1.0], [-0.75]]), label="`(mu, logvar)`")


def test_decode(student):
    """One code, decoded with two different labels."""
    logits = example_model(student).decode(*tensors([[0.75], [0.75]], [0, 1]))
    assert_matches(logits, [[1.5, -2.5, 0.5], [-1.5, -1.0, 2.0]], label="the result of `decode`")


def test_forward(student):
    """The model's three results for two images, and their gradient."""
    net, given = example_model(student), tensors(X, [0, 1], [[1.0], [-2.0]])
    assert_matches(net(*given), RESULTS, label="`(logits, mu, logvar)`")
    expected = [[1.0, 0.0, -1.0], [3.0619, 10.124, -3.0619]]
    assert_matches(net.gradient(*given), expected, label="the gradient of the results' sum for `x`")


def test_gradients_reach_every_layer(student):
    """Which of the four layers get a gradient from the model's three results."""
    net, given = example_model(student), tensors(X, [0, 1], [[1.0], [-2.0]])
    assert_matches(net(*given), RESULTS, label="`(logits, mu, logvar)`")
    build(student, "torch.cat", net.kept(*given), 1).sum.kept().backward()
    reached = {np.shape(gradient): bool(np.any(gradient)) for gradient in gradients_of(net)}
    found = [reached[shape] for shape in WEIGHTS if len(shape) == 2]
    assert_matches(found, [True] * 4, label="whether each layer gets a gradient")


def test_one_class_in_evaluation_mode(student):
    """A single image of the first class, in evaluation mode."""
    net = example_model(student)
    net.eval()
    expected = ([[-1.6065, -2.5, 3.6065]], [[3.25]], [[-1.0]])
    assert_matches(net(*tensors(X[:1], [0], [[1.0]])), expected, label="`(logits, mu, logvar)`")


def sample(student, decoder, n_samples):
    pixels = as_array(student.sample_from_prior(decoder, n_samples, 2), (n_samples, 2))
    inside = np.mean((pixels > 0) & (pixels < 1))
    assert_matches(inside, 1.0, atol=0.05, label="the share of pixels strictly between 0 and 1")
    return pixels


def test_sample_example(student):
    """The statement's decoder, which ignores its code."""
    decoder = nn.Linear(2, 2)
    decoder.weight = nn.Parameter(torch.zeros(2, 2))
    decoder.bias = nn.Parameter(torch.tensor([0.0, math.log(3)]))
    assert_matches(sample(student, decoder, 3), [[0.5, 0.75]] * 3)


@pytest.mark.situation("`decoder` is a plain function")
def test_plain_function(student):
    """The statement's decoder, written as a `lambda`."""
    decoder = formula(student, "lambda z: 0 * z + bias", bias=torch.tensor([0.0, math.log(3)]))
    assert_matches(sample(student, decoder, 3), [[0.5, 0.75]] * 3)


def test_sample_statistics(student):
    """The distribution of 5000 samples, from a decoder that changes nothing."""
    pixels = sample(student, nn.Identity(), 5000)
    different = len(np.unique(pixels, axis=0)) / 5000
    assert_matches(different, 1.0, atol=0.2, label="the share of samples that differ")
    quartiles = np.quantile(pixels, [0.25, 0.5, 0.75])
    assert_matches(
        quartiles, [0.3375, 0.5, 0.6625], atol=0.02, label="the list of the pixels' quartiles"
    )
    first_larger = np.mean(pixels[:, 0] > pixels[:, 1])
    assert_matches(first_larger, 0.5, atol=0.05, label="how often the first pixel is the larger")


def test_samples_are_new(student):
    """Two calls in a row."""
    first, second = (
        as_array(student.sample_from_prior(nn.Identity(), 1, 3), (3,)) for _ in range(2)
    )
    assert_matches(bool((first != second).any()), True, label="whether two calls differ")
