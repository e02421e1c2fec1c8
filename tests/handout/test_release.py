import ast
import io
import json
import re
import shutil
import sys
import zipfile

import nbformat
import pytest
import yaml

from autograder.authoring.handout import handout_files, support_files
from autograder.authoring.notebook import build_notebook
from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.student.packed import grader_of, unpack_course
from autograder.submission.files import read_files
from autograder.submission.loader import load_work
from tests.handout.filled import filled_file
from tests.handout.kit import REPOSITORY, ROOT, autograder, python, released, small_course

ASSIGNMENTS = list(REPOSITORY.spec.assignments)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def opened(files):
    """Every file's text, with archives unpacked and notebooks decoded."""
    texts = {}
    for name, data in files.items():
        if zipfile.is_zipfile(io.BytesIO(data)):
            archive = zipfile.ZipFile(io.BytesIO(data))
            texts |= opened(
                {f"{name}/{inner}": archive.read(inner) for inner in archive.namelist()}
            )
        elif name.endswith(".ipynb"):
            texts[name] = "\n".join(cell.source for cell in nbformat.reads(data.decode(), 4).cells)
        else:
            texts[name] = data.decode()
    return texts


def squeezed(text):
    return "".join(text.split())


def read(path):
    return path.read_text(encoding="utf-8")


def statements_in(path):
    lines = read(path).split("\n")
    return {
        squeezed("".join(lines[node.lineno - 1 : node.end_lineno]))
        for node in ast.walk(ast.parse(read(path)))
        if isinstance(node, ast.Return | ast.Assign | ast.AugAssign)
    }


def secrets_of(course, assignment):
    """What no student may see, without spaces."""
    code, secrets = set(), {course.seed()}
    for exercise in assignment.exercises:
        folder = exercise.secret_dir
        for pattern in ("reference.py", "right*.py", "mistakes*.py"):
            code = code.union(*map(statements_in, folder.glob(pattern)))
        lines = read(folder / "reference.py").split("\n")
        secrets |= {line for line in lines if line.startswith("    return ") and "(" in line}
        secrets |= {x for x in read(folder / "test_hidden.py").split("\n") if "reference." in x}
        for path in folder.glob("marking.md"):
            secrets |= set(read(path).split("\n"))
        for path in folder.glob("key.yaml"):
            for key in yaml.safe_load(read(path)).values():
                secrets |= set(key.get("wrong", {}).values())
    # A commonplace statement, such as `w.grad = gradient`, may stand in public code by chance.
    public = [path for item in assignment.exercises for path in item.public_dir.glob("*.py")]
    public += (ROOT / "autograder/worker").glob("*.py")
    common = squeezed("".join(map(read, public)))
    found = {*map(squeezed, secrets), *(statement for statement in code if statement not in common)}
    return {secret for secret in found if len(secret) > 18}


def leaks(course, assignment, texts):
    whole = squeezed("".join(texts.values()))
    return {secret for secret in secrets_of(course, assignment) if secret in whole}


@pytest.mark.parametrize("id_", ASSIGNMENTS)
def test_nothing_from_solutions_is_in_a_handout(id_, tmp_path):
    assignment = REPOSITORY.assignment(id_)
    files = handout_files(REPOSITORY, assignment)
    texts = opened(files)
    assert any(name.endswith("test_public.py") for name in texts)
    assert not [n for n in texts if re.search(r"solutions|test_hidden|reference\.py|key\.yaml", n)]
    assert not leaks(REPOSITORY, assignment, texts)

    shutil.copy(REPOSITORY.root / "course.yaml", tmp_path)
    shutil.copytree(REPOSITORY.root / "exercises", tmp_path / "exercises")
    alone = Course(tmp_path)
    assert handout_files(alone, alone.assignment(id_)) == files


@pytest.mark.parametrize(
    "name", ["l1/reference.py", "l1/test_hidden.py", "l1/marking.md", "double/key.yaml", "seed.txt"]
)
def test_the_search_finds_a_planted_leak(name, tmp_path):
    course = small_course(tmp_path)
    shutil.copy(tmp_path / "solutions" / name, tmp_path / "exercises/l1/notes.txt")
    assignment = course.assignment("week-1")
    assert leaks(course, assignment, opened(support_files(course, assignment)))


def test_a_link_into_solutions_is_refused(tmp_path):
    course = small_course(tmp_path)
    (tmp_path / "exercises/l1/notes.md").symlink_to(tmp_path / "solutions/l1/marking.md")
    with pytest.raises(UserError, match="link into solutions"):
        released(course, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_other_assignments_and_remarks_stay_behind(pristine):
    whole = "".join(opened(snapshot(pristine)).values())
    assert "def quadruple" in whole
    assert "def halve" not in whole
    assert "staff only" not in whole


def test_the_command_writes_the_same_bytes_each_time(course, pristine, tmp_path):
    done = autograder("release", "week-1", "--out", tmp_path, cwd=course.root, PYTHONHASHSEED="7")
    assert done.returncode == 0, done.stderr
    assert snapshot(tmp_path) == snapshot(pristine)
    assert {"week-1.ipynb", "week-1.html", "l1.py", "double.py", "README.md"} < set(
        snapshot(tmp_path)
    )


def test_a_second_release_updates_its_own_files_and_keeps_others(tmp_path):
    root, out = tmp_path / "course", tmp_path / "out"
    released(small_course(root), out)
    (out / "notes.py").write_text("mine")
    (root / "course.yaml").write_text(
        "title: T\nassignments: {week-1: {title: New, exercises: [l1]}}"
    )
    released(Course(root), out)
    assert (out / "notes.py").read_text() == "mine"
    assert (out / "README.md").read_text().startswith("# New")
    assert not (out / "double.py").exists()


def test_an_edited_file_stops_the_release(course, handout):
    (handout / "l1.py").write_text("an evening's work")
    (handout / "double.py").unlink()
    before = snapshot(handout)
    with pytest.raises(UserError, match=r"holds l1\.py"):
        released(course, handout)
    assert snapshot(handout) == before


def test_a_file_of_the_users_own_stops_the_release(course, tmp_path):
    (tmp_path / "readme.md").write_text("mine")
    with pytest.raises(UserError, match=r"holds readme\.md"):
        released(course, tmp_path)
    with pytest.raises(UserError, match="inside the course's exercises"):
        released(course, course.root / "exercises/l1")
    assert snapshot(tmp_path) == {"readme.md": b"mine"}


@pytest.mark.parametrize("id_", ASSIGNMENTS)
def test_each_part_has_one_answer_cell_and_then_its_check(id_):
    assignment = REPOSITORY.assignment(id_)
    notebook = build_notebook(REPOSITORY, assignment)
    nbformat.validate(notebook)
    ids = [cell.id for cell in notebook.cells]
    assert len(set(ids)) == len(ids)
    prose = squeezed("".join(cell.source for cell in notebook.cells))
    for exercise in assignment.exercises:
        for part in exercise.points:
            check = notebook.cells[ids.index(f"answer-{part}") + 1]
            assert check.source == f'check("{part}")'
            assert check.metadata.autograder == {
                "role": "check",
                "part": part,
                "exercise": exercise.id,
            }
        for line in (exercise.statement + exercise.starter).split("\n"):
            assert squeezed(line) in prose


def test_a_function_follows_the_section_about_it(course):
    cells = build_notebook(course, course.assignment("week-1")).cells
    at = [cell.id for cell in cells].index("answer-l1_gradient")
    assert cells[at - 1].source.startswith("### Its gradient: `l1_gradient`")


def test_the_loader_passes_over_the_support_files(course, pristine):
    files = read_files([pristine])
    assert set(files.contents) == {"week-1.ipynb", "l1.py", "double.py"}
    assert not files.problems
    assert len(support_files(course, course.assignment("week-1"))) == 2


def test_an_unzipped_wheel_shows_its_course_and_is_not_read_as_answers(handout):
    with zipfile.ZipFile(next(handout.glob("*.whl"))) as wheel:
        wheel.extractall(handout / "unzipped")
    (starter,) = handout.glob("unzipped/**/double/starter.py")
    assert starter == handout / "unzipped/autograder/handout/exercises/double/starter.py"
    assert set(read_files([handout]).contents) == {"week-1.ipynb", "l1.py", "double.py"}


def test_the_handout_records_the_graders_python_and_modules(course, tmp_path):
    (tmp_path / "beside_the_instructor.py").touch()
    arguments = ("release", "week-1", "--out", "out", "--course", course.root)
    done = python("-m", "autograder", *arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    grader = grader_of(unpack_course(next(tmp_path.glob("out/*.whl")), tmp_path / "unpacked"))
    assert grader.python == sys.version_info[:2]
    assert {"math", "itertools", "numpy", "sklearn", "yaml", "mpl_toolkits"} < grader.modules
    assert "beside_the_instructor" not in grader.modules
    assert ("winreg" in grader.modules) == (sys.platform == "win32")
    assert grader_of(course.root) is None


def test_requirements_name_the_wheel_by_path_and_only_what_is_needed(pristine):
    wheel, *others = (pristine / "requirements.txt").read_text().split()
    assert wheel.startswith("./") and (pristine / wheel).is_file()
    assert [re.match(r"\w+", line)[0] for line in others] == ["matplotlib"]


def test_a_files_experiment_runs_only_when_asked(course, handout):
    assert python("-c", "import double", cwd=handout).stdout == ""
    early = python("double.py", cwd=handout)
    assert early.stderr == "Write your functions first. See: autograder check double.py\n"
    path = handout / "double.py"
    path.write_text(filled_file(path.read_text(), course.exercise("double")))
    assert python("double.py", cwd=handout).stdout == "'two\\nlines' 4\n"


def test_the_page_has_mathematics_and_needs_no_network(pristine):
    page = (pristine / "week-1.html").read_text(encoding="utf-8")
    assert "<mfrac>" in page and "$" not in page
    assert "<h1>Sparse &amp; &lt;b&gt;bold&lt;/b&gt;</h1>" in page
    assert "Due 2031-03-01 12:00 (UTC)" in page
    assert not re.search(r"<script|<link|src=|url\(", page)


def test_mathematics_that_cannot_be_drawn_is_named(tmp_path):
    course = small_course(tmp_path)
    (tmp_path / "exercises/double/statement.md").write_text(r"$\frobnicate{x}$")
    with pytest.raises(UserError, match=r"double: cannot render \\frobnicate"):
        released(course, tmp_path / "out")


@pytest.mark.parametrize("id_", ASSIGNMENTS)
def test_an_untouched_handout_has_no_attempt_in_it(id_, tmp_path):
    assignment = REPOSITORY.assignment(id_)
    work = load_work(read_files([released(REPOSITORY, tmp_path, id_)]), assignment)
    assert work.notes == ()
    for exercise in assignment.exercises:
        own = work.exercises[exercise.id]
        assert not own.readings and not any(answer.text for answer in own.written.values())
        for cause in own.unusable.values():
            assert re.fullmatch(r"`\w+` is not \w+ yet \([^()]+\)\.", cause.message)


def test_an_untouched_handout_scores_nothing(course, pristine, tmp_path):
    shutil.copytree(pristine, tmp_path / "class/s1")
    done = autograder(
        "grade", "week-1", tmp_path / "class", "--out", tmp_path / "run", cwd=course.root
    )
    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "run/students/s1/result.json").read_text())
    assert (result["score"], result["notes"]) == (0, [])
    assert [flag for flag in result["flags"] if "No answer was found" not in flag] == []
    assert {part["status"] for e in result["exercises"] for part in e["parts"]} == {"missing"}
    assert result["exercises"][0]["written"]["text"] == ""
