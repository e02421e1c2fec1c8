"""Builds the notebook in `autograded/`, from which nbgrader draws the formgrader and the feedback.

It is built anew from the released notebook and the result. Of a student's files only text is
taken: no output, metadata, attachment or markup.
"""

import functools
import html
import re
from collections import defaultdict
from typing import Any

from nbformat import NotebookNode
from nbgrader import utils

from autograder.authoring.handout_page import markdown_with_mathml
from autograder.course.errors import UserError
from autograder.course.result import ExerciseResult, PartResult, Result, WrittenAnswer
from autograder.course.schema import AnswerKind
from autograder.course.source import owner
from autograder.feedback.reports.feedback import part_html
from autograder.feedback.reports.text import one_line, printable
from autograder.grading.job import WITHHELD
from autograder.grading.made_from import digest_of
from autograder.platforms.nbgrader.gradebook import AutomaticScores
from autograder.platforms.nbgrader.headings import (
    exercise_heading_html,
    result_heading_html,
    without_marks,
)
from autograder.platforms.nbgrader.source import name_of, role_of
from autograder.submission.documents import Cell, read_documents
from autograder.submission.work import Files
from autograder.submission.written import INSTRUCTIONS

# These limit what is shown beside the answers. Highlighting more would stall the formgrader.
SHOWN_CHARACTERS = 200_000
SHOWN_CELLS = 300
ANSWER_CHARACTERS = 20_000

_TEX_WITH_EFFECTS = re.compile(r"\\(href|require|style|class|cssId|unicode|let|g?def|(re)?new)")

Json = dict[str, Any]


class Template:
    """The released notebook, prepared once for the whole class."""

    def __init__(self, released: NotebookNode) -> None:
        self._cells = released.cells
        self._by_text: dict[str, list[int]] = {}  # every written answer starts with the same text
        for at, cell in enumerate(released.cells):
            self._by_text.setdefault(cell.source.strip(), []).append(at)
        self._by_id = {cell.get("id"): at for at, cell in enumerate(released.cells)}
        self.digest = digest_of(*(ascii((c.source, c.metadata)) for c in released.cells))

    def fill(self, result: Result, files: Files) -> tuple[list[Json], AutomaticScores]:
        """Return one student's cells, and the scores that they stand for."""
        work = _StudentCells(files)
        exercises = {exercise.id: exercise for exercise in result.exercises}
        parts = {part.function: part for each in result.exercises for part in each.parts}
        # A class's cell is found through any of its methods that has been written.
        held = {
            owner(name): part
            for name, part in sorted(parts.items(), key=lambda item: bool(item[1].defined_at))
        }
        answers = {}
        for at, cell in enumerate(self._cells):
            if role_of(cell) == "answer":
                answers[at] = work.take_answer(held.get(_part(cell)), cell.id, at)
            elif role_of(cell) is None and utils.is_solution(cell):
                answers[at] = work.take_cell(name_of(cell), at)
        written = [a.text for each in result.exercises for a in each.written_answers.values()]
        added, elsewhere = work.rest(self._by_text, self._by_id, written)

        lost = [name for name, part in parts.items() if part.status != "passed"]
        cells, scores = [html_cell(result_heading_html(result, lost))], AutomaticScores()
        answer, begun = "", set()
        for at, cell in enumerate(self._cells):
            role, name = role_of(cell), name_of(cell)
            exercise = exercises.get(cell.metadata.get("autograder", {}).get("exercise"))
            if exercise and exercise.id not in begun:
                begun.add(exercise.id)
                cells.append(html_cell(without_marks(exercise_heading_html(exercise))))
            if role == "answer":
                answer = answers[at]
                absent = "# No answer was found." if _part(cell) in held else "# Withheld."
                cells.append(_like(cell, answer or absent))
            elif role == "check" and name:
                cells.append(_check_cell(cell, name, parts.get(_part(cell)), answer, scores))
            elif role == "written" and name and exercise:
                cells.append(_written_cell(cell, name, _written(exercise, name), scores))
                given = exercise.written_answers.get(name)
                cells += (
                    html_cell(f'<img src="{item}">') for item in (given.pictures if given else ())
                )
            elif at in answers and name:  # a question from the instructor's header or footer
                cells.append(_written_cell(cell, name, answers[at], scores))
            elif role in ("quiz", "question"):
                cells.append(html_cell(_question_html(cell.source)))
            elif utils.is_grade(cell) or utils.is_task(cell):
                cells.append(_like(cell, cell.source))
            cells += added.get(at, ())
        cells += elsewhere
        for number, shown in enumerate(cells):
            shown["id"] = f"cell-{number}"
        return cells, scores


@functools.cache
def _question_html(source: str) -> str:
    """Draw a question. Its mathematics is MathML, because JupyterLab's viewer runs no MathJax."""
    for instruction in INSTRUCTIONS.values():
        source = source.removesuffix(instruction)
    try:
        drawn: str = markdown_with_mathml().render(source)
    except UserError:
        return source  # TeX that only MathJax knows
    return '<div class="tex2jax_ignore">' + drawn.replace("\n", "&#10;") + "</div>"


def _check_cell(
    cell: NotebookNode, name: str, part: PartResult | None, answer: str, scores: AutomaticScores
) -> Json:
    """Give a check's cell the part's feedback as its output, and note its score in `scores`."""
    scores.scores[name] = float(part.score) if part else None
    scores.answer_hashes[name] = digest_of(answer)[:12]
    scores.code_hashes |= {name: part.code_hash} if part and part.code_hash else {}
    output: Json
    if part:
        # nbgrader's own reading of a test cell takes the score from the plain text.
        data = {"text/plain": repr(float(part.score)), "text/html": without_marks(part_html(part))}
        output = {"output_type": "execute_result", "execution_count": None, "metadata": {}}
        output |= {"data": data}
    else:
        output = {"output_type": "error", "ename": "Withheld", "evalue": WITHHELD}
        output |= {"traceback": [WITHHELD]}
    return _like(cell, cell.source) | {"outputs": [output]}


def _written_cell(cell: NotebookNode, name: str, text: str | None, scores: AutomaticScores) -> Json:
    """Show a written answer, and note it in `scores`. None is one that we failed to read."""
    blank = text is not None and text.strip() in ("", cell.source.strip())
    if blank:
        scores.unanswered.append(name)
    if utils.is_grade(cell):
        kind: AnswerKind = "code" if cell.cell_type == "code" else "text"
        answer = WrittenAnswer(max_score=0, text=text or "", kind=kind)
        scores.scores[name] = 0.0 if blank or not cell.metadata.nbgrader.points else None
        scores.answer_hashes[name] = digest_of(*answer.marked_for)[:12]
    text = WITHHELD if text is None else "No answer was found." if blank else text
    return _like(cell, text if cell.cell_type == "code" else as_text(text))


def _part(cell: NotebookNode) -> str:
    return str(cell.metadata.autograder.part)


def _written(exercise: ExerciseResult, item: str) -> str | None:
    answer = exercise.written_answers.get(item)
    return answer.text if answer else None if exercise.score is None else ""


class _StudentCells:
    """A student's cells. Each is shown once: as an answer, or among the rest."""

    def __init__(self, files: Files) -> None:
        self._documents = read_documents(files.contents)[0]  # the result's notes name the others
        self._cells = {(d.file, cell.number): cell for d in self._documents for cell in d.cells}
        self._by_id = {id_: key for key, cell in self._cells.items() for id_ in cell.ids if id_}
        self._shown_at: dict[tuple[str, int | None], int] = {}

    def take_answer(self, part: PartResult | None, cell_id: str, at: int) -> str:
        """Take the cell that was marked or, where that holds other answers too, the definition."""
        span = part and part.defined_at
        listing = part.code[0] if part and part.code else None
        place = span or listing
        if place is None or (key := (place.file, place.cell)) not in self._cells:
            return listing.source if listing else self.take_cell(cell_id, at)
        text = self._cells[key].text
        if place.cell and key not in self._shown_at and len(text) <= ANSWER_CHARACTERS:
            self._shown_at[key] = at
            return text
        if span:
            text = "\n".join(text.split("\n", span.last_line)[span.first_line - 1 : span.last_line])
        elif listing:
            text = listing.source
        where = one_line(place.file) + (f", cell {place.cell}" if place.cell else "")
        return f"# From {where}, line {place.first_line}\n{_cut(text, ANSWER_CHARACTERS)}"

    def take_cell(self, id_: str | None, at: int) -> str:
        if id_ not in self._by_id or (key := self._by_id[id_]) in self._shown_at:
            return ""
        self._shown_at[key] = at
        return _cut(self._cells[key].text, ANSWER_CHARACTERS)

    def rest(
        self, by_text: dict[str, list[int]], by_id: dict[str, int], written: list[str]
    ) -> tuple[dict[int, list[Json]], list[Json]]:
        """Return added and edited cells, by the released cell before them, and other files'."""
        added: dict[int, list[Json]] = defaultdict(list)
        elsewhere: list[Json] = []
        answered_in = [file for file, _ in self._shown_at] or [
            file for (file, _), cell in self._cells.items() if cell.text.strip() in by_text
        ]
        main = max(dict.fromkeys(answered_in), key=answered_in.count, default=None)
        characters, cells = SHOWN_CHARACTERS, SHOWN_CELLS
        for document in sorted(self._documents, key=lambda each: each.file != main):
            after, titled = 0, document.file == main
            for cell in document.cells:
                text, key = cell.text.strip(), (document.file, cell.number)
                same_text = sorted(by_text.get(text, ()), key=after.__gt__)  # later cells first
                places = (self._shown_at.get(key), *map(by_id.get, cell.ids), *same_text)
                after = next((at for at in places if at is not None), after)
                if not text or key in self._shown_at or text in by_text:
                    continue
                if cell.kind != "code" and any(text in answer for answer in written):
                    continue
                if characters <= 0 or cells <= 0:
                    return added, [*elsewhere, html_cell("<p><i>The rest is not shown.</i></p>")]
                if not titled:
                    name, titled = _escaped(one_line(document.file)), True
                    title = f'<h3 class="tex2jax_ignore">Also handed in: {name}</h3>'
                    elsewhere.append(html_cell(title))
                shown = _plain_cell(cell, _cut(text, characters))
                (added[after] if document.file == main else elsewhere).append(shown)
                characters, cells = characters - len(text), cells - 1
        return added, elsewhere


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}\n# [cut here]"


def _escaped(text: str) -> str:
    """Escape text as HTML on one line, so that Markdown leaves the element around it alone."""
    return html.escape(printable(text)).replace("\n", "&#10;")


def as_text(text: str) -> str:
    """Make Markdown that shows `text` as typed. Only its mathematics is drawn."""
    inert = ' class="tex2jax_ignore"' if _TEX_WITH_EFFECTS.search(text) else ""
    return f'<div{inert} style="white-space: pre-wrap">{_escaped(text)}</div>'


def _cell(kind: str, source: str, metadata: Json) -> Json:
    cell = {"cell_type": kind, "metadata": metadata, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def _like(cell: NotebookNode, source: str) -> Json:
    own = cell.metadata.get("nbgrader")
    return _cell(cell.cell_type, source, {"nbgrader": own} if own else {})


def _plain_cell(cell: Cell, text: str) -> Json:
    return _cell("code", text, {}) if cell.kind == "code" else _cell("markdown", as_text(text), {})


def html_cell(markup: str) -> Json:
    return _cell("markdown", markup, {})
