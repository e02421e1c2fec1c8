"""Builds synthetic nbgrader courses, and grades them with our engine."""

import copy
import json
from textwrap import dedent

import nbformat
from nbformat import v4
from typer.testing import CliRunner

from autograder.cli import build_app
from autograder.course.model import Course
from autograder.grading.folder import RunFolder
from autograder.grading.run import RunOptions, grade_class
from autograder.platforms.uploads import open_uploads

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
AUTOTESTS = """\
python3:
  dispatch: "type({{snippet}})"
  normalize: "str({{snippet}})"
  check: 'assert {{snippet}} == "{{value}}", "{{message}}"'
  templates:
    default: [{test: "{{snippet}}", fail: "{{snippet}} is wrong"}]
"""


def _cell(make, id_, text, **labels):
    cell = make(dedent(text).strip("\n"))
    flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    if id_:
        cell.metadata["nbgrader"] = flags | labels | {"grade_id": id_}
    return cell


def code(text):
    return _cell(v4.new_code_cell, None, text)


def prose(text):
    return _cell(v4.new_markdown_cell, None, text)


def locked(id_, text):
    return _cell(v4.new_code_cell, id_, text, locked=True)


def answer(id_, text):
    return _cell(v4.new_code_cell, id_, text, solution=True)


def tested(id_, points, text):
    return _cell(v4.new_code_cell, id_, text, grade=True, locked=True, points=points)


tested.__test__ = False


def by_hand(id_, points, text, make=v4.new_markdown_cell):
    return _cell(make, id_, text, grade=True, solution=True, points=points)


def task(id_, points, text):
    return _cell(v4.new_markdown_cell, id_, text, task=True, locked=True, points=points)


def notebook(cells):
    return v4.new_notebook(cells=copy.deepcopy(list(cells)), metadata={"kernelspec": KERNEL})


def write(folder, files):
    """Each file is a notebook or a text."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))


def make_course(root, files, config="", name="ps1"):
    """An nbgrader course with one assignment, and a course.yaml beside it."""
    write(root / "source" / name, files)
    settings = f"c = get_config()\nc.CourseDirectory.course_id = 'synthetic'\n{config}\n"
    listed = f"title: Synthetic\nassignments:\n  ps1: {{title: One, notebooks: source/{name}}}\n"
    write(root, {"nbgrader_config.py": settings, "course.yaml": listed})
    return root


def released(root, name):
    """A notebook as its students get it, without running `generate_assignment`."""
    exercise = next(e for e in Course(root).assignment("ps1").exercises if e.id == name)
    whole = nbformat.read(exercise.source.folder / f"{name}.ipynb", 4)
    for cell, given in zip(whole.cells, exercise.notebook.cells, strict=True):
        cell.source = given.released
    return whole


def cell_of(whole, id_):
    return next(c for c in whole.cells if c.metadata.get("nbgrader", {}).get("grade_id") == id_)


def filled(whole, answers):
    whole = copy.deepcopy(whole)
    for cell in whole.cells:
        if (id_ := cell.metadata.get("nbgrader", {}).get("grade_id")) in answers:
            cell.source = dedent(answers[id_]).strip("\n")
    return whole


def grade(root, students=None, submissions=None, **options):
    """Hands in these students' files, grades everyone, and gives the report and the results."""
    for student, files in (students or {}).items():
        write(root / "submitted" / student / "ps1", files)
    course, out = Course(root), root / "runs/ps1"
    assignment = course.assignment("ps1")
    with open_uploads(
        submissions or root / "submitted", out, "ps1", assignment.exercises
    ) as uploads:
        report = grade_class(course, assignment, uploads, out, RunOptions(jobs=1, **options))
    return report, {result.student: result for result in RunFolder(out).results()}


def parts(result):
    return {part.function: part for exercise in result.exercises for part in exercise.parts}


def scores(result):
    return {name: part.score for name, part in parts(result).items()}


def autograder(*arguments):
    """Runs a command in this process, which has nbgrader in memory already."""
    arguments = list(map(str, arguments))
    return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False)
