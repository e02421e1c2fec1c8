import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.common import console, print_error

if TYPE_CHECKING:
    from autograder.student.progress import Progress

HandoutOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help="The handout's or the course's folder. Default: the nearest.",
    ),
]
AssignmentOption = Annotated[
    str | None, typer.Option(metavar="ID", help="Needed only where the files do not show it.")
]


def command(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH|NAME",
            help="A file, notebook or folder (default: this folder), and any exercises or "
            "functions to check alone.",
        ),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Check again on each save.")] = False,
    hint: Annotated[bool, typer.Option("--hint", help="Add a hint.")] = False,
    hints: Annotated[int, typer.Option(min=0, metavar="N", help="Add so many hints.")] = 0,
    assignment: AssignmentOption = None,
    course_dir: HandoutOption = None,
) -> None:
    """Run the public checks on your work. Exits with 1 unless all pass."""
    from autograder.student import loop
    from autograder.student.terminal import check_view

    def show(progress: "Progress") -> None:
        with console:  # this makes one write, so that the screen does not flicker
            if watch:
                console.clear()
            console.print(check_view(progress, max(hints, hint)))
            if watch:
                status = f"Checked at {time.strftime('%H:%M:%S')}. Watching; Ctrl-C stops."
                console.print(f"\n{status}", style="dim")

    with loop.open_request(targets or [], course_dir, assignment) as request:
        if watch:
            console.print("Starting.", style="dim")
            passed = loop.watch(request, show, print_error, max(hints, hint))
        else:
            show(progress := loop.check_once(request, max(hints, hint)))
            passed = progress.passed
    raise typer.Exit(0 if passed else 1)
