"""One student's grading as a unit of work: what goes to a judge, and what comes back."""

import dataclasses
import weakref
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from autograder.course.errors import GraderFault
from autograder.course.model import Assignment, Exercise
from autograder.course.result import Confinement, ExerciseResult, Result
from autograder.feedback.reports.feedback import render_feedback
from autograder.grading.digest import digest_of, exercise_digest, seed_fingerprint, versions
from autograder.submission.work import Files, Upload, Work

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

# The cause may quote a suite, so it is told to the instructor alone.
WITHHELD = "A fault in the grader, not in your work, has held back this mark."


@dataclass(frozen=True)
class Terms:
    """What is the same for the whole class."""

    assignment: str
    seed: str
    confinement: Confinement
    digests: dict[str, str]

    @classmethod
    def of(cls, assignment: Assignment, seed: str, confinement: Confinement) -> "Terms":
        digests = {e.id: exercise_digest(e, seed, confinement) for e in assignment.exercises}
        return cls(assignment.id, seed, confinement, digests)


@dataclass(frozen=True)
class Task:
    terms: Terms
    upload: Upload
    files: Files
    known: dict[str, ExerciseResult] = field(default_factory=dict)  # need no marking again

    def stamp(self, assignment: Assignment) -> str:
        upload = dataclasses.replace(self.upload, paths=())
        return digest_of(
            repr(upload), self.content, assignment.spec.title, *self.terms.digests.values()
        )[:32]

    @property
    def content(self) -> str:
        return digest_of(self.files.receipt, *self.files.problems)

    def digest(self, exercise_id: str) -> str:
        """The key under which this submission's mark for an exercise is kept."""
        return digest_of(self.terms.digests[exercise_id], self.content)[:32]


@dataclass(frozen=True)
class Graded:
    result: Result
    page: str
    faults: dict[str, str] = field(default_factory=dict)  # by exercise, for the instructor
    specimens: dict[str, str] = field(default_factory=dict)  # a group's id, and code that is in it


_confirmed: "weakref.WeakKeyDictionary[Judge, set[str]]" = weakref.WeakKeyDictionary()


def grade_task(judge: "Judge", task: Task) -> Graded:
    """Runs in a judge's process."""
    from autograder.grading.feedback import REFUSED
    from autograder.submission.loader import load_work

    terms = task.terms
    assignment = judge.course.assignment(terms.assignment)
    unmarked = [exercise for exercise in assignment.exercises if exercise.id not in task.known]
    if judge not in _confirmed and unmarked:
        for library in dict.fromkeys(exercise.spec.library for exercise in unmarked):
            judge.sandbox.start(library)
        judge.sandbox.prove(unmarked[0].spec.library)
    work = load_work(task.files, assignment)
    marked = {result.id: result for result in judge.mark(unmarked, work, terms.seed)}
    for exercise in unmarked:
        _confirm_digest(judge, exercise, terms)
    exercises = [(task.known | marked)[exercise.id] for exercise in assignment.exercises]
    refused = [p.function for e in exercises for p in e.parts if p.message == REFUSED]
    flags = [f"The sandbox refused something that `{name}` tried." for name in refused]
    work = dataclasses.replace(work, flags=(*work.flags, *flags))
    return _assemble(task, assignment, exercises, work)


def _confirm_digest(judge: "Judge", exercise: Exercise, terms: Terms) -> None:
    """A mark must not be filed under the digest of files that it was not made with."""
    confirmed = _confirmed.setdefault(judge, set())
    if exercise.id not in confirmed:
        if exercise_digest(exercise, terms.seed, terms.confinement) != terms.digests[exercise.id]:
            raise CourseChanged(
                f"The exercise `{exercise.id}` or the engine changed while the class was being "
                "graded. Run the same command again."
            )
        confirmed.add(exercise.id)


class CourseChanged(GraderFault):
    """The judge does not hold the course, the engine or the libraries that the run began with."""


def withhold_task(task: Task, assignment: Assignment, fault: str) -> Graded:
    """For a student whom no judge could grade."""
    exercises = [
        task.known.get(item.id) or ExerciseResult.withheld(item, fault)
        for item in assignment.exercises
    ]
    return _assemble(task, assignment, exercises, Work({}))


def _assemble(
    task: Task, assignment: Assignment, exercises: list[ExerciseResult], work: Work
) -> Graded:
    faults = {exercise.id: exercise.fault for exercise in exercises if exercise.fault}
    for exercise in exercises:
        exercise.digest = task.digest(exercise.id)
        exercise.fault = exercise.fault and WITHHELD
    upload = task.upload
    result = Result(
        student=upload.student,
        name=upload.name,
        assignment=assignment.id,
        title=assignment.spec.title,
        score=None if faults else round(sum(item.score or 0 for item in exercises), 6),
        max_score=assignment.max_score,
        exercises=exercises,
        notes=list(work.notes),
        flags=[*upload.flags, *work.flags],
        receipt=task.files.receipt,
        submitted_at=upload.submitted_at,
        origin=upload.origin,
        confinement=task.terms.confinement,
        seed_fingerprint=seed_fingerprint(task.terms.seed),
        versions=versions(),
        stamp=task.stamp(assignment),
    )
    return Graded(result, render_feedback(result), faults, _specimens(exercises, work))


def _specimens(exercises: list[ExerciseResult], work: Work) -> dict[str, str]:
    """Code that stands alone in one file, for `autograder adopt`."""
    found = {}
    for exercise in exercises:
        for part in exercise.parts:
            if part.group and exercise.id in work.exercises:
                program = work.exercises[exercise.id].program
                entry = program.entries[part.function]
                failed = {other.function for other in exercise.parts if other.status != "passed"}
                modules = {statement.module for statement in program.statements}
                if len(modules) == 1 and not (failed - {part.function}).intersection(entry.uses):
                    found[part.group] = "\n\n\n".join(s.source.strip() for s in program.statements)
    return found


def reusable(task: Task, earlier: Result) -> dict[str, ExerciseResult]:
    """The exercises of an earlier result that would be marked the same now."""
    digests = {id_: task.digest(id_) for id_ in task.terms.digests}
    return {
        exercise.id: exercise
        for exercise in earlier.exercises
        if exercise.cacheable and exercise.digest == digests.get(exercise.id)
    }
