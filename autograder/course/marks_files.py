"""Finds the files in `marks/` that belong to an assignment."""

from pathlib import Path

from autograder.course.model import Assignment, Course
from autograder.course.schema import plain_key
from autograder.disk import files_under

SHEET_ENDINGS = (".csv", ".tsv")
RUBRIC_FOLDER = "desk-rubric"  # in marks/<assignment>/


def marks_files(course: Course, assignment: Assignment | None) -> list[Path]:
    """List the files in `marks/<assignment>/` and `marks/<assignment>.*`, however that is spelt.

    With None, list those that belong to no assignment. The rubric's files are not among them.
    """
    folder, specs = course.root / "marks", course.spec.assignments
    names = {plain_key(spec.title): id_ for id_, spec in specs.items()}
    names |= {plain_key(id_): id_ for id_ in specs} | {id_: id_ for id_ in specs}
    found = []
    for top in sorted(folder.glob("[!.]*")):
        name = top.name if top.is_dir() else top.stem
        if names.get(name, names.get(plain_key(name))) == (assignment and assignment.id):
            files, rubric = files_under(top) if top.is_dir() else [top], top / RUBRIC_FOLDER
            found += [path for path in files if not (name in specs and path.parent == rubric)]
    return [path for path in found if not path.name.startswith("~$")]  # Excel's lock on a workbook
