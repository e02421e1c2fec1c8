"""Runs the public checks through the grader's own judge, and repeats none that cannot differ."""

from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment, Exercise
from autograder.course.result import ExerciseResult
from autograder.feedback.reports.wording import SlipText, slip_texts
from autograder.student.packed import grader_of, version_notes
from autograder.student.progress import ExerciseProgress, Progress
from autograder.student.scope import Selection
from autograder.submission.newer_syntax import newer_syntax
from autograder.submission.work import ExerciseWork, Reading, Readings, Unusable, Work
from autograder.worker.program import under_header

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

_LEFT_OUT = Unusable("missing", "not_begun", "")


def libraries_needed(assignment: Assignment, work: Work, selection: Selection) -> set[str]:
    return {
        exercise.spec.library
        for exercise in assignment.exercises
        if work.exercises[exercise.id].readings.keys() & selection.get(exercise.id, ())
        and find_spec(exercise.spec.library)
    }


class Checker:
    """Holds the work to the grader's Python and packages, where the handout records them."""

    def __init__(self, judge: "Judge", assignment: Assignment) -> None:
        self._judge = judge
        self._assignment = assignment
        self._grader = grader_of(judge.course.root)
        self._last: dict[str, tuple[ExerciseWork, ExerciseResult]] = {}
        judge.packages = self._grader.modules if self._grader else None

    def warm_up(self, selection: Selection) -> None:
        """Do now what would otherwise slow the first save."""
        chosen = [item for item in self._chosen(selection) if find_spec(item.spec.library)]
        libraries = {exercise.spec.library for exercise in chosen}
        for library in libraries:
            self._judge.sandbox.start(library)
        for exercise in chosen:
            _ = self._judge.scheme(exercise, None).suite
        for library in libraries:
            self._judge.sandbox.spawn(library, 0).close()

    def check(self, work: Work, selection: Selection, hints: int = 0) -> Progress:
        """Check the selected parts. Only a student who asks for the last hint waits for it."""
        for library in libraries_needed(self._assignment, work, selection):
            self._judge.sandbox.start(library)
        exercises = []
        for exercise in self._chosen(selection):
            parts = selection[exercise.id]
            companions = {part: self._companions(exercise, work, part) for part in parts}
            own = self._runnable(work.exercises[exercise.id], {*parts}.union(*companions.values()))
            before, result = self._last.get(exercise.id, (None, None))
            if result is None or own != before or not result.cacheable:
                result = self._mark(exercise, own)
                self._last[exercise.id] = own, result
            uses = {
                name: (*readings.first.uses, *companions.get(name, ()))
                for name, readings in own.readings.items()
            }
            edited = before is not None and own != before
            exercises.append(ExerciseProgress(exercise.spec, result, parts, uses, edited))
        progress = Progress(exercises, (*version_notes(self._judge.course.root), *work.notes))
        if (focus := progress.focus) and focus.has_place and hints > len(focus.hints):
            progress.places[:] = self._places(work, focus.part.function)
        return progress

    def _places(self, work: Work, part: str) -> list[SlipText]:
        exercise = next(item for item in self._assignment.exercises if part in item.points)
        parts = {part, *self._companions(exercise, work, part)}
        self._judge.points_in_public = True
        try:
            result = self._mark(exercise, self._runnable(work.exercises[exercise.id], parts))
        finally:
            self._judge.points_in_public = False
        return [text for own in result.parts if own.function == part for text in slip_texts(own)]

    def _chosen(self, selection: Selection) -> list[Exercise]:
        return [exercise for exercise in self._assignment.exercises if exercise.id in selection]

    def _companions(self, exercise: Exercise, work: Work, part: str) -> list[str]:
        if part in work.exercises[exercise.id].readings and find_spec(exercise.spec.library):
            with suppress(GraderFault, UserError):  # marking reports it
                return self._judge.scheme(exercise, None).suite.companions(part)
        return []

    def _mark(self, exercise: Exercise, work: ExerciseWork) -> ExerciseResult:
        library = exercise.spec.library
        if work.readings and find_spec(library) is None:
            advice = f"{library} is not installed. Run: python -m pip install {library}"
            return ExerciseResult.withheld(exercise, advice)
        return self._judge.mark([exercise], Work({exercise.id: work}), seed=None)[0]

    def _runnable(self, work: ExerciseWork, parts: set[str]) -> ExerciseWork:
        """Keep these parts, and the functions that they call, which may be a failure's cause.

        No file is run whole: with no sandbox, a script could save over its student's own results.
        """
        asked = [reading for part in parts for reading in work.readings.get(part, ())]
        needed = {*parts, *(used for reading in asked for used in reading.uses)}
        readings, unusable = {}, dict(work.unusable)
        for name, own in work.readings.items():
            if name not in needed:
                unusable[name] = _LEFT_OUT
            elif readable := [reading for reading in own.of_needs() if not self._too_new(reading)]:
                readings[name] = Readings.of(*readable)
            else:
                unusable[name] = Unusable("raised", "syntax_error", self._too_new(own.first))
        return replace(work, readings=readings, unusable=unusable)

    def _too_new(self, reading: Reading) -> str:
        """Say where a reading has syntax that the grader's Python would refuse, if it has."""
        for statement in reading.program.statements:
            source = under_header(statement.source)
            if found := self._grader and newer_syntax(source, self._grader.python):
                return f"{found[0]} See {statement.place(statement.line + found[1] - 2)}."
        return ""
