"""Does `nbgrader autograde` for one of our assignments: grades all, then records each."""

import contextlib
import fnmatch
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from nbgrader import api
from nbgrader.converters import Autograde
from nbgrader.utils import parse_utc

from autograder.course.errors import CannotConfine, GraderFault, UserError
from autograder.course.model import Assignment, Course
from autograder.course.result import Result
from autograder.feedback.reports.text import one_line
from autograder.feedback.reports.wording import mark, some_of
from autograder.gradebook.nbgrader_course import id_in_run
from autograder.grading.folder import RunFolder
from autograder.grading.run import RunOptions, RunReport, grade_class
from autograder.platforms.nbgrader.final_marks import update_final_marks
from autograder.platforms.nbgrader.gradebook import (
    full_name,
    notebook_names,
    open_gradebook,
)
from autograder.platforms.nbgrader.imported_writer import ImportedWriter
from autograder.platforms.nbgrader.own_writer import OwnWriter
from autograder.platforms.nbgrader.settings import DlAutograder, Folder, run_folder
from autograder.submission.timestamp import TIMESTAMP, exchange_file, timestamp_text, with_timestamp
from autograder.submission.work import Upload

# `release_feedback` needs only these files. It would also release any .html file of a student's.
_CARRIED = (TIMESTAMP, "submission_secret.txt")


def autograde(converter: Autograde, settings: DlAutograder, folders: Sequence[Folder]) -> None:
    """Grade and record these folders, then raise UserError if anyone is left without a score."""
    course, assignment = settings.load(folders[0].assignment)
    if not all(
        fnmatch.fnmatchcase(name, converter.coursedir.notebook_id)
        for name in notebook_names(assignment)
    ):
        names = "`, `".join(notebook_names(assignment))
        raise UserError(f"`{assignment.id}` is graded as a whole: `{names}`. Leave out --notebook.")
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
        writer = ImportedWriter if assignment.is_imported else OwnWriter
        self._writer = writer(gradebook, self._coursedir, course, assignment)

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
        if (result := self._runs.result(upload.student)) is None:
            raise GraderFault(f"The result of {upload.student} has gone. Run this again.")
        carried = {
            n: data for n in _CARRIED if (data := exchange_file(folder.path / n)) is not None
        }
        time, force = _time_for_gradebook(folder.path), self._converter.force
        if not (written := self._writer.write(folder, result, time, carried, force)):
            self._log.info("Skipping unchanged submission: %s", one_line(folder.student))
            return result
        self._converter.set_permissions(folder.assignment, folder.student)
        self._converter.notebooks = list(map(str, written))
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


def _share_with_group(top: Path) -> None:
    """Let the group write here, as nbgrader does, so that the next marker can use the cache."""
    for path in (top, *top.rglob("*")):
        with contextlib.suppress(OSError):  # another marker's, and shared by them
            path.chmod(path.stat().st_mode | (0o2770 if path.is_dir() else 0o660))
