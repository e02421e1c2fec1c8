"""Enters hand marks and reads their history, for `autograder marks` and for marking pages.

book = MarkBook(run)
[given] = book.append("marker-a", [NewMark("s1", "bpn_written", 2, comment="Say why.")])
book.append("marker-a", [NewMark.withdrawing(given)])
book.history("s1", "bpn_written")
"""

import os
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from filelock import FileLock

from autograder.course.errors import UserError
from autograder.feedback.reports.tables import csv_bytes
from autograder.feedback.reports.text import spreadsheet_cell
from autograder.gradebook.by_person import ranked
from autograder.gradebook.entered import FINAL, TOTAL, HandMark, marks_folder
from autograder.gradebook.final import require_at_most
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.marks_sheet import LABELS
from autograder.gradebook.people import Directory
from autograder.gradebook.roster import class_list
from autograder.gradebook.sheets import fold, has_labels, label_key, read_sheet
from autograder.gradebook.trail import Step, trail_of
from autograder.submission.folder import safe_id

MAX_CHARACTERS = 20_000  # in one cell


@dataclass(frozen=True)
class NewMark:
    student: str  # anything that a file in marks/ may call them
    item: str
    mark: float | str = ""  # points, or a text such as `80%`; empty for a comment alone
    reason: str = ""
    comment: str = ""
    version: str = ""  # of the work that the marker saw. Default: what the run holds
    withdraws: str = ""  # the entry of an earlier mark
    columns: Mapping[str, str] = field(default_factory=dict)  # kept, and read back as they are

    @classmethod
    def withdrawing(cls, mark: HandMark, reason: str = "") -> "NewMark":
        """Undo a mark. The one that it replaced, if any, counts again."""
        return cls(mark.student, mark.item, reason=reason, withdraws=mark.entry)


class MarkBook:
    """The hand marks of one run. Threads may share it. After a regrade, make a new one."""

    def __init__(self, run: GradedRun) -> None:
        self._run, self._lock = run, threading.RLock()
        self._people = run.with_others(class_list(run))
        self._directory = Directory(self._people)
        self._found: dict[str, list[int]] = {}  # by a row's `student`
        self.refresh()

    def refresh(self) -> None:
        """Take in what others have entered since."""
        with self._lock:
            self._run.entered = self._run.reader.read()
            rows: dict[int, dict[str, list[HandMark]]] = defaultdict(lambda: defaultdict(list))
            for mark in self._run.entered.marks:
                if mark.student not in self._found:
                    self._found[mark.student] = self._directory.find(mark.student, mark.place)
                if mark.points is not None or mark.comment or mark.withdraws:
                    for at in self._found[mark.student]:
                        rows[at][mark.item].append(mark)
            self._rows = {at: dict(items) for at, items in rows.items()}

    def history(self, student: str, item: str | None = None) -> list[Step]:
        """List a student's rows for one item or for all, oldest first, as of the last `refresh`."""
        at = self._find(student)[0]
        own, person = self._rows.get(at, {}), self._people[at]
        steps = []
        for name in [self._item(item)] if item else sorted(own):
            rows = own.get(name, [])
            if self._directory.is_team(student):
                rows = [mark for mark in rows if self._directory.is_team(mark.student)]
            given_before = self._run.given_before
            steps += trail_of([ranked(m, person, self._directory, given_before) for m in rows])
        return steps

    def append(self, marker: str, marks: Sequence[NewMark]) -> list[HandMark]:
        """Add all of `marks` to this marker's own file, or none. They are on disk on return."""
        if not fold(marker):
            raise UserError("A mark needs its marker's name.")
        if not marks:
            return []
        folder = marks_folder(self._run.course, self._run.assignment)
        path = folder / f"by-{safe_id(fold(marker)).replace(' ', '-')}.csv"
        folder.mkdir(parents=True, exist_ok=True)
        with self._lock, FileLock(folder / f".{path.stem}.lock"):
            self.refresh()
            _append_rows(path, [self._cells(marker, mark) for mark in marks])
            self.refresh()
            return [m for m in self._run.entered.marks if m.file == str(path)][-len(marks) :]

    def _find(self, student: str) -> list[int]:
        if found := self._directory.find(student, "The student"):
            return found
        raise UserError(
            f"`{student[:60]}` is nobody in {self._run.folder.path}. Give an id from its "
            "grades.csv or, for someone with no submission, first export with the class's list."
        )

    def _item(self, text: str) -> str:
        try:
            return self._run.reader.sheets.item(text)
        except ValueError as error:
            raise UserError(f"{error}.") from None

    def _cells(self, marker: str, new: NewMark) -> dict[str, str]:
        """Make a row, and refuse one that would stop an export."""
        person, item = self._people[self._find(new.student)[0]], self._item(new.item)
        text, steps = str(new.mark).strip(), self.history(new.student, item)
        try:
            points, percent = self._run.reader.sheets.points(item, text, new.reason.strip())
        except ValueError as error:
            raise UserError(f"{person.label}: {error}.") from None
        if points is not None and item in (TOTAL, FINAL):
            maximum = 100 if percent else self._run.maximum
            require_at_most(points, maximum, item, person.label)
        if new.withdraws and new.withdraws not in {step.mark.entry for step in steps}:
            raise UserError(f"{person.label} has no mark `{new.withdraws[:60]}` to withdraw.")
        taken = {
            *(label for each in LABELS.values() for label in each),
            *self._run.assignment.written,
        }
        if clash := {*map(label_key, taken), ""} & set(map(label_key, new.columns)):
            raise UserError(f"A further column cannot be called `{clash.pop()}`.")
        standing = [s.mark.entry for s in steps if s.status in ("counts", "undecided", "replaced")]
        now = datetime.now(ZoneInfo(self._run.course.spec.timezone))
        plain = item.strip("()")
        cells = {
            # A team's submission would name all of its members.
            "student": new.student if person.team else person.student or person.id,
            "item": plain if self._item(plain) == item else item,
            "mark": text,
            "reason": new.reason,
            "comment": new.comment,
            "marker": marker,
            "when": now.isoformat(timespec="microseconds"),
            "version": new.version or self._run.version_for(item, person),
            "replaces": " ".join(dict.fromkeys(standing)) if points is not None else "",
            "withdraws": new.withdraws,
            **new.columns,
        }
        if any(len(cell) > MAX_CHARACTERS for cell in cells.values()):
            raise UserError(f"A text is longer than {MAX_CHARACTERS:,} characters. Shorten it.")
        safe = {name: spreadsheet_cell(cell.replace("\r\n", "\n")) for name, cell in cells.items()}
        return safe | {"mark": text}


def _append_rows(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    """Replace a file by one with these rows added, so that no crash or reader meets half a row."""
    header, old = list[str](), list[list[str]]()
    if path.exists():
        sheet = read_sheet(path, has_labels(["student"], ["item"]), "Rename it: it is not ours.")
        header, old = sheet.header, [row.cells for row in sheet.rows]
    names = {label_key(name): name for row in rows for name in row}
    header += [name for key, name in names.items() if key not in map(label_key, header)]
    by_key = [{label_key(name): cell for name, cell in row.items()} for row in rows]
    new = [[row.get(label_key(name), "") for name in header] for row in by_key]
    padded = (cells + [""] * (len(header) - len(cells)) for cells in old)
    draft = path.with_name(f".{path.name}.part")
    with draft.open("wb") as stream:
        stream.write(csv_bytes([header, *padded, *new]))
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)
    for folder in path.parents[:3]:  # the first mark also makes marks/<assignment>/
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
