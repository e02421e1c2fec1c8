"""A stand-in gets a list as a list, unless its own checks pass an array in that place."""

import pytest

from tests.shapes.kit import changed, course, marker, scores

RIGHT = """
    import numpy as np

    def padded(values):
        ### BEGIN SOLUTION
        return values + [1.0]
        ### END SOLUTION

    def push(stack, value):
        ### BEGIN SOLUTION
        stack.append(value)
        ### END SOLUTION

    def doubled(x, tail):
        ### BEGIN SOLUTION
        return np.append(2 * x, tail + tail)
        ### END SOLUTION

    def everything(a, b):
        ### BEGIN SOLUTION
        values = padded([a, b])
        push(values, a)
        return doubled(np.array(values), [b])
        ### END SOLUTION
"""
YAML = """
    functions:
      padded: {points: 1}
      push: {points: 1, in_place: true}
      doubled: {points: 1}
      everything: {points: 1}
"""
CHECKS = """
    def test_padded(student):
        "Two values."
        assert_matches(student.padded([0.5, 2.0]), [0.5, 2.0, 1.0])

    def test_push(student):
        "One more."
        student.push(stack := [0.5], 2.0)
        assert_matches(stack, [0.5, 2.0])

    def test_doubled(student, rng):
        "An array and a list."
        assert_matches(student.doubled(x := rng.normal(size=2), [3.0]), [*(2 * x), 3.0, 3.0])

    def test_everything(student, rng):
        "Two numbers."
        a, b = map(float, rng.normal(size=2))
        assert_matches(student.everything(a, b), [2 * a, 2 * b, 2.0, 2 * a, b, b])
"""
FULL = {"padded": 1, "push": 1, "doubled": 1, "everything": 1}


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    with marker(course(tmp_path_factory.mktemp("lists"), YAML, RIGHT, CHECKS)) as mark:
        yield mark


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("padded", "+ [1.0]", "+ [0.0]"),
        ("push", "append(value)", "insert(0, value)"),
        ("doubled", "2 * x", "3 * x"),
    ],
)
def test_a_wrong_function_of_lists_costs_its_caller_nothing(mark, name, right, wrong):
    assert scores(mark(changed(RIGHT, right, wrong))) == FULL | {name: 0}


def test_the_students_own_function_may_take_a_list_for_an_array(mark):
    work = changed(changed(RIGHT, "2 * x", "3 * np.array(x)"), "np.array(values)", "values")
    assert scores(mark(work)) == FULL | {"doubled": 0}
