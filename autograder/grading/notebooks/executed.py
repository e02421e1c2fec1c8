"""One notebook after it has run: each cell with what it did."""

import base64
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from autograder.course.notebooks.exercise import NotebookExercise
from autograder.course.notebooks.source import SourceCell
from autograder.course.result import WrittenAnswer
from autograder.grading.made_from import digest_of
from autograder.grading.notebooks.hidden_values import HiddenValues
from autograder.grading.notebooks.repair import Placed
from autograder.grading.notebooks.session import Outcome, Session
from autograder.submission import limits
from autograder.submission.pictures import kind_of, pictures_in, shown
from autograder.worker.notebooks.messages import Output, RunCell

_TELLING_LENGTH = 12
_USES_HIDDEN_VALUE = (
    "[This cell uses a value that a hidden test has set, or may do so. So only the markers' copy "
    "of the executed notebook has its output.]"
)


@dataclass(frozen=True)
class Executed:
    exercise: NotebookExercise
    file: str  # the student's
    cells: Sequence[Placed]
    outcomes: dict[int, Outcome]  # of the code cells, by their numbers from 1

    @classmethod
    def blank(cls, exercise: NotebookExercise, cells: Sequence[SourceCell]) -> Self:
        """Stand for a notebook that was not handed in, or could not be run."""
        return cls(exercise, "", [Placed(c.kind, c.unanswered, c) for c in cells], {})

    def numbered(self, *roles: str) -> Iterator[tuple[int, Placed]]:
        return ((n, cell) for n, cell in enumerate(self.cells, 1) if cell.role in roles)

    def item(self, cell: Placed) -> str:
        return self.exercise.items.get(cell.source.grade_id, "") if cell.source else ""

    def hidden_lines(self, number: int) -> set[int]:
        cell = self.cells[number - 1]
        return set() if cell.is_own else self.exercise.source.hidden_lines(cell.text)

    @cached_property
    def _hidden_texts(self) -> set[str]:
        """The hidden lines that are long enough to be known again, and that stand nowhere else."""
        hidden, visible = set[str](), list[str]()
        for number, cell in enumerate(self.cells, 1):
            own = self.hidden_lines(number)
            for at, line in enumerate(map(str.strip, cell.text.split("\n")), 1):
                (hidden.add if at in own else visible.append)(line)
        given = "\n".join(visible)
        return {line for line in hidden if len(line) >= _TELLING_LENGTH and line not in given}

    @cached_property
    def _using_hidden_values(self) -> set[int]:
        """The student's cells that may read a name to which a hidden test has given its value."""
        values, found = HiddenValues(), set[int]()
        for number in self.outcomes if any(map(self.hidden_lines, self.outcomes)) else ():
            cell, outcome = self.cells[number - 1], self.outcomes[number]
            if len(cell.text) > limits.CELL_CHARACTERS:
                continue
            stopped = bool(outcome.lost or outcome.ran.raised)
            if values.follow(cell.text, self.hidden_lines(number), stopped) and cell.is_own:
                found.add(number)
        return found

    def _quotes_hidden_code(self, text: str) -> bool:
        """Whether an output holds a hidden line, as that of `%history` would."""
        return any(line in text for line in self._hidden_texts)

    def line_in_text(self, number: int, line: int) -> int:
        """Turn a traceback's line into the cell's. IPython drops a cell's leading blank lines."""
        text = self.cells[number - 1].text
        return line + text[: len(text) - len(text.lstrip())].count("\n")

    def frames(self, number: int) -> list[tuple[int, int]]:
        """List the cells and lines that a cell's error passed through, as far as they exist."""
        raised = self.outcomes[number].ran.raised
        known = (frame for frame in (raised.frames if raised else ()) if frame[0] in self.outcomes)
        return [(at, self.line_in_text(at, line)) for at, line in known]

    def met_hidden_code(self, number: int) -> bool:
        """Whether a cell's error may have come in hidden lines, or after they had run."""
        frames, own = self.frames(number), self.hidden_lines(number)
        is_magic = self.cells[number - 1].text.lstrip().startswith("%%")  # its lines are not told
        if own and (is_magic or not frames or frames[0][0] != number or frames[0][1] >= min(own)):
            return True
        if number in self._using_hidden_values:
            return True
        raised = self.outcomes[number].ran.raised
        if raised and self._quotes_hidden_code(f"{raised.type_name} {raised.text}"):
            return True
        return any(line in self.hidden_lines(at) for at, line in frames)

    def outputs(self, number: int, for_student: bool) -> list[Output]:
        """Give a cell's outputs. A student gets none that a hidden test may have had a part in."""
        if number not in self.outcomes:
            return []
        outcome = self.outcomes[number]
        if for_student and outcome.ran.outputs and number in self._using_hidden_values:
            return [Output(kind="stdout", text=_USES_HIDDEN_VALUE)]
        if for_student and (self.hidden_lines(number) or self.met_hidden_code(number)):
            return []
        if for_student and any(self._quotes_hidden_code(o.text) for o in outcome.ran.outputs):
            return []
        stop = (
            [Output(kind="error", text=f"The code {outcome.lost.reason}.")] if outcome.lost else []
        )
        return outcome.ran.outputs + stop

    def written(self) -> dict[str, WrittenAnswer]:
        answers = {}
        for number, cell in self.numbered("written", "task"):
            question = self.exercise.written[self.item(cell)]
            numbers = self._answering(number)
            outputs = [item for at in numbers for item in self.outputs(at, for_student=True)]
            pasted = [picture for at in numbers for picture in self.cells[at - 1].pictures]
            lines, addresses = shown([*pasted, *filter(None, map(picture_of, outputs))])
            typed = (_without_pasted(self.cells[at - 1]).strip() for at in numbers)
            # A drawn picture is not named in the text, or a regrade could make a mark stale.
            text = "\n\n".join(filter(None, [*typed, *shown(pasted)[0]]))
            unshown = [f"[Only {len(addresses)} pictures are shown.]"] * (
                len(lines) > len(addresses)
            )
            printed = (o.text.rstrip("\n") for o in outputs if not o.picture)
            before = [
                c for c in self.cells[: max(numbers, default=0)] if outputs and c.text.strip()
            ]
            code = [
                cell.text for cell in before if cell.is_own and cell.number and cell.kind == "code"
            ]
            answers[question.item] = WrittenAnswer(
                max_score=question.points,
                text=text[: limits.WRITTEN_CHARACTERS],
                kind=question.answer,
                pictures=addresses,
                output="\n".join([*unshown, *printed])[: limits.WRITTEN_CHARACTERS],
                earlier_code=digest_of(*code)[:12] if code else "",
            )
        return answers

    def _answering(self, number: int) -> list[int]:
        """Find the cells that answer a question: those in its place, and spare copies of its cell.

        A copy is not spare where it stands in an earlier question's place, or in a blank one's.
        """
        own = self.cells[number - 1]
        others = (pair for pair in self.numbered("added") if pair[1].copy_of is own.source)
        copies = {at for at, cell in others if cell.is_changed and cell.text != own.text}
        for other, cell in self.numbered("written") if copies else ():
            if other < number or not cell.is_changed:
                copies -= self._in_place(other)
        return sorted(copies | self._in_place(number))

    def _in_place(self, number: int) -> set[int]:
        """Find the cells in a question's place, among those that the student has written in.

        They are its own cell and those added below it or, failing that, above it. A task has all
        up to the next task or, if there are none, all in the notebook.
        """
        is_task, found = self.cells[number - 1].role == "task", {number}
        for at, cell in enumerate(self.cells[number:], number + 1):
            if cell.role == "task" or not (is_task or cell.role == "added"):
                break
            found.add(at)
        changed = {at for at, cell in enumerate(self.cells, 1) if cell.is_changed}
        return found & changed or (changed if is_task else changed & self._added_above(number))

    def _added_above(self, number: int) -> set[int]:
        """Find the cells of an answer's type that were added between it and its question."""
        first = number
        while first > 1 and self.cells[first - 2].role == "added":
            first -= 1
        is_text = first > 1 and self.cells[first - 2].role in ("plain", "locked")
        kind = self.cells[number - 1].kind
        return {at for at in range(first, number) if is_text and self.cells[at - 1].kind == kind}

    def as_file(self) -> bytes:
        """Write it as a notebook for markers. Each cell also says what its student may see."""
        cells = [self._cell(number, cell) for number, cell in enumerate(self.cells, 1)]
        metadata = {
            "kernelspec": self.exercise.notebook.kernel,
            "language_info": {"name": "python"},
            "handed_in_as": self.file,
        }
        notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
        return json.dumps(notebook).encode()

    def _cell(self, number: int, cell: Placed) -> dict[str, Any]:
        source = cell.source
        own = {
            "changed": cell.is_changed,
            "withhold_output": self.outputs(number, True) != self.outputs(number, False),
            "released": source.released if source and source.is_fixed else None,
        }
        metadata = {"autograder": own} | (
            {"nbgrader": source.labels} if source and source.labels else {}
        )
        saved = {"id": f"cell-{number}", "cell_type": cell.kind, "metadata": metadata}
        if cell.kind == "code":
            outputs = [_saved(item) for item in self.outputs(number, for_student=False)]
            count = number if number in self.outcomes else None  # as a traceback names the cell
            return saved | {"source": cell.text, "execution_count": count, "outputs": outputs}
        attachments = source.attachments if source and not cell.is_changed else {}
        for at, data in enumerate(cell.pictures if cell.is_changed else ()):
            attachments[f"picture-{at}"] = _bundle(data)
        return saved | {"source": _without_pasted(cell), "attachments": attachments}


def execute(
    session: Session, exercise: NotebookExercise, file: str, cells: Sequence[Placed]
) -> Executed:
    session.next_notebook()
    outcomes = {}
    for number, cell in enumerate(cells, 1):
        if cell.kind == "code" and (cell.text.strip() or cell.role == "test"):
            is_test = cell.role == "test"
            request = RunCell(number=number, text=cell.text, own=cell.is_own, is_test=is_test)
            outcomes[number] = session.run(request)
    return Executed(exercise, file, cells, outcomes)


def _without_pasted(cell: Placed) -> str:
    return pictures_in({}, cell.text)[0] if cell.pictures and cell.is_changed else cell.text


def picture_of(output: Output) -> bytes:
    try:
        return base64.b64decode(output.picture)
    except ValueError:
        return b""


def _bundle(picture: bytes) -> dict[str, str]:
    """Encode a picture anew, so that a worker's text never stands where a page expects base64."""
    return {kind: base64.b64encode(picture).decode()} if (kind := kind_of(picture)) else {}


def _saved(output: Output) -> dict[str, Any]:
    if output.kind in ("stdout", "stderr"):
        return {"output_type": "stream", "name": output.kind, "text": output.text}
    if output.kind == "error":
        name, _, value = output.text.rpartition("\n")[2].partition(": ")
        return {"output_type": "error", "ename": name, "evalue": value, "traceback": [output.text]}
    data = {"text/plain": output.text} | _bundle(picture_of(output))
    shown = {"output_type": "display_data", "data": data, "metadata": {}}
    is_result = {"output_type": "execute_result", "execution_count": None}
    return shown | is_result if output.kind == "result" else shown
