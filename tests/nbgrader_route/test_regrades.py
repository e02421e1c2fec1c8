"""Choosing whom to grade, grading again, and faults of ours."""

import shutil
import sys

import pytest

from autograder.course.errors import UserError
from tests import toy
from tests.nbgrader_route.kit import BESSEL, script
from tests.sandbox.test_confinement import WITHOUT_LANDLOCK

LATER = "2026-03-01 13:00:00.000000 UTC"


def test_unchanged_work_is_skipped_unless_forced(hub):
    path = hub.autograded("slip")
    written = path.stat().st_ino
    hub("autograde", "toy", "--student", "right", "--force")
    assert hub("autograde", "toy").count("Skipping unchanged") == 2
    assert path.stat().st_ino == written
    hub("autograde", "toy", "--force", "--no-execute")
    assert path.stat().st_ino != written
    assert hub.totals() == {"right": 15, "slip": 11}


def test_only_the_chosen_students_are_graded(hub):
    for student in ("new", "left_out", "slip"):
        hub.hand_in(student, hub.toy_notebook())
    hub("autograde", "toy", "--student", "new")
    assert hub.totals() == {"right": 15, "slip": 11, "new": 15}
    assert "Not among this run" not in (hub.runs / "report.html").read_text()

    hub("autograde", "toy", "--CourseDirectory.student_id_exclude=slip,left_out")
    assert hub.totals() == {"right": 15, "slip": 11, "new": 15}

    log = hub("autograde", "toy", "--Autograde.create_student=False", status=1)
    assert "no such student: left_out" in log
    assert hub.totals() == {"right": 15, "slip": 15, "new": 15}


def test_a_manual_mark_is_kept_and_asked_for_again_only_if_the_answer_changed(hub):
    for student in ("right", "slip"):
        hub.mark(student, "powers_written", 1.5, "Nearly.")
    hub.mark("slip", "spread", 2)
    hub("autograde", "toy", "--force")
    assert not any(grade["needs_manual_grade"] for grade in hub.grades("slip").values())

    hub.hand_in("right", hub.toy_notebook(written="Another reason."), LATER)
    hub.hand_in("slip", hub.toy_notebook(), LATER)
    hub("autograde", "toy")
    assert hub.totals() == {"right": 16.5, "slip": 14.5}
    for student, cell in {"right": "powers_written", "slip": "spread"}.items():
        waiting = [name for name, g in hub.grades(student).items() if g["needs_manual_grade"]]
        assert waiting == [cell]
    with hub.gradebook() as book:
        assert book.find_comment("powers_written", "toy", "toy", "right").comment == "Nearly."


def test_the_page_has_no_score_or_comment_that_was_for_a_replaced_answer(hub):
    for student in ("right", "slip"):
        hub.mark(student, "powers_written", 1.5, "Nearly.")
    hub.hand_in("right", hub.toy_notebook(written=""), LATER)
    hub("autograde", "toy")
    hub("generate_feedback", "toy")
    removed, kept = (hub.feedback(student).read_text() for student in ("right", "slip"))
    assert "1.5 / 2.0" in kept and "Comments:" in kept
    assert "0.0 / 2.0" in removed and "Nearly." not in removed


def test_a_manual_mark_follows_the_code_that_it_was_given_for(hub):
    work = toy.answers(count="def power(n):\n    return 3**n\ncount = lambda n: power(n)\n")
    again = {"right": work.replace("3**n", "pow(3, n)"), "slip": f"# A name\n{work}"}
    for student in again:
        hub.hand_in(student, {"work.py": work}, LATER)
    hub("autograde", "toy")
    for student, text in again.items():
        hub.mark(student, "count", 0)
        hub.hand_in(student, {"work.py": text}, LATER.replace("13:", "14:"))
    hub("autograde", "toy")
    assert [hub.grades(student)["count"]["needs_manual_grade"] for student in again] == [1, 0]


def test_a_gradebook_from_a_backup_is_put_right(hub):
    shutil.copy(hub.root / "gradebook.db", hub.root / "backup.db")
    hub.hand_in("right", hub.toy_notebook(spread=BESSEL))
    hub("autograde", "toy")
    shutil.copy(hub.root / "backup.db", hub.root / "gradebook.db")
    hub("autograde", "toy")
    assert hub.totals() == {"right": 11, "slip": 11}


def test_a_withheld_score_is_neither_a_zero_nor_the_old_score(hub):
    suite = hub.course / "solutions/powers/test_hidden.py"
    toy.edit(suite, "from autograder.checks", "from autograder.cheques")
    log = hub("autograde", "toy", status=1)
    assert "withheld" in log and "right, slip" in log and "cheques" in log
    grades = hub.grades("right")
    assert grades["centre"]["auto_score"] == 4
    assert grades["count"]["auto_score"] is None and grades["count"]["needs_manual_grade"]
    assert "cheques" not in hub.autograded("right").read_text()
    assert "not a zero" in hub("export", status=1)
    assert not (hub.root / "grades.csv").exists()

    for cell in ("count", "pick", "ratio"):
        hub.mark("right", cell, 1)
    assert "no automatic score for slip" in hub("generate_feedback", "toy")
    assert "Score: 13.0 / 17.0" in hub.feedback("right").read_text()
    assert not hub.feedback("slip").exists()

    toy.edit(suite, "cheques", "checks")
    hub("autograde", "toy")
    hub("export")
    assert hub.exported() == {"right": 13, "slip": 11}


def test_without_a_sandbox_autograde_stops_and_names_the_ways_out(hub):
    hub.hand_in("new", hub.toy_notebook(count="def count(n):\n    return pow(3, n)"))
    under = [sys.executable, "-c", WITHOUT_LANDLOCK.format(answer="ENOSYS", call=444)]
    log = script(hub.root, "nbgrader", "autograde", "toy", under=under, status=1)
    assert "Dockerfile" in log and "c.DlAutograder.unconfined = True" in log
    assert "Traceback" not in log and hub.totals() == {"right": 15, "slip": 11}

    hub.configure("c.DlAutograder.unconfined = True")
    hub("autograde", "toy", "--student", "new")
    assert hub.totals()["new"] == 15 and "graded unconfined" in hub.autograded("new").read_text()


def test_without_our_configuration_no_kernel_starts(hub):
    canary = hub.root / "a-kernel-ran"
    hub.hand_in("new", hub.toy_notebook(centre=f"open({str(canary)!r}, 'w')"))
    config = (hub.root / "nbgrader_config.py").read_text()
    (hub.root / "nbgrader_config.py").write_text("")
    log = hub("autograde", "toy", "--student", "new", status=1)
    assert "dl-autograder-is-missing-from-nbgrader_config.py" in log
    assert not canary.exists() and hub.totals()["new"] == 0

    hub.configure(config)
    assert "no automatic score for new" in hub("export", status=1)


def test_changed_points_and_parts_reach_the_gradebook_under_existing_marks(hub):
    hub.mark("slip", "powers_written", 2, "Good.")
    powers, key = (
        hub.course / "exercises/powers/exercise.yaml",
        hub.course / "solutions/powers/key.yaml",
    )
    toy.edit(powers, "count: {points: 3}", "count: {points: 6}")
    for path in (powers, key):
        toy.edit(path, "pick:", "choose:")
    assert "generate_assignment toy --force" in hub("autograde", "toy", status=1)
    assert hub.totals() == {"right": 15, "slip": 13}

    assert "toy: updated. Next: nbgrader generate_assignment toy --force" in hub.update()
    hub("generate_assignment", "toy", "--force")
    hub("export", status=1)
    hub("autograde", "toy")
    assert hub.auto_scores("slip") == {
        "centre": 4, "spread": 0, "affine": 2, "count": 6, "choose": 0, "ratio": 1,
        "powers_written": None,
    }  # fmt: skip
    hub("generate_feedback", "toy", "--student", "slip")
    assert "Score: 15.0 / 20.0" in hub.feedback("slip").read_text()
    assert "Good." in hub.feedback("slip").read_text()

    toy.edit(powers, "written: {points: 2, prompt: Why}", "")
    with pytest.raises(UserError, match="no longer has `powers_written`"):
        hub.update()


def test_convert_hooks_and_group_sharing_apply(hub):
    hub.configure(
        "c.CourseDirectory.groupshared = True\n"
        "c.Autograde.pre_convert_hook = lambda notebooks, **_: print('before', *notebooks)\n"
        "c.Autograde.post_convert_hook = lambda notebooks, **_: print('after', *notebooks)"
    )
    log = hub("autograde", "toy", "--force", "--student", "slip")
    assert f"before {hub.root}/submitted/slip/toy/toy.ipynb" in log
    assert f"after {hub.autograded('slip')}" in log
    shared = [hub.autograded("slip"), hub.runs, *hub.runs.rglob("*")]
    assert all(path.stat().st_mode & 0o060 == 0o060 for path in shared)
