import json
import re
import shutil
import zipfile

import nbformat

from tests.handout.filled import WRITTEN, filled_file, filled_notebook
from tests.handout.kit import HARD_THRESHOLD, autograder


def receipt_in(done):
    assert done.returncode == 0, done.stderr
    return re.search(r"Receipt: (\w+)", done.stdout)[1]


def test_the_result_repeats_the_receipt(course, handout, pristine, tmp_path):
    (tmp_path / "class").mkdir()
    for id_ in ("l1", "double"):
        path = handout / f"{id_}.py"
        path.write_text(filled_file(path.read_text(), course.exercise(id_)))
    files = autograder("submit", "--out", tmp_path / "class/files.zip", cwd=handout)
    assert "Nothing is missing." in files.stdout
    shutil.copytree(handout, tmp_path / "class/folder")

    notebook = nbformat.read(pristine / "week-1.ipynb", 4)
    path = handout / "week-1 (1).ipynb"
    nbformat.write(filled_notebook(notebook, course.assignment("week-1")), path)
    alone = autograder("submit", path, "--out", tmp_path / "class/notebook.zip", cwd=handout)

    done = autograder(
        "grade", "week-1", tmp_path / "class", "--out", tmp_path / "run", cwd=course.root
    )
    assert done.returncode == 0, done.stderr
    assert receipt_in(files) != receipt_in(alone)
    for student, submitted in {"files": files, "folder": files, "notebook": alone}.items():
        result = json.loads((tmp_path / f"run/students/{student}/result.json").read_text())
        assert result["receipt"] == receipt_in(submitted)
        assert (result["score"], result["flags"], result["notes"]) == (14, [], [])
        assert result["exercises"][0]["written"]["text"] == WRITTEN


def test_what_is_missing_is_listed_and_an_earlier_zip_is_not_read(course, handout):
    path = handout / "l1.py"
    starter = path.read_text()
    path.write_text(filled_file(starter, course.exercise("l1"), {"soft_threshold": HARD_THRESHOLD}))
    first = autograder("submit", cwd=handout)
    assert "Failing the public checks: soft_threshold\n" in first.stdout
    assert "Functions missing: double, quadruple\n" in first.stdout
    assert "Quiz answers missing: double_sign, double_three\n" in first.stdout
    assert "Written answers missing" not in first.stdout

    path.write_text(starter)
    second = autograder("submit", cwd=handout)
    assert "Written answers missing: l1\n" in second.stdout
    assert "No answer was found at all" in second.stdout
    path.write_text(starter.replace("YOUR ANSWER HERE", "It keeps few weights."))
    assert "No answer was found" not in autograder("submit", "--out", "x.zip", cwd=handout).stdout
    assert receipt_in(first) != receipt_in(second)
    packed = zipfile.ZipFile(handout / "week-1-submission.zip")
    assert packed.namelist() == ["double.py", "l1.py", "week-1.ipynb"]


def test_a_zip_that_submit_did_not_make_is_kept(handout):
    (handout / "week-1-submission.zip").write_text("mine")
    done = autograder("submit", cwd=handout)
    assert done.returncode == 2 and "did not make it" in done.stderr
    assert (handout / "week-1-submission.zip").read_text() == "mine"
