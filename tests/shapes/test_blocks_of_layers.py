"""Answers that are blocks of torch's own layers, some of which the starter gives."""

import pytest

from autograder.course.model import Course
from tests.shapes.kit import HEAD, changed, course, marker, scores
from tests.toy import autograder

RIGHT = """
    import torch
    from torch import nn

    class Maker:
        def block(self, i, o):
            ### BEGIN SOLUTION
            return nn.Sequential(nn.Conv2d(i, o, 3), nn.BatchNorm2d(o), nn.Linear(2, 5))
            ### END SOLUTION

    def stack(z, out, h):
        return nn.Sequential(
            nn.Linear(z, h * 2),
            nn.Linear(h * 2, h * 4),
            nn.Linear(h * 4, h * 8),
            ### BEGIN SOLUTION
            nn.Linear(h * 8, out),
            ### END SOLUTION
        )

    def joined(x, y):
        ### BEGIN SOLUTION
        return torch.cat((x, y), 1).float()
        ### END SOLUTION

    def noise(n):
        ### BEGIN SOLUTION
        return torch.randn(n)
        ### END SOLUTION
"""
YAML = """
    library: torch
    functions:
      Maker.block: {points: 5}
      stack: {points: 5}
      joined: {points: 5}
      noise: {points: 5}
"""
CHECKS = """
import torch

def test_block(student, reference):
    "Its values."
    own, right = student.Maker().block.kept(2, 3), reference.Maker().block.kept(2, 3)
    set_parameters(own, parameters_of(right))
    assert_matches(own(x := torch.randn(5, 2, 4, 4)), right(x))

def test_stack(student):
    "Its shape, and that its results differ."
    assert as_array(student.stack.kept(5, 7, 3)(torch.randn(2, 5)), (2, 7)).std() > 0

def test_joined(student):
    "Floats."
    x, y = torch.randint(0, 9, (2, 2, 3))
    assert student.joined.kept(x, y).is_floating_point()
    assert_matches(student.joined(x, y), torch.cat([x, y], 1))

def test_noise(student, reference):
    "From a seed."
    for side in (student, reference):
        build(side, "torch.manual_seed", 3)
    assert_matches(student.noise(4), reference.noise(4))
"""
BLOCK = "nn.Conv2d(i, o, 3), nn.BatchNorm2d(o), nn.Linear(2, 5)"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    public = {"test_public.py": HEAD + CHECKS}
    return course(tmp_path_factory.mktemp("c"), YAML, RIGHT, CHECKS, slip_cost=40, public=public)


@pytest.fixture(scope="module")
def mark(root):
    with marker(root) as mark:
        yield mark


def test_the_starter_shows_where_a_layer_goes(root):
    assert "h * 8),\n        # Your code goes here.\n" in Course(root).exercise("ex").starter


def test_a_public_check_may_seed_both_sides(root):
    assert autograder("verify", "--seeds", 1, cwd=root).returncode == 0


def test_the_class_that_has_the_marked_method_counts(mark):
    mine, other = RIGHT.partition("    def stack")[0], "class Maker:\n    size = 3\n"
    assert scores(mark({"a_week.py": other, "b_week.py": mine}))["Maker.block"] == 5
    draft = changed(RIGHT, BLOCK, "nn.Tanh()")
    inherited = changed(RIGHT, "class Maker:", "class Base:") + "class Maker(Base):\n    n = 1"
    assert scores(mark({"a_try.py": draft, "ex.py": inherited}))["Maker.block"] == 5


@pytest.mark.parametrize(("size", "is_right"), [(5, True), (6, False)])
def test_a_lazy_layer_takes_only_its_input_size_from_the_weights(mark, size, is_right):
    lazy = f"nn.LazyConv2d(o, 3), nn.LazyBatchNorm2d(), nn.LazyLinear({size})"
    part = mark(changed(RIGHT, BLOCK, lazy))["Maker.block"]
    assert part.status == ("passed" if is_right else "wrong")


def test_a_model_may_have_an_attribute_called_modules(mark):
    own = f"net = nn.Sequential({BLOCK}); net.modules = []; return net"
    work = changed(RIGHT, f"return nn.Sequential({BLOCK})", own)
    assert mark(work)["Maker.block"].score == 5


def test_an_error_in_a_returned_block_is_not_put_down_to_the_parameters(mark):
    assert mark(changed(RIGHT, BLOCK, f"{BLOCK}, None"))["Maker.block"].status == "raised"
    assert "starter's parameters" not in mark.page.replace("&#39;", "'")


def test_the_starters_layers_are_not_edited(mark):
    slips = mark(changed(RIGHT, "h * 8, out", "h * 4, out"))["stack"].slips
    assert slips and all(slip.edited.endswith(", out),") for slip in slips)


def test_a_missing_conversion_is_one_slip(mark):
    part = mark(changed(RIGHT, ".float()", ""))["joined"]
    assert part.score == 3 and part.slips[0].edited.endswith(".float()")
