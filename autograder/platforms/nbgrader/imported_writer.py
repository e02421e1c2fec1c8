"""Stores a result for an imported assignment: its scores, and its executed notebooks."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.coursedir import CourseDirectory

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course
from autograder.course.notebooks.exercise import NotebookExercise, as_notebooks
from autograder.course.result import ExerciseResult, Result
from autograder.disk import write_whole
from autograder.grading.made_from import digest_of
from autograder.grading.notebooks.executed import Executed
from autograder.grading.run import executed_folder
from autograder.platforms.nbgrader.autograded import earlier_scores, renew
from autograder.platforms.nbgrader.gradebook import (
    NO_KERNEL,
    AutomaticScores,
    Recorder,
    our_notebooks,
)
from autograder.platforms.nbgrader.imported_pages import for_marker
from autograder.platforms.nbgrader.settings import Folder, run_folder

# The course's text may show these, and nbgrader's pages look for them beside the notebook.
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_PICTURES_BYTES = 20_000_000


class ImportedWriter:
    def __init__(
        self,
        gradebook: api.Gradebook,
        coursedir: CourseDirectory,
        _: Course,
        assignment: Assignment,
    ) -> None:
        self._gradebook, self._coursedir = gradebook, coursedir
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
        self._recorders = [Recorder(gradebook, row, self._run) for row in rows]
        source, room = self._exercises[0].source, _PICTURES_BYTES
        self._pictures = {}
        for name in (name for name in source.files if name.lower().endswith(_PICTURES)):
            if (room := room - (source.folder / name).stat().st_size) > 0:
                self._pictures[name] = (source.folder / name).read_bytes()

    def write(
        self,
        folder: Folder,
        result: Result,
        time: datetime | None,
        carried: dict[str, bytes],
        force: bool,
    ) -> list[Path]:
        """Store one result, and list its notebooks if they are new."""
        step = self._coursedir.autograded_directory
        place = Path(self._coursedir.format_path(step, folder.student, folder.assignment))
        paths = [place / f"{exercise.id}.ipynb" for exercise in self._exercises]
        stamp = digest_of(result.model_dump_json(), ascii(carried))[:32]
        earlier = list(map(earlier_scores, paths))
        if not force and all(scores.stamp == stamp for scores in earlier):
            # The rows are put right even so: the gradebook may be one from a backup.
            for recorder, scores in zip(self._recorders, earlier, strict=True):
                recorder.record(folder.student, time, scores, scores)
            return []
        was_graded, notebooks = self._graded_before(folder, time), []
        for exercise, marked, recorder, old in zip(
            self._exercises, result.exercises, self._recorders, earlier, strict=True
        ):
            notebook = self._executed(exercise, result.student)
            scores = _scores(exercise, marked, notebook["cells"])
            scores.stamp, scores.receipt = stamp, result.receipt
            if not old.stamp and was_graded:
                # Stock nbgrader has graded this very work, and a marker may have seen it since.
                old = scores.model_copy()
            elif not old.stamp:
                old.receipt = "other work"
            scores.flags = digest_of(*result.flags)[:12] if result.flags else None
            recorder.record(folder.student, time, scores, old)
            notebook["cells"] = for_marker(notebook["cells"], marked)
            # Whoever opens it in Jupyter is asked for a kernel, and so runs nothing by accident.
            kernel = {"name": NO_KERNEL, "display_name": "No kernel", "language": "python"}
            own = scores.model_dump(by_alias=True)
            notebook["metadata"] |= {"kernelspec": kernel, "autograder": own}
            notebooks.append(notebook)
        renew(place, paths, self._pictures | carried)
        for path, notebook in zip(paths, notebooks, strict=True):
            write_whole(path, json.dumps(notebook))
        return paths

    def _graded_before(self, folder: Folder, time: datetime | None) -> bool:
        try:
            row = self._gradebook.find_submission(folder.assignment, folder.student)
        except api.MissingEntry:
            return False
        return bool(row.timestamp == time)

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
        if is_changed and cell["cell_type"] == "code":
            code = digest_of(code, cell["source"])[:12]
        id_ = labels.get("grade_id", "")
        item = exercise.items.get(id_)
        if item in exercise.points:
            scores.scores[id_], scores.answer_hashes[id_] = parts.get(item), code
        elif item in exercise.written:
            answer = marked.written_answers.get(item)  # None: we failed to read it
            is_blank = answer is not None and not answer.text
            scores.scores[id_] = 0.0 if is_blank else None
            scores.answer_hashes[id_] = digest_of(*(answer.text if answer else "").split())[:12]
            scores.unanswered += [id_] * is_blank
        elif labels.get("solution") and not is_changed:
            scores.unanswered.append(id_)
    return scores
