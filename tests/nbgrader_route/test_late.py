"""nbgrader's final marks against those of `autograder export`."""

import re
from datetime import datetime, timedelta

import pytest

from tests import toy
from tests.nbgrader_route.kit import BESSEL

POLICY = """title: Toy
timezone: Europe/Berlin
late: {grace_minutes: 10, percent_per_day: 10, cutoff_days: 3}
"""
# The deadline is 22:59 UTC, and the clocks go forward in the night after it.
TIMES = {
    "in_grace": "2026-03-28 23:09:40 UTC",
    "one_day": "2026-03-29 21:59:30 UTC",
    "two_days": "2026-03-29 22:30:00 UTC",
    "offset": "2026-03-29 01:30:00.000000 +03",  # nbgrader reads this as 01:29:57 UTC
    "cut_off": "2026-04-02 12:00:00 UTC",
    "extended": "2026-03-30 12:00:00 UTC",
    "granted": "2026-03-30 12:00:00 UTC",
    "waived": "2026-03-30 12:00:00 UTC",
    "untimed": None,
}


def with_deadline(hub, policy):
    course = hub.course / "course.yaml"
    toy.edit(course, "title: Toy\n", policy)
    toy.edit(course, "toy: {title: Toy,", "toy: {title: Toy, due: 2026-03-28 23:59,")
    for student, time in TIMES.items():
        hub.hand_in(student, hub.toy_notebook(spread=BESSEL), time)
    return course


def test_the_same_final_marks_after_marking_and_after_a_moved_deadline(hub):
    course = with_deadline(hub, POLICY)
    toy.write_files(
        hub.course,
        {
            "extensions.csv": "Student;Assignment;Days\nEXTENDED;toy;1\n",
            "marks/toy/late.csv": "student,item,mark,reason\nwaived,late,0,Ill\n",
        },
    )
    log = hub("autograde", "toy")
    assert re.search(r"so no late penalty was taken \(1\):\s+untimed", log)
    with hub.gradebook() as book:
        assert book.find_assignment("toy").duedate == datetime(2026, 3, 28, 22, 59)
        assert book.find_submission("toy", "two_days").late_submission_penalty == 2.2
        book.find_submission("toy", "granted").extension = timedelta(days=2)
        book.db.commit()

    hub.mark("two_days", "powers_written", 2)
    hub("generate_feedback", "toy", "--student", "two_days")
    assert "Score: 10.4 / 17.0" in hub.feedback("two_days").read_text()
    hub.mark("one_day", "powers_written", 1)
    hub("export")
    marks = {
        "right": 15, "slip": 11, "in_grace": 11, "one_day": 10.8, "two_days": 10.4, "cut_off": 0,
        "extended": 9.9, "granted": 11, "waived": 11, "untimed": 11, "offset": 11,
    }  # fmt: skip
    assert hub.exported() == pytest.approx(marks) and hub.our_export("final") == marks

    toy.edit(course, "2026-03-28 23:59", "2026-03-31 23:59")
    assert "is now that of course.yaml" in hub("export")
    marks |= {"one_day": 12, "two_days": 13, "cut_off": 8.8, "extended": 11}
    assert hub.exported() == pytest.approx(marks) and hub.our_export("final") == marks


def test_without_a_policy_the_instructors_own_plugin_decides(hub):
    with_deadline(hub, "title: Toy\ntimezone: Europe/Berlin\n")
    hub.configure('c.LateSubmissionPlugin.penalty_method = "zero"')
    hub("autograde", "toy")
    hub("export")
    assert {student for student, mark in hub.exported().items() if mark} == {
        "right",
        "slip",
        "untimed",
        "offset",
    }
