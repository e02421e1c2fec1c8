"""A library's activation crosses as an argument, and inside a model such as a transformer."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

YAML = """
    library: torch
    functions: {dense: {points: 1}, deep: {points: 1}, encode: {points: 1}, pooled: {points: 1}}
"""
RIGHT = """
    import numpy as np
    import torch

    def dense(x, w, activation):
        return activation(x @ w)

    def deep(x, w):
        return dense(dense(x, w, np.tanh), w, np.tanh)

    def encode(model, x):
        return model(x) + x

    def pooled(model, x):
        return encode(model, x).mean(1)
"""
STARTER = "".join(
    f"def {head}:\n    raise NotImplementedError\n"
    for head in ("dense(x, w, activation)", "deep(x, w)", "encode(model, x)", "pooled(model, x)")
)
CHECKS = """
    import torch
    from torch import nn

    @pytest.mark.parametrize("activation", [torch.tanh, nn.functional.gelu, nn.functional.relu])
    def test_dense(student, activation):
        x, w = torch.randn(2, 3, 3)
        assert_matches(student.dense(x, w, activation), activation(x @ w))

    def test_deep(student, rng):
        x, w = rng.normal(size=(2, 3, 3))
        assert_matches(student.deep(x, w), np.tanh(np.tanh(x @ w) @ w))

    def encoder():
        layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        return nn.TransformerEncoder(layer, 2).eval(), torch.randn(2, 3, 8)

    def test_encode(student):
        model, x = encoder()
        assert_matches(student.encode(model, x), model(x) + x)

    def test_pooled(student):
        model, x = encoder()
        assert_matches(student.pooled(model, x), (model(x) + x).mean(1))
"""
FULL = dict.fromkeys(["dense", "deep", "encode", "pooled"], 1)


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = course(tmp_path_factory.mktemp("c"), YAML, RIGHT, CHECKS, public={"starter.py": STARTER})
    with marker(root) as mark:
        yield mark


def test_a_right_answer_passes(mark):
    assert scores(mark(RIGHT)) == FULL


def test_a_right_caller_keeps_its_mark_when_it_passes_an_activation_to_a_wrong_helper(mark):
    parts = mark(changed(RIGHT, "activation(x @ w)", "x[0]"))
    assert scores(parts) == FULL | {"dense": 0} and parts["deep"].helped_by == ["dense"]
    assert parts["dense"].example.arguments["activation"] in ("torch.tanh", "F.gelu", "F.relu")


def test_a_right_caller_keeps_its_mark_when_it_passes_a_transformer_to_a_wrong_helper(mark):
    assert scores(mark(changed(RIGHT, "model(x) + x", "x[0]"))) == FULL | {"encode": 0}


def test_the_reference_runs_no_function_that_does_more_than_compute(mark):
    wrong = changed(RIGHT, "activation(x @ w)", "x[0]")
    parts = mark(changed(wrong, "dense(dense(x, w, np.tanh), w, np.tanh)", "dense(x, w, dir)"))
    assert parts["deep"].notes[0] == "It calls your `dense`. Put that right first."
