import itertools

import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge
from torch import nn

from tests.oracles.references import reference_of

rectifiers = reference_of("rectifiers")


def test_relu_agrees_with_torch_even_at_zero():
    z, dout = np.array([-2.0, 0.0, 1e-9, 3.0]), np.array([1.0, 2.0, -3.0, 4.0])
    tensor = torch.tensor(z, requires_grad=True)
    tensor.relu().backward(torch.tensor(dout))

    np.testing.assert_array_equal(rectifiers.relu(z), tensor.detach().relu())
    np.testing.assert_array_equal(rectifiers.relu_backward(dout, z), tensor.grad)


@pytest.mark.parametrize("sizes", [[3, 2], [3, 6, 5, 7, 2]])
@pytest.mark.parametrize(("name", "unit"), [("relu", nn.ReLU), ("sigmoid", nn.Sigmoid)])
def test_both_passes_agree_with_torch(sizes, name, unit):
    torch.manual_seed(0)
    layers = [nn.Linear(*shape).double() for shape in itertools.pairwise(sizes)]
    x, dout = torch.randn(8, 3).double(), torch.randn(8, 2).double()
    expected = [x]
    for block in [*(nn.Sequential(layer, unit()) for layer in layers[:-1]), layers[-1]]:
        expected.append(block(expected[-1]))
    expected[-1].backward(dout)
    weights = [layer.weight.detach().numpy().T for layer in layers]
    biases = [layer.bias.detach().numpy() for layer in layers]

    activations = rectifiers.deep_forward(x.numpy(), weights, biases, name)
    dweights, dbiases = rectifiers.deep_backward(dout.numpy(), activations, weights, name)

    for found, wanted in zip(activations, expected, strict=True):
        np.testing.assert_allclose(found, wanted.detach())
    for dw, db, layer in zip(dweights, dbiases, layers, strict=True):
        np.testing.assert_allclose(dw.T, layer.weight.grad)
        np.testing.assert_allclose(db, layer.bias.grad)


def test_numerical_gradient_has_the_error_of_a_central_difference():
    w = np.random.default_rng(1).normal(size=(2, 3))
    found = rectifiers.numerical_gradient(lambda v: np.sin(v).sum(), w, 0.3)
    np.testing.assert_allclose(found, np.cos(w) * np.sin(0.3) / 0.3)


def test_random_feature_scores_agree_with_ridge_regression():
    rng = np.random.default_rng(2)
    x, targets = rng.normal(size=(12, 3)), rng.normal(size=(8, 2))
    w, b = rng.normal(size=(3, 10)), rng.normal(size=10)
    features = (x @ w + b).clip(min=0)
    ridge = Ridge(alpha=0.4, fit_intercept=False).fit(features[:8], targets)

    found = rectifiers.random_feature_scores(x[:8], targets, x[8:], w, b, 0.4)

    np.testing.assert_allclose(found, ridge.predict(features[8:]))
