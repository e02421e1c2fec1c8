from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import CourseOption, console
from autograder.course.model import Course
from autograder.feedback.reports.text import printable


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The nbgrader course's folder.")],
    course_dir: CourseOption = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--assignment", metavar="ID", help="Only this one. Default: all of them."),
    ] = None,
) -> None:
    """Make or update an nbgrader course. From there, nbgrader's own commands do the rest."""
    from autograder.course.notebooks.config import require_nbgrader

    require_nbgrader()
    from autograder.platforms.nbgrader.course_folder import set_up

    for line in set_up(Course.find(course_dir), folder, only or ()):
        console.print(printable(line), soft_wrap=True)
