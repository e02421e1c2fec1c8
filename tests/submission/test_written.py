"""All text at a written question reaches the marker, and only an untouched question is blank."""

import re

import nbformat
import pytest
from nbconvert import PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.submission.written import PLACEHOLDER
from tests.handout.kit import REPOSITORY, released
from tests.submission.kit import load

CORE = REPOSITORY.assignment("core")
ASKING = list(CORE.written.values())


def answers(work):
    own = work.exercises.values()
    return {item: answer.text for each in own for item, answer in each.written.items()}


TEXT = "Because the penalty's slope stays the same."


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    return released(REPOSITORY, tmp_path_factory.mktemp("handout"), "core")


def in_its_cell(cells, at):
    cells[at].source = TEXT


def beside_the_placeholder(cells, at):
    cells[at].source += f"\n\n{TEXT}"


def under_an_own_heading(cells, at):
    cells.insert(at + 1, new_markdown_cell(f"### Question: why?\n\n{TEXT}"))


def in_the_question(cells, at):
    cells[at - 1].source += f"\n\n{TEXT}"


def in_a_comment(cells, at):
    cells.insert(at + 1, new_code_cell(f"# {TEXT}"))


def in_a_new_cell_in_place_of_its_own(cells, at):
    cells[at] = new_markdown_cell(TEXT)


def after_some_code(cells, at):
    cells[at + 1 : at + 1] = [new_code_cell("x = 1"), new_markdown_cell(TEXT)]


def after_a_check(cells, at):
    cells[at + 1 : at + 1] = [new_code_cell("check('l1')"), new_markdown_cell(TEXT)]


def after_a_plot(cells, at):
    plot = new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1])\nprint('loss:', 1)")
    cells[at + 1 : at + 1] = [plot, new_markdown_cell(TEXT)]


def in_a_comment_above_a_helper(cells, at):
    cells.insert(at + 1, new_code_cell(f"# {TEXT}\ndef tried(x):\n    return x"))


def after_a_helper(cells, at):
    cells[at + 1 : at + 1] = [new_code_cell("def tried(x):\n    return x"), new_markdown_cell(TEXT)]


def printed(cells, at):
    cells.insert(at + 1, new_code_cell(f"print({TEXT!r})"))


def as_prose_in_a_code_cell(cells, at):
    cells.insert(at + 1, new_code_cell(TEXT))


def untouched(cells, at):
    assert PLACEHOLDER in cells[at].source


def as_notebook(book):
    return nbformat.writes(book).encode()


def as_jupyter_script(book):
    return PythonExporter().from_notebook_node(book)[0]


def as_colab_script(book):
    """Colab puts each run of text cells into one string."""
    cells = (c.source if c.cell_type == "code" else f'"""{c.source}\n"""' for c in book.cells)
    return "\n\n".join(cells).replace('\n"""\n\n"""', "\n\n")


@pytest.mark.parametrize("saved", [as_notebook, as_jupyter_script, as_colab_script])
@pytest.mark.parametrize(
    "write",
    [
        in_its_cell,
        beside_the_placeholder,
        under_an_own_heading,
        in_the_question,
        in_a_comment,
        in_a_new_cell_in_place_of_its_own,
        after_some_code,
        after_a_check,
        after_a_plot,
        after_a_helper,
        in_a_comment_above_a_helper,
        printed,
        as_prose_in_a_code_cell,
        untouched,
    ],
)
def test_an_answer_is_found_at_its_own_question_and_no_other(handout, write, saved):
    book, answered = nbformat.read(handout / "core.ipynb", 4), ASKING[0]
    write(book.cells, [cell.id for cell in book.cells].index(answered.item))
    work = load(saved(book), CORE)
    texts = answers(work)
    own = texts.pop(answered.item).removeprefix("### Question: why?\n\n")
    assert own == ("" if write is untouched else TEXT)
    assert set(texts.values()) == {""}


@pytest.mark.parametrize("code", ["def tried(x):\n    return x", "class Tried:\n    x ="])
@pytest.mark.parametrize("keeps_ids", [True, False])
def test_an_own_definition_does_not_end_an_answer_in_a_notebook(handout, code, keeps_ids):
    book, answered = nbformat.read(handout / "core.ipynb", 4), ASKING[0]
    at = [cell.id for cell in book.cells].index(answered.item)
    book.cells[at].source = "See below."
    book.cells[at + 1 : at + 1] = [
        *map(new_code_cell, (code, "# tried(1)")),
        new_markdown_cell(TEXT),
    ]
    for number, cell in enumerate([] if keeps_ids else book.cells):
        cell.id, cell.metadata = f"cell{number}", {}
    texts = answers(load(as_notebook(book), CORE))
    assert texts.pop(answered.item) == f"See below.\n\n{TEXT}"
    assert set(texts.values()) == {""}


def test_a_data_file_that_is_written_in_mid_answer_does_not_end_it(handout):
    book, answered = nbformat.read(handout / "core.ipynb", 4), ASKING[0]
    at = [cell.id for cell in book.cells].index(answered.item)
    book.cells[at + 1 : at + 1] = [new_code_cell("%%writefile a.csv\n1,2"), new_markdown_cell(TEXT)]
    assert answers(load(as_notebook(book), CORE))[answered.item] == TEXT


def test_answers_that_follow_each_other_stay_apart():
    source = "".join(f"{each.item} = 'On {each.name}.'\n# ==== next ====\n" for each in ASKING)
    work = load(source, CORE)
    assert answers(work) == {each.item: f"On {each.name}." for each in ASKING}


def test_a_reworded_prompt_or_heading_is_no_answer(handout):
    book = nbformat.read(handout / "core.ipynb", 4)
    for cell in book.cells:
        if cell.id.startswith(("question-", "statement-")):
            cell.source = re.sub(r"\n\n\S+ |^## \d\. ", r"\g<0>DONE ", cell.source, count=1)
    assert set(answers(load(as_notebook(book), CORE)).values()) == {""}


@pytest.mark.parametrize(
    "form",
    [
        '# {}\n{name} = """\n"""',
        '{name} = """\n"""\n# {}',
        '{name} = """\n"""  # {}',
        '{name} = f"{}"',
        'if __name__ == "__main__":\n    {name} = "{}"',
        '{name} = textwrap.dedent("""{}""").strip()',
        '{name} = ""\n{name} += "{}"',
    ],
)
def test_the_forms_of_an_answer_in_a_file(handout, form):
    exercise = ASKING[0]
    source = (handout / f"{exercise.name}.py").read_text()
    start = source.index(f"{exercise.item} =")
    end = source.index('"""', source.index(PLACEHOLDER, start)) + 3
    source = source[:start] + form.format(TEXT, name=exercise.item) + source[end:]
    assert answers(load(source, CORE))[exercise.item] == TEXT


def answered_with(handout, cell, saved):
    book = nbformat.read(handout / "core.ipynb", 4)
    book.cells.insert([cell.id for cell in book.cells].index(ASKING[0].item) + 1, cell)
    return answers(load(saved(book), CORE))[ASKING[0].item]


@pytest.mark.parametrize(
    "text", [r"$\alpha \nabla \theta$", r"$\underset{w}{\min} \xi$ in C:\Users"]
)
def test_latex_in_a_colab_script_reaches_the_marker_as_it_was_typed(handout, text):
    assert answered_with(handout, new_markdown_cell(text), as_colab_script) == text


@pytest.mark.parametrize(
    "code", [f'print(f"{TEXT} {{r}}")', f'print("{TEXT}", r)', f'display(Markdown("{TEXT}"))']
)
def test_code_that_shows_an_answer_reaches_the_marker(handout, code):
    assert answered_with(handout, new_code_cell(code), as_notebook) == code


def test_a_comment_on_a_marked_function_is_no_answer(handout):
    cell = new_code_cell("# My second try.\ndef l1_penalty(w, alpha):\n    return 0")
    assert answered_with(handout, cell, as_notebook) == ""
