"""`nbgrader export`, nbgrader's feedback and `autograder export` give one final mark."""

import re

import pytest
from bs4 import BeautifulSoup

from autograder.course.errors import UserError
from tests import toy

LATER = "2026-03-01 13:00:00.000000 UTC"


def enter(hub, *rows):
    toy.write_files(hub.course, {"marks/toy/a.csv": "\n".join(["student,item,mark,reason", *rows])})


def page_of(hub, student):
    hub("generate_feedback", "toy", "--force", "--student", student)
    return BeautifulSoup(hub.feedback(student).read_text(), "html.parser").body


def final_mark(hub, student):
    """The mark that all three routes give."""
    shown = float(re.search(r"Score: (\S+) /", page_of(hub, student).h4.text)[1])
    hub("export")
    assert hub.exported()[student] == pytest.approx(shown)
    assert hub.our_export("final")[student] == shown
    return shown


def marks_beside(page, name):
    """Every mark that is shown in a cell's box and in its feedback."""
    cell = page.find("a", attrs={"name": name}).find_parent(class_="cell")
    return re.findall(r"([\d.]+) / [\d.]+", cell.text)


def exercise_totals(page):
    return [mark.text for mark in page.select(".ag-title .ag-mark")]


def test_every_kind_of_mark_in_a_file_arrives_and_vanishes_again(hub):
    before = hub.grades("slip")
    enter(hub, "slip,spread,3,A misprint", "slip,powers_written,1.5,<b>Nearly</b>")
    assert final_mark(hub, "slip") == hub.totals()["slip"] == 15.5
    assert not hub.grades("slip")["powers_written"]["needs_manual_grade"]
    text = page_of(hub, "slip").text
    assert "A misprint" in text and "<b>Nearly</b>" in text
    hub("autograde", "toy", "--force")
    assert hub.totals()["slip"] == 15.5

    enter(hub, "slip,moments,9,Why", "slip,extra,-0.5,Why", "slip,late,20,Why")
    assert final_mark(hub, "slip") == 10.8
    assert exercise_totals(page_of(hub, "slip")) == ["9 / 10", "5 / 5"]
    enter(hub, "slip,total,80%,Why", "right,final,2,Why")
    assert (final_mark(hub, "slip"), hub.exported()["right"]) == (12, 2)
    enter(hub)
    assert final_mark(hub, "slip") == 11 and hub.grades("slip") == before


def test_a_file_beats_the_formgrader_and_erases_nothing_there(hub):
    hub.mark("slip", "powers_written", 0.5, "Say why.", extra=0.25)
    before = hub.grades("slip")
    enter(hub, "slip,powers_written,2,")
    assert "the file's mark counts" in hub("autograde", "toy", "--force")
    assert final_mark(hub, "slip") == 13.25
    assert marks_beside(page_of(hub, "slip"), "powers_written") == ["2.25"]
    enter(hub)
    assert final_mark(hub, "slip") == 11.75 and hub.grades("slip") == before
    assert "Say why." in hub.feedback("slip").read_text()


def test_a_final_mark_for_someone_who_handed_in_nothing(hub):
    hub("db", "student", "add", "absent", "--email", "absent@example.org")
    enter(hub, "absent@example.org,final,7,Examined orally")
    hub("export")
    assert hub.exported() == {"right": 15, "slip": 11, "absent": 7}
    enter(hub)
    hub("export")
    assert hub.exported()["absent"] == 0 and "absent" not in hub.totals()


def test_ids_that_are_no_file_name_or_differ_only_in_case_keep_their_marks(hub):
    for student in ("a:b", "Slip"):
        hub.hand_in(student, hub.toy_notebook())
    hub("autograde", "toy")
    hub.mark("a:b", "centre", 1)
    hub.mark("Slip", "centre", 2)
    hub("export")
    assert sorted(hub.our_export("final").values()) == sorted(hub.exported().values())
    assert hub.exported() == {"right": 15, "slip": 11, "a:b": 12, "Slip": 13}


def test_a_manual_score_for_earlier_work_lowers_nothing_until_it_is_entered_again(hub):
    hub.mark("slip", "spread", 1)
    hub.mark("slip", "centre", 3)  # this answer stays as it is
    hub.hand_in("slip", hub.toy_notebook(), LATER)
    assert re.search(r"earlier work.*\s+slip: spread", hub("autograde", "toy"))
    hub("autograde", "toy", "--force")
    assert final_mark(hub, "slip") == 14
    assert marks_beside(page_of(hub, "slip"), "spread") == ["4.0"]
    assert hub.grades("slip")["spread"]["manual_score"] == 1

    hub.mark("slip", "spread", 1)
    assert final_mark(hub, "slip") == 11

    # A regrade of the same work asks for another look, and the manual score still counts.
    toy.edit(hub.course / "solutions/moments/reference.py", "** 2", "** 4")
    toy.edit(hub.course / "exercises/moments/test_public.py", "4.0)", "16.0)")
    hub("autograde", "toy")
    hub.mark("right", "spread", 2)
    toy.edit(hub.course / "solutions/moments/reference.py", "** 4", "** 2")
    toy.edit(hub.course / "exercises/moments/test_public.py", "16.0)", "4.0)")
    hub("autograde", "toy")
    assert all(hub.grades(s)["spread"]["needs_manual_grade"] for s in ("right", "slip"))
    assert (final_mark(hub, "slip"), hub.exported()["right"]) == (11, 13)


def test_results_of_an_older_suite_are_not_exported(hub):
    toy.edit(hub.course / "solutions/powers/test_hidden.py", "integers(4, 20)", "integers(5, 20)")
    assert "For right, slip: the suite of `powers`" in hub("export", status=1)
    hub("generate_feedback", "toy", status=1)
    assert "For slip: the suite" in hub("autograde", "toy", "--student", "right")
    assert "For slip: the suite" in hub("export", status=1)
    with pytest.raises(UserError, match="For slip: the suite"):
        hub.our_export("final")
    assert not (hub.root / "grades.csv").exists()


def test_the_page_opens_with_what_was_lost_and_shows_one_mark_for_a_part(hub):
    hub.mark("slip", "spread", 4)
    hub.mark("slip", "count", 1)
    hub.mark("slip", "powers_written", 1)
    page = page_of(hub, "slip")
    assert marks_beside(page, "spread") == ["4.0"] and marks_beside(page, "count") == ["1.0"]
    assert exercise_totals(page) == ["10 / 10", "3 / 5"]
    links = [link["href"] for link in page.select("a[href]")]
    assert links[:3] == ["#count", "#powers_written", "#top"] and "Test cell" not in page.text


def test_a_manual_score_above_the_maximum_stops_the_export(hub):
    hub.mark("slip", "spread", 4.5)
    with pytest.raises(UserError, match=r"4\.5 is more than the 4 of `spread`"):
        hub.our_export("final")
