"""Finds the students whose result a run of the class must leave as it is.

A regrade from an old download must not undo work that came by mail, or in a later download.
"""

import contextlib
from collections.abc import Sequence

from autograder.course.errors import GraderFault
from autograder.course.model import Assignment
from autograder.course.result import Result
from autograder.grading.folder import RunFolder, RunInfo
from autograder.grading.notebooks.handed_in import read_hand_in
from autograder.submission.files import read_files
from autograder.submission.work import Upload

_LATER = "This earlier result is for the later work in `{}`."
_NO_CODE = "The attempt in this run holds no code, so this result is for earlier work from `{}`."


def kept_results(
    uploads: Sequence[Upload], run: RunInfo, source: str, folder: RunFolder, assignment: Assignment
) -> dict[str, str]:
    """Give a flag for each student whose graded work counts, and not their upload."""
    later, no_code = {}, {}
    for upload in uploads:
        student, place = upload.student, run.source_of(upload.student)
        is_empty = _is_attempt_without_code(upload)
        if (place == source and not is_empty) or (current := folder.result(student)) is None:
            continue
        advice = (
            f" To regrade that, or to go back to this run's, give it with `--student {student}`."
        )
        is_known = source in run.earlier or student in run.elsewhere
        is_attempt = _are_attempts(upload, current)
        with contextlib.suppress(GraderFault):
            if is_attempt and is_empty:
                no_code[student] = _NO_CODE.format(place) + advice
            elif place != source and (
                (is_attempt and _is_earlier(upload, current))
                or (is_known and _was_replaced(upload, current, folder, assignment))
            ):
                later[student] = _LATER.format(place) + advice
    # If most of the class would go back, it was the other download that was wrong.
    if 2 * len(later) >= max(len(uploads), len(folder.students())):
        later = {student: flag for student, flag in later.items() if student in run.elsewhere}
    return later | no_code


def _is_attempt_without_code(upload: Upload) -> bool:
    with contextlib.suppress(GraderFault):
        return "assignment" in upload.origin and not read_files(upload.paths).contents
    return False


def _are_attempts(upload: Upload, current: Result) -> bool:
    """Say whether both are attempts at one assignment of an LMS, and the graded one has answers."""
    named = upload.origin.get("assignment")
    has_answers = any(part.status != "missing" for each in current.exercises for part in each.parts)
    return named is not None and named == current.origin.get("assignment") and has_answers


def _is_earlier(upload: Upload, current: Result) -> bool:
    """Compare the LMS's own clocks, which a change of the course's `timezone` does not move."""
    own, graded = upload.origin.get("clock"), current.origin.get("clock")
    return own is not None and graded is not None and own < graded


def _was_replaced(
    upload: Upload, current: Result, folder: RunFolder, assignment: Assignment
) -> bool:
    files = read_hand_in(upload.paths, assignment)
    is_current, *was_replaced = (
        result.receipt == files.receipt or result.work.is_same(files.hashes)
        for result in (current, *folder.superseded(upload.student))
    )
    return any(was_replaced) and not is_current
