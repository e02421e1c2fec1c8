"""What people entered, in the files in marks/ or in the formgrader."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from autograder.course.model import Assignment, Course

# Items that are about the whole submission. The brackets keep them apart from a function's name.
TOTAL, FINAL, EXTRA, LATE, VIVA = "(total)", "(final)", "(extra)", "(late)", "(viva)"
VIVA_POINTS = 10
OUT_OF = "out_of"  # the column of what an item was worth when its mark was given
Period = tuple[float, float]  # the earliest and the latest time, in seconds since 1970
ANY_TIME: Period = (0, math.inf)


class RubricItem(NamedTuple):
    """Something that a marker can say of a written answer, and what it adds to the mark."""

    id: str
    points: float = 0  # below 0 for a deduction
    words: str = ""  # the student reads these
    note: str = ""  # only markers read this
    choice: str = ""  # of the items that share one, an answer gets at most one
    removed: bool = False  # it is no longer offered


class HandMark(NamedTuple):
    """A mark, a comment or a withdrawal that a person gave, in a CSV file or in the formgrader."""

    student: str  # as the source names them
    item: str
    place: str  # the file and the line
    points: float | None = None  # None: not marked, a comment alone, or a withdrawal
    percent: bool = False  # `points` is a percentage, of a maximum that is not yet known
    extra: float = 0
    comment: str = ""  # all that the student reads: the reason, then any comment
    version: str = ""  # of the written answer or the submission that was marked
    for_earlier_work: bool = False  # the student has handed in other work since
    moved_to: str = ""  # the id that now has that work, which was another group's
    regraded: bool = False  # a regrade has changed the automatic mark that it replaces
    overtaken: bool = False  # it took nothing off that mark, which has since risen above it
    # Only a row of a file has the rest.
    entry: str = ""  # a hash that names the row, wherever it is moved or copied
    gist: str = ""  # a hash of its item and mark alone
    file: str = ""
    line: int = 0
    marker: str = ""
    reason: str = ""
    when: str = ""  # as typed
    when_problem: str = ""  # why that cannot be read
    too_high: str = ""  # why it does not fit its item, whose points have been lowered since
    given: Period = ANY_TIME
    replaces: tuple[str, ...] = ()  # entries
    withdraws: str = ""  # an entry
    columns: Mapping[str, str] = {}  # the row's other cells, by header
    applied: tuple[RubricItem, ...] = ()  # as the rubric has them now. `points` is their sum
    out_of: float | None = None  # what its item was worth when it was given, if the row says
    first_points: float | None = None  # what they came to when they were applied
    rescaled: bool = False  # their points have changed, and the rubric adds up to the question's

    @property
    def is_current(self) -> bool:
        """Whether neither new work nor a regrade has put it out of date."""
        return not (self.for_earlier_work or self.overtaken)


@dataclass
class Entered:
    """All that was read from the files in marks/, or from nbgrader's gradebook."""

    marks: list[HandMark] = field(default_factory=list)
    times: list[tuple[str, datetime, str]] = field(default_factory=list)  # who, when, and where
    extensions: dict[str, timedelta] = field(default_factory=dict)
    addresses: dict[str, list[str]] = field(default_factory=dict)  # by student: email, LMS id
    sources: list[Path] = field(default_factory=list)
    unread: list[Path] = field(default_factory=list)  # other files that may hold marks
    unknown_items: list[str] = field(default_factory=list)  # applied, but in no rubric


def marks_folder(course: Course, assignment: Assignment) -> Path:
    return course.root / "marks" / assignment.id
