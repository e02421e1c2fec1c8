"""Reads the course out of a handout's wheel. It needs nothing but the standard library."""

import json
import re
import zipfile
import zlib
from importlib.util import find_spec
from pathlib import Path

from autograder import __version__
from autograder.course.errors import UserError


def wheels_in(folder: Path) -> list[Path]:
    """Newest first, since a corrected handout may be saved beside the first one."""
    wheels = (path for path in folder.glob("dl_autograder-*-0_*.whl") if path.is_file())
    return sorted(wheels, key=lambda path: (path.stat().st_mtime, path.name), reverse=True)


def unpack_course(wheel: Path, into: Path) -> Path:
    """Returns the course's folder. pytest collects only from real files."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(into, [n for n in archive.namelist() if ".dist-info/course/" in n])
        return next(into.glob("*.dist-info/course/course.yaml")).parent
    except (zipfile.BadZipFile, zlib.error, EOFError, StopIteration):
        raise UserError(f"{wheel} is damaged. Download it again.") from None


def version_notes(course_root: Path) -> list[str]:
    """An earlier handout's engine may still be the one that is installed."""
    packed = re.fullmatch(r"dl_autograder-(.+)\.dist-info", course_root.parent.name)
    if packed is None or packed[1] == __version__:
        return []
    return [
        f"This handout came with autograder {packed[1]}, and {__version__} is installed. "
        "In its folder, run `python -m pip install -r requirements.txt`."
    ]


def missing_packages(course_root: Path) -> dict[str, str]:
    """Each module that a handout needs and this Python lacks, with the requirement for it."""
    listing = course_root / "packages.json"
    needed: dict[str, str] = json.loads(listing.read_bytes()) if listing.exists() else {}
    return {module: wanted for module, wanted in needed.items() if find_spec(module) is None}
