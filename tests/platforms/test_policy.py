from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.course.schema import LatePolicy
from autograder.gradebook.by_person import entries_by_person
from autograder.gradebook.entered import Entered
from autograder.gradebook.lateness import lateness
from autograder.gradebook.notices import Notices
from autograder.gradebook.people import Person
from autograder.gradebook.policy import read_extensions
from tests.platforms.term import make_course

BERLIN = ZoneInfo("Europe/Berlin")
POLICY = LatePolicy(grace_minutes=10, percent_per_day=10, cutoff_days=3)


def late_fraction(policy, due, submitted):
    return lateness(policy, due, [], submitted).fraction


def at(text):
    moment = datetime.fromisoformat(f"2026-{text}")
    return moment.astimezone(BERLIN) if moment.tzinfo else moment.replace(tzinfo=BERLIN)


@pytest.mark.parametrize(
    ("due", "submitted", "lost"),
    [
        ("03-28 23:59", "03-01 12:00", 0),
        ("03-28 23:59", "03-29 00:09:59", 0),
        ("03-28 23:59", "03-29 00:10", 0.1),
        ("03-28 23:59", "03-29 23:59", 0.1),
        ("03-28 23:59", "03-30 00:00", 0.2),  # a day of 23 hours
        ("10-24 23:59", "10-25 23:59", 0.1),  # a day of 25
        ("10-24 23:59", "10-26 00:00", 0.2),
        ("03-28 23:59", "03-31 23:59", 0.3),
        ("03-28 23:59", "04-01 00:00", 1),
        ("03-29 01:55", "03-29 03:05", 0),  # ten real minutes
        ("10-25 02:30+02:00", "10-25 02:30+01:00", 0.1),  # the same face, an hour later
        ("10-24 02:30", "10-25 02:30+01:00", 0.1),  # the day ends at the later 02:30
        ("03-28 02:30", "03-29 03:30", 0.1),  # there is no 02:30 that day
    ],
)
def test_the_share_that_is_lost(due, submitted, lost):
    for moment in (at(submitted), at(submitted).astimezone(UTC)):
        assert late_fraction(POLICY, at(due), moment) == pytest.approx(lost)


def test_policies_at_their_edges():
    due, strict = at("03-28 23:59"), LatePolicy(cutoff_days=0)
    assert late_fraction(strict, due, at("03-28 23:59:59")) == 0
    assert late_fraction(strict, due, at("03-29 00:00")) == 1
    assert late_fraction(LatePolicy(percent_per_day=40), due, at("12-01 00:00")) == 1
    assert late_fraction(None, due, at("12-01 00:00")) == 0


def test_the_latest_deadline_counts_and_its_days_follow_the_courses_clocks():
    earlier, later = at("03-20 12:00"), at("03-28 23:59").astimezone(UTC)
    assert lateness(POLICY, at("03-25 12:00"), [earlier], at("03-25 12:00")).days == 0
    assert lateness(POLICY, at("03-25 12:00"), [later, None, earlier], at("03-30 00:00")).days == 2


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(-5000, 5000), st.integers(-100, 7000), st.integers(0, 3000), st.booleans())
def test_later_never_costs_less(shift, overdue, more, spring):
    due = at("03-29 03:00" if spring else "10-25 03:00").astimezone(UTC) + timedelta(minutes=shift)
    times = [due + timedelta(minutes=minutes) for minutes in (overdue, overdue + more)]
    first, second = (late_fraction(POLICY, due.astimezone(BERLIN), time) for time in times)
    assert 0 <= first <= second <= 1 and (first == 0) == (overdue <= 10)


def extensions(tmp_path, text):
    course = Course(make_course(tmp_path))
    (tmp_path / "Extensions.csv").write_text(text)
    return read_extensions(course, course.assignment("week1"))


@pytest.mark.parametrize(
    "text",
    [
        "student,assignment,until\ns1,week1,2026-04-02 23:59\ns1,week2,2026-05-01",
        "Granted so far\n\nStudent ID;Assignment;New due date;\nS1;Powers;02.04.2026;\n;;;",
        "sep=;\nstudent;assignment;until\ns1;WEEK1;2. April 2026, 23:59",
        "student,assignment,until\ns1,week1,4/2/26 11:59 PM\ns2,week1,4/20/26 23:59",
        "student,assignment,until\ns1,week1,02/04/2026\ns2,week1,20/04/2026",
        "student, assignment, until\ns1, week1, 2026-04-02T21:59Z",
        "student\tdays\ns1\t5 days\ns1\t1",
        "student;days;hours\ns1;4,5;12",
    ],
)
def test_extensions_as_people_write_them(tmp_path, text):
    found = extensions(tmp_path, text)
    people = [Person(id="s1"), Person(id="s3")]
    entries = entries_by_person(people, found, Entered(), Entered(), Notices())
    dues = [lateness(POLICY, found.due, own.extensions, None).due for own in entries]
    assert dues == [at("04-02 23:59"), at("03-28 23:59")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s1,week1,02/04/2026,", "line 2.*2026-04-02 or 2026-02-04"),
        ("s1,week1,2026-03-29 02:30,", "does not exist"),
        ("s1,week1,2026-10-25 02:30,", r"02:30\+02:00 or .*02:30\+01:00"),
        ("s1,week1,2026-02-30,", "no day of the calendar"),
        ("s1,week1,2 April,", "not a date"),
        ("s1,week9,,1", "no assignment `week9`"),
        ("s1,,2026-04-02,", "needs its assignment"),
        ("s1,week1,2026-04-02,1", "either"),
        ("s1,week1,,-1", "from 0"),
        (",week1,,1", "no student"),
    ],
)
def test_a_doubtful_extension_is_refused(tmp_path, row, message):
    with pytest.raises(UserError, match=message):
        extensions(tmp_path, f"student,assignment,until,days\n{row}")
