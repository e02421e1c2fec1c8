import numpy as np
import pytest
import torch
from sklearn.metrics import mean_squared_error
from sklearn.metrics.pairwise import linear_kernel
from torch import nn

from tests.oracles.references import reference_of

style = reference_of("style")
rng = np.random.default_rng(0)
IMAGE, CONTENT = torch.tensor(rng.normal(0.5, 1, (2, 2, 3, 4, 5)))
STYLE = torch.tensor(rng.normal(-1, 2, (2, 3, 6, 3)))


def positions(maps):
    return maps.flatten(1).T.numpy()


def style_by_kernels(features, target):
    """The same loss is a discrepancy between two sets of positions, under the kernel (x · y)²."""
    total = 0
    for x, y in zip(map(positions, features), map(positions, target), strict=True):
        xx, yy, xy = (np.mean(linear_kernel(a, b) ** 2) for a, b in ((x, x), (y, y), (x, y)))
        total += (xx + yy - 2 * xy) / x.shape[1] ** 2
    return total / len(features)


def test_gram_is_the_covariance_plus_the_product_of_the_means():
    for found, x in zip(style.gram_matrices(IMAGE), map(positions, IMAGE), strict=True):
        np.testing.assert_allclose(found, np.cov(x.T, bias=True) + np.outer(x.mean(0), x.mean(0)))


def test_content_loss_agrees_with_scikit_learn():
    expected = mean_squared_error(CONTENT.ravel(), IMAGE.ravel())
    assert style.content_loss(IMAGE, CONTENT).item() == pytest.approx(expected)


def test_style_loss_agrees_with_its_kernel_form():
    assert style.style_loss(IMAGE, STYLE).item() == pytest.approx(style_by_kernels(IMAGE, STYLE))


def test_transfer_loss_agrees_with_slices_of_the_network():
    torch.manual_seed(0)
    blocks = nn.Sequential(nn.Conv2d(3, 4, 2), nn.Tanh(), nn.Conv2d(4, 2, 2))
    blocks.double().requires_grad_(False)
    weights = [0.5, 2.0, 7.0]
    expected = 3 * mean_squared_error(blocks[:2](CONTENT).ravel(), blocks[:2](IMAGE).ravel())
    for depth, weight in enumerate(weights, 1):
        expected += weight * style_by_kernels(blocks[:depth](IMAGE), blocks[:depth](STYLE))

    found = style.transfer_loss(blocks, IMAGE, CONTENT, STYLE, 1, 3.0, weights)

    assert found.item() == pytest.approx(expected)
