"""Stores a result for one of our own assignments: its scores, and its notebook in `autograded/`."""

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from autograder.course.errors import GraderFault, UserError
from autograder.course.model import Assignment, Course
from autograder.course.result import Result
from autograder.platforms.nbgrader.autograded import Filled, Writer
from autograder.platforms.nbgrader.gradebook import (
    Recorder,
    bar_kernels,
    our_notebook,
)
from autograder.platforms.nbgrader.marked_notebook import Template
from autograder.platforms.nbgrader.settings import Folder, notebook_path, run_folder
from autograder.platforms.nbgrader.source import cell_points, name_of, read_notebook, role_of
from autograder.submission.files import read_files
from autograder.submission.work import Files


class OwnWriter(Writer):
    def __init__(
        self,
        gradebook: api.Gradebook,
        coursedir: CourseDirectory,
        course: Course,
        assignment: Assignment,
    ) -> None:
        self._gradebook = gradebook
        self._course, self._assignment = course, assignment
        notebook, released = self._generated(coursedir)
        bar_kernels(gradebook, assignment.id)
        self._template = Template(released)
        recorder = Recorder(gradebook, notebook, run_folder(coursedir, assignment.id))
        super().__init__(coursedir, {assignment.id: recorder}, (self._template.digest,), {})

    def _generated(self, coursedir: CourseDirectory) -> tuple[api.Notebook, NotebookNode]:
        """Find the notebook in the gradebook and in release/. Refuse one that is out of date."""
        name = self._assignment.id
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

    def fill(self, folder: Folder, result: Result) -> list[Filled]:
        try:
            files = read_files([folder.path])
        except GraderFault:
            files = Files({}, receipt="")  # the result is withheld for the same cause
        cells, scores = self._template.fill(result, files)
        metadata = {"language_info": {"name": "python"}}
        return [
            ({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, scores)
        ]
