import numpy as np
import pytest

from autograder.checks import as_array, as_results, assert_matches


def test_mlp_example(student):
    """The network of the statement's example."""
    assert_matches(student.mlp_parameters([4, 5, 3]), 43)


def test_deeper_mlp(student):
    """A network with two hidden layers."""
    assert_matches(student.mlp_parameters([784, 100, 30, 10]), 81840)


def test_conv_example(student):
    """The first layer of every VGG network."""
    assert_matches(student.conv_parameters(3, 64, 3), 1792)


def test_conv_of_one_pixel(student):
    """A 1×1 convolution."""
    assert_matches(student.conv_parameters(10, 4, 1), 44)


def test_small_network(student):
    """The network of the statement's table."""
    assert_matches(student.vgg_parameters(["conv3-4", "maxpool", "conv1-6"], 8, [10, 2]), 1134)


def test_network_a(student):
    """VGG's network A."""
    layers = ["conv3-64", "maxpool", "conv3-128", "maxpool", "conv3-256", "conv3-256", "maxpool"]
    layers += ["conv3-512", "conv3-512", "maxpool"] * 2
    assert_matches(student.vgg_parameters(layers, 224, [4096, 4096, 1000]), 132863336)


def test_vc_dimension_with_a_bias(student):
    """Lines in the plane, and planes in space."""
    assert_matches(student.linear_vc_dimension(2, True), 3)
    assert_matches(student.linear_vc_dimension(3, True), 4)


def test_vc_dimension_without_a_bias(student):
    """Boundaries that must pass through the origin."""
    assert_matches(student.linear_vc_dimension(10, False), 10)


def test_growth_example(student):
    """The statement's example."""
    assert_matches(student.growth_bound(4, 3), 15)


def test_growth_of_many_points(student):
    """Far more points than the VC dimension."""
    assert_matches(student.growth_bound(10, 2), 56)


@pytest.mark.situation("`vc` is at least `n`")
def test_growth_of_few_points(student):
    """Fewer points than the VC dimension, and no points at all."""
    assert_matches(student.growth_bound(3, 5), 8)
    assert_matches(student.growth_bound(0, 0), 1)


@pytest.mark.situation("the sum is too large for a float to hold exactly")
def test_growth_is_exact(student):
    """Sums of 22 and 20 digits."""
    assert_matches(student.growth_bound(70, 69), 1180591620717411303423)
    assert_matches(student.growth_bound(65, 64), 36893488147419103231)


def assert_separated(student, points, labels):
    points, labels = np.array(points, dtype=float), np.array(labels)
    w, b = as_results(student.shattering_classifier(points, labels), 2)
    w, b = as_array(w, points.shape[1:], label="w"), as_array(b, (), label="b")
    scores = points @ w + b
    # A score that is only rounding error would have another sign on another machine.
    rounding = 1e-13 * np.max(abs(points) @ abs(w) + abs(b))
    signs = np.where(abs(scores) > rounding, np.sign(scores), 0)
    assert_matches(signs, labels, label="the sign of each point's score")


def test_classifier_example(student):
    """The statement's example."""
    assert_separated(student, [[0, 0], [1, 0], [0, 1]], [1, -1, 1])


def test_classifier_of_a_flat_triangle(student):
    """A point that lies almost between two of the other class."""
    assert_separated(student, [[3, 1], [-2, 1], [2, 2]], [-1, -1, 1])


@pytest.mark.situation("there are fewer than d + 1 points")
def test_classifier_of_two_points(student):
    """Two points in space, which lie in the same direction from the origin."""
    assert_separated(student, [[1, 0, 1], [3, 0, 3]], [1, -1])


def test_classifier_of_one_class(student):
    """Two points on a line, with the same label."""
    assert_separated(student, [[-1], [2]], [-1, -1])
