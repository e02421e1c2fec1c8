"""No export passes on a mark that was made from other work, another suite or another seed."""

import re
import shutil

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from tests import toy
from tests.platforms.term import ANSWERED, FOUR, FULL, TWO, Term, make_zip, unzipped

FILES = {"s1.py": FULL, "s2.py": TWO, "s3.py": FOUR}
HEADER = "student,item,mark,reason,version\n"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return Term.graded(tmp_path_factory.mktemp("stale"), FILES)


@pytest.fixture
def term(graded, tmp_path):
    return graded.copy(tmp_path)


def finals(term):
    term.export("csv")
    return term.finals()


def hand_in(term, **changed):
    make_zip(term.root / "download.zip", FILES | {f"{k}.py": v for k, v in changed.items()})
    term.grade()


def grade(term, *options):
    arguments = [term.root / "download.zip", "--out", term.run, "--course", term.course]
    assert toy.autograder("grade", "week1", *arguments, *options).returncode == 0


@pytest.mark.parametrize(
    "rows", ["count,1", "powers,3", "total,3", "final,3", "extra,-1", "count,1,Why\ns2,total,4"]
)
def test_an_old_override_does_not_lower_a_resubmission(term, rows):
    term.marks(f"{HEADER}s2,{rows},Nearly\ns3,count,1,Copied")
    hand_in(term, s2=FULL)
    assert finals(term) == {"s1": "5", "s2": "5", "s3": "2"}
    assert term.noted(notices.SET_ASIDE)[0].startswith("s2: ")
    assert "Nearly" not in term.finals("make_up")["s2"]


def test_an_old_override_that_lowers_nothing_counts_and_is_reported(term):
    term.marks(HEADER + "s2,count,2,Nearly")
    hand_in(term, s2=TWO + "# again")
    assert finals(term)["s2"] == "4"
    assert len(term.noted(notices.FOR_EARLIER_WORK)) == 1


def test_a_marker_can_lower_the_new_work(term):
    term.marks(HEADER + "s2,count,1,Nearly")
    hand_in(term, s2=FULL)
    finals(term)
    (version,) = re.findall(r"version (v\w+)", term.noted(notices.SET_ASIDE)[0])
    term.marks(f"{HEADER}s2,count,1,Nearly,{version}")
    assert finals(term)["s2"] == "3"
    term.marks(HEADER + "s2,count,1,Nearly\ns2,count,0,Copied")
    assert finals(term)["s2"] == "2" and not term.noted(notices.SET_ASIDE)


def test_of_several_old_marks_that_for_the_latest_work_counts(term):
    term.marks(HEADER + "s2,count,1,First", "z.csv")
    hand_in(term, s2=TWO + "# again")
    term.marks(HEADER + "s2,count,3,On appeal", "a.csv")
    hand_in(term, s2=TWO + "# once more")
    assert finals(term)["s2"] == "5"


def test_a_zero_for_handing_in_nothing_does_not_meet_later_work(term):
    term.marks(HEADER + "s4,final,0,Nothing handed in\ns5,count,1,Read on paper")
    hand_in(term, s4=FULL, s5=FULL)
    assert (finals(term)["s4"], finals(term)["s5"]) == ("5", "3")
    assert term.noted(notices.SET_ASIDE)[0].startswith("s4: final")


def test_a_written_answer_that_is_removed_loses_its_mark(term):
    hand_in(term, s1=ANSWERED)
    term.marks(HEADER + "s1,powers_written,2")
    assert finals(term)["s1"] == "7"
    hand_in(term)
    assert finals(term)["s1"] == "5"
    assert term.noted(notices.ANSWER_REMOVED) == ["s1: powers_written"]


def test_part_credit_does_not_undo_a_regrade_and_a_deduction_stays(tmp_path):
    small = FULL.replace("3**n", "3**n * (n < 30)")  # this earns 1.5 of 3, and so 3.5 of 5
    given = {"s1": "count,2", "s2": "count,1.5", "s3": "powers,4", "s4": "count,1", "s5": "total,4"}
    term = Term.graded(tmp_path, {f"{id_}.py": small for id_ in (*given, "s6", "s7")})
    rows = HEADER + "".join(f"{id_},{mark},Why\n" for id_, mark in given.items())
    rows += "s7,count,3,Right after all\ns7,powers,4,One off for copying\n"
    term.marks(rows)
    assert [*finals(term).values()] == ["4", "3.5", "4", "3", "4", "3.5", "4"]
    assert not term.noted(notices.REGRADED)

    suite = term.course / "solutions/powers/test_hidden.py"
    toy.edit(suite, "def test_huge", 'import pytest\n@pytest.mark.void("unfair")\ndef test_huge')
    term.grade()
    term.marks(rows.replace("Why", "Why so") + "s6,count,2,Given after the regrade")
    assert [*finals(term).values()] == ["5", "5", "5", "3", "4", "4", "4"]
    assert [line[:2] for line in term.noted(notices.OVERTAKEN)] == ["s1", "s2", "s3"]
    assert [line[:2] for line in term.noted(notices.REGRADED)] == ["s4", "s5", "s7", "s7"]
    assert "Why" not in term.finals("make_up")["s1"]
    assert (term.out / "hand-marks.csv").read_text().count("set aside") == 3

    assert "count 2: set aside" in toy.autograder("marks", "show", term.run, "s1").stdout
    again = ["marks", "set", term.run, "s1", "count", 2, "--reason", "Why", "--marker", "m"]
    assert toy.autograder(*again).returncode == 0
    assert finals(term)["s1"] == "4"


def test_grading_one_student_does_not_finish_a_class_that_was_cut_short(term):
    toy.edit(term.run / "run.json", '"finished": true', '"finished": false')
    grade(term, "--student", "s1")
    with pytest.raises(UserError, match="cut short"):
        term.export("csv")
    grade(term)
    assert finals(term)["s1"] == "5"


def test_an_override_holds_through_a_regrade_and_for_work_that_is_handed_in_anew(term):
    term.marks(HEADER + "s1,count,1,Copied\ns2,nonsense,1,A slip that is put right later")
    hand_in(term, s1=FOUR)
    term.marks(HEADER + "s1,count,1,Copied")
    assert finals(term)["s1"] == "4"
    hand_in(term)
    assert finals(term)["s1"] == "3"
    grade(term, "--seed", "another")
    assert finals(term)["s1"] == "3"


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("solutions/powers/test_hidden.py", "(4, 20)", "(5, 20)", "the suite of `powers`"),
        ("solutions/seed.txt", "toy", "new", "the seed"),
    ],
)
def test_an_export_names_who_needs_a_regrade(term, file, old, new, words):
    toy.edit(term.course / file, old, new)
    grade(term, "--student", "s2")
    with pytest.raises(UserError, match=f"For s1(,| and) s3: {words}"):
        term.export("csv")
    assert not term.out.exists()
    grade(term)
    assert finals(term) == {"s1": "5", "s2": "2", "s3": "4"}


def test_one_student_on_a_seed_of_their_own_is_refused(term):
    grade(term, "--student", "s2", "--seed", "another")
    with pytest.raises(UserError, match="the seed"):
        term.export("csv")


def test_a_course_without_solutions_still_exports_and_says_so(term):
    shutil.rmtree(term.course / "solutions")
    assert finals(term)["s1"] == "5" and term.noted(notices.NOT_COMPARED)


@pytest.mark.parametrize("item", ["final", "total"])
def test_a_mark_above_the_maximum_is_refused_with_its_line(term, item):
    term.marks(f"{HEADER}s1,{item},80,On appeal")
    with pytest.raises(UserError, match="line 2: 80 is more than the 5"):
        term.export("csv")


@pytest.mark.parametrize("name", ["Week1/a.csv", "week 1/a.CSV", "Powers/a.csv", "WEEK1.tsv"])
def test_the_assignments_marks_are_read_however_its_name_is_spelt(term, name):
    toy.write_files(term.course / "marks", {name: HEADER + "s2,count,2,Nearly"})
    assert finals(term)["s2"] == "4" and not term.noted(notices.UNREAD)


def test_files_that_are_not_read_are_named(term):
    unread = ["week1/a.txt", "week1/old/a.csv", "written.csv", "wek1/a.xlsx"]
    files = dict.fromkeys([*unread, "week2/a.csv", "week1/.DS_Store"], HEADER + "s2,count,2,Why")
    toy.write_files(term.course / "marks", files)
    assert finals(term)["s2"] == "2"
    assert {path.partition("/marks/")[2] for path in term.noted(notices.UNREAD)} == {*unread}


def test_a_deadline_without_a_zone_is_pointed_out(term):
    finals(term)
    assert not term.noted(notices.NO_ZONE)
    toy.edit(term.course / "course.yaml", "timezone: Europe/Berlin\n", "")
    finals(term)
    assert term.noted(notices.NO_ZONE)


def test_each_students_page_has_their_final_mark(term):
    term.marks(HEADER + "s2,count,2,Right but for a <b>misprint")
    finals(term)
    pages = unzipped(term.out / "feedback.zip")
    assert pages.keys() == {"s1.html", "s2.html", "s3.html"}
    assert "Final mark: 4 of 5" in pages["s2.html"] and "a &lt;b&gt;misprint" in pages["s2.html"]
    assert "misprint" not in pages["s1.html"] and "before any marks" not in pages["s2.html"]


def test_collecting_other_files_makes_no_resubmission(tmp_path):
    files = {"s1/answers.py": FULL, "s1/notes.dat": "1", "s2/answers.py": FULL, "s2/notes.dat": "1"}
    files["s3/answers.py"] = FULL
    term = Term.graded(tmp_path, files)
    term.marks(HEADER + "s1,count,0,Copied\ns2,count,0,Copied\ns3,count,0,No notes")
    settings = term.course / "exercises/powers/exercise.yaml"
    toy.edit(settings, "functions:", "collects: [notes.dat]\nfunctions:")
    files["s3/notes.dat"] = "1"  # handed in again, just as the course begins to collect it
    make_zip(term.root / "download.zip", files)
    term.grade()
    assert finals(term) == {"s1": "2", "s2": "2", "s3": "5"}
    make_zip(term.root / "download.zip", files | {"s2/notes.dat": "2"})
    term.grade()
    assert finals(term) == {"s1": "2", "s2": "5", "s3": "5"}
    toy.edit(settings, "collects: [notes.dat]\n", "")
    term.grade()
    assert finals(term) == {"s1": "2", "s2": "5", "s3": "5"}


def test_a_mark_for_an_item_that_is_gone_is_shown_nowhere_as_counting(term):
    row = "s1,old_name,1,Copied,v123456,marker-a,2026-04-01T10:00"
    term.marks(f"{HEADER.strip()},marker,when\n{row}")
    assert finals(term)["s1"] == "5" and term.noted(notices.NO_SUCH_PART) == ["s1: old_name"]
    assert "not used" in (term.out / "hand-marks.csv").read_text()
    assert "Copied" not in unzipped(term.out / "feedback.zip")["s1.html"]


def test_a_time_that_was_entered_for_earlier_work_is_listed(term):
    term.marks("student,submitted\ns1,2026-03-28 10:00\ns2,2026-03-28 10:00")
    hand_in(term, s2=FULL)
    finals(term)
    assert [item[:2] for item in term.noted(notices.OLD_ROW)] == ["s2"]
    term.marks("student,submitted\ns1,2026-03-28 10:00\ns2,2026-03-29 10:00")
    assert finals(term)["s2"] == "4.5" and not term.noted(notices.OLD_ROW)


def test_code_that_is_indented_anew_is_another_answer(term):
    def answered(**codes):
        hand_in(term, **{s: f"{FULL}powers_written = {code!r}" for s, code in codes.items()})

    toy.edit(term.course / "exercises/powers/exercise.yaml", "Why}", "Why, answer: code}")
    answered(s1="if a:\n    f()\n    g()", s2="f()\ng()")
    term.marks(HEADER + "s1,powers_written,2\ns2,powers_written,2")
    answered(s1="if a:\n    f()\ng()", s2="f()  \n\ng()")
    finals(term)
    assert term.noted(notices.ANSWER_CHANGED) == ["s1: powers_written"]


def test_blank_answers_are_not_called_marked(term):
    assert "holds no written answers" in term.export("written")


def test_files_that_arrive_after_grading_are_listed_until_the_next_grading(term):
    folder = toy.write_files(term.root / "class", {"s1/week1/powers.py": FULL, "s2.py": TWO})
    arguments = folder, "--out", term.run, "--course", term.course, "--jobs", 1
    shutil.rmtree(term.run)
    toy.autograder("grade", "week1", *arguments)
    toy.write_files(folder, {".DS_Store": "", "s1/__pycache__/x.pyc": ""})
    toy.write_files(folder, {"s1/week2/timestamp.txt": "", "s4/week2/timestamp.txt": ""})
    assert finals(term)["s2"] == "2" and not term.noted(notices.NEWER_FILES)
    toy.write_files(folder, {"s1/week1/powers.py": TWO, "s2.py": FULL, "s3/powers.py": FULL})
    assert finals(term) == {"s1": "5", "s2": "2"}
    assert term.noted(notices.NEWER_FILES) == [str(folder / n) for n in ("s1", "s2.py", "s3")]
    toy.autograder("grade", "week1", *arguments)
    assert finals(term)["s2"] == "5" and not term.noted(notices.NEWER_FILES)


def test_a_download_that_is_saved_over_the_graded_one_is_listed(term):
    hand_in(term)
    download = make_zip(term.root / "download.zip", FILES | {"s2.py": FULL})
    assert finals(term)["s2"] == "2" and term.noted(notices.NEWER_FILES) == [str(download)]
