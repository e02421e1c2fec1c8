"""Keeps up with a run that may be graded again while it is being marked."""

import threading
from collections.abc import Callable
from pathlib import Path

from autograder.course.errors import UserError
from autograder.desk.marking import Marking
from autograder.gradebook.graded_run import GradedRun
from autograder.grading.folder import RunFolder
from autograder.submission.work import Files

FilesOf = Callable[[GradedRun, str], Files]  # reads what a student handed in


class Desk:
    """The latest finished grading of a run. It takes no lock on the run, so a regrade can start."""

    def __init__(self, run: Path, course_dir: Path | None, files_of: FilesOf) -> None:
        self._folder, self._course_dir, self.files_of = RunFolder(run), course_dir, files_of
        self._lock = threading.Lock()
        self._folder.info()  # this refuses a wrong path
        self.behind = ""  # why the desk shows an earlier grading, if it does
        self._read = self._stamp()
        self._marking = self._open()

    def marking(self) -> Marking:
        """Give the class with its newest marks. During a regrade, that is the class before it."""
        with self._lock:
            try:
                if (stamp := self._stamp()) != self._read:
                    self._marking, self._read, self.behind = self._open(), stamp, ""
            except UserError as error:
                is_finished = self._folder.info().finished
                self.behind = str(error) if is_finished else "A regrade has not finished."
        self._marking.book.refresh()
        return self._marking

    def _stamp(self) -> tuple[int, int]:
        """Tell one run.json from the next. Each grading writes it as it begins and as it ends."""
        status = (self._folder.path / "run.json").stat()
        return status.st_mtime_ns, status.st_ino

    def _open(self) -> Marking:
        return Marking(GradedRun(self._folder, self._course_dir, current=False))
