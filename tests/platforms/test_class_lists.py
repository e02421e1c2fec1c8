"""What one list of the class says holds in every other export."""

import json

import pytest

from autograder.course.errors import UserError
from tests import toy
from tests.platforms.term import FOUR, FULL, TWO, Term, make_zip, unzipped, write_csv
from tests.platforms.term_routes import autograder, rows_of

ON_TIME, LATE = "2026-03-28 12:00", "2026-03-30 12:00"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return Term.graded(tmp_path_factory.mktemp("lists"), {"s1.py": FULL, "s2.py": FOUR})


@pytest.fixture
def term(graded, tmp_path):
    term = graded.copy(tmp_path)
    toy.edit(term.run / "run.json", str(graded.course), str(term.course))
    return term


def exported(term, kind, *options):
    term.export(kind, *options)
    return list(term.finals().values())


def moodle(term, *times, word="Participant 10", team=()):
    header = ["Identifier", "Full name", "Email address", "Status", *["Group"] * len(team)]
    rows = [[*header, "Grade", "Maximum grade", "Last modified (submission)", "Feedback comments"]]
    for n, time in enumerate(times, 1):
        who = [f"{word}{n}", f"Sample {'ABC'[n - 1]}", f"s{n}@example.org"]
        rows.append([*who, "Submitted" if time else "No submission", *team, "", 5, time or "-", ""])
    sheet = write_csv(term.root / "sheet.csv", rows)
    return exported(term, "moodle", "--worksheet", sheet, "--zero-missing")


def canvas(term, *scores):
    rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Powers (7)"]]
    rows.append(["Points Possible", "", "", "", "", 5])
    for n, score in enumerate(scores, 1):
        rows.append([f"Sample {'ABC'[n - 1]}", n, f"440{n}", f"s{n}@example.org", "A", score])
    sheet = write_csv(term.root / "Grades.csv", rows)
    return exported(term, "canvas", "--gradebook", sheet, "--zero-missing")


def roster(term, **columns):
    rows = [[*columns], *([form.format(n) for form in columns.values()] for n in (1, 2, 3))]
    path = write_csv(term.root / "roster.csv", rows)
    return exported(term, "csv", "--roster", path, "--zero-missing")


def totals(term, *runs, code=0):
    autograder("export", "term", term.run, *runs, "--out", term.root / "term", code=code)
    return [row["total"] for row in rows_of(term.root / "term/term.csv")]


def test_a_mark_for_an_absentee_counts_on_every_list(term):
    roster(term, id="u{}", email="s{}@example.org")
    term.marks("student,item,mark,reason\nu3,final,4,Oral exam")
    assert exported(term, "csv") == moodle(term, ON_TIME, ON_TIME, "") == ["5", "4", "4"]
    term.marks("student,item,mark,reason\nParticipant 103,final,3,Oral exam")
    assert moodle(term, ON_TIME, ON_TIME, "", word="Teilnehmer/in10") == ["5", "4", "3"]
    assert canvas(term, "", "", "") == roster(term, email="s{}@example.org") == ["5", "4", "3"]
    assert totals(term) == ["100", "80", "60"]


def test_the_last_worksheets_times_count_on_every_list(term):
    moodle(term, LATE, LATE, "", word="Participant 20")
    expected = ["4", "4", "0"]
    assert moodle(term, LATE, ON_TIME, "") == roster(term, username="s{}") == expected
    assert canvas(term, "", "", "") == roster(term, id="440{}") == expected
    assert totals(term) == ["80", "80", "0"]


def test_an_excused_assignment_is_no_part_of_that_students_total(term):
    other = term.root / "other"
    work = toy.write_files(term.root / "two", {"s1.py": "", "s2.py": toy.answers()})
    toy.autograder("grade", "week2", work, "--out", other, "--course", term.course, "-j", 1)
    canvas(term, "", "EX", "EX")
    assert exported(term, "csv", "--zero-missing")[2] == roster(term, id="440{}")[2] == ""
    assert totals(term, other) == ["50", "100", "0"]


def test_work_that_moodle_has_and_the_zip_lacked_gets_no_zero(term):
    assert moodle(term, ON_TIME, ON_TIME, LATE) == exported(term, "csv", "--zero-missing")
    assert term.finals("status")["Participant 103"] == "in doubt"
    assert totals(term, code=1) == ["100", "80", ""]


@pytest.mark.parametrize(("item", "time"), [("total", ""), ("final", ON_TIME)])
def test_a_zero_for_handing_in_nothing_does_not_outlive_the_work(term, item, time):
    moodle(term, ON_TIME, ON_TIME, time)
    autograder("marks", "set", term.run, "s3@example.org", item, 0, "--reason", "Nothing came")
    make_zip(term.root / "download.zip", {"s1.py": FULL, "s2.py": FOUR, "s3.py": FULL})
    term.grade()
    assert "" in totals(term, code=1)
    assert moodle(term, ON_TIME, ON_TIME, ON_TIME) == ["5", "4", "5"]


def test_a_mailed_file_keeps_its_students_row_and_the_others_keep_their_place(tmp_path):
    files = {f"Sample {c}_10{n}_assignsubmission_file/p.py": TWO for n, c in ((1, "A"), (2, "B"))}
    term = Term.graded(tmp_path, files)
    (mailed := tmp_path / "mailed.py").write_text(FULL)
    options = "--out", term.run, "--course", term.course, "--student", "moodle-101"
    toy.autograder("grade", "week1", mailed, *options)
    assert moodle(term, LATE, ON_TIME) == ["4", "2"]
    info = json.loads((term.run / "run.json").read_text())
    places = [info["elsewhere"].get(f"moodle-10{n}", info["submissions"]) for n in (1, 2)]
    assert places == [str(mailed), str(tmp_path / "download.zip")]


def test_a_teams_mark_is_not_withdrawn_for_one_member(tmp_path):
    term = Term.graded(tmp_path, {"Red_7_assignsubmission_file/p.py": FULL})
    moodle(term, LATE, LATE, team=["Red"])
    autograder("marks", "set", term.run, "Red", "late", 0, "--reason", "The site was down")
    with pytest.raises(UserError, match="whole team's"):
        autograder("marks", "withdraw", term.run, "s2@example.org", "late", "--reason", "Not B")
    assert exported(term, "csv") == ["5", "5"]


def test_a_canvas_groups_page_has_no_members_private_reason(tmp_path):
    term = Term.graded(tmp_path, {"redteam_1_901_p.py": FULL, "sampleb_2_902_p.py": TWO})
    term.marks("student,item,mark,reason\n4401,late,0,In hospital\n4402,late,0,In court")
    canvas(term, "", "")
    pages = "".join(unzipped(term.out / "feedback.zip").values())
    assert "In court" in pages and "In hospital" not in pages
