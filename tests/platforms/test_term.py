"""Slip days, who is who across runs, and `export term`."""

import itertools
import json
import random
import re
import shutil
from pathlib import Path

import pytest

from autograder.course.errors import UserError
from autograder.gradebook import notices
from autograder.gradebook.term import best_total
from tests import toy
from tests.browser import PHONE, chromium, overflowing, visit
from tests.platforms.term import FOUR, FULL, TWO, Term, write_csv
from tests.platforms.term_routes import autograder, rows_of

pytestmark = pytest.mark.usefixtures("one_judge")
POLICY = "late: {percent_per_day: 10, slip_days: 3}\n"


class Weeks(Term):
    """A course whose assignment hw<n> is due at noon on 1 <month n> 2026."""

    def set_up(self, policy=POLICY, weights=(1, 1, 1)):
        toy.make_course(self.course)
        lines = [
            f"  hw{n}: {{title: T{n}, exercises: [powers], due: 2026-0{n}-01 12:00, weight: {w}}}"
            for n, w in enumerate(weights, 1)
        ]
        text = f"title: T\ntimezone: UTC\n{policy}assignments:\n" + "\n".join(lines)
        (self.course / "course.yaml").write_text(text)
        return self

    def week(self, n):
        return self.course / "runs" / f"hw{n}"

    def hand_in(self, n, work, **days_late):
        """`work` is by folder. `days_late` is by what the marks' files call a student."""
        toy.write_files(self.root / f"in{n}", {f"{k}/powers.py": v for k, v in work.items()})
        autograder("grade", f"hw{n}", self.root / f"in{n}", "--course", self.course)
        rows = "".join(f"{who},2026-0{n}-{1 + days:02} 12:00\n" for who, days in days_late.items())
        self.write(f"marks/hw{n}/times.csv", "student,submitted\n" + rows)

    def write(self, name, text):
        toy.write_files(self.course, {name: text})

    def csv(self, n):
        autograder("export", "csv", self.week(n), "--out", self.out)
        return self.finals()

    def term(self, code=0):
        autograder("export", "term", *self.course.glob("runs/*"), "--out", self.out, code=code)
        return {row["id"]: row for row in rows_of(self.out / "term.csv")}


@pytest.fixture
def weeks(tmp_path):
    return Weeks(tmp_path).set_up()


def moodle(**names):
    return {f"{name}_{n[1:]}_assignsubmission_file": FULL for n, name in names.items()}


def test_the_term_in_the_docs(tmp_path):
    docs = (Path(__file__).parents[2] / "docs/policy.md").read_text()
    text = docs.partition("## One student's term")[2].partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| hw")]
    policy = re.search(r"```yaml\n(.*?)```", text, re.DOTALL)[1]
    weeks, extensions = Weeks(tmp_path).set_up(policy, [row[1] for row in rows]), []
    for n, (id_, _, automatic, written, late, extension, *_) in enumerate(rows, 1):
        source = {"5": FULL, "4": FOUR, "2": TWO}[automatic] + "powers_written = 'So.'"
        weeks.hand_in(n, {"s1": source}, s1=int(late))
        for mark in written.split(", then "):
            autograder("marks", "set", weeks.week(n), "s1", "powers_written", mark, "--reason", "R")
        extensions.append(f"s1,{id_},{extension}\n")
    weeks.write("extensions.csv", "student,assignment,days\n" + "".join(extensions))
    whole = weeks.term()["s1"]
    for n, (id_, *_, slip_days, penalty, final, percent) in enumerate(rows, 1):
        assert weeks.csv(n)["s1"] == whole[id_] == final
        assert weeks.finals("late_penalty")["s1"] == penalty
        assert f"{int(slip_days) or 'none'} used here" in weeks.finals("make_up")["s1"]
        assert round(100 * float(final) / 7, 2) == float(percent)
    assert f"**{whole['total']}%**" in text
    assert (whole["dropped"], whole["slip_days_used"], len(rows)) == ("hw4", "3", 4)


def test_an_earlier_run_is_needed_only_where_a_mark_depends_on_it(weeks):
    weeks.hand_in(2, {"s1": FULL}, s1=0)
    assert weeks.csv(2) == {"s1": "5"} and "Slip days" not in weeks.finals("make_up")["s1"]
    assert "`hw1` was due earlier" in weeks.noted(notices.SLIP_DAYS_UNKNOWN)[0]
    weeks.hand_in(2, {"s1": FULL}, s1=2)
    with pytest.raises(UserError, match=r"left to s1\. `hw1` was due earlier\. Its run is neither"):
        weeks.csv(2)
    weeks.hand_in(1, {"s1": FULL}, s1=2)
    assert weeks.csv(2) == {"s1": "4.5"}
    copy = shutil.copytree(weeks.week(1), weeks.course / "runs/old")
    with pytest.raises(UserError, match="several runs"):
        weeks.csv(2)
    with pytest.raises(UserError, match="both runs of `hw1`"):
        weeks.term()
    toy.edit(copy / "run.json", str(weeks.course), str(toy.make_course(weeks.root / "last year")))
    assert weeks.csv(2) == {"s1": "4.5"}
    elsewhere = weeks.week(1).rename(weeks.root / "elsewhere")
    autograder("export", "term", weeks.week(2), elsewhere, "--out", weeks.out)
    assert rows_of(weeks.out / "term.csv")[0]["hw2"] == "4.5"


def test_moodles_numbers_match_nobody_and_its_times_are_needed(weeks):
    weeks.hand_in(1, moodle(n1="Student A", n2="Student B"))
    weeks.hand_in(2, moodle(n1="B Student", n2="Student A"), **{"moodle-1": 2, "moodle-2": 2})
    with pytest.raises(UserError, match="run `export moodle` on it"):
        weeks.csv(2)
    weeks.hand_in(1, {}, **{"Student A": 3, "Student B": 0})
    assert weeks.csv(2) == {"moodle-1": "5", "moodle-2": "4"}
    assert {id_: row["total"] for id_, row in weeks.term().items()} == {
        "B Student": "100",
        "Student A": "90",
    }


def test_namesakes_are_not_guessed_at(weeks):
    weeks.hand_in(
        1, moodle(n1="Twin", n2="Twin", n3="Other"), **{"moodle-1": 3, "moodle-2": 0}, Other=0
    )
    weeks.hand_in(2, moodle(n4="Twin", n5="Other"), Twin=0, Other=0)
    assert sorted(row["total"] for row in weeks.term(code=1).values()) == ["", "", "", "100"]
    assert len(weeks.noted(notices.NOT_TOLD_APART)) == 3
    weeks.hand_in(2, {}, Twin=1, Other=0)
    with pytest.raises(UserError, match=r"may be Twin \(moodle-1 in hw1\).*aliases.csv"):
        weeks.csv(2)
    weeks.write("aliases.csv", "Assignment;Student;ID\nhw1;moodle-1;s1\nhw2;Twin;S1")
    assert weeks.csv(2)["moodle-4"] == "4.5"
    assert sorted(row["total"] for row in weeks.term().values()) == ["100", "50", "95"]


def test_work_that_was_graded_after_the_last_worksheet_is_not_taken_for_missing(weeks):
    rows = [["Identifier", "Full name", "Email address", "Grade", "Maximum grade"]]
    rows += [[f"Participant {n}", f"Student {n}", f"s{n}@example.org", "", 5] for n in (1, 2)]
    sheet = write_csv(weeks.root / "sheet.csv", rows)
    export = "export", "moodle", weeks.week(1), "--worksheet", sheet, "--out", weeks.out
    weeks.hand_in(1, moodle(n1="Student 1"))
    autograder(*export)
    weeks.hand_in(1, moodle(n2="Student 2"), **{"moodle-1": 0, "moodle-2": 3})
    assert weeks.term(code=1)["s2@example.org"]["total"] == ""
    weeks.hand_in(2, {"s2": FULL}, s2=1)
    with pytest.raises(UserError, match="`moodle-2` may be theirs"):
        weeks.csv(2)
    autograder(*export)
    assert weeks.csv(2) == {"s2": "4.5"}
    assert weeks.term()["s2@example.org"]["total"] == "95"


def test_an_alias_beats_an_equal_id(weeks):
    weeks.hand_in(1, {"s1": FULL})
    weeks.hand_in(2, {"s1": TWO, "s2": FOUR})
    weeks.write("aliases.csv", "assignment,student,id\nhw1,s1,x\nhw2,s2,x\nhw2,s9,y")
    assert {id_: row["total"] for id_, row in weeks.term().items()} == {"s1": "20", "x": "90"}
    assert "`s9`" in weeks.noted(notices.UNKNOWN_ALIAS)[0]


@pytest.mark.parametrize("first", [{"s1": FULL}, moodle(n1="Anon", n2="Anon", n3="Anon")])
def test_those_who_cannot_be_compared_get_no_total(weeks, first):
    weeks.hand_in(1, first)
    weeks.hand_in(2, moodle(n1="Student A"))
    assert [row["total"] for row in weeks.term(code=1).values()] == [""] * (len(first) + 1)


def test_missing_withheld_and_stale_marks_and_the_page(weeks):
    toy.edit(
        weeks.course / "exercises/powers/exercise.yaml", "library", "topics: [<i>Sums]\nlibrary"
    )
    work = {"s1": FULL, "s2": TWO, "=s3": FULL, "s4": FULL}
    for n, absent in enumerate([(), ("s1", "s4"), ("s1",)], 1):
        weeks.hand_in(n, {student: text for student, text in work.items() if student not in absent})
    weeks.write(
        "marks/hw2/oral.csv", "student,item,mark,reason\ns4,final,4,Oral\ns4,viva,3,\ns9,viva,1,"
    )
    path = weeks.week(1) / "students/=s3/result.json"
    result = json.loads(path.read_text())
    result["score"] = result["exercises"][0]["score"] = None
    path.write_text(json.dumps(result))
    rows = weeks.term(code=1)
    totals = {id_: row["total"] for id_, row in rows.items()}
    assert totals == {"'=s3": "", "s1": "33.33", "s2": "40", "s4": "93.33"}
    assert weeks.noted(notices.MISSING) == ["s1: hw2, hw3"] and rows["'=s3"]["hw1"] == ""
    assert weeks.noted(notices.UNKNOWN_STUDENT) == ["hw2: `s9`"]
    with chromium() as browser, visit(browser, (weeks.out / "term.html").as_uri(), PHONE) as seen:
        behind = seen.page.locator("[aria-labelledby=behind] td:first-child").all_inner_texts()
        text = seen.page.inner_text("main")
        assert behind == ["s1", "s2"] and "<i>Sums" in text and "hw2: homework 80%" in text
        assert not seen.errors and not overflowing(seen.page)
    toy.edit(weeks.course / "solutions/seed.txt", "toy", "new")
    with pytest.raises(UserError, match="changed since grading"):
        weeks.term()


def test_no_other_choice_of_assignments_to_drop_gives_more():
    rng = random.Random(0)
    for _ in range(300):
        weights = {id_: rng.choice([0.5, 1, 2, 10]) for id_ in "abcdef"[: rng.randint(1, 6)]}
        percents = {id_: rng.choice([0, 100, rng.uniform(0, 110)]) for id_ in weights}
        drop = rng.randint(0, 4)
        means = {
            frozenset(kept): sum(weights[a] * percents[a] for a in kept)
            / sum(map(weights.get, kept))
            for kept in itertools.combinations(weights, max(1, len(weights) - drop))
        }
        total, dropped = best_total(percents, weights, drop)
        assert total == pytest.approx(max(means.values()))
        assert total == pytest.approx(means[frozenset(weights.keys() - dropped)])
