"""A fault of the course or of the machinery withholds a grade. It never lowers one."""

import shutil
import tempfile
from types import SimpleNamespace

import psutil
import pytest

from tests.toy import Grader, answers, body, edit, make_course, parts_of

SMALL = '"""Small powers."""'
BROKEN = {
    "syntax error": ("test_hidden.py", "def test_huge(", "def test_huge((", "collected"),
    "failed import": (
        "test_hidden.py",
        "from autograder",
        "import absent\nfrom autograder",
        "absent",
    ),
    "no checks": ("test_hidden.py", "def test_", "def tset_", "no hidden check"),
    "skipped check": ("test_hidden.py", SMALL, "import pytest; pytest.skip('later')", "later"),
    "check that calls nothing": ("test_hidden.py", SMALL, "return", "calls no function"),
    "unknown fixture": ("test_hidden.py", "reference, rng)", "reference, rgn)", "test_small"),
    "wrong expectation": ("test_hidden.py", "249)", "248)", "fails `test_huge`"),
    "reference that hangs": ("reference.py", "return 3**n", "while True: pass", "time ran out"),
    "unseeded inputs": (
        "test_hidden.py",
        "n = int(",
        "import time; n = time.time() % 1 + int(",
        "rng",
    ),
    "key without an answer": ("key.yaml", "answer: b", "answer: z", "one of a, b"),
}


@pytest.mark.parametrize(("file", "old", "new", "words"), BROKEN.values(), ids=BROKEN)
def test_a_broken_exercise_is_withheld_and_the_others_are_marked(tmp_path, file, old, new, words):
    edit(make_course(tmp_path) / "solutions/powers" / file, old, new)
    with Grader(tmp_path) as grade:
        graded = grade.graded(answers(count=body("count", "return [3**n]")))

    moments, powers = graded.result.exercises
    assert (graded.result.score, moments.score, powers.score) == (None, 10, None)
    assert not powers.cacheable
    assert words in graded.faults["powers"]
    assert "test_" not in graded.result.model_dump_json().replace("pytest", "") + graded.page


def test_a_check_that_breaks_on_a_right_form_withholds_but_on_a_wrong_one_does_not(tmp_path):
    careless = "assert student.count(n) + 0 == reference.count(n)"
    edit(
        make_course(tmp_path) / "solutions/powers/test_hidden.py",
        "assert_matches(student.count(n), reference.count(n))",
        careless,
    )
    with Grader(tmp_path) as grade:
        assert grade(answers(count=body("count", "return [3**n]"))).score is None
        marked = parts_of(grade(answers(count=body("count", "3**n"))))["count"]
        assert (marked.score, marked.status) == (0, "wrong")
        assert "`return` missing" in marked.message
        marked = parts_of(grade(answers(count=body("count", "return n"))))["count"]
        assert "fails the check “Small powers”" in marked.message


def test_a_check_skipped_for_one_student_earns_nothing(tmp_path):
    skip = "import pytest\n    if student.count(1) != 3:\n        pytest.skip()"
    edit(make_course(tmp_path) / "solutions/powers/test_hidden.py", SMALL, skip)
    with Grader(tmp_path) as grade:
        assert parts_of(grade(answers(count=body("count", "return 0"))))["count"].score == 0


def test_a_voided_check_counts_for_nobody(tmp_path):
    suite = make_course(tmp_path) / "solutions/powers/test_hidden.py"
    edit(suite, "249)", "248)")
    edit(suite, "def test_huge", "import pytest\n@pytest.mark.void('a typo')\ndef test_huge")
    with Grader(tmp_path) as grade:
        result = grade(answers(count=body("count", "return 3.0**n")))
    assert result.score == result.max_score
    assert "a typo" in result.exercises[1].notes[0]


def fill_the_disk(judge):
    shutil.disk_usage = lambda _: SimpleNamespace(free=0)


def test_no_room_for_temporary_files_withholds(tmp_path):
    no_room = answers(count=body("count", "raise OSError(28, 'No space left on device')"))
    with Grader(make_course(tmp_path)) as grade:
        assert grade(no_room).score == 12
        grade.in_judge(fill_the_disk)
        assert "is full" in grade.graded(no_room).faults["powers"]


def test_an_unconfined_judge_outlives_a_clearing_of_the_temporary_folder(tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with Grader(make_course(tmp_path / "course"), "unconfined") as grade:
        assert grade(answers()).score == 15
        for left in temporary.iterdir():
            shutil.rmtree(left)
        assert grade(answers(spread=body("spread", "return x.var(0, ddof=1)"))).score == 11


def test_a_dead_fork_server_is_replaced(tmp_path):
    with Grader(make_course(tmp_path)) as grade:
        grade(answers())
        judge = grade.judge_pid
        for server in psutil.Process(judge).parent().children():
            if server.pid == judge:
                continue
            server.kill()
        assert grade(answers(spread=body("spread", "return x.var(0, ddof=1)"))).score == 11
