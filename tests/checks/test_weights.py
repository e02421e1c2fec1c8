"""Two models' weights are compared layer by layer, whatever their names and their order."""

import random

import numpy as np
import pytest

from autograder.checks import assert_matches
from autograder.checks.compare import Named


def model(text):
    """Each word is a layer's name, and the number that stands for its part in the model."""
    layers = (word.split("=") for word in text.split())
    return Named(
        {
            f"{name}.{kind}": np.full(shape, float(role))
            for name, role in layers
            for kind, shape in (("weight", (4, 4)), ("bias", (4,)))
        },
        [],
    )


@pytest.mark.parametrize(
    ("own", "reference"),
    [
        ("k=2 q=1 proj=3", "q=1 k=2 out=3"),
        ("hidden=1 fc=2", "fc=1 out=2"),
        ("first=1 attn=2 norm=3", "norm=1 attn=2 last=3"),
        ("stem=1 head.0=2 head.2=3", "hidden.0=1 hidden.1=2 out=3"),
        ("fc0=1 fc1=2", "fc1=1 fc2=2"),
        ("conv=1 conv1=2", "conv1=1 conv2=2"),
        ("net.0=1 net.2=2", "net.0=1 net.1=2"),
        ("net.0=1 net.2=2", "first=1 second=2"),
        ("out=3 net.0=1 net.2=2", "first=1 second=2 out=3"),
        ("norm=3 ff.a=1 ff.b=2", "ff.up=1 ff.down=2 norm=3"),
        ("own.0.k=2 own.0.q=1 out=3", "heads.0.q=1 heads.0.k=2 last=3"),
    ],
)
def test_layers_are_paired(own, reference):
    assert_matches(model(own), model(reference))


def test_layers_with_swapped_parts_are_wrong():
    with pytest.raises(AssertionError):
        assert_matches(model("k=1 q=2 proj=3"), model("q=1 k=2 out=3"))


@pytest.mark.parametrize("seed", range(20))
def test_any_order_passes_with_one_layer_renamed(seed):
    rng = random.Random(seed)
    names = [f"{block}.{layer}" for block in ("left", "right", "top") for layer in "qkv"]
    words = [f"{name}={role}" for role, name in enumerate(names)]
    own = [*rng.sample(words, len(words)), "mine=9"]
    assert_matches(model(" ".join(own)), model(" ".join([*words, "out=9"])))
