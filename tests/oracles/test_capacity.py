from itertools import product

import numpy as np
import pytest
import torch
from scipy.optimize import linprog
from torch import nn

from tests.oracles.references import reference_of

capacity = reference_of("capacity")

# The kernels of each of the five blocks, and the published total.
VGG = {
    "A": ("3 3 33 33 33", 132_863_336),
    "B": ("33 33 33 33 33", 133_047_848),
    "C": ("33 33 331 331 331", 133_638_952),
    "D": ("33 33 333 333 333", 138_357_544),
    "E": ("33 33 3333 3333 3333", 143_667_240),
}


def size_of(*layers):
    return sum(parameter.numel() for parameter in nn.Sequential(*layers).parameters())


@pytest.mark.parametrize(("blocks", "total"), VGG.values(), ids=list(VGG))
def test_the_five_vgg_networks(blocks, total):
    layers = []
    for kernels, width in zip(blocks.split(), (64, 128, 256, 512, 512), strict=True):
        layers += [*(f"conv{kernel}-{width}" for kernel in kernels), "maxpool"]

    assert capacity.vgg_parameters(layers, 224, [4096, 4096, 1000]) == total


def test_counts_agree_with_torch():
    features = nn.Sequential(
        nn.Conv2d(3, 4, 5, padding="same"), nn.MaxPool2d(2), nn.Conv2d(4, 6, 1), nn.Flatten(0)
    )
    flat = len(features(torch.zeros(3, 12, 12)))
    whole = size_of(features, nn.Linear(flat, 10), nn.Linear(10, 2))

    assert capacity.vgg_parameters(["conv5-4", "maxpool", "conv1-6"], 12, [10, 2]) == whole
    assert capacity.mlp_parameters([4, 7, 3]) == size_of(nn.Linear(4, 7), nn.Linear(7, 3))
    assert capacity.conv_parameters(5, 7, 2) == size_of(nn.Conv2d(5, 7, 2))


def shattered(rows):
    """Decided by linear programming. By symmetry, the first label can be fixed."""
    n, d = rows.shape
    return all(
        linprog(np.zeros(d), -rows * np.c_[[1, *rest]], -np.ones(n), bounds=(None, None)).success
        for rest in product((1, -1), repeat=n - 1)
    )


@pytest.mark.parametrize(("d", "bias"), list(product((1, 2, 3), (True, False))))
def test_vc_dimension_is_where_shattering_stops(d, bias):
    vc = capacity.linear_vc_dimension(d, bias)
    points = np.random.default_rng(d).normal(size=(vc + 1, d))
    rows = np.c_[points, np.ones(vc + 1)] if bias else points

    assert shattered(rows[:vc])
    assert not shattered(rows)


def test_growth_bound_counts_the_subsets_of_at_most_vc_points():
    for n, vc in product(range(8), repeat=2):
        assert capacity.growth_bound(n, vc) == sum(s.bit_count() <= vc for s in range(2**n))
    assert [capacity.growth_bound(n, 3) for n in range(1, 8)] == [2, 4, 8, 15, 26, 42, 64]
    assert capacity.growth_bound(201, 100) == 2**200


def test_the_classifier_gives_every_labelling():
    rng = np.random.default_rng(0)
    for d in range(1, 5):
        for n in range(1, d + 2):
            points = rng.normal(size=(n, d))
            for labels in product((1, -1), repeat=n):
                w, b = capacity.shattering_classifier(points, np.array(labels))
                assert tuple(np.sign(points @ w + b)) == labels
