"""Hand marks have a history: the later one counts, and all stay on record."""

import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.mark_book import MarkBook, NewMark
from autograder.grading.folder import RunFolder
from tests import toy
from tests.platforms.term import ANSWERED, FULL, TWO, Term, read_csv, unzipped, write_csv
from tests.platforms.term_routes import autograder, rows_of

HEADER = "student,item,mark,reason,when\n"
WRITTEN = "powers_written"


@pytest.fixture(scope="module")
def graded(tmp_path_factory, one_judge):
    term = Term(tmp_path_factory.mktemp("hand"))
    toy.make_course(term.course)
    (term.course / "course.yaml").write_text(
        "title: T\nassignments: {a: {title: A, exercises: [powers]}}"
    )
    hand_in(term, s1=ANSWERED, s2=TWO)
    return term


@pytest.fixture
def term(graded, tmp_path):
    term = graded.copy(tmp_path)
    toy.edit(term.run / "run.json", str(graded.course), str(term.course))
    return term


def hand_in(term, **work):
    toy.write_files(term.root / "class", {f"{student}.py": text for student, text in work.items()})
    autograder("grade", "a", term.root / "class", "--out", term.run, "--course", term.course)


def typed(term, **files):
    toy.write_files(
        term.course / "marks/a", {f"{n}.csv": HEADER + rows for n, rows in files.items()}
    )


def final(term, student="s2"):
    term.export("csv")
    return float(term.finals()[student])


def book_of(term):
    return MarkBook(GradedRun(RunFolder(term.run), None))


@pytest.mark.parametrize(
    ("row", "is_same"),
    [
        ("s2,final,0,Plagiarism,", True),
        ("s2,final,0,Plagarism,2/20/2025 10:15", True),
        ("s2,final,1,Plagarism,", False),
    ],
)
@pytest.mark.parametrize(("command", "mark"), [(["withdraw"], 2), (["set", "4"], 4)])
def test_a_row_stays_corrected_until_its_mark_is_changed(term, row, is_same, command, mark):
    typed(term, a="s2,final,0,Plagarism," + "2025-02-20 10:15:42" * ("10:15" in row))
    autograder("marks", command[0], term.run, "s2", "final", *command[1:], "--reason", "Cleared")
    assert final(term) == mark
    typed(term, a=row)
    assert final(term) == (mark if is_same else 1)


def export_with_addresses(term):
    rows = [["id", "email"], ["s1", "one@example.org"], ["s2", "two@example.org"]]
    term.export("csv", "--roster", write_csv(term.root / "roster.csv", rows))
    return term.finals()


@pytest.mark.parametrize(("command", "mark"), [(["withdraw"], "2"), (["set", "4"], "4")])
def test_a_row_stays_corrected_when_its_student_is_named_another_way(term, command, mark):
    typed(term, a="s1,final,0,Copied\ns2,final,0,Copied")
    autograder("marks", command[0], term.run, "s2", "final", *command[1:], "--reason", "Cleared")
    typed(term, a="one@example.org,final,0,Copied\ntwo@example.org,final,0,Copied")
    assert export_with_addresses(term) == {"s1": "0", "s2": mark}
    assert "final 0: counts" not in autograder("marks", "show", term.run, "s2")


def test_a_withdrawn_row_counts_for_another_student(term):
    typed(term, a=f"s2,{WRITTEN},1,")
    autograder("marks", "withdraw", term.run, "s2", WRITTEN, "--reason", "Meant for s1")
    typed(term, a=f"s1,{WRITTEN},1,")
    assert final(term, "s1") == 6


def test_a_row_stays_with_earlier_work_when_its_student_is_named_another_way(term):
    typed(term, a="s2,count,1,Nearly")
    hand_in(term, s2=FULL)
    typed(term, a="two@example.org,count,1,Nearly")
    assert export_with_addresses(term)["s2"] == "5" and term.noted(notices.SET_ASIDE)


@pytest.mark.parametrize("student", ["s2", "two@example.org"])
def test_deleting_a_withdrawn_row_withdraws_no_other(term, student):
    typed(term, a="s2,final,0,Suspected")
    autograder("marks", "withdraw", term.run, "s2", "final", "--reason", "For the panel")
    for first in ("s2,final,0,Suspected\n", ""):
        typed(term, a=f"{first}{student},final,0,Decided")
        assert export_with_addresses(term)["s2"] == "0"


def test_a_total_is_listed_once_the_maximum_has_grown(term):
    autograder("marks", "set", term.run, "s2", "total", "5", "--reason", "Our misprint")
    assert final(term) == 5 and not term.noted(notices.OTHER_MAXIMUM)
    typed(term, a=f"s1,{WRITTEN},2")
    assert final(term) == 5
    assert term.noted(notices.OTHER_MAXIMUM) == ["s2: total was out of 5, and is 5 of 7"]


def test_a_correction_counts_and_only_the_instructor_sees_both(term):
    sheet = f"student,item,mark,comment\ns1,{WRITTEN},0.5,Too vague"
    toy.write_files(term.course, {"marks/a/written.csv": sheet})
    typed(term, appeals=f"s1,{WRITTEN},2,On appeal")
    assert final(term, "s1") == 7
    trail = [(r["mark"], r["status"], r["reason"]) for r in rows_of(term.out / "hand-marks.csv")]
    assert trail == [("0.5", "replaced", "Too vague"), ("2", "counts", "On appeal")]
    assert term.noted(notices.CORRECTED) == [f"s1: {WRITTEN} 0.5, replaced by 2"]
    page = unzipped(term.out / "feedback.zip")["s1.html"]
    assert "On appeal" in page and "Too vague" not in page


@pytest.mark.parametrize(
    "files",
    [
        {"a": "s2,count,3,Why\nS2,count,1,Why"},
        {"a": "s2,count,1,Why,2025-03-02\ns2,count,3,Why,1 March 2025 10:00"},
        {"a": "s2,count,1,Why,2025-03-01 10:00Z", "b": "s2,count,3,Why,2025-03-01 10:30+01:00"},
        {"a": "s2,count,1,Why,last week"},
    ],
)
def test_the_later_row_counts(term, files):
    typed(term, **files)
    assert final(term) == 3


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        ("", "", "cannot be told which is later"),
        ("2025-03-01", "2025-03-01 10:00", "cannot be told"),
        ("2025-03-01", "03/04/2025", "can be read in two ways"),
        ("2025-03-01", "2125-03-01", "no time that has been"),
    ],
)
def test_an_unknown_order_is_refused_until_it_is_settled(term, one, other, words):
    typed(term, a=f"s2,count,1,Why,{one}", b=f"s2,count,2,Why,{other}")
    with pytest.raises(UserError, match=f"b.csv, line 2.*a.csv, line 2.*{words}"):
        term.export("csv")
    autograder("marks", "set", term.run, "s2", "count", "1.5", "--reason", "Between the two")
    assert final(term) == 3.5
    (term.run / "marks-seen.json").unlink()
    assert final(term) == 3.5


def test_a_withdrawn_percentage_stays_withdrawn_when_the_points_change(term):
    autograder("marks", "set", term.run, "s2", "count", "80%", "--reason", "Meant for s1")
    autograder("marks", "withdraw", term.run, "s2", "count", "--reason", "Wrong student")
    toy.edit(
        term.course / "exercises/powers/exercise.yaml", "count: {points: 3}", "count: {points: 5}"
    )
    toy.autograder("grade", "a", term.root / "class", "--out", term.run, "--course", term.course)
    assert final(term) == 2


def test_an_address_that_only_the_roster_has_counts_in_every_later_export(term):
    rows = [["id", "email"], ["s1", "one@example.org"], ["s2", "two@example.org"]]
    typed(term, a=f"one@example.org,{WRITTEN},2")
    term.export("csv", "--roster", write_csv(term.root / "roster.csv", rows))
    assert final(term, "s1") == 7
    autograder("marks", "set", term.run, "s2", "total", "7", "--reason", "Oral exam")
    autograder("export", "term", term.run, "--out", term.root / "term")
    assert [float(row["total"]) for row in rows_of(term.root / "term/term.csv")] == [100, 100]
    rows[1][1], rows[2][1] = rows[2][1], rows[1][1]
    term.export("csv", "--roster", write_csv(term.root / "roster.csv", rows))
    assert final(term, "s1") == 5


def test_the_order_of_arrival_outlasts_edits_copies_and_renaming(term):
    folder = term.course / "marks/a"
    typed(term, z="s2,count,1,First")
    assert final(term) == 3
    typed(term, a="s2,count,2,Second")
    assert final(term) == 4
    typed(term, z="s1,count,1,Another student\nS2,count,1.0,First")
    shutil.copy(folder / "z.csv", folder / "z (copy).csv")
    (folder / "z.csv").rename(folder / "y.csv")
    assert final(term) == 4


def test_a_file_that_arrives_late_does_not_undo_a_newer_correction(term):
    autograder("marks", "set", term.run, "s2", "count", "2", "--reason", "On appeal")
    typed(term, offline="s2,count,1,Marked on the train")
    os.utime(term.course / "marks/a/offline.csv", (time.time() - 3600,) * 2)
    assert final(term) == 4


def test_a_repeated_mark_keeps_its_comment(term):
    sheet = f"student,item,mark,comment\ns1,{WRITTEN},1,Say more\ns1,{WRITTEN},1,"
    toy.write_files(term.course, {"marks/a/written.csv": sheet})
    assert final(term, "s1") == 6 and "Say more" in term.finals("make_up")["s1"]
    book_of(term).append("marker-a", [NewMark("s1", WRITTEN, 1)])
    assert final(term, "s1") == 6 and "Say more" not in term.finals("make_up")["s1"]


def test_the_commands(term):
    given = ["marks", "set", term.run, "s2", "extra"]
    autograder(*given, "-1", "--reason", "=Copied", "--marker", "../Marker A")
    autograder(*given, "1", "--reason", "Not copied", "--marker", "marker-b")
    assert final(term) == 3 and len(list(term.course.glob("marks/a/by-*.csv"))) == 2
    withdraw = ["marks", "withdraw", term.run, "s2", "extra", "--reason", "A slip"]
    autograder(*withdraw)
    assert final(term) == 1
    shown = autograder("marks", "show", term.run, "s2")
    assert "extra -1: counts\n    =Copied\n    ../Marker A" in shown and "1: withdrawn" in shown
    autograder(*withdraw)
    assert final(term) == 2 and "Copied" not in term.finals("make_up")["s2"]
    with pytest.raises(UserError, match="no mark for `extra`"):
        autograder(*withdraw)


@pytest.mark.parametrize(
    ("mark", "words"),
    [
        (NewMark("s9", WRITTEN, 1), "nobody"),
        (NewMark("s1", "cuont", 1, "Why"), "did you mean"),
        (NewMark("s1", WRITTEN, 3), "more than the 2"),
        (NewMark("s1", "final", 80, "Why"), "more than the 5"),
        (NewMark("s1", "count", 1), "needs a reason"),
        (NewMark("s1", WRITTEN, withdraws="m0"), "no mark `m0`"),
        (NewMark("s1", WRITTEN, 1, columns={"Submitted": "x"}), "cannot be called"),
        (NewMark("s1", WRITTEN, 1, comment="x" * 20_001), "longer than"),
    ],
)
def test_a_bad_mark_writes_nothing(term, mark, words):
    with pytest.raises(UserError, match=words):
        book_of(term).append("marker-a", [NewMark("s2", WRITTEN, 1), mark])
    assert not list(term.course.glob("marks/a/*.csv"))


def test_two_books_lose_nothing_of_one_markers_file(term):
    books = book_of(term), book_of(term)
    text = 'Two lines,\n"quoted"; é'

    def give(n):
        mark = NewMark("s1", WRITTEN, n / 10, comment=text, columns={f"rubric {n % 3}": f"-{n}"})
        return books[n % 2].append("marker-a", [mark])[0]

    with ThreadPoolExecutor(4) as pool:
        given = list(pool.map(give, range(12)))
    assert [(m.points, m.comment) for m in given] == [(n / 10, text) for n in range(12)]
    assert all(mark.columns[f"rubric {n % 3}"] == f"-{n}" for n, mark in enumerate(given))
    steps = book_of(term).history("s1", WRITTEN)
    assert [step.status for step in steps] == ["replaced"] * 11 + ["counts"]


def test_a_failed_write_and_a_spreadsheet_lose_nothing(term, monkeypatch):
    book, path = book_of(term), term.course / "marks/a/by-a.csv"
    [first] = book.append("a", [NewMark("s2", "count", 1, "Why")])
    write_csv(path, read_csv(path), "cp1252", delimiter=";")
    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        patch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "full")))
        book.append("a", [NewMark("s2", "count", 2, "Why")])
    assert final(term) == 3
    book.append("a", [NewMark.withdrawing(first)])
    assert final(term) == 2


def test_a_mark_that_is_saved_after_a_regrade_is_for_the_work_that_was_seen(term):
    book = book_of(term)
    hand_in(term, s2=FULL)
    book.append("marker-a", [NewMark("s2", "count", 1, "Nearly")])
    assert final(term) == 5 and term.noted(notices.SET_ASIDE)


def test_a_mark_from_another_class_makes_no_question_count(term):
    typed(term, trial=f"somebody_else,{WRITTEN},1,")
    assert (final(term, "s1"), term.finals("out_of")["s1"]) == (5, "5")


def test_a_viva_counts_towards_nothing_and_is_not_on_the_page(term):
    typed(term, viva="s2,Viva,3,Could not explain it")
    assert final(term) == 2 and "explain" not in unzipped(term.out / "feedback.zip")["s2.html"]


def test_marks_can_be_corrected_after_their_item_has_changed(term):
    book_of(term).append("a", [NewMark("s1", WRITTEN, 2), NewMark("s1", "pick", 0, "Why")])
    yaml = term.course / "exercises/powers/exercise.yaml"
    toy.edit(yaml, "written: {points: 2", "written: {points: 1")
    for file in (yaml, term.course / "solutions/powers/key.yaml"):
        file.write_text(re.sub(r"(?m)^ *pick: .*\n", "", file.read_text()))
    # This is a process of its own, since the shared judge has the course as it was.
    toy.autograder("grade", "a", term.root / "class", "--out", term.run, "--course", term.course)
    with pytest.raises(
        UserError, match=r"line 2: `2` is more than the 1 .* `autograder marks set`"
    ):
        final(term, "s1")
    book_of(term).append("a", [NewMark("s1", WRITTEN, 0.5, "Out of 1 now")])
    assert final(term, "s1") == 4.5
    assert term.noted(notices.NO_SUCH_PART) == ["s1: pick"]


@pytest.mark.parametrize(
    ("item", "mark", "final_mark", "noted"),
    [
        ("count", "3", 5, ["s2: count was out of 3, and is 3 of 13"]),
        ("powers", "5", 5, ["s2: powers was out of 5, and is 5 of 15"]),
        ("count", "100%", 15, []),
    ],
)
def test_an_override_is_listed_once_its_points_have_changed(term, item, mark, final_mark, noted):
    autograder("marks", "set", term.run, "s2", item, mark, "--reason", "On appeal")
    assert final(term) == 5 and not term.noted(notices.OTHER_MAXIMUM)
    toy.edit(term.course / "exercises/powers/exercise.yaml", "{points: 3}", "{points: 13}")
    toy.autograder("grade", "a", term.root / "class", "--out", term.run, "--course", term.course)
    assert final(term) == final_mark and term.noted(notices.OTHER_MAXIMUM) == noted
