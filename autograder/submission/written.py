"""Where a handout puts the answer to a written question, and how it is found again.

In a notebook, a markdown cell that starts with `question_heading(exercise)` is followed by the
answer cell, whose id and nbgrader grade_id are `Exercise.written_name`. In a .py file, the answer
is a string assigned to that name. Both start out as `PLACEHOLDER`.
"""

import re
from collections.abc import Sequence

from autograder.course.model import Exercise
from autograder.submission import limits
from autograder.submission.documents import Cell, clean_text

PLACEHOLDER = "YOUR ANSWER HERE"

_HEADING = re.compile(r"\s*#{1,6} ")


def question_heading(exercise: Exercise) -> str:
    return f"### Written question: {exercise.spec.title}"


def tidy(answer: str) -> str:
    text = clean_text(answer).replace(PLACEHOLDER, "").strip()
    if len(text) > limits.WRITTEN_CHARACTERS:
        return f"{text[: limits.WRITTEN_CHARACTERS]}\n[cut here: the answer is longer]"
    return text if text.strip("*_ \n") else ""


def answer_in_cells(cells: Sequence[Cell], exercise: Exercise) -> str:
    """The answer cell, and any text cells that follow it up to a heading or code."""
    name, heading = exercise.written_name, question_heading(exercise)
    by_id = [at for at, cell in enumerate(cells) if name in cell.ids]
    by_position = [
        at + 1
        for at, cell in enumerate(cells)
        if cell.kind != "code" and cell.text[:500].lstrip().partition("\n")[0].strip() == heading
    ]
    read: set[int] = set()
    for start in by_id + by_position:
        texts = []
        for at in range(start, len(cells)):
            cell = cells[at]
            ends = cell.kind == "code" or _HEADING.match(cell.text)
            if at in read or (ends and name not in cell.ids):
                break
            read.add(at)
            texts.append(cell.text)
        if answer := tidy("\n\n".join(texts)):
            return answer
    return ""
