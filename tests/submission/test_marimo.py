"""A marimo notebook is read as its cells. The layouts are those that marimo 0.26 saves."""

from textwrap import indent

import pytest

from tests.submission.forms import BY_K, SCRATCH, STYLES
from tests.submission.kit import DOUBLE, QUADRUPLE, assert_doubles, call, load


def cell(code, ending="", header="def _():"):
    return f"@app.cell\n{header}\n{indent(code + chr(10) + ending, '    ')}".rstrip()


def saved(*blocks):
    start = 'import marimo\n\n__generated_with = "0.26.1"\napp = marimo.App(width="medium")'
    end = 'if __name__ == "__main__":\n    app.run()\n'
    return {"core.py": "\n\n\n".join([start, *blocks, end])}


def unparsed(code):
    return f'app._unparsable_cell(\n    r"""\n{indent(code, "    ")}\n    """,\n    name="_",\n)'


LAYOUTS = {
    "long lists of names": [
        cell("K = 2\nL = 3", "return (\n    K,\n    L,\n)"),
        cell(BY_K, "return (double,)", "async def named(\n    K: int,\n    L,\n):"),
    ],
    "a setup and a function": [
        "with app.setup(hide_code=True):\n    K = 2",
        f"@app.function(hide_code=True)\n{BY_K}",
    ],
    "a class": [
        "@app.class_definition\nclass Two:\n    K = 2",
        cell(f"K = Two.K\n{BY_K}", "return K, double"),
    ],
    "cells in any order": [cell(BY_K), cell("K = ONE + 1"), cell("ONE = 1", "return (ONE,)")],
    "code between two texts": [cell(f'mo.md("""a""")\n{DOUBLE}mo.md("""b""")', "return")],
    "a star import": [unparsed("from math import *\nK = floor(2.5)"), cell(BY_K)],
}
PLAIN = {k: v for k, v in (STYLES | SCRATCH).items() if not any(c[0] in "%>" for c in v)}


@pytest.mark.parametrize("blocks", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_is_read(blocks, assignment):
    assert_doubles(load(saved(*blocks), assignment))


def test_every_form_of_notebook_is_read(assignment):
    for cells in PLAIN.values():
        assert_doubles(load(saved(*(cell(code, "return") for code in cells)), assignment))


def test_a_syntax_error_has_its_line_in_the_file_and_costs_one_answer(assignment):
    broken = QUADRUPLE.replace("(x))", "(x) +)").rstrip()
    files = saved(cell('mo.md(\n    r"""\nText\n"""\n)'), unparsed(broken), cell(DOUBLE))
    work = load(files, assignment)
    assert_doubles(work)
    line = files["core.py"].partition("(x) +)")[0].count("\n") + 1
    assert f"core.py, line {line}" in work.exercises["twice"].unusable["quadruple"].message


def test_a_written_answer_is_read(assignment):
    texts = "### Written question: Doubling\n\nWhy (2 points)", "It grows, so we\nreturn it"
    files = saved(*(cell(f'mo.md(r"""\n{text}\n""")', "return") for text in texts))
    assert load(files, assignment).exercises["twice"].written["twice_written"].text == texts[1]


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(
    ("binding", "use"),
    [("_k = {}", "_k"), ("_j, _k = 0, {}", "_k"), ("def _k():\n    return {}", "_k()")],
)
def test_a_name_with_an_underscore_belongs_to_its_cell(assignment, binding, use, k):
    other, own = cell(binding.format(5 - k)), binding.format(k)
    answer = f"def double(x):\n    return {use} * x"
    for code in (f"{own}\n{answer}", f"{answer}\n{own}"):
        work = load(saved(other, cell(code), other), assignment)
        readings = work.exercises["twice"].readings["double"]
        assert {call(reading.program, "double", 21)[0] for reading in readings} == {21 * k}
