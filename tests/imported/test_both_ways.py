"""One synthetic course, graded by stock nbgrader and then by us, through nbgrader's commands."""

import csv
import json
import os
import shutil

import nbformat
import pytest
from nbformat import v4
from nbgrader.api import Gradebook

from autograder.course.model import Course
from autograder.grading.folder import RunFolder
from tests import toy
from tests.imported import kit
from tests.imported.kit import AUTOTESTS, answer, by_hand, code, locked, prose, task, tested
from tests.nbgrader_route.kit import SCRIPTS, nbgrader

NAME = "Problem set 1"
CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "synthetic"
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.ClearHiddenTests.begin_test_delimeter = "START SECRET"
c.ClearHiddenTests.end_test_delimeter = "STOP SECRET"
c.Autograde.exclude_overwriting = {"Problem set 1": ["mine.py"]}
"""
FIRST = [
    locked(
        "setup", "import os\nfrom given import SCALE\nrows = open('data/rows.txt').read().split()"
    ),
    answer(
        "total", "def total(xs):\n    ### BEGIN SOLUTION\n    return sum(xs)\n    ### END SOLUTION"
    ),
    tested(
        "1st",
        2,
        """
        assert total([1, 2]) == 3
        ### START SECRET
        print("secret output")
        assert total([-735190264]) == -735190264, "secret message"
        ### STOP SECRET
    """,
    ),
    tested("shares", 3, "sum(total([n] * n) == n * n for n in (1, 2, 3))"),
    tested("silenced", 1, "total([0]) == 0 or 1 / 0\n0.5;"),
    tested(
        "magic", 1, "%time found = total(map(int, rows)) * SCALE\nassert found == 60\ndel found"
    ),
    tested("stderr", 1, "import sys\nif total([3, 4]) != 7:\n    print('No', file=sys.stderr)"),
    tested("state", 1, "assert 'found' not in dir() and os.environ['NBGRADER_EXECUTION']"),
    code("open('made.txt', 'w').write(str(total([5, 6])))"),
    prose("Why is the order of no account?"),
    by_hand("why", 2, "Model answer: addition commutes."),
    task(
        "style",
        1,
        "Write clearly.\n=== BEGIN MARK SCHEME ===\nsecret scheme\n=== END MARK SCHEME ===",
    ),
]
SECOND = [
    answer("twice", "def twice(x):\n    return 2 * x"),
    tested(
        "1st",
        1,
        "### AUTOTEST twice(4)\n### START SECRET\n### AUTOTEST twice(-735190264)\n### STOP SECRET",
    ),
    tested(
        "files",
        1,
        """
        import os, mine
        if os.environ.get("NBGRADER_EXECUTION"):
            assert open("made.txt").read() == "11" == mine.ELEVEN
        """,
    ),
    prose("Print a table."),
    by_hand("why", 1, "print(twice(1))", v4.new_code_cell),
]
ANSWERS = {
    "right": {
        "total": "def total(xs):\n    return sum(xs)",
        "twice": "def twice(x):\n    return x + x",
        "why": "print('<b>commutes</b>')",
    },
    "partial": {
        "total": "def total(xs):\n    return sum(map(abs, list(xs)[:2]))",
        "twice": "def twice(x):\n    return 2 * abs(x)",
    },
    "wrong": {"total": "def total(xs):\n    return 1", "twice": "def twice(x)\n    return 2 * x"},
    "blank": {},
}


def grades(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        return {
            (each.student_id, notebook.name, grade.name): (
                grade.auto_score,
                grade.needs_manual_grade,
            )
            for each in book.assignment_submissions(NAME)
            for notebook in each.notebooks
            for grade in notebook.grades
        }


@pytest.fixture(scope="module")
def both(own_jupyter, tmp_path_factory):
    """The course after both have graded it, and stock nbgrader's grades."""
    os.environ["PATH"] += f"{os.pathsep}{SCRIPTS}"  # stock nbgrader runs `alembic`
    root = tmp_path_factory.mktemp("both") / "hub"
    files = {"first.ipynb": kit.notebook(FIRST), "second.ipynb": kit.notebook(SECOND)}
    files |= {"given.py": "SCALE = 10", "mine.py": "ELEVEN = '11'", "data/rows.txt": "1 2 3"}
    kit.write(root / "source" / NAME, files)
    header = kit.notebook([prose("A synthetic course.")])
    kit.write(root, {"nbgrader_config.py": CONFIG, "autotests.yml": AUTOTESTS})
    kit.write(root, {"source/header.ipynb": header})
    nbgrader(root, "generate_assignment", NAME)
    nbgrader(root, "db", "assignment", "add", NAME, "--duedate=2026-03-01 12:00:00 UTC")
    for student, answers in ANSWERS.items():
        folder = root / "submitted" / student / NAME
        shutil.copytree(root / "release" / NAME, folder)
        own = {p.name: kit.filled(nbformat.read(p, 4), answers) for p in folder.glob("*.ipynb")}
        own["timestamp.txt"] = f"2026-03-0{1 + (student == 'right')} 11:00:00.000000 UTC"
        own["given.py"] = "SCALE = 0"  # the source's takes its place
        own["mine.py"] = (
            f"ELEVEN = '{11 if student in ('right', 'blank') else 0}'"  # this one counts
        )
        kit.write(folder, own)
    (root / "submitted/blank" / NAME / "second.ipynb").unlink()
    nbgrader(root, "autograde", NAME)
    stock = grades(root)
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        marked = book.find_grade("why", "second", NAME, "right")
        marked.manual_score, marked.needs_manual_grade = 0.5, False
        book.db.commit()
    course = root.parent / "course"
    assert kit.autograder("import", "nbgrader", root, "--course", course).exit_code == 0
    assert kit.autograder("nbgrader", root, "--course", course).exit_code == 0
    nbgrader(root, "export", "--to", "stock.csv")  # what nbgrader has graded still exports
    with (root / "nbgrader_config.py").open("a") as file:
        file.write("c.DlAutograder.jobs = 1\n")
    toy.edit(course / "course.yaml", "assignments:", "late: {percent_per_day: 10}\nassignments:")
    assert "with dl-autograder" in nbgrader(root, "autograde", NAME)
    return root, course, stock


def test_each_cell_has_the_score_that_stock_nbgrader_gave(both):
    root, course, stock = both
    exercises = Course(course).assignment("Problem-set-1").exercises
    ours = {}
    for result in RunFolder(root / "autograder-runs/Problem-set-1").results():
        assert all(exercise.beside_code for exercise in result.exercises)
        for exercise in exercises:
            for id_, item in exercise.items.items():
                if item in exercise.points:
                    ours[result.student, exercise.id, id_] = kit.scores(result)[item]
    assert len(ours) == 4 * 8
    assert ours == {key: stock[key][0] for key in ours}
    totals = {s: sum(v for key, v in ours.items() if key[0] == s) for s in ANSWERS}
    assert totals == {"right": 11, "partial": 4, "wrong": 1, "blank": 1}


def test_the_gradebook_is_as_nbgrader_left_it_and_keeps_the_marks_by_hand(both):
    root, _, stock = both
    differences = {key: now for key, now in grades(root).items() if now != stock[key]}
    # nbgrader asks for a mark on a task also where the student has written nothing at all.
    assert differences == {
        ("blank", "first", "style"): (0, False),
        ("right", "second", "why"): (None, False),
    }


def test_nbgraders_export_and_ours_give_the_same_late_mark(both, tmp_path):
    root, _, _ = both
    nbgrader(root, "export")
    with (root / "grades.csv").open() as file:
        theirs = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert theirs == pytest.approx({"right": 11.5 * 0.9, "partial": 4, "wrong": 1, "blank": 1})
    kit.autograder("export", "csv", root / "autograder-runs/Problem-set-1", "--out", tmp_path)
    with (tmp_path / "final-marks.csv").open(encoding="utf-8-sig") as file:
        ours = {row["id"]: float(row["final"]) for row in csv.DictReader(file)}
    assert ours == pytest.approx(theirs)


def test_markers_see_the_hidden_tests_and_students_do_not(both):
    root, _, _ = both
    path = root / "autograded/partial" / NAME / "first.ipynb"
    nbformat.validate(nbformat.read(path, 4))
    assert all(f"secret {x}" in path.read_text() for x in ("output", "message", "scheme"))
    nbgrader(root, "generate_feedback", NAME, "--student", "partial")
    pages = [*root.glob("feedback/*/*/*.html"), *root.glob("autograder-runs/*/students/*/*")]
    assert len(pages) == 2 + 2 * 4
    for page in pages:
        for secret in (
            "735190264",
            "secret output",
            "secret message",
            "secret scheme",
            "Model answer",
        ):
            assert secret not in page.read_text(), page
    assert "A hidden test failed" in (root / "feedback/partial" / NAME / "first.html").read_text()


def test_a_students_markup_stays_text_in_the_formgrader(both):
    root, _, _ = both
    whole = json.loads((root / "autograded/right" / NAME / "first.ipynb").read_text())
    shown = kit.cell_of(nbformat.from_dict(whole), "why").source
    assert "&lt;b&gt;commutes" in shown and "<b>" not in shown


def test_a_second_autograde_changes_nothing(both):
    root, _, _ = both
    assert nbgrader(root, "autograde", NAME).count("Skipping unchanged submission") == 4


def test_a_hand_marked_cell_has_its_prompt_and_its_guide(both):
    first, second = Course(both[1]).assignment("Problem-set-1").exercises
    assert first.written["first.why"].prompt == "Why is the order of no account?"
    assert first.marking_guide("first.why") == "Model answer: addition commutes."
    assert "secret scheme" in first.marking_guide("style")
    assert "secret scheme" not in first.written["style"].prompt
    assert second.written["second.why"].answer == "code"
