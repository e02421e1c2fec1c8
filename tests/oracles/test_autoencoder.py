import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.metrics import mean_squared_error

from tests.oracles.references import reference_of

autoencoder = reference_of("autoencoder")
rng = np.random.default_rng(0)
DATA = rng.normal(size=(30, 5)) @ rng.normal(size=(5, 5)) + 3


def test_network_agrees_with_numpy():
    torch.manual_seed(0)
    model = autoencoder.Autoencoder(5, 7, 2).double()
    w1, b1, w2, b2, w3, b3, w4, b4 = (p.detach().numpy() for p in model.parameters())
    z = np.maximum(DATA @ w1.T + b1, 0) @ w2.T + b2
    x_hat = expit(np.maximum(z @ w3.T + b3, 0) @ w4.T + b4)

    np.testing.assert_allclose(model.encode(torch.tensor(DATA)).detach(), z)
    np.testing.assert_allclose(model(torch.tensor(DATA)).detach(), x_hat)


def test_error_agrees_with_scikit_learn():
    x_hat, x = DATA[:15], DATA[15:]
    found = autoencoder.reconstruction_error(torch.tensor(x_hat), torch.tensor(x))
    assert found.item() == pytest.approx(5 * mean_squared_error(x, x_hat))


def test_steps_follow_the_gradient_worked_by_hand():
    torch.manual_seed(0)
    model = torch.nn.Linear(5, 5, bias=False).double()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    w = model.weight.detach().numpy().copy()
    for x in np.split(DATA, 3):
        residual = x @ w.T - x
        w -= 0.01 * 2 * residual.T @ x / 10

        error = autoencoder.autoencoder_step(model, optimiser, torch.tensor(x))

        assert error == pytest.approx(np.vdot(residual, residual) / 10)
        np.testing.assert_allclose(model.weight.detach(), w)


@pytest.mark.parametrize(("n", "n_code"), [(30, 1), (30, 4), (4, 2)])
def test_pca_and_its_floor_agree_with_scikit_learn(n, n_code):
    x = DATA[:n]
    pca = PCA(n_code).fit(x)
    expected = pca.inverse_transform(pca.transform(x))

    np.testing.assert_allclose(autoencoder.pca_reconstruction(torch.tensor(x), n_code), expected)
    floor = autoencoder.linear_error_floor(torch.tensor(x), n_code)
    assert floor == pytest.approx(5 * mean_squared_error(x, expected))
