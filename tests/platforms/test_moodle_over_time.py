"""Moodle's worksheet shows today's groups and times, which may not be those of the graded zip."""

import csv
import os
from datetime import UTC, datetime

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.platforms.moodle import earlier_sheets, export
from tests import toy
from tests.platforms.term import FULL, TWO, Term, make_zip, unzipped
from tests.platforms.test_moodle import (
    GRADE,
    NAMES,
    STATUS,
    SUBMITTED,
    fill,
    grades,
    sheet,
    spelt,
)

ON_TIME, LATE = spelt("en", 28, 12, 0), spelt("en", 29, 12, 0)
TEAMS = {"Team 1_7_assignsubmission_file/powers.py": FULL}
TEAMS["Team 2_8_assignsubmission_file/powers.py"] = TWO
ALONE = {f"{NAMES[n]}_{n}_assignsubmission_file/powers.py": FULL for n in (103, 104)}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return [Term.graded(tmp_path_factory.mktemp("moodle"), files) for files in (TEAMS, ALONE)]


@pytest.fixture
def teams(graded, tmp_path):
    return graded[0].copy(tmp_path / "teams")


@pytest.fixture
def alone(graded, tmp_path):
    return graded[1].copy(tmp_path / "alone")


def team_sheet(groups="11223", first_id=101):
    """Team 1 is on time, Team 2 is a day late, and Team 3 has no work."""
    header, *rows = sheet()
    for at, (row, group) in enumerate(zip(rows, groups, strict=True)):
        row[0], row[SUBMITTED] = (
            f"Participant {first_id + at}",
            {"1": ON_TIME, "2": LATE}.get(group, "-"),
        )
        row[STATUS] = "No submission" if group == "3" else row[STATUS]
        row.insert(GRADE, f"Team {group}")
    return [[*header[:GRADE], "Group", *header[GRADE:]], *rows]


def own_sheet(*times):
    header, *rows = sheet()
    for row, time in zip(rows[2:4], times, strict=True):
        row[SUBMITTED] = time
    return [header, *rows[2:4]]


def team_grades(term, rows, *options):
    return [*grades(fill(term, rows, *options), GRADE + 1).values()]


def term_rows(term, *others, code=0):
    term.export("term", *others, code=code)
    with (term.out / "term.csv").open(encoding="utf-8-sig") as stream:
        return {row["name"]: row for row in csv.DictReader(stream)}


@pytest.mark.parametrize("groups", ["12123", "13221", "22113"])
def test_new_groups_do_not_take_over_each_others_marks(teams, groups):
    first = team_grades(teams, team_sheet())
    assert first == ["100.00", "100.00", "36.00", "36.00", ""]
    with pytest.raises(UserError, match=r"Participant 102\) from Team 1 to Team [23].*--teams old"):
        fill(teams, team_sheet(groups))
    for _ in range(2):
        assert team_grades(teams, team_sheet(groups), "--teams", "old") == first
    assert any("102" in item for item in teams.noted(earlier_sheets.KEPT_TEAM))
    assert "Team 1" in teams.noted(export.NEW_MEMBER)
    assert not any("_7_" in name for name in unzipped(teams.out / "feedback.zip"))


def test_someone_who_joins_a_group_later_gets_its_mark_only_if_asked(teams):
    rows = team_sheet()
    rows[5][GRADE] = ""
    first = team_grades(teams, rows)
    with pytest.raises(UserError, match="from none to Team 1"):
        fill(teams, team_sheet("11221"))
    for _ in range(2):
        assert team_grades(teams, team_sheet("11221"), "--teams", "old") == first
    assert team_grades(teams, team_sheet("11221"), "--teams", "new")[4] == "100.00"


def test_a_member_who_moves_keeps_the_deadline_of_their_old_group(teams):
    def with_dates(groups, later_groups):
        header, *rows = team_sheet(groups)
        for row, group in zip(rows, groups, strict=True):
            row.insert(GRADE, spelt("en", 30 if group in later_groups else 28, 23, 59))
        return [[*header[:GRADE], "Due date", *header[GRADE:]], *rows]

    fill(teams, with_dates("11223", "2"))
    kept = fill(teams, with_dates("12123", "2"), "--teams", "old")
    assert [row[GRADE + 2] for row in kept[1:]] == ["100.00", "100.00", "40.00", "40.00"]
    fill(teams, with_dates("11223", ""), "--teams", "new")
    for later, grade in (("1", "36.00"), ("123", "40.00")):  # the new group's date, or everyone's
        filled = fill(teams, with_dates("11123", later), "--teams", "old")
        assert [row[GRADE + 2] for row in filled[3:]] == [grade, grade]


def test_an_extension_counts_for_a_member_whose_new_group_has_no_work(teams):
    fill(teams, team_sheet())
    rows = team_sheet("11323")
    rows[3][STATUS] += f" - Extension granted until: {spelt('en', 30, 12, 0)}"
    assert team_grades(teams, rows, "--teams", "old")[2:4] == ["40.00", "36.00"]


def test_a_team_that_resubmits_and_then_moves_keeps_its_time(teams):
    first = team_grades(teams, team_sheet())
    make_zip(teams.root / "download.zip", {name: f"{TEAMS[name]}# again" for name in TEAMS})
    teams.grade()
    assert team_grades(teams, team_sheet("22113"), "--teams", "old") == first


def test_a_new_attempt_does_not_bring_back_the_old_one(alone):
    rows = own_sheet(ON_TIME, ON_TIME)
    fill(alone, rows)
    rows[1][STATUS] = "Reopened"
    fill(alone, rows)
    for _ in range(2):
        assert grades(fill(alone, own_sheet(LATE, ON_TIME)))[103] == ""


def test_a_folder_that_is_overwritten_in_place_is_a_fresh_download(alone):
    def grade_folder():
        folder = toy.write_files(alone.root / "unpacked", ALONE)
        arguments = folder, "--out", alone.run, "--course", alone.course, "--jobs", 1
        assert toy.autograder("grade", "week1", *arguments).returncode == 0

    grade_folder()
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    assert grades(fill(alone, own_sheet(LATE, ON_TIME)))[103] == ""
    grade_folder()
    assert grades(fill(alone, own_sheet(LATE, ON_TIME)))[103] == "90.00"


def test_a_wrong_group_can_be_corrected_for_good(teams):
    fill(teams, team_sheet())
    corrected = ["100.00", "36.00", "36.00", "36.00", ""]
    assert team_grades(teams, team_sheet("12223"), "--teams", "new") == corrected
    assert team_grades(teams, team_sheet("12223")) == corrected


def test_a_teams_mark_stays_with_its_work_when_teams_are_renamed(teams):
    fill(teams, team_sheet())
    arguments = teams.run, "Team 2", "final", "1", "--reason", "Appeal", "--course", teams.course
    assert toy.autograder("marks", "set", *arguments).returncode == 0
    swapped = {name.replace(name[:6], f"Team {3 - int(name[5])}"): TEAMS[name] for name in TEAMS}
    make_zip(teams.root / "download.zip", swapped)
    teams.grade()
    assert team_grades(teams, team_sheet("22113")) == ["90.00", "90.00", "20.00", "20.00", ""]


def test_another_assignments_sheet_of_teams_is_refused(teams):
    fill(teams, team_sheet())
    with pytest.raises(UserError, match="ids of another assignment"):
        fill(teams, team_sheet("12123", first_id=201))
    assert len(fill(teams, team_sheet("12123", first_id=201), "--trust-ids")) == 5


def test_last_weeks_sheet_is_refused_at_the_first_export_too(teams):
    fill(teams, team_sheet())
    teams.run.rename(teams.root / "last-week")
    arguments = teams.root / "download.zip", "--out", teams.run, "--course", teams.course
    assert toy.autograder("grade", "week2", *arguments, "--jobs", 1).returncode == 0
    with pytest.raises(UserError, match="ids of `week1`"):
        fill(teams, team_sheet())
    assert len(fill(teams, team_sheet(first_id=201))) == 5


def test_a_teammate_who_is_not_on_the_sheet_reads_no_private_reason(teams):
    teams.marks("student,item,mark,reason\ns103@example.org,late,0,Private matter")
    assert "Private matter" in fill(teams, team_sheet()[:4])[3][-1]
    pages = unzipped(teams.out / "feedback.zip")
    assert len(pages) == 2 and not any("Private matter" in page for page in pages.values())
    assert not any("set by a marker" in page for page in pages.values())


def test_a_resubmissions_penalty_does_not_fall_on_the_earlier_work(alone):
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    for regrade in (False, True):
        if regrade:
            alone.grade()  # the old zip still lacks the new work
        assert [row[0][-3:] for row in fill(alone, own_sheet(LATE, ON_TIME))[1:]] == ["104"]
        assert "grade a fresh zip" in alone.noted(notices.IN_DOUBT)[0]
    assert term_rows(alone, code=1)[NAMES[103]]["total"] == ""
    make_zip(alone.root / "download.zip", ALONE)
    alone.grade()
    assert grades(fill(alone, own_sheet(LATE, ON_TIME)))[103] == "90.00"


def test_a_newer_zip_from_before_the_resubmission_does_not_release_the_mark(alone):
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    saved = datetime(2026, 3, 29, 1, tzinfo=UTC).timestamp()
    os.utime(alone.root / "download.zip", (saved, saved))
    alone.grade()
    assert grades(fill(alone, own_sheet(LATE, ON_TIME)))[103] == ""


def test_two_resubmissions_are_not_taken_for_another_zone(alone):
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    assert len(fill(alone, own_sheet(LATE, spelt("en", 29, 9, 0)))) == 1


def test_a_fresh_sheet_settles_work_that_was_first_exported_with_an_old_one(alone):
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    make_zip(alone.root / "download.zip", ALONE | {next(iter(ALONE)): FULL + "# again"})
    alone.grade()
    for _ in range(2):
        fill(alone, own_sheet(ON_TIME, ON_TIME))
    assert grades(fill(alone, own_sheet(LATE, ON_TIME)))[103] == "90.00"


def test_old_teams_are_kept_when_every_group_has_a_new_name(teams):
    first, rows = team_grades(teams, team_sheet()), team_sheet("12123")
    for row in rows[1:]:
        row[GRADE] = row[GRADE].replace("Team", "Project")
    assert team_grades(teams, rows, "--teams", "old") == first


def test_a_members_own_copy_of_another_teams_work_does_not_count(tmp_path):
    def files(*teams):
        named = zip(teams, (101, 103), strict=True)
        names = (f"Team {t}-{NAMES[n]}_{n}_assignsubmission_file_/powers.py" for t, n in named)
        return {name: FULL if name[5] == "1" else TWO for name in names}

    term = Term.graded(tmp_path, files(1, 2))
    fill(term, team_sheet("13233"))
    make_zip(term.root / "download.zip", files(2, 1))
    term.grade()
    with pytest.raises(UserError, match="--teams old"):
        fill(term, team_sheet("23133"))
    assert len(fill(term, team_sheet("23133"), "--teams", "old")) == 1
    make_zip(term.root / "download.zip", files(1, 2))
    term.grade()
    kept = team_grades(term, team_sheet("23133"), "--teams", "old")
    assert kept == ["100.00", "", "36.00", "", ""]


def test_a_sheet_in_another_zone_is_not_taken_for_resubmissions(alone):
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    assert len(fill(alone, own_sheet(ON_TIME, ON_TIME), "--timezone", "UTC")) == 3


def test_the_term_waits_for_the_time_of_a_resubmission(alone):
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    make_zip(alone.root / "download.zip", ALONE | {next(iter(ALONE)): FULL + "# again"})
    alone.grade()
    assert [row["total"] for row in term_rows(alone, code=1).values()] == ["", "100"]
    fill(alone, own_sheet(LATE, ON_TIME))
    assert [row["total"] for row in term_rows(alone).values()] == ["90", "100"]


def test_a_reopened_attempt_is_no_zero_in_the_term(alone):
    rows = own_sheet(ON_TIME, ON_TIME)
    rows[1][STATUS] = "Reopened"
    fill(alone, rows)
    row = term_rows(alone, code=1)[NAMES[103]]
    assert (row["total"], row["missing"]) == ("", "")


def test_teams_that_were_never_exported_cost_their_members_no_zero(alone, teams):
    fill(alone, own_sheet(ON_TIME, ON_TIME))
    other = alone.root / "teams"
    arguments = teams.root / "download.zip", "--out", other, "--course", alone.course
    assert toy.autograder("grade", "week2", *arguments, "--jobs", 1).returncode == 0
    assert {row["total"] for row in term_rows(alone, other, code=1).values()} == {""}


def test_a_department_does_not_join_two_people(alone):
    header, *rows = sheet()
    header.insert(STATUS, "Department")
    for row in rows:
        row.insert(STATUS, "Exchange" if row[0][-3:] in ("103", "105") else "")
    fill(alone, [header, *rows[2:4]])
    fill(alone, [header, *rows[3:]])
    ids = [term_rows(alone)[NAMES[number]]["id"] for number in (103, 105)]
    assert ids == ["s103@example.org", "s105@example.org"]
