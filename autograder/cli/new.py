from typing import Annotated

import typer

from autograder.authoring.scaffold import new_exercise
from autograder.cli.common import CourseOption, console
from autograder.course.model import Course


def command(
    id_: Annotated[str, typer.Argument(metavar="ID")], course_dir: CourseOption = None
) -> None:
    """Add an exercise that already works, to be edited into your own."""
    course = Course.find(course_dir)
    for path in new_exercise(course.root, id_):
        console.print(f"Wrote {path.relative_to(course.root)}")
    console.print(
        f"Edit these, run `autograder verify {id_}`, "
        f"and list `{id_}` under an assignment in course.yaml."
    )
