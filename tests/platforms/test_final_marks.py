"""Written marks, overrides and the formgrader, on a class in nbgrader's `submitted` layout."""

import json
import os
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from tests import toy
from tests.platforms.term import (
    ANSWERED,
    FOUR,
    TWO,
    Term,
    make_course,
    make_zip,
    read_csv,
    write_csv,
)

FILES = {
    "submitted/s1/week1/powers.py": ANSWERED,
    "submitted/s1/week1/timestamp.txt": "2026-03-28 22:59:30.000000 UTC",
    "submitted/s2/week1/powers.py": TWO + 'powers_written = "No idea."',
    "submitted/s2/week1/timestamp.txt": "2026-03-29 12:00:00.000000 UTC",
    "submitted/s3/week1/powers.py": FOUR,
}
HEADER = "student,item,mark,reason\n"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return Term.graded(tmp_path_factory.mktemp("marks"), FILES)


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path)


def finals(term, *options):
    term.export("csv", *options)
    return term.finals()


def test_a_question_counts_once_it_has_a_mark(term):
    assert finals(term) == {"s1": "5", "s2": "1.8", "s3": "4"}
    assert term.finals("out_of")["s1"] == "5"
    assert term.noted(notices.LEFT_OUT) == ["powers_written"]
    assert term.noted(notices.UNMARKED_LEFT_OUT) == ["s1", "s2"]
    assert term.noted(notices.TIME_UNKNOWN) == ["s3"]
    term.marks("Student;Powers written\nS2;1,5")
    assert finals(term) == {"s1": "5", "s2": "3.15", "s3": "4"}
    assert term.finals("out_of")["s1"] == "7"
    assert term.noted(notices.UNMARKED) == ["s1: powers_written"]
    assert "not yet marked" in term.finals("make_up")["s1"]


def test_course_yaml_can_decide_whether_they_count(term):
    toy.edit(term.course / "course.yaml", "late:", "count_written: yes\nlate:")
    assert finals(term)["s1"] == "5" and term.finals("out_of")["s1"] == "7"
    toy.edit(term.course / "course.yaml", "[powers],", "[powers], count_written: no,")
    term.marks(HEADER + "s1,powers_written,2,")
    assert finals(term)["s1"] == term.finals("out_of")["s1"] == "5"
    assert term.noted(notices.WRITTEN_OFF) and not term.noted(notices.UNMARKED)


def test_the_sheet_of_answers_survives_a_regrade(term):
    term.export("written")
    path = term.course / "marks/week1/written.csv"
    header, first, second = read_csv(path)
    assert first[:6] == ["s1", "powers_written", "", "2", "", "'=Because, it triples."]
    first[2], second[2], second[4] = "2", "0,5", "Say why."
    saved = write_csv(path, [header, first, second], "cp1252", delimiter=";").read_bytes()
    assert "already in a sheet" in term.export("written")
    again = {"submitted/s2/week1/powers.py": ANSWERED, "submitted/s3/week1/powers.py": ANSWERED}
    make_zip(term.root / "download.zip", FILES | again)
    term.grade()
    assert finals(term) == {"s1": "7", "s2": "4.95", "s3": "5"}
    assert "Say why." in term.finals("make_up")["s2"]
    assert term.noted(notices.ANSWER_CHANGED) == ["s2: powers_written"]
    term.export("written")
    assert [row[0] for row in read_csv(path.with_name("written-2.csv"))] == ["student", "s2", "s3"]
    assert path.read_bytes() == saved
    toy.edit(path.with_name("written-2.csv"), "s2,powers_written,,", "s2,powers_written,2,")
    assert finals(term)["s2"] == "6.3"
    assert not term.noted(notices.ANSWER_CHANGED) and "Say why." not in term.finals("make_up")["s2"]


@pytest.mark.parametrize(
    ("rows", "mark"),
    [
        ("s2,count,2", "3.6"),
        ("s2,COUNT,2/3", "3.6"),
        ("s2,pick,0", "0.9"),
        ("s2,powers,80%", "3.6"),
        ("s2,count,3,Why\ns2,powers,1", "0.9"),
        ("s2,total,5", "4.5"),
        ("s2,final,60 %", "3"),
        ("s2,final,0", "0"),
        ("s2,late,0", "2"),
        ("s2,late,50%", "1"),
        ("s2,extra,1", "2.7"),
        ("s2,extra,-9", "0"),
    ],
)
def test_overrides(term, rows, mark):
    term.marks(f"{HEADER}{rows},On appeal")
    assert finals(term) == {"s1": "5", "s2": mark, "s3": "4"}
    assert "On appeal" in term.finals("make_up")["s2"]
    parts = [float(term.finals(c)["s2"]) for c in ("automatic", "adjustment", "late_penalty")]
    assert parts[0] + parts[1] - parts[2] == pytest.approx(float(mark))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("s1,count,2,", "line 2: an override needs a reason"),
        ("s1,powers,2,", "`powers_written` for its written"),
        ("s1,cuont,2,Why", "did you mean `count`"),
        ("s1,,2,Why", "no item"),
        ("s1,powers_written,3,", "more than the 2"),
        ("s1,powers_written,-1,", "below 0"),
        ("s1,powers_written,N/A,", "`N/A` is not a number"),
        ("s1,powers_written,1/10,", "points alone"),
        ("s1,powers_written,1,5,Why", "decimal comma"),
        ('s1,powers_written,1,"Why\ns2,powers_written,1,', "line 2: a quote"),
        (",powers_written,1,", "no student"),
        ("s1,viva,11,", "more than the 10 of `viva`"),
    ],
)
def test_a_bad_row_names_its_cause(term, rows, message):
    term.marks(HEADER + rows)
    with pytest.raises(UserError, match=message):
        term.export("csv")


def test_marks_left_in_a_workbook_are_not_passed_over(term):
    term.marks("PK", "written.xlsx")
    with pytest.raises(UserError, match="Save it as CSV"):
        term.export("csv")


def test_only_a_whole_override_settles_a_withheld_mark(term):
    path = term.run / "students/s1/result.json"
    result = json.loads(path.read_text())
    result["score"] = result["exercises"][0]["score"] = None
    path.write_text(json.dumps(result))
    term.marks(HEADER + "s1,powers_written,2,\ns1,extra,1,Why")
    term.export("csv", code=1)
    assert (term.finals()["s1"], term.finals("status")["s1"]) == ("", "withheld")
    term.marks(HEADER + "s1,powers,4,Marked by reading")
    assert finals(term)["s1"] == "4"


def test_a_mark_for_a_function_never_replaces_the_exercise_of_its_name(tmp_path):
    term = Term(tmp_path)
    make_course(term.course)
    for folder in ("exercises", "solutions"):
        (term.course / folder / "powers").rename(term.course / folder / "count")
    toy.edit(term.course / "course.yaml", "[powers]", "[count]")
    make_zip(tmp_path / "download.zip", {"s1.py": TWO, "s2.py": TWO})
    term.grade()
    path = term.run / "students/s1/result.json"
    result = json.loads(path.read_text())
    result["exercises"][0] |= {"score": None, "parts": []}
    path.write_text(json.dumps(result | {"score": None}))
    term.marks(HEADER + "s1,count,1,Why\ns2,count,1,Why")
    term.export("csv", code=1)
    assert term.finals() == {"s1": "", "s2": "3"}
    term.marks(HEADER + "s1,count,1,Why\ns1,pick,1,Why\ns1,ratio,0,Why")
    assert finals(term)["s1"] == "2" and not term.noted(notices.NO_SUCH_PART)


def test_new_work_is_late_by_its_own_timestamp_after_an_export_to_canvas(term):
    rows = [["Student", "ID", "SIS Login ID", "Section", "Powers (7)"]]
    rows += [["Points Possible", "", "", "", "5"], ["Sample, One", "11", "s1", "A", ""]]
    gradebook = write_csv(term.root / "Grades.csv", rows)
    term.export("canvas", "--gradebook", gradebook)
    again = {
        "submitted/s1/week1/powers.py": FOUR,
        "submitted/s1/week1/timestamp.txt": "2026-03-30 12:00:00.000000 UTC",
    }
    make_zip(term.root / "download.zip", FILES | again)
    term.grade()
    assert finals(term)["11"] == "3.2"


def test_a_roster(term):
    rows = [
        ["Last name", "First name", "Username"],
        ["One", "Sample", "S1"],
        ["Two", "+Sample", "s2"],
    ]
    rows += [["Oral", "Sample", "s4"], ["Absent", "Sample", "s5"], ["Absent", "Sample", "s5"]]
    term.marks(HEADER + "s4,final,3,Oral exam\ns9,final,1,Who")
    roster = write_csv(term.root / "roster.csv", rows)
    assert finals(term, "--roster", roster) == {
        "S1": "5",
        "s2": "1.8",
        "s4": "3",
        "s5": "",
        "s3": "4",
    }
    assert term.finals("name")["s2"] == "'+Sample Two"
    assert term.noted(notices.UNMATCHED) == ["s3"]
    assert (
        term.noted(notices.NOT_SUBMITTED) == term.noted(notices.REPEATED) == ["Sample Absent (s5)"]
    )
    assert "`s9`" in term.noted(notices.UNKNOWN_STUDENT)[0]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["notes.txt", "final-marks.csv", "Notes.TXT"])
def test_a_file_of_the_instructors_own_stops_the_export(term, name):
    toy.write_files(term.out, {name: "id,final\nAsk s2 about Tuesday"})
    with pytest.raises(UserError, match=f"holds {name}.*Nothing was changed"):
        term.export("csv")
    assert files_in(term.out) == {name: b"id,final\nAsk s2 about Tuesday"}


def test_an_export_replaces_its_own_files_unless_they_were_edited(term):
    term.export("csv")
    term.marks(HEADER + "s1,final,1,Why")
    assert finals(term)["s1"] == "1"
    (term.out / "notes.txt").write_text("Looked at all of them.")
    term.marks(HEADER + "s1,final,2,Why")
    before = files_in(term.out)
    with pytest.raises(UserError, match=r"holds notes\.txt"):
        term.export("csv")
    assert files_in(term.out) == before


def test_an_export_from_before_the_ledger_is_replaced_and_kept(term):
    term.export("csv")
    (term.out / ".exported").unlink()
    (term.out / "notes.txt").write_text("Looked at all of them.")
    before = files_in(term.out)
    term.marks(HEADER + "s1,final,1,Why")
    assert "earlier-notes.txt" in term.export("csv")
    assert term.finals()["s1"] == "1"
    assert {name: files_in(term.out)[f"earlier-{name}"] for name in before} == before


def test_an_unfinished_run_is_not_exported(term):
    toy.edit(term.run / "run.json", '"finished": true', '"finished": false')
    with pytest.raises(UserError, match="cut short"):
        term.export("csv")


@pytest.mark.filterwarnings("ignore:Object of type")  # from nbgrader's add_submission
def test_the_formgrader(term, monkeypatch):
    # nbgrader runs `alembic` to make a gradebook.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    api = pytest.importorskip("nbgrader.api")
    path, where = term.root / "gradebook.db", ("week1", "week1")
    (term.root / "nbgrader_config.py").touch()
    with api.Gradebook(f"sqlite:///{path}", "synthetic") as book:
        book.add_assignment("week1", duedate="2026-03-28 22:59:00 UTC")
        book.add_notebook(*where)
        book.add_grade_cell("count", *where, max_score=3, cell_type="code")
        book.add_grade_cell("powers_written", *where, max_score=2, cell_type="markdown")
        book.add_solution_cell("powers_written", *where)
        for student in ("s1", "s2", "s3"):
            book.add_student(student, email=f"mail-{student}@example.org")
            book.add_submission("week1", student, timestamp="2026-03-29 12:00:00 UTC")
            book.find_grade("count", *where, student).auto_score = 1
        book.find_grade("powers_written", *where, "s1").manual_score = 1.5
        book.find_comment("powers_written", *where, "s1").manual_comment = "Nearly."
        book.find_grade("count", *where, "s1").extra_credit = 0.25
        book.find_grade("count", *where, "s2").manual_score = 2
        book.find_submission("week1", "s2").extension = timedelta(days=1)
        book.db.commit()
    before = path.read_bytes()
    assert finals(term) == {"s1": "6.75", "s2": "4", "s3": "3.6"}
    assert "Nearly." in term.finals("make_up")["s1"]
    assert term.noted(notices.UNMARKED) == ["s2: powers_written"]
    assert path.read_bytes() == before

    (term.course / "extensions.csv").write_text("email,days\nmail-s3@example.org,1")
    assert finals(term)["s3"] == "4"
    roster = write_csv(term.root / "roster.csv", [["Email"], ["mail-s1@example.org"]])
    assert finals(term, "--roster", roster)["mail-s1@example.org"] == "6.75"

    path = path.rename(term.root / "elsewhere.db")
    toy.edit(term.course / "course.yaml", "late:", "gradebook: ../elsewhere.db\nlate:")
    term.marks(HEADER + "s1,powers_written,1,")
    assert finals(term)["mail-s1@example.org"] == "6.25" and term.noted(notices.TWO_MARKS)
    with api.Gradebook(f"sqlite:///{path}", "synthetic") as book:
        book.find_grade("count", *where, "s2").manual_score = 0
        book.find_grade("count", *where, "s2").extra_credit = 1
        book.db.commit()
    again = {
        "submitted/s2/week1/powers.py": ANSWERED,
        "submitted/s2/week1/timestamp.txt": "2026-03-29 13:00:00.000000 UTC",
    }
    make_zip(term.root / "download.zip", FILES | again)
    term.grade()
    assert finals(term)["s2"] == "6"  # the old score lowers nothing, and the extra credit stays
    path.write_text("Not a database, though long enough to be taken for one. " * 5)
    with pytest.raises(UserError, match="cannot be read as nbgrader's gradebook"):
        term.export("csv")
