from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.common import CourseOption, console
from autograder.course.model import Course
from autograder.feedback.reports.text import printable


def command(
    assignment_id: Annotated[str, typer.Argument(metavar="ASSIGNMENT")],
    submissions: Annotated[Path, typer.Argument(help="The same folder or zip as for `grade`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where similarity.html goes.")],
    course_dir: CourseOption = None,
    threshold: Annotated[
        int, typer.Option(min=1, max=100, help="List pairs that share this percentage or more.")
    ] = 50,
) -> None:
    """List unusually alike submissions side by side. It never changes a mark."""
    from autograder.platforms.uploads import open_uploads
    from autograder.similarity.compare import compare
    from autograder.similarity.report import PAGE, write_report

    assignment = Course.find(course_dir).assignment(assignment_id)
    with open_uploads(submissions, out, assignment.id, assignment.exercises) as uploads:
        found = compare(assignment, uploads, threshold / 100)
    for copy in write_report(assignment, found, threshold / 100, out):
        console.print(f"Kept the earlier page as {printable(str(copy))}", soft_wrap=True)
    for pair in found.pairs[:10]:
        names = f"{pair.first.label} and {pair.second.label}"
        console.print(f"{pair.share:5.0%}  {printable(names)}", soft_wrap=True)
    console.print(f"Pairs to look at: {found.alike}, among {found.students} submissions.")
    console.print(f"Side by side: {printable(str(out / PAGE))}", soft_wrap=True)
