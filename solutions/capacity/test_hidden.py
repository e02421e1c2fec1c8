from itertools import product

import numpy as np
import pytest

from autograder.checks import as_array, as_results, assert_matches


def distinct(rng, count, low, high):
    return (low + rng.choice(high - low, count, replace=False)).tolist()


@pytest.mark.parametrize(
    "count",
    [
        pytest.param(
            2, id="no-hidden-layer", marks=pytest.mark.situation("there is no hidden layer")
        ),
        pytest.param(3, id="one-hidden-layer"),
        pytest.param(6, id="deep"),
    ],
)
def test_mlp(student, reference, rng, count):
    """A network whose layers all differ in width."""
    sizes = distinct(rng, count, 3, 900)
    if count > 3:
        sizes[-1] = 1
    assert_matches(student.mlp_parameters(sizes), reference.mlp_parameters(sizes))


@pytest.mark.situation("two layers have the same width")
def test_mlp_of_repeated_widths(student, reference, rng):
    """A wide network in which widths repeat."""
    wide, narrow = distinct(rng, 2, 5000, 9000)
    sizes = [wide, narrow, narrow, wide, narrow]
    assert_matches(student.mlp_parameters(sizes), reference.mlp_parameters(sizes))


@pytest.mark.parametrize("kernels", [(3,), (1, 2), (5, 11)], ids=["usual", "small", "large"])
def test_conv(student, reference, rng, kernels):
    """Layers with different numbers of input and output channels, and kernels from 1 to 11."""
    for kernel in kernels:
        arguments = (*distinct(rng, 2, 12, 600), kernel)
        assert_matches(student.conv_parameters(*arguments), reference.conv_parameters(*arguments))


def compare_networks(student, reference, *arguments):
    assert_matches(student.vgg_parameters(*arguments), reference.vgg_parameters(*arguments))


def test_real_networks(student, reference):
    """Two real VGG networks, with 13 and 16 convolutions."""
    for first_blocks, last_blocks in (((3, 3), (3, 3, 1)), ((3, 3), (3, 3, 3, 3))):
        layers = []
        for width in (64, 128, 256, 512, 512):
            kernels = first_blocks if width < 256 else last_blocks
            layers += [*(f"conv{kernel}-{width}" for kernel in kernels), "maxpool"]
        compare_networks(student, reference, layers, 224, [4096, 4096, 1000])


# A number is a convolution's kernel, and P a pooling.
PLANS = [
    pytest.param("33P31P", id="blocks"),
    pytest.param("7P53", id="large-kernels"),
    pytest.param("13", id="no-pooling", marks=pytest.mark.situation("there is no pooling")),
    pytest.param(
        "3PP1P", id="pooled-twice", marks=pytest.mark.situation("one pooling follows another")
    ),
]


@pytest.mark.parametrize("plan", PLANS)
def test_other_networks(student, reference, rng, plan):
    """Small networks, with other kernels, widths and image sizes than VGG's."""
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


@pytest.mark.weight(2)
def test_growth_beyond_the_vc_dimension(student, reference, rng):
    """More points than the VC dimension."""
    n, vc = int(rng.integers(12, 18)), int(rng.integers(3, 6))
    compare_bounds(student, reference, (n, vc), (n, n - 1), (n + 20, 1), (n - 5, 2))


@pytest.mark.situation("`vc` equals `n`")
@pytest.mark.weight(0.5)
def test_growth_at_the_vc_dimension(student, reference, rng):
    """As many points as the VC dimension."""
    n = int(rng.integers(5, 12))
    compare_bounds(student, reference, (n, n))


@pytest.mark.situation("`vc` is above `n`")
@pytest.mark.weight(0.5)
def test_growth_below_the_vc_dimension(student, reference, rng):
    """Fewer points than the VC dimension."""
    n = int(rng.integers(5, 12))
    compare_bounds(student, reference, (n, n + 3), (0, n))


@pytest.mark.situation("`n` is 0")
@pytest.mark.weight(0.125)
def test_growth_of_no_points(student, reference):
    """No points."""
    compare_bounds(student, reference, (0, 0))


@pytest.mark.situation("`vc` is 0")
@pytest.mark.weight(0.125)
def test_growth_from_zero(student, reference, rng):
    """A VC dimension of zero."""
    compare_bounds(student, reference, (int(rng.integers(5, 12)), 0))


@pytest.mark.situation("the sum is too large for a float to hold exactly")
def test_growth_is_exact(student, reference, rng):
    """Sums of 20 digits and more."""
    # Here the sum is odd, so no float of its size can equal it by luck.
    compare_bounds(student, reference, (127, 2 * int(rng.integers(12, 20))))
    # Here each term fits in 64 bits, and their sum does not.
    compare_bounds(student, reference, (65, int(rng.integers(40, 50))))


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
    """Three points in the plane, with each of their eight labellings."""
    points = turned(rng, [[2.0, 1.5], [-1.0, -0.8], [1.1, -0.3]])
    for labels in product((1, -1), repeat=3):
        assert_separated(student, points, labels)


@pytest.mark.situation("a point is the origin")
def test_origin_among_the_points(student, rng):
    """Four points in space, of which one is the origin."""
    points = turned(rng, [[3.0, 1.0, 0.0], [0.0, 0.0, 0.0], [1.0, 1.3, 0.0], [-2.0, 0.0, 1.5]])
    for labels in ((-1, -1, 1, -1), (-1, 1, -1, -1), (1, -1, 1, -1)):
        assert_separated(student, points, labels)


@pytest.mark.situation("there are fewer than d + 1 points")
def test_fewer_points(student, rng):
    """Three, two and one points in four dimensions."""
    points = turned(rng, [[1.0, 0.5, 0.0, 0.0], [3.0, 1.5, 0.0, 0.0], [-1.0, 2.0, 0.0, 1.0]])
    for count, labels in ((3, (1, -1, 1)), (2, (-1, 1)), (1, (-1,))):
        assert_separated(student, points[:count], labels)


@pytest.mark.situation("there is one dimension")
def test_points_on_a_line(student, rng):
    """Two points on a line, on the same side of zero."""
    points = turned(rng, [[1.0], [2.5]]) * rng.uniform(0.9, 1.1)
    for labels in ((1, -1), (-1, 1)):
        assert_separated(student, points, labels)


def test_many_dimensions(student, rng):
    """Seven points in six dimensions."""
    points = turned(rng, np.tri(7, 6, -1) * [1.0, 2.0, 1.5, 1.0, 2.5, 1.5] - 0.7)
    for labels in ((1, -1, 1, -1, 1, -1, 1), (-1, -1, 1, 1, -1, 1, -1)):
        assert_separated(student, points, labels)
