from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.course.errors import UserError
from autograder.course.schema import CourseSpec, ExerciseSpec
from autograder.course.typed import in_zone
from autograder.course.yaml_file import read_yaml

COURSE = """\
title: Sample
timezone: America/New_York
late:
  grace_minutes: 15
  percent_per_day: 7.5
  cutoff_days: 3
assignments:
  week1:
    title: One
    exercises: [first, second]
    due: 2026-03-27 23:59
"""
LATE = COURSE[COURSE.index("late:") : COURSE.index("\nassignments")]
EXERCISE = """\
title: Sample
library: numpy
functions:
  Net:
    points: 1.5
    hints: ["Look, then think."]
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "file.yaml").write_text(text, encoding=encoding)
        return read_yaml(tmp_path / "file.yaml", CourseSpec if "week1" in text else ExerciseSpec)

    return read


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (COURSE, "title: Sample", "TITLE: Sample"),
        (COURSE, "timezone: America/New_York", "Time zone: america/new york"),
        (COURSE, "percent_per_day: 7.5", "Percent-per-day: 7,5 %"),
        (COURSE, "cutoff_days: 3", "cut-off days: 3 days"),
        (COURSE, "15", "15 min"),
        (COURSE, "[first, second]", "first, second"),
        (COURSE, "late:", "limits:\nlate:"),
        (EXERCISE, "numpy", "NumPy"),
        (EXERCISE, "points: 1.5", "Points: 1,5"),
        (EXERCISE, '["Look, then think."]', "Look, then think."),
    ],
)
def test_the_same_however_it_is_typed(read, text, old, new):
    assert read(text.replace(old, new)) == read(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(read, encoding):
    assert read(COURSE.replace("\n", "\r\n"), encoding) == read(COURSE)


@pytest.mark.parametrize(
    "due",
    [
        "2026-03-27",
        "2026-3-27 24:00",
        "2026/03/27 11:59 pm",
        "27.03.26",
        "27/03/2026 23:59",
        "Fri 3/27/2026 11:59PM",
        "March 27th, 2026",
        "Freitag, 27. März 2026, 23:59 Uhr",
    ],
)
def test_spellings_of_a_deadline(read, due):
    spec = read(COURSE.replace("2026-03-27 23:59", due))
    assert spec.assignments["week1"].due == datetime(2026, 3, 27, 23, 59)


@pytest.mark.parametrize(
    ("zone", "short", "utc"),
    [
        ("America/New_York", "ET", "2026-04-12 03:59Z"),
        ("UTC", "(PT)", "2026-04-12 06:59Z"),
        ("America/New_York", "EST", "2026-04-12 04:59Z"),
        ("Asia/Kolkata", "IST", "2026-04-11 18:29Z"),
        ("Europe/Dublin", "IST", "2026-04-11 22:59Z"),
        ("Asia/Shanghai", "CST", "2026-04-11 15:59Z"),
        ("Europe/Dublin", "Asia/Kolkata", "2026-04-11 18:29Z"),
        ("Europe/Berlin", "+00:00", "2026-04-11 23:59Z"),
    ],
)
def test_a_zones_abbreviation_means_what_it_does_in_the_course(read, zone, short, utc):
    due = (
        read(COURSE.replace("2026-03-27 23:59", f"2026-04-11 23:59 {short}"))
        .assignments["week1"]
        .due
    )
    assert in_zone(due, ZoneInfo(zone)) == datetime.fromisoformat(utc)


@pytest.mark.parametrize("text", ["!= 0", "!=0", "!important"])
def test_text_may_start_with_an_exclamation_mark(tmp_path, text):
    (tmp_path / "a.yaml").write_text(f"by: {text}\n")
    assert read_yaml(tmp_path / "a.yaml", dict[str, str]) == {"by": text}


def test_a_time_may_name_its_zone(read):
    spec = read(COURSE.replace("2026-03-27 23:59", "2026-03-27 23:59:00.5 America/Los_Angeles"))
    assert spec.assignments["week1"].due == datetime.fromisoformat("2026-03-28 06:59:00.5Z")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("due: 2026-03-27 23:59", "Due: 03/04/2026", "line 11.*2026-04-03 or 2026-03-04"),
        ("2026-03-27 23:59", "2026-03-08 02:30", "line 11.*does not exist"),
        ("2026-03-27 23:59", "2026-11-01 01:30", "line 11.*comes twice"),
        ("2026-03-27 23:59", "27 March 2026, midnight", "start or the end"),
        ("2026-03-27 23:59", "1774655940", "not a date"),
        ("2026-03-27 23:59", "46108", "not a date"),
        ("America/New_York", "Eastern", "line 2.*named time zone"),
        ("15", "1,440", "line 4.*1440 or 1.440"),
        ("15", "2 hours", "line 4.*not a number"),
        ("7.5", "110%", "line 5.*100"),
        ("title: Sample", "title: Sample\nTitle: Other", "given twice"),
        ("cutoff_days: 3", "cutof_days:", "line 6.*Did you mean `cutoff_days`"),
        (LATE, "late: {percent_per_day: 2,5}", "line 3.*quote any comma"),
        (LATE, "late: {percent_per_day:10}", "line 3.*a space after each colon"),
        (LATE, "late: {percent_per_day 10}", "line 3.*no value"),
        ("cutoff_days", "Cutof_days", "line 6.*Did you mean `cutoff_days`"),
    ],
)
def test_a_doubtful_value_names_its_line(read, old, new, message):
    with pytest.raises(UserError, match=message):
        read(COURSE.replace(old, new))
