"""Reads the CSV files in marks/<assignment>/ beside course.yaml."""

import contextlib
import hashlib
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.marks_files import SHEET_ENDINGS, marks_files
from autograder.course.model import Assignment, Course
from autograder.gradebook.entered import Entered, HandMark
from autograder.gradebook.first_seen import with_periods
from autograder.gradebook.marks_sheet import SheetReader
from autograder.submission.files import is_litter


class MarksReader:
    """Reads an assignment's marks. Asked again, it parses only the files that have changed."""

    def __init__(self, course: Course, assignment: Assignment, run: Path) -> None:
        self._course, self._assignment, self._run = course, assignment, run
        self.sheets = SheetReader(course, assignment)
        self._parsed: dict[Path, tuple[bytes, Entered]] = {}

    def read(self) -> Entered:
        entered, files = Entered(), marks_files(self._course, self._assignment)
        # A folder inside the assignment's may hold old copies.
        near = [p for p in files if len(p.relative_to(self._course.root / "marks").parts) <= 2]
        entered.sources = [path for path in near if path.suffix.lower() in SHEET_ENDINGS]
        for path in (*files, *marks_files(self._course, None)):
            if path in entered.sources:
                own = self._read_file(path)
                entered.marks += own.marks
                entered.times += own.times
            elif path in near and path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
                saved = [other for other in entered.sources if other.stem == path.stem]
                # Saving as CSV and then closing the workbook leaves it a little newer.
                if not saved or saved[0].stat().st_mtime + 60 < path.stat().st_mtime:
                    raise UserError(f"{path} may hold marks that no CSV file has. Save it as CSV.")
            elif not is_litter(path.name):
                entered.unread.append(path)
        entered.marks = with_periods(entered.marks, self._run)
        return entered

    def _read_file(self, path: Path) -> Entered:
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").digest()
        if path not in self._parsed or self._parsed[path][0] != digest:
            self._parsed[path] = digest, self.sheets.read(path)
        return self._parsed[path][1]


def read_copied_marks(course: Course, assignment: Assignment, files: list[Path]) -> list[HandMark]:
    """Read what can be read of old copies. Nobody can correct a slip in those."""
    reader, marks = SheetReader(course, assignment), []
    for path in files:
        with contextlib.suppress(UserError):
            marks += reader.read(path, skipped=(UserError,)).marks
    return marks
