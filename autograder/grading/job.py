"""One student's grading as a unit of work: what goes to a judge, and what comes back."""

import dataclasses
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from autograder.course.model import Assignment
from autograder.course.result import Confinement, ExerciseResult, MadeFrom, Result
from autograder.feedback.flags import flags_of
from autograder.feedback.reports.feedback import render_feedback
from autograder.grading.made_from import (
    digest_of,
    environment_digest,
    seed_digest,
    suite_digests,
    versions,
)
from autograder.submission.work import Files, Upload, Work

if TYPE_CHECKING:
    from autograder.grading.judge import Judge

# The cause of a fault may quote a suite, so it is told to the instructor alone.
WITHHELD = "A fault in the grader, not in your work, has held back this mark."


@dataclass(frozen=True)
class Conditions:
    """What is the same for the whole class."""

    assignment: str
    seed: str
    confinement: Confinement
    suites: dict[str, str]  # each exercise's digest
    environment: str

    @classmethod
    def of(cls, assignment: Assignment, seed: str, confinement: Confinement) -> Self:
        suites = suite_digests(assignment)
        return cls(assignment.id, seed, confinement, suites, environment_digest(confinement))


@dataclass(frozen=True)
class Job:
    conditions: Conditions
    upload: Upload
    files: Files
    known: dict[str, ExerciseResult] = field(default_factory=dict)  # these need no marking again
    receipt: str = ""  # that of the same work, from when the course collected other files

    @property
    def content(self) -> str:
        return digest_of(self.files.receipt, *self.files.problems)[:32]

    def made_from(self, exercise_id: str) -> MadeFrom:
        return MadeFrom(
            submission=self.content,
            suite=self.conditions.suites[exercise_id],
            seed=seed_digest(self.conditions.seed),
            environment=self.conditions.environment,
        )

    def reusable(self, earlier: Result) -> dict[str, ExerciseResult]:
        """Pick the exercises of an earlier result that would be marked the same now."""
        return {
            exercise.id: exercise
            for exercise in earlier.exercises
            if exercise.cacheable and exercise.id in self.conditions.suites
            if exercise.made_from == self.made_from(exercise.id)
        }

    def stamp(self, assignment: Assignment) -> str:
        """Hash all that goes into the result, also what decides no mark."""
        upload = dataclasses.replace(self.upload, paths=())
        return digest_of(repr((upload, self.conditions)), self.content, assignment.spec.title)[:32]

    def libraries(self, assignment: Assignment) -> set[str]:
        return {item.server for item in assignment.exercises if item.id not in self.known}


@dataclass(frozen=True)
class Graded:
    result: Result
    page: str
    faults: dict[str, str] = field(default_factory=dict)  # by exercise, for the instructor
    samples: dict[str, str] = field(default_factory=dict)  # a group's id, and code that is in it
    executed: dict[str, bytes] = field(default_factory=dict)  # imported notebooks, by file name


def grade_job(judge: "Judge", job: Job) -> Graded:
    """Grade one student. This runs in a judge's process, which alone imports the loader."""
    assignment = judge.course.assignment(job.conditions.assignment)
    return (_grade_notebooks if assignment.is_imported else _grade_own)(judge, job, assignment)


def _grade_notebooks(judge: "Judge", job: Job, assignment: Assignment) -> Graded:
    from autograder.grading.notebooks.marking import mark_notebooks

    marked = mark_notebooks(judge.sandbox, assignment, job.files, job.conditions.seed)
    work = Work({}, (*marked.notes,), (*marked.flags, *flags_of(marked.exercises)))
    graded = _assemble(job, assignment, marked.exercises, work)
    return dataclasses.replace(graded, executed=marked.executed)


def _grade_own(judge: "Judge", job: Job, assignment: Assignment) -> Graded:
    from autograder.sandbox.budget import Budget
    from autograder.submission.loader import load_work

    unmarked = [exercise for exercise in assignment.exercises if exercise.id not in job.known]
    work, limit = load_work(job.files, assignment), Budget(assignment.submission_seconds)
    marked = {item.id: item for item in judge.mark(unmarked, work, job.conditions.seed, limit)}
    exercises = [(job.known | marked)[exercise.id] for exercise in assignment.exercises]
    flags = [*work.flags, *flags_of(exercises)]
    notes = list(work.notes)
    if limit.spent:
        notes.append(
            f"The code used up the {limit.seconds:g} s that a whole submission may take. After "
            "that, each function had a twelfth of its usual time."
        )
        flags.append(notes[-1])
    graded = _assemble(job, assignment, exercises, Work(work.exercises, (*notes,), (*flags,)))
    return dataclasses.replace(graded, samples=dict(_samples(judge, job, marked.values(), work)))


def withhold_job(job: Job, assignment: Assignment, fault: str) -> Graded:
    """Make the result of a student whom no judge could grade."""
    exercises = [
        job.known.get(item.id) or ExerciseResult.withheld(item, fault)
        for item in assignment.exercises
    ]
    return _assemble(job, assignment, exercises, Work({}))


def _assemble(
    job: Job, assignment: Assignment, exercises: list[ExerciseResult], work: Work
) -> Graded:
    faults = {exercise.id: exercise.fault for exercise in exercises if exercise.fault}
    for exercise in exercises:
        exercise.made_from = job.made_from(exercise.id)
        exercise.digest = digest_of(exercise.made_from.model_dump_json())[:32]
        exercise.fault = exercise.fault and WITHHELD
    upload = job.upload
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
        receipt=job.receipt or job.files.receipt,
        hashes=job.files.hashes,
        submitted_at=upload.submitted_at,
        origin=upload.origin,
        confinement=job.conditions.confinement,
        seed_fingerprint=seed_digest(job.conditions.seed),
        versions=versions(),
        stamp=job.stamp(assignment),
    )
    return Graded(result, render_feedback(result), faults)


def _samples(
    judge: "Judge", job: Job, exercises: Iterable[ExerciseResult], work: Work
) -> Iterator[tuple[str, str]]:
    """Yield, for `autograder adopt`, the wrong functions that can be checked by themselves."""
    for result in exercises:
        exercise = judge.course.exercise(result.id)
        for part in (part for part in result.parts if part.group and part.status == "wrong"):
            name = part.function
            first, *others = work.exercises[result.id].readings[name]
            statements = first.program.statements
            is_alone = not (others or part.helped_by or first.program.collected or "." in name)
            if (
                is_alone
                and name in exercise.spec.functions
                and len({statement.module for statement in statements}) == 1
                and not judge.scheme(exercise, job.conditions.seed).suite.companions(name)
            ):
                sources = (textwrap.dedent(statement.source) for statement in statements)
                yield str(part.group), "\n\n\n".join(sources)
