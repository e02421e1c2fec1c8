from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import CourseOption, console
from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.feedback.reports.text import printable


def command(
    assignment_id: Annotated[str, typer.Argument(metavar="ASSIGNMENT")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the handout goes.")],
    course_dir: CourseOption = None,
) -> None:
    """Write the students' handout: a notebook, the same work as files, and the checks."""
    from autograder.authoring.handout_folder import release

    course = Course.find(course_dir)
    assignment = course.assignment(assignment_id)
    if assignment.is_imported:
        raise UserError(
            f"`{assignment.id}` is an imported nbgrader assignment, and its students need nothing "
            f"of ours. Hand it out with `nbgrader generate_assignment {assignment.nbgrader_name}`."
        )
    names = release(course, assignment, out)
    console.print(f"Give students the folder {printable(str(out))}. It holds:", soft_wrap=True)
    # A folder of provided files is named once.
    for name in dict.fromkeys("".join(name.partition("/")[:2]) for name in names):
        console.print(f"  {printable(name)}")
