import io
import shutil
import zipfile

import nbformat
import pytest
from rich.console import Console

from autograder.course.errors import UserError
from autograder.student.loop import check_once, open_request
from autograder.student.packed import Grader, grader_of
from autograder.student.terminal import check_view
from tests.handout.filled import filled_file, filled_notebook
from tests.handout.kit import (
    DIAGNOSIS,
    DOUBLE,
    HALVE,
    HARD_THRESHOLD,
    QUADRUPLE,
    autograder,
    python,
    released,
)
from tests.submission.kit import notebook


@pytest.fixture(autouse=True)
def in_the_handout(handout, monkeypatch):
    monkeypatch.chdir(handout)


def fill(course, folder, id_, **changes):
    path = folder / f"{id_}.py"
    text = filled_file(path.read_text(encoding="utf-8"), course.exercise(id_), changes)
    path.write_text(text, encoding="utf-8")


def selection(*targets, course_dir=None, assignment=None):
    with open_request([*map(str, targets)], course_dir, assignment) as job:
        return job.scope.assignment.id, job.selection


def test_one_failure_is_shown_with_its_diagnosis(course, handout):
    fill(course, handout, "l1", soft_threshold=HARD_THRESHOLD)
    fill(course, handout, "double", double="def double(x):\n    return 1 / 0")
    done = autograder("check", cwd=handout)
    assert done.returncode == 1
    assert "✓ l1_penalty  ✓ l1_gradient  ✗ soft_threshold" in done.stdout
    assert "✗ double  ✗ quadruple" in done.stdout
    assert DIAGNOSIS in done.stdout
    assert "ZeroDivisionError" not in done.stdout and "Hint 1" not in done.stdout
    assert "Put that right first" not in done.stdout  # which is a note on `quadruple`


def test_a_finished_notebook_passes_and_no_quiz_answer_is_called_right(course, handout):
    path = handout / "week-1.ipynb"
    wrong = {"double_sign": 'double_sign = "a"'}
    nbformat.write(
        filled_notebook(nbformat.read(path, 4), course.assignment("week-1"), wrong), path
    )
    done = autograder("check", path, cwd=handout.parent)
    assert done.returncode == 0, done.stdout
    assert "? double_sign  ? double_three" in done.stdout
    assert "5 of 5 functions" in done.stdout and "Note" not in done.stdout


def test_hints_come_on_request_even_on_an_old_windows_console(course, handout):
    fill(course, handout, "double", double="def double(x):\n    return x")
    done = autograder("check", "quadruple", "--hints", "2", cwd=handout, PYTHONIOENCODING="cp1252")
    assert (done.returncode, done.stderr) == (1, "")
    assert "x quadruple" in done.stdout and "`quadruple` depends on your `double`" in done.stdout
    assert "Hint 2 of 3: Or multiply by alpha = 2." in done.stdout


def test_a_file_is_checked_with_its_helpers_in_a_checkout(course, tmp_path):
    (tmp_path / "tools.py").write_text(
        "import os; import more\n\ndef twice(x):\n    return more.TWO * x\n"
    )
    (tmp_path / "more.py").write_text("TWO = 2\n")
    (tmp_path / "rival.py").write_text("def double(x):\n    return 0\n")
    answers = "from tools import twice\n\ndef double(x):\n    return twice(x)\n"
    (tmp_path / "mine.py").write_text(f"{answers}{QUADRUPLE}double_sign = 'b'\ndouble_three = 6\n")
    done = autograder("check", tmp_path / "mine.py", cwd=course.root / "exercises")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "l1" not in done.stdout and "rival" not in done.stdout


def test_a_notebook_that_is_loaded_by_run_is_checked_too(course, handout):
    (handout / "0 tools.ipynb").write_bytes(notebook("TWO = 2"))
    fill(course, handout, "double", double='%run "0 tools.ipynb"\ndouble = lambda x: TWO * x')
    assert "✓ double  ✓ quadruple" in autograder("check", "double.py", cwd=handout).stdout


def test_a_file_is_checked_with_a_package_that_it_imports(course, handout):
    (handout / "tools").mkdir()
    (handout / "tools/__init__.py").write_text("from .factors import TWO")
    (handout / "tools/factors.py").write_text("TWO = 2")
    fill(course, handout, "double", double="from tools import TWO\ndouble = lambda x: TWO * x")
    assert "✓ double  ✓ quadruple" in autograder("check", "double.py", cwd=handout).stdout


def test_a_wrong_answer_does_not_run_an_imported_script_over_its_results(course, handout):
    (results := handout / "results.txt").write_text("trained")
    (handout / "tools.py").write_text(f"THREE = 3\nopen({str(results)!r}, 'w').close()")
    fill(course, handout, "double", double="from tools import THREE\ndouble = lambda x: THREE * x")
    assert "✗ double" in autograder("check", "double.py", cwd=handout).stdout
    assert results.read_text() == "trained"


def test_code_that_ends_python_costs_only_its_own_function(course, handout):
    leave = "def l1_penalty(w, alpha):\n    import os\n    os._exit(3)"
    fill(course, handout, "l1", l1_penalty=leave)
    done = autograder("check", "l1.py", cwd=handout)
    assert "✗ l1_penalty  ✓ l1_gradient  ✓ soft_threshold" in done.stdout
    assert "made Python exit" in done.stdout


def test_neither_torch_nor_the_linux_sandbox_is_imported_without_need(course, tmp_path):
    folder = released(course, tmp_path / "tensors", "tensors")
    arguments = ("-X", "importtime", "-m", "autograder", "check")
    done = python(*arguments, cwd=folder)
    assert "Next: `halve` is not written yet." in done.stdout
    assert " pytest\n" in done.stderr and " torch\n" not in done.stderr
    for linux_only in ("confine", "forkserver", "landlock", "seccomp"):
        assert f"autograder.worker.{linux_only}" not in done.stderr


def test_a_missing_library_is_named(course, tmp_path):
    folder = released(course, tmp_path / "tensors", "tensors")
    (folder / "halving.py").write_text(HALVE)
    hidden = "import sys; sys.modules['torch'] = None; from autograder.cli import main; main()"
    done = python("-c", hidden, "check", cwd=folder)
    assert done.returncode == 1
    assert "torch is not installed. Run: python -m pip install torch" in done.stdout


@pytest.mark.parametrize(
    ("line", "words"),
    [("import psutil", "`psutil`"), ("match x:\n        case _: pass", "Python 3.9")],
)
def test_what_the_grader_lacks_fails_here_first(course, handout, monkeypatch, line, words):
    def shown():
        with open_request(["double"], None, None) as request:
            (exercise,) = check_once(request).exercises
        return exercise.result.parts[0]

    fill(course, handout, "double", double=f"def double(x):\n    {line}\n    return 2 * x")
    assert shown().status == "passed"
    older = Grader((3, 9), frozenset({"numpy"}))
    monkeypatch.setattr("autograder.student.checker.grader_of", lambda _: older)
    assert shown().status == "raised" and words in shown().message


def test_a_misspelt_function_comes_before_unwritten_ones(handout):
    (handout / "double.py").write_text(DOUBLE.replace("double", "doubel"))
    with open_request([], None, None) as job:
        view = check_view(check_once(job), hints=0)
    Console(file=(shown := io.StringIO()), width=200).print(view)
    assert "There is a `doubel`" in shown.getvalue()


def test_an_engine_of_another_version_is_pointed_out(monkeypatch):
    monkeypatch.setattr("autograder.student.packed.__version__", "0.0.1")
    with open_request([], None, None) as job:
        assert "and 0.0.1 is installed" in check_once(job).notes[0]


def test_a_handout_of_the_first_release_is_still_read(course, handout, monkeypatch):
    with zipfile.ZipFile(next(handout.glob("*.whl")), "w") as wheel:
        for path in (course.root / "course.yaml", *course.root.glob("exercises/*/*.*")):
            name = path.relative_to(course.root).as_posix()
            wheel.write(path, f"dl_autograder-0.1.0.dist-info/course/{name}")
    fill(course, handout, "double")
    monkeypatch.setattr("autograder.student.packed.__version__", "7.0")
    with open_request(["double.py"], None, None) as job:
        progress = check_once(job)
        assert grader_of(job.scope.course.root) is None
    assert progress.passed
    assert "came with autograder 0.1.0, and 7.0 is installed" in progress.notes[0]


def test_names_and_files_narrow_the_check():
    l1 = ("l1_penalty", "l1_gradient", "soft_threshold")
    assert selection("l1") == selection("L1") == selection("l1.py") == ("week-1", {"l1": l1})
    assert selection("week-1.ipynb", "quadruple")[1] == {"double": ("quadruple",)}
    assert len(selection("double")[1]["double"]) == 4
    assert list(selection("week-1")[1]) == list(selection("week-1.ipynb")[1]) == ["l1", "double"]


def test_the_assignment_follows_from_the_work(course, handout, tmp_path):
    shutil.copy(next(released(course, tmp_path / "other", "tensors").glob("*.whl")), handout)
    assert selection()[0] == "week-1"
    assert selection(tmp_path / "other", course_dir=course.root)[0] == "tensors"
    (handout / "halving.py").write_text(HALVE)
    with pytest.raises(UserError, match="Which assignment"):
        selection()
    assert selection("halve")[0] == selection(assignment="tensors")[0] == "tensors"


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["soft_treshold"], "Did you mean `soft_threshold`"),
        (["l2.py"], "There is no file or folder l2.py"),
        (["week-1.html"], "cannot be run"),
    ],
)
def test_a_wrong_target_is_explained(targets, message):
    with pytest.raises(UserError, match=message):
        selection(*targets)


def test_a_missing_or_damaged_handout_is_explained(course, handout):
    wheel = next(handout.glob("*.whl"))
    wheel.write_bytes(wheel.read_bytes()[:5000])
    with pytest.raises(UserError, match="is damaged"):
        selection()
    wheel.unlink()
    with pytest.raises(UserError, match="There is no handout here"):
        selection()
    with pytest.raises(UserError, match="holds the course's solutions"):
        selection(course.root)
