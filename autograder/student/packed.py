"""Reads a handout's wheel, which holds its course and some facts about its grader.

This module imports only the standard library, because the notebook's first cell loads it before it
knows what is installed.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from autograder import __version__
from autograder.course.errors import UserError

_COURSE_FOLDER = "autograder/handout"
FACTS_FILE = "handout-facts.json"
# Handouts of version 0.1.0 keep their course in this folder, and have no file of facts.
_FIRST_VERSION = "0.1.0"
_FIRST_COURSE_FOLDER = f"dl_autograder-{_FIRST_VERSION}.dist-info/course"


class Grader(NamedTuple):
    """The Python that will mark the work, and the top-level modules that it can import."""

    python: tuple[int, int]
    modules: frozenset[str]


def wheels_in(folder: Path) -> list[Path]:
    """List a folder's wheels, newest first: a corrected handout may lie beside the first one."""
    wheels = (path for path in folder.glob("dl_autograder-*-0_*.whl") if path.is_file())
    return sorted(wheels, key=lambda path: (path.stat().st_mtime, path.name), reverse=True)


def unpack_course(wheel: Path, into: Path) -> Path:
    """Unpack a wheel's course and return its folder. pytest collects only from real files."""
    damaged = UserError(f"{wheel} is damaged. Download it again.")
    try:
        with zipfile.ZipFile(wheel) as archive:
            names = archive.namelist()
            for folder in (_COURSE_FOLDER, _FIRST_COURSE_FOLDER):
                if f"{folder}/course.yaml" in names:
                    archive.extractall(into, [n for n in names if n.startswith(f"{folder}/")])
                    return into / folder
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise damaged from None
    raise damaged


def grader_of(course_root: Path) -> Grader | None:
    """Return the grader that a handout records. A plain course or a 0.1.0 handout records none."""
    if not (facts := _facts(course_root)):
        return None
    major, minor = facts["grader_python"]
    return Grader((major, minor), frozenset(facts["grader_modules"]))


def version_notes(course_root: Path) -> list[str]:
    """Warn if the installed engine is not the handout's. It may be that of another handout."""
    is_first = course_root.match(_FIRST_COURSE_FOLDER)
    packed = _FIRST_VERSION if is_first else _facts(course_root).get("engine_version")
    if packed in (None, __version__):
        return []
    return [
        f"This handout came with autograder {packed}, and {__version__} is installed. "
        "In its folder, run `python -m pip install -r requirements.txt`."
    ]


def _facts(course_root: Path) -> dict[str, Any]:
    path = course_root / FACTS_FILE
    return json.loads(path.read_bytes()) if path.is_file() else {}
