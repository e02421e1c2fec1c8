"""Runs the public checks through the grader's own judge, and repeats none that cannot differ."""

from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from autograder.course.model import Assignment, Exercise
from autograder.course.result import ExerciseResult
from autograder.student.packed import version_notes
from autograder.student.progress import ExerciseProgress, Progress
from autograder.student.scope import Selection
from autograder.submission.work import ExerciseWork, Unusable, Work

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

_LEFT_OUT = Unusable("missing", "")


def libraries_needed(assignment: Assignment, work: Work, selection: Selection) -> set[str]:
    return {
        exercise.spec.library
        for exercise in assignment.exercises
        if work.exercises[exercise.id].program.entries.keys() & selection.get(exercise.id, ())
        and find_spec(exercise.spec.library)
    }


class Checker:
    def __init__(self, judge: "Judge", assignment: Assignment) -> None:
        self._judge = judge
        self._assignment = assignment
        self._last: dict[str, tuple[ExerciseWork, ExerciseResult]] = {}

    def warm_up(self, selection: Selection) -> None:
        """Do now what would otherwise slow the first save."""
        chosen = [item for item in self._chosen(selection) if find_spec(item.spec.library)]
        libraries = {exercise.spec.library for exercise in chosen}
        for library in libraries:
            self._judge.sandbox.start(library)
        for exercise in chosen:
            _ = self._judge.rubric(exercise, None).suite
        for library in libraries:
            self._judge.sandbox.spawn(library, 0).close()

    def check(self, work: Work, selection: Selection) -> Progress:
        for library in libraries_needed(self._assignment, work, selection):
            self._judge.sandbox.start(library)
        exercises = []
        for exercise in self._chosen(selection):
            parts = selection[exercise.id]
            own = _narrowed(work.exercises[exercise.id], parts)
            before, result = self._last.get(exercise.id, (None, None))
            if result is None or own != before or not result.cacheable:
                result = self._mark(exercise, own)
                self._last[exercise.id] = own, result
            uses = {name: entry.uses for name, entry in own.program.entries.items()}
            edited = before is not None and own != before
            exercises.append(ExerciseProgress(exercise.spec, result, parts, uses, edited))
        return Progress(exercises, (*version_notes(self._judge.course.root), *work.notes))

    def _chosen(self, selection: Selection) -> list[Exercise]:
        return [exercise for exercise in self._assignment.exercises if exercise.id in selection]

    def _mark(self, exercise: Exercise, work: ExerciseWork) -> ExerciseResult:
        library = exercise.spec.library
        if work.program.entries and find_spec(library) is None:
            advice = f"{library} is not installed. Run: python -m pip install {library}"
            return ExerciseResult.withheld(exercise, advice)
        return self._judge.mark([exercise], Work({exercise.id: work}), seed=None)[0]


def _narrowed(work: ExerciseWork, parts: tuple[str, ...]) -> ExerciseWork:
    """These parts and the functions that they call, which may be the real cause of a failure."""
    entries = work.program.entries
    needed = {*parts, *(used for part in parts if part in entries for used in entries[part].uses)}
    kept = {name: entry for name, entry in entries.items() if name in needed}
    return replace(
        work,
        program=work.program._replace(entries=kept),
        unusable=work.unusable | dict.fromkeys(entries.keys() - needed, _LEFT_OUT),
    )
