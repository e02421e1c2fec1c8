"""Writes a handout into a folder, and replaces only what an earlier release wrote there."""

from pathlib import Path

from autograder.authoring.handout import handout_files
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.output_folder import write_files


def release(course: Course, assignment: Assignment, out: Path) -> list[str]:
    """Write the handout, and return the names of its files."""
    for folder in ("exercises", "solutions"):
        if out.resolve().is_relative_to(course.root / folder):
            raise UserError(f"{out} is inside the course's {folder}/. Give another folder.")
    if course.root.is_relative_to(out.resolve()):
        raise UserError(f"{out} holds the course's solutions/. Give a folder of its own.")
    files = handout_files(course, assignment)
    write_files(out, files, f".{assignment.id}.released", remove_others=True)
    return list(files)
