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


@pytest.mark.parametrize(
    ("right", "wrong"), [("2 * w", "3 * np.array(w)"), ("x + 1", "np.add(x, 2)")]
)
def test_a_class_takes_arrays_where_its_checks_make_or_call_it(tmp_path, right, wrong):
    reference = """
        import numpy as np

        class Scale:
            def __init__(self, w):
                ### BEGIN SOLUTION
                self.w = 2 * w
                ### END SOLUTION

            def __call__(self, x):
                ### BEGIN SOLUTION
                return self.w * (x + 1)
                ### END SOLUTION

        def scaled(a):
            ### BEGIN SOLUTION
            return Scale(np.array([a, a]))(np.array([a, 1.0]))
            ### END SOLUTION
    """
    checks = """
        def test_scale(student):
            "Ones."
            assert_matches(student.Scale(np.ones(2))(np.ones(2)), [4.0, 4.0])

        def test_scaled(student):
            "Two."
            assert_matches(student.scaled(2.0), [12.0, 8.0])
    """
    work = changed(changed(reference, right, wrong), "np.array([a, a])", "[a, a]")
    yaml = "functions: {Scale: {points: 1}, scaled: {points: 1}}"
    with marker(course(tmp_path, yaml, reference, checks)) as mark:
        parts = mark(changed(work, "np.array([a, 1.0])", "[a, 1.0]"))
    assert scores(parts) == {"Scale": 0, "scaled": 1}
