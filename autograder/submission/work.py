"""What the loader is given, and what it hands to the judge."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal

from autograder.course.result import Cause, Listing, WorkHashes, WrittenAnswer
from autograder.worker.program import Program


@dataclass(frozen=True)
class Upload:
    """One student's submission, before it is read."""

    student: str  # unique in the class, and safe as a folder's name
    paths: tuple[Path, ...]  # files, folders and zips
    name: str | None = None
    submitted_at: datetime | None = None
    origin: dict[str, str] = field(default_factory=dict)
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Files:
    """The files of one submission that may hold answers, by relative path."""

    contents: dict[str, bytes]
    receipt: str  # a hash of names and contents; packing them in a zip leaves it the same
    problems: tuple[str, ...] = ()  # what was refused or could not be read, and why
    collected: dict[str, bytes] = field(default_factory=dict)  # the other files asked for, by name
    hashes: WorkHashes = field(default_factory=WorkHashes, compare=False)
    # The paths that each collected file was met under. The first one was taken.
    copies: dict[str, list[str]] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Unusable:
    """Why a function or quiz answer cannot be run at all."""

    status: Literal["missing", "raised"]
    cause: Cause
    message: str
    code: Listing | None = None


@dataclass(frozen=True)
class Reading:
    """One way to run an answer: the statements that it needs, as its file stood at one point."""

    program: Program
    uses: tuple[str, ...] = ()  # the exercise's other functions that it may call, at any depth
    notes: tuple[str, ...] = ()  # for the student, if this is the reading that counts
    rank: int = 0  # of readings that fail alike, feedback is about the highest
    is_whole: bool = False  # it runs all of each imported file, and not only what it needs
    # It replaces a path that may be the grader's own, so it must not hide a refusal of that.
    unless_refused: bool = False
    # It replaces paths where there is no file to find, so it must not mend a wrong result.
    only_after_error: bool = False
    # These are the folders of the paths that it replaces. It must not mend a result with one.
    old_folders: tuple[str, ...] = ()


class Readings:
    """An answer's readings. The later ones are made when a loop first gets to them.

    A right answer needs only its first. In a large package, the others take far longer to make.
    """

    def __init__(self, first: Reading, make_later: Callable[[], Iterable[Reading]]) -> None:
        self.first = first
        self._make_later = make_later

    @classmethod
    def of(cls, first: Reading, *later: Reading) -> "Readings":
        return cls(first, lambda: later)

    def __reduce__(self) -> tuple[Callable[..., "Readings"], tuple[Reading, ...]]:
        """Send all readings to another process, which has no parsed files to make them from."""
        return self.of, tuple(self)

    @cached_property
    def later(self) -> tuple[Reading, ...]:
        return tuple(self._make_later())

    def __iter__(self) -> Iterator[Reading]:
        yield self.first
        yield from self.later

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Readings) and [*self] == [*other]

    def of_needs(self) -> Iterator[Reading]:
        """Yield the readings that hold only what the answer needs, and so no other work."""
        return (reading for reading in self if not reading.is_whole)

    def map(self, change: Callable[[Reading], Reading]) -> "Readings":
        return Readings(change(self.first), lambda: map(change, self.later))

    def followed_by(self, others: "Readings") -> "Readings":
        """Add the readings of another version of the answer, unless they run the same program."""

        def later() -> Iterator[Reading]:
            known = [reading.program for reading in self]
            return chain(self.later, (item for item in others if item.program not in known))

        return Readings(self.first, later)


@dataclass(frozen=True)
class ExerciseWork:
    """What was found for one exercise. Each part is in `readings` or in `unusable`."""

    readings: dict[str, Readings]
    unusable: dict[str, Unusable] = field(default_factory=dict)
    notes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by part
    written: dict[str, WrittenAnswer] = field(default_factory=dict)  # by item, blank ones too
    # The class of each part that is not written. Another part's checks may need what it is given.
    not_begun: dict[str, Reading] = field(default_factory=dict)

    def add_readings(self, other: "ExerciseWork") -> None:
        """Give each part that can be run the further readings that another version has of it."""
        for part in self.readings.keys() & other.readings.keys():
            self.readings[part] = self.readings[part].followed_by(other.readings[part])


@dataclass(frozen=True)
class Work:
    exercises: dict[str, ExerciseWork]
    notes: tuple[str, ...] = ()  # for the student
    flags: tuple[str, ...] = ()  # for the instructor
