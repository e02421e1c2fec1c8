"""Finds the nbgrader course that a run belongs to, and that course's gradebook."""

import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.course.notebooks.config import CONFIG_FILE, read_config
from autograder.submission.folder import distinct_id, safe_id

RUNS = "autograder-runs"
# This folder of a run has a file, named by the grade's id, for each score that a new submission
# has reopened. The gradebook records only that a score needs another look, and not why.
RESUBMITTED = "nbgrader/resubmitted"


class Database(NamedTuple):
    """Where a gradebook is."""

    address: Path | str  # an SQLite file, or a server's URL, which may hold a password
    root: Path  # the nbgrader course's folder


def id_in_run(student: str) -> str:
    """Return the id under which a run stores one of nbgrader's students."""
    safe = safe_id(student)
    return safe if safe == student else distinct_id(safe, student)


def find_gradebook(course: Course, near: Sequence[Path]) -> Database | None:
    """Find the gradebook that course.yaml names, or else one around `near`.

    `near` is a run's folder and then, if they are known, its submissions.
    """
    if course.spec.gradebook:
        path = course.root / Path(course.spec.gradebook).expanduser()
        if found := _configured(path) if path.is_dir() else _file(path, path.parent):
            return found
        raise UserError(f"There is no gradebook at {path}. Correct `gradebook` in course.yaml.")
    run, *submissions = (path.resolve() for path in near)
    if run.parent.name == RUNS:
        return _configured(run.parents[1])
    # Reading the settings runs them. Another folder around the submissions may be a student's.
    own = [course.root, *(path.parent for path in submissions if path.name == "submitted")]
    for folder in (run, *run.parents, *(up for path in submissions for up in path.parents), *own):
        config = folder / CONFIG_FILE
        if folder in submissions or not config.is_file():
            continue
        if folder not in own and re.search(rb"(?m)^[^#\n]*db_url", config.read_bytes()):
            raise UserError(
                f"{config} sets `db_url`. If that is your nbgrader course, add "
                f"`gradebook: {folder}` to course.yaml. If not, move that file away."
            )
        if found := _configured(folder) if folder in own else _file("gradebook.db", folder):
            return found
    return _file("gradebook.db", course.root)


def _configured(folder: Path) -> Database | None:
    settings = read_config(folder).CourseDirectory
    root, url = folder / settings.get("root", ""), settings.get("db_url", "sqlite:///gradebook.db")
    sqlite = re.match(r"sqlite[^:]*:///([^?]*)", str(url))
    return _file(sqlite[1], root) if sqlite else Database(url, root)


def _file(name: Path | str, root: Path) -> Database | None:
    return Database(root / name, root) if (root / name).is_file() else None


def item_of(cell: str, parts: Container[str]) -> str:
    """Name the part that a cell stands for. nbgrader allows no dot, so `Net.loss` is `Net-loss`."""
    method = cell.replace("-", ".")
    return method if method in parts else cell
