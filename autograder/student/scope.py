"""Works out which course, assignment and parts a student means."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course, Exercise
from autograder.course.source import owner
from autograder.student.packed import unpack_course, wheels_in
from autograder.submission.work import Files

# The parts to check, by exercise, in the assignment's order.
Selection = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Scope:
    course: Course
    assignment: Assignment


def find_courses(given: Path | None, near: Sequence[Path], scratch: Path) -> list[Course]:
    """Find the handouts, or else the course, in `given` or in the nearest folder that has any."""
    starts = [path.resolve() for path in (*near, Path())]
    upward = (folder for start in starts for folder in (start, *start.parents))
    for folder in upward if given is None else [given]:
        if wheels := wheels_in(folder) if folder.is_dir() else []:
            return [Course(unpack_course(w, scratch / str(n))) for n, w in enumerate(wheels)]
        if (folder / "course.yaml").is_file():
            return [Course(folder)]
    where = "here or in any folder above" if given is None else f"in {given}"
    raise UserError(
        f"There is no handout {where}. Work in the folder that holds the handout's "
        "dl_autograder .whl file (or a course.yaml), or name that folder with --course DIR."
    )


def _owners(courses: Sequence[Course]) -> dict[str, Course]:
    return {id_: course for course in reversed(courses) for id_ in course.spec.assignments}


def named_scope(courses: Sequence[Course], assignment: str) -> Scope:
    owners = _owners(courses)
    if assignment not in owners:
        raise UserError(
            f"The checks for `{assignment}` are not here, only those for: {', '.join(owners)}. "
            "Each handout has a .whl file of its own, which must lie beside your work."
        )
    return Scope(owners[assignment], owners[assignment].assignment(assignment))


def choose_scope(
    courses: Sequence[Course], files: Files, names: Sequence[str], assignment: str | None
) -> Scope:
    """Choose the assignment that is named, or else the one that the files answer."""
    owners = _owners(courses)
    wanted = assignment or next((name for name in names if name in owners), None)
    if wanted or len(owners) == 1:
        return named_scope(courses, wanted or next(iter(owners)))
    scopes = [Scope(course, course.assignment(id_)) for id_, course in owners.items()]
    named = [scope for scope in scopes if set(names) & set(_names_in(scope.assignment))]
    defined = _defined_in(files)
    shares = [
        (max(_share(item, defined) for item in scope.assignment.exercises), scope)
        for scope in named or scopes
    ]
    best = max(share for share, _ in shares)
    likeliest = [scope for share, scope in shares if share == best]
    if len(likeliest) > 1 and not named:
        choices = ", ".join(scope.assignment.id for scope in likeliest)
        raise UserError(f"Which assignment is this? Give --assignment with one of: {choices}.")
    return likeliest[0]


def select(assignment: Assignment, names: Sequence[str], parts_first: bool = False) -> Selection:
    """Select parts by the name of the assignment, an exercise or a part. No names select all.

    A function may have its exercise's name. With `parts_first`, the name means the function alone.
    """
    wanted = {_spelt_right(name, assignment) for name in names}
    groups = wanted - set(_part_names(assignment)) if parts_first else wanted
    selection = {}
    for exercise in assignment.exercises:
        whole = not names or bool(groups & {assignment.id, exercise.id})
        parts = tuple(part for part in exercise.points if whole or {part, owner(part)} & wanted)
        if parts or whole:
            selection[exercise.id] = parts
    return selection


def _spelt_right(name: str, assignment: Assignment) -> str:
    known = {known.casefold(): known for known in _names_in(assignment)}
    if name in _names_in(assignment):
        return name
    if name.casefold() in known:
        return known[name.casefold()]
    near = difflib.get_close_matches(name.casefold(), known, n=1)
    exercises = ", ".join(exercise.id for exercise in assignment.exercises)
    advice = f"Did you mean `{known[near[0]]}`?" if near else f"It has: {exercises}."
    raise UserError(f"`{assignment.id}` has no exercise or function `{name}`. {advice}")


def select_in_files(assignment: Assignment, files: Files) -> Selection:
    """Select the exercises that these .py files answer, so that `check l1.py` skips the rest."""
    defined, stems = _defined_in(files), {Path(name).stem.casefold() for name in files.contents}
    found = [e for e in assignment.exercises if _share(e, defined) or e.id.casefold() in stems]
    return {exercise.id: tuple(exercise.points) for exercise in found or assignment.exercises}


def _part_names(assignment: Assignment) -> Iterator[str]:
    return (name for item in assignment.exercises for name in (*item.points, *item.owners))


def _names_in(assignment: Assignment) -> list[str]:
    return [assignment.id, *(item.id for item in assignment.exercises), *_part_names(assignment)]


def _defined_in(files: Files) -> set[str]:
    """List the names that the files seem to define. It is rough, as it only steers a choice."""
    pattern = re.compile(rb"(?:def|class) +(\w+)")
    found = (match for data in files.contents.values() for match in pattern.finditer(data))
    return {match[1].decode() for match in found}


def _share(exercise: Exercise, defined: set[str]) -> float:
    """Return the fraction of the exercise's functions that are defined."""
    return len(defined.intersection(exercise.owners)) / max(len(exercise.owners), 1)
