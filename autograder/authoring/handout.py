"""Builds the students' handout. Only `generated` reads `solutions/` for it.

The same course and the same installed packages give the same bytes.
"""

import nbformat

from autograder.authoring.handout_files import exercise_file, readme
from autograder.authoring.handout_page import statements_page
from autograder.authoring.handout_wheel import build_wheel, exercise_packages, wheel_name
from autograder.authoring.notebook import build_notebook
from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course


def support_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """Build what lies beside the notebook: the checks, the provided files and any package."""
    wheel = wheel_name(assignment)
    # The wheel is named by its path, because anyone could take its name in a package index.
    requirements = [f"./{wheel}", *exercise_packages(assignment).values()]
    own = {
        wheel: build_wheel(course, assignment),
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
    }
    provided = {name: path.read_bytes() for name, path in assignment.provided.items()}
    packages = (item.starter_files for item in assignment.exercises if item.is_package)
    return _joined(
        own, provided, *({n: t.encode() for n, t in files.items()} for files in packages)
    )


def _joined(*groups: dict[str, bytes]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, data in (pair for group in groups for pair in group.items()):
        if files.setdefault(name, data) != data:
            raise UserError(f"The handout would have two files named {name}. Rename one.")
    return files


def handout_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    notebook = nbformat.writes(build_notebook(course, assignment))  # type: ignore[no-untyped-call]
    texts = {
        "README.md": readme(course, assignment),
        f"{assignment.id}.ipynb": f"{notebook}\n",
        f"{assignment.id}.html": statements_page(course, assignment),
        **{f"{item.id}.py": exercise_file(assignment, item) for item in assignment.exercises},
    }
    return _joined(
        {name: text.encode() for name, text in texts.items()}, support_files(course, assignment)
    )
