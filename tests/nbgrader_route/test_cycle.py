"""The real course, through nbgrader's commands and its exchange."""

import io
import json
import re
import shutil
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup

from autograder.course.model import Course
from tests import toy
from tests.handout.filled import WRITTEN, filled_notebook, right_answers
from tests.nbgrader_route.kit import Hub, bytes_under, nbgrader, script

COURSE = Course(toy.REPOSITORY)
HARD_THRESHOLD = """
def soft_threshold(w_star, h_diag, alpha):
    return w_star * (abs(w_star) > alpha / h_diag)
"""


@pytest.fixture(scope="module")
def term(own_jupyter, tmp_path_factory):
    root = tmp_path_factory.mktemp("term")
    hub = Hub(COURSE.root, root / "dl101", "core")
    script(COURSE.root, "autograder", "nbgrader", hub.root)
    (root / "exchange").mkdir()
    exchange = f"c.Exchange.root = {str(root / 'exchange')!r}\nc.Exchange.cache = 'cache'\n"
    hub.configure(exchange + "c.ExchangeCollect.check_owner = False\nc.DlAutograder.jobs = 1")
    hub("generate_assignment", "core")
    hub("release_assignment", "core")

    core = COURSE.assignment("core")
    for student in ("right", "slip", "untouched", "files", "renamed"):
        (home := root / student).mkdir()
        (home / "nbgrader_config.py").write_text(
            f"{exchange}c.CourseDirectory.course_id = 'dl101'\n"
            f"c.CourseDirectory.student_id = {student!r}"
        )
        nbgrader(home, "fetch_assignment", "core")
        path = home / "core/core.ipynb"
        if student == "files":
            path.unlink()
            answers = right_answers(COURSE.exercise("l1")).values()
            (home / "core/l1.py").write_text("\n\n".join([*answers, f"l1_written = {WRITTEN!r}"]))
        elif student != "untouched":
            changes = {"soft_threshold": HARD_THRESHOLD} if student == "slip" else {}
            notebook = filled_notebook(nbformat.read(path, 4), core, changes)
            notebook.cells.insert(2, nbformat.v4.new_code_cell("import numpy as np"))
            nbformat.write(notebook, path)
        if student == "renamed":
            path.rename(path.with_name("My core (1).ipynb"))
        nbgrader(home, "submit", "core")

    hub("collect", "core")
    script(hub.root, "nbgrader", "autograde", "core")
    hub.mark("slip", "l1_written", 1, "Say why.")
    hub("generate_feedback", "core")
    hub.release_log = hub("release_feedback", "core")
    for student in ("slip", "renamed"):
        nbgrader(root / student, "fetch_feedback", "core")
    hub("export")
    return hub


def test_the_gradebook_equals_autograder_grade(term, tmp_path):
    done = toy.autograder(
        "grade", "core", term.root / "submitted", "--out", tmp_path, "--jobs", 1, cwd=COURSE.root
    )
    assert done.returncode == 0, done.stderr
    marks = {}
    for student in term.totals():
        result = json.loads((tmp_path / "students" / student / "result.json").read_text())
        parts = {p["function"]: p["score"] for e in result["exercises"] for p in e["parts"]}
        automatic = {n: s for n, s in term.auto_scores(student).items() if "_written" not in n}
        assert automatic == parts
        marks[student] = result["score"]
    most = COURSE.assignment("core").max_score
    assert marks["right"] == most and most - 10 < marks["slip"] < most
    assert marks["untouched"] == 0 and marks["files"] == COURSE.exercise("l1").max_score
    assert term.exported() == pytest.approx(marks | {"slip": marks["slip"] + 1})


def test_a_formgrader_mark_reaches_our_exports(term):
    assert term.our_export("written")["slip"] == 1
    assert term.our_export("final") == pytest.approx(term.exported(), abs=0.005)


def test_the_student_fetches_the_diagnosis_and_the_comment(term):
    (page,) = (term.root.parent / "slip/core/feedback").glob("*/core.html")
    assert "Diagnosis" in page.read_text() and "Say why." in page.read_text()
    assert "Diagnosis" not in term.feedback("right").read_text()


def test_the_questions_mathematics_needs_no_script(term):
    page = BeautifulSoup(term.feedback("right").read_text(), "html.parser").body
    assert page.select("math") and not re.search(r"\$.*\$", page.get_text())


def test_a_renamed_notebook_gets_its_feedback(term):
    (page,) = (term.root.parent / "renamed/core/feedback").glob("*/*.html")
    assert page.read_bytes() == term.feedback("renamed").read_bytes()


def test_the_instructor_is_told_who_cannot_fetch_feedback(term):
    told = re.findall(r"(\w+) cannot fetch this feedback.* Send them (.*)", term.release_log)
    assert told == [("files", str(term.feedback("files")))]


def test_the_notebook_names_nbgraders_way_of_handing_in(term):
    text = "\n".join(cell.source for cell in term.released().cells)
    assert "`nbgrader submit core`" in text and "autograder submit" not in text


def test_a_cell_after_an_unanswered_question_is_shown_where_it_was(term, tmp_path):
    hub = Hub(term.course, shutil.copytree(term.root, tmp_path / "hub"), "core")
    notebook, bare = hub.released(), hub.released()
    second = [cell.id for cell in notebook.cells if cell.id.endswith("_written")][1]
    for each in (notebook, bare):
        at = [cell.id for cell in each.cells].index(second)
        each.cells.insert(at + 1, nbformat.v4.new_code_cell("added = 1"))
    for cell in bare.cells:
        cell.metadata, cell.id = {}, "same"
    for student, files in {"untouched": notebook, "files": bare}.items():
        hub.hand_in(student, files)
        hub("autograde", "core", "--student", student)
        cells = nbformat.read(hub.autograded(student), 4).cells
        at = [cell.source for cell in cells].index("added = 1")
        assert cells[at - 1].metadata.nbgrader.grade_id == second


def texts_in(folder):
    for name, data in bytes_under(folder).items():
        if name.suffix == ".whl":
            with zipfile.ZipFile(io.BytesIO(data)) as wheel:
                yield from (wheel.read(member).decode() for member in wheel.namelist())
        elif name.suffix == ".ipynb":
            yield "\n".join(cell.source for cell in nbformat.reads(data.decode(), 4).cells)
        else:
            yield (
                BeautifulSoup(data, "html.parser").get_text()
                if name.suffix == ".html"
                else data.decode()
            )


def test_no_hidden_check_or_seed_is_handed_out(term):
    public = "\n".join(p.read_text() for p in COURSE.root.glob("exercises/*/*.py"))
    secrets = {COURSE.seed()}
    for exercise in COURSE.assignment("core").exercises:
        hidden = (exercise.secret_dir / "test_hidden.py").read_text()
        lines = (line.strip() for line in hidden.split("\n"))
        own = {line for line in lines if re.match(r"def test_|assert.*reference\.", line)}
        assert own
        secrets |= {line for line in own if line not in public}
    folders = [term.root / name for name in ("source", "release", "feedback")]
    for folder in (*folders, term.root.parent / "exchange"):
        text = "\n".join(texts_in(folder))
        assert "soft_threshold" in text
        assert not [secret for secret in secrets if secret in text]
        assert not list(folder.rglob("result.json"))


@pytest.mark.parametrize("name", toy.sample([n for n in COURSE.spec.assignments if n != "core"], 3))
def test_the_references_earn_full_marks_in_every_other_assignment(term, name):
    hub, assignment = Hub(term.course, term.root, name), COURSE.assignment(name)
    hub("generate_assignment", name)
    hub.hand_in("right", filled_notebook(hub.released(), assignment))
    hub("autograde", name)
    points = {part: most for item in assignment.exercises for part, most in item.points.items()}
    written = dict.fromkeys(assignment.written)
    assert hub.auto_scores("right") == points | written


def test_validate_runs_the_public_checks(hub):
    folder = hub.root / "release/toy"
    nbformat.write(hub.toy_notebook(centre=toy.body("centre", "return x")), folder / "toy.ipynb")
    said = nbgrader(folder, "validate", "toy.ipynb")
    assert "VALIDATION FAILED" in said and 'check("centre")' in said
    assert 'check("count")' not in said and 'check("affine")' not in said


def test_validate_fails_an_untouched_handout_and_skips_its_experiment(hub, tmp_path):
    experiment = "import pathlib\n\npathlib.Path('experiment-ran').touch()\n"
    toy.write_files(hub.course, {"exercises/powers/experiment.py": experiment})
    script(hub.course, "autograder", "release", "toy", "--out", tmp_path / "handout")
    assert "experiment-ran" in (tmp_path / "handout/toy.ipynb").read_text()
    said = nbgrader(tmp_path / "handout", "validate", "toy.ipynb")
    assert "VALIDATION FAILED ON 6 CELL(S)" in said
    assert not (tmp_path / "handout/experiment-ran").exists()
