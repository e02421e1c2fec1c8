"""The result record: `result.json`. Every report and export is drawn from it.

Feedback is drawn from it, so it holds no seed and no expected value of a graded call.
Messages are plain text, in which `backticks` mark code.
"""

import json
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from autograder.course.model import Exercise
from autograder.course.schema import AnswerKind

Status = Literal["passed", "wrong", "missing", "raised", "timeout", "crashed"]
Confinement = Literal["landlock", "user", "unconfined"]

# The kinds of exception that a worker tells apart: see worker/errors.py.
ErrorCause = Literal[
    "exception", "exit", "file", "input", "lookup", "memory", "missing_module", "missing_name",
    "module_init", "no_gpu", "parameters", "recursion", "refused", "removed_name", "syntax_error",
    "unfinished",
]  # fmt: skip
# Why a part did not pass. Code that acts on a failure reads this, and never a message.
Cause = (
    ErrorCause
    | Literal["not_begun", "misplaced", "unreadable"]  # of a missing answer
    | Literal["type", "shape", "value", "assertion", "changed_argument"]  # of a wrong one
    | Literal["forbidden", "loop", "must_call", "too_slow"]  # of a broken rule
    | Literal["low_score"]  # no check has failed, but one has given only a share
    | Literal["no_torch", "timeout", "crashed"]
)


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Listing(Record):
    """A piece of the student's own code."""

    file: str
    cell: int | None = None  # counted from 1, over all cells of a notebook
    first_line: int = 1
    source: str
    error_line: int | None = None  # numbered as first_line is


class Span(Record):
    """Where a definition is in the student's files."""

    file: str
    cell: int | None = None
    first_line: int
    last_line: int


class Place(Record):
    """A line of the student's own code."""

    file: str
    cell: int | None = None
    line: int


class Slip(Place):
    """An expression on that line which, once edited, makes the answer pass."""

    start: int  # its first character in the line, from 0
    end: int
    kind: str  # what is wrong with it, as a sentence that does not give the edit away
    edited: str | None = None  # the line after the edit, where that may be shown
    alternative: bool = False  # of the slips that have this, one edit is enough


class Picture(Record):
    """One result beside the expected one, flattened by rows. None is NaN or an infinity."""

    shape: list[int]  # one or two axes
    got: list[float | None]
    expected: list[float | None]
    off: list[bool]
    axes: list[int] = []  # the result's own shape, if it has more
    x: list[float] | None = None  # where set, both are curves over this argument
    x_label: str | None = None


class Example(Record):
    """A failing call on inputs that earn no marks, so its values may be shown."""

    call: str
    arguments: dict[str, str] = {}
    label: str = "the result"  # what `got` and `expected` are
    got: str | None = None
    expected: str | None = None
    printed: str = ""
    assertion: str = ""  # a failed `assert` of a public check, as pytest explains it
    picture: Picture | None = None


class Figure(Record):
    """What a check with a sliding score has measured, such as an accuracy."""

    check: str  # its title
    text: str
    share: float  # of the check's points
    value: float | None  # None for NaN or an infinity
    lower_is_better: bool = False


class PartResult(Record):
    """The mark for one function, class, method, variable or quiz question."""

    function: str
    score: float
    max_score: float
    status: Status
    cause: Cause | None = None  # None for a pass, and in a result of release 0.1.0
    diagnosis: str | None = None  # a known mistake's id
    message: str = ""  # the one thing to tell the student
    detail: str = ""  # the first failure, where `message` is an explanation of it
    public: bool = False  # from the public checks, so that the score is no mark
    checks: int = 0
    failed_checks: list[str] = []  # titles
    notes: list[str] = []
    code: list[Listing] = []  # the function, then the helper that raised, if one did
    defined_at: Span | None = None  # the definition that was marked
    code_hash: str = ""  # of all of the student's code and files that it was marked with
    example: Example | None = None
    group: str | None = None  # equal for unrecognised wrong answers that behave alike
    helped_by: list[str] = []  # the student's functions that the reference stood in for
    figures: list[Figure] = []
    places: list[Place] = []  # where it goes wrong, if a repair has shown that
    slips: list[Slip] = []
    search_ran_out: bool = False  # of time, before it had found a slip or tried every edit
    condition: str | None = None  # the one situation in which it is wrong
    arithmetic: str = ""  # how the score comes about, where it is not the checks' share


class WrittenAnswer(Record):
    """Marked by a person; its points are no part of `score` or `max_score`."""

    max_score: float
    text: str = ""  # it names each picture by a hash, so it differs wherever two answers do
    kind: AnswerKind = "text"
    pictures: list[str] = []  # `data:` addresses of PNG and JPEG files
    output: str = ""  # what the cell printed, in an imported nbgrader notebook
    earlier_code: str = ""  # a hash of the student's code that ran before that output

    @property
    def wording(self) -> list[str]:
        """Give the text without the spacing that says nothing. Code keeps its lines and indents."""
        if self.kind != "code":
            return self.text.split()
        return [f"{line.rstrip()}\n" for line in self.text.split("\n") if line.strip()]

    @property
    def marked_for(self) -> list[str]:
        """Give what a hand mark is for. Output is named by its code, since a rerun may vary."""
        return [*self.wording, *filter(None, [self.earlier_code])]


class MadeFrom(Record):
    """A hash of each thing that decided an exercise's mark. The mark holds while all are equal."""

    submission: str
    suite: str  # the exercise's files and its limits
    seed: str
    environment: str  # the engine, Python, the installed packages and the confinement


class ExerciseResult(Record):
    id: str
    title: str = ""
    score: float | None  # None where a fault of ours withholds it
    max_score: float
    parts: list[PartResult] = []
    notes: list[str] = []
    fault: str | None = None
    written: WrittenAnswer | None = None  # to the exercise's only question, which has no name
    named_written: dict[str, WrittenAnswer] = {}  # by item
    beside_code: bool = False  # an imported notebook's tests ran in the student's own process
    made_from: MadeFrom | None = None  # None in a result of release 0.1.0
    digest: str = ""  # one hash of all of `made_from`
    cacheable: bool = True  # False where the machine's load or its packages may have decided

    @property
    def written_answers(self) -> dict[str, WrittenAnswer]:
        """All answers that a person marks, by item."""
        return ({f"{self.id}_written": self.written} if self.written else {}) | self.named_written

    @property
    def all_passed(self) -> bool:
        """Whether it has checked parts, and none fails. One that fails may carry no points."""
        return bool(self.parts) and all(part.status == "passed" for part in self.parts)

    @classmethod
    def withheld(cls, exercise: Exercise, fault: str) -> Self:
        return cls(
            id=exercise.id,
            title=exercise.spec.title,
            score=None,
            max_score=exercise.max_score,
            fault=fault,
            cacheable=False,
        )


class WorkHashes(Record):
    """Tells a resubmission from the same work, also where the course now collects other files."""

    code: str = ""
    collected: dict[str, str] = {}  # each file that was asked for, even if it is absent
    listing: str = ""  # the names of all files, also of those that were not read

    def is_same(self, other: Self) -> bool:
        shared = self.collected.keys() & other.collected.keys()
        asked_alike = self.collected.keys() == other.collected.keys()
        return (
            self.code == other.code
            and all(self.collected[name] == other.collected[name] for name in shared)
            and (asked_alike or len({self.listing, other.listing} - {""}) < 2)
        )


class Result(Record):
    format: Literal[1] = 1
    student: str
    name: str | None = None
    assignment: str
    title: str = ""
    score: float | None  # None where any exercise is withheld
    max_score: float
    exercises: list[ExerciseResult]
    notes: list[str] = []  # for the student: what the loader chose or skipped
    flags: list[str] = []  # why a person should look at this submission
    receipt: str = ""  # the content hash that `autograder submit` printed
    hashes: WorkHashes | None = None  # None in a result of release 0.1.0
    submitted_at: datetime | None = None
    origin: dict[str, str] = {}  # how an LMS identifies this submission
    confinement: Confinement
    seed_fingerprint: str = ""
    versions: dict[str, str] = {}
    stamp: str = ""  # equal to the next run's only if that would give this very record

    @property
    def beside_code(self) -> bool:
        return any(exercise.beside_code for exercise in self.exercises)

    @property
    def work(self) -> WorkHashes:
        return self.hashes or WorkHashes(code=self.receipt)

    def to_json(self) -> bytes:
        """Encode the record. Half a surrogate pair, which UTF-8 cannot hold, becomes `?`."""
        try:
            return self.model_dump_json(indent=1).encode()
        except ValueError:
            text = json.dumps(self.model_dump(), indent=1, ensure_ascii=False, default=str)
            return text.encode(errors="replace")
