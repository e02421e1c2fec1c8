"""An exercise of questions alone: several written ones, code, a picture, and select-all."""

import base64

import nbformat
import pytest

from autograder.authoring.handout import handout_files
from autograder.course.model import Course
from autograder.submission.files import read_files
from autograder.submission.loader import load_work
from tests.shapes.kit import changed, course, marker
from tests.toy import autograder

YAML = """
    quiz:
      convex:
        points: 2
        prompt: Which are convex?
        select_all: true
        choices: {a: The square, b: The sine, c: The hinge}
    written:
      why: {points: 2, prompt: "Why does it converge?"}
      loop: {points: 1, prompt: Write the loop., answer: code}
      curve: {points: 3, prompt: Plot the loss., answer: picture}
"""
KEY = "convex: {answer: [a, c], wrong: {b: It bends both ways.}}"
PICTURE = b"\x89PNG\r\n\x1a\n synthetic"
ENCODED = base64.b64encode(PICTURE).decode()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    secret = {"key.yaml": KEY, "marking.md": "Any reason."}
    root = course(tmp_path_factory.mktemp("questions"), YAML, None, "", secret=secret)
    (root / "solutions/ex/test_hidden.py").unlink()
    return root


@pytest.fixture(scope="module")
def handout(root):
    return handout_files(Course(root), Course(root).assignment("hw"))


@pytest.fixture(scope="module")
def mark(root):
    with marker(root) as mark:
        yield mark


def written(mark, files):
    mark(files)
    return mark.result.exercises[0].written_answers


def test_it_verifies(root):
    assert autograder("verify", "--seeds", 1, cwd=root).returncode == 0


@pytest.mark.parametrize(
    ("answer", "score", "said"),
    [
        ('["c", "a"]', 2, ""),
        ('{"a", "c"}', 2, ""),
        ('"A and C"', 2, ""),
        ('"ac"', 2, ""),
        ("[a, c]", 2, ""),
        ('"[a, c]"', 2, ""),
        ('["a) The square", "the hinge"]', 2, ""),
        ('"a"', 0, "A right choice is missing."),
        ("[]", 0, "A right choice is missing."),
        ('"a, b, c"', 0, "(b) is not right. It bends both ways."),
        ('"a, z"', 0, "Set `convex` to a list of all that apply"),
    ],
)
def test_select_all_that_apply(mark, answer, score, said):
    part = mark(f"convex = {answer}")["convex"]
    assert part.score == score and part.message.startswith(said)


@pytest.mark.parametrize("name", ["hw.ipynb", "ex.py"])
def test_an_untouched_handout_has_no_answers(mark, handout, name):
    answers = written(mark, {name: handout[name].decode()})
    assert {item: answer.text for item, answer in answers.items()} == dict.fromkeys(
        ["why_written", "loop_written", "curve_written"], ""
    )


@pytest.mark.parametrize("way", ["output", "attachment", "pasted"])
def test_each_answer_in_a_notebook_reaches_its_own_question(mark, handout, way):
    book = nbformat.reads(handout["hw.ipynb"].decode(), 4)
    cells = {cell.id: cell for cell in book.cells}
    cells["why_written"].source = "The steps shrink."
    cells["loop_written"].source = "for x in data:\n    step(x)"
    picture = cells["curve_written"]
    if way == "output":
        picture.outputs = [nbformat.v4.new_output("display_data", {"image/png": ENCODED})]
    elif way == "attachment":
        picture.attachments = {"a.png": {"image/png": ENCODED}}
    else:
        picture.source = f"![plot](data:image/png;base64,{ENCODED})"
    answers = written(mark, {"hw.ipynb": nbformat.writes(book)})
    assert answers["why_written"].text == "The steps shrink."
    assert answers["loop_written"].text == "for x in data:\n    step(x)"
    assert answers["curve_written"].pictures == [f"data:image/png;base64,{ENCODED}"]
    assert f'src="data:image/png;base64,{ENCODED}"' in mark.page


def test_a_picture_beside_a_file_is_its_answer_and_nothing_else_passes_for_one(
    root, handout, tmp_path
):
    assignment = Course(root).assignment("hw")
    (tmp_path / "ex.py").write_bytes(handout["ex.py"])

    def answer(data):
        (tmp_path / "Curve.PNG").write_bytes(data)
        work = load_work(read_files([tmp_path], collects=assignment.collects), assignment)
        return work.exercises["ex"].written["curve_written"]

    assert answer(PICTURE).pictures == [f"data:image/png;base64,{ENCODED}"]
    assert answer(PICTURE).text != answer(PICTURE + b"!").text
    assert not answer(b"<svg onload=alert(1)>").pictures


@pytest.mark.parametrize("outer", ['"""', "'''"])
@pytest.mark.parametrize("inner", ['"""', "'''"])
def test_code_in_a_file_is_an_answer_whatever_quotes_its_docstring_has(mark, handout, outer, inner):
    code = f"def loop(data):\n    {inner}Steps.\n\n    Once each.{inner}\n    return data"
    blank = "r'''\nYOUR ANSWER HERE\n'''"
    text = changed(handout["ex.py"].decode(), blank, f"r{outer}\n{code}\n{outer}")
    answers = written(mark, {"ex.py": text})
    assert answers["loop_written"].text.replace("'", '"') == code.replace("'", '"')
    assert answers["curve_written"].text == "" and not mark.result.notes


def test_an_answer_may_be_typed_over_its_question(mark, handout):
    notebook = nbformat.reads(handout["hw.ipynb"].decode(), 4)
    next(cell for cell in notebook.cells if cell.id == "question-why").source = "It is convex."
    answers = written(mark, {"hw.ipynb": nbformat.writes(notebook)})
    assert [answer.text for answer in answers.values()] == ["It is convex.", "", ""]


def test_an_answer_goes_on_below_a_plot(mark, handout):
    notebook = nbformat.reads(handout["hw.ipynb"].decode(), 4)
    at = next(at for at, cell in enumerate(notebook.cells) if cell.id == "why_written")
    plot = nbformat.v4.new_code_cell(
        "import matplotlib.pyplot as plt  # for the plot\nplt.plot([1])"
    )
    notebook.cells[at + 1 : at + 1] = plot, nbformat.v4.new_markdown_cell("It is convex.")
    answers = written(mark, {"hw.ipynb": nbformat.writes(notebook)})
    assert [answer.text for answer in answers.values()] == ["It is convex.", "", ""]
