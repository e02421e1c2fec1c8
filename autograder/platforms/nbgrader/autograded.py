"""Stores a result in nbgrader's gradebook, and its notebooks in `autograded/`."""

import json
import shutil
from abc import ABC, abstractmethod
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory

from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.grading.made_from import digest_of
from autograder.platforms.nbgrader.gradebook import NO_KERNEL, AutomaticScores, Recorder
from autograder.platforms.nbgrader.settings import Folder

# Whoever opens a notebook in Jupyter is asked for a kernel, and so runs nothing by accident.
_KERNEL = {"name": NO_KERNEL, "display_name": "No kernel", "language": "python"}

Filled = tuple[dict[str, Any], AutomaticScores]  # a notebook, and the scores that it stands for


class Writer(ABC):
    """Stores the results of one assignment. A subclass says what its notebooks hold.

    `recorders` are by the notebooks' names, and `basis` hashes what else those are made from.
    The files in `beside` go into every student's folder.
    """

    def __init__(
        self,
        coursedir: CourseDirectory,
        recorders: dict[str, Recorder],
        basis: tuple[str, ...],
        beside: dict[str, bytes],
    ) -> None:
        self._coursedir, self._recorders = coursedir, recorders
        self._basis, self._beside = basis, beside

    @abstractmethod
    def fill(self, folder: Folder, result: Result) -> list[Filled]:
        """Make a student's notebooks, in the order of `recorders`."""

    def unstamped(
        self, folder: Folder, time: datetime | None, now: AutomaticScores
    ) -> AutomaticScores:
        """Say what the gradebook was last told of a notebook that we have not written before."""
        return AutomaticScores()

    def write(
        self,
        folder: Folder,
        result: Result,
        time: datetime | None,
        carried: dict[str, bytes],
        force: bool,
    ) -> list[Path]:
        """Store one result, and list its notebooks if they are new. A stamp says all is done."""
        step = self._coursedir.autograded_directory
        place = Path(self._coursedir.format_path(step, folder.student, folder.assignment))
        paths = [place / f"{name}.ipynb" for name in self._recorders]
        stamp = digest_of(result.model_dump_json(), *self._basis, ascii(carried))[:32]
        earlier = list(map(_earlier_scores, paths))
        if not force and all(scores.stamp == stamp for scores in earlier):
            # The rows are put right even so: the gradebook may be one from a backup.
            for recorder, scores in zip(self._recorders.values(), earlier, strict=True):
                recorder.record(folder.student, time, scores, scores)
            return []
        filled = self.fill(folder, result)
        for at, (_, scores) in enumerate(filled):
            scores.stamp, scores.receipt = stamp, result.receipt
            earlier[at] = earlier[at] if earlier[at].stamp else self.unstamped(folder, time, scores)
            scores.flags = digest_of(*result.flags)[:12] if result.flags else None
        for recorder, (_, scores), old in zip(
            self._recorders.values(), filled, earlier, strict=True
        ):
            recorder.record(folder.student, time, scores, old)
        _renew(place, paths, self._beside | carried)
        for path, (notebook, scores) in zip(paths, filled, strict=True):
            own = {"kernelspec": _KERNEL, "autograder": scores.model_dump(by_alias=True)}
            write_whole(path, json.dumps(notebook | {"metadata": notebook["metadata"] | own}))
        return paths


def _earlier_scores(path: Path) -> AutomaticScores:
    """Read what the last `autograde` noted in a student's notebook."""
    try:
        return AutomaticScores(**json.loads(path.read_bytes())["metadata"]["autograder"])
    except (OSError, ValueError, LookupError, TypeError):
        return AutomaticScores()


def _renew(folder: Path, notebooks: list[Path], files: dict[str, bytes]) -> None:
    """Leave only these files, and the notebooks that are about to be replaced."""
    for other in folder.iterdir() if folder.is_dir() else ():
        if other.is_dir() and not other.is_symlink():
            shutil.rmtree(other)
        elif other not in notebooks:
            other.unlink()
    for name, data in files.items():
        write_whole(folder / name, data)
