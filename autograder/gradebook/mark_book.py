"""Enters hand marks and reads their history, for `autograder marks` and for marking pages.

book = MarkBook(run)
[given] = book.append("marker-a", [NewMark("s1", "bpn_written", 2, comment="Say why.")])
book.append("marker-a", [NewMark.withdrawing(given)])
book.history("s1", "bpn_written")
"""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.course.errors import UserError
from autograder.feedback.reports import wording
from autograder.gradebook.by_person import ranked
from autograder.gradebook.edited_rows import name_of
from autograder.gradebook.entered import FINAL, OUT_OF, TOTAL, Entered, HandMark, marks_folder
from autograder.gradebook.final import require_at_most
from autograder.gradebook.graded_run import GradedRun
from autograder.gradebook.marks_sheet import LABELS
from autograder.gradebook.own_file import append_rows, own_file, safe_cells
from autograder.gradebook.people import Person
from autograder.gradebook.sheets import fold, label_key
from autograder.gradebook.trail import Step, trail_of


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
        self._people = run.lists.with_others(run.lists.latest())
        run.read_marks(self._people)
        self._directory = run.directory
        self._found: dict[str, list[int]] = {}  # by a row's `student`
        self.entered: Entered | None = None  # what `history` draws on
        self._trails: dict[tuple[str, str], tuple[list[HandMark], list[Step]]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Take in what others have entered since."""
        with self._lock:
            self._run.entered = self._run.reader.read(self._directory)
            if self._run.entered is self.entered:
                return
            rows: dict[int, dict[str, list[HandMark]]] = defaultdict(lambda: defaultdict(list))
            for mark in self._run.entered.marks:
                if mark.student not in self._found:
                    self._found[mark.student] = self._directory.find(mark.student, mark.place)
                if mark.points is not None or mark.comment or mark.withdraws:
                    for at in self._found[mark.student]:
                        rows[at][mark.item].append(mark)
            self._rows = {at: dict(items) for at, items in rows.items()}
            self._overtaken: dict[int, set[str]] | None = None  # worked out when first needed
            self.entered = self._run.entered

    def history(self, student: str, item: str | None = None) -> list[Step]:
        """List a student's rows for one item or for all, oldest first, as of the last `refresh`."""
        at = self._find(student)[0]
        own, person = self._rows.get(at, {}), self._people[at]
        steps = []
        for name in [self._item(item)] if item else sorted(own):
            rows = own.get(name, [])
            known = self._trails.get((student, name))
            if known is None or known[0] != rows:
                known = self._trails[student, name] = rows, self._trail(student, person, rows)
            steps += known[1]
        return steps

    def overtaken(self, student: str) -> set[str]:
        """List the items whose marks a regrade has set aside, unless the files hold a conflict."""
        with self._lock:
            if self._overtaken is None:
                self._overtaken = {}
                with contextlib.suppress(UserError):
                    self._overtaken = dict(enumerate(self._run.overtaken(self._people)))
            return self._overtaken.get(self._find(student)[0], set())

    def is_team(self, student: str) -> bool:
        return self._directory.is_team(student)

    def _trail(self, student: str, person: Person, rows: list[HandMark]) -> list[Step]:
        if self._directory.is_team(student):
            rows = [mark for mark in rows if self._directory.is_team(mark.student)]
        return trail_of([ranked(m, person, self._directory, self._run.given_before) for m in rows])

    def append(self, marker: str, marks: Sequence[NewMark]) -> list[HandMark]:
        """Add all of `marks` to this marker's own file, or none. They are on disk on return."""
        if not marks:
            return []
        folder = marks_folder(self._run.course, self._run.assignment)
        with self._lock, own_file(folder, marker) as path:
            self.refresh()
            append_rows(path, [self._cells(marker, mark) for mark in marks])
            self.refresh()
            file = str(path)
            return [mark for mark in self._run.entered.marks if mark.file == file][-len(marks) :]

    def _find(self, student: str) -> list[int]:
        if found := self._found.get(student) or self._directory.find(student, "The student"):
            self._found[student] = found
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

    def _lasting_name(self, typed: str, person: Person) -> str:
        """Name those whom `typed` means. In Moodle, a team's name may pass to another team."""
        if not (person.team or self.is_team(typed)):
            return person.student or person.address
        if person.number and person.student and fold(typed) == fold(person.team):
            return person.student if self._find(person.student) == self._find(typed) else typed
        return typed  # the team's submission would name all of its members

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
        names = {step.mark.entry: name_of(step.mark) for step in steps}
        if new.withdraws and new.withdraws not in names:
            raise UserError(f"{person.label} has no mark `{new.withdraws[:60]}` to withdraw.")
        taken = {
            *(label for each in LABELS.values() for label in each),
            *self._run.assignment.written,
        }
        if clash := {*map(label_key, taken), ""} & set(map(label_key, new.columns)):
            raise UserError(f"A further column cannot be called `{clash.pop()}`.")
        standing = [s.mark for s in steps if s.status in ("counts", "undecided", "replaced")]
        replaces = dict.fromkeys(map(name_of, standing)) if points is not None else ()
        worth = self._run.assignment.maxima.get(item)
        out_of = self._run.maximum if item in (TOTAL, FINAL) else worth
        now = datetime.now(ZoneInfo(self._run.course.spec.timezone))
        plain = item.strip("()")
        cells = {
            "student": self._lasting_name(new.student, person),
            "item": plain if self._item(plain) == item else item,
            "mark": text,
            "reason": new.reason,
            "comment": new.comment,
            "marker": marker,
            "when": now.isoformat(timespec="microseconds"),
            "version": new.version or self._run.version_for(item, person),
            "replaces": " ".join(replaces),
            "withdraws": names.get(new.withdraws, ""),
            OUT_OF: "" if out_of is None or points is None else wording.points(out_of, 6),
            **new.columns,
        }
        return safe_cells(cells) | {"mark": text}
