import shlex
from pathlib import Path
from typing import Annotated

import typer

from autograder.authoring.scaffold import init_course
from autograder.cli.common import console


def command(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a course, with one sample exercise and a synthetic class."""
    init_course(folder)
    console.print(
        f"Made a course. Try it:\n\n  cd {shlex.quote(str(folder))}\n  autograder verify\n"
        "  autograder grade sample sample-class --out results\n",
        soft_wrap=True,
    )
