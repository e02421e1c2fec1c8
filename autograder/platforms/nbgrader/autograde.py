"""Does `nbgrader autograde` for one of our assignments: grades all, then records each."""

import contextlib
import json
import shutil
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader import api
from nbgrader.converters import Autograde
from nbgrader.utils import parse_utc

from autograder.course.errors import CannotConfine, GraderFault, UserError
from autograder.course.model import Assignment, Course
from autograder.course.result import Result
from autograder.disk import write_whole
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import mark, some_of
from autograder.gradebook.nbgrader_course import id_in_run
from autograder.grading.folder import RunFolder
from autograder.grading.made_from import digest_of
from autograder.grading.run import RunOptions, RunReport, grade_class
from autograder.platforms.nbgrader.final_marks import update_final_marks
from autograder.platforms.nbgrader.gradebook import (
    NO_KERNEL,
    AutomaticScores,
    Recorder,
    bar_kernels,
    full_name,
    open_gradebook,
    our_notebook,
)
from autograder.platforms.nbgrader.marked_notebook import Template
from autograder.platforms.nbgrader.settings import DlAutograder, Folder, notebook_path, run_folder
from autograder.platforms.nbgrader.source import cell_points, name_of, read_notebook, role_of
from autograder.submission.files import read_files
from autograder.submission.timestamp import TIMESTAMP, exchange_file, timestamp_text, with_timestamp
from autograder.submission.work import Files, Upload

# `release_feedback` needs only these files. It would also release any .html file of a student's.
_CARRIED = (TIMESTAMP, "submission_secret.txt")


def autograde(converter: Autograde, settings: DlAutograder, folders: Sequence[Folder]) -> None:
    """Grade and record these folders, then raise UserError if anyone is left without a score."""
    course, assignment = settings.load(folders[0].assignment)
    runs = run_folder(converter.coursedir, assignment.id)
    # grade_class holds the run folder's own lock; this one lasts until the gradebook agrees.
    with (
        RunFolder(runs / "nbgrader").locked(wait=True),
        open_gradebook(converter.coursedir) as gradebook,
    ):
        try:
            _Batch(converter, settings, course, assignment, gradebook).run(folders)
        finally:
            if converter.coursedir.groupshared:
                _share_with_group(runs.parent)


class _Batch:
    """One call of `nbgrader autograde` on one assignment."""

    def __init__(
        self,
        converter: Autograde,
        settings: DlAutograder,
        course: Course,
        assignment: Assignment,
        gradebook: api.Gradebook,
    ) -> None:
        self._converter, self._coursedir, self._log = converter, converter.coursedir, converter.log
        self._settings, self._course, self._assignment = settings, course, assignment
        self._gradebook = gradebook
        self._runs = RunFolder(run_folder(self._coursedir, assignment.id))
        notebook, released = self._generated()
        bar_kernels(gradebook, assignment.id)
        self._template = Template(released)
        self._recorder = Recorder(gradebook, notebook, self._runs.path)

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

    def run(self, folders: Sequence[Folder]) -> None:
        names = {student.id: full_name(student) for student in self._gradebook.students}
        self._gradebook.db.commit()  # markers may write while the judges work
        creating = self._converter.create_student
        unknown = [each.student for each in folders if not (creating or each.student in names)]
        folders = [each for each in folders if creating or each.student in names]
        for folder in folders:
            self._converter.notebooks = sorted(map(str, folder.path.glob("*.ipynb")))
            self._converter.run_pre_convert_hook()
        uploads = [_upload(folder, names.get(folder.student)) for folder in folders]
        report = self._grade(uploads) if uploads else None
        withheld = [
            folder.student
            for folder, upload in zip(folders, uploads, strict=True)
            if self._record(folder, upload).score is None
        ]
        config = self._converter.config
        for warning in update_final_marks(
            self._gradebook, self._course, self._assignment, self._coursedir, config, required=False
        ).warnings:
            self._log.warning("%s", warning)
        if report:
            self._log.info("Class report: %s", self._runs.path / "report.html")
            if report.history:
                self._log.info("Changed marks: %s", report.history / "changes.csv")
            for fault, students in report.faults.items():
                self._log.error("For %s: %s", _listed(students), fault)
        problems = [
            f"{what}: {_listed(students)}."
            for what, students in (
                ("Scores are withheld until the fault is mended and this is run again", withheld),
                ("Not graded, since the gradebook has no such student", unknown),
            )
            if students
        ]
        if problems:
            raise UserError(" ".join(problems))

    def _grade(self, uploads: Sequence[Upload]) -> RunReport:
        coursedir, settings = self._coursedir, self._settings
        database = self._gradebook.engine.url.database
        options = RunOptions(
            unconfined=settings.unconfined,
            jobs=settings.jobs,
            scheduler=settings.scheduler,
            wait_for_folder=True,
            submissions=Path(coursedir.root, coursedir.submitted_directory),
            secrets=tuple(
                path.resolve()
                for name in (".", coursedir.autograded_directory, database or ".")
                if (path := Path(coursedir.root, name)).exists()
            ),
            whole_class=coursedir.student_id == "*" and not coursedir.student_id_exclude,
        )
        self._log.info("Grading %s of %s with dl-autograder", len(uploads), self._assignment.id)
        try:
            return grade_class(self._course, self._assignment, uploads, self._runs.path, options)
        except CannotConfine as error:
            switch = "set `c.DlAutograder.unconfined = True` in nbgrader_config.py"
            raise UserError(error.explained(switch)) from None

    def _record(self, folder: Folder, upload: Upload) -> Result:
        """Store one result. The notebook goes last, so its stamp says that all is done."""
        name, coursedir = self._assignment.id, self._coursedir
        if (result := self._runs.result(upload.student)) is None:
            raise GraderFault(f"The result of {upload.student} has gone. Run this again.")
        path = notebook_path(coursedir, coursedir.autograded_directory, name, folder.student)
        earlier, time = _earlier(path), _time_for_gradebook(folder.path)
        carried = {
            n: data for n in _CARRIED if (data := exchange_file(folder.path / n)) is not None
        }
        stamp = digest_of(result.model_dump_json(), self._template.digest, ascii(carried))[:32]
        if earlier.stamp == stamp and not self._converter.force:
            # The rows are put right even so: the gradebook may be one from a backup.
            self._recorder.record(folder.student, time, earlier, earlier)
            self._log.info("Skipping unchanged submission: %s", one_line(folder.student))
            return result

        cells, scores = self._template.fill(result, _files(upload))
        scores.stamp, scores.receipt = stamp, result.receipt
        scores.flags = digest_of(*result.flags)[:12] if result.flags else None
        self._recorder.record(folder.student, time, scores, earlier)
        _write_folder(path, cells, scores, carried)
        self._converter.set_permissions(name, folder.student)
        self._converter.notebooks = [str(path)]
        self._converter.run_post_convert_hook()
        who = one_line(folder.student)
        self._log.info("%s: %s", who, mark(result.score, result.max_score))
        for flag in result.flags:
            self._log.warning("%s: %s", who, one_line(flag))
        return result


def _listed(students: Sequence[str]) -> str:
    return some_of([one_line(student) for student in students], 50)


def _upload(folder: Folder, name: str | None) -> Upload:
    student = id_in_run(folder.student)
    return with_timestamp(Upload(student, (folder.path,), name or None), folder.path)


def _time_for_gradebook(folder: Path) -> datetime | None:
    """Read timestamp.txt as nbgrader does, which takes `+03` for three seconds.

    With any other time, the formgrader calls the submission ungraded. No penalty rests on it.
    """
    try:
        return parse_utc(timestamp_text(folder))  # type: ignore[no-any-return]
    except (ValueError, OverflowError):
        return None


def _files(upload: Upload) -> Files:
    try:
        return read_files(upload.paths)
    except GraderFault:
        return Files({}, receipt="")  # the result is withheld for the same cause


def _earlier(path: Path) -> AutomaticScores:
    """Read what the last `autograde` noted in a student's notebook."""
    try:
        return AutomaticScores(**json.loads(path.read_bytes())["metadata"]["autograder"])
    except (OSError, ValueError, LookupError, TypeError):
        return AutomaticScores()


def _write_folder(
    path: Path, cells: list[dict[str, Any]], scores: AutomaticScores, carried: dict[str, bytes]
) -> None:
    # Whoever opens it in Jupyter is asked for a kernel, and so runs nothing by accident.
    kernel = {"name": NO_KERNEL, "display_name": "No kernel", "language": "python"}
    own = scores.model_dump(by_alias=True)
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}, "autograder": own}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    for other in path.parent.iterdir() if path.parent.is_dir() else ():
        if other.is_dir() and not other.is_symlink():
            shutil.rmtree(other)
        elif other != path:
            other.unlink()
    for name, data in carried.items():
        write_whole(path.parent / name, data)
    write_whole(path, json.dumps(notebook))


def _share_with_group(top: Path) -> None:
    """Let the group write here, as nbgrader does, so that the next marker can use the cache."""
    for path in (top, *top.rglob("*")):
        with contextlib.suppress(OSError):  # another marker's, and shared by them
            path.chmod(path.stat().st_mode | (0o2770 if path.is_dir() else 0o660))
