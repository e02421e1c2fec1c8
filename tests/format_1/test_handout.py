"""A handout of the first release, in which a synthetic student has made one known mistake."""

import json
import zipfile

import pytest

from tests.format_1.kit import STORED, WHEEL, autograder, edit

DIAGNOSIS = "You divide by the largest entry as it was before the shift."


def run_all(folder):
    """Runs the notebook in a real kernel, and returns the text that each code cell shows."""
    nbclient = pytest.importorskip("nbclient")
    nbformat = pytest.importorskip("nbformat")
    notebook = nbformat.read(folder / "week1.ipynb", 4)
    where = "import autograder\nprint(autograder.__file__)"
    notebook.cells.append(nbformat.v4.new_code_cell(where, id="engine"))
    nbclient.NotebookClient(notebook, timeout=300).execute(cwd=str(folder))
    return {
        cell.id: "\n".join(out.get("text") or out.data["text/plain"] for out in cell.outputs)
        for cell in notebook.cells
        if cell.cell_type == "code"
    }


def assert_checked(shown):
    for function in ("above_minimum", "length", "clip_length"):
        assert "✓" in shown[f"check-{function}"]
    assert DIAGNOSIS in " ".join(shown["check-unit_range"].split())
    assert "0.16666667" in shown["experiment-ranges"]
    assert "3 of 4" in shown["summary"]


def test_the_notebook_runs_with_its_own_wheel(root):
    shown = run_all(root / "handout")

    assert WHEEL in shown["engine"]
    assert_checked(shown)


def test_the_notebook_runs_with_this_engine_inside_the_course(root):
    folder = (root / "handout").rename(root / "course/work")
    (folder / WHEEL).unlink()
    shown = run_all(folder)

    assert ".whl" not in shown["engine"]
    assert_checked(shown)


def test_check_reads_the_course_from_the_old_wheel(root):
    said = autograder("check", cwd=root / "handout", status=1)

    assert DIAGNOSIS in said
    assert "3 of 4" in said


def test_submit_gives_the_receipt_that_the_release_gave(root):
    # The stored result of s1 was made from this notebook alone.
    handout, notebook = root / "handout", STORED / "class/s1_101_assignsubmission_file/week1.ipynb"
    (handout / "week1.ipynb").write_bytes(notebook.read_bytes())
    said = autograder("submit", "week1.ipynb", cwd=handout)

    assert (
        json.loads((STORED / "run/students/moodle-101/result.json").read_bytes())["receipt"] in said
    )
    assert "4 of 4" in said
    with zipfile.ZipFile(handout / "week1-submission.zip") as packed:
        assert packed.read("week1.ipynb") == notebook.read_bytes()


def test_release_updates_the_folder_that_it_once_wrote(root):
    # The notebook is the only file that the student has edited.
    (root / "handout/week1.ipynb").unlink()
    edit(root / "course/exercises/lengths/statement.md", "Keep its direction.", "Do not turn it.")
    autograder("release", "week1", "--out", root / "handout", cwd=root / "course")

    assert "Do not turn it." in (root / "handout/week1.html").read_text(encoding="utf-8")
