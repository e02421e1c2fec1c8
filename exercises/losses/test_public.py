import numpy as np

from autograder.checks import assert_matches

EXAMPLE = np.array([[0.0, np.log(3)]])
BATCH = np.array([[2.0, 0.0, 1.0], [-1.0, 3.0, 0.5]])
SQUARE = np.array([[1.0, 2.0, 0.0], [0.5, -1.0, 3.0], [2.0, 1.5, -2.0]])
FAR_APART = np.array([[900.0, 901.0, 899.0], [-900.0, -902.0, -901.0]])


def test_softmax_example(student):
    """The probabilities of the statement's example."""
    assert_matches(student.softmax(EXAMPLE), [[0.25, 0.75]])


def test_softmax_of_a_batch(student):
    """Each row is normalised by itself."""
    assert_matches(
        student.softmax(SQUARE),
        [
            [0.244728, 0.665241, 0.0900306],
            [0.0745956, 0.0166445, 0.90876],
            [0.615443, 0.373285, 0.0112722],
        ],
    )


def test_softmax_of_large_logits(student):
    """Rows of very large and very small logits can share a batch."""
    assert_matches(
        student.softmax(FAR_APART),
        [[0.244728, 0.665241, 0.0900306], [0.665241, 0.0900306, 0.244728]],
    )


def test_cross_entropy_example(student):
    """The cross-entropy of the statement's example."""
    assert_matches(student.softmax_cross_entropy(EXAMPLE, np.array([0])), 1.386294)


def test_cross_entropy_of_a_batch(student):
    """The cross-entropy is a mean over the examples."""
    assert_matches(student.softmax_cross_entropy(BATCH, np.array([2, 1])), 0.75164)


def test_cross_entropy_of_large_logits(student):
    """Large logits do not overflow."""
    assert_matches(student.softmax_cross_entropy(FAR_APART, np.array([0, 1])), 1.90761)


def test_cross_entropy_when_very_wrong(student):
    """A true class that is 1000 behind costs 1000."""
    assert_matches(student.softmax_cross_entropy(np.array([[0.0, 1000.0]]), np.array([0])), 1000.0)


def test_cross_entropy_gradient_example(student):
    """The gradient of the statement's example."""
    assert_matches(student.cross_entropy_gradient(EXAMPLE, np.array([0])), [[-0.75, 0.75]])


def test_cross_entropy_gradient_of_a_batch(student):
    """Each example has its share of the gradient."""
    assert_matches(
        student.cross_entropy_gradient(BATCH, np.array([2, 1])),
        [[0.33262, 0.0450153, -0.377636], [0.00832226, -0.04562, 0.0372978]],
    )


def test_cross_entropy_gradient_of_large_logits(student):
    """Large logits do not overflow, and the last class may be absent."""
    assert_matches(
        student.cross_entropy_gradient(FAR_APART, np.array([0, 1])),
        [[-0.377636, 0.33262, 0.0450153], [0.33262, -0.454985, 0.122364]],
    )


def test_squared_error_example(student):
    """The squared error of the statement's example."""
    assert_matches(student.softmax_squared_error(EXAMPLE, np.array([0])), 0.5625)


def test_squared_error_of_a_batch(student):
    """Classes are added up, and examples are averaged."""
    assert_matches(student.softmax_squared_error(BATCH, np.array([2, 1])), 0.258813)


def test_squared_error_of_large_logits(student):
    """Large logits do not overflow, and the last class may be absent."""
    assert_matches(student.softmax_squared_error(FAR_APART, np.array([0, 1])), 0.587892)


def test_squared_gradient_example(student):
    """The gradient of the statement's example."""
    assert_matches(student.squared_error_gradient(EXAMPLE, np.array([0])), [[-0.28125, 0.28125]])


def test_squared_gradient_of_a_batch(student):
    """Each logit moves every probability in its row."""
    assert_matches(
        student.squared_error_gradient(BATCH, np.array([2, 1])),
        [[0.132857, -0.00791297, -0.124944], [0.00077995, -0.00643688, 0.00565693]],
    )


def test_squared_gradient_of_large_logits(student):
    """Large logits do not overflow, and the last class may be absent."""
    assert_matches(
        student.squared_error_gradient(FAR_APART, np.array([0, 1])),
        [[-0.124944, 0.132857, -0.00791297], [0.0814017, -0.059892, -0.0215097]],
    )
