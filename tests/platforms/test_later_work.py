"""Work that arrives by mail or in a late batch joins the class, and stays."""

import itertools
import shutil
from datetime import UTC, datetime

import pytest

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.gradebook.graded_run import GradedRun
from autograder.grading import run
from autograder.grading.folder import RunFolder
from autograder.platforms.uploads import open_uploads
from tests import toy
from tests.platforms.term import FOUR, FULL, TWO, make_course, make_zip
from tests.platforms.test_downloads import blackboard


def grade(root, source, *only, on_student=lambda: None):
    course = Course(root / "course")
    options = run.RunOptions(jobs=1, submissions=root / source, whole_class=not only)
    with open_uploads(root / source, root / "run", only=only) as uploads:
        week = course.assignment("week1")
        report = run.grade_class(course, week, uploads, root / "run", options, on_student)
    return {row.student: row for row in report.summary.rows}


@pytest.fixture
def root(tmp_path):
    make_course(tmp_path / "course")
    work = {f"Sample {n}_{n}_assignsubmission_file/w.py": TWO for n in (101, 102, 103)}
    make_zip(tmp_path / "class.zip", work)
    return toy.write_files(tmp_path, {"mail.py": FULL, "late/moodle-102.py": FOUR})


def test_the_old_download_does_not_undo_later_work(root):
    grade(root, "class.zip")
    grade(root, "mail.py", "101")
    grade(root, "late")
    assert RunFolder(root / "run").result("moodle-102").origin["id"] == "102"
    toy.edit(root / "course/solutions/powers/test_hidden.py", "Small powers.", "Small ones.")
    rows = grade(root, "class.zip")
    assert [row.score for row in rows.values()] == [5, 4, 2]
    assert "mail.py" in rows["moodle-101"].reasons[0]
    with pytest.raises(UserError, match=r"moodle-101 \(graded from .*mail.py\)"):
        GradedRun(RunFolder(root / "run"), root / "course")
    assert grade(root, "class.zip", "101")["moodle-101"].score == 2


@pytest.mark.parametrize(
    ("later", "score", "day"),
    [({"w.py": FULL}, 5, 9), ({"w.py": TWO, "report.pdf": ""}, 2, 9), ({"report.pdf": ""}, 2, 2)],
)
def test_the_last_attempt_with_code_counts_in_any_order_of_downloads(root, later, score, day):
    def attempt(login, day, files):
        return blackboard(login, login, datetime(2026, 3, day, tzinfo=UTC), files)

    first = attempt("s1", 2, {"w.py": TWO})
    first |= attempt("s2", 2, {"w.py": TWO}) | attempt("s3", 2, {"w.py": TWO})
    batch = attempt("s1", 9, later)
    for name, files in {"first": first, "batch": batch, "all": first | batch}.items():
        make_zip(root / f"{name}.zip", files)
    for order in toy.sample(itertools.permutations(["first", "batch", "all"])):
        shutil.rmtree(root / "run", ignore_errors=True)
        for at, name in enumerate(order):
            grade(root, f"{name}.zip")
            result = RunFolder(root / "run").result("s1")
            assert not at or (result.score, result.submitted_at.day) == (score, day), order


def test_a_report_does_not_replace_code_when_the_download_is_saved_over(root):
    def download(day, files):
        make_zip(
            root / "all.zip", blackboard("s1", "s1", datetime(2026, 3, day, tzinfo=UTC), files)
        )

    download(2, {"w.py": FULL})
    grade(root, "all.zip")
    download(9, {"report.pdf": ""})
    for _ in range(2):
        row = grade(root, "all.zip")["s1"]
        assert row.score == 5 and "holds no code" in row.reasons[0]
    assert grade(root, "all.zip", "s1")["s1"].score == 0
    download(10, {"w.py": TWO})
    assert grade(root, "all.zip")["s1"].score == 2


def test_a_late_batch_does_not_finish_a_run_that_was_cut_short(root):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade(root, "class.zip", on_student=interrupt)
    grade(root, "late")
    assert not RunFolder(root / "run").info().finished
    grade(root, "class.zip")
    assert RunFolder(root / "run").info().finished
