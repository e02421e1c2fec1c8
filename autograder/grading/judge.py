"""Marks one student's work. It lives in a trusted process, and runs none of their code itself."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.checks.session import Session
from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Course, Exercise
from autograder.course.result import ExerciseResult, PartResult, Span, WrittenAnswer
from autograder.grading.attempt import Attempt, attempt_function
from autograder.grading.example import find_witness
from autograder.grading.feedback import part_result
from autograder.grading.quiz import mark_question
from autograder.grading.rubric import HiddenRubric, PublicRubric
from autograder.grading.runner import Runner
from autograder.sandbox.forked import CannotConfine, ServerLost
from autograder.sandbox.sandbox import Sandbox
from autograder.submission.work import ExerciseWork, Work

_TRIES = 3


@dataclass
class _Marking:
    exercise: Exercise
    work: ExerciseWork
    seed: str | None
    parts: dict[str, PartResult] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fault: str | None = None
    slept: bool = False  # whether the wall clock had a part in any verdict


class Judge:
    def __init__(self, course: Course, session: Session, sandbox: Sandbox) -> None:
        self.course = course
        self.sandbox = sandbox
        self._session = session
        self._rubrics: dict[tuple[str, str | None], PublicRubric | GraderFault] = {}
        self._course_runners: dict[str, Runner] = {}

    def rubric(self, exercise: Exercise, seed: str | None) -> PublicRubric:
        """Raises GraderFault where the course is at fault."""
        if (exercise.id, seed) not in self._rubrics:
            try:
                self._rubrics[exercise.id, seed] = self._new_rubric(exercise, seed)
            except (ServerLost, CannotConfine):
                raise
            except (GraderFault, UserError) as fault:
                self._rubrics[exercise.id, seed] = GraderFault(str(fault))
        rubric = self._rubrics[exercise.id, seed]
        if isinstance(rubric, GraderFault):
            raise rubric.with_traceback(None)
        return rubric

    def mark(
        self, exercises: Sequence[Exercise], work: Work, seed: str | None
    ) -> list[ExerciseResult]:
        """Mark by the hidden suites on this seed or, with None, by the public checks alone.

        A fault of ours withholds an exercise's score. Only CannotConfine is raised.
        """
        results: dict[str, ExerciseResult] = {}
        libraries = dict.fromkeys(exercise.spec.library for exercise in exercises)
        for library in libraries:
            if any(_needs_worker(item, work) for item in exercises if item.spec.library == library):
                self.sandbox.start(library)
        for library in libraries:
            chosen = [exercise for exercise in exercises if exercise.spec.library == library]
            for marking in self._mark_with_retries(chosen, work, seed):
                results[marking.exercise.id] = _exercise_result(marking)
        return [results[exercise.id] for exercise in exercises]

    def close(self) -> None:
        """End every worker and fork server. They start again when needed."""
        for runner in self._course_runners.values():
            with contextlib.suppress(ServerLost):
                runner.close()
        self.sandbox.close()

    def _new_rubric(self, exercise: Exercise, seed: str | None) -> PublicRubric:
        if seed is None:
            return PublicRubric(exercise, self._session)
        runner = self._course_runners.setdefault(
            exercise.spec.library, Runner(self.sandbox, holds_secrets=True)
        )
        return HiddenRubric(exercise, self._session, seed, self.sandbox, runner)

    def _mark_with_retries(
        self, exercises: list[Exercise], work: Work, seed: str | None
    ) -> list[_Marking]:
        for _ in range(_TRIES):
            markings = [_Marking(item, work.exercises[item.id], seed) for item in exercises]
            try:
                self._mark_together(markings)
                return markings
            except ServerLost as lost:
                self.close()
                for marking in markings:
                    marking.fault = f"{lost}, {_TRIES} times over"
        return markings

    def _mark_together(self, markings: list[_Marking]) -> None:
        """Exercises on one library share a worker, and a second one for their examples."""
        runner = Runner(self.sandbox)
        for stage in (self._score, self._explain):
            try:
                for marking in markings:
                    try:
                        if marking.fault is None:
                            stage(marking, runner)
                    except (ServerLost, CannotConfine):
                        raise
                    except (GraderFault, UserError) as fault:
                        marking.fault = str(fault)
                    except Exception as error:
                        marking.fault = f"the grader failed with {error!r}"[:500]
            finally:
                runner.close()

    def _score(self, marking: _Marking, runner: Runner) -> None:
        exercise, work = marking.exercise, marking.work
        for name, cause in work.unusable.items():
            marking.parts[name] = PartResult(
                function=name,
                score=0,
                max_score=exercise.points[name],
                status=cause.status,
                message=cause.message,
                code=[cause.code] if cause.code else [],
            )
        if not work.program.entries:
            return
        rubric = self.rubric(exercise, marking.seed)
        marking.notes = rubric.notes
        for name in filter(work.program.entries.__contains__, exercise.spec.quiz):
            key = rubric.key[name] if rubric.key else None
            marking.parts[name] = mark_question(exercise, name, key, runner, work.program)
        failed = {name: False for name in exercise.spec.functions if name in work.unusable}
        entries = work.program.entries
        # A function uses all that its helpers use, so this puts each after those that it calls.
        written = filter(entries.__contains__, exercise.spec.functions)
        for function in sorted(written, key=lambda name: len(entries[name].uses)):
            if function not in rubric.suite.checks:
                raise GraderFault(f"no check of `{exercise.id}` calls `{function}`")
            attempt = attempt_function(rubric, function, runner, work.program, failed)
            marking.attempts.append(attempt)
            if not attempt.passed:
                failed[function] = attempt.stopped

    def _explain(self, marking: _Marking, runner: Runner) -> None:
        program = marking.work.program
        for attempt in marking.attempts:
            witness = None if attempt.passed else find_witness(attempt, runner, program)
            part = part_result(attempt, program, witness, runner.lost_statements)
            marking.parts[attempt.function] = part
            marking.slept |= any(failure.slept for failure in attempt.failures)
        for statement, lost in runner.lost_statements.items():
            if statement in program.statements:
                marking.notes.append(f"Left out {statement.place()}, which {lost.reason}.")
                marking.slept |= lost.slept


def _needs_worker(exercise: Exercise, work: Work) -> bool:
    return bool(work.exercises[exercise.id].program.entries)


def _exercise_result(marking: _Marking) -> ExerciseResult:
    exercise, work = marking.exercise, marking.work
    result = ExerciseResult.withheld(exercise, marking.fault or "")
    if marking.fault is None:
        result.parts = [marking.parts[name] for name in exercise.points]
        result.score = round(sum(part.score for part in result.parts), 6)
        result.fault, result.notes = None, marking.notes
        result.cacheable = not marking.slept
        for part in result.parts:
            part.public = marking.seed is None
            part.notes += work.notes.get(part.function, ())
            if entry := work.program.entries.get(part.function):
                own = work.program.statements[entry.statement]
                last = own.line + own.source.rstrip().count("\n")
                part.defined_at = Span(
                    file=own.file, cell=own.cell, first_line=own.line, last_line=last
                )
    if exercise.spec.written:
        result.written = WrittenAnswer(max_score=exercise.spec.written.points, text=work.written)
    return result
