"""Collects the files of the engine and of a course, for a handout or for Gradescope's zip."""

from collections.abc import Iterable
from pathlib import Path

import yaml

import autograder
from autograder.course.model import Assignment, Course
from autograder.disk import files_under


def engine_files() -> dict[str, bytes]:
    """Read the engine's files, by their paths inside the `autograder` package."""
    package = Path(autograder.__file__).parent
    return _read(package, files_under(package))


def course_files(course: Course, assignment: Assignment, paths: Iterable[Path]) -> dict[str, bytes]:
    """Make a course that holds these files and only this assignment.

    Its course.yaml is written anew, so that comments and other assignments stay behind.
    """
    alone = {"assignments": {assignment.id: assignment.spec}, "gradebook": None}
    spec = course.spec.model_copy(update=alone).model_dump(mode="json", exclude_none=True)
    return _read(course.root, paths) | {
        "course.yaml": yaml.safe_dump(spec, sort_keys=False).encode()
    }


def shared_fixtures(course: Course) -> list[Path]:
    """List the course's conftest.py, if it has one. Every exercise's checks may need it."""
    return list(course.root.glob("exercises/conftest.py"))


def _read(root: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    return dict(sorted((path.relative_to(root).as_posix(), path.read_bytes()) for path in paths))
