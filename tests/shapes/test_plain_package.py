"""A package in plain Python, whose functions use each other in a circle."""

import ast

import pytest

from autograder.course.model import Course
from tests.handout.kit import released
from tests.shapes.kit import changed, course, marker, scores
from tests.toy import autograder

RIGHT = """
    import math

    def same(x):
        ### BEGIN SOLUTION
        return x
        ### END SOLUTION

    def total(tree):
        ### BEGIN SOLUTION
        return sum(weight(branch) for branch in tree)
        ### END SOLUTION

    def weight(node):
        ### BEGIN SOLUTION
        return total(node) if isinstance(node, list) else math.exp(node / 2)
        ### END SOLUTION

    def made(x):
        ### BEGIN SOLUTION
        return complex(x, 2 * x)
        ### END SOLUTION
"""
YAML = "functions: {same: {points: 1}, total: {points: 1}, weight: {points: 1}, made: {points: 1}}"
CHECKS = """
    def test_same(student, rng):
        "Itself."
        assert_matches(student.same(x := rng.normal(size=3)), x)

    def test_total(student, reference, rng):
        "Three leaves."
        a, b, c = map(float, rng.normal(size=3))
        assert_matches(student.total([a, [b, c]]), reference.total([a, [b, c]]))

    def test_weight(student, rng):
        "A leaf."
        assert_matches(student.weight(x := float(rng.normal())), np.exp(x / 2))

    def test_made(student, rng):
        "Its second half."
        assert_matches(fetch(student.made.kept(x := float(rng.normal())).imag), 2 * x)
"""
FULL = {"same": 1, "total": 1, "weight": 1, "made": 1}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {"reference/trees.py": RIGHT}
    return course(tmp_path_factory.mktemp("plain"), YAML, None, CHECKS, secret=files)


@pytest.fixture(scope="module")
def mark(root):
    with marker(root) as mark:
        yield lambda work, **more: mark({"trees.py": work} | more) and mark.result


def parts(result):
    return {part.function: part for part in result.exercises[0].parts}


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("weight", "exp(node", "exp(-node"), ("total", "sum(", "max(")]
)
def test_a_slip_in_a_circle_costs_one_function(mark, name, right, wrong):
    assert scores(parts(mark(changed(RIGHT, right, wrong)))) == FULL | {name: 0}


TOTAL = "return sum(weight(branch) for branch in tree)"
WEIGHT = "return total(node) if isinstance(node, list) else math.exp(node / 2)"


@pytest.mark.parametrize(
    ("total", "weight", "earned"),
    [
        (TOTAL, "pass", {"total": 1, "weight": 0}),
        ("return weight(tree)", "pass", {"total": 0, "weight": 0}),
        ("return weight(node=[tree])", "return 0", {"total": 0, "weight": 0}),
        ("pass", "return total([node])", {"total": 0, "weight": 0}),
        ("return weight(tree)", "return total([node])", {"total": 0, "weight": 0}),
    ],
)
def test_a_function_in_a_circle_earns_nothing_by_passing_its_job_on(mark, total, weight, earned):
    work = changed(changed(RIGHT, TOTAL, total), WEIGHT, weight)
    assert scores(parts(mark(work))) == FULL | earned


def test_no_edit_needs_an_import_that_the_file_lacks(mark):
    part = parts(mark(changed(RIGHT, "math.exp(node / 2)", "node / 2")))["weight"]
    assert part.status == "wrong" and not any("np." in slip.edited for slip in part.slips)


def test_a_kept_result_that_is_none_is_no_error_of_the_code(mark):
    part = parts(mark(changed(RIGHT, "return complex", "complex")))["made"]
    assert part.status == "wrong" and "is None" in part.message


def test_only_a_file_of_a_like_name_is_a_rival(mark):
    other = "def total(tensor):\n    return tensor.sum()"
    assert not mark(RIGHT, **{"tensors.py": other}).flags
    assert "different answers" in mark(RIGHT, **{"trees_2.py": other}).flags[0]


@pytest.mark.parametrize("folder", ["part2-nn", "2_trees", "lambda"])
def test_a_folder_that_no_import_can_name_gives_a_handout_that_parses(tmp_path, folder):
    root = course(tmp_path / "c", YAML, None, CHECKS, secret={f"reference/{folder}/t.py": RIGHT})
    handout = released(Course(root), tmp_path / "handout", "hw")
    assert ast.parse(script := (handout / "ex.py").read_text()) and f"{folder}/t.py" in script


def test_an_identity_function_is_no_placeholder(tmp_path):
    course(
        tmp_path,
        "functions: {same: {points: 1}}",
        RIGHT,
        CHECKS.split("    def test_total")[0],
        slip_cost=40,
    )
    assert "its argument" not in autograder("verify", "--seeds", 1, cwd=tmp_path).stdout
