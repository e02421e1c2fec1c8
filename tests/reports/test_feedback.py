import html
import re
import subprocess
import sys

import pytest
from rich.console import Console

from autograder.course.result import Listing
from autograder.feedback.reports import wording
from autograder.feedback.reports.feedback import (
    exercise_html,
    notes_html,
    part_html,
    render_feedback,
)
from autograder.feedback.reports.plain import part_text
from autograder.feedback.reports.terminal import part_panel
from tests.reports.records import MARKUP, exercise, failure, full_of, part, result, withheld


def text_of(page):
    """What is left when a sanitiser drops the styles, the pictures and every tag."""
    page = re.sub(r"<(style|svg)\b.*?</\1>", "", page, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def panel_text(item):
    console = Console(width=200, color_system=None)
    with console.capture() as capture:
        console.print(part_panel(item))
    return capture.get()


ROUTES = {
    "page": lambda item: text_of(render_feedback(result("s1", item))),
    "fragment": lambda item: text_of(part_html(item)),
    "exercise": lambda item: text_of(exercise_html(exercise("shrink", item))),
    "text": part_text,
    "terminal": panel_text,
}
every_route = pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)


@every_route
def test_every_route_says_the_same_things_in_the_same_order(route):
    said = route(failure()).replace("`", "")
    for words in (
        "threshold",
        "1 / 4",
        "You keep w whole.",
        "It raised ValueError",
        "part-note",
        "threshold(w), looking at the result dw",
        "[-2, -1, 0, 1, 2]",
        "got-value",
        "expected-value",
        "printed-line",
        "2 of 5 entries are off: [0], [4].",
        "work.ipynb, cell 3",
        "   9  def threshold(w):",
        "→ 10      return w  # source-line",
        "Large weights shrink.",
    ):
        assert words in said
        said = said.partition(words)[2]


@every_route
def test_markup_stays_text_and_control_characters_are_spelt_out(route):
    said = route(failure(MARKUP + "\x1b[2J\u202e\x00"))
    assert said.count(MARKUP + r"\x1b[2J\u202e\x00") == 8
    assert not set(said) & set("\x1b\u202e\x00")


@every_route
@pytest.mark.parametrize("status", wording.STATUS_LABELS)
def test_a_bare_part_gives_its_status(route, status):
    said = route(part("threshold", 0, status=status))
    assert wording.STATUS_LABELS[status].lower() in said.lower()
    assert "None" not in said


@every_route
def test_a_pass_keeps_its_message_and_notes(route):
    said = route(part("threshold", message="Answered.", notes=["Marked as if right."]))
    assert "Answered." in said and "Marked as if right." in said


def test_only_paired_backticks_are_markup():
    page = notes_html(["*a* `b<i>` _c_ `d"])
    assert "*a* <code>b&lt;i&gt;</code> _c_ `d" in page


def test_backticks_in_code_are_left_alone():
    listing = Listing(file="a.py", source='"""Shrinks `w`."""')
    assert "Shrinks `w`." in part_html(failure(code=[listing]))


def test_the_page_holds_what_is_for_the_student_and_not_the_flags():
    said = text_of(render_feedback(full_of("")))
    for words in ("6 / 12", "student-name", "loader-note", "exercise-note", "written-answer"):
        assert words in said
    assert "marked by hand, out of 2" in said and "receipt-1" in said
    assert "instructor-flag" not in render_feedback(full_of(""))
    assert "unconfined" not in said


def test_failures_come_before_passes():
    page = render_feedback(result("s1", part("forward", 0, message="FIRST")))
    assert page.index("FIRST") < page.index("<code>penalty</code>")
    page = render_feedback(result("s1", part("threshold", 0, message="FIRST")))
    assert page.index("FIRST") < page.index("<code>penalty</code>")


def test_every_link_has_its_target():
    page = render_feedback(result("s1", part("threshold", 0), part("forward", 0)))
    targets = re.findall(r'href="#(.*?)"', page)
    assert len(targets) == 4
    assert sorted(targets) == sorted(re.findall(r' id="(.*?)"', page))


def test_a_withheld_mark_is_not_shown_as_zero():
    said = text_of(render_feedback(result(exercises=[withheld("norm")])))
    assert "Withheld" in said and "Held back by a fault." in said
    assert "0 /" not in said


def test_an_unconfined_run_is_declared():
    assert "no sandbox" in render_feedback(result(confinement="unconfined"))


def test_notes_are_all_kept():
    assert notes_html([]) == ""
    notes = [f"note {number}." for number in range(9)]
    assert all(note in notes_html(notes) for note in notes)


def test_a_lone_surrogate_can_be_written_out():
    record = result()
    record.name = "a\ud800"
    assert rb"a\ud800" in render_feedback(record).encode()


@pytest.mark.parametrize(
    ("score", "most", "shown"),
    [(0, 10, "0 / 10"), (100, 100, "100 / 100"), (4 / 3, 4, "1.33 / 4"), (3.999, 4, "3.999 / 4")],
)
def test_marks_are_rounded_but_never_up_to_full(score, most, shown):
    assert wording.mark(score, most) == shown


def test_tex_delimiters_in_a_fragment_stand_alone():
    fragment = part_html(failure(r"$a$ $$b$$ \(c\) \begin{d}\end{d}"))
    assert "tex2jax_ignore mathjax_ignore" in fragment
    assert not re.search(r"[$\\]", re.sub(r"<span>[$\\]</span>", "", fragment))
    assert "<span>" not in re.search("<svg.*</svg>", fragment)[0]
    assert r"$a$ $$b$$ \(c\) \begin{d}\end{d}" in text_of(fragment)


def test_jinja_is_imported_only_to_draw_a_page():
    modules = ("feedback", "plain", "terminal", "class_report", "tables")
    code = "".join(f"import autograder.feedback.reports.{name};" for name in modules)
    code += "import sys; sys.exit('jinja2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_exercise_with_no_check_is_not_said_to_have_passed():
    text = text_of(render_feedback(result(exercises=[exercise("essay")])))
    assert "Marked by hand" in text and "All passed" not in text


def test_a_failed_part_without_points_is_not_said_to_have_passed():
    free = part("penalty", 0).model_copy(update={"max_score": 0})
    own = exercise("shrink", free).model_copy(update={"max_score": 0})
    assert "All passed" not in text_of(render_feedback(result(exercises=[own])))
