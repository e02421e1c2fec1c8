"""A run's folder. Every file in it is written whole or not at all.

grades.csv, report.html    the class
students/<id>/             result.json, feedback.html
history/<n>/               the results that regrade n replaced, and changes.csv
history/<n>/.marks/        the course's hand marks at that time
history/grades-<n>.csv     a grades.csv that somebody had edited
.grades.csv                grades.csv as it was written, to tell whether it has been edited
groups/<id>.py             a student's code for each group of unrecognised wrong answers
people.json, .roster.csv   the class, as the last exports had it
.groups.csv                Canvas's groups, as the first export with them had them
marks-seen.json            when each typed row in marks/ arrived
run.json                   the assignment, the course's folder and the submissions' path
"""

import contextlib
import itertools
import json
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from autograder.course.errors import UserError
from autograder.course.result import Result
from autograder.disk import write_whole

_OWN_NAMES = ("grades.csv", "report.html", "run.json", "students", "history", "groups")


class RunInfo(BaseModel):
    format: int = 1
    assignment: str
    course: str
    submissions: str = ""
    elsewhere: dict[str, str] = {}  # the path of each student whose work came from another place
    earlier: list[str] = []  # every download that has been graded whole into this run
    absent: list[str] = []  # the students with a result who were not in the class's latest download
    downloaded: float = 0  # when the class's download that was graded last had been saved
    finished: bool = False
    partial: bool = False  # it grades a chosen few, and no run of the whole class is left undone
    size: int = 0  # how many students the last run of the whole class had
    own_seed: str | None = None  # a hash of --seed, or empty without. None: release 0.1.0

    @property
    def sources(self) -> list[str]:
        return list(filter(None, dict.fromkeys((self.submissions, *self.elsewhere.values()))))

    def source_of(self, student: str) -> str:
        return self.elsewhere.get(student, self.submissions)

    def note_download(
        self, before: "RunInfo", present: set[str], graded: set[str], whole_class: bool
    ) -> None:
        """Note this run's place and, if it is the class's newest download, who is not in it."""
        source = self.submissions
        is_old = source in before.earlier and source != before.submissions
        is_newest = whole_class and not is_old and 2 * len(present) >= len(graded)
        self.absent = sorted((graded if is_newest else {*before.absent}) - present)
        self.earlier = before.earlier + [source] * (whole_class and source not in before.earlier)

    def note_sources(self, sources: dict[str, str], before: str) -> None:
        """Note where each student's work is.

        The place with the most of it is the class's. In a tie, the one from `before` stays so.
        """
        places = statistics.multimode(sources.values() or [self.submissions])
        self.submissions = before if before in places else places[0]
        self.elsewhere = {id_: path for id_, path in sources.items() if path != self.submissions}


def differ(earlier: Result, result: Result) -> bool:
    """Say whether a result is for other work than an earlier one, or has another mark."""
    return _marks(earlier) != _marks(result)


def _marks(result: Result) -> object:
    return result.receipt, [
        (e.score, [(p.function, p.score) for p in e.parts]) for e in result.exercises
    ]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._replaced = path / "history" / "unfinished"

    @contextlib.contextmanager
    def locked(self, wait: bool = False) -> Iterator[None]:
        """Keep other runs out. The system releases the lock with the process, however that ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=-1 if wait else 0)
        except Timeout:
            raise UserError(
                f"Another run is using {self.path}. Wait for it, or give another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def info(self) -> RunInfo:
        try:
            return RunInfo.model_validate_json((self.path / "run.json").read_bytes())
        except (OSError, ValidationError):
            raise UserError(
                f"{self.path} holds no readable run.json. Give the folder that "
                "`autograder grade --out` wrote."
            ) from None

    def class_is_cut_short(self) -> bool:
        """Say whether a run of the whole class has begun here and has not finished."""
        info = self.info() if (self.path / "run.json").exists() else None
        return info is not None and not (info.finished or info.partial)

    def claim(self, assignment: str, private: bool = False) -> None:
        """Refuse a folder that holds another assignment's run, or other files of a run's names."""
        try:
            earlier = self.info().assignment
        except UserError:
            earlier = assignment
            if names := [name for name in _OWN_NAMES if (self.path / name).exists()]:
                raise UserError(
                    f"{self.path} holds {', '.join(names)}, which `grade` did not write. Nothing "
                    "was changed. Give another folder for --out."
                ) from None
        if earlier != assignment:
            raise UserError(
                f"{self.path} holds the results of `{earlier}`. "
                f"Give another folder for `{assignment}`."
            )
        self.path.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)

    def save_info(self, info: RunInfo) -> None:
        write_whole(self.path / "run.json", json.dumps(info.model_dump(), indent=1))

    def student_dir(self, student: str) -> Path:
        return self.path / "students" / student

    def students(self) -> list[str]:
        return sorted(path.parent.name for path in self.path.glob("students/*/result.json"))

    def result(self, student: str) -> Result | None:
        """Read a student's result. None means that there is none, or none that can be read."""
        return _read(self.student_dir(student) / "result.json")

    def results(self) -> Iterator[Result]:
        """Read the results one at a time, so that a large class need not fit in memory."""
        for student in self.students():
            if (result := self.result(student)) is None:
                path = self.student_dir(student) / "result.json"
                raise UserError(f"{path} is damaged. Grade that student again, or delete it.")
            yield result

    def store(self, result: Result, page: str, earlier: Result | None) -> None:
        """Store a result. result.json goes last: once it is there, the student is done."""
        folder = self.student_dir(result.student)
        kept = self._replaced / result.student / "result.json"
        if earlier and differ(earlier, result) and not kept.exists():
            write_whole(kept, (folder / "result.json").read_bytes())
        write_whole(folder / "feedback.html", page)
        write_whole(folder / "result.json", result.to_json())

    def store_table(self, text: str) -> Path | None:
        """Write grades.csv. If somebody has edited the last one, keep that and give its path."""
        table, written = self.path / "grades.csv", self.path / ".grades.csv"
        kept, ours = None, [text.encode(), *([written.read_bytes()] if written.exists() else ())]
        if table.is_file() and table.read_bytes() not in ours:
            names = (self._replaced.with_name(f"grades-{n}.csv") for n in itertools.count(1))
            kept = next(name for name in names if not name.exists())
            write_whole(kept, table.read_bytes(), sync=True)
        write_whole(table, text)
        write_whole(written, text)
        return kept

    def copy_marks(self, files: Iterable[Path]) -> None:
        """Keep the hand marks as they are now, so that an export can tell what they were for."""
        for at, path in enumerate(files):
            write_whole(self._replaced / ".marks" / f"{at}-{path.name}"[:200], path.read_bytes())

    def note_newcomer(self, student: str) -> None:
        write_whole(self._replaced / student / ".new", "")

    def was_newcomer(self, regrade: int, student: str) -> bool:
        """Say whether a regrade met this student's first submission."""
        return (self._replaced.with_name(str(regrade)) / student / ".new").exists()

    def copied_marks(self) -> dict[int, list[Path]]:
        """List those copies by regrade, oldest first."""
        history = self._replaced.parent
        return {n: list(history.glob(f"{n}/.marks/[!.]*")) for n in sorted(self._numbers())}

    def before(self, regrade: int, student: str) -> Result | None:
        """Read the result that a regrade replaced, if it replaced this student's."""
        return _read(self._replaced.with_name(str(regrade)) / student / "result.json")

    def superseded(self, student: str) -> Iterator[Result]:
        """Yield each of a student's results that a later run replaced."""
        paths = (path / student / "result.json" for path in self._replaced.parent.glob("*"))
        return filter(None, map(_read, paths))

    def store_sample(self, group: str, source: str) -> None:
        if not self.sample_path(group).exists():
            write_whole(self.sample_path(group), source + "\n")

    def sample_path(self, group: str) -> Path:
        return self.path / "groups" / f"{group}.py"

    def replaced(self, result: Result) -> Result | None:
        """Give the result that this regrade replaced, also if it has been resumed since.

        If that one was withheld and this one is not, the last real mark is the one to compare with.
        """
        earlier = _read(self._replaced / result.student / "result.json")
        if earlier and earlier.score is None and result.score is not None:
            for number in sorted(self._numbers(), reverse=True):
                older = self.before(number, result.student)
                if older and older.score is not None:
                    return older
        return earlier

    def _numbers(self) -> list[int]:
        return [int(p.name) for p in self._replaced.parent.glob("*") if p.name.isdecimal()]

    def close_history(self, changes_csv: str) -> Path | None:
        if not self._replaced.exists():
            return None
        write_whole(self._replaced / "changes.csv", changes_csv)
        return self._replaced.rename(
            self._replaced.with_name(str(max(self._numbers(), default=0) + 1))
        )


def _read(path: Path) -> Result | None:
    try:
        return Result.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        return None
