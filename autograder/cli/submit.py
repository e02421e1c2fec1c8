from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.check import AssignmentOption, HandoutOption
from autograder.cli.common import console
from autograder.feedback.reports.text import one_line


def command(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Files, or a folder. Default: this folder."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Default: ASSIGNMENT-submission.zip, beside the work."),
    ] = None,
    assignment: AssignmentOption = None,
    course_dir: HandoutOption = None,
) -> None:
    """Pack your work in one zip to upload, say what is missing, and print a receipt."""
    from autograder.student.loop import open_request
    from autograder.student.submit import submission_view, submit

    with open_request(paths or [], course_dir, assignment) as request:
        submission = submit(request, out)
    console.print(submission_view(submission))
    console.print(f"Upload:  {one_line(str(submission.path))}", style="bold", soft_wrap=True)
    console.print(f"Receipt: {submission.files.receipt}", soft_wrap=True)
    console.print("Nothing has been sent yet. Your feedback will repeat the receipt.")
