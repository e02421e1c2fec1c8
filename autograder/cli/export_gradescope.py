from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast

import typer

from autograder.cli.common import CourseOption, console
from autograder.course.errors import UserError
from autograder.course.model import Course
from autograder.feedback.reports.text import printable


class When(StrEnum):
    """When students see their marks. The names are Gradescope's, and the values are ours."""

    after_published = "after-publication"
    after_due_date = "after-due-date"
    visible = "at-once"


def gradescope(
    assignment_id: Annotated[str, typer.Argument(metavar="ASSIGNMENT")],
    out: Annotated[
        Path, typer.Option(metavar="FILE_OR_DIR", help="The zip, or a folder for autograder.zip.")
    ],
    course_dir: CourseOption = None,
    show_marks: Annotated[
        When, typer.Option(help="When students see their marks and the hidden checks' feedback.")
    ] = When.after_published,
    memory: Annotated[
        int | None,
        typer.Option(
            metavar="MB", min=256, help="The container's. Default: what it reports, or else 768."
        ),
    ] = None,
    minutes: Annotated[
        int, typer.Option(min=5, max=40, help="The autograder's timeout on Gradescope.")
    ] = 10,
) -> None:
    """Build the autograder zip for Gradescope. It holds solutions."""
    from autograder.platforms.gradescope.bundle import export_gradescope
    from autograder.platforms.gradescope.layout import Settings, Visibility

    course = Course.find(course_dir)
    if course.assignment(assignment_id).is_imported:
        raise UserError(
            f"`{assignment_id}` is an imported nbgrader assignment, which cannot be graded on "
            "Gradescope. Grade its submissions with `autograder grade`."
        )
    visible = cast(Visibility, show_marks.name)
    settings = Settings(
        assignment=assignment_id, marks_visible=visible, memory_mb=memory, minutes=minutes
    )
    bundle = export_gradescope(course, settings, out)
    console.print(f"Wrote {printable(str(bundle.path))}", soft_wrap=True)
    for line in bundle.advice:
        console.print(f"  {line}", soft_wrap=True)
