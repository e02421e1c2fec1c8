"""What cannot be run gets a message that names the cause, and the rest is still graded."""

import json

import pytest

from autograder.submission import limits
from autograder.submission.written import PLACEHOLDER, question_heading
from tests.submission.kit import (
    DOUBLE,
    EXPERIMENT,
    NET_STARTER,
    QUADRUPLE,
    RIGHT,
    STARTER,
    WRONG,
    Run,
    assert_doubles,
    load,
    markdown,
    notebook,
)  # fmt: skip

BROKEN = {
    "colon": ("def quadruple(x)\n    return x\n", 1),
    "bracket": ("def quadruple(x):\n    return (x +\n", 2),
    "closing bracket": ("def quadruple(x):\n    return x)\n", 2),
    "quote": ("def quadruple(x):\n    return 'x\n", 2),
    "docstring": ('def quadruple(x):\n    """Four.\n    return x\n', None),
    "no body": ("def quadruple(x):\n    # TODO\n", None),
    "indent": ("def quadruple(x):\n    y = x\n      return y\n", 3),
    "indented def": (" def quadruple(x):\n    return x\n", 1),
    "stranded return": ("def quadruple(x):\n    y = x\nreturn y\n", 3),
    "dedented line": ("def quadruple(x):\n    y = x\nz = y\n    return z\n", 4),
    "decorated": ("@staticmethod\ndef quadruple(x):\n    return x +\n", 3),
    "parameter twice": ("def quadruple(x, x):\n    return x\n", 1),
    "null": ("def quadruple(x):\n    return x\0\n", 2),
    "nested deeply": ("def quadruple(x):\n    return " + "(" * 300 + ")" * 300 + "\n", 2),
}


@pytest.mark.parametrize(("source", "line"), BROKEN.values(), ids=BROKEN)
@pytest.mark.parametrize("in_notebook", [False, True])
def test_a_syntax_error_costs_one_function(source, line, in_notebook, assignment):
    above = "def helper(x):\n    return K * x\n"
    below = (
        'K = 2\nT = [\n1,\n]\ndef double(x):\n    """Twice.\nFlush."""\n    return helper(x)*T[0]'
    )
    text = above + source + below
    work = load(notebook(STARTER, text) if in_notebook else text, assignment)
    assert_doubles(work)
    broken = work.exercises["twice"].unusable["quadruple"]
    code = broken.code
    assert broken.status == "raised"
    assert (code.file, code.cell) == (("core.ipynb", 2) if in_notebook else ("s1.py", None))
    assert code.first_line == 3 and "quadruple" in code.source and "double" not in code.source
    assert line is None or code.error_line == line + 2
    assert code.file in broken.message and f"line {code.error_line}" in broken.message


@pytest.mark.parametrize("double", ["def double(x:\n", STARTER, ""])
def test_the_caller_of_a_lost_function_can_be_lent_one(double, assignment):
    with Run(load(double + QUADRUPLE, assignment).exercises["twice"].program) as run:
        assert run.program.entries["quadruple"].uses == ("double",)
        assert "double" not in run.program.entries
        for module in run.modules.values():
            module.double = lambda x: 2 * x
        assert run["quadruple"](1) == 4


def test_a_broken_helper_is_reported_at_its_line(assignment):
    work = load("def helper(x):\n    return x +\ndouble = lambda x: helper(x)", assignment)
    with Run(work.exercises["twice"].program) as run:
        [(statement, error)] = run.errors
    assert (statement.defines, statement.line, type(error)) == (("helper",), 2, SyntaxError)
    assert "s1.py, line 2" in work.notes[0]


def test_an_untouched_handout(assignment):
    setup = "%matplotlib inline\nimport sys\nsys.path.insert(0, '.')\nfrom autograder import check"
    cells = (setup, STARTER, "check('twice')", "q_ratio = None", EXPERIMENT, NET_STARTER)
    work = load(notebook(*cells), assignment)
    unusable = work.exercises["twice"].unusable | work.exercises["net"].unusable
    assert {part: (u.status, u.message.partition(" (")[0]) for part, u in unusable.items()} == {
        "double": ("missing", "`double` is not written yet"),
        "quadruple": ("missing", "`quadruple` is not written yet"),
        "q_ratio": ("missing", "`q_ratio` is not answered yet"),
        "Scaler": ("missing", "`Scaler` is not written yet"),
    }
    assert work.notes == () and "No answer" in work.flags[0]

    beside = load({"core.ipynb": notebook(*cells), "twice.py": RIGHT}, assignment)
    assert_doubles(beside)
    assert (beside.notes, beside.flags, beside.exercises["twice"].notes) == ((), (), {})


@pytest.mark.parametrize(
    "cell",
    [
        "def double(x):\n    pass",
        "def double(x): ...",
        STARTER + "double = double(2)",
        "from nowhere import double\n" + STARTER,
    ],
)
def test_other_unwritten_forms(cell, assignment):
    assert "not written yet" in load(cell, assignment).exercises["twice"].unusable["double"].message


NEAR = {
    "renamed": ("def doubel(x):\n    return 2 * x", "`doubel` (core.ipynb, cell 2, line 1)"),
    "case": ("def Double(x):\n    return 2 * x", "`Double`"),
    "prefixed": ("def my_own_double(x):\n    return 2 * x", "`my_own_double`"),
    "markdown": (markdown(f"```python\n{DOUBLE}```"), "markdown cell (core.ipynb, cell 2, line 2)"),
    "raw": ({"cell_type": "raw", "source": DOUBLE}, "raw cell"),
    "method": ("class A:\n    def double(x):\n        return 2 * x", "inside `A`"),
    "nested": ("def main():\n    def double(x):\n        return 2 * x", "inside `main`"),
    "comment": ("# def double(x):\n#     return 2 * x", "commented out"),
    "string": (f"'''\n{DOUBLE}'''", "in a string"),
    "main": ("if __name__ == '__main__':\n    def double(x):\n        return x", "__main__"),
}


@pytest.mark.parametrize(("cell", "pointer"), NEAR.values(), ids=NEAR)
@pytest.mark.parametrize("first", ["", STARTER])
def test_near_misses(first, cell, pointer, assignment):
    missing = load(notebook(first, cell), assignment).exercises["twice"].unusable["double"]
    assert missing.status == "missing" and pointer in missing.message


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ((WRONG, DOUBLE), "The last definition counts (core.ipynb, cell 2, line 1)"),
        ((DOUBLE, "def double(:"), "so the earlier one counts"),
        ((DOUBLE, "double = double(1)"), "reused later (core.ipynb, cell 2, line 1)"),
        (("double = lambda x: math.floor(2 * x)",), "`math`, so the starter's was used"),
    ],
)
def test_choices_are_explained(cells, note, assignment):
    work = load(notebook(*cells), assignment)
    assert_doubles(work)
    [said] = work.exercises["twice"].notes["double"]
    assert note in said


def test_skipped_work_is_named(assignment):
    [note] = load(notebook(RIGHT, "while True:\n    double(1)"), assignment).notes
    assert "skipped (core.ipynb, cell 2, line 1)" in note


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("twice.py", "core.ipynb"),
        ("core.ipynb", "answers.py"),
        ("core (2).ipynb", "core (1).ipynb"),
        ("core-1.ipynb", "core.ipynb"),
        ("mine.py", "old/twice.py"),
        ("z.py", "a - Copy.py"),
        ("z.py", "deep/a.py"),
        ("a.py", "b.py"),
    ],
)
def test_two_answers_in_two_files(winner, loser, assignment):
    def files(losing):
        texts = {winner: DOUBLE, loser: losing}
        return {n: notebook(t) if n.endswith("nb") else t for n, t in texts.items()}

    work = load(files(WRONG), assignment)
    assert_doubles(work)
    [flag] = work.flags
    assert f"Those in `{winner}` were graded" in flag and loser in flag
    assert load(files("def double(x):\n    'Same.'\n    return 2*x  # too"), assignment).flags == ()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (notebook(RIGHT)[:-30], "cut short"),
        (b"", "is empty"),
        (b"%PDF-1.7", "is a PDF"),
        (b"<!DOCTYPE html>", "is a web page"),
        (b"[1, 2]", "not a notebook"),
        (b"[" * 100_000, "nested too deeply"),
        (notebook(*[""] * (limits.CELLS + 1)), "5,000 cells"),
        (notebook(RIGHT + "#" * limits.CELL_CHARACTERS), "longer than"),
        ({"a.py": RIGHT.encode("utf-16")}, "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_a_zero_with_the_cause(content, cause, assignment):
    work = load(content, assignment)
    [flag] = work.flags
    assert cause in flag and cause in work.notes[0]
    for exercise in assignment.exercises:
        unusable = work.exercises[exercise.id].unusable
        assert list(unusable) == list(exercise.points)
        assert all(u.status == "missing" and cause in u.message for u in unusable.values())


def code(source, **fields):
    return {"cell_type": "code", "source": source, **fields}


SAME = {
    "repeated ids": notebook(code(DOUBLE, id="a"), code(QUADRUPLE, id="a")),
    "odd metadata": notebook(code(RIGHT, metadata={"nbgrader": 3}), None, metadata=[]),
    "foreign kernel": notebook(RIGHT, metadata={"kernelspec": {"name": "conda-env-x"}}),
    "nbformat 3": json.dumps(
        {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [RIGHT]}]}]}
    ).encode(),
    "20 MB of output": notebook(code(RIGHT, outputs=[{"text": ["0.5, 0.25\n" * 10] * 200_000}])),
    "notebook with BOM": b"\xef\xbb\xbf" + notebook(RIGHT.replace("\n", "\r\n")),
    "surrogate": notebook("# \ud800\n" + RIGHT),
    "indented cell": notebook(code("  def double(x):\n      return 2 * x")),
    "notebook called .py": {"core.py": notebook(RIGHT)},
    "script called .ipynb": {"core.ipynb": RIGHT},
    "BOM and CRLF": {"a.py": ("# é\n" + RIGHT).replace("\n", "\r\n").encode("utf-8-sig")},
    "Windows accents": {"a.py": ("# café\n" + RIGHT).encode("cp1252")},
    "tabs": RIGHT.replace("    ", "\t"),
    "tabs in a starter": {"a.py": b'def double(x):\n    """Twice."""\n\treturn 2 * x\n'},
    "form feed": {"a.py": b"# \x0c \xe2\x80\xa8\n\x0c\n" + RIGHT.encode()},
}


@pytest.mark.parametrize("files", SAME.values(), ids=SAME)
def test_metadata_and_text_do_not_matter(files, assignment):
    work = load(files, assignment)
    assert_doubles(work)
    assert (work.notes, work.flags) == ((), ())


def test_parsing_warns_of_nothing(assignment, recwarn):
    source = "def double(x):\n    '\\d'\n    return 1if x is 0 else 2 * x"
    work = load({"a.py": source, "b.py": WRONG}, assignment)
    assert "double" in work.exercises["twice"].program.entries
    assert not recwarn


def test_written_answers(assignment):
    def written(*cells, **files):
        return (
            load({"core.ipynb": notebook(*cells), **files}, assignment).exercises["twice"].written
        )

    question = markdown(question_heading(assignment.exercises[0]) + "\n\nWhy?")
    graded = {"nbgrader": {"grade_id": "twice_written"}}
    assert written(markdown("# So", id="twice_written"), "x") == "# So"
    assert written(markdown("So", metadata=graded)) == "So"
    assert written(question, markdown("A"), markdown("B"), markdown("## Next")) == "A\n\nB"
    assert written(question, markdown(f"{PLACEHOLDER}\nA"), "x", markdown("B")) == "A"
    assert written(question, markdown(PLACEHOLDER)) == ""
    in_file = {"twice.py": 'twice_written = """\nSo\n"""'}
    assert written(question, markdown(PLACEHOLDER), **in_file) == "So"
    assert len(written(question, markdown("a" * 10**5))) < limits.WRITTEN_CHARACTERS + 100


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("STEPS", "steps"), ("TOTAL_CELLS", "cells"), ("CODE_CHARACTERS", "characters of code")],
)
def test_limits_on_code_are_flagged(limit, cause, assignment, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    work = load({"a.ipynb": notebook("", ""), "b.ipynb": notebook(RIGHT)}, assignment)
    assert cause in work.flags[0]
    assert cause in work.exercises["twice"].unusable["double"].message
