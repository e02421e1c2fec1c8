"""What cannot be run gets a message that names the cause, and the rest is still graded."""

import textwrap

import pytest

from autograder.submission import limits
from autograder.submission.loader import load_cells
from autograder.submission.work import Files
from autograder.submission.written import PLACEHOLDER, question_heading
from tests.submission.forms import BROKEN, NEAR, SAME
from tests.submission.kit import (
    DOUBLE,
    EXPERIMENT,
    NET_STARTER,
    QUADRUPLE,
    RIGHT,
    STARTER,
    WRONG,
    assert_doubles,
    call,
    load,
    markdown,
    notebook,
    passing_reading,
)  # fmt: skip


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
def test_the_caller_of_a_lost_function_is_known_to_use_it(double, assignment):
    readings = load(double + QUADRUPLE, assignment).exercises["twice"].readings
    assert readings["quadruple"].first.uses == ("double",)
    assert "double" not in readings


def test_a_wrongly_indented_method_is_a_syntax_error_of_its_class(assignment):
    work = load(NET_STARTER.replace("    def forward", "     def forward"), assignment)
    [broken] = work.exercises["net"].unusable.values()
    assert broken.status == "raised" and "line 8" in broken.message


@pytest.mark.parametrize("test", ["def try_double():\n    m.double(1)", "def test_double(): f()"])
def test_a_test_of_an_answer_is_not_taken_for_it(assignment, test):
    missing = load(notebook(STARTER, test), assignment).exercises["twice"].unusable["double"]
    assert missing.status == "missing" and "rename" not in missing.message


def test_a_broken_helper_is_reported_at_its_line(assignment):
    work = load("def helper(x):\n    return x +\ndouble = lambda x: helper(x)", assignment)
    program = work.exercises["twice"].readings["double"].first.program
    error, _ = call(program, "double", 1)
    statement = program.statements[error.frames[-1][0]]
    line = statement.line + error.frames[-1][1] - 1
    assert (statement.defines, line, error.cause) == (("helper",), 2, "syntax_error")
    assert "s1.py, line 2" in work.notes[0]


def test_an_untouched_handout(assignment):
    setup = "%matplotlib inline\nimport sys\nsys.path.insert(0, '.')\nfrom autograder import check"
    experiment = "with check.experiment('twice'):\n" + textwrap.indent(EXPERIMENT, "    ")
    cells = (setup, STARTER, "check('twice')", "q_ratio = None", experiment, NET_STARTER)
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


NEAR = {name: case for name, case in NEAR.items() if name != "main"}  # that one is an answer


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
    reading = passing_reading(work, "double", 21, 42)
    [said] = work.exercises["twice"].notes.get("double", ()) + reading.notes
    assert note in said


def test_what_an_answer_needs_and_a_script_beside_the_answers_are_not_named(assignment):
    filled = "T = {}\nT.update(k=2)\ndef double(x):\n    return T['k'] * x\n"
    script = "from core import double\nprint(double(1))\n"
    assert load({"core.py": filled, "try_it.py": script}, assignment).notes == ()


def test_skipped_work_is_named(assignment):
    [note] = load(notebook(RIGHT, "while True:\n    double(1)"), assignment).notes
    assert "skipped" in note and "(core.ipynb, cell 2, line 1)" in note


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("twice.py", "core.ipynb"),
        ("core.ipynb", "answers.py"),
        ("core (2).ipynb", "core (1).ipynb"),
        ("core-1.ipynb", "core.ipynb"),
        ("mine.py", "old/twice.py"),
        ("z.py", "a - Copy.py"),
        ("core.ipynb", "Copy of core.ipynb"),
        ("final.ipynb", "Copy of core.ipynb"),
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
        (b'{"cells": [\n<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> b\n]}', "git conflict"),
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


@pytest.mark.parametrize("files", SAME.values(), ids=SAME)
def test_metadata_and_text_do_not_matter(files, assignment):
    work = load(files, assignment)
    assert_doubles(work)
    assert (work.notes, work.flags) == ((), ())


def test_parsing_warns_of_nothing(assignment, recwarn):
    source = "def double(x):\n    '\\d'\n    return 1if x is 0 else 2 * x"
    work = load({"a.py": source, "b.py": WRONG}, assignment)
    assert "double" in work.exercises["twice"].readings
    assert not recwarn


def test_written_answers(assignment):
    def written(*cells, **files):
        work = load({"core.ipynb": notebook(*cells), **files}, assignment)
        return work.exercises["twice"].written["twice_written"].text

    question = markdown(
        question_heading(assignment.written["twice_written"]) + "\n\nWhy (2 points)"
    )
    graded = {"nbgrader": {"grade_id": "twice_written"}}
    assert written(markdown("# So", id="twice_written"), "x") == "# So"
    assert written(markdown("So", metadata=graded)) == "So"
    assert written(question, markdown("A"), markdown("B"), markdown("## 2. Net")) == "A\n\nB"
    assert written(question, markdown(f"{PLACEHOLDER}\nA"), RIGHT, markdown("B")) == "A"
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


def test_colabs_copy_counts_where_it_has_more_answers(assignment):
    files = {"core.ipynb": notebook(WRONG), "Copy of core.ipynb": notebook(RIGHT)}
    assert_doubles(load(files, assignment))


def test_a_second_answer_past_its_steps_does_not_cost_the_first(assignment, monkeypatch):
    monkeypatch.setattr(limits, "LATER_STEPS", 0)
    written = "%%writefile tools.py\nK = 1\nK = 2\ndef double(x):\n    return K * x"
    assert_doubles(load(notebook(written, WRONG), assignment))


def test_a_running_notebook_is_checked_with_the_file_as_it_is_now(assignment):
    cells = [f"%%writefile tools.py\n{DOUBLE}", "from tools import double"]
    work = load_cells(cells, assignment, "live", Files({"tools.py": WRONG.encode()}, ""))
    readings = work.exercises["twice"].readings["double"]
    assert [call(reading.program, "double", 1)[0] for reading in readings] == [3]


def test_a_file_past_the_limit_is_flagged_though_only_a_later_reading_needs_it(assignment):
    files = {"core.py": f"import big\n{DOUBLE}", "big.py": "#" * (limits.CELL_CHARACTERS + 1)}
    files["__init__.py"] = ""
    (flag,) = load(files, assignment).flags
    assert "`big.py` was not read" in flag


def test_a_script_that_begins_with_a_git_conflict_is_no_web_page(assignment):
    assert_doubles(load(f"<<<<<<< HEAD\n{RIGHT}=======\n{RIGHT}>>>>>>> b\n", assignment))
