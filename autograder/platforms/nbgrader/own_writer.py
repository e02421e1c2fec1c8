"""Stores a result for one of our own assignments: its scores, and its notebook in `autograded/`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment, Course
from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.grading.made_from import digest_of
from autograder.platforms.nbgrader.autograded import earlier_scores, renew
from autograder.platforms.nbgrader.gradebook import (
    NO_KERNEL,
    AutomaticScores,
    Recorder,
    bar_kernels,
    our_notebook,
)
from autograder.platforms.nbgrader.marked_notebook import Template
from autograder.platforms.nbgrader.settings import Folder, notebook_path, run_folder
from autograder.platforms.nbgrader.source import cell_points, name_of, read_notebook, role_of
from autograder.submission.files import read_files
from autograder.submission.work import Files


class OwnWriter:
    def __init__(
        self,
        gradebook: api.Gradebook,
        coursedir: CourseDirectory,
        course: Course,
        assignment: Assignment,
    ) -> None:
        self._gradebook, self._coursedir = gradebook, coursedir
        self._course, self._assignment = course, assignment
        notebook, released = self._generated()
        bar_kernels(gradebook, assignment.id)
        self._template = Template(released)
        self._recorder = Recorder(gradebook, notebook, run_folder(coursedir, assignment.id))

    def _generated(self) -> tuple[api.Notebook, NotebookNode]:
        """Find the notebook in the gradebook and in release/. Refuse one that is out of date."""
        name, coursedir = self._assignment.id, self._coursedir
        generate = f"`nbgrader generate_assignment {name} --force`"
        notebook = our_notebook(self._gradebook, name)
        path = notebook_path(coursedir, coursedir.release_directory, name)
        if notebook is None or not path.is_file():
            raise UserError(f"`{name}` has not been generated. Run {generate} first.")
        for other in notebook.assignment.notebooks:
            if other is not notebook and (other.grade_cells or other.task_cells):
                raise UserError(
                    f"`{name}` has a second notebook with marks, `{other.name}`, which would need "
                    "a kernel. Give that notebook an assignment of its own."
                )
        released = read_notebook(path)
        ours = [cell for cell in released.cells if role_of(cell) in ("check", "written")]
        points = {cell.name: cell.max_score for cell in notebook.grade_cells}
        wanted = cell_points(self._course, self._assignment)
        generated = {name_of(cell): cell.metadata.nbgrader.points for cell in ours}
        if generated != wanted or not wanted.items() <= points.items():
            raise UserError(
                f"The parts or points of `{name}` have changed since it was generated. Run "
                f"`autograder nbgrader {coursedir.root} --course {self._course.root}`, then "
                f"{generate}, then this command again."
            )
        return notebook, released

    def write(
        self,
        folder: Folder,
        result: Result,
        time: datetime | None,
        carried: dict[str, bytes],
        force: bool,
    ) -> list[Path]:
        """Store one result, and list the notebook if it is new. Its stamp says that all is done."""
        name, coursedir = self._assignment.id, self._coursedir
        path = notebook_path(coursedir, coursedir.autograded_directory, name, folder.student)
        earlier = earlier_scores(path)
        stamp = digest_of(result.model_dump_json(), self._template.digest, ascii(carried))[:32]
        if earlier.stamp == stamp and not force:
            # The rows are put right even so: the gradebook may be one from a backup.
            self._recorder.record(folder.student, time, earlier, earlier)
            return []
        cells, scores = self._template.fill(result, _files(folder))
        scores.stamp, scores.receipt = stamp, result.receipt
        scores.flags = digest_of(*result.flags)[:12] if result.flags else None
        self._recorder.record(folder.student, time, scores, earlier)
        _write_folder(path, cells, scores, carried)
        return [path]


def _files(folder: Folder) -> Files:
    try:
        return read_files([folder.path])
    except GraderFault:
        return Files({}, receipt="")  # the result is withheld for the same cause


def _write_folder(
    path: Path, cells: list[dict[str, Any]], scores: AutomaticScores, carried: dict[str, bytes]
) -> None:
    # Whoever opens it in Jupyter is asked for a kernel, and so runs nothing by accident.
    kernel = {"name": NO_KERNEL, "display_name": "No kernel", "language": "python"}
    own = scores.model_dump(by_alias=True)
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}, "autograder": own}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    renew(path.parent, [path], carried)
    write_whole(path, json.dumps(notebook))
