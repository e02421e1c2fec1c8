"""Builds the students' handout. It reads `exercises/` and never `solutions/`.

The same course and the same installed packages give the same bytes.
"""

import nbformat

from autograder.authoring.handout_files import exercise_file, readme
from autograder.authoring.handout_page import statements_page
from autograder.authoring.handout_wheel import build_wheel, exercise_packages, wheel_name
from autograder.authoring.notebook import build_notebook
from autograder.course.model import Assignment, Course


def support_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    """Build the files that `check` needs beside the notebook. The loader ignores them."""
    wheel = wheel_name(assignment)
    # The wheel is named by its path, because anyone could take its name in a package index.
    requirements = [f"./{wheel}", *exercise_packages(assignment).values()]
    return {
        wheel: build_wheel(course, assignment),
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
    }


def handout_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    notebook = nbformat.writes(build_notebook(course, assignment))  # type: ignore[no-untyped-call]
    texts = {
        "README.md": readme(course, assignment),
        f"{assignment.id}.ipynb": f"{notebook}\n",
        f"{assignment.id}.html": statements_page(course, assignment),
        **{f"{item.id}.py": exercise_file(assignment, item) for item in assignment.exercises},
    }
    return {name: text.encode() for name, text in texts.items()} | support_files(course, assignment)
