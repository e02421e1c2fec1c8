"""One student's questions, and what may still go on their sheet."""

import difflib
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from autograder.feedback.reports.text import printable

Kind = Literal["bug", "call", "slip"]

# So much code and so many values fit on A4 and on Letter, as templates/viva.css sets them.
ROWS, COLUMNS, _LABEL_COLUMNS = 36, 96, 32
_ALIKE = 0.8


class Line(NamedTuple):
    text: str
    place: str = ""  # in the student's files
    marked: bool = False


@dataclass(frozen=True)
class Question:
    """In `prompt` and `remark`, backticks mark code. Only the key shows the last three fields."""

    function: str
    code: Sequence[Line]
    prompt: str = ""
    given: dict[str, str] = field(default_factory=dict)  # a call's arguments
    remark: str = ""
    answer: Sequence[tuple[str, str]] = ()  # labels, and their code or values
    secrets: Sequence[str] = ()  # the lines of code that would give the answer away

    @property
    def rows(self) -> int:
        return sum(_rows(line.text, COLUMNS) for line in self.code) + sum(
            max(_rows(name, _LABEL_COLUMNS), _rows(value, COLUMNS - _LABEL_COLUMNS))
            for name, value in self.given.items()
        )


@dataclass
class Paper:
    student: str
    name: str | None
    questions: dict[Kind, Question] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)  # why a question, or the whole page, is missing

    @property
    def room(self) -> int:
        return ROWS - sum(question.rows for question in self.questions.values())

    def admits(self, new: Question) -> bool:
        """Say whether a question fits, gives no answer away, and has its own given by none."""
        return new.rows <= self.room and not any(
            _reveals(new, old) or _reveals(old, new) for old in self.questions.values()
        )


def _rows(text: str, columns: int) -> int:
    """Count the printed rows that a line takes, since a long one wraps."""
    width = sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in printable(text))
    return math.ceil(width / columns)


def squeezed(text: str) -> str:
    return "".join(text.split())


def _reveals(one: Question, other: Question) -> bool:
    """Say whether `one` shows a line that holds a secret of `other`'s, or is much like it."""
    return any(
        secret in line or difflib.SequenceMatcher(None, secret, line).ratio() >= _ALIKE
        for secret in map(squeezed, other.secrets)
        for line in (squeezed(line.text) for line in one.code)
    )
