"""Marks exercises one by one, with one judge and one library in memory at a time."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Exercise
from autograder.course.result import Confinement, ExerciseResult
from autograder.grading.process import JudgeLost, JudgeProcess, JudgeSettings
from autograder.platforms.gradescope.layout import Layout
from autograder.platforms.gradescope.watch import Watch
from autograder.course.errors import CannotConfine
from autograder.submission.work import ExerciseWork, Files, Work

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

T = TypeVar("T")

_TRIES = 3
OUT_OF_TIME = "the time for the whole submission ran out"
OUT_OF_MEMORY = "the code used more memory than this container can give it"


def confinements() -> list[Confinement]:
    """To try, in this order. Only root can become another user."""
    return ["landlock", "user"] if os.geteuid() == 0 else ["landlock"]


class Marker:
    def __init__(self, layout: Layout, watch: Watch) -> None:
        self.confinement: Confinement = "landlock"
        self.refused: set[str] = set()  # the functions that tried what the sandbox forbids
        self._layout = layout
        self._watch = watch
        self._library = "numpy"
        self._process: JudgeProcess | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def confine(self, choices: list[Confinement]) -> None:
        """Take the first that the probe proves. With none, no student's code is run."""
        causes = []
        for self.confinement in choices:
            self._close()
            try:
                return self._call("numpy", _prove)
            except CannotConfine as cause:
                # The command line's ways out are none here.
                said = str(cause).partition(" The sandbox needs")[0]
                causes.append(f"\n  {self.confinement}: {said}")
        raise CannotConfine(
            "this container cannot confine code. It needs seccomp filters, which gVisor may "
            f"lack, and either Landlock or root.{''.join(causes)}"
        )

    def load(self, assignment: str, source: Path | Files) -> tuple[Work, list[str], str]:
        """The work, the files that it was found in, and their receipt."""
        return self._call("numpy", _load, assignment, source)

    def mark(self, exercise: Exercise, work: Work, seed: str | None) -> ExerciseResult:
        """With no seed, by the public checks."""
        own, ended = work.exercises[exercise.id], self._watch.workers_ended
        try:
            result, refused = self._call(exercise.spec.library, _mark, exercise.id, own, seed)
            self.refused.update(refused)
        except (GraderFault, UserError, OSError) as fault:
            result = ExerciseResult.withheld(exercise, str(fault))
        if result.fault and self._watch.workers_ended > ended:
            result.fault = OUT_OF_MEMORY
        return result

    def _call(self, library: str, task: Callable[..., T], *arguments: Any) -> T:
        if library != self._library:
            self._close()
        if self._process is None:
            self._library = library
            settings = JudgeSettings(self._layout.course, self.confinement, self._layout.secrets)
            self._process = JudgeProcess(settings)
        lost = None
        for _ in range(_TRIES):
            if self._watch.expired:
                break
            try:
                return self._process.call(task, *arguments)
            except JudgeLost as error:
                lost = error
        raise lost if lost and not self._watch.expired else GraderFault(OUT_OF_TIME)

    def _close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None


def _prove(judge: "Judge") -> None:
    judge.sandbox.prove("numpy")


def _load(judge: "Judge", assignment: str, source: Path | Files) -> tuple[Work, list[str], str]:
    from autograder.submission.files import read_files
    from autograder.submission.loader import load_work

    files = read_files([source]) if isinstance(source, Path) else source
    work = load_work(files, judge.course.assignment(assignment))
    return work, list(files.contents), files.receipt


def _mark(
    judge: "Judge", id_: str, work: ExerciseWork, seed: str | None
) -> tuple[ExerciseResult, list[str]]:
    from autograder.feedback.explain import REFUSED

    (result,) = judge.mark([judge.course.exercise(id_)], Work({id_: work}), seed)
    return result, [part.function for part in result.parts if part.message == REFUSED]
