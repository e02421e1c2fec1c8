from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import console
from autograder.feedback.reports.text import printable

app = typer.Typer(no_args_is_help=True, help="Add another tool's assignments to a course.")


@app.command()
def nbgrader(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The nbgrader course's folder.")],
    course_dir: Annotated[
        Path | None,
        typer.Option(
            "--course",
            metavar="DIR",
            help="Where course.yaml is, or is to be made. Default: the nearest, or else here.",
        ),
    ] = None,
) -> None:
    """List an nbgrader course's assignments in course.yaml. Their source stays where it is."""
    from autograder.course.notebooks.config import require_nbgrader

    require_nbgrader()
    from autograder.platforms.nbgrader.import_course import import_course

    nearest = (up for up in (Path.cwd(), *Path.cwd().parents) if (up / "course.yaml").is_file())
    for line in import_course(folder, course_dir or next(nearest, Path.cwd())):
        console.print(printable(line), soft_wrap=True)
