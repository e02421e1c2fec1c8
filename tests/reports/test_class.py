import csv
import io
import re

import pytest
from rich.console import Console

from autograder.course.result import Figure
from autograder.feedback.reports.changes import CORRECTED, NEW_SUBMISSION, change_between
from autograder.feedback.reports.class_report import ClassSummary, render_class_report
from autograder.feedback.reports.summary import OUTDATED
from autograder.feedback.reports.tables import GradesTable, changes_csv
from autograder.feedback.reports.terminal import class_overview
from tests.reports.records import (
    MARKUP,
    assignment,
    exercise,
    failure,
    full_of,
    part,
    result,
    withheld,
)

HELD = [exercise("shrink", part("penalty"), part("threshold")), withheld("norm")]
OLD = [exercise("shrink", part("penalty"), part("gone", 1, diagnosis="d")), exercise("other")]
WITH_GONE = [
    exercise("shrink", part("penalty", 1), part("threshold"), part("gone", 0)),
    exercise("norm", part("forward")),
]


def summary_of(*results, of=None):
    summary = ClassSummary(of or assignment())
    for item in results:
        summary.add(*item if isinstance(item, tuple) else (item, None))
    return summary


def overview(summary, faults=None):
    console = Console(width=80, color_system=None)
    with console.capture() as capture:
        console.print(class_overview(summary, faults or {}))
    return capture.get()


def grades(*results):
    table = GradesTable(assignment())
    for item in results:
        table.add(item)
    return table.csv()


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_grades_csv():
    assert grades(result("s1", part("penalty", 4 / 3), name="Ünal, É", flags=["a", "b"])) == (
        "student,name,score,max_score,shrink.penalty,shrink.threshold,norm.forward,"
        'confinement,flags\ns1,"Ünal, É",9.333333,12,1.333333,4,4,landlock,a | b\n'
    )


def test_a_withheld_score_is_an_empty_cell_and_a_zero_is_not():
    held, zero = rows(grades(result(exercises=HELD), result("s2", part("forward", 0))))
    assert (held["score"], held["norm.forward"], held["shrink.penalty"]) == ("", "", "4")
    assert (held["flags"], zero["norm.forward"]) == ("", "0")


@pytest.mark.parametrize("name", ["=1+1", " +1", "-1", "@a", "\t=1", "\r=1", "a\n=1", "a;=1"])
def test_names_never_become_formulas(name):
    record = result(name, part("penalty", 0), name=name, flags=[name])
    changes = changes_csv([change_between(result(), record)]).replace(",-4,", ",,")
    for text in (grades(record), changes):
        assert len(text.splitlines()) == 2
        assert not re.search(r'(^|[,;])"?\s*[-=+@]', text, re.MULTILINE)


def test_a_result_from_another_version_of_the_assignment_is_kept_and_flagged():
    old = result(exercises=OLD)
    (row,) = rows(grades(old))
    assert (row["score"], row["shrink.threshold"], row["flags"]) == ("5", "", OUTDATED)
    summary = summary_of(old)
    assert summary.mistakes == []
    assert OUTDATED in render_class_report(summary, {}) and OUTDATED in overview(summary)


def test_figures_leave_out_withheld_grades():
    marks = [result(f"s{score}", part("penalty", score)) for score in (0, 3.99, 4)]
    summary = summary_of(*marks, result("held", exercises=HELD))
    assert summary.withheld == 1 and not summary_of(*marks).withheld
    assert (summary.figures["lowest"], summary.figures["median"]) == (8, 11.99)
    filled = {band: count for band, count in summary.distribution.items() if count}
    assert filled == {"60–69": 1, "90–99": 1, "100": 1}
    assert summary.tallies["shrink"]["penalty"].percent_passed == 50
    assert summary.tallies["norm"]["forward"].marked == 3


def test_one_failure_in_a_large_class_is_not_rounded_away():
    summary = summary_of(*[result()] * 300, result("s2", part("penalty", 0)))
    assert summary.tallies["shrink"]["penalty"].percent_passed == 99


def test_mistakes_are_ranked_by_students_and_kept_apart_by_function():
    def made(student, function, diagnosis):
        return result(student, part(function, 0, diagnosis=diagnosis, message=f"<{diagnosis}>"))

    summary = summary_of(
        result("right"),
        made("a", "penalty", "halved"),
        made("b", "threshold", "signless"),
        made("c", "threshold", "signless"),
        made("d", "forward", "halved"),
    )
    assert [len(item.members) for item in summary.mistakes] == [2, 1, 1]
    for text in (render_class_report(summary, {}), overview(summary)):
        assert text.index("signless") < text.index("halved")
    assert summary.sample_student == "a"
    assert summary_of(result("right")).sample_student == "right"


def test_a_group_shows_one_example_its_members_and_its_command():
    unknown = failure(diagnosis=None, group="0a1b2c3d")
    summary = summary_of(result("a", unknown), result("b #é", unknown))
    assert "adopt DIR" not in render_class_report(summary, {})
    page = render_class_report(summary, {}, {"0a1b2c3d"})
    group = re.search(r'<details class="group".*?</details>', page, re.DOTALL)[0]
    assert "2 students" in group and "autograder adopt DIR 0a1b2c3d NAME" in group
    assert group.count("source-line") == group.count("got-value") == 1
    assert re.findall(r'href="(.*?)"', group) == [
        "students/a/feedback.html",
        "students/b%20%23%C3%A9/feedback.html",
    ]


def test_a_large_class_keeps_whole_answers_only_where_they_are_shared():
    groups = [f"{number:08x}" for number in [*range(200, 0, -1), 1]]
    records = [
        result(f"s{at}", failure(diagnosis=None, group=id_)) for at, id_ in enumerate(groups)
    ]
    summary = summary_of(*records)
    assert summary.groups[0].id == groups[-1] and summary.groups[0].part.code
    assert sum(bool(group.sample) for group in summary.groups) < 50
    page = render_class_report(summary, {}, groups)
    listed = re.findall(r"adopt DIR (\w+)", page)
    assert listed[0] == groups[-1] and sorted(listed) == sorted(set(groups))


def test_who_needs_a_look_and_why():
    nothing = [part(name, 0) for name in ("penalty", "threshold", "forward")]
    summary = summary_of(
        result("fine", part("penalty", 0)),
        result("flagged", flags=["Two notebooks."]),
        result("stuck", part("penalty", 0, status="timeout"), part("forward", 0, status="crashed")),
        result("zero", *nothing),
        result("held", exercises=HELD),
    )
    assert [(row.student, *row.reasons) for row in summary.needing_a_look] == [
        ("held", "A fault in the grader withheld `norm`."),
        ("flagged", "Two notebooks."),
        ("stuck", "`penalty` ran out of time.", "`forward` crashed."),
        ("zero", "Earned no marks at all."),
    ]


def test_a_function_that_everyone_fails_is_pointed_out():
    failed = result("s1", part("penalty", 0), part("forward", 0, status="missing"))
    summary = summary_of(*[failed] * 5)
    assert "Nobody passed penalty." in overview(summary)
    assert "Nobody passed" in render_class_report(summary, {})
    assert summary_of(*[failed] * 5, result()).passed_by_nobody == []


def test_a_regrade_says_whose_mark_changed_by_how_much_and_where():
    summary = summary_of((result("s1", part("penalty", 2.5)), result("s1")), result("s2"))
    assert changes_csv(summary.changes).splitlines() == [
        "student,name,exercise,function,before,after,change,total_before,total_after,cause",
        f's1,,shrink,penalty,4,2.5,-1.5,12,10.5,"{CORRECTED}"',
    ]
    for text in (render_class_report(summary, {}), overview(summary)):
        assert "12 → 10.5 (-1.5)" in text and "shrink.penalty" in text and "4 → 2.5" in text


@pytest.mark.parametrize(
    ("earlier", "cause"),
    [
        (result("s1", part("penalty", 0)), CORRECTED),
        (result("s1", part("penalty", 0), receipt="other"), NEW_SUBMISSION),
        (result("s1", part("penalty", 0), seed_fingerprint="x"), "same submission, another seed"),
        (result(exercises=OLD), "same submission, changed assignment"),
        (result(exercises=WITH_GONE), "same submission, changed assignment"),
        (result(exercises=HELD), "no longer withheld"),
        (result(exercises=HELD, receipt=""), "no longer withheld"),
    ],
)
def test_the_cause_of_a_change(earlier, cause):
    assert change_between(earlier, result()).cause == cause


def test_a_mark_that_moves_under_the_same_suite_is_not_put_down_to_the_suite():
    slow, quick = (
        result(exercises=[exercise("norm", part("forward", score), digest="d")]) for score in (0, 4)
    )
    assert change_between(slow, quick).cause == "same submission, run again"


def test_changes_that_cancel_are_listed_and_equal_marks_are_not():
    change = change_between(result("s1", part("penalty", 0)), result("s1", part("forward", 0)))
    assert (change.difference, [item.difference for item in change.parts]) == (0, [4, -4])
    assert change_between(result(receipt="other"), result()) is None


def test_added_and_removed_functions_are_changes():
    change = change_between(result(exercises=OLD), result())
    assert {item.name: item.movement for item in change.parts} == {
        "shrink.threshold": "none → 4",
        "shrink.gone": "1 → none",
        "norm.forward": "none → 4",
    }


def test_a_new_function_that_earns_nothing_moves_no_mark():
    assert change_between(result(exercises=HELD[:1]), result("s1", part("forward", 0))) is None


def test_a_large_regrade_is_summed_up_and_losses_come_first():
    gains = [(result(f"s{at}"), result(f"s{at}", part("penalty", 0))) for at in range(30)]
    summary = summary_of(*gains, (result("loser", part("forward", 0)), result("loser")))
    changes = overview(summary).partition("Marks changed for 31 students")[2]
    assert changes.split()[0] == "loser"
    assert f"31 ×  {CORRECTED}" in changes and "30 ×  shrink.penalty" in changes


def test_faults_are_reported_in_one_order_with_their_cost():
    summary = summary_of(result("a", exercises=HELD), result("b", exercises=HELD))
    one, other = {"rare": ["a"], "often": ["a", "b"]}, {"often": ["b", "a"], "rare": ["a"]}
    for draw in (render_class_report, overview):
        text = draw(summary, one)
        assert text == draw(summary, other)
        assert re.search("withheld 2 grades.*often.*withheld 1 grade.*rare", text, re.DOTALL)


def test_each_case_of_a_sliding_check_counts_a_student_once():
    figures = [Figure(check="Closeness.", text="", share=1, value=n) for n in (3, 4)]
    work = result("s1", part("penalty", figures=figures))
    assert [each.values for each in summary_of(work).measured.values()] == [[3], [4]]


def test_an_empty_class():
    assert "0 students" in render_class_report(summary_of(), {})
    assert "No students" in overview(summary_of())


@pytest.mark.parametrize("student", ["s1", "a-very-long-identifier-from-an-lms_1234567"])
def test_seven_exercises_fit_80_columns_with_no_mark_cut(student):
    ids = ["bpn", "weight_decay", "l1", "batchnorm", "capacity", "fgsm", "gan"]
    functions = {id_: [f"{id_}_{at}" for at in range(4)] for id_ in ids}
    exercises = [exercise(id_, *(part(f, 3.11) for f in functions[id_])) for id_ in ids]
    held = result("held", exercises=[withheld(id_, 16) for id_ in ids])
    text = overview(
        summary_of(result(student, exercises=exercises), held, of=assignment(**functions))
    )
    (line,) = (line for line in text.splitlines() if line.startswith(student[:8]))
    assert line.split()[1:] == ["12.44"] * 7 + ["87.08"]
    assert "…" not in text and student[-2:] in text


def test_a_large_class_gets_a_digest():
    flagged = (result(f"s{at}", part("penalty", at % 5), flags=["Look."]) for at in range(300))
    text = overview(summary_of(*flagged))
    assert len(text.splitlines()) < 25
    assert re.search(r"shrink +6 / 8 +60 +0 +penalty +20%", text)
    assert "300 students" in text and "290 more" in text


def test_a_large_class_may_have_an_exercise_that_is_marked_by_hand_alone():
    exercises = [exercise("norm", part("forward")), exercise("essay")]
    results = (result(f"s{at}", exercises=exercises) for at in range(50))
    summary = summary_of(*results, of=assignment(norm=["forward"], essay=[]))
    assert re.search(r"essay +by hand", overview(summary))
    assert "Essay" in render_class_report(summary, {})


def test_without_automatic_points_nobody_is_said_to_have_full_marks():
    results = (result(f"s{at}", exercises=[exercise("essay")]) for at in range(3))
    page = render_class_report(summary_of(*results, of=assignment(essay=[])), {})
    assert "Distribution of marks" not in page


def test_the_overview_prints_users_text_as_it_is():
    summary = summary_of(full_of("\x1b[2J", "[/red]\n:smile:"))
    text = overview(summary, {MARKUP: ["[bold]\x07"]})
    assert r"[/red]\n:smile:" in text and r"[bold]\x07" in text and "[red]&amp;" in text
    assert not set(text) & set("\x1b\x07")
