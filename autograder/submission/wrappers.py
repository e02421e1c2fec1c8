"""Handles a part that carries points although the starter has it whole.

Its points are for what it calls, as with a given `train` that calls the student's `step`.
"""

from dataclasses import replace

from autograder.course.model import Exercise
from autograder.submission.definitions import last_definitions
from autograder.submission.handed_out import are_alike, is_whole, is_wrapper
from autograder.submission.work import ExerciseWork, Reading, Unusable


def without_untouched(exercise: Exercise, work: ExerciseWork) -> ExerciseWork:
    """Count a wrapper as not begun while all that it leaves to the student is the starter's."""
    untouched = {
        part: Unusable("missing", "not_begun", f"The code that `{part}` calls is not written yet.")
        for part, own in work.readings.items()
        if is_wrapper(exercise, part)
        if {a for reading in own.of_needs() for a in _as_given(exercise, reading)} == {True}
    }
    readings = {part: own for part, own in work.readings.items() if part not in untouched}
    return replace(work, readings=readings, unusable=work.unusable | untouched)


def has_begun_wrapper(exercise: Exercise, work: ExerciseWork) -> bool:
    wrappers = (own.first for part, own in work.readings.items() if is_wrapper(exercise, part))
    return any(False in _as_given(exercise, reading) for reading in wrappers)


def _as_given(exercise: Exercise, reading: Reading) -> set[bool]:
    """Say of each definition that a student may have to write whether it is still the starter's."""
    own = last_definitions(reading.program)
    alike = {n: are_alike(own[n], given) for n, given in exercise.definitions.items() if n in own}
    return {same for name, same in alike.items() if not (same and is_whole(exercise, name))}
