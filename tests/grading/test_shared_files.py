"""Suites may share fixtures, helpers and data, and a mark depends on all of those."""

import pytest

from autograder.course.model import Course
from autograder.grading.made_from import suite_digest
from tests.toy import Grader, answers, body, edit, make_course, parts_of, write_files

FIXTURE = "import pytest\n@pytest.fixture\ndef NAME():\n    return 5"
SHUFFLED = '''
    import numpy as np
    from autograder.checks import assert_matches

    def test_NAME(student, reference, rng):
        """Held-out data."""
        x = rng.permutation(np.array([7.125, 3.625, 9.375, 1.875, 5.4375, 2.0625]))
        assert_matches(student.NAME(x), reference.NAME(x))
'''


def test_every_suite_gets_the_fixtures_of_its_conftest_files(tmp_path):
    files = {"solutions/conftest.py": "shared", "solutions/powers/conftest.py": "own"}
    files["exercises/conftest.py"] = "public"
    write_files(make_course(tmp_path), {k: FIXTURE.replace("NAME", v) for k, v in files.items()})
    edit(tmp_path / "solutions/moments/test_hidden.py", "rng, shape)", "rng, shape, shared)")
    edit(tmp_path / "solutions/powers/test_hidden.py", "rng)", "rng, shared, own)")
    for exercise in ("moments", "powers"):
        edit(tmp_path / f"exercises/{exercise}/test_public.py", "(student)", "(student, public)")
    with Grader(tmp_path) as grade:
        result = grade(answers(count=body("count", "return n"), centre=body("centre", "return x")))
    assert result.score == 8
    assert parts_of(result)["count"].example.call == "count(n)"


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("solutions/shared/inputs.py", True),
        ("data/digits.txt", True),
        ("data/other.txt", False),
        ("solutions/moments/more.py", False),
    ],
)
def test_a_shared_file_is_part_of_what_a_mark_is_made_from(tmp_path, file, counts):
    write_files(make_course(tmp_path), {file: "1"})
    edit(
        tmp_path / "solutions/powers/test_hidden.py",
        "def test_small",
        "F = 'digits.txt'\ndef test_small",
    )
    before = suite_digest(Course(tmp_path).exercise("powers"))
    (tmp_path / file).write_text("2")
    assert (suite_digest(Course(tmp_path).exercise("powers")) != before) == counts


def test_graded_values_in_another_order_are_no_example(tmp_path):
    suite = make_course(tmp_path) / "solutions/moments/test_hidden.py"
    write_files(tmp_path, {"extra.py": SHUFFLED.replace("NAME", "centre")})
    edit(suite, "def test_centre", "def unused")
    suite.write_text(suite.read_text() + (tmp_path / "extra.py").read_text())
    with Grader(tmp_path) as grade:
        graded = grade.graded(answers(centre=body("centre", "return x - 3")))
    assert parts_of(graded.result)["centre"].score == 0
    assert "5.4375" not in graded.page


def test_a_broken_conftest_withholds_and_is_named(tmp_path):
    write_files(make_course(tmp_path), {"solutions/powers/conftest.py": "import absent"})
    with Grader(tmp_path) as grade:
        graded = grade.graded(answers())
    assert [exercise.score for exercise in graded.result.exercises] == [10, None]
    assert "absent" in graded.faults["powers"]
