"""Builds the assignment as one notebook.

Each cell has a stable id, and `metadata["autograder"]` with its `role` and, where they apply, its
`exercise` and its `part` (a function, a quiz question or a written one's item).

| Role       | Kind     | Id                      | Holds                                       |
|------------|----------|-------------------------|---------------------------------------------|
| statement  | markdown | various                 | instructions, and each exercise's text      |
| setup      | code     | setup                   | makes `check`                               |
| given      | code     | given-<exercise>-<n>    | the starter's imports and helpers           |
| quiz       | markdown | quiz-<part>             | a quiz question and its choices             |
| answer     | code     | answer-<part>           | the unfinished function, or `<part> = None` |
| check      | code     | check-<part>            | `check("<part>")`                           |
| experiment | code     | experiment-<exercise>   | draws the picture                           |
| question   | markdown | question-<exercise>     | the written question                        |
| written    | either   | the question's item     | its answer                                  |
| summary    | code     | summary                 | `check()`                                   |
"""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, Literal

import nbformat
from nbformat import NotebookNode

from autograder.authoring import handout_parts as parts
from autograder.authoring.handout_wheel import build_tag, wheel_name
from autograder.course.model import Assignment, Course, Exercise
from autograder.course.source import owner
from autograder.submission.written import INSTRUCTIONS, PLACEHOLDER, question_heading

Role = Literal[
    "statement", "setup", "given", "quiz", "answer", "check",
    "experiment", "question", "written", "summary",
]  # fmt: skip

_MARKDOWN_ROLES = ("statement", "quiz", "question", "written")
_MAX_ID = 64  # nbformat's limit

_OPENING = """\
# {title}

{subtitle}

{contents}

Run the cell below first. Then, for each function, replace `raise NotImplementedError` with your
answer, run that cell, and run the `check` under it. You may add cells and helpers anywhere.\
{packages}

- `check("{function}", hint=True)` adds a hint, and `hint=2` a second one.
- `check("{exercise}")` checks a whole exercise, and `check()` everything.
- Marks come from further checks, on other inputs. They demand only what the text says.

Keep `{wheel}` in the same folder as this notebook. In Colab, upload it in the
Files panel on the left.{uploads}"""

_SETUP = """\
import glob
import os
import sys

for _wheel in sorted(glob.glob("{pattern}"), key=os.path.getmtime):
    sys.path.insert(0, os.path.abspath(_wheel))
try:
    from autograder.student.notebook import start
except ImportError:
    raise RuntimeError(
        "Put the handout's {wheel} beside this notebook "
        "(in Colab: upload it in the Files panel), and run this cell again."
    ) from None

check = start("{assignment}")"""

_AUTORELOAD = "%load_ext autoreload\n%autoreload 2\n"

_CLOSING = """\
## Hand in

Restart the kernel and run all cells, so that the check below sees what the grader will see. Save
the notebook, and {how}"""

_WITH_RECEIPT = """\
hand it in as your course asks.

To get a receipt, run `autograder submit` in a terminal in this folder, after
`python -m pip install -r requirements.txt`. It lists anything missing, and packs one zip."""


def build_notebook(
    course: Course, assignment: Assignment, hand_in: str = _WITH_RECEIPT
) -> NotebookNode:
    """Build the notebook. `hand_in` ends its last sentence, "Save the notebook, and"."""
    first, wheel = assignment.exercises[0], wheel_name(assignment)
    opening = _OPENING.format(
        title=assignment.spec.title,
        subtitle=parts.subtitle(course, assignment),
        contents="\n".join(
            f"{number}. {item.spec.title} (`{item.id}`, {parts.points(item.max_score)})"
            for number, item in enumerate(assignment.exercises, 1)
        ),
        function=next((part for item in assignment.exercises for part in item.points), first.id),
        exercise=first.id,
        wheel=wheel,
        packages=parts.packages_note(assignment),
        uploads=parts.uploads_note(assignment),
    )
    # The notebook finds its wheel by a pattern, since a browser may add " (1)" to the name.
    pattern = f"dl_autograder-*-{build_tag(assignment)}-*.whl"
    setup = _SETUP.format(pattern=pattern, wheel=wheel, assignment=assignment.id)
    cells = [_cell("statement", "opening", opening), _cell("setup", "setup", setup)]
    for number, exercise in enumerate(assignment.exercises, 1):
        for cell in (*_function_cells(number, exercise), *_closing_cells(exercise)):
            cell.metadata["autograder"]["exercise"] = exercise.id
            cells.append(cell)
    closing = _CLOSING.format(how=hand_in)
    cells += [_cell("statement", "hand-in", closing), _cell("summary", "summary", "check()")]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return nbformat.from_dict(notebook)  # type: ignore[no-any-return,no-untyped-call]


def _cell(
    role: Role, id_: str, source: str, part: str | None = None, code: bool = False
) -> NotebookNode:
    if len(id_) > _MAX_ID:
        id_ = f"{id_[: _MAX_ID - 9]}-{hashlib.sha256(id_.encode()).hexdigest()[:8]}"
    own = {"role": role} | ({"part": part} if part else {})
    kind: dict[str, object] = (
        {"cell_type": "markdown"}
        if role in _MARKDOWN_ROLES and not code
        else {"cell_type": "code", "execution_count": None, "outputs": []}
    )
    cell = {"id": id_, "metadata": {"autograder": own}, "source": source, **kind}
    return nbformat.from_dict(cell)  # type: ignore[no-any-return,no-untyped-call]


def label_for_nbgrader(cell: NotebookNode, name: str, **flags: Any) -> None:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata["nbgrader"] = {"grade_id": name, "schema_version": 3} | plain | flags


def cell_name(part: str) -> str:
    """Spell a part as a cell's id, in which neither Jupyter nor nbgrader allows a dot."""
    return part.replace(".", "-")


def _answer_and_check(exercise: Exercise, name: str, source: str) -> Iterator[NotebookNode]:
    """Make an answer's cell, unless it stays in a file, and a check for each part in it."""
    if source:
        yield _cell("answer", f"answer-{name}", source, name)
    for part, points in exercise.points.items():
        if owner(part) == name:
            check = _cell("check", f"check-{cell_name(part)}", f'check("{part}")', part)
            # nbgrader's Validate looks only at graded cells, and passes a notebook that has none.
            label_for_nbgrader(check, cell_name(part), grade=True, locked=True, points=points)
            yield check


def _function_cells(number: int, exercise: Exercise) -> Iterator[NotebookNode]:
    """Put each function after the last section whose heading names it, or else after them all."""
    title = f"## {number}. {exercise.spec.title}\n\n*{parts.worth(exercise)}*"
    sections = [
        f"{title}\n\n{parts.rules_text(exercise)}".strip(),
        *parts.statement_sections(exercise),
    ]
    pieces = parts.starter_pieces(exercise)
    shown = 0
    for at, (function, source) in enumerate(pieces):
        following = next((piece.function for piece in pieces[at:] if piece.function), "")
        about = [n for n, text in enumerate(sections, 1) if parts.is_about(text, following)]
        if (needed := max(about) if about and following else len(sections)) > shown:
            text = "\n\n".join(sections[shown:needed])
            yield _cell("statement", f"statement-{exercise.id}-{at}", text)
            shown = needed
        if function:
            yield from _answer_and_check(exercise, function, source)
        else:
            yield _cell(
                "given", f"given-{exercise.id}-{at}", _AUTORELOAD * exercise.is_package + source
            )
    if sections[shown:]:
        yield _cell("statement", f"statement-{exercise.id}-end", "\n\n".join(sections[shown:]))


def _closing_cells(exercise: Exercise) -> Iterator[NotebookNode]:
    """Make the cells of the experiment, the quiz and the written question."""
    if exercise.experiment:
        definitions, work = parts.split_experiment(exercise)
        source = f'{definitions}\n\n\nwith check.experiment("{exercise.id}"):\n'
        source = (source + parts.indented(work)).lstrip("\n")
        text = (
            "Run the next cell when your functions pass. It earns no marks, so feel free to play."
        )
        last_section = "".join(parts.statement_sections(exercise)[-1:])
        if not re.match(r"###.*experiment", last_section, re.IGNORECASE):
            text = f"### Experiment\n\n{text}"
        yield _cell("statement", f"statement-{exercise.id}-experiment", text)
        yield _cell("experiment", f"experiment-{exercise.id}", source)
    for name, question in exercise.spec.quiz.items():
        yield _cell("quiz", f"quiz-{name}", parts.quiz_text(name, question), name)
        yield from _answer_and_check(exercise, name, parts.quiz_starter(name, question))
    for item, written in exercise.written.items():
        prompt = f"{written.prompt.strip()} ({parts.points(written.points)})"
        text = f"{question_heading(written)}\n\n{prompt}\n\n{INSTRUCTIONS[written.answer]}"
        yield _cell("question", f"question-{written.name}", text)
        code = written.answer != "text"
        yield _cell("written", item, "# " * code + PLACEHOLDER, item, code)
