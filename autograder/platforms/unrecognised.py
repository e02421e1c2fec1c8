"""Refuses the download of an LMS that we cannot read, where it would pass for a class folder."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Exercise
from autograder.feedback.reports.wording import some_of
from autograder.gradebook.people import grouped
from autograder.platforms import ilias
from autograder.submission.files import is_copy, read_files
from autograder.submission.work import Upload

# This matches the person in the name of an attempt, as Blackboard or Brightspace gives it.
_ATTEMPT = re.compile(
    r".+_.+?(?=_attempt_\d{4}(-\d\d){5})|\d+-\d+ - .+?(?= - .*\d{4},? \d\d?_?\d\d\b)"
)
_FOLDER = re.compile(r".+_.+_.+(?=_\d+$)")  # the same for ILIAS: surname, first name and login
_DEFINED = re.compile(rb"(?:def|class) +(\w+)")
_OWN_COPIES = 4  # how many files of one student may well hold the same answer


def require_one_student_each(
    uploads: Sequence[Upload], source: Path, exercises: Sequence[Exercise]
) -> None:
    """Refuse plain uploads if several are one person's, or if one is several people's."""
    attempts = grouped((m[0], u.student) for u in uploads if (m := _ATTEMPT.match(u.student)))
    below = _ilias_folders(uploads)
    for seen, groups in (
        ("These seem to be files or attempts of one person, `{}`", attempts),
        ("These seem to be the files of one person, `{}`", _own_files(uploads, source, exercises)),
        ("`{}` seems to hold the work of several people", _people_inside(uploads)),
        ("These seem to be the assignments of one person, `{}`", grouped(below)),
        ("`{}` seems to hold the work of several people", grouped((a, p) for p, a in below)),
        ("`{}` seems to hold the work of several people", _wrapped_class(uploads, exercises)),
    ):
        for name, found in groups.items():
            if len(set(found)) > 1:
                listed = some_of([f"`{each}`" for each in sorted(set(found))], 5)
                raise UserError(
                    f"{source} is not an LMS's download that can be read, and its entries are not "
                    f"one student each. {seen.format(name)}: {listed}. Give a folder with one "
                    "folder or file for each student, or choose an entry with --student."
                )


def _own_files(
    uploads: Sequence[Upload], source: Path, exercises: Sequence[Exercise]
) -> dict[str, list[str]]:
    """List a folder's entries that are named after exercises, if at least half of them are."""
    ids = {exercise.id.casefold() for exercise in exercises}
    named = [upload.student for upload in uploads if upload.student.casefold() in ids]
    is_one = source.is_dir() and 2 * len(named) >= len(uploads)
    return {source.resolve().name: named} if is_one else {}


def _wrapped_class(
    uploads: Sequence[Upload], exercises: Sequence[Exercise]
) -> dict[str, list[str]]:
    """List the files in a class's only entry that answer one part, if one student has too many."""
    if len(uploads) > 1:
        return {}
    parts = {part.encode() for exercise in exercises for part in exercise.points}
    answering: dict[str, list[str]] = {}
    with contextlib.suppress(GraderFault):
        answering = grouped(
            (part.decode(), name)
            for name, source in read_files(uploads[0].paths).contents.items()
            if not is_copy(name)
            for part in sorted(parts.intersection(_DEFINED.findall(source)))
        )
    most = max(answering.values(), key=len, default=[])
    return {uploads[0].student: most} if len(most) > _OWN_COPIES else {}


def _ilias_folders(uploads: Sequence[Upload]) -> list[tuple[str, str]]:
    """List each person in an ILIAS download that is among the uploads, and their assignment."""
    return [
        (person.name, folder.parent.name)
        for upload in uploads
        for top in upload.paths
        for folder in (top, *top.glob("*"), *top.glob("*/*"), *top.glob("*/*/*"))
        if folder.name in ilias.SUBMISSIONS
        for person in (*folder.glob("*"), *folder.glob("Team */*"))
        if ilias.PERSON.fullmatch(person.name)
    ]


def _people_inside(uploads: Sequence[Upload]) -> dict[str, list[str]]:
    """List the people whom the paths in each upload name, or none unless all code names one."""
    found = []
    for upload in uploads:
        for top in upload.paths:
            for file in top.rglob("*") if top.is_dir() else [top]:
                if file.suffix.lower() in (".py", ".ipynb", ".zip"):
                    names = file.relative_to(top).parts
                    people = [m[0] for n in names if (m := _ATTEMPT.match(n) or _FOLDER.match(n))]
                    if not people:
                        return {}
                    found.append((upload.student, people[0]))
    return grouped(found)
