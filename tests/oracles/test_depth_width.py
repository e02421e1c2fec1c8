from itertools import combinations, pairwise, product

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import nn

from tests.oracles.references import reference_of

depth_width = reference_of("depth_width")


def pieces_on_a_grid(values):
    return 1 + np.count_nonzero(abs(np.diff(values, 2)) > 1e-9)


def test_columns_are_torchs_rows_transposed():
    rng = np.random.default_rng(0)
    x, w1, b1, w2, b2 = (rng.normal(size=shape) for shape in ((3, 5), (3, 4), 4, (4, 2), 2))
    rows = torch.tensor(x.T)
    for w, b in ((w1, b1), (w2, b2)):
        rows = nn.functional.linear(rows, torch.tensor(w.T), torch.tensor(b)).sigmoid()

    assert_allclose(depth_width.shallow_in_columns(x, w1, b1, w2, b2), rows.T)


def test_depth_is_the_last_power_of_the_adjacency_matrix_that_is_not_zero():
    rng = np.random.default_rng(1)
    for _ in range(30):
        reads = np.tril(rng.random((8, 8)) < 0.4, -1).astype(int)
        reads[1, 0] = 1
        graph = {
            str(node): [str(source) for source in np.flatnonzero(reads[node])]
            for node in rng.permutation(8)
            if reads[node].any()
        }
        longest = max(k for k in range(8) if np.linalg.matrix_power(reads, k).any())
        assert depth_width.graph_depth(graph) == longest


def test_pieces_are_those_seen_on_a_grid_through_every_corner():
    rng, x = np.random.default_rng(2), np.arange(-4, 4.1, 0.25)[:, None]
    for w, b, v in rng.integers(-2, 3, (200, 3, 5)).astype(float):
        seen = pieces_on_a_grid(np.maximum(w * x + b, 0) @ v)
        assert depth_width.count_linear_pieces(w, b, v) == seen


@pytest.mark.parametrize("k", range(1, 9))
def test_the_sawtooth_is_a_triangle_wave(k):
    x = np.linspace(0, 1, 1025)

    found = depth_width.sawtooth(x, k)

    assert_allclose(found, np.arccos(np.cos(2**k * np.pi * x)) / np.pi, atol=1e-7)
    assert pieces_on_a_grid(found) == 2**k


def test_one_layers_regions_are_the_sign_patterns_round_its_vertices():
    rng = np.random.default_rng(3)
    for d, n in ((1, 4), (2, 2), (2, 6), (3, 6)):
        w, b, patterns = rng.normal(size=(n, d)), rng.normal(size=n), set()
        for meeting in map(list, combinations(range(n), d)):
            signs = np.sign(w @ np.linalg.solve(w[meeting], -b[meeting]) + b)
            for signs[meeting] in product((1, -1), repeat=d):
                patterns.add(tuple(signs))
        assert depth_width.deep_region_count([n], d) == len(patterns)


def test_a_folding_network_reaches_the_deep_count():
    # Two tents fold [0, 1] four times, then three corners cut each fold into four.
    folded = depth_width.sawtooth(np.linspace(0, 1, 65), 2)
    output = folded + sum(np.maximum(folded - corner, 0) for corner in (0.25, 0.5, 0.75))

    assert depth_width.deep_region_count([2, 2, 3], 1) == pieces_on_a_grid(output)
    counts = [depth_width.deep_region_count(widths, 2) for widths in ([4, 4], [4, 4, 4], [12])]
    assert counts == [44, 176, 79]


@pytest.mark.parametrize(("budget", "depth"), list(product((25, 193, 222, 5000), (1, 2, 4))))
def test_the_width_fits_in_torch_and_the_next_does_not(budget, depth):
    def size(width):
        layers = (nn.Linear(m, n) for m, n in pairwise([4, *[width] * depth, 3]))
        return sum(parameter.numel() for parameter in nn.Sequential(*layers).parameters())

    width = depth_width.width_for_budget(budget, 4, depth, 3)

    assert size(width) <= budget < size(width + 1)
