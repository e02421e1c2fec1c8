import gc
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import RunCourseOption, console
from autograder.cli.export_gradescope import gradescope
from autograder.feedback.reports.text import printable

if TYPE_CHECKING:
    from autograder.gradebook.graded_run import GradedRun
    from autograder.gradebook.output import Exported

app = typer.Typer(no_args_is_help=True, help="Turn a run's results into what a platform takes.")
app.command()(gradescope)

RunArgument = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder that `grade --out` wrote.")
]
OutOption = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the files go.")]
ZeroOption = Annotated[
    bool, typer.Option("--zero-missing", help="Give 0 to those with no submission and no grade.")
]
MaximumOption = Annotated[
    float | None,
    typer.Option(min=0.01, max=1e6, help="The LMS's maximum, where the file does not give it."),
]
ColumnOption = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Its header, or its number from 1.")
]


def _show(run: "GradedRun", exported: "Exported") -> None:
    if text := run.notices.text(at_most=12):
        console.print(text + "\n", soft_wrap=True)
    for label, paths in (
        ("Marks from", [*run.entered.sources, *run.formgrader.sources]),
        ("Kept an earlier export's file as", exported.kept),
        ("Wrote", exported.files),
    ):
        for path in paths:
            console.print(f"{label} {printable(str(path))}", soft_wrap=True)
    console.print(f"{exported.graded} of {exported.rows} have a grade.")
    if exported.withheld:
        raise typer.Exit(1)


class Teams(StrEnum):
    old = "old"
    new = "new"


TeamsOption = Annotated[
    Teams | None,
    typer.Option(help="Which group counts for those who have moved since the last export."),
]


@app.command()
def moodle(
    run_dir: RunArgument,
    worksheet: Annotated[
        Path, typer.Option(metavar="FILE", help="Moodle's grading worksheet, as downloaded.")
    ],
    out: OutOption,
    course_dir: RunCourseOption = None,
    zero_missing: ZeroOption = False,
    timezone: Annotated[
        str | None,
        typer.Option(metavar="ZONE", help="That of the worksheet's times. Default: the course's."),
    ] = None,
    grade_column: ColumnOption = None,
    comment_column: ColumnOption = None,
    submitted_column: ColumnOption = None,
    group_column: ColumnOption = None,
    maximum: MaximumOption = None,
    trust_ids: Annotated[
        bool, typer.Option("--trust-ids", help="Match by participant id, whatever the names.")
    ] = False,
    teams: TeamsOption = None,
) -> None:
    """Fill in Moodle's grading worksheet, and pack the feedback."""
    from autograder.gradebook.graded_run import open_run
    from autograder.platforms.moodle.export import export_moodle
    from autograder.platforms.moodle.worksheet import Choices

    choices = Choices(grade_column, comment_column, submitted_column, group_column, maximum)
    with open_run(run_dir, course_dir) as run:
        options = timezone, zero_missing, trust_ids
        _show(run, export_moodle(run, worksheet, out, choices, *options, teams))
    console.print(
        "Upload worksheet.csv first, ticking the box that allows updating records modified more "
        "recently in Moodle. Then upload feedback.zip."
    )


@app.command()
def canvas(
    run_dir: RunArgument,
    gradebook: Annotated[
        Path, typer.Option(metavar="FILE", help="Canvas's gradebook, as exported.")
    ],
    out: OutOption,
    course_dir: RunCourseOption = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's title or id in Canvas.")
    ] = None,
    zero_missing: ZeroOption = False,
    maximum: MaximumOption = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The group set's CSV file, for group work.")
    ] = None,
    teams: TeamsOption = None,
) -> None:
    """Write a gradebook for Canvas to import, and pack the feedback."""
    from autograder.gradebook.graded_run import open_run
    from autograder.platforms.canvas.export import export_canvas

    with open_run(run_dir, course_dir) as run:
        options = column, maximum, zero_missing, groups, teams
        _show(run, export_canvas(run, gradebook, out, *options))


@app.command()
def csv(
    run_dir: RunArgument,
    out: OutOption,
    course_dir: RunCourseOption = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV file of everyone in the class.")
    ] = None,
    zero_missing: ZeroOption = False,
) -> None:
    """Write a plain sheet of final marks."""
    from autograder.gradebook.graded_run import open_run
    from autograder.gradebook.plain import export_csv

    with open_run(run_dir, course_dir) as run:
        _show(run, export_csv(run, out, roster, zero_missing))


@app.command()
def term(
    run_dirs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="One run for each assignment.")
    ],
    out: OutOption,
    course_dir: RunCourseOption = None,
) -> None:
    """Total the assignments by their weights, and write a page about the term."""
    from autograder.gradebook.term import read_term
    from autograder.gradebook.term_export import export_term

    gc.disable()  # results hold no cycles, and searching them for some takes a quarter of the time
    try:
        whole = read_term(run_dirs, course_dir)
    finally:
        gc.enable()
    files = export_term(whole, out)
    if text := whole.notices.text(at_most=5):
        console.print(text + "\n", soft_wrap=True)
    for path in files:
        console.print(f"Wrote {printable(str(path))}", soft_wrap=True)
    totals = sum(student.total is not None for student in whole.students)
    console.print(f"{totals} of {len(whole.students)} have a total.")
    if totals < len(whole.students):
        raise typer.Exit(1)


@app.command()
def written(run_dir: RunArgument, course_dir: RunCourseOption = None) -> None:
    """Put the unmarked written answers in a sheet, which every export then reads."""
    from autograder.gradebook.final import answers_of
    from autograder.gradebook.graded_run import open_run
    from autograder.gradebook.plain import export_written

    with open_run(run_dir, course_dir) as run:
        path, count = export_written(run)
    if not any(answers_of(result, run.assignment) for result in run.results.values()):
        console.print("This run holds no written answers, so there is nothing to mark.")
    elif path is None:
        console.print("Every written answer is marked, or is already in a sheet.")
    else:
        console.print(f"Answers to mark: {count}, in {printable(str(path))}", soft_wrap=True)
        console.print("Fill in `mark` and, if you like, `comment`. Save it where it is, as CSV.")
