"""Each known mistake as another student might write it."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from autograder.checks import mistake


class Layered(nn.Module):
    bias = True

    def __init__(self, d, h, k):
        super().__init__()
        self.fc3, self.fc4 = nn.Linear(k, h, self.bias), nn.Linear(h, d, self.bias)
        self.fc1, self.fc2 = nn.Linear(d, h, self.bias), nn.Linear(h, k, self.bias)

    def encode(self, x):
        return self.fc2(F.relu(self.fc1(x)))

    def decode(self, z):
        return torch.sigmoid(self.fc4(F.relu(self.fc3(z))))

    def forward(self, x):
        return self.decode(self.encode(x))


@mistake("Autoencoder")
class unregistered(nn.Module):
    def __init__(self, d, h, k):
        super().__init__()
        self.d, self.h, self.k = d, h, k

    def encode(self, x):
        return nn.Linear(self.h, self.k)(nn.Linear(self.d, self.h)(x).relu())


@mistake("Autoencoder")
class no_biases(Layered):
    bias = False


@mistake("Autoencoder")
class rectified_code(Layered):
    def encode(self, x):
        for layer in (self.fc1, self.fc2):
            x = F.relu(layer(x))
        return x


@mistake("Autoencoder")
class no_sigmoid(Layered):
    def decode(self, z):
        return self.fc4(F.relu(self.fc3(z)))


@mistake("Autoencoder")
class relu_before_sigmoid(Layered):
    def decode(self, z):
        for layer in (self.fc3, self.fc4):
            z = F.relu(layer(z))
        return z.sigmoid()


@mistake("Autoencoder")
class no_relu(Layered):
    def encode(self, x):
        return self.fc2(self.fc1(x))

    def decode(self, z):
        return self.fc4(self.fc3(z)).sigmoid()


@mistake("Autoencoder")
class code_detached(Layered):
    def encode(self, x):
        with torch.no_grad():
            return super().encode(x)


@mistake("reconstruction_error")
def mean_over_features(x_hat, x):
    return nn.MSELoss()(x_hat, x)


@mistake("reconstruction_error")
def summed_batch(x_hat, x):
    return F.mse_loss(x_hat, x, reduction="sum")


@mistake("reconstruction_error")
def axes_swapped(x_hat, x):
    return F.mse_loss(x_hat, x, reduction="sum") / x.shape[1]


@mistake("reconstruction_error")
def halved_error(x_hat, x):
    return sum(0.5 * row.dot(row) for row in x - x_hat) / len(x)


@mistake("reconstruction_error")
def not_squared(x_hat, x):
    return (x - x_hat).square().sum(-1).sqrt().sum() / len(x)


def loss_of(model, x):
    return F.mse_loss(model(x), x, reduction="sum") / len(x)


@mistake("autoencoder_step")
def gradients_pile_up(model, optimiser, x):
    (loss := loss_of(model, x)).backward()
    optimiser.step()
    return loss


@mistake("autoencoder_step")
def never_moves(model, optimiser, x):
    (loss := loss_of(model, x)).backward()
    optimiser.zero_grad()
    optimiser.step()
    return loss.item()


@mistake("autoencoder_step")
def error_after_update(model, optimiser, x):
    loss_of(model, x).backward()
    optimiser.step()
    model.zero_grad()
    with torch.no_grad():
        return loss_of(model, x)


@mistake("autoencoder_step")
def returns_nothing(model, optimiser, x):
    model.zero_grad()
    (loss := loss_of(model, x)).backward()
    optimiser.step()
    print(loss.item())


@mistake("autoencoder_step")
def trains_on_mse(model, optimiser, x):
    (loss := nn.MSELoss()(model(x), x)).backward()
    optimiser.step()
    optimiser.zero_grad()
    return loss


@mistake("autoencoder_step")
def own_update(model, optimiser, x):
    model.zero_grad()
    (loss := loss_of(model, x)).backward()
    for parameter in model.parameters():
        parameter.data -= optimiser.param_groups[0]["lr"] * parameter.grad
    return loss.item()


def projector(matrix, columns):
    vectors = torch.linalg.eigh(matrix).eigenvectors[:, columns]
    return vectors @ vectors.T


@mistake("pca_reconstruction")
def not_centred(x, n_code):
    left, sizes, right = np.linalg.svd(x.numpy())
    return left[:, :n_code] * sizes[:n_code] @ right[:n_code]


@mistake("pca_reconstruction")
def mean_not_restored(x, n_code):
    return (x - x.mean(0)) @ projector(x.T.cov(), slice(-n_code, None))


@mistake("pca_reconstruction")
def least_variance(x, n_code):
    return (x - x.mean(0)) @ projector(x.T.cov(), slice(n_code)) + x.mean(0)


@mistake("pca_reconstruction")
def projects_raw_rows(x, n_code):
    return x @ projector(x.T.cov(), slice(-n_code, None))


@mistake("pca_reconstruction")
def centres_in_place(x, n_code):
    mean = x.mean(0)
    x.sub_(mean)
    return x @ projector(x.T @ x, slice(-n_code, None)) + mean


def variances(x):
    return np.linalg.eigvalsh(np.cov(x.numpy().T, bias=True))[::-1]


@mistake("linear_error_floor")
def unbiased_covariance(x, n_code):
    return torch.linalg.eigvalsh(x.T.cov()).flip(0)[n_code:].sum()


@mistake("linear_error_floor")
def kept_variance(x, n_code):
    return sum(variances(x)[:n_code])


@mistake("linear_error_floor")
def scatter_not_averaged(x, n_code):
    return torch.linalg.svdvals(x - x.mean(0))[n_code:].square().sum()


@mistake("linear_error_floor")
def floor_not_centred(x, n_code):
    data = x.double()
    return torch.linalg.eigvalsh(data.T @ data / len(x))[:-n_code].sum()


@mistake("linear_error_floor")
def ascending_order(x, n_code):
    return sum(sorted(variances(x))[n_code:])


@mistake("linear_error_floor")
def singular_values(x, n_code):
    return sum(np.linalg.svd((x - x.mean(0)).numpy() / len(x), compute_uv=False)[n_code:])
