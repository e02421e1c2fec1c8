"""What `nbgrader_config.py` tells us, and where things lie in an nbgrader course."""

import os
import re
import shutil
import sysconfig
from pathlib import Path
from typing import NamedTuple

from nbgrader.coursedir import CourseDirectory
from traitlets import Bool, Dict, Int, TraitError, Unicode
from traitlets.config import Config, Configurable

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.gradebook.nbgrader_course import RUNS


class DlAutograder(Configurable):
    courses = Dict(
        value_trait=Unicode(), help="Our assignments, each with the folder of its course.yaml."
    ).tag(config=True)
    unconfined = Bool(False, help="Run code with no sandbox. Only for code that you trust.").tag(
        config=True
    )
    jobs = Int(None, allow_none=True, min=1, help="Judges at once. Default: one per core.").tag(
        config=True
    )
    scheduler = Unicode(None, allow_none=True, help="Grade on this Dask cluster.").tag(config=True)

    @classmethod
    def of(cls, config: Config) -> "DlAutograder":
        try:
            return cls(config=config)
        except TraitError as error:
            raise UserError(f"nbgrader_config.py: {error}") from None

    def load(self, name: str) -> tuple[Course, Assignment]:
        """Open the assignment that nbgrader calls `name`."""
        course = Course.find(Path(self.courses[name]))
        specs = course.spec.assignments
        ids = (id_ for id_, spec in specs.items() if spec.nbgrader_name(id_) == name)
        return course, course.assignment(next(ids, name))


class Folder(NamedTuple):
    """One student's folder for one assignment, at some step of nbgrader's cycle."""

    assignment: str
    student: str
    path: Path


def folder_at(coursedir: CourseDirectory, step: str, path: str) -> Folder | None:
    pattern = coursedir.format_path(step, "(?P<student>.*)", "(?P<assignment>.*)", escape=True)
    match = re.fullmatch(pattern, path, re.DOTALL)
    return Folder(match["assignment"], match["student"], Path(path)) if match else None


def notebook_path(
    coursedir: CourseDirectory, step: str, assignment: str, student: str = "."
) -> Path:
    return Path(coursedir.format_path(step, student, assignment), f"{assignment}.ipynb")


def run_folder(coursedir: CourseDirectory, assignment: str) -> Path:
    return Path(coursedir.root, RUNS, assignment)


def put_alembic_on_path() -> None:
    """Let nbgrader find `alembic`, which makes a gradebook, if this environment is not active."""
    if shutil.which("alembic") is None:
        path = os.environ.get("PATH", os.defpath)
        os.environ["PATH"] = path + os.pathsep + sysconfig.get_path("scripts")
