"""Builds Gradescope's zip: two scripts, the engine, and what one assignment is marked with."""

import json
import platform
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.generated import generated_files
from autograder.authoring.shipped import course_files, engine_files, shared_fixtures
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.disk import write_whole
from autograder.feedback.reports.wording import counted, points
from autograder.gradebook.policy import read_extensions
from autograder.grading.made_from import marking_files
from autograder.grading.quiz import read_key
from autograder.platforms.gradescope import packages
from autograder.platforms.gradescope.layout import (
    COURSE_FOLDER,
    NOT_MARKED,
    SETTINGS_FILE,
    Settings,
)
from autograder.platforms.gradescope.results import FALLBACK
from autograder.student.stamped_zip import has_stamp, stamped_zip

_STAMP = b"Written by autograder export gradescope"
_SCRIPTS = ("setup.sh", "run_autograder")
_NOT_SHIPPED = ("authoring/", "cli/", "desk/")
_ENGINE_MODULES = (
    "filelock", "jinja2", "nbformat", "numpy", "psutil", "pydantic", "pyseccomp", "pytest", "yaml",
)  # fmt: skip
_ROOMY_MEMORY_MB = 1536


@dataclass(frozen=True)
class Bundle:
    path: Path
    advice: list[str]  # for the instructor


def export_gradescope(course: Course, settings: Settings, out: Path) -> Bundle:
    assignment = course.assignment(settings.assignment)
    path = _destination(course, out)
    granted = read_extensions(course, assignment).granted
    settings = settings.model_copy(update={"extensions": [(e.student, e.until) for e in granted]})
    needed = packages.needed(assignment)
    files = {name: _script(name, settings, "torch" in needed) for name in _SCRIPTS}
    files[SETTINGS_FILE] = settings.model_dump_json(indent=1).encode()
    files["requirements.txt"] = "\n".join([*needed, ""]).encode()
    files["constraints.txt"] = "\n".join([*packages.pins(needed), ""]).encode()
    for name, data in _course_files(course, assignment).items():
        files[f"{COURSE_FOLDER}/{name}"] = data
    for name, data in engine_files().items():
        if not name.startswith(_NOT_SHIPPED):
            files[f"engine/autograder/{name}"] = data
    # Only the instructor may read the zip, since students may have accounts on this machine.
    write_whole(path, stamped_zip(files, _STAMP, _SCRIPTS), mode=0o600)
    return Bundle(path, _advice(course, assignment, settings))


def _destination(course: Course, out: Path) -> Path:
    is_file = out.suffix.lower() == ".zip" and not out.is_dir()
    if not is_file and out.is_file():
        raise UserError(f"{out} is a file whose name does not end in .zip. Give a zip or a folder.")
    path = out if is_file else out / "autograder.zip"
    for folder in ("exercises", "solutions"):
        if path.resolve().is_relative_to((course.root / folder).resolve()):
            raise UserError(f"The zip holds solutions, and would be passed on from {folder}/.")
    if path.exists() and not has_stamp(path, _STAMP):
        raise UserError(f"{path} exists, and this command did not make it. Choose another --out.")
    return path


def _script(name: str, settings: Settings, with_torch: bool) -> bytes:
    text = Path(__file__).with_name(f"{name}.in").read_text(encoding="utf-8")
    for key, value in {
        "FALLBACK": json.dumps(FALLBACK, indent=1),
        "MODULES": " ".join([*_ENGINE_MODULES, *["torch"] * with_torch]),
        "SECONDS": str(settings.seconds_to_live),
        "PYTHON": ".".join(platform.python_version_tuple()[:2]),
        "TORCH": "--torch-backend cpu " * with_torch,
    }.items():
        text = text.replace(f"@{key}@", value)
    return text.encode()


def _course_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    paths = shared_fixtures(course)
    for exercise in assignment.exercises:
        reference = "reference" if exercise.is_package else "reference.py"
        for name in (reference, "test_hidden.py") if exercise.spec.checked else ():
            if not (exercise.secret_dir / name).exists():
                raise UserError(f"{exercise.secret_dir / name} is missing.")
        read_key(exercise)
        paths += marking_files(exercise)
    seed = {"solutions/seed.txt": f"{course.seed()}\n".encode()}
    return course_files(course, assignment, paths) | generated_files(course, assignment) | seed


def _advice(course: Course, assignment: Assignment, settings: Settings) -> list[str]:
    advice = [
        "It holds the solutions, the hidden checks and the seed. Upload it to Gradescope only.",
        f"Set the assignment's autograder points to {points(assignment.max_score)}.",
    ]
    if written := {question.name: question.points for question in assignment.written.values()}:
        listed = ", ".join(f"{id_} ({points(value)})" for id_, value in written.items())
        advice.append(f"For the written questions, enable manual grading and add: {listed}.")
    if settings.marks_visible == "visible":
        advice.append("Marks show at once, so students can find the quiz key by handing in again.")
    if course.spec.late and assignment.spec.due is None:
        advice.append(f"course.yaml gives `{assignment.id}` no `due`, so nothing counts as late.")
    elif course.spec.late:
        extensions = counted(len(settings.extensions), "extension")
        advice.append(f"It holds the deadline and {extensions}. After a change, export it again.")
        if course.spec.late.slip_days:
            advice.append(
                "Gradescope cannot see the other assignments, so it gives each student all their "
                "slip days here. Take off the penalty of those who have fewer left yourself."
            )
    with_torch = any(exercise.spec.library == "torch" for exercise in assignment.exercises)
    if with_torch and (settings.memory_mb or 0) < _ROOMY_MEMORY_MB:
        advice.append(
            "With torch, 768 MB is enough for ordinary answers. One that uses hundreds of MB is "
            f"left unmarked, unless the container has {_ROOMY_MEMORY_MB} MB or more."
        )
    advice.append(
        f"Before you publish, sort by score: {NOT_MARKED} means that the grader failed, and is "
        "not a mark."
    )
    return advice
