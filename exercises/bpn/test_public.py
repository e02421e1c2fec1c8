import numpy as np
import pytest

from autograder.checks import assert_matches


def arrays(*lists):
    return [np.array(item, dtype=float) for item in lists]


# The statement's example: x, t, then w, b_hidden, v, b_out.
X, T, *EXAMPLE = arrays(
    [[0, 1]], [[1]], [[0.6, -0.3], [-0.1, 0.4]], [0.3, 0.5], [[0.4], [0.1]], [-0.2]
)

# Four rows, two inputs, two hidden units and three outputs.
ROWS, TARGETS, *START = arrays(
    [[1, -0.5], [-0.5, 1], [0.5, 1], [-1, -0.5]],
    [[1, 0, 0.9], [0.9, 0.1, 1], [1, 0.1, 0.9], [0.8, 0.3, 0.8]],
    [[0.4, -0.4], [0.2, 0.7]],
    [0.1, -0.3],
    [[-0.4, 0.5, 0.1], [0.3, 0.2, -0.5]],
    [-0.6, 0.4, -0.5],
)
AFTER_TWO_EPOCHS = (
    [[0.373732, -0.400668], [0.190345, 0.696904]],
    [0.047777, -0.302302],
    [[-0.050931, 0.170345, 0.431751], [0.593244, -0.075542, -0.202876]],
    [0.037289, -0.197596, 0.116534],
)


def test_sigmoid_curve(student):
    """Inputs from −4 to 4."""
    z = np.array([-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0])
    assert_matches(
        student.sigmoid(z), [0.017986, 0.119203, 0.268941, 0.5, 0.731059, 0.880797, 0.982014]
    )


@pytest.mark.situation("an input is 800 or more in size")
def test_sigmoid_of_huge_inputs(student):
    """Huge inputs of both signs, beside small ones."""
    z = np.array([1000.0, -1000.0, 0.0, 2.0, 800.0, -800.0])
    assert_matches(student.sigmoid(z), [1.0, 0.0, 0.5, 0.880797, 1.0, 0.0])


def test_forward_example(student):
    """The activations of the statement's example."""
    assert_matches(student.bpn_forward(X, *EXAMPLE), ([[0.549834, 0.71095]], [[0.522741]]))


def test_forward_of_a_batch(student):
    """The activations for three examples and two outputs."""
    x, w, b_hidden, v, b_out = arrays(
        [[1, 0], [-1, 2], [0, 1]], [[1, 2], [0, -1]], [0.5, -1], [[2, 0], [-1, 1]], [-1, 0.5]
    )
    z, y = (
        [[0.817574, 0.731059], [0.377541, 0.006693], [0.622459, 0.119203]],
        [[0.476041, 0.774004], [0.437427, 0.624031], [0.531388, 0.650037]],
    )
    assert_matches(student.bpn_forward(x, w, b_hidden, v, b_out), (z, y))


def test_backward_example(student):
    """The gradients of the statement's example."""
    z, y, v = arrays([[0.549834, 0.71095]], [[0.522741]], [[0.4], [0.1]])
    expected = (
        [[0.0, 0.0], [-0.011789, -0.002447]],
        [-0.011789, -0.002447],
        [[-0.065468], [-0.084651]],
        [-0.119068],
    )
    assert_matches(student.bpn_backward(X, T, z, y, v), expected)


def test_backward_of_a_batch(student):
    """The gradients for three examples and two outputs."""
    x, t = arrays([[1, 0], [-1, 2], [0, 1]], [[0, 1], [1, 1], [0, 0]])
    z, y = arrays([[0.8, 0.7], [0.4, 0.1], [0.6, 0.2]], [[0.5, 0.8], [0.4, 0.6], [0.5, 0.7]])
    v = np.array([[2.0, 0.0], [-1.0, 1.0]])
    expected = (
        [[0.036373, -0.01243], [-0.02608, 0.004053]],
        [0.010293, -0.008377],
        [[0.039133, 0.008067], [0.0327, -0.000867]],
        [0.035333, 0.006333],
    )
    assert_matches(student.bpn_backward(x, t, z, y, v), expected)


def test_training_example(student):
    """One epoch on the statement's example."""
    expected = (
        [[0.6, -0.3], [-0.097053, 0.400612]],
        [0.302947, 0.500612],
        [[0.416367], [0.121163]],
        [-0.170233],
    )
    assert_matches(student.bpn_train(X, T, *EXAMPLE, 0.25, 1, 0.0), expected)


def test_epochs(student):
    """Two epochs on four rows, with a `tol` of 0 and with one that is above E from the start."""
    assert_matches(student.bpn_train(ROWS, TARGETS, *START, 0.7, 2, 0.0), AFTER_TWO_EPOCHS)
    after_one = (
        [[0.383924, -0.402997], [0.188054, 0.693189]],
        [0.052726, -0.316263],
        [[-0.20757, 0.320681, 0.283145], [0.463114, 0.049307, -0.33715]],
        [-0.249799, 0.075971, -0.161869],
    )
    assert_matches(student.bpn_train(ROWS, TARGETS, *START, 0.7, 2, 5.0), after_one)


@pytest.mark.situation("E falls below `tol` during training")
@pytest.mark.weight(0.5)
def test_stops_below_tol(student):
    """A `tol` just above the E of 0.190 that the second epoch ends with."""
    assert_matches(student.bpn_train(ROWS, TARGETS, *START, 0.7, 7, 0.2), AFTER_TWO_EPOCHS)


@pytest.mark.situation("E falls below `tol` during training")
@pytest.mark.weight(0.5)
def test_goes_on_above_tol(student):
    """A `tol` just below the E of 0.120 that the third epoch ends with."""
    after_four = (
        [[0.37034, -0.38545], [0.209096, 0.713316]],
        [0.088572, -0.247321],
        [[0.153866, -0.031587, 0.624395], [0.758071, -0.238713, -0.025728]],
        [0.40649, -0.557979, 0.474817],
    )
    assert_matches(student.bpn_train(ROWS, TARGETS, *START, 0.7, 7, 0.112), after_four)
