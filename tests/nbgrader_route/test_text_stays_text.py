"""nbgrader passes Markdown cells through nbconvert, which keeps any HTML that it finds."""

from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from autograder.course.result import Result
from autograder.gradebook.final import Line
from autograder.platforms.nbgrader.headings import result_heading_html
from autograder.platforms.nbgrader.marked_notebook import as_text

PIECES = [
    "<img src=x>", "</div>", "</style>", "<!--", "![a](b)", "[a](javascript:b)", "<http://a>", "\n",
    "\n\n", "\r", "\u2028", "    ", "$", "$$", "\\begin{a}", "\\end{a}", "```", "`", "# ", "---",
    "&lt;", "|", "*", "word",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def drawn(markdown):
    return BeautifulSoup(markdown2html(markdown), "html.parser")


@quick
@given(texts)
def test_an_answer_is_one_element_that_holds_what_was_typed(text):
    (element,) = drawn(as_text(f"a{text}z")).find_all()
    assert element.get_text() == f"a{text}z".replace("\r", "\\r")


@quick
@given(texts)
def test_a_note_or_a_markers_comment_adds_no_markup(text):
    fields = {"student": "s", "assignment": "a", "score": 0, "max_score": 1, "exercises": []}
    result = Result(notes=[text], confinement="landlock", **fields)
    page = drawn(result_heading_html(result, [], [Line("Total", "1", text)]))
    line, note = page.find_all("li")
    assert [tag.name for tag in line.find_all()] == ["b", "span"]
    assert {tag.name for tag in note.find_all()} <= {"code", "span"}
    assert not page.select("img, a")


def test_tex_that_links_or_defines_is_not_drawn():
    assert "tex2jax_ignore" in as_text(r"$\href{javascript:a()}{b}$")
    assert "tex2jax_ignore" not in as_text(r"$\frac{\alpha}{H_{ii}}$")
