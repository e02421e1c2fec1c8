"""Makes the notebook's `check`, in its first cell.

No installer has run when the engine is imported straight from its wheel. So this module loads on
any Python, and looks at the kernel's packages before it imports any of them.
"""

from __future__ import annotations

import atexit
import json
import re
import shutil
import sys
import tempfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import autograder
from autograder.student.packed import FACTS_FILE, unpack_course
from autograder.student.stop import Stop, as_stop

if TYPE_CHECKING:
    from autograder.student.live import LiveCheck

_started: dict[str, LiveCheck] = {}


def start(assignment: str) -> LiveCheck:
    """Return the notebook's `check`. Running the first cell again gives the same one."""
    if sys.version_info < (3, 11):  # noqa: UP036 - no installer has checked this
        raise Stop("These checks need Python 3.11 or later. Choose a newer kernel.")
    if assignment not in _started:
        with as_stop():
            _started[assignment] = _start(assignment)
    return _started[assignment]


def _start(assignment: str) -> LiveCheck:
    scratch = Path(tempfile.mkdtemp(prefix="autograder-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    if (wheel := Path(autograder.__file__).parents[1]).is_file():
        _require_packages(unpack_course(wheel, scratch / "engine"))

    from autograder.student.live import LiveCheck
    from autograder.student.scope import find_courses, named_scope

    return LiveCheck(named_scope(find_courses(None, [], scratch), assignment))


def _require_packages(course_root: Path) -> None:
    """Stop if the kernel lacks a package, or has one that is too old for the engine."""
    facts = json.loads((course_root / FACTS_FILE).read_bytes())
    engine = facts["engine_needs"]
    needed = engine | facts["exercises_need"]
    missing = [needed[module] for module in needed if find_spec(module) is None]
    too_old = [engine[module] for module in engine if _is_too_old(module, engine[module])]
    packages = " ".join(f'"{wanted}"' for wanted in dict.fromkeys(missing + too_old))
    if too_old:
        raise Stop(
            "Some packages are missing or too old. Run this in a new cell, restart the kernel, "
            f"then run this cell again:\n\n%pip install {packages}"
        )
    if missing:
        raise Stop(
            "Some packages are missing. Run this in a new cell, then run this cell again:\n\n"
            f"%pip install {packages}"
        )


def _is_too_old(module: str, requirement: str) -> bool:
    if not (bound := re.match(r"([\w-]+).*>=([\d.]+)", requirement)):
        return False
    package, lowest = bound.groups()
    installed = next((found.version for found in metadata.distributions(name=package)), None)
    # A module that the kernel has imported stays as it was when its package is upgraded.
    version = getattr(sys.modules.get(module), "__version__", installed)
    return version is not None and _numbers(version) < _numbers(lowest)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
