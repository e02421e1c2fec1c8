"""One submission's run, and the image's self-test. What is printed is shown to staff alone.

This process does not import pytest or torch: its memory is taken from the student's.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment, Course, read_source
from autograder.course.result import Confinement
from autograder.disk import write_whole
from autograder.feedback.reports.text import printable
from autograder.platforms.gradescope.lateness import lateness_of
from autograder.platforms.gradescope.layout import Layout
from autograder.platforms.gradescope.marking import OUT_OF_MEMORY, OUT_OF_TIME, Marker, confinements
from autograder.platforms.gradescope.results import Report
from autograder.platforms.gradescope.watch import Watch, container_memory_mb
from autograder.course.errors import CannotConfine
from autograder.submission.work import Files

_PUBLIC_SHARE = 1 / 4  # of the time, so that the checks that earn marks keep most of it
_REMEDIES = {
    OUT_OF_MEMORY: ". Raise the container's memory, export with --memory, and regrade",
    OUT_OF_TIME: ". Raise the timeout, export with --minutes, and regrade",
}


def grade_submission(layout: Layout) -> bool:
    """Whether it is fully marked. Until the first save, the script's fallback stands."""

    def save(report: Report) -> None:
        write_whole(layout.results, json.dumps(report.content(), indent=1, allow_nan=False) + "\n")

    try:
        report = _grade(layout, layout.submission, confinements(), save)
    except (GraderFault, UserError) as fault:
        _say(f"GRADER FAULT: {fault}")
        return False
    if report.lateness.unknown:
        _say("LOOK: the metadata does not settle whether this was late. Nothing was taken off.")
    for flag in report.work.flags:
        _say(f"LOOK: {flag}")
    return report.result().score is not None


def self_test(layout: Layout) -> bool:
    """Under each confinement that works: the image may be run on another kind of host."""
    references = _references(Course(layout.course).assignment(layout.settings().assignment))
    verdicts = []
    for confinement in confinements():
        try:
            report = _grade(layout, references, [confinement], lambda _: None)
        except CannotConfine as cause:
            _say(str(cause))
            continue
        results = (*report.public.values(), *report.marked.values())
        for part in (part for result in results for part in result.parts):
            if part.status != "passed":
                _say(f"The reference's `{part.function}` fails: {part.message}")
        verdicts.append(all(result.score == result.max_score for result in results))
        _say(f"Self-test with `{confinement}`: {'full marks' if verdicts[-1] else 'FAILED'}.")
    return bool(verdicts) and all(verdicts)


def _grade(
    layout: Layout, source: Path | Files, choices: list[Confinement], save: Callable[[Report], None]
) -> Report:
    start, settings, course = time.monotonic(), layout.settings(), Course(layout.course)
    assignment = course.assignment(settings.assignment)
    lateness = lateness_of(course, assignment, settings, layout.metadata)
    exercises = sorted(assignment.exercises, key=lambda exercise: exercise.spec.library)
    memory_mb = settings.memory_mb or container_memory_mb()
    with Watch(memory_mb) as watch, Marker(layout, watch) as marker:
        watch.deadline = start + settings.seconds_to_mark
        marker.confine(choices)
        _say(f"Confined by `{marker.confinement}`, within {memory_mb} MB.")
        loaded = marker.load(assignment.id, source)
        report = Report(assignment, settings.marks_visible, marker.confinement, lateness, *loaded)
        # Every public check comes first: until then, no code has seen a hidden input.
        watch.deadline = start + settings.seconds_to_mark * _PUBLIC_SHARE
        for exercise in exercises:
            result = report.public[exercise.id] = marker.mark(exercise, report.work, None)
            if result.fault:
                _say(f"The public checks of `{exercise.id}` were not run: {result.fault}")
        save(report)
        watch.deadline = start + settings.seconds_to_mark
        # Backwards, to begin with the library that is in memory.
        for exercise in reversed(exercises):
            result = report.marked[exercise.id] = marker.mark(exercise, report.work, course.seed())
            if fault := result.fault:
                _say(f"GRADER FAULT in `{exercise.id}`: {fault}{_REMEDIES.get(fault, '')}")
            save(report)
    for function in sorted(marker.refused):
        _say(f"LOOK: the sandbox refused something that `{function}` tried.")
    return report


def _references(assignment: Assignment) -> Files:
    from autograder.grading.quiz import read_key

    contents = {}
    for exercise in assignment.exercises:
        answers = (f"{name} = {key.answer!r}" for name, key in read_key(exercise).items())
        source = read_source(exercise.secret_dir / "reference.py")
        contents[f"{exercise.id}.py"] = "\n".join([source, *answers]).encode()
    return Files(contents, receipt="")


def _say(text: str) -> None:
    print(printable(text))
