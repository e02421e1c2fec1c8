from itertools import product

import numpy as np
import pytest

from autograder.checks import as_array, as_results, assert_matches


def distinct(rng, count, low, high):
    return (low + rng.choice(high - low, count, replace=False)).tolist()


@pytest.mark.parametrize("count", [2, 3, 6], ids=["no-hidden-layer", "one-hidden-layer", "deep"])
def test_mlp(student, reference, rng, count):
    """Every layer after the input has weights and biases."""
    sizes = distinct(rng, count, 3, 900)
    assert_matches(student.mlp_parameters(sizes), reference.mlp_parameters(sizes))


def test_mlp_of_repeated_widths(student, reference, rng):
    """Widths may repeat, and a layer may have a single unit."""
    wide, narrow = distinct(rng, 2, 5000, 9000)
    sizes = [wide, narrow, narrow, wide, narrow, 1]
    assert_matches(student.mlp_parameters(sizes), reference.mlp_parameters(sizes))


@pytest.mark.parametrize("kernels", [(3,), (1, 2), (5, 11)], ids=["usual", "small", "large"])
def test_conv(student, reference, rng, kernels):
    """Each filter covers a square patch of every input channel, and has one bias."""
    for kernel in kernels:
        arguments = (*distinct(rng, 2, 12, 600), kernel)
        assert_matches(student.conv_parameters(*arguments), reference.conv_parameters(*arguments))


def compare_networks(student, reference, *arguments):
    assert_matches(student.vgg_parameters(*arguments), reference.vgg_parameters(*arguments))


def test_the_slides_networks(student, reference):
    """VGG's networks C and E come out exactly."""
    for first_blocks, last_blocks in (((3, 3), (3, 3, 1)), ((3, 3), (3, 3, 3, 3))):
        layers = []
        for width in (64, 128, 256, 512, 512):
            kernels = first_blocks if width < 256 else last_blocks
            layers += [*(f"conv{kernel}-{width}" for kernel in kernels), "maxpool"]
        compare_networks(student, reference, layers, 224, [4096, 4096, 1000])


# A number is a convolution's kernel, and P a pooling.
PLANS = {"blocks": "33P31P", "large-kernels": "7P53", "no-pooling": "13", "pooled-twice": "3PP1P"}


@pytest.mark.parametrize("plan", PLANS.values(), ids=list(PLANS))
def test_other_networks(student, reference, rng, plan):
    """Other networks are counted by the same rules."""
    widths = distinct(rng, len(plan), 5, 1200)
    layers = [
        "maxpool" if kind == "P" else f"conv{kind}-{width}"
        for kind, width in zip(plan, widths, strict=True)
    ]
    dense = distinct(rng, len(plan) % 4 + 1, 2, 90)
    compare_networks(student, reference, layers, 8 * int(rng.integers(3, 7)), dense)


@pytest.mark.parametrize(
    ("span", "biases"),
    [((1, 3), (True, False)), ((3, 12), (False, True)), ((50, 5000), (True, False))],
    ids=["low", "middling", "high"],
)
def test_vc_dimension(student, reference, rng, span, biases):
    """The VC dimension of linear classifiers, with a bias and without one."""
    for d, bias in product(sorted(distinct(rng, 2, *span)), biases):
        assert_matches(student.linear_vc_dimension(d, bias), reference.linear_vc_dimension(d, bias))


def compare_bounds(student, reference, *pairs):
    for n, vc in pairs:
        assert_matches(student.growth_bound(n, vc), reference.growth_bound(n, vc))


def test_growth_beyond_the_vc_dimension(student, reference, rng):
    """With more points than the VC dimension, the bound is a partial sum."""
    n, vc = int(rng.integers(12, 18)), int(rng.integers(3, 6))
    compare_bounds(student, reference, (n, vc), (n, n - 1), (n + 20, 1))


def test_growth_up_to_the_vc_dimension(student, reference, rng):
    """Up to the VC dimension every labelling is possible, and one point later not all are."""
    n = int(rng.integers(5, 12))
    compare_bounds(student, reference, (n, n), (n, n + 3), (n + 2, n + 1))


def test_growth_from_zero(student, reference, rng):
    """The number of points may be zero, and so may the VC dimension."""
    n = int(rng.integers(5, 12))
    compare_bounds(student, reference, (n, 0), (0, n), (0, 0), (n, 2))


def test_growth_is_exact(student, reference, rng):
    """The sum is exact, even when it is too large for a float to hold."""
    # Here the sum is odd, so no float of its size can equal it by luck.
    compare_bounds(student, reference, (127, 2 * int(rng.integers(12, 20))))


def assert_separated(student, points, labels):
    points, labels = np.array(points, dtype=float), np.array(labels)
    w, b = as_results(student.shattering_classifier(points, labels), 2)
    w, b = as_array(w, points.shape[1:], label="w"), as_array(b, (), label="b")
    scores = points @ w + b
    # A score that is only rounding error would have another sign on another machine.
    rounding = 1e-13 * np.max(abs(points) @ abs(w) + abs(b))
    signs = np.where(abs(scores) > rounding, np.sign(scores), 0)
    assert_matches(signs, labels, label="the sign of each point's score")


def turned(rng, points):
    """Only turned about the origin, so that the seed does not decide how hard they are."""
    rotation, _ = np.linalg.qr(rng.normal(size=(len(points[0]),) * 2))
    return np.array(points) @ rotation


def test_triangle(student, rng):
    """Three points in the plane are shattered: all eight labellings can be had."""
    points = turned(rng, [[2.0, 1.5], [-1.0, -0.8], [1.1, -0.3]])
    for labels in product((1, -1), repeat=3):
        assert_separated(student, points, labels)


def test_origin_among_the_points(student, rng):
    """Four points in space are separated, even if one of them is the origin."""
    points = turned(rng, [[3.0, 1.0, 0.0], [0.0, 0.0, 0.0], [1.0, 1.3, 0.0], [-2.0, 0.0, 1.5]])
    for labels in ((-1, -1, 1, -1), (-1, 1, -1, -1), (1, -1, 1, -1)):
        assert_separated(student, points, labels)


def test_fewer_points(student, rng):
    """Fewer than d + 1 points are separated, and so is a single one."""
    points = turned(rng, [[1.0, 0.5, 0.0, 0.0], [3.0, 1.5, 0.0, 0.0], [-1.0, 2.0, 0.0, 1.0]])
    for count, labels in ((3, (1, -1, 1)), (2, (-1, 1)), (1, (-1,))):
        assert_separated(student, points[:count], labels)


def test_points_on_a_line(student, rng):
    """Two points on the same side of zero are separated in one dimension."""
    points = turned(rng, [[1.0], [2.5]]) * rng.uniform(0.9, 1.1)
    for labels in ((1, -1), (-1, 1)):
        assert_separated(student, points, labels)


def test_many_dimensions(student, rng):
    """Seven points in six dimensions are separated."""
    points = turned(rng, np.tri(7, 6, -1) * [1.0, 2.0, 1.5, 1.0, 2.5, 1.5] - 0.7)
    for labels in ((1, -1, 1, -1, 1, -1, 1), (-1, -1, 1, 1, -1, 1, -1)):
        assert_separated(student, points, labels)
