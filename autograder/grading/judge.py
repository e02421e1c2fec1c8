"""Marks one student's work. A judge is trusted, and runs none of the student's code itself."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from autograder.checks.session import Session
from autograder.course.errors import CannotConfine, GraderFault, ProcessLost, UserError
from autograder.course.model import Course, Exercise
from autograder.course.result import ExerciseResult, PartResult, Span
from autograder.feedback.attempt import Attempt
from autograder.feedback.explain import part_result
from autograder.feedback.near_miss import give_credit
from autograder.feedback.repair.slips import Repair
from autograder.grading import find_repair
from autograder.grading.best_attempt import Attempts
from autograder.grading.find_example import find_example
from autograder.grading.made_from import digest_of
from autograder.grading.quiz import mark_question
from autograder.grading.repaired_helpers import clearest, mark_again
from autograder.grading.runner import Runner
from autograder.grading.scheme import CourseRunners, HiddenScheme, PublicScheme
from autograder.grading.trials import OutOfTime
from autograder.sandbox.budget import Budget, unlimited
from autograder.sandbox.sandbox import Sandbox
from autograder.submission.work import ExerciseWork, Work
from autograder.worker.program import Program


@dataclass
class _Marking:
    """One exercise, while it is being marked."""

    exercise: Exercise
    work: ExerciseWork
    seed: str | None
    parts: dict[str, PartResult] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    repairs: dict[str, Repair | None] = field(default_factory=dict)
    too_slow: set[str] = field(default_factory=set)  # the parts whose search ran out of time
    notes: list[str] = field(default_factory=list)
    fault: str | None = None
    by_the_clock: bool = False  # whether the wall clock had a part in any verdict


class Judge:
    """Marks exercises, and keeps their schemes for the next student.

    `packages` are all that a student's code may import, where that is less than is installed.
    """

    def __init__(
        self,
        course: Course,
        session: Session,
        sandbox: Sandbox,
        packages: Collection[str] | None = None,
    ) -> None:
        self.course = course
        self.sandbox = sandbox
        self.packages = packages
        self.points_in_public = False  # whether the public checks, too, are searched for a repair
        self._session = session
        self._schemes: dict[tuple[str, str | None], PublicScheme | GraderFault] = {}
        self._course_runners: dict[str, CourseRunners] = {}

    def scheme(self, exercise: Exercise, seed: str | None) -> PublicScheme:
        """Give the scheme for this seed, or raise GraderFault if the course is at fault."""
        if (exercise.id, seed) not in self._schemes:
            try:
                self._schemes[exercise.id, seed] = self._new_scheme(exercise, seed)
            except (ProcessLost, CannotConfine):
                raise
            except (GraderFault, UserError) as fault:
                self._schemes[exercise.id, seed] = GraderFault(str(fault))
        scheme = self._schemes[exercise.id, seed]
        if isinstance(scheme, GraderFault):
            raise scheme.with_traceback(None)
        return scheme

    def mark(
        self,
        exercises: Sequence[Exercise],
        work: Work,
        seed: str | None,
        limit: Budget | None = None,
    ) -> list[ExerciseResult]:
        """Mark by the hidden suites on this seed or, with None, by the public checks alone.

        `limit` is the time for all of the student's code. A fault of ours withholds an exercise's
        score. Only ProcessLost and CannotConfine are raised.
        """
        markings = [_Marking(item, work.exercises[item.id], seed) for item in exercises]
        by_library: dict[str, list[_Marking]] = {}
        for marking in markings:
            by_library.setdefault(marking.exercise.spec.library, []).append(marking)
            if marking.work.readings:
                self.sandbox.start(marking.exercise.spec.library)
        searching = Budget(find_repair.SUBMISSION_SECONDS)
        for together in by_library.values():
            self._mark_together(together, limit or unlimited(), searching)
        return [_exercise_result(marking) for marking in markings]

    def _new_scheme(self, exercise: Exercise, seed: str | None) -> PublicScheme:
        if seed is None:
            return PublicScheme(exercise, self._session)
        runners = self._course_runners.setdefault(
            exercise.spec.library, CourseRunners.of(self.sandbox)
        )
        return HiddenScheme(exercise, self._session, seed, self.sandbox, runners)

    def _mark_together(self, markings: list[_Marking], limit: Budget, searching: Budget) -> None:
        """Mark exercises on one library in one worker. Repairs and examples come from others."""
        runner = Runner(self.sandbox, packages=self.packages)
        searches = self.points_in_public or markings[0].seed is not None
        search = [partial(self._search, searching=searching)] * searches
        stages: list[Callable[..., None]] = [self._score, *search, self._explain]
        for stage in stages:
            for marking in markings:
                try:
                    if marking.fault is None and marking.work.readings:
                        stage(marking, self.scheme(marking.exercise, marking.seed), runner, limit)
                        marking.by_the_clock |= limit.left <= 0
                except (ProcessLost, CannotConfine):
                    raise
                except (GraderFault, UserError) as fault:
                    marking.fault = str(fault)
                except Exception as error:
                    marking.fault = f"the grader failed with {error!r}"[:500]
            runner.close()

    @staticmethod
    def _score(marking: _Marking, scheme: PublicScheme, runner: Runner, limit: Budget) -> None:
        exercise, readings = marking.exercise, marking.work.readings
        marking.notes += scheme.notes
        for name in filter(readings.__contains__, exercise.spec.quiz):
            key, program = scheme.key[name] if scheme.key else None, readings[name].first.program
            marking.parts[name] = mark_question(exercise, name, key, runner, program, limit)
            _note_code(marking.parts[name], program)
        attempts = Attempts(scheme, runner, limit)
        attempts.mark_all(marking.work)
        marking.attempts = attempts.best

    @staticmethod
    def _search(
        marking: _Marking, scheme: PublicScheme, runner: Runner, limit: Budget, searching: Budget
    ) -> None:
        found: dict[tuple[str, bool], Repair | None] = {}

        def repair_of(name: str) -> Repair | None:
            attempt, own = marking.attempts[name], Budget(find_repair.SECONDS, within=searching)
            if (key := (name, attempt.with_repaired_helpers is None)) not in found:
                found[key] = None
                try:
                    marked = marking.attempts.values()
                    found[key] = find_repair.find_repair(attempt, scheme, runner, own, marked)
                except OutOfTime:
                    marking.too_slow.add(name)
            return found[key]

        if limit.left <= 0:
            return
        is_hidden = isinstance(scheme, HiddenScheme)
        if is_hidden:
            # These runs take no time from the exercises that are still to be marked.
            mark_again(marking.attempts, repair_of, scheme.suite, runner, Budget(limit.left))
        for name, attempt in marking.attempts.items():
            if not (attempt.is_sound or (is_hidden and attempt.diagnosis)):
                marking.repairs[name] = repair_of(name)
                marking.attempts[name] = clearest(attempt, marking.repairs[name])
        marking.too_slow &= marking.repairs.keys()
        marking.by_the_clock |= searching.left <= 0

    @staticmethod
    def _explain(marking: _Marking, scheme: PublicScheme, runner: Runner, limit: Budget) -> None:
        for name, attempt in marking.attempts.items():
            shown = find_example(attempt, scheme, runner, limit)
            repair = marking.repairs.get(name)
            marking.parts[name] = part_result(
                attempt, bool(marking.seed), shown, runner.lost, repair
            )
            if isinstance(scheme, HiddenScheme):
                give_credit(marking.parts[name], attempt, repair, scheme.credits)
            marking.parts[name].search_ran_out = name in marking.too_slow
            _note_code(marking.parts[name], attempt.reading.program)
            marking.by_the_clock |= any(item.is_slow for item in attempt.outcomes.values())
            marking.by_the_clock |= any(failure.slept for failure in attempt.failures)
        readings = marking.work.readings.values() if runner.lost else ()
        tried = {s for own in readings for reading in own for s in reading.program.statements}
        counted = [attempt.reading.program.statements for attempt in marking.attempts.values()]
        for statement, lost in runner.lost.items():
            marking.by_the_clock |= lost.slept and statement in tried
            if statement.file and any(statement in statements for statements in counted):
                why = "did not finish in time" if lost.status == "timeout" else lost.reason
                marking.notes.append(f"Left out {statement.place()}, which {why}.")


def _note_code(part: PartResult, program: Program) -> None:
    own = program.definition(part.function)
    last = own.line + own.source.rstrip().count("\n")
    part.defined_at = Span(file=own.file, cell=own.cell, first_line=own.line, last_line=last)
    code = "\n".join(statement.source for statement in program.statements)
    files = (data for name, data in program.collected if name in code)
    part.code_hash = digest_of(code, *files)[:12]


def _exercise_result(marking: _Marking) -> ExerciseResult:
    exercise, work = marking.exercise, marking.work
    result = ExerciseResult.withheld(exercise, marking.fault or "")
    result.named_written = dict(work.written)
    result.written = result.named_written.pop(f"{exercise.id}_written", None)
    if marking.fault is not None:
        return result
    for name, unusable in work.unusable.items():
        marking.parts[name] = PartResult(
            function=name,
            score=0,
            max_score=exercise.points[name],
            status=unusable.status,
            cause=unusable.cause,
            message=unusable.message,
            code=[unusable.code] if unusable.code else [],
        )
    result.parts = [marking.parts[name] for name in exercise.points]
    for part in result.parts:
        part.public = marking.seed is None
        part.notes += work.notes.get(part.function, ())
    result.score = round(sum(part.score for part in result.parts), 6)
    result.fault, result.notes = None, marking.notes
    # A package may be installed where this judge runs, which is not always where the run began.
    lacks_package = any(part.cause in ("missing_module", "missing_name") for part in result.parts)
    result.cacheable = not (marking.by_the_clock or lacks_package)
    return result
