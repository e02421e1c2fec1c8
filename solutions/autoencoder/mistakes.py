import torch
from torch import nn

from autograder.checks import mistake

import reference


@mistake(
    "Autoencoder",
    "Your model has no parameters that torch knows of, so no optimiser could train it. Layers in a "
    "plain list, or made inside a method, are not registered.",
    credit=0,
)
class unregistered(nn.Module):
    def __init__(self, n_inputs, n_hidden, n_code):
        super().__init__()
        self.layers = [nn.Linear(n_inputs, n_hidden), nn.Linear(n_hidden, n_code)]


@mistake("Autoencoder", "Your layers have weights but no biases.")
class no_biases(reference.Autoencoder):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        for layer in (*self.encoder[::2], *self.decoder[::2]):
            layer.bias = None


@mistake("Autoencoder", "Your code is never negative: it has been through a ReLU. It needs none.")
class rectified_code(reference.Autoencoder):
    def encode(self, x):
        return self.encoder(x).relu()


@mistake(
    "Autoencoder",
    "Your decoder's output is not squashed, so its pixels can lie outside the range from 0 to 1.",
)
class no_sigmoid(reference.Autoencoder):
    def decode(self, z):
        return self.decoder[:3](z)


@mistake(
    "Autoencoder",
    "No pixel of yours is below one half, because a ReLU comes just before the sigmoid.",
)
class relu_before_sigmoid(reference.Autoencoder):
    def decode(self, z):
        return self.decoder(z).clamp(min=0.5)


@mistake(
    "Autoencoder",
    "Your hidden layers have no activation, and two linear layers in a row are no better than one.",
    credit=25,
)
class no_relu(reference.Autoencoder):
    def __init__(self, *sizes):
        super().__init__(*sizes)
        self.encoder[1] = self.decoder[1] = nn.Identity()


@mistake(
    "Autoencoder",
    "Your values are right, but the encoder's weights get no gradient from the reconstruction, so "
    "it would never learn.",
)
class code_detached(reference.Autoencoder):
    def forward(self, x):
        return self.decode(self.encode(x).detach().requires_grad_())


@mistake(
    "reconstruction_error",
    "You average over the features as well as the examples, as `mse_loss` does by default.",
)
def mean_over_features(x_hat, x):
    return ((x_hat - x) ** 2).mean()


@mistake("reconstruction_error", "Your error grows with the size of the batch. It is an average.")
def summed_batch(x_hat, x):
    return ((x_hat - x) ** 2).sum()


@mistake("reconstruction_error", "You sum over examples and average over features. Check the axes.")
def axes_swapped(x_hat, x):
    return ((x_hat - x) ** 2).sum(dim=0).mean()


@mistake("reconstruction_error", "Your error is halved. This loss has no factor of one half.")
def halved_error(x_hat, x):
    return reference.reconstruction_error(x_hat, x) / 2


@mistake("reconstruction_error", "You average the distances themselves, and not their squares.")
def not_squared(x_hat, x):
    return (x_hat - x).norm(dim=1).mean()


@mistake(
    "autoencoder_step",
    "Your first step is right, but later ones also use the gradients that earlier steps left.",
)
def gradients_pile_up(model, optimiser, x):
    error = reference.reconstruction_error(model(x), x)
    error.backward()
    optimiser.step()
    return error.item()


@mistake(
    "autoencoder_step",
    "The weights never move. The optimiser must step, and at a moment when the gradients have been "
    "computed and not yet cleared.",
    credit=0,
)
def never_moves(model, optimiser, x):
    return reference.reconstruction_error(model(x), x).item()


@mistake("autoencoder_step", "You train correctly, but return the error from after the update.")
def error_after_update(model, optimiser, x):
    reference.autoencoder_step(model, optimiser, x)
    return reference.reconstruction_error(model(x), x).item()


@mistake("autoencoder_step", "You train correctly, but return nothing.")
def returns_nothing(model, optimiser, x):
    reference.autoencoder_step(model, optimiser, x)


@mistake(
    "autoencoder_step",
    "You train on the error averaged over features too, as `mse_loss` gives it, so your steps are "
    "too short.",
)
def trains_on_mse(model, optimiser, x):
    optimiser.zero_grad()
    error = ((model(x) - x) ** 2).mean()
    error.backward()
    optimiser.step()
    return error.item()


@mistake(
    "autoencoder_step",
    "You take a plain gradient step, whatever the optimiser's other settings. Let the optimiser "
    "that you were given make the update.",
)
def own_update(model, optimiser, x):
    plain = torch.optim.SGD(model.parameters(), lr=optimiser.defaults["lr"])
    return reference.autoencoder_step(model, plain, x)


def directions(x):
    """As rows, from the most variance to the least."""
    return torch.linalg.svd(x).Vh


@mistake(
    "pca_reconstruction",
    "Your surface passes through the origin, because the data are never centred.",
    credit=25,
)
def not_centred(x, n_code):
    kept = directions(x)[:n_code]
    return x @ kept.T @ kept


@mistake(
    "pca_reconstruction", "Your result is centred on zero. The decoder must undo the centring."
)
def mean_not_restored(x, n_code):
    return reference.pca_reconstruction(x, n_code) - x.mean(0)


@mistake(
    "pca_reconstruction",
    "You keep the directions of least variance. In what order do the eigenvalues come?",
    credit=0,
)
def least_variance(x, n_code):
    dropped = directions(x - x.mean(0))[:-n_code]
    return x - (x - x.mean(0)) @ dropped.T @ dropped


@mistake(
    "pca_reconstruction",
    "Your directions are right, but you project the rows without centring them, and so lose part "
    "of the mean.",
)
def projects_raw_rows(x, n_code):
    kept = directions(x - x.mean(0))[:n_code]
    return x @ kept.T @ kept


@mistake("pca_reconstruction", "Your result is right, but you have changed the caller's `x`.")
def centres_in_place(x, n_code):
    result = reference.pca_reconstruction(x, n_code)
    x -= x.mean(0)
    return result


@mistake(
    "linear_error_floor",
    "Your covariance divides by N − 1, as `cov` does by default. The error is an average over N.",
)
def unbiased_covariance(x, n_code):
    return reference.linear_error_floor(x, n_code) * len(x) / (len(x) - 1)


@mistake(
    "linear_error_floor",
    "You add up the variance that the code keeps, not what it loses.",
    credit=25,
)
def kept_variance(x, n_code):
    return x.var(0, correction=0).sum() - reference.linear_error_floor(x, n_code)


@mistake("linear_error_floor", "You give the error of all the examples together, not its average.")
def scatter_not_averaged(x, n_code):
    return reference.linear_error_floor(x, n_code) * len(x)


@mistake("linear_error_floor", "You measure the spread about the origin, and not about the mean.")
def floor_not_centred(x, n_code):
    return (torch.linalg.svdvals(x)[n_code:] ** 2).sum() / len(x)


@mistake(
    "linear_error_floor",
    "You leave out the smallest eigenvalues and add up the rest. In what order do they come?",
)
def ascending_order(x, n_code):
    return torch.linalg.eigvalsh(torch.cov(x.T, correction=0))[n_code:].sum()


@mistake(
    "linear_error_floor",
    "You use the singular values of the data as they are. How do they relate to the covariance's "
    "eigenvalues?",
)
def singular_values(x, n_code):
    return torch.linalg.svdvals(x - x.mean(0))[n_code:].sum() / len(x)
