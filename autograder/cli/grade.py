from pathlib import Path
from typing import Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from autograder.cli.common import (
    CourseOption,
    JobsOption,
    SeedOption,
    UnconfinedOption,
    console,
    error_console,
)
from autograder.course.model import Course
from autograder.feedback.reports.text import printable


def command(
    assignment_id: Annotated[str, typer.Argument(metavar="ASSIGNMENT")],
    submissions: Annotated[
        Path,
        typer.Argument(help="A folder with a folder or file per student, or an LMS's zip."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the results go. Default: runs/ASSIGNMENT."),
    ] = None,
    student: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="Grade only this student, and leave the others as they are."
        ),
    ] = None,
    course_dir: CourseOption = None,
    seed: SeedOption = None,
    jobs: JobsOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    unconfined: UnconfinedOption = False,
) -> None:
    """Grade a class. Run it again to resume, or to regrade only what has changed."""
    from autograder.feedback.reports.terminal import class_overview
    from autograder.grading.run import RunOptions, grade_class
    from autograder.platforms.uploads import open_uploads

    course = Course.find(course_dir)
    assignment = course.assignment(assignment_id)
    out = out or course.root / "runs" / assignment.id
    options = RunOptions(
        seed, unconfined, jobs, scheduler, submissions=submissions, whole_class=not student
    )
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        open_uploads(
            submissions,
            out,
            assignment.nbgrader_name,
            assignment.exercises,
            student or (),
            course.spec.timezone,
        ) as uploads,
        Progress(*columns, console=error_console, refresh_per_second=4) as progress,
    ):
        bar = progress.add_task("Grading", total=len(uploads))
        report = grade_class(
            course, assignment, uploads, out, options, lambda: progress.advance(bar)
        )
    console.print(class_overview(report.summary, report.faults))
    console.print(f"Graded now: {report.graded}. Unchanged: {report.reused}.")
    if not report.finished:
        console.print("A run of the whole class was cut short. Finish it before you export.")
    if report.edited_table:
        console.print(
            "The earlier grades.csv is kept, since it may hold your edits. They do not count: "
            "change a mark with `autograder marks set`."
        )
    shown = uploads[0].student if student else report.summary.sample_student
    pointers = {
        "Marks": out / "grades.csv",
        "Earlier table": report.edited_table,
        "Earlier results": report.history,
        "Class report": out / "report.html",
        "A student's page": out / "students" / shown / "feedback.html",
    }
    for label, path in pointers.items():
        if path:
            console.print(f"{label + ':':18}{printable(str(path))}", soft_wrap=True)
    if report.summary.withheld:
        raise typer.Exit(1)
