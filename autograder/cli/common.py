"""What the commands share."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from autograder.feedback.reports.text import printable

# Markup is off, so that brackets in a user's text stay brackets.
console = Console(markup=False, highlight=False, emoji=False)
error_console = Console(markup=False, highlight=False, emoji=False, stderr=True)

CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="The course's folder. Default: the nearest from here up."
    ),
]
SeedOption = Annotated[
    str | None, typer.Option("--seed", help="Use this in place of solutions/seed.txt.")
]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Judges at once. Default: one per core.")
]
UnconfinedOption = Annotated[
    bool,
    typer.Option("--unconfined", help="Run code with no sandbox. Only for code that you trust."),
]


def print_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror
    error_console.print(Text.assemble(("Error: ", "bold red"), printable(message)), soft_wrap=True)
