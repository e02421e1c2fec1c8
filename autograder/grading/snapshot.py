"""Copies what an assignment is marked with, so that an edit in mid-run changes no mark."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from autograder.course.model import Assignment, Course
from autograder.grading.made_from import marking_files
from autograder.temporary import private_folder


def files_of(assignment: Assignment) -> list[Path]:
    """List the files that a judge reads for an assignment."""
    root = assignment.exercises[0].course_root
    if assignment.is_imported:
        from autograder.course.notebooks.exercise import copy_folder

        copied = copy_folder(root, assignment.id).rglob("*")
        return [root / "course.yaml", *sorted(filter(Path.is_file, copied))]
    own = {path for exercise in assignment.exercises for path in marking_files(exercise)}
    return [root / "course.yaml", *sorted(own)]


@contextlib.contextmanager
def snapshot(course: Course, assignment: Assignment) -> Iterator[Course]:
    """Give a private copy of the course.

    All else in the course's folder is linked to, since a suite may open a file by a relative path.
    """
    with private_folder() as root:
        if assignment.is_imported:
            from autograder.course.notebooks.exercise import copy_folder, source_of

            shutil.copyfile(course.root / "course.yaml", root / "course.yaml")
            source_of(assignment.exercises).save(copy_folder(root, assignment.id))
            yield Course(root)
            return
        copies = [root / path.relative_to(course.root) for path in files_of(assignment)]
        for copy in copies:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(course.root / copy.relative_to(root), copy)
        for folder in {up for copy in copies for up in copy.parents if up.is_relative_to(root)}:
            for entry in (course.root / folder.relative_to(root)).iterdir():
                # Windows may allow no links, and a copy that is there already must stay.
                with contextlib.suppress(OSError):
                    if entry.name != "__pycache__":
                        (folder / entry.name).symlink_to(entry)
        yield Course(root)
