"""How students' text is drawn, how answers are ordered, and how a guide starts a rubric."""

import random
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from autograder.authoring.handout_page import markdown_with_mathml
from autograder.course.model import Course
from autograder.course.schema import ExerciseSpec
from autograder.desk.guide import guide_of
from autograder.desk.likeness import like_order
from autograder.desk.prose import MAX_PAGE, drawn
from tests import toy

HOSTILE = [
    "<script>alert(1)</script><img src=x onerror=alert(2)>",
    "</pre></div><style>body{display:none}</style><form><button data-do=undo autofocus>",
    "[a](javascript:alert(3)) ![b](http://example.org/b.png) <http://example.org> [c]",
    "[c]: http://example.org",
    r"$\text{</math><script>alert(4)</script><h1>x</h1>}$",
    r"$\href{http://example.org}{x} \style{position:fixed}{y} \class{item}{z} \color{red}w$",
    r'$\color{" onclick="alert(5)}{x} \hspace{9999em} \kern{-999em} \rule{999em}{999em}$',
    r"$\text{&#60;img src=x&#62;} \unicode{x3C}b\unicode{x3E}$",
    r"$\def\a{\a\a}\a$ $\newcommand{\b}[1]{#1#1}\b{\b{\b{x}}}$",
    "$" + "{" * 900 + "x" + "}" * 900 + "$ $\\frac$ $x^^$ \u202e\0",
    '```a" onclick="alert(6)\nx\n```',
    "$" + r"\sideset{a}{b}{" * 12 + "x" + "}" * 12 + "$",
    "x" * 500,
]
SAFE = {
    "display", "stretchy", "fence", "form", "accent", "movablelimits", "lspace", "rspace",
    "start", "mathvariant", "width", "linethickness", "displaystyle",
}  # fmt: skip


def test_no_mixture_of_hostile_pieces_gives_markup():
    rng, pieces = random.Random(15), " ".join(HOSTILE[:9]).split()
    mixtures = ["".join(rng.choices([*pieces, "$", "$$", "\n\n", "}"], k=8)) for _ in range(200)]
    for text in (*HOSTILE, *mixtures):
        for tag in BeautifulSoup(drawn(text), "html.parser").find_all():
            assert tag.name.startswith("m") or tag.name in ("p", "pre", "code"), text
            assert tag.attrs.keys() <= SAFE and "999" not in str(tag.attrs), text


@pytest.mark.parametrize(
    ("text", "part"),
    [
        (r"$\frac{a}{b}$", "<mfrac>"),
        ("$a<b$", "<mo>&lt;</mo><mi>b</mi>"),
        ("\\begin{align}a &= b\\\\ c &= d\\end{align}", "<mtable>"),
        (r"$\unknown{x}$", r"<code>\unknown{x}</code>"),
        ("    An *indented* string", "<em>indented</em>"),
        ("[a](http://example.org)", "[a](http://example.org)"),
    ],
)
def test_what_students_write_stays_readable(text, part):
    assert part in drawn(text)


def test_a_short_text_cannot_make_a_huge_page():
    assert len(drawn("|a" * 2000 + "\n" + "|-" * 2000 + "\n" + "|\n" * 25)) < MAX_PAGE
    assert all(len(drawn(text)) < 5000 for text in HOSTILE)


def test_the_courses_own_formulas_are_within_the_limits():
    for path in toy.REPOSITORY.glob("exercises/*/statement.md"):
        text = path.read_text()
        assert drawn(text).count("<math") == markdown_with_mathml().render(text).count("<math")


def test_like_answers_come_one_after_another():
    rng = random.Random(15)
    topics = [[f"word{topic}x{n}" for n in range(8)] for topic in range(5)]
    texts = [f"{rng.random()} the " + " ".join(rng.sample(topics[n % 5], 6)) for n in range(100)]
    order = like_order(texts)
    assert sorted(order) == list(range(100))
    assert sum(order[at] % 5 != order[at + 1] % 5 for at in range(99)) == 4
    assert sorted(like_order(["?", "!", "?"])) == [0, 1, 2] and like_order([]) == []


def test_each_real_guide_starts_a_rubric_that_adds_up_and_tells_students_nothing():
    course = Course(toy.REPOSITORY)
    for exercise in map(course.exercise, course.exercise_ids):
        [question] = exercise.written.values()
        guide, items = guide_of(exercise, question)
        noted = [item for item in items if item.note]
        assert len(noted) > 1 and sum(item.points for item in noted) == question.points
        assert all(item.note[:20] in guide for item in noted)
        assert all(item.words.startswith(("Key point", "Nothing here")) for item in items)


@pytest.mark.parametrize(
    ("guide", "points"),
    [
        ("Any reason.", [2, 1, 0]),
        (
            "## Why\n- 1.5 points: this\n- **½ point** for that\n## Why not\n- 1 pt: x",
            [1.5, 0.75, 0.5, 0],
        ),
        (
            "## why not\n1 mark: x\n\n## Question why\n1. A (1 mark)\n2. B [1 pt]",
            [1, 0.5, 1, 0.5, 0],
        ),
        ("# Why\n| For | Marks |\n|-|-|\n| All | 2 |\n| Most | 1,5 |\n| None | 0 |", [2, 1.5, 0]),
        ("# Why\n- 5 points: this\n- 5 points: that", [2, 1, 0]),
        ("- 1 point: of which question?\n- 1 point: or this?", [2, 1, 0]),
    ],
)
def test_other_shapes_of_guide(tmp_path, guide, points):
    toy.write_files(toy.make_course(tmp_path), {"solutions/powers/marking.md": guide})
    written = {name: {"points": 2, "prompt": "Why"} for name in ("why", "why_not")}
    spec = {"title": "T", "library": "numpy", "functions": {"f": {"points": 1}}, "written": written}
    exercise = replace(Course(tmp_path).exercise("powers"), spec=ExerciseSpec.model_validate(spec))
    shown, items = guide_of(exercise, exercise.written["why_written"])
    assert [item.points for item in items] == points and shown and "why not" not in shown.lower()
