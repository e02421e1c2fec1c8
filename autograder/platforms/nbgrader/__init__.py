"""The nbgrader route. Importing this package does not import nbgrader, which is optional."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Course


def set_up(course: Course, folder: Path, only: Sequence[str] = ()) -> list[str]:
    """Make or update the nbgrader course in `folder`. Returns what to tell the instructor."""
    if importlib.util.find_spec("nbgrader") is None:
        raise UserError("nbgrader is not installed. Install this package's `nbgrader` extra.")
    from autograder.platforms.nbgrader.course_folder import update_folder

    return update_folder(course, folder, only)
