"""Without --course, every command takes a run to belong to the same course."""

import shutil
from unittest import mock

import pytest

from autograder.course.errors import UserError
from tests import toy
from tests.platforms.term import FULL, TWO, Term, make_course
from tests.platforms.term_routes import autograder, rows_of

pytestmark = pytest.mark.usefixtures("one_judge")
COURSE = """\
title: T
late: {percent_per_day: 10, slip_days: 1}
assignments:
  a: {title: A, exercises: [powers], due: 2026-01-01 12:00}
  b: {title: B, exercises: [powers], due: 2026-02-01 12:00}
"""


@pytest.fixture
def term(tmp_path):
    term = Term(tmp_path)
    toy.write_files(toy.make_course(term.course), {"course.yaml": COURSE})
    toy.write_files(tmp_path / "class", {"s1.py": FULL, "s2.py": TWO})
    return term


def grade(term, course, out, assignment="a"):
    autograder("grade", assignment, term.root / "class", "--course", course, "--out", out)
    return out


def finals(term, run, *options):
    autograder("export", "csv", run, "--out", term.out, *options)
    return term.finals()


@pytest.mark.parametrize("place", ["copy", "course/copy"])
def test_a_copys_run_has_the_copys_marks(term, place):
    original = grade(term, term.course, term.course / "runs/a")
    copy = shutil.copytree(term.course, term.root / "new").rename(term.root / place)
    autograder("marks", "set", copy / "runs/a", "s2", "count", 2, "--reason", "Nearly")
    assert not (term.course / "marks").exists()
    assert finals(term, copy / "runs/a")["s2"] == "4"
    autograder("export", "term", copy / "runs/a", "--out", term.root / "whole")
    assert rows_of(term.root / "whole/term.csv")[1]["a"] == "4"
    assert finals(term, original)["s2"] == "2"


def test_a_moved_course_needs_no_option(term):
    grade(term, term.course, term.course / "runs/a")
    assert finals(term, term.course.rename(term.root / "moved") / "runs/a")["s2"] == "2"


def test_a_copy_may_link_to_the_same_runs(term):
    (term.root / "runs").mkdir()
    (term.course / "runs").symlink_to(term.root / "runs")
    grade(term, term.course, term.course / "runs/a")
    copy = shutil.copytree(term.course, term.root / "copy", symlinks=True)
    autograder("marks", "set", copy / "runs/a", "s2", "count", 2, "--reason", "Nearly")
    assert (copy / "marks").exists() and not (term.course / "marks").exists()


def test_a_copy_finds_its_earlier_runs_after_a_regrade(term):
    for id_ in "ab":
        grade(term, term.course, term.course / "results" / id_, id_)
    copy = shutil.copytree(term.course, term.root / "copy")
    toy.write_files(copy, {"marks/b/times.csv": "student,submitted\ns1,2026-02-02 12:00"})
    assert finals(term, grade(term, copy, copy / "results/b", "b"))["s1"] == "5"


@pytest.mark.parametrize(
    "command",
    [
        "export csv {run} --out {out}",
        "export term {run} --out {out}",
        "export written {run}",
        "marks show {run} s1",
        "mark {run} --no-browser",
        "viva {run} --out {out}",
        "adopt {run} 00000000 slip",
    ],
)
def test_a_run_that_was_put_into_another_course_is_refused(term, command):
    other = shutil.copytree(term.course, term.root / "other")
    run = grade(term, term.course, other / "runs/a")
    with mock.patch("autograder.desk.server.Server"), pytest.raises(UserError) as refusal:
        autograder(*(word.format(run=run, out=term.out) for word in command.split()))
    assert all(str(each) in str(refusal.value) for each in (term.course, other, "--course"))
    assert finals(term, run, "--course", other)["s2"] == "2"


def test_a_course_without_the_assignment_is_passed_over(term):
    run = grade(term, term.course, make_course(term.root / "other") / "runs/a")
    assert finals(term, run)["s2"] == "2"
