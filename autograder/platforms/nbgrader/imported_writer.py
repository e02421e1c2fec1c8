"""Stores a result for an imported assignment: its scores, and its executed notebooks."""

import contextlib
import json
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.notebooks.exercise import NotebookExercise, as_notebooks
from autograder.course.result import ExerciseResult, Result
from autograder.grading.made_from import digest_of
from autograder.grading.notebooks.executed import Executed
from autograder.grading.run import executed_folder
from autograder.platforms.nbgrader.autograded import Filled, Writer
from autograder.platforms.nbgrader.gradebook import (
    AutomaticScores,
    Recorder,
    our_notebooks,
)
from autograder.platforms.nbgrader.imported_pages import for_marker
from autograder.platforms.nbgrader.settings import Folder, run_folder

# The course's text may show these, and nbgrader's pages look for them beside the notebook.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_PICTURES_BYTES = 20_000_000


class ImportedWriter(Writer):
    def __init__(
        self,
        gradebook: api.Gradebook,
        coursedir: CourseDirectory,
        _: Course,
        assignment: Assignment,
    ) -> None:
        self._gradebook = gradebook
        self._exercises = as_notebooks(assignment.exercises)
        self._run = run_folder(coursedir, assignment.id)
        rows = our_notebooks(gradebook, assignment)
        wanted = {e.id: _labelled(e) for e in self._exercises}
        if {row.name: _labelled_in(row) for row in rows} != wanted:
            name = assignment.nbgrader_name
            raise UserError(
                f"The gradebook does not have the cells and points that the source of `{name}` "
                f"has. Run `nbgrader generate_assignment {name} --force`, then this command again."
            )
        recorders = {row.name: Recorder(gradebook, row, self._run) for row in rows}
        source, room = self._exercises[0].source, _PICTURES_BYTES
        pictures = {}
        for name in (name for name in source.files if name.lower().endswith(_PICTURES)):
            if (room := room - (source.folder / name).stat().st_size) > 0:
                pictures[name] = (source.folder / name).read_bytes()
        super().__init__(coursedir, recorders, (), pictures)

    def fill(self, folder: Folder, result: Result) -> list[Filled]:
        filled = []
        for exercise, marked in zip(self._exercises, result.exercises, strict=True):
            notebook = self._executed(exercise, result.student)
            scores = _scores(exercise, marked, notebook["cells"])
            filled.append((notebook | {"cells": for_marker(notebook["cells"], marked)}, scores))
        return filled

    def unstamped(
        self, folder: Folder, time: datetime | None, now: AutomaticScores
    ) -> AutomaticScores:
        with contextlib.suppress(api.MissingEntry):
            if self._gradebook.find_submission(folder.assignment, folder.student).timestamp == time:
                # Stock nbgrader has graded this very work, and a marker may have seen it since.
                return now.model_copy()
        return AutomaticScores(receipt="other work")

    def _executed(self, exercise: NotebookExercise, student: str) -> Any:
        """Read the executed notebook. If no judge could run it, make a blank one."""
        path = executed_folder(self._run, student) / f"{exercise.id}.ipynb"
        blank = Executed.blank(exercise, exercise.notebook.cells)
        return json.loads(path.read_bytes() if path.exists() else blank.as_file())


def _labelled(exercise: NotebookExercise) -> dict[str, float]:
    cells = exercise.notebook.cells
    return {cell.grade_id: cell.points for cell in cells if cell.role not in ("plain", "locked")}


def _labelled_in(row: api.Notebook) -> dict[str, float]:
    with_points = {cell.name: cell.max_score for cell in (*row.grade_cells, *row.task_cells)}
    return {cell.name: 0.0 for cell in row.solution_cells} | with_points


def _scores(
    exercise: NotebookExercise, marked: ExerciseResult, cells: list[dict[str, Any]]
) -> AutomaticScores:
    scores, code = AutomaticScores(), ""
    parts = {part.function: part.score for part in marked.parts}
    for cell in cells:
        labels, is_changed = (
            cell["metadata"].get("nbgrader", {}),
            cell["metadata"]["autograder"]["changed"],
        )
        is_own = cell["metadata"]["autograder"]["released"] is None
        if is_own and cell["cell_type"] == "code" and cell["source"].strip():
            code = digest_of(code, cell["source"])[:12]
        id_ = labels.get("grade_id", "")
        item = exercise.items.get(id_)
        if item in exercise.points:
            scores.scores[id_], scores.answer_hashes[id_] = parts.get(item), code
        elif item in exercise.written:
            answer = marked.written_answers.get(item)  # None: we failed to read it
            is_blank = answer is not None and not answer.text
            scores.scores[id_] = 0.0 if is_blank else None
            scores.answer_hashes[id_] = digest_of(*(answer.marked_for if answer else ()))[:12]
            scores.unanswered += [id_] * is_blank
        elif labels.get("solution") and not is_changed:
            scores.unanswered.append(id_)
    return scores
