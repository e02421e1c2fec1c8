"""For each tool: how a class is laid out, the commands that are timed, and the verdicts."""

import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.notebook import build_notebook
from autograder.course.model import Assignment, Course
from autograder.course.result import Result
from autograder.grading.engine import default_jobs
from benchmarks.agreement import Verdicts
from benchmarks.measure import Command, Failed
from benchmarks.synthetic import Student

ROOT = Path(__file__).resolve().parents[1]

_AUTOGRADER = [sys.executable, "-m", "autograder"]
_NBGRADER = [sys.executable, "-m", "nbgrader"]
_GRADES = """
SELECT submitted_assignment.student_id, base_cell.name, auto_score >= max_score FROM grade
JOIN base_cell ON base_cell.id = grade.cell_id
JOIN grade_cells ON grade_cells.id = grade.cell_id
JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
WHERE auto_score IS NOT NULL
"""
_OTTER_TEST = """\
import peer_checks
from otter.test_files import test_case

OK_FORMAT = False
name = "{function}"


@test_case(points=1)
def test_{function}({function}):
    peer_checks.check(name, {function})
"""


@dataclass
class Setting:
    course: Course
    assignment: Assignment
    scratch: Path
    otter_environment: Path

    @property
    def functions(self) -> list[str]:
        return [name for exercise in self.assignment.exercises for name in exercise.spec.functions]

    @cached_property
    def peer_checks(self) -> Path:
        folder = self.scratch / "peer-checks"
        folder.mkdir()
        command = [sys.executable, "-m", "benchmarks.record_calls", self.assignment.id, str(folder)]
        print(_run(command, ROOT, _environment(ROOT)), flush=True)
        return folder


def _environment(imports: Path, programs: Path = Path(sys.executable).parent) -> dict[str, str]:
    """Every tool may cache bytecode, and none pays for a thread pool that it has no use for."""
    own = {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(imports),
        "OMP_NUM_THREADS": "1",
    }
    return {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | own


def _run(command: Command, folder: Path, environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        output = (done.stdout + done.stderr)[-2000:]
        raise Failed(f"`{' '.join(map(str, command))}` failed:\n{output}")
    return done.stdout.strip()


def _hand_in(handout: str, student: Student, path: Path) -> Path:
    notebook = json.loads(handout)
    for cell in notebook["cells"]:
        own = cell["metadata"].get("autograder", {})
        if own.get("role") == "answer":
            cell["source"] = student.answers[own["part"]]
        elif own.get("role") == "written":
            cell["source"] = f"A synthetic answer, by {student.id}."
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return path


def _bare_notebook(setting: Setting, *roles: str) -> Any:
    """No experiment, public check or set-up: a peer runs only the answers and its own checks."""
    notebook = build_notebook(setting.course, setting.assignment)
    notebook.cells = [
        cell
        for cell in notebook.cells
        if cell.metadata.autograder.role in ("given", "answer", *roles)
        and cell.metadata.autograder.get("part") in (None, *setting.functions)
    ]
    return notebook


class Grade:
    name = "`autograder grade`"

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.file = f"{setting.assignment.id}.ipynb"

    @property
    def jobs(self) -> int:
        """How many students it marks at once."""
        return default_jobs()

    @property
    def environment(self) -> dict[str, str]:
        return _environment(ROOT)

    def prepare(self, folder: Path, students: Sequence[Student]) -> list[Command]:
        course, assignment = self.setting.course, self.setting.assignment
        handout = json.dumps(build_notebook(course, assignment))
        for student in students:
            _hand_in(handout, student, folder / "class" / student.id / self.file)
        arguments = [assignment.id, "class", "--out", "out", "--course", str(course.root)]
        return [[*_AUTOGRADER, "grade", *arguments]]

    def verdicts(self, folder: Path) -> Verdicts:
        paths = folder.glob("out/students/*/result.json")
        return {
            (result.student, part.function): part.status == "passed"
            for result in (Result.model_validate_json(path.read_bytes()) for path in paths)
            for exercise in result.exercises
            for part in exercise.parts
        }


class OurNbgrader(Grade):
    name = "`nbgrader autograde`, our engine"

    def prepare(self, folder: Path, students: Sequence[Student]) -> list[Command]:
        name = self.setting.assignment.id
        self._write_course(folder)
        _run([*_NBGRADER, "generate_assignment", name], folder, self.environment)
        handout = (folder / "release" / name / self.file).read_text(encoding="utf-8")
        for student in students:
            _hand_in(handout, student, folder / "submitted" / student.id / name / self.file)
        return [[*_NBGRADER, "autograde", name]]

    def verdicts(self, folder: Path) -> Verdicts:
        with closing(sqlite3.connect(folder / "gradebook.db")) as gradebook:
            return {(who, cell): bool(full) for who, cell, full in gradebook.execute(_GRADES)}

    def _write_course(self, folder: Path) -> None:
        course, assignment = self.setting.course, self.setting.assignment
        options = ["--course", str(course.root), "--assignment", assignment.id]
        _run([*_AUTOGRADER, "nbgrader", ".", *options], folder, self.environment)


class StockNbgrader(OurNbgrader):
    name = "stock nbgrader"
    jobs = 1

    @property
    def environment(self) -> dict[str, str]:
        return _environment(self.setting.peer_checks)

    def _write_course(self, folder: Path) -> None:
        notebook = _bare_notebook(self.setting, "check")
        # The checks go last, as Otter's do: a right answer may call a function further down.
        notebook.cells.sort(key=lambda cell: cell.metadata.autograder.role == "check")
        for cell in notebook.cells:
            role, function = cell.metadata.autograder.role, cell.metadata.autograder.get("part")
            label = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
            if role == "answer":
                cell.metadata.nbgrader = label | {"grade_id": cell.id, "solution": True}
            elif role == "check":
                cell.metadata.nbgrader = label | {"grade_id": function, "grade": True, "points": 1}
                cell.source = f'import peer_checks\npeer_checks.check("{function}", {function})'
        source = folder / "source" / self.setting.assignment.id
        source.mkdir(parents=True)
        nbformat.write(notebook, source / self.file)  # type: ignore[no-untyped-call]
        (folder / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "stock"\n')


class Otter(Grade):
    """`otter run` takes one notebook, so a class is one command after another."""

    name = "`otter run`"
    jobs = 1

    @cached_property
    def programs(self) -> Path:
        folder = self.setting.otter_environment
        python = folder / "bin/python"
        if not python.exists():
            print(f"Installing Otter in {folder}", flush=True)
            _run([sys.executable, "-m", "venv", folder], ROOT)
        same = [f"{name}=={version(name).partition('+')[0]}" for name in ("numpy", "torch")]
        install = ["install", "-q", "-c", "constraints.txt", "otter-grader", "ipykernel", *same]
        _run([python, "-m", "pip", *install], ROOT)
        return python.parent

    @property
    def version(self) -> str:
        ask = "import importlib.metadata as m; print(m.version('otter-grader'))"
        return _run([self.programs / "python", "-c", ask], ROOT)

    @property
    def environment(self) -> dict[str, str]:
        return _environment(self.setting.peer_checks, self.programs)

    def prepare(self, folder: Path, students: Sequence[Student]) -> list[Command]:
        (folder / "tests").mkdir()
        for function in self.setting.functions:
            (folder / "tests" / f"{function}.py").write_text(_OTTER_TEST.format(function=function))
        otter, handout = self.programs / "otter", json.dumps(_bare_notebook(self.setting))
        _run([otter, "generate"], folder, self.environment)
        paths = [_hand_in(handout, s, folder / "class" / s.id / self.file) for s in students]
        return [[otter, "run", path, "--no-logo", "--output-dir", path.parent] for path in paths]

    def verdicts(self, folder: Path) -> Verdicts:
        return {
            (path.parent.name, test["name"]): test["score"] == test["max_score"]
            for path in folder.glob("class/*/results.json")
            for test in json.loads(path.read_bytes())["tests"]
            if "score" in test
        }
