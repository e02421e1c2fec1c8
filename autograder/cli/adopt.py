from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import RunCourseOption, console


def command(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote.")],
    group: Annotated[str, typer.Argument(help="A group's id, from the class report.")],
    name: Annotated[str, typer.Argument(help="The new mistake's id.")],
    message: Annotated[str, typer.Option(help="What to tell these students.")] = "",
    course_dir: RunCourseOption = None,
) -> None:
    """Turn a group of unrecognised wrong answers into a known mistake."""
    from autograder.authoring.adopt import adopt_group
    from autograder.gradebook.graded_run import course_of
    from autograder.grading.folder import RunFolder

    folder = RunFolder(run)
    exercise, path = adopt_group(course_of(folder, course_dir), folder, group, name, message)
    first = "Run" if message else "Word the message at the end of that file, run"
    console.print(f"Wrote {path}", soft_wrap=True)
    console.print(f"{first} `autograder verify --update {exercise.id}`, and grade again.")
