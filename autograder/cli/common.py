"""Holds the consoles and the options that the commands share."""

import codecs
import io
import os
import sys
import unicodedata
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from autograder.feedback.reports.text import printable

_PLAIN_SIGNS = {"✓": "+", "✗": "x", "·": ".", "→": ">", "−": "-", "≤": "<=", "≥": ">=", "×": "x"}


def _spell(error: UnicodeError) -> tuple[str, int]:
    """Replace a character that the console cannot encode: ✓ becomes +, and α becomes alpha."""
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    name = unicodedata.name(sign, "")
    plain = unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
    if name.startswith("GREEK"):
        plain = name.split()[-1].lower()
    return _PLAIN_SIGNS.get(sign) or plain or "?", error.start + 1


# Every command must be able to print in an ASCII locale, and on an old Windows console.
codecs.register_error("autograder.spell", _spell)
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="autograder.spell")

# Markup is off, so that brackets in a user's text stay brackets.
console = Console(markup=False, highlight=False, emoji=False)
error_console = Console(markup=False, highlight=False, emoji=False, stderr=True)

CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course", metavar="DIR", help="The course's folder. Default: the nearest from here up."
    ),
]
RunCourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help="Default: the course that the run lies in, or else the one that graded it.",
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


def restart_if_ascii() -> None:
    """Run this command again in Python's UTF-8 mode, if the locale allows only ASCII file names.

    Students' names become folders, and Python cannot change that encoding once it has started.
    """
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        environment = {"PYTHONIOENCODING": "ascii", **os.environ, "PYTHONUTF8": "1"}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], environment)


def print_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}." if error.filename else error.strerror
    error_console.print(Text.assemble(("Error: ", "bold red"), printable(message)), soft_wrap=True)
