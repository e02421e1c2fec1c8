import numpy as np
import torch
from sklearn.preprocessing import scale
from torch.nn import functional

from tests.oracles.references import reference_of

batchnorm = reference_of("batchnorm")


def test_standardize_is_scikit_learns_scaling_damped_by_eps():
    x = np.random.default_rng(0).normal(2, 3, (7, 4))
    np.testing.assert_allclose(batchnorm.standardize(x, 0), scale(x))
    # With eps equal to the standard deviation, the divisor doubles.
    np.testing.assert_allclose(batchnorm.standardize(3 * scale(x), 3), scale(x) / 2)


def test_forward_and_backward_agree_with_torch():
    rng = np.random.default_rng(1)
    (x, dout), (gamma, beta) = rng.normal(size=(2, 6, 4)), rng.normal(size=(2, 4))
    inputs = [torch.tensor(value, requires_grad=True) for value in (x, gamma, beta)]
    out = functional.batch_norm(inputs[0], None, None, *inputs[1:], training=True, eps=0.3)
    var, mean = torch.var_mean(torch.tensor(x), dim=0, correction=0)
    gradients = torch.autograd.grad((out * torch.tensor(dout)).sum(), inputs)

    found = (
        *batchnorm.batchnorm_forward(x, gamma, beta, 0.3),
        *batchnorm.batchnorm_backward(dout, x, gamma, 0.3),
    )

    for ours, theirs in zip(found, (out.detach(), mean, var, *gradients), strict=True):
        np.testing.assert_allclose(ours, theirs)


def test_running_statistics_and_inference_follow_a_torch_layer():
    rng = np.random.default_rng(2)
    layer = torch.nn.BatchNorm1d(3, eps=0.2, momentum=0.3).double().requires_grad_(False)
    gamma, beta = rng.normal(size=(2, 3))
    layer.weight[:], layer.bias[:] = torch.tensor(gamma), torch.tensor(beta)
    mean, var = np.zeros(3), np.ones(3)
    for x in rng.normal(1, 2, (4, 5, 3)):
        layer(torch.tensor(x))
        mean, var = batchnorm.update_running(mean, var, x, 0.3)

    np.testing.assert_allclose([mean, var], [layer.running_mean, layer.running_var])
    found = batchnorm.batchnorm_inference(x, gamma, beta, mean, var, 0.2)
    np.testing.assert_allclose(found, layer.eval()(torch.tensor(x)))
