"""Makes the files of a handout that come from `solutions/`, so that none has to be committed.

They are a starter without its solutions, what the reference returns in the public checks, and what
the known mistakes return there. None holds the code of an answer.
"""

import contextlib
import re
from typing import TYPE_CHECKING

from autograder.authoring.handout_faults import clashes, handout_faults
from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment, Course, Exercise
from autograder.course.source import read_source
from autograder.feedback import diagnoses_file
from autograder.grading.engine import Engine, best_confinement
from autograder.grading.mistakes import read_mistakes
from autograder.submission.handed_out import WRAPPERS, is_wrapper

if TYPE_CHECKING:
    from autograder.grading.judge import Judge


def generated_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """Make the files, by their paths in the course."""
    faults = [fault for item in assignment.exercises for fault in handout_faults(item)]
    if faults := faults + [f for item in assignment.exercises for f in clashes(item, assignment)]:
        raise UserError("\n".join(faults))
    files = {
        f"exercises/{item.id}/{f'starter/{name}' if item.is_package else 'starter.py'}": text
        for item in assignment.exercises
        for name, text in item.starter_files.items()
    }
    for item in assignment.exercises:
        if names := [name for name in item.definitions if is_wrapper(item, name)]:
            files[f"exercises/{item.id}/{WRAPPERS}"] = "\n".join(names)
    if to_run := list(filter(_must_be_run, assignment.exercises)):
        # The course's own code needs no sandbox, so a handout can be made on any system.
        adopted = any(mistake.adopted for item in to_run for mistake in read_mistakes(item))
        with Engine(course.root, best_confinement() if adopted else "unconfined", jobs=1) as engine:
            for exercise in to_run:
                try:
                    files |= engine.run([exercise.spec.library], _results, exercise.id)
                except GraderFault as fault:
                    raise UserError(f"The handout cannot be made: {fault}.") from None
    return {name: text.encode() for name, text in files.items()}


def _must_be_run(exercise: Exercise) -> bool:
    """Say whether there may be results to store. Most exercises need no judge to be started."""
    suite = exercise.public_dir / "test_public.py"
    if not (suite.exists() and exercise.has_secrets):
        return False
    fixtures = (*exercise.public_dir.glob("conftest.py"), *suite.parents[1].glob("conftest.py"))
    return (
        any(re.search(r"\breference\b|\.marks\(", read_source(p)) for p in (suite, *fixtures))
        or any("." in name or spec.max_slowdown for name, spec in exercise.spec.functions.items())
        or _lacks_diagnoses(exercise)
    )


def _lacks_diagnoses(exercise: Exercise) -> bool:
    return not diagnoses_file.path_of(exercise).exists() and bool(read_mistakes(exercise))


def _results(judge: "Judge", exercise_id: str) -> dict[str, str]:
    """Run one exercise's public checks on the course's own code, in a judge's process."""
    from autograder.grading import recorded
    from autograder.grading.mistakes_run import public_diagnoses
    from autograder.grading.runner import Runner

    exercise, files = judge.course.exercise(exercise_id), {}
    scheme = judge.scheme(exercise, None)
    if recorded.is_needed(exercise, scheme.public_checks):
        files[recorded.FILE] = recorded.encode(recorded.record(exercise, scheme.public_checks))
    if _lacks_diagnoses(exercise):
        with contextlib.closing(Runner(judge.sandbox, holds_secrets=True)) as runner:
            known = public_diagnoses(scheme.public, judge.sandbox, runner)
        files[diagnoses_file.FILE] = diagnoses_file.encode(known, diagnoses_file.PUBLIC_DIGITS)
    return {f"exercises/{exercise_id}/{name}": text for name, text in files.items()}
