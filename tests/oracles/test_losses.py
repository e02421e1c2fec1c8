import numpy as np
import pytest
import torch
from torch.nn import functional

from tests.oracles.references import reference_of

losses = reference_of("losses")


@pytest.fixture(params=[2, 400], ids=["ordinary", "saturated"])
def batch(request):
    rng = np.random.default_rng(0)
    return request.param * rng.normal(size=(6, 4)), rng.integers(4, size=6)


def test_softmax_and_cross_entropy_agree_with_torch(batch):
    logits, labels = torch.tensor(batch[0], requires_grad=True), torch.tensor(batch[1])
    loss = functional.cross_entropy(logits, labels)
    loss.backward()

    np.testing.assert_allclose(losses.softmax(batch[0]), logits.detach().softmax(1), atol=1e-12)
    assert losses.softmax_cross_entropy(*batch) == pytest.approx(loss.item())
    np.testing.assert_allclose(losses.cross_entropy_gradient(*batch), logits.grad, atol=1e-12)


def test_squared_error_agrees_with_torch(batch):
    logits = torch.tensor(batch[0], requires_grad=True)
    targets = functional.one_hot(torch.tensor(batch[1]), 4).double()
    loss = functional.mse_loss(logits.softmax(1), targets, reduction="sum") / 12
    loss.backward()

    assert losses.softmax_squared_error(*batch) == pytest.approx(loss.item())
    np.testing.assert_allclose(losses.squared_error_gradient(*batch), logits.grad, atol=1e-12)


def test_only_squared_error_saturates():
    wrong = np.array([[-10.0, 0.0]]), np.array([0])
    # One sigmoid unit has the slope -4.54e-5 here. Two classes count its error twice.
    assert losses.squared_error_gradient(*wrong)[0, 0] == pytest.approx(2 * -4.54e-5, rel=1e-3)
    assert losses.cross_entropy_gradient(*wrong)[0, 0] == pytest.approx(-0.99995, abs=1e-5)
