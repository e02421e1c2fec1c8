"""Looks for blank written answers in the saved notebook, since a kernel never sees text cells."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.course.errors import GraderFault
from autograder.course.model import Assignment
from autograder.student.own_files import code_in, read_own
from autograder.submission.loader import load_work


def written_notes(assignment: Assignment, folder: Path, variables: Mapping[str, Any]) -> list[str]:
    """List the blank written answers or, if the notebook cannot be read, say that it cannot."""
    asked = {item: question.name for item, question in assignment.written.items()}
    if not asked:
        return []
    path = _find_notebook(folder, variables)
    try:
        files = read_own([path], assignment) if path else None
    except GraderFault:
        files = None
    if not path or not files or not code_in(files):
        listed = ", ".join(f"`{name}`" for name in asked.values())
        return [f"This check cannot see your written answers ({listed}). Look over them yourself."]
    work = load_work(files, assignment)
    answers = {item: a.text for own in work.exercises.values() for item, a in own.written.items()}
    blank = ", ".join(f"`{name}`" for item, name in asked.items() if not answers[item])
    return (
        [f"Written answers still to do in `{path.name}`, as last saved: {blank}."] if blank else []
    )


def _find_notebook(folder: Path, variables: Mapping[str, Any]) -> Path | None:
    """Find the notebook that VS Code or Jupyter names, or else the only one in the folder."""
    if "google.colab" in sys.modules:  # Colab saves to Drive, so a notebook here is another copy
        return None
    named = variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME") or ""
    for path in (Path(named), folder / Path(named).name):
        if path.suffix == ".ipynb" and path.is_file():
            return path
    notebooks = list(folder.glob("*.ipynb"))
    return notebooks[0] if len(notebooks) == 1 else None
