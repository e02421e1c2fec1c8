"""The released notebook in a real kernel."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from autograder.authoring.notebook import build_notebook
from tests.handout.filled import filled_notebook, with_answers
from tests.handout.kit import (
    DIAGNOSIS,
    DOUBLE,
    HARD_THRESHOLD,
    QUADRUPLE,
    REPOSITORY,
    released,
    run_notebook,
    text_of,
)
from tests.toy import sample


def errors_in(cell):
    return [output.ename for output in cell.get("outputs", []) if output.output_type == "error"]


def small_notebook(course, answers, *more):
    """The cells of the exercise `double`, and any more, each given as (id, source)."""
    notebook = with_answers(build_notebook(course, course.assignment("week-1")), answers)
    notebook.cells = [c for c in notebook.cells if c.metadata.autograder.get("exercise") != "l1"]
    notebook.cells += [new_code_cell(source, id=id_) for id_, source in more]
    return notebook


@pytest.mark.parametrize("id_", sample(sorted(REPOSITORY.spec.assignments), 4))
def test_filled_with_the_references_it_runs_from_top_to_bottom(id_, tmp_path):
    assignment = REPOSITORY.assignment(id_)
    notebook = nbformat.read(released(REPOSITORY, tmp_path, id_) / f"{id_}.ipynb", 4)
    # Under nbgrader's validation, any check that fails raises.
    cells = run_notebook(filled_notebook(notebook, assignment), tmp_path, NBGRADER_VALIDATING="1")
    for exercise in assignment.exercises:
        for function in exercise.spec.functions:
            assert (
                text_of(cells[f"check-{function}"]) == f"✓ `{function}` passes the public checks."
            )
        outputs = cells[f"experiment-{exercise.id}"].outputs
        assert any("image/png" in output.get("data", {}) for output in outputs), exercise.id
    functions = sum(len(exercise.spec.functions) for exercise in assignment.exercises)
    assert f"{functions} of {functions} functions" in text_of(cells["summary"])


def test_unfinished_work_never_stops_run_all(course, handout):
    (handout / "helpers.py").write_text("def twice(x):\n    return x + x\n")
    answers = {
        "soft_threshold": HARD_THRESHOLD,
        "l1_penalty": "def l1_penalty(w, alpha):\n    raise ValueError('<script>x</script>')",
        "quadruple": QUADRUPLE,
        "double_sign": 'double_sign = "a"',
    }
    notebook = with_answers(nbformat.read(handout / "week-1.ipynb", 4), answers)
    more = {
        "hint": 'check("double", hint=True)',
        "mended": "from helpers import twice\n\ndef double(x):\n    return twice(x)",
        "again": "print(check(quadruple))",
        "engine": "import autograder\nprint(autograder.__file__, 'pytest' in sys.modules)",
    }
    notebook.cells += [new_code_cell(source, id=id_) for id_, source in more.items()]
    cells = run_notebook(notebook, handout)

    assert DIAGNOSIS in text_of(cells["check-soft_threshold"])
    assert DIAGNOSIS in cells["check-soft_threshold"].outputs[0].data["text/html"]
    count = cells["answer-l1_penalty"].execution_count
    assert f"cell [{count}], line 2" in text_of(cells["check-l1_penalty"])
    assert "<script>" not in cells["check-l1_penalty"].outputs[0].data["text/html"]
    assert "`l1_gradient` is not written yet" in text_of(cells["check-l1_gradient"])
    assert "`quadruple` depends on your `double`" in text_of(cells["check-quadruple"])
    assert text_of(cells["experiment-double"]).startswith("The experiment needs double.")
    assert text_of(cells["check-double_sign"]).endswith("answered. It is marked after you hand in.")
    assert "Hint" not in text_of(cells["check-double"])
    assert "Add it to itself." in text_of(cells["hint"]) and "multiply" not in text_of(
        cells["hint"]
    )
    assert text_of(cells["again"]).split("\n")[:2] == [
        "✓ `quadruple` passes the public checks.",
        "None",
    ]
    assert text_of(cells["engine"]).strip().endswith(".whl/autograder/__init__.py False")


def test_nbgrader_gets_no_pass_that_was_not_earned(course, handout):
    notebook = small_notebook(
        course,
        {"double": DOUBLE},
        ("stock", 'os.environ["NBGRADER_EXECUTION"] = "autograde"\ncheck("double")'),
    )
    variables = {"NBGRADER_VALIDATING": "1", "NBGRADER_EXECUTION": "validate"}
    cells = run_notebook(notebook, handout, allow_errors=True, **variables)
    assert [output.output_type for output in cells["check-double"].outputs] == ["display_data"]
    assert (
        errors_in(cells["check-quadruple"])
        == errors_in(cells["check-double_sign"])
        == ["CheckFailed"]
    )
    assert errors_in(cells["stock"]) == ["CheckFailed"]
    assert "nbgrader_config.py" in text_of(cells["stock"])


def test_the_first_cell_names_missing_packages(course, handout):
    notebook = small_notebook(course, {})
    hide = new_code_cell("import sys\nsys.modules['pytest'] = None", id="hide")
    notebook.cells = [hide, *notebook.cells[:2]]
    cells = run_notebook(notebook, handout, allow_errors=True)
    assert '%pip install "pytest' in text_of(cells["setup"])


def test_the_first_cell_names_a_package_that_is_too_old(course, handout, tmp_path):
    old = tmp_path / "old"
    (old / "pydantic-1.10.13.dist-info").mkdir(parents=True)
    (old / "pydantic-1.10.13.dist-info/METADATA").write_text("Name: pydantic\nVersion: 1.10.13\n")
    (old / "pydantic.py").write_text("__version__ = '1.10.13'\n")
    notebook = small_notebook(course, {})
    setup = notebook.cells[1].source
    notebook.cells = [
        new_code_cell(setup, id="installed"),
        new_code_cell(f"import pydantic, shutil\nshutil.rmtree({str(old)!r})", id="upgrade"),
        new_code_cell(setup, id="imported"),
    ]
    cells = run_notebook(notebook, handout, allow_errors=True, PYTHONPATH=str(old))
    for cell in (cells["installed"], cells["imported"]):
        assert errors_in(cell) == ["Stop"] and "restart the kernel" in text_of(cell)
        assert text_of(cell).endswith('%pip install "pydantic<3,>=2.7"')


def test_the_last_check_lists_written_answers_that_are_blank_as_saved(course, handout, tmp_path):
    assignment, path = course.assignment("week-1"), handout / "week-1.ipynb"
    filled = tmp_path / "mine.ipynb"
    nbformat.write(filled_notebook(nbformat.read(path, 4), assignment), filled)
    shutil.copy(path, tmp_path / "blank.ipynb")
    steps = {
        "only": "",
        "which": "import shutil\nshutil.copy('../mine.ipynb', '.')",
        "jupyter": "os.environ['JPY_SESSION_NAME'] = 'course/mine.ipynb'",
        "vs-code": f"__vsc_ipynb_file__ = {str(tmp_path / 'blank.ipynb')!r}",
        "damaged": "os.truncate(__vsc_ipynb_file__, 500)",
    }
    notebook = small_notebook(course, {})
    notebook.cells = [*notebook.cells[:2], new_code_cell("check('l1_penalty')", id="one")]
    notebook.cells += [new_code_cell(f"{step}\ncheck()", id=id_) for id_, step in steps.items()]
    cells = run_notebook(notebook, handout)

    blank = "Written answers still to do in `{}`, as last saved: `l1`."
    assert text_of(cells["only"]).endswith(blank.format("week-1.ipynb"))
    assert "Written answers still to do" in cells["only"].outputs[0].data["text/html"]
    assert text_of(cells["vs-code"]).endswith(blank.format("blank.ipynb"))
    for unknown in ("which", "damaged"):
        assert "cannot see your written answers (`l1`)" in text_of(cells[unknown])
        assert "still to do" not in text_of(cells[unknown])
    for silent in ("one", "jupyter"):
        assert "written answers" not in text_of(cells[silent]).lower()
