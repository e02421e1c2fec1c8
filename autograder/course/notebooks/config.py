"""Reads an nbgrader course's settings."""

import contextlib
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, PyFileConfigLoader

from autograder.course.errors import UserError

CONFIG_FILE = "nbgrader_config.py"


def require_nbgrader() -> None:
    if find_spec("nbgrader") is None:
        raise UserError(
            "nbgrader is not installed. In your clone of dl-autograder, run: "
            "pip install '.[nbgrader]'"
        )


@contextlib.contextmanager
def running_in(folder: Path) -> Iterator[None]:
    """Be in a course's folder as nbgrader is, with the course's own plugins importable."""
    before = sys.path[:]
    sys.path.append(str(folder.absolute()))
    try:
        with contextlib.chdir(folder):
            yield
    finally:
        sys.path[:] = before


def read_config(folder: Path) -> Config:
    """Read the settings that nbgrader would have if it were run in `folder`."""
    config = Config()
    for place in (*map(Path, reversed(jupyter_config_path())), folder):
        if (path := place / CONFIG_FILE).is_file():
            try:
                with running_in(folder):
                    config.merge(PyFileConfigLoader(CONFIG_FILE, path=str(place)).load_config())
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise UserError(f"{path} cannot be run: {cause}. Correct it.") from None
    return config


def course_around(source: Path) -> Path:
    """Find the folder in which nbgrader is run for the assignment in `source`."""
    near = source.parents[:3]
    return next((up for up in near if (up / CONFIG_FILE).is_file()), source.parent.parent)
