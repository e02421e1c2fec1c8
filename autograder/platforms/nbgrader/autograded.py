"""Reads and clears a student's folder in nbgrader's `autograded/`."""

import json
import shutil
from collections.abc import Collection
from pathlib import Path

from autograder.disk import write_whole
from autograder.platforms.nbgrader.gradebook import AutomaticScores


def earlier_scores(path: Path) -> AutomaticScores:
    """Read what the last `autograde` noted in a student's notebook."""
    try:
        return AutomaticScores(**json.loads(path.read_bytes())["metadata"]["autograder"])
    except (OSError, ValueError, LookupError, TypeError):
        return AutomaticScores()


def renew(folder: Path, notebooks: Collection[Path], files: dict[str, bytes]) -> None:
    """Leave only these files, and the notebooks that are about to be replaced."""
    for other in folder.iterdir() if folder.is_dir() else ():
        if other.is_dir() and not other.is_symlink():
            shutil.rmtree(other)
        elif other not in notebooks:
            other.unlink()
    for name, data in files.items():
        write_whole(folder / name, data)
