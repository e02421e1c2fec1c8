"""A method gets help for just what its reference calls, however it reaches that."""

import re

import pytest

from tests.shapes.kit import changed, course, marker, scores

SOURCE = """
def length(a):
    return a.norm()

def described(a):  # given
    return a.norm() + 100

class V:
    def __init__(self, v):  # given
        self.v = v

    def half(self):
        return len(self) / 2

    def __len__(self):
        return int(self.v) + 1

    def norm(self):
        return abs(self.v) * 3

    def unit(self):
        return self.v / length(self)

    def label(self):
        return described(self)

    def doubled(self):
        return V(2 * self.v).norm()
"""
METHODS = ("half", "__len__", "norm", "unit", "label", "doubled")
RIGHT = dict.fromkeys(("length", *(f"V.{name}" for name in METHODS)), 1)
CHECK = """
def test_{name}(student, reference):
    "Its result."
    for v in (2.0, 7.0):
        assert_matches(student.V(v).{name}(), reference.V(v).{name}())
"""
LENGTH = """
def test_length(student):
    "Of anything that has a norm."
    thing = formula(student, "type('Thing', (), {'norm': lambda self: 4.5})()")
    assert_matches(student.length(thing), 4.5)
"""


def solved(source):
    marked = r"\1\2### BEGIN SOLUTION\n\2\3\n\2### END SOLUTION"
    return re.sub(r"(\):\n)( +)(return .*)", marked, source)


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    points = ", ".join(f"{name}: {{points: 1}}" for name in RIGHT)
    checks = LENGTH + "".join(CHECK.format(name=name) for name in METHODS)
    root = course(tmp_path_factory.mktemp("v"), f"functions: {{{points}}}", solved(SOURCE), checks)
    with marker(root) as mark:
        yield mark


def test_a_method_is_reached_through_a_built_in(mark):
    parts = mark(changed(SOURCE, "int(self.v) + 1", "0"))
    assert scores(parts) == RIGHT | {"V.__len__": 0}
    assert parts["V.half"].helped_by == ["V.__len__"]
    assert parts["V.norm"].notes == []


def test_a_method_is_reached_through_a_helper_or_another_object(mark):
    parts = mark(changed(SOURCE, "abs(self.v) * 3", "1"))
    assert scores(parts) == RIGHT | {"V.norm": 0}
    assert [parts[f"V.{name}"].helped_by for name in ("label", "doubled")] == [["V.norm"]] * 2


@pytest.mark.parametrize("length", ["return 0", "raise NotImplementedError", "return a.norm()"])
@pytest.mark.parametrize("size", ["int(self.v) + 1", "0"])
def test_a_method_earns_nothing_from_a_function_that_only_wraps_it(mark, length, size):
    source = changed(SOURCE, "return a.norm()\n", f"{length}\n")
    source = changed(source, "abs(self.v) * 3", "length(self)")
    norm = mark(changed(source, "int(self.v) + 1", size))["V.norm"]
    assert (norm.score, norm.helped_by) == (0, [])


@pytest.mark.parametrize("body", ["return NotImplemented", "raise NotImplemented"])
def test_not_implemented_is_a_starters_body(mark, body):
    assert mark(changed(SOURCE, "return len(self) / 2", body))["V.half"].cause == "not_begun"


THROUGH = """
class Base:
    def run(self, n):
        return sum(self.step(k) for k in range(n))

class Squares(Base):
    def step(self, k):
        return k * k

def twice(k):
    return 2 * k

def total(n):
    return sum(map(twice, range(n)))
"""
CHECKS_THROUGH = """
def test_run(student):
    "With another step."
    (base := student.Base()).step = formula(student, "lambda k: k")
    assert_matches(base.run(4), 6)

def test_squares(student):
    "By its base."
    assert_matches(student.Squares().run(4), 14)

def test_total(student):
    "Of three."
    assert_matches(student.total(3), 6)

@pytest.mark.marks("twice")
def test_twice(student):
    "By its caller."
    student.twice(1)
    assert_matches(student.total(5), 20)
"""


def test_a_stand_in_never_does_the_work_of_the_part_that_is_marked(tmp_path):
    points = "functions: {Base.run: {points: 1}, Squares: {points: 1}, total: {points: 1}, "
    root = course(tmp_path, points + "twice: {points: 1}}", solved(THROUGH), CHECKS_THROUGH)
    with marker(root) as mark:
        assert {*scores(mark(THROUGH)).values()} == {1}
        wrong = THROUGH.replace("range(n)", "range(n + 1)")
        parts = mark(changed(changed(wrong, "k * k", "0"), "2 * k", "0"))
    assert {*scores(parts).values()} == {0}
