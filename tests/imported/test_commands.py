"""`import nbgrader`, `verify`, and the commands that work otherwise or not at all."""

import contextlib

import pytest

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.platforms.nbgrader.feedback import copy_for_fetching
from tests import toy
from tests.imported import kit
from tests.imported.kit import answer, autograder, tested

SOUND = kit.notebook([answer("x", "x = 1"), tested("one", 1, "assert x == 1")])


@pytest.fixture
def root(tmp_path):
    return kit.make_course(tmp_path / "hub", {"work.ipynb": SOUND})


@pytest.mark.parametrize(
    "listed",
    [
        "assignments:\n    old:  # mine\n      title: Old\n      exercises:\n      - a\n"
        "\n# last\ntimezone: UTC\n",
        "assignments:\r\n  old: {title: Old, exercises: [a]}  # mine",
        "Assignments: {old: {title: Old, exercises: [a]}}  # mine\n",
    ],
)  # fmt: skip
def test_import_adds_lines_once_and_keeps_the_rest(root, tmp_path, listed):
    path = tmp_path / "course.yaml"
    path.write_bytes(f"title: Mine\n{listed}".encode())
    other = kit.notebook(SOUND.cells)
    other.metadata.kernelspec = {"name": "ir", "display_name": "R", "language": "R"}
    kit.write(root / "source", {"old/a.ipynb": SOUND, "r/a.ipynb": other, "cut/a.ipynb": "{"})
    said = " ".join(autograder("import", "nbgrader", root, "--course", tmp_path).output.split())
    assert "Only Python notebooks" in said and "is not a readable notebook" in said
    specs = Course(tmp_path).spec.assignments
    folders = {id_: spec.notebooks for id_, spec in specs.items()}
    assert folders == {"old": None, "old-2": "hub/source/old", "ps1": "hub/source/ps1"}
    written = path.read_bytes()
    assert b"# mine" in written and not (root / "gradebook.db").exists()
    autograder("import", "nbgrader", root, "--course", tmp_path)
    assert path.read_bytes() == written


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("notebooks: source/ps1, exercises: [a]", "not both"),
        ("notebooks: source/gone", "is not a folder"),
        ("notebooks: source", "holds no notebook"),
        ("weight: 1", "`assignments.ps1.exercises`: missing"),
    ],
)
def test_a_wrong_line_is_named(root, line, message):
    toy.edit(root / "course.yaml", "notebooks: source/ps1", line)
    with pytest.raises(UserError, match=message):
        Course(root).assignment("ps1")


def test_verify_names_free_points_and_why_a_source_fails(root):
    kit.write(
        root / "source/ps1",
        {
            "free.ipynb": kit.notebook([*SOUND.cells, tested("gift", 1, "assert 1")]),
            "lacks.ipynb": kit.notebook([answer("x", "import absent_here\nx = 1"), SOUND.cells[1]]),
            "shell.ipynb": kit.notebook([answer("x", "x = !echo 1\nx = len(x)"), SOUND.cells[1]]),
            "over.ipynb": kit.notebook([tested("many", 1, "5")]),
        },
    )
    done = autograder("verify", "--course", root)
    said = " ".join(done.output.split())
    assert done.exit_code == 1 and "Faults: 3." in said
    assert (
        "ps1/free: `gift` gives points with no answer" in said and said.count("gives points") == 1
    )
    assert "No module named 'absent_here'. Install that package" in said
    assert "has a shell command" in said and "`many` ends in the number 5" in said


@pytest.mark.parametrize(
    "command", ["release ps1 --out out", "export gradescope ps1 --out out", "check"]
)
def test_commands_that_do_not_apply_say_so(root, command):
    kit.write(root, {"work.ipynb": SOUND})
    with contextlib.chdir(root), pytest.raises(UserError, match="is an imported nbgrader"):
        autograder(*command.split())


def test_similarity_compares_what_students_wrote(root, tmp_path):
    shared = "\n".join(
        f"v = [k ** {n} for k in range(9) if k % 2 {op} 1]" for n, op in enumerate("<>+-*/&|")
    )
    for student, text in {"s1": shared, "s2": shared, "s3": "x = 1", "s4": "x = 2"}.items():
        kit.write(root / "submitted" / student, {"ps1/work.ipynb": kit.filled(SOUND, {"x": text})})
    done = autograder(
        "similarity", "ps1", root / "submitted", "--out", tmp_path / "out", "--course", root
    )
    assert "s1 and s2" in done.output and "Pairs to look at: 1," in done.output


def test_pages_of_notebooks_that_stock_nbgrader_graded_stay_their_own(tmp_path):
    for name in ("p1", "p2"):
        notebooks = {f"{step}/{name}.ipynb": {"metadata": {}} for step in ("submitted", "graded")}
        kit.write(tmp_path, notebooks | {f"pages/{name}.html": name})
    for page in sorted(tmp_path.glob("pages/*")):
        copy_for_fetching(page, tmp_path / "submitted", tmp_path / "graded")
    assert [page.read_text() for page in sorted(tmp_path.glob("pages/*"))] == ["p1", "p2"]
