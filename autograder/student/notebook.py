"""What the notebook's first cell calls. It must load even where nothing else is installed."""

from __future__ import annotations

import atexit
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import autograder
from autograder.student.packed import missing_packages, unpack_course

if TYPE_CHECKING:
    from autograder.student.live import LiveCheck

_started: dict[str, LiveCheck] = {}


class Stop(Exception):
    """Stops a cell with its message alone. IPython asks an exception for its own traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


def start(assignment: str) -> LiveCheck:
    """The notebook's `check`. Running the first cell again gives the same one."""
    if sys.version_info < (3, 11):  # noqa: UP036 - no installer has checked this
        raise Stop("These checks need Python 3.11 or later. Choose a newer kernel.")
    if assignment not in _started:
        _started[assignment] = _start(assignment)
    return _started[assignment]


def _start(assignment: str) -> LiveCheck:
    scratch = Path(tempfile.mkdtemp(prefix="autograder-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    wheel = Path(autograder.__file__).parent.parent
    missing = missing_packages(unpack_course(wheel, scratch / "engine")) if wheel.is_file() else {}
    for module in ("typer", "watchfiles"):  # only the terminal needs these
        missing.pop(module, None)
    if missing:
        packages = " ".join(f'"{requirement}"' for requirement in missing.values())
        raise Stop(
            "Some packages are missing. Run this in a new cell, then run this cell again:\n\n"
            f"%pip install {packages}"
        )

    from autograder.student.live import LiveCheck, as_stop
    from autograder.student.scope import find_courses, named_scope

    with as_stop():
        return LiveCheck(named_scope(find_courses(None, [], scratch), assignment))
