"""Where a helper's reference calls the class that is being marked, the student's code runs."""

import functools

import pytest

from tests.shapes.kit import changed, course, marker, scores
from tests.shapes.test_methods_together import solved

SOURCE = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self):  # given
        super().__init__()
        self.w = nn.Parameter(torch.ones(3))

    def forward(self, x):
        return nn.functional.dropout(x * self.w**2, 0.3, self.training)

    def fit(self):  # given
        torch.manual_seed(1)
        for _ in range(3):
            step(self, torch.arange(3.0))
        return self.w.detach() + torch.rand(3)

def step(net, x):
    return (net(x).sum().backward(), torch.optim.SGD(net.parameters(), 0.1).step())[0]

def total(nodes):
    return sum(node.size() for node in nodes)

class Tree:
    def __init__(self, depth):  # given
        self.children = [Tree(depth - 1) for _ in range(depth)]

    def size(self):
        return 1 + total(self.children)

def largest(nodes):
    return max(len(node.children) for node in nodes)
"""
CHECKS = """
import torch

def test_forward(student):
    "Untrained."
    (net := student.Net()).eval()
    assert_matches(net(torch.ones(3)), np.ones(3))

@pytest.mark.marks("Net")
def test_training(student, reference):
    "Trained."
    nets = student.Net(), reference.Net()
    assert_matches(*(net.fit() for net in nets))
    for side, net in zip((student, reference), nets):
        net.eval()
        side.step(net, torch.ones(3))
    assert_matches(*(fetch(net.w) for net in nets))

def test_step(student):
    "Of a linear layer."
    layer = keep(student, torch.nn.Linear(1, 1))
    before = fetch(layer.bias)
    student.step(layer, torch.ones(1))
    assert_matches(fetch(layer.bias), before - 0.1)

def test_total(student):
    "Of anything with a size."
    nodes = formula(student, "[type('Node', (), {'size': lambda self: 4})()] * 2")
    assert_matches(student.total(nodes), 8)

def test_size(student):
    "Of three levels."
    assert_matches(student.Tree(3).size(), 16)

@pytest.mark.marks("largest")
def test_largest(student):
    "Of two trees."
    assert_matches(student.largest([student.Tree(2), student.Tree(1)]), 2)
"""
RIGHT = dict.fromkeys(("Net", "step", "total", "Tree.size", "largest"), 1)
STUB = "raise NotImplementedError"
STEP = "return (net(x).sum().backward(), torch.optim.SGD(net.parameters(), 0.1).step())[0]"
TOTAL = "return sum(node.size() for node in nodes)"
SIZE = "return 1 + total(self.children)"


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    points = ", ".join(f"{name}: {{points: 1}}" for name in RIGHT)
    yaml = f"library: torch\nfunctions: {{{points}}}"
    with marker(course(tmp_path_factory.mktemp("c"), yaml, solved(SOURCE), CHECKS)) as mark:
        yield lambda source: scores(mark(source))


def test_a_right_model_is_trained_with_its_own_gradients_and_draws(mark):
    assert mark(changed(SOURCE, STEP, STUB)) == RIGHT | {"step": 0}


@pytest.mark.parametrize("step", [STEP, STUB])
def test_a_wrong_model_gains_nothing_from_an_unwritten_step(mark, step):
    source = changed(changed(SOURCE, STEP, step), "self.w**2", "self.w")
    assert mark(source)["Net"] == 0.5


def test_a_method_may_recurse_through_its_helper(mark):
    assert mark(changed(SOURCE, TOTAL, STUB)) == RIGHT | {"total": 0}


@pytest.mark.parametrize(
    "size",
    [
        "return total([self])",
        "return total([Tree(len(self.children))])",
        "self.turn = getattr(self, 'turn', 0) + 1; return total([self])",
        "return 1 + total(self.children) if self.children[1:] else 1 / 0",
        "import os; return 1 + total(self.children) if self.children else os._exit(0)",
    ],
)
def test_a_method_earns_nothing_from_its_helper_and_leaves_the_reference_fit_for_use(mark, size):
    unwritten = changed(changed(SOURCE, TOTAL, STUB), STEP, STUB)
    assert mark(changed(unwritten, SIZE, size)) == RIGHT | {"step": 0, "total": 0, "Tree.size": 0}
    assert mark(unwritten) == RIGHT | {"step": 0, "total": 0}


STYLES = """
import functools
import numpy as np

def added(data):
    return sum(data) + data.scaled(by=2) + data.size * len({hash(data) for _ in range(9)})

def letters(text):
    return len(text)

def lengths(n):
    return sum(letters("a" * k) for k in range(n))

class Data:
    def __init__(self, n):  # given
        self.n = n

    def __getitem__(self, at):
        return range(self.n)[at]

    def __hash__(self):
        return id(self)

    @property
    def size(self):
        return self.n

    def scaled(self, by):
        return abs(by * self.n)

    def total(self):
        return added(self)
"""
STYLE_CHECKS = """
def test_added(student):
    "Of an empty tuple."
    kind = "type('D', (tuple,), {'scaled': lambda self, by: by, 'size': 1})"
    assert_matches(student.added(formula(student, kind + "()")), 3)

def test_letters(student):
    "Of two."
    assert_matches(student.letters("ab"), 2)

def test_lengths(student):
    "Of texts of every length."
    assert_matches(student.lengths(300), 44850)

def test_scaled(student):
    "By zero."
    assert_matches(student.Data(3).scaled(0), 0)

def test_total(student):
    "Of three."
    assert_matches(student.Data(3).total(), 12)
"""
ADDED = "return sum(data) + data.scaled(by=2) + data.size * len({hash(data) for _ in range(9)})"


@pytest.fixture(scope="module")
def mark_styles(tmp_path_factory):
    points = ", ".join(f"{name}: {{points: 1}}" for name in ("added", "letters", "lengths", "Data"))
    yaml = f"functions: {{{points}}}"
    with marker(course(tmp_path_factory.mktemp("s"), yaml, solved(STYLES), STYLE_CHECKS)) as mark:
        yield lambda *edits: mark(functools.reduce(lambda s, e: changed(s, *e), edits, STYLES))


@pytest.mark.parametrize(
    "edits",
    [
        [],  # an IndexError ends the reference's loop
        [("@property", "@functools.cached_property")],
        [("self, by):\n        return abs(by", "self, k):\n        return abs(k")],
        [("self.n = n", "self.n, self.abs = n, np.abs"), ("return abs(", "return self.abs(")],
    ],
)
def test_a_right_class_passes_in_any_style(mark_styles, edits):
    assert mark_styles((ADDED, STUB), *edits)["Data"].score == 1


def test_a_slip_that_only_the_helper_reaches_still_costs(mark_styles):
    assert mark_styles((ADDED, STUB), ("abs(by * self.n)", "by"))["Data"].score == 0.5


def test_an_error_in_a_call_back_is_the_students_own(mark_styles):
    data = mark_styles((ADDED, STUB), ("range(self.n)", "range(self.m)"))["Data"]
    assert (data.score, data.helped_by) == (0.5, ["added"])
    assert "AttributeError" in data.message and "range(self.m)" in data.message


def test_a_question_of_any_length_is_answered(mark_styles):
    assert mark_styles(("return len(text)", STUB))["lengths"].score == 1


VIEWS = """
import {library} as lib

def shrink(model):
    return [piece.__isub__(1) for piece in model.pieces()][0]

class Flat:
    def __init__(self):  # given
        self.all = lib.ones(4)

    def pieces(self):
        return [self.all[:1], self.all[2:].reshape(1, 2)]
"""
VIEW_CHECKS = """
def test_shrink(student):
    "Of one piece."
    model = formula(student, "type('M', (), {'pieces': lambda self: [np.ones(1)]})()")
    assert_matches(student.shrink(model), np.zeros(1))

@pytest.mark.marks("Flat")
def test_pieces(student):
    "After a step."
    student.shrink(model := student.Flat())
    assert_matches(fetch(model.all), np.array([0.0, 1, 0, 0]))
"""


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_method_may_hand_its_helper_views_to_change(tmp_path, library):
    source = VIEWS.format(library=library)
    yaml = f"library: {library}\nfunctions: {{shrink: {{points: 1}}, Flat: {{points: 1}}}}"
    unwritten = changed(source, "[piece.__isub__(1) for piece in model.pieces()][0]", "None")
    with marker(course(tmp_path, yaml, solved(source), VIEW_CHECKS)) as mark:
        assert scores(mark(unwritten)) == {"shrink": 0, "Flat": 1}
        assert mark(changed(unwritten, "self.all[:1]", "self.all[:1] * 1"))["Flat"].score == 0


CATCHING = """
import numpy as np

class Empty(Exception):  # given
    def __str__(self):  # given
        return self.args[0]

def twice_over(loader):
    return [sum(loader), sum(loader), tried(loader.last), tried(loader.inverse)]

def tried(method):  # given
    try:
        return method()
    except (Empty, np.linalg.LinAlgError) as error:
        print(error)
        return -1

class Loader:
    def __init__(self, n):  # given
        self.n, self.at = n, 0

    def __iter__(self):
        return self

    def __next__(self):
        ### BEGIN SOLUTION
        self.at = (self.at + 1) % (self.n + 1)
        return self.at or next(iter(()))
        ### END SOLUTION

    def last(self):
        ### BEGIN SOLUTION
        raise Empty("none left")
        ### END SOLUTION

    def inverse(self):
        return np.linalg.inv([[0]])
"""
CATCHING_CHECKS = """
def test_twice_over(student):
    "Of an empty tuple."
    empty = formula(student, "type('L', (tuple,), {'last': int, 'inverse': int})()")
    assert_matches(student.twice_over(empty), [0, 0, 0, 0])

@pytest.mark.marks("Loader")
def test_epochs(student):
    "Two epochs."
    assert_matches(student.twice_over(student.Loader(3)), [6, 6, -1, -1])

def test_size(student):
    "It keeps its size."
    assert_matches(fetch(student.Loader(3).n), 3)
"""


@pytest.mark.parametrize(
    ("ending", "score"),
    [
        ('raise Empty("none left")', 1),
        ('self.rest = iter(()); raise Empty("none left")', 1),  # this change cannot cross
        ("self.rest = iter(()); raise TypeError", 0.5),
    ],
)
def test_the_reference_gets_a_methods_own_exception_and_changes(tmp_path, ending, score):
    yaml = "functions: {twice_over: {points: 1}, Loader: {points: 1}}"
    source = changed(changed(CATCHING, "[sum(loader), ", "["), 'raise Empty("none left")', ending)
    with marker(course(tmp_path, yaml, solved(CATCHING), CATCHING_CHECKS)) as mark:
        assert scores(mark(source)) == {"twice_over": 0, "Loader": score}
