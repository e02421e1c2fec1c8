"""One submission's run, and the image's self-test. What is printed is shown to staff alone.

This process does not import pytest or torch: its memory is taken from the student's.
"""

import contextlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from autograder.course.errors import CannotConfine, GraderFault, UserError
from autograder.course.model import Assignment, Course
from autograder.course.result import Confinement, ExerciseResult
from autograder.disk import write_whole
from autograder.feedback.flags import flags_of
from autograder.feedback.reports.text import printable
from autograder.platforms.gradescope.lateness import lateness_of
from autograder.platforms.gradescope.layout import Layout
from autograder.platforms.gradescope.marking import Marker, Shortage
from autograder.platforms.gradescope.results import Report
from autograder.platforms.gradescope.watch import Watch, container_memory_mb
from autograder.submission.work import Files

_PUBLIC_SHARE = 1 / 4  # of the time, so that the checks that earn marks keep most of it


def _confinements() -> list[Confinement]:
    """List the confinements to try, in order. Only root can become another user."""
    return ["landlock", "user"] if os.geteuid() == 0 else ["landlock"]


def grade_submission(layout: Layout) -> bool:
    """Say whether the submission got a mark. Until the first save, the fallback result stands."""

    def save(report: Report) -> None:
        write_whole(layout.results, json.dumps(report.content(), indent=1, allow_nan=False) + "\n")

    causes = []
    for confinement in _confinements():
        try:
            report = _grade(layout, layout.submission, confinement, save)
            break
        except CannotConfine as cause:
            causes.append(f"\n  {confinement}: {cause}")
        except (GraderFault, UserError) as fault:
            _say(f"GRADER FAULT: {fault}")
            return False
    else:
        _say(f"GRADER FAULT: this container cannot confine code.{''.join(causes)}")
        return False
    if report.lateness.unknown:
        _say("LOOK: the metadata does not settle whether this was late. Nothing was taken off.")
    for flag in (*report.work.flags, *flags_of(report.marked.values())):
        _say(f"LOOK: {flag}")
    return report.result().score is not None


def self_test(layout: Layout) -> bool:
    """Mark the references under each confinement that works, since the image's host may differ."""
    references = _references(Course(layout.course).assignment(layout.settings().assignment))
    verdicts = []
    for confinement in _confinements():
        try:
            report = _grade(layout, references, confinement, lambda _: None)
        except CannotConfine as cause:
            _say(f"Code cannot be confined by `{confinement}`: {cause}.")
            continue
        results = (*report.public.values(), *report.marked.values())
        for part in (part for result in results for part in result.parts):
            if part.status != "passed":
                _say(f"The reference's `{part.function}` fails: {part.message}")
        verdicts.append(all(result.score == result.max_score for result in results))
        _say(f"Self-test with `{confinement}`: {'full marks' if verdicts[-1] else 'FAILED'}.")
    return bool(verdicts) and all(verdicts)


def _grade(
    layout: Layout, source: Path | Files, confinement: Confinement, save: Callable[[Report], None]
) -> Report:
    start, settings, course = time.monotonic(), layout.settings(), Course(layout.course)
    assignment = course.assignment(settings.assignment)
    lateness = lateness_of(course, assignment, settings, layout.metadata)
    exercises = sorted(assignment.exercises, key=lambda exercise: exercise.spec.library)
    memory_mb = settings.memory_mb or container_memory_mb()
    with (
        Watch(memory_mb) as watch,
        contextlib.closing(Marker(layout, confinement, watch)) as marker,
    ):
        marker.deadline = start + settings.seconds_to_mark
        loaded = marker.load(assignment.id, source)
        _say(f"Confined by `{confinement}`, within {memory_mb} MB.")
        report = Report(assignment, settings.marks_visible, confinement, lateness, *loaded)
        # Every public check comes first: until then, no code has seen a hidden input.
        marker.deadline = start + settings.seconds_to_mark * _PUBLIC_SHARE
        for exercise in exercises:
            result, report.shortages[exercise.id] = marker.mark(exercise, report.work, None)
            report.public[exercise.id] = result
            if result.fault:
                why = _why(result, report.shortages[exercise.id])
                _say(f"The public checks of `{exercise.id}` were not run: {why}")
        save(report)
        marker.deadline = start + settings.seconds_to_mark
        # This goes backwards, to begin with the library that is in memory.
        for exercise in reversed(exercises):
            result, shortage = marker.mark(exercise, report.work, course.seed())
            report.marked[exercise.id] = result
            if result.fault:
                _say(f"GRADER FAULT in `{exercise.id}`: {_why(result, shortage)}")
            save(report)
    return report


def _why(withheld: ExerciseResult, shortage: Shortage | None) -> str:
    return f"{'. '.join(shortage.value)}, and regrade" if shortage else str(withheld.fault)


def _references(assignment: Assignment) -> Files:
    from autograder.grading.right_answers import right_answers

    own = [next(iter(right_answers(exercise).values())) for exercise in assignment.exercises]
    contents = {name: data for files in own for name, data in files.contents.items()}
    collected = {name: data for files in own for name, data in files.collected.items()}
    return Files(contents, receipt="", collected=collected)


def _say(text: str) -> None:
    print(printable(text))
