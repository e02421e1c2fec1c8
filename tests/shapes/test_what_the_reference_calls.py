"""A right answer keeps its mark beside an unwritten helper, however the task comes to need that."""

import pytest

from tests.shapes.kit import changed, course, marker, scores
from tests.shapes.test_methods_together import solved

SOURCE = """
import copy

def table(n):
    return [k * k for k in range(n)]

SQUARES = table(10)

def lookup(k):
    return SQUARES[k] + 1

def slope(x):
    return x / 4

def train(x):
    return slope(x) + 1

def predict(w, x):
    return w * x

class Base:
    @classmethod
    def of(cls, v):  # given
        return cls(v)

class Cell(Base):
    def __init__(self, v):  # given
        self.v = v

    def square(self):
        return SQUARES[self.v]

    def scaled(self):
        return slope(self.v)

    def twin(self):
        return copy.deepcopy(self).scaled() + self.of(8).scaled()

    def fit(self):
        return self.scaled() + 2

    def apply(self, w):
        return w * self.v

def error(model, x):
    return abs(model.predict(x) - x)

class Line:
    def predict(self, x):
        return 3 * x

    def fit(self, x):
        return error(self, x) + 1
"""
CHECKS = """
def test_table(student):
    "Of three."
    assert_matches(student.table(3), [0, 1, 4])

def test_lookup(student):
    "Of three."
    assert_matches(student.lookup(3), 10)

def test_slope(student):
    "Of two."
    assert_matches(student.slope(2.0), 0.5)

def test_train(student):
    "Of two."
    assert_matches(student.train(2.0), 1.5)

@pytest.mark.marks("predict")
def test_predict(student):
    "After training."
    assert_matches(student.predict(student.train(2.0), 2.0), 3.0)

def test_square(student):
    "Of three."
    assert_matches(student.Cell(3).square(), 9)

def test_scaled(student):
    "Of two."
    assert_matches(student.Cell(2).scaled(), 0.5)

def test_twin(student):
    "Of two."
    assert_matches(student.Cell(2).twin(), 2.5)

def test_fit(student):
    "Of two."
    assert_matches(student.Cell(2).fit(), 2.5)

@pytest.mark.marks("Cell.apply")
def test_apply(student):
    "After training."
    cell = student.Cell(2)
    assert_matches(cell.apply(cell.fit()), 5.0)

def test_error(student):
    "Of anything that predicts."
    model = formula(student, "type('Model', (), {'predict': lambda self, x: 7.0})()")
    assert_matches(student.error(model, 2.0), 5.0)

def test_line_predicts(student):
    "At two."
    assert_matches(student.Line().predict(2.0), 6.0)

def test_line_fits(student):
    "At two."
    assert_matches(student.Line().fit(2.0), 5.0)
"""
METHODS = ("square", "scaled", "twin", "fit", "apply")
PARTS = ("table", "lookup", "slope", "train", "predict", "error", "Line")
RIGHT = dict.fromkeys((*PARTS, *(f"Cell.{name}" for name in METHODS)), 1)


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    once = {"train": ", once: true", "Cell.fit": ", once: true"}
    points = ", ".join(f"{name}: {{points: 1{once.get(name, '')}}}" for name in RIGHT)
    root = course(tmp_path_factory.mktemp("c"), f"functions: {{{points}}}", solved(SOURCE), CHECKS)
    with marker(root) as mark:
        yield mark


@pytest.mark.parametrize(
    ("part", "body"),
    [
        ("table", "return [k * k for k in range(n)]"),  # it runs as the file loads
        ("slope", "return x / 4"),  # it runs in training that several checks share
        ("Cell.scaled", "return slope(self.v)"),  # it runs on a copy of the object
        ("error", "return abs(model.predict(x) - x)"),  # it calls the class back
    ],
)
def test_only_the_unwritten_part_loses_its_mark(mark, part, body):
    parts = mark(changed(SOURCE, body, "raise NotImplementedError"))
    assert scores(parts) == RIGHT | {part: 0}


def test_a_method_may_use_a_function_that_its_class_needs_elsewhere(mark):
    source = changed(SOURCE, "return w * self.v", "return 4 * w * slope(self.v)")
    parts = mark(changed(source, "return x / 4", "raise NotImplementedError"))
    assert scores(parts) == RIGHT | {"slope": 0}


GIVEN = """
def gradient(t):
    return 2 * t.a

class Tensor:
    def __init__(self, a):  # given
        self.a = a

    @property
    def size(self):  # given
        return len(self.a)

    def backward(self):  # given
        self.grad = gradient(self)

    def detach(self):
        return Tensor(self.a)

def mean(t):
    return t.a.sum() / t.size

def descend(t):
    return t.backward() or t.a - t.grad
"""
GIVEN_CHECK = """
@pytest.mark.marks("{part}")
def test_{number}(student, reference):
    "Its result."
    got, expected = (s.Tensor(np.ones(2)) for s in (student, reference))
    assert_matches({got}, {expected})
"""


@pytest.mark.parametrize("head", ["class Tensor:", "from gone import Base\nclass Tensor(Base):"])
def test_a_class_that_is_not_begun_still_has_what_it_was_given(tmp_path, head):
    calls = {name: f"SIDE.{name}(OBJECT)" for name in ("gradient", "mean", "descend")}
    calls["Tensor.detach"] = "fetch(OBJECT.detach().a)"
    checks = "".join(
        GIVEN_CHECK.format(
            part=part,
            number=number,
            got=call.replace("SIDE", "student").replace("OBJECT", "got"),
            expected=call.replace("SIDE", "reference").replace("OBJECT", "expected"),
        )
        for number, (part, call) in enumerate(calls.items())
    )
    points = ", ".join(f"{name}: {{points: 1}}" for name in calls)
    source = changed(GIVEN, "return Tensor(self.a)", "raise NotImplementedError")
    with marker(course(tmp_path, f"functions: {{{points}}}", solved(GIVEN), checks)) as mark:
        parts = mark(changed(changed(source, "class Tensor:", head), "2 * t.a", "3 * t.a"))
    assert scores(parts) == {"gradient": 0, "mean": 1, "descend": 1, "Tensor.detach": 0}
    assert parts["descend"].helped_by == ["gradient"]


MANY = """
def twice(x):
    return 2 * x

def total(n):
    return sum(twice(k) for k in range(n))
"""
MANY_CHECKS = """
def test_twice(student):
    "Of three."
    assert_matches(student.twice(3), 6)

def test_total(student):
    "Of three."
    assert_matches(student.total(3), 6)
"""


def test_a_caller_that_never_ends_is_told_of_its_stand_in_only_if_it_keeps_calling_it(tmp_path):
    yaml = "limits: {cpu_seconds: 1}\nfunctions: {twice: {points: 1}, total: {points: 1}}"
    wrong, body = changed(MANY, "2 * x", "3 * x"), "return sum(twice(k) for k in range(n))"
    with marker(course(tmp_path, yaml, solved(MANY), MANY_CHECKS)) as mark:
        often = mark(changed(wrong, body, "while twice(n): pass"))["total"]
        once = mark(changed(wrong, body, "n = twice(n)\n    while n: pass"))["total"]
    assert (often.status, once.status) == ("timeout", "timeout")
    assert "the time may have gone there: put `twice` right first" in often.notes[-1]
    assert "the time may have gone" not in " ".join(once.notes)
    assert "a loop that never ends" in often.message and "a loop that never ends" in once.message


MODEL = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        return super().__init__()

    def forward(self, x):
        return 2 * x
"""
MODEL_CHECKS = """
import torch

@pytest.mark.marks("Net.__init__")
def test_built(student):
    "It starts in training mode."
    assert fetch(student.Net().training)

@pytest.mark.marks("Net.forward")
def test_forward(student):
    "Of ones."
    assert_matches(student.Net()(torch.ones(2)), np.full(2, 2.0))
"""


def test_a_base_that_cannot_be_imported_costs_only_the_methods_that_need_it(tmp_path):
    yaml = "library: torch\nfunctions: {Net.__init__: {points: 1}, Net.forward: {points: 1}}"
    mixin = "import gone\nclass Twice:\n    k = 2\nclass Net(Twice, gone.Model):"
    source = changed(changed(MODEL, "class Net(nn.Module):", mixin), "2 * x", "self.k * x")
    with marker(course(tmp_path, yaml, solved(MODEL), MODEL_CHECKS)) as mark:
        assert scores(mark(source)) == {"Net.__init__": 0, "Net.forward": 1}
        saving = "import gone\nclass Saving(gone.Mixin): ...\nclass Net(nn.Module, Saving):"
        assert mark(changed(MODEL, "class Net(nn.Module):", saving))["Net.forward"].score == 1
        forward = mark(changed(source, "self.k", "self.settings.k"))["Net.forward"]
    assert (forward.score, forward.cause) == (0, "missing_module")
