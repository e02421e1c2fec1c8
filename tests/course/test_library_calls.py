"""A library call that does a function's whole job is right, but earns nothing."""

import shutil
from itertools import zip_longest

import pytest
import yaml

from autograder.grading.engine import Engine
from tests.course.test_a_slip_counts_once import COURSE, work_of
from tests.toy import REPOSITORY, sample

TORCH = "import torch\nfrom torch import nn\nfrom torch.nn import functional as F\n"
NUMPY = "import numpy as np\n"
RIDGE = "from sklearn.linear_model import Ridge; "
PCA = "from sklearn.decomposition import PCA; p = PCA(n_code).fit(x.numpy()); "
CONVOLVED = "lambda x, w, b: F.conv2d(x, w, b, stride, padding)"
IN_3D = "(1, stride, stride), (0, padding, padding)"
LEFT_OVER = "[(x.shape[a] + 2 * padding - weight.shape[a]) % stride for a in (2, 3)]"
OTHER_GRADIENTS = (
    "torch.einsum('nop,nkp->ok', dout.flatten(2), "
    "F.unfold(x, weight.shape[2:], 1, padding, stride)).view_as(weight), dout.sum((0, 2, 3))"
)
LEAVES = "x.clone().requires_grad_(), weight.clone().requires_grad_()"

# Each function's bodies, one for each way of leaving the work to a library.
CALLS = {
    "bpn": {
        "sigmoid": [
            "from scipy.special import expit; return expit(z)",
            "from scipy.stats import logistic; return logistic.cdf(z)",
        ],
    },
    "capacity": {
        "shattering_classifier": [
            "from sklearn.linear_model import LinearRegression; "
            "fit = LinearRegression().fit(points, labels); return fit.coef_, fit.intercept_"
        ],
    },
    "losses": {
        "softmax": [
            "from scipy.special import softmax as f; return f(logits, axis=1)",
            "from sklearn.utils.extmath import softmax as f; return f(logits)",
        ],
        "softmax_cross_entropy": [
            "from scipy.special import log_softmax as f; "
            "return -f(logits, axis=1)[range(len(labels)), labels].mean()"
        ],
    },
    "likelihood": {
        "gaussian_nll": ["from scipy.stats import norm; return -norm.logpdf(y, mean, std).sum()"],
        "categorical_nll": [
            "from scipy.stats import multinomial; "
            "return -multinomial.logpmf(np.eye(probs.shape[1])[labels], 1, probs).sum()"
        ],
        "negative_log_prior": [
            "from scipy.stats import expon, norm; return -np.sum(norm.logpdf(w, 0, scale) "
            "if kind == 'gaussian' else expon.logpdf(abs(w), 0, scale) - np.log(2))"
        ],
        "map_weights": [
            RIDGE + "return Ridge((noise_std / prior_std)**2, fit_intercept=False).fit(x, y).coef_"
        ],
    },
    "rectifiers": {
        "numerical_gradient": [
            "from scipy.optimize import approx_fprime; g = lambda v: f(v.reshape(w.shape)); "
            "return sum(approx_fprime(w.ravel(), g, h) / 2 for h in (step, -step)).reshape(w.shape)"
        ],
        "random_feature_scores": [
            RIDGE + "fit = Ridge(alpha, fit_intercept=False).fit((x_train @ w + b).clip(0), "
            "targets); return fit.predict((x_test @ w + b).clip(0))"
        ],
    },
    "convolution": {
        "conv_forward": [
            "return F.conv2d(x, weight, bias, stride, padding)",
            "return torch.conv2d(x, weight, bias, stride, padding)",
            "layer = nn.Conv2d(1, 1, 1, stride, padding); "
            "layer.weight.data, layer.bias.data = weight, bias; return layer(x)",
            f"return F.conv3d(x[:, :, None], weight[:, :, None], bias, {IN_3D})[:, :, 0]",
            f"layer = nn.Conv3d(1, 1, 1, {IN_3D}); layer.bias.data = bias; "
            "layer.weight.data = weight[:, :, None]; return layer(x[:, :, None])[:, :, 0]",
            "return torch.convolution("
            "x, weight, bias, [stride] * 2, [padding] * 2, [1, 1], False, [0, 0], 1)",
        ],
        "conv_backward": [
            f"leaves = {LEAVES}, torch.zeros(len(weight), requires_grad=True); "
            "return torch.autograd.grad(F.conv2d(*leaves, stride, padding), leaves, dout)",
            f"return torch.func.vjp({CONVOLVED}, x, weight, torch.zeros(len(weight)))[1](dout)",
            "return nn.grad.conv2d_input(x.shape, weight, dout, stride, padding), "
            "nn.grad.conv2d_weight(x, weight.shape, dout, stride, padding), dout.sum((0, 2, 3))",
            f"layer = nn.ConvTranspose2d(1, 1, 1, stride, padding, {LEFT_OVER}, bias=False); "
            f"layer.weight.data = weight; return layer(dout), {OTHER_GRADIENTS}",
            f"dx = F.conv_transpose3d(dout[:, :, None], weight[:, :, None], None, {IN_3D}, "
            f"[0, *{LEFT_OVER}]); return dx[:, :, 0], {OTHER_GRADIENTS}",
        ],
        "max_pool_forward": [
            "return F.max_pool2d(x, size, stride)",
            "return nn.MaxPool2d(size, stride)(x)",
            "return F.max_pool2d_with_indices(x, size, stride)[0]",
            "return F.max_pool3d(x, (1, size, size), (1, stride, stride))",
            "return nn.MaxPool3d((1, size, size), (1, stride, stride))(x)",
            "return F.adaptive_max_pool2d(x.unfold(2, size, stride).unfold(3, size, stride)"
            ".flatten(0, 2), 1).view(*x.shape[:2], (x.shape[2] - size) // stride + 1, -1)",
        ],
        "max_pool_backward": [
            "x = x.clone().requires_grad_(); "
            "x.unfold(2, size, stride).unfold(3, size, stride).flatten(4).max(4)[0]"
            ".backward(dout); return x.grad",
            "return torch.autograd.functional.vjp(nn.MaxPool2d(size, stride), x, dout)[1]",
            "at = F.max_pool2d_with_indices(x, size, stride)[1].flatten(2); "
            "return (0 * x).flatten(2).scatter_add(2, at, dout.flatten(2)).view_as(x)",
        ],
    },
    "autoencoder": {
        "pca_reconstruction": [PCA + "return p.inverse_transform(p.transform(x.numpy()))"],
        "linear_error_floor": [
            PCA + "return x.var(0, correction=0).sum() * (1 - p.explained_variance_ratio_.sum())"
        ],
    },
    "vae": {
        "kl_to_prior": [
            "from torch.distributions import Normal, kl_divergence; "
            "return kl_divergence(Normal(mu, (logvar / 2).exp()), Normal(0.0, 1.0)).sum(1)"
        ],
    },
    "style": {
        "content_loss": [
            "return F.mse_loss(features, target)",
            "return nn.MSELoss()(features, target)",
        ],
    },
}


def marks_of_calls(judge, id_, calls):
    """Say of each call that it passed, or else give its cause and its score."""
    exercise, found = judge.course.exercise(id_), {}
    # One submission holds a call for each function, since importing scikit-learn takes a second.
    for bodies in zip_longest(*calls.values()):
        chosen = {function: body for function, body in zip(calls, bodies, strict=True) if body}
        source = TORCH if exercise.spec.library == "torch" else NUMPY
        for function, body in chosen.items():
            source += f"\ndef {function}({', '.join(exercise.signatures[function])}):\n    {body}\n"
        (result,) = judge.mark([exercise], work_of(exercise, source), judge.course.seed())
        parts = {part.function: part for part in result.parts}
        for function, body in chosen.items():
            part = parts[function]
            found[body] = "passed" if part.status == "passed" else (part.cause, part.score)
    return found


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """This course, in which each exercise with rules has a twin without them."""
    root = tmp_path_factory.mktemp("twins")
    shutil.copy(REPOSITORY / "course.yaml", root)
    for folder in ("exercises", "solutions"):
        shutil.copytree(REPOSITORY / folder, root / folder)
        for id_ in CALLS:
            shutil.copytree(root / folder / id_, root / folder / f"free_{id_}")
    for path in root.glob("exercises/free_*/exercise.yaml"):
        spec = yaml.safe_load(path.read_text())
        for function in spec["functions"].values():
            function.pop("forbid", None)
        path.write_text(yaml.safe_dump(spec, sort_keys=False))
    with Engine(root, "landlock", jobs=1) as engine:
        yield engine


@pytest.mark.parametrize("id_", sample(CALLS, 4))
def test_a_library_call_is_right_but_earns_nothing(engine, id_):
    free = engine.run(["numpy", "torch"], marks_of_calls, f"free_{id_}", CALLS[id_])
    assert free == dict.fromkeys(free, "passed")
    ruled = engine.run(["numpy", "torch"], marks_of_calls, id_, CALLS[id_])
    assert ruled == dict.fromkeys(free, ("forbidden", 0))


@pytest.mark.parametrize("id_", COURSE.exercise_ids)
def test_only_a_function_with_such_a_call_has_a_rule(id_):
    functions = COURSE.exercise(id_).spec.functions
    assert {name for name, spec in functions.items() if spec.forbid} == set(CALLS.get(id_, ()))
