"""Suites may share fixtures, helpers and data, and a mark depends on all of those."""

import pytest

from autograder.course.model import Course
from autograder.grading.made_from import has_hidden_data, suite_digest, suite_digests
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


ROOT = "ROOT = Path(__file__).parents[2]\n"


@pytest.mark.parametrize(
    ("code", "file"),
    [
        (ROOT + "F = ROOT / 'data' / f'{split}.txt'", "data/test.txt"),
        (ROOT + "F = ROOT / f'data/{name}'", "data/test.txt"),
        (ROOT + "sys.path.append(ROOT)\nfrom cases import A", "cases.py"),
        (ROOT + "sys.path.append(ROOT)\nfrom cases import A", "more_cases.py"),
        (ROOT + "sys.path.append(ROOT)\nimport kit.cases", "kit/cases.py"),
        ("F = Path(__file__).parent / 'linked/test.txt'", "../elsewhere/test.txt"),
    ],
)
def test_what_a_suite_reaches_in_other_ways_is_part_of_it_too(tmp_path, code, file):
    root = write_files(make_course(tmp_path / "course"), {"cases.py": "import more_cases"})
    write_files(root, {file: "1", "../elsewhere/notes.md": ""})
    (root / "solutions/powers/linked").symlink_to(tmp_path / "elsewhere")
    edit(root / "solutions/powers/test_hidden.py", "def test_small", f"{code}\ndef test_small")
    before = suite_digest(exercise := Course(root).exercise("powers"))
    assert has_hidden_data(exercise) == file.endswith(".txt")
    (root / file).write_text("2")
    assert suite_digest(Course(root).exercise("powers")) != before


def test_code_that_another_exercise_provides_is_part_of_what_a_mark_is_made_from(tmp_path):
    write_files(make_course(tmp_path), {"exercises/moments/tools.py": "BASE = 2"})
    edit(tmp_path / "exercises/moments/exercise.yaml", "library:", "provides: [tools.py]\nlibrary:")
    before = suite_digests(Course(tmp_path).assignment("toy"))
    (tmp_path / "exercises/moments/tools.py").write_text("BASE = 3")
    assert suite_digests(Course(tmp_path).assignment("toy"))["powers"] != before["powers"]


def test_each_suite_imports_the_helpers_beside_it(tmp_path):
    make_course(tmp_path)
    for name in ("moments", "powers"):
        suite = tmp_path / f"solutions/{name}/test_hidden.py"
        suite.with_name("helpers.py").write_text(f"OWNER = {name!r}")
        suite.write_text(f"import helpers\nassert helpers.OWNER == {name!r}\n{suite.read_text()}")
    with Grader(tmp_path) as grade:
        assert grade(answers()).score == 15


def test_parameters_that_a_suite_draws_as_it_is_imported_are_the_same_in_every_run(tmp_path):
    drawn = (
        "import numpy, pytest\n@pytest.mark.parametrize('n', numpy.random.permutation(30)[:9])\n"
    )
    check = "def test_drawn(student, n):\n    assert student.count(n) == 3 ** int(n), n\n"
    (make_course(tmp_path) / "solutions/powers/test_hidden.py").write_text(drawn + check)
    wrong, marks = answers(count=body("count", "return 3**n * (n % 3 == 0) + 0 * n")), set()
    for _ in range(3):
        with Grader(tmp_path) as grade:
            part = parts_of(grade(wrong))["count"]
            marks.add((part.score, part.group))
    assert len(marks) == 1


def test_the_reason_for_voiding_may_be_a_keyword(tmp_path):
    void = "import pytest\n@pytest.mark.void(reason='it had a typo')\ndef test_small"
    edit(make_course(tmp_path) / "solutions/powers/test_hidden.py", "def test_small", void)
    with Grader(tmp_path) as grade:
        assert "it had a typo" in grade(answers()).exercises[1].notes[0]
