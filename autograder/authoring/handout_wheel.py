"""Builds a handout's wheel, which holds the student's part of the engine and the public checks.

pip can install the wheel, and Python can import from it without installing it. The course is in
its folder `autograder/handout/`, which autograder/student/packed.py reads.
"""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import hatchling.build

from autograder import __version__
from autograder.authoring import requirements
from autograder.authoring.generated import generated_files
from autograder.authoring.shipped import course_files, engine_files, shared_fixtures
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.source import read_source
from autograder.disk import files_under, write_whole

# A student gets these parts of the engine, and the modules at its top level.
_FOR_STUDENTS = (
    *("student/", "grading/", "checks/", "sandbox/", "submission/", "feedback/", "worker/"),
    *("course/", "cli/__init__.py", "cli/common.py", "cli/check.py", "cli/submit.py"),
)
# These tables map a module to the package that it comes from.
_NOTEBOOK_NEEDS = {"yaml": "pyyaml"} | {
    name: name
    for name in ("filelock", "jinja2", "numpy", "psutil", "pydantic", "pytest", "rich", "tzdata")
}
_ENGINE_NEEDS = _NOTEBOOK_NEEDS | {"typer": "typer", "watchfiles": "watchfiles"}
_USUAL_PACKAGES = {"torch": "torch", "matplotlib": "matplotlib", "sklearn": "scikit-learn"}

_PYPROJECT = """\
[project]
name = "{name}"
version = "{version}"
description = "The student's commands, check and submit"
requires-python = ">=3.11"
dependencies = {dependencies}
scripts.autograder = "autograder.cli:main"

[tool.hatch.build.targets.wheel]
packages = ["autograder"]
ignore-vcs = true
"""


def wheel_name(assignment: Assignment) -> str:
    return f"dl_autograder-{__version__}-{build_tag(assignment)}-py3-none-any.whl"


def build_tag(assignment: Assignment) -> str:
    """Name the assignment in a wheel's build tag, which starts with a digit and has no hyphen."""
    return f"0_{assignment.id.replace('-', '_')}"


def exercise_packages(assignment: Assignment) -> dict[str, str]:
    """Map each module that the exercises import and the engine does not to its requirement."""
    importers: dict[str, Path] = {}
    for exercise in assignment.exercises:
        texts = {p: read_source(p) for p in files_under(exercise.public_dir) if p.suffix == ".py"}
        texts |= {exercise.public_dir / name: t for name, t in exercise.starter_files.items()}
        imported = requirements.imported_by(texts, exercise.course_root, exercise.provided.values())
        importers = imported | {exercise.spec.library: exercise.public_dir} | importers
    wanted = sorted(importers.keys() - _ENGINE_NEEDS.keys())
    return {module: _requirement(_package_of(module, importers[module])) for module in wanted}


def build_wheel(course: Course, assignment: Assignment) -> bytes:
    engine = {
        name: data
        for name, data in engine_files().items()
        if name.startswith(_FOR_STUDENTS) or "/" not in name
        if "/notebooks/" not in name
    }
    handout = course_files(course, assignment, _public_paths(course, assignment))
    handout |= generated_files(course, assignment)
    handout["handout-facts.json"] = json.dumps(_facts(assignment), indent=1).encode()
    pyproject = _PYPROJECT.format(
        name=requirements.ENGINE,
        version=__version__,
        dependencies=json.dumps([_requirement(package) for package in _ENGINE_NEEDS.values()]),
    )
    with tempfile.TemporaryDirectory(prefix="autograder-") as project, contextlib.chdir(project):
        write_whole(Path("pyproject.toml"), pyproject)
        for folder, files in {"autograder": engine, "autograder/handout": handout}.items():
            for name, data in files.items():
                write_whole(Path(folder, name), data)
        # This is the standard build hook of PEP 517, which builds the current folder.
        return Path(hatchling.build.build_wheel(project)).read_bytes()


def _facts(assignment: Assignment) -> dict[str, object]:
    """Say what the notebook needs, and what the grader has. The grader is this Python."""
    return {
        "engine_version": __version__,
        "engine_needs": {module: _requirement(name) for module, name in _NOTEBOOK_NEEDS.items()},
        "exercises_need": exercise_packages(assignment),
        "grader_python": sys.version_info[:2],
        "grader_modules": requirements.importable_modules(),
    }


def _public_paths(course: Course, assignment: Assignment) -> list[Path]:
    paths = shared_fixtures(course)
    paths += [path for item in assignment.exercises for path in files_under(item.public_dir)]
    paths += assignment.provided.values()  # also those in a folder that is a link
    secret = (course.root / "solutions").resolve()
    for path in paths:
        if path.resolve().is_relative_to(secret):
            raise UserError(f"{path} is a link into solutions/, which no student may see.")
    return paths


def _package_of(module: str, importer: Path) -> str:
    if module in _USUAL_PACKAGES:
        return _USUAL_PACKAGES[module]
    if found := requirements.packages_by_module().get(module):
        return min(found)
    raise UserError(
        f"{importer} imports `{module}`, which is not installed. Install it, so that the "
        "handout's requirements can name the right package."
    )


def _requirement(package: str) -> str:
    """Add the range of versions that the engine states for a package, if it states one."""
    return package + requirements.engine_requirements().get(package.lower(), "")
