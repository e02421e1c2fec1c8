"""Takes examples/course along each route by which a class is graded."""

import ast
import json
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
import psutil
import pytest

from autograder.course.model import Course
from tests.gradescope.container import NO_LANDLOCK, Container, marks, python_for_nobody
from tests.grading.classes import contents, record, wait_until
from tests.grading.test_cluster import LOOPBACK, QUIET
from tests.handout.filled import with_answers
from tests.handout.kit import released, run_notebook, text_of
from tests.toy import REPOSITORY, autograder, edit, sample

ROOT = REPOSITORY / "examples/course"
COURSE, CLASS = Course(ROOT), ROOT / "class"
# What s2 and s3 are told, by the known mistake or else by the cause.
TOLD = {
    "backprop": {
        "s2": {"affine_backward": "mean_for_db", "momentum_step": "new_arrays"},
        "s3": {"affine_forward": "no_bias", "Net.loss": "not_begun"},
    },
    "attention": {
        "s2": {"Attention.weights": "not_scaled", "Attention.forward": None, "Block": None},
        "s3": {"Attention.split": None, "Attention.forward": "forbidden"},
    },
    "training": {
        "s2": {"accuracy": "counts", "train": "low_score", "classify": "low_score"},
        "s3": {"accuracy": None, "classify": "file"},
    },
    "arrays": {
        "s2": {"distances": "squared", "nearest": None, "moving_mean": "too_slow"},
        "s3": {"distances": "loop", "nearest": "must_call", "moving_mean": "forbidden"},
    },
}


def parts(run, student):
    return {part["function"]: part for part in record(run, student)["exercises"][0]["parts"]}


def worked_through(folder, id_):
    """Do the work of s1 in a handout's folder, and give the notebook."""
    source = (CLASS / "s1/work.py").read_text()
    answers = {
        getattr(node, "name", None) or node.targets[0].id: ast.get_source_segment(source, node)
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign)
    }
    notebook = with_answers(nbformat.read(folder / f"{id_}.ipynb", 4), answers)
    nbformat.write(notebook, folder / f"{id_}.ipynb")
    if id_ == "backprop":
        shutil.copytree(CLASS / "s1/nets", folder / "nets", dirs_exist_ok=True)
    for name in COURSE.assignment(id_).collects:
        if (CLASS / "s1" / name).exists():
            shutil.copy(CLASS / "s1" / name, folder)
    return notebook


@pytest.mark.parametrize("id_", sample([*TOLD][::-1]))
def test_from_release_to_grade(id_, tmp_path):
    work, handed_in = released(COURSE, tmp_path / "work", id_), tmp_path / "class"
    worked_through(work, id_)
    checked = autograder("check", cwd=work)
    assert checked.returncode == 0, checked.stdout
    shutil.copytree(CLASS, handed_in, ignore=shutil.ignore_patterns("s1"))
    said = autograder("submit", "--out", handed_in / "s1.zip", cwd=work).stdout
    run = tmp_path / "run"
    assert autograder("grade", id_, handed_in, "--out", run, "--jobs", 1, cwd=ROOT).returncode == 0

    assert record(run, "s1")["score"] == COURSE.assignment(id_).max_score
    assert record(run, "s1")["receipt"] in said
    for student, told in TOLD[id_].items():
        own = parts(run, student)
        assert {name: own[name]["diagnosis"] or own[name]["cause"] for name in told} == told
    if id_ == "training":
        assert record(run, "s3")["flags"][0] == "`weights.npz` was not handed in."
    if id_ == "backprop":
        assert "data:image/png" in (run / "students/s1/feedback.html").read_text()


@pytest.mark.parametrize("id_", sample(TOLD))
def test_through_nbgrader(id_, tmp_path, monkeypatch):
    pytest.importorskip("nbgrader")
    from tests.nbgrader_route.kit import Hub, bytes_under, own_jupyter_folders

    for name, value in own_jupyter_folders(tmp_path).items():
        monkeypatch.setenv(name, value)
    hub = Hub(ROOT, tmp_path / "hub", id_)
    hub.update()
    hub.configure("c.DlAutograder.jobs = 1")
    hub.open_exchange()
    hub("generate_assignment", id_)
    work = shutil.copytree(hub.root / "release" / id_, tmp_path / "work")
    assert all((work / name).is_file() for name in COURSE.assignment(id_).provided)
    worked_through(work, id_)
    hub("release_assignment", id_)
    hub.submit("s1", {str(name): data for name, data in bytes_under(work).items()})
    hub("collect", id_)
    hub("autograde", id_)

    points = COURSE.assignment(id_).exercises[0].points
    wanted = {name.replace(".", "-"): value for name, value in points.items()}
    assert wanted.items() <= hub.auto_scores("s1").items()
    part = next((name for name in points if "." in name), next(iter(points)))
    hub.mark("s1", part.replace(".", "-"), 0.5)
    assert hub.our_export("final") == {"s1": sum(points.values()) - points[part] + 0.5}


def test_a_package_is_checked_in_a_kernel_as_it_is_edited(tmp_path):
    work = released(COURSE, tmp_path, "backprop")
    notebook = worked_through(work, "backprop")
    slip = "p = __import__('pathlib').Path('nets/model.py')\n"
    slip += (
        "p.write_text(p.read_text().replace('0.5 * self.decay', 'self.decay'))\ncheck('Net.loss')"
    )
    notebook.cells.append(nbformat.v4.new_code_cell(slip, id="slip"))
    cells = run_notebook(notebook, work)
    for part in ("affine_backward", "Net.loss", "bowl_rate"):
        said = text_of(cells[f"check-{part.replace('.', '-')}"])
        assert said == f"✓ `{part}` passes the public checks."
    assert "Your penalty is twice as large" in text_of(cells["slip"])


def test_provided_hidden_and_collected_files_reach_a_cluster(tmp_path):
    pytest.importorskip("distributed")
    contact = tmp_path / "scheduler.json"

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", contact]
        return psutil.Popen(command, cwd=tmp_path, **QUIET)

    handed_in = shutil.copytree(CLASS, tmp_path / "class")
    edit(
        handed_in / "s1/work.py",
        "    return (images @",
        "    np.load('train.npz')\n    return (images @",
    )
    options = "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path
    processes = dask("scheduler", "--port", "0"), dask("worker", *options)
    try:
        grade = "grade", "training", handed_in, "--out"
        autograder(*grade, tmp_path / "here", "--jobs", 1, cwd=ROOT)
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        import distributed

        with distributed.Client(address) as client:
            client.wait_for_workers(1, timeout=120)
        done = autograder(*grade, tmp_path / "there", "--scheduler", address, cwd=ROOT)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert done.returncode == 0, done.stderr
    assert record(tmp_path / "there", "s1")["score"] == 10
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


@pytest.mark.parametrize("confinement", ["landlock", "user"])
def test_they_reach_gradescope_and_its_leaderboard(tmp_path, confinement):
    course = shutil.copytree(ROOT, tmp_path / "course")
    both = "toy: {title: Both, exercises: [layers, digits]}\n  backprop:"
    edit(course / "course.yaml", "backprop:", both)
    options = (
        {"lacking": NO_LANDLOCK, "python": python_for_nobody()} if confinement == "user" else {}
    )
    with tempfile.TemporaryDirectory() as name:
        container = Container(Path(name), course)
        shutil.copytree(CLASS / "s1", container.root / "submission", dirs_exist_ok=True)
        work = container.root / "submission/work.py"
        edit(work, "    return (images @", "    np.load('train.npz')\n    return (images @")
        results = container.run(**options)
    assert results["extra_data"]["confinement"] == confinement
    assert results["score"] == 27 and marks(results)["Net.loss"] == 5
    board = {entry["name"].partition(":")[0]: entry["value"] for entry in results["leaderboard"]}
    assert board == {"train": 98.2, "classify": 93.8}
