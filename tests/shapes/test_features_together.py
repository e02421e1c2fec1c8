"""Marks stay right where two features of an exercise meet."""

import numpy as np
import pytest

from autograder.course.model import Course
from autograder.grading.made_from import has_hidden_data, suite_digest
from tests.shapes.kit import changed, course, marker, scores
from tests.toy import Grader, parts_of, write_files

RIGHT = """
    import numpy as np

    def step(w, g):
        ### BEGIN SOLUTION
        w -= 0.1 * g
        ### END SOLUTION

    def batch(n, size):
        ### BEGIN SOLUTION
        return np.random.choice(n, size, replace=False)
        ### END SOLUTION

    def visited(n):
        ### BEGIN SOLUTION
        return len({int(i) for _ in range(60) for i in batch(n, 3)})
        ### END SOLUTION

    def squares(x):
        ### BEGIN SOLUTION
        return x**2
        ### END SOLUTION

    def largest(x):
        ### BEGIN SOLUTION
        return squares(x).max()
        ### END SOLUTION

    def fit(x):
        ### BEGIN SOLUTION
        return x.mean()
        ### END SOLUTION

    def error(w, x):
        ### BEGIN SOLUTION
        return abs(x - w).sum()
        ### END SOLUTION
"""
YAML = """
    functions:
      step: {points: 10, in_place: true}
      batch: {points: 10}
      visited: {points: 10}
      squares: {points: 10}
      largest: {points: 10, must_call: [squares]}
      fit: {points: 10, once: true}
      error: {points: 10}
"""
CHECKS = """
    X = np.array([1.0, 2.0, 6.0])

    def test_step(student, rng):
        w, g = rng.normal(size=(2, 4))
        expected = w - 0.1 * g
        student.step(w, g)
        assert_matches(w, expected, label="`w`")

    def test_batch(student):
        assert len(set(as_array(student.batch(9, 9), (9,)))) == 9

    def test_visited(student, score):
        score(student.visited(9) / 9)

    def test_squares(student, rng):
        x = rng.normal(size=4)
        assert_matches(student.squares(x), x**2)

    @pytest.mark.parametrize("n", [4, pytest.param(1, marks=pytest.mark.void("too short"))])
    def test_largest(student, rng, n):
        "The largest square."
        x = rng.normal(size=n)
        assert_matches(student.largest(x), (x**2).max())

    def test_fit(student, reference):
        assert_matches(reference.error(student.fit(X), X), 6.0, label="the error")

    @pytest.mark.marks("error")
    def test_error(student):
        assert_matches(student.error(student.fit(X), X), 6.0)
"""
MISTAKES = """
    halved: {replace: 'x.mean()', by: 'x.mean() / 7', message: Too small.}
    signed: {replace: 'abs(x - w).sum()', by: '(x - w).max() ** 3', message: No sum.}
"""


@pytest.fixture(scope="module")
def mark(tmp_path_factory):
    root = course(
        tmp_path_factory.mktemp("both"),
        YAML,
        RIGHT,
        CHECKS,
        secret={"mistakes.yaml": MISTAKES},
        slip_cost=40,
    )
    with marker(root) as mark:
        yield mark


def test_a_slip_in_a_step_that_returns_nothing_keeps_its_credit(mark):
    assert mark(changed(RIGHT, "w -= 0.1", "w += 0.1"))["step"].score == 6
    assert mark(changed(RIGHT, "w -= 0.1 * g", "w += 0"))["step"].score == 0


def test_a_stand_in_draws_other_numbers_in_each_call(mark):
    parts = mark(changed(RIGHT, "np.random.choice(n, size, replace=False)", "np.arange(size) // 2"))
    assert (parts["visited"].score, parts["visited"].helped_by) == (10, ["batch"])


def test_a_wrong_result_does_not_escape_must_call(mark):
    part = mark(changed(RIGHT, "squares(x).max()", "(x**2).min()"))["largest"]
    assert (part.score, part.cause) == (0, "must_call")
    assert mark(changed(RIGHT, "(x).max()", "(x).max(dim=0)"))["largest"].cause == "exception"
    assert "A case of the check “The largest square”" in mark.result.exercises[0].notes[0]


def test_one_students_training_changes_nothing_for_the_next(mark):
    assert mark(changed(RIGHT, "x.mean()", "x.mean() / 7"))["fit"].diagnosis == "halved"
    assert mark(changed(RIGHT, "abs(x - w).sum()", "(x - w).max() ** 3"))["error"].diagnosis


def test_an_exception_of_the_reference_is_not_the_students(mark):
    part = mark(changed(RIGHT, "return x.mean()", "print(x.mean())"))["fit"]
    assert (part.cause, part.message.endswith("Is a `return` missing?")) == ("type", True)


def test_the_better_mark_counts_where_a_stand_in_gives_a_low_score(tmp_path):
    right = "def shift(x):\n    return x + 1\n\ndef aim(x):\n    return shift(x) + 1"
    checks = """
        def test_shift(student):
            assert_matches(student.shift(1), 2)

        def test_aim(student, score):
            score(student.aim(1) == 3)
    """
    yaml = "functions: {shift: {points: 1}, aim: {points: 1}}"
    course(
        tmp_path, yaml, right, checks, public={"starter.py": "def shift(x): ...\ndef aim(x): ..."}
    )
    with Grader(tmp_path) as grader:
        graded = grader.graded("def shift(x):\n    return x + 2\naim = lambda x: shift(x)", "hw")
    assert scores(parts_of(graded.result)) == {"shift": 0, "aim": 1}


def test_a_folder_that_a_suite_lists_is_part_of_the_suite(tmp_path):
    checks = "from pathlib import Path\nCASES = (Path(__file__).parents[2] / 'data').glob('*')"
    course(tmp_path, YAML, RIGHT, checks)
    before = suite_digest(Course(write_files(tmp_path, {"data/1.txt": "1"})).exercise("ex"))
    assert suite_digest(Course(write_files(tmp_path, {"data/2.txt": "2"})).exercise("ex")) != before


def test_a_copy_of_a_provided_file_is_no_hidden_data(tmp_path):
    checks = (
        "from pathlib import Path\nTABLE = Path(__file__).parents[2] / 'exercises/ex/table.txt'"
    )
    course(tmp_path, YAML + "    provides: [table.txt]", RIGHT, checks, public={"table.txt": "1"})
    before = suite_digest(Course(tmp_path).exercise("ex"))
    write_files(tmp_path, {"handout/table.txt": "1", "handout/.hw.released": "{}"})
    assert suite_digest(Course(tmp_path).exercise("ex")) == before
    write_files(tmp_path, {"data/table.txt": "1"})
    assert not has_hidden_data(Course(tmp_path).exercise("ex"))


@pytest.mark.parametrize("path", ["data/digits/test.npy", "solutions/test.npy"])
def test_data_anywhere_in_the_course_is_hidden_and_part_of_the_suite(tmp_path, path):
    pieces = " / ".join(map(repr, path.split("/")))
    course(
        tmp_path,
        YAML,
        RIGHT,
        f"from pathlib import Path\nDATA = Path(__file__).parents[2] / {pieces}",
    )
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    digests = set()
    for value in (1, 2):
        np.save(tmp_path / path, [value])
        digests.add(suite_digest(exercise := Course(tmp_path).exercise("ex")))
    assert len(digests) == 2 and has_hidden_data(exercise)
