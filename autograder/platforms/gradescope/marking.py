"""Marks exercises one by one, with one library in memory at a time."""

import threading
import time
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from autograder.course.errors import GraderFault, ProcessLost, UserError
from autograder.course.model import Exercise
from autograder.course.result import Confinement, ExerciseResult
from autograder.grading.engine import Engine
from autograder.platforms.gradescope.layout import Layout
from autograder.platforms.gradescope.watch import Watch
from autograder.submission.work import ExerciseWork, Files, Work

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

T = TypeVar("T")


class Shortage(Enum):
    """What the container ran out of. The student may be told the first text, and staff both."""

    TIME = "the time for the whole submission ran out", "Raise the timeout, export with --minutes"
    MEMORY = (
        "the code used more memory than this container can give it",
        "Raise the container's memory, export with --memory",
    )


class Marker:
    """Calls an Engine that is closed at `deadline`, which is a time by time.monotonic."""

    def __init__(self, layout: Layout, confinement: Confinement, watch: Watch) -> None:
        self.deadline = float("inf")
        self._layout = layout
        self._confinement = confinement
        self._watch = watch
        self._engine: tuple[str, Engine] | None = None

    def load(self, assignment: str, source: Path | Files) -> tuple[Work, list[str], str]:
        """Prove the confinement, then give the work, the files that held it, and their receipt."""
        return self._run("numpy", _load, assignment, source)

    def mark(
        self, exercise: Exercise, work: Work, seed: str | None
    ) -> tuple[ExerciseResult, Shortage | None]:
        """Mark by the hidden checks or, with no seed, by the public ones."""
        own, ended = work.exercises[exercise.id], self._watch.workers_ended
        try:
            result = self._run(exercise.spec.library, _mark, exercise.id, own, seed)
        except (GraderFault, UserError, OSError) as fault:
            result = ExerciseResult.withheld(exercise, str(fault))
        if result.fault and time.monotonic() > self.deadline:
            return result, Shortage.TIME
        lacked_memory = result.fault and self._watch.workers_ended > ended
        return result, Shortage.MEMORY if lacked_memory else None

    def close(self) -> None:
        if engine := self._engine:
            self._engine = None
            engine[1].close()

    def _run(self, library: str, function: Callable[..., T], *arguments: Any) -> T:
        if time.monotonic() > self.deadline:
            raise GraderFault(Shortage.TIME.value[0])
        if self._engine is None or self._engine[0] != library:
            self.close()
            layout = self._layout
            self._engine = library, Engine(layout.course, self._confinement, layout.secrets, jobs=1)
        engine = self._engine[1]
        timer = threading.Timer(self.deadline - time.monotonic(), self.close)
        timer.start()
        try:
            return engine.run([library], function, *arguments)
        except ProcessLost:
            if time.monotonic() > self.deadline:
                raise GraderFault(Shortage.TIME.value[0]) from None
            raise
        finally:
            timer.cancel()


def _load(judge: "Judge", assignment: str, source: Path | Files) -> tuple[Work, list[str], str]:
    from autograder.submission.files import read_files
    from autograder.submission.loader import load_work

    judge.sandbox.spawn("numpy", 64).close()
    chosen = judge.course.assignment(assignment)
    files = read_files([source], collects=chosen.collects) if isinstance(source, Path) else source
    return load_work(files, chosen), [*files.contents, *files.collected], files.receipt


def _mark(judge: "Judge", id_: str, work: ExerciseWork, seed: str | None) -> ExerciseResult:
    return judge.mark([judge.course.exercise(id_)], Work({id_: work}), seed)[0]
