"""A part of no points is a piece of the code that uses it, whether it is given or left to write."""

import re
import textwrap

import pytest

from tests.shapes.kit import changed, course, marker
from tests.toy import autograder, write_files

GIVEN = """
class Leaf:
    pass

def negated(x):
    return -x
"""
HALVED = """
def halved(x):
    return x / 2
"""
SCALER = """
class Scaler:
    def applied(self, x):
        return x * 3
"""
CALLER = """
def mixed(x):
    return Leaf() and negated(halved(Scaler().applied(x)))
"""
STARTERS = {
    HALVED: HALVED.replace("return x / 2", "out = 0 * x\n    return out"),
    SCALER: SCALER.replace("return x * 3", "raise NotImplementedError"),
    CALLER: "\ndef mixed(x):\n    raise NotImplementedError\n",
}
RIGHT, STARTER = GIVEN + "".join(STARTERS), GIVEN + "".join(STARTERS.values())
YAML = """
    functions:
      Leaf: {points: 0}
      negated: {points: 0}
      halved: {points: 0}
      Scaler: {points: 0}
      mixed: {points: 10}
"""
CHECKS = """
    def test_halved(student, rng):
        "Half."
        x = rng.normal(size=3)
        assert_matches(student.halved(x), x / 2)

    def test_mixed(student, rng):
        "All together."
        x = rng.normal(size=3)
        assert_matches(student.mixed(x), -1.5 * x)
"""


def helpers_course(root, yaml=YAML):
    course(root, yaml, RIGHT, CHECKS, public={"starter.py": STARTER}, slip_cost=40)
    return root


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with marker(helpers_course(tmp_path_factory.mktemp("helpers"))) as mark:
        yield mark


@pytest.mark.parametrize(
    ("work", "score"),
    [
        (RIGHT, 10),
        (HALVED + SCALER + CALLER, 10),
        (RIGHT + STARTER, 10),
        ({"mine.py": RIGHT, "ex.py": STARTER}, 10),
        ("def negated(x, by):\n    return by - x\n" + RIGHT, 10),
        ({"ex.py": RIGHT, "scratch.py": "def negated(x, by):\n    return by - x"}, 10),
        (changed(RIGHT, "x / 2", "x * 2"), 6),
        (changed(RIGHT, "x * 3", "x / 3"), 6),
        (RIGHT.replace(HALVED, STARTERS[HALVED]), 0),
        (RIGHT.replace(SCALER, STARTERS[SCALER]), 0),
        (RIGHT.replace(SCALER, ""), 0),
    ],
    ids=lambda value: "" if value in (0, 6, 10) else "work",
)
def test_the_caller_is_marked_with_the_helpers_as_they_are(mark, work, score):
    assert mark(work)["mixed"].score == score
    assert "scratch.py" in work or not mark.result.flags


def test_what_the_starter_gives_is_no_sign_of_work(mark):
    parts = mark(STARTER)
    assert [parts[name].status for name in ("Leaf", "Scaler")] == ["passed", "missing"]
    assert "No answer was found" in mark.result.flags[0]


def test_a_helper_without_a_check_is_not_said_to_have_passed(mark):
    mark(changed(RIGHT, "x * 3", "x / 3"))
    assert "✓</span> <code>halved" in mark.page and "✓</span> <code>Scaler" not in mark.page


def test_verify_refuses_a_rule_that_no_check_would_enforce(tmp_path):
    yaml = textwrap.dedent(YAML).replace("negated: {", "negated: {forbid: [numpy.negative], ")
    said = autograder("verify", "--seeds", 1, cwd=helpers_course(tmp_path, yaml)).stdout
    assert "No check calls `negated`" in said and "Faults: 1" in said


def test_a_given_method_is_not_called_unwritten(tmp_path):
    starter = "class Net:\n    def given(self):\n        return 2\n    def own(self):\n        pass"
    right = starter.replace("pass", "return self.given() + 1")
    yaml = "functions: {Net.given: {points: 0}, Net.own: {points: 1}}"
    check = "def test(student):\n    assert_matches(student.Net().own(), 3)"
    with marker(course(tmp_path, yaml, right, check, public={"starter.py": starter})) as mark:
        assert {part.status for part in mark(right).values()} == {"passed"}


def test_the_starter_may_spell_a_given_helper_in_another_way(tmp_path):
    caller = "def f(x):\n    return half(x) + 1\n"
    starter = "def half(x):\n    return 0.5 * x\n\ndef f(x):\n    raise NotImplementedError\n"
    checks = 'def test_f(student):\n    "Two."\n    assert_matches(student.f(2.0), 2.0)\n'
    yaml = "functions: {half: {points: 0}, f: {points: 1}}"
    right = f"def half(x):\n    return x / 2\n\n{caller}"
    with marker(course(tmp_path, yaml, right, checks, public={"starter.py": starter})) as mark:
        assert mark(caller)["f"].score == 1


def test_the_starter_may_spell_a_given_method_in_another_way(tmp_path):
    text = (
        "class C:\n    def half(self, x):\n        return {}\n\n    def f(self, x):\n        {}\n"
    )
    starter, body = text.format("0.5 * x", "pass"), "return self.half(x) + 1"
    checks = 'def test_f(student):\n    "Two."\n    assert_matches(student.C().f(2.0), 2.0)\n'
    yaml = "functions: {C.half: {points: 0}, C.f: {points: 1}}"
    root = course(
        tmp_path, yaml, text.format("x / 2", body), checks, public={"starter.py": starter}
    )
    with marker(root) as mark:
        parts = mark(text.format("0.5 * x", body))
    assert [parts[name].status for name in ("C.half", "C.f")] == ["passed", "passed"]


@pytest.mark.parametrize(
    ("helper", "line"),
    [
        ("def mine(x):\n    y = x\n    return y /\n", "return y /"),
        ("if True:\n    print(1)\n    def mine(x):\n        return x[9]\n", "return x[9]"),
    ],
    ids=["syntax error", "block with a line left out"],
)
def test_feedback_quotes_a_helper_as_the_student_wrote_it(mark, helper, line):
    part = mark(helper + "def mixed(x):\n    return mine(x)")["mixed"]
    assert part.message.endswith(f"line {helper.count(chr(10))}: `{line}`")
    assert part.code[-1].source == helper.rstrip()


def test_the_hardest_function_of_a_class_is_one_with_points(tmp_path):
    root = course(tmp_path / "c", YAML, RIGHT, CHECKS, public={"starter.py": STARTER})
    work = RIGHT.replace("x / 2", "x / 4").replace("halved(Sc", "0.5 * (Sc")
    folder = write_files(tmp_path / "class", {f"s{n}.py": work for n in range(45)})
    printed = autograder("grade", "hw", folder, "--course", root).stdout
    assert re.search(r"mixed +100%", printed)
