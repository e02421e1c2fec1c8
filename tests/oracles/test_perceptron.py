import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Perceptron

from tests.oracles.references import reference_of

perceptron = reference_of("perceptron")


def separable(seed):
    rng = np.random.default_rng(seed)
    x, w, b = rng.normal(size=(30, 3)), rng.normal(size=3), 0.4
    x = x[abs(x @ w + b) > 0.3]
    return x, np.sign(x @ w + b).astype(int), w, b


def test_training_and_predictions_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(20, 3)), rng.choice([-1, 1], 20)
    theirs = Perceptron(eta0=0.3, max_iter=5, tol=None, shuffle=False).fit(x, y)

    w, b, _ = perceptron.perceptron_train(x, y, np.zeros(3), 0.0, 0.3, 5)

    assert_allclose([*w, b], [*theirs.coef_[0], *theirs.intercept_], atol=1e-12)
    assert_array_equal(perceptron.perceptron_predict(x, w, b), theirs.predict(x))


def test_each_update_and_each_count_agrees_with_scikit_learn():
    x, y = np.array([[2.0], [1.0]]), np.array([1, -1])
    theirs, w, b, counts = Perceptron(), np.zeros(1), 0.0, [0, 0, 0]
    for step in range(6):
        n, before = step % 2, b
        theirs.partial_fit(x[[n]], y[[n]], classes=[-1, 1])
        counts[step // 2] += theirs.intercept_[0] != before
        w, b = perceptron.perceptron_update(x[n], y[n], w, b, 1.0)
        assert (w[0], b) == (theirs.coef_[0, 0], theirs.intercept_[0])

    assert perceptron.perceptron_train(x, y, np.zeros(1), 0.0, 1.0, 3)[2] == counts == [2, 1, 2]


@pytest.mark.parametrize("seed", range(5))
def test_training_converges_within_the_bound(seed):
    x, y, known_w, known_b = separable(seed)

    w, b, updates = perceptron.perceptron_train(x, y, np.zeros(3), 0.0, 0.7, 1000)

    assert updates.index(0) == len(updates) - 1
    assert (y * (x @ w + b) > 0).all()
    assert sum(updates) <= perceptron.perceptron_update_bound(x, y, known_w, known_b) < np.inf
    assert perceptron.perceptron_update_bound(x, -y, known_w, known_b) == np.inf


def test_the_bound_is_met_by_rows_that_are_orthogonal_with_their_constant_input():
    x, y = np.array([[1, 1, 1], [-1, 1, -1], [1, -1, -1], [-1, -1, 1.0]]), np.array([1, 1, 1, -1])

    w, b, updates = perceptron.perceptron_train(x, y, np.zeros(3), 0.0, 1.0, 9)

    assert updates == [4, 0]
    assert perceptron.perceptron_update_bound(x, y, w, b) == pytest.approx(4)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (2.5, 7), (-4, -3.9)])
def test_the_network_is_xor(low, high):
    w, c, v, b = perceptron.xor_relu_network(low, high)
    for p, q in np.ndindex(2, 2):
        inputs = np.array([low, high])[[p, q]]
        assert np.maximum(inputs @ w + c, 0) @ v + b == pytest.approx(p ^ q, abs=1e-9)
