"""Finds the answer to a written question: all text at the question that the handout did not write.

In a notebook, a cell that starts with `question_heading` is followed by a cell whose id is
the question's item. In a .py file, a comment is followed by a string that is assigned to
that name. Both start out as `PLACEHOLDER`, but students also write above, below and in the
question.
"""

import functools
import re
from collections.abc import Mapping
from typing import NamedTuple

from autograder.course.model import PICTURE_ENDINGS, Assignment, WrittenQuestion
from autograder.course.result import WrittenAnswer
from autograder.course.schema import AnswerKind
from autograder.submission import limits
from autograder.submission.documents import Cell, Document, clean_text
from autograder.submission.modules import Module
from autograder.submission.pictures import shown
from autograder.submission.statements import statements_of
from autograder.submission.syntax import file_written_by, without_cell_magic, writes_data

PLACEHOLDER = "YOUR ANSWER HERE"
INSTRUCTIONS: dict[AnswerKind, str] = {
    "text": "*Double-click the next cell to write your answer.*",
    "code": "*Write your code in the next cell. A person will read it.*",
    "picture": "*Draw your picture in the next cell, and save the notebook with it showing.*",
}
SAVE_PICTURE = "Save your picture as {}.png beside this file."

_DEFINITIONS = ("def", "class", "broken")
# nbgrader puts the second in a cell of code.
_UNTOUCHED = re.compile(rf"(# )?{PLACEHOLDER}|# YOUR CODE HERE\s+raise NotImplementedError\(\)")
_POINTS = r"\([\d.]+ points?\)"
_EXPORT_MARKS = re.compile(r"In ?\[[ \d*]*\]:|%%( .*)?|<\w+cell>|[-=]{3}.*")
# These ids and names belong to another question or section of the handout.
_OTHER_PLACE = re.compile(r"_written$|^(statement|question|quiz)-|^hand-in$")


class _Passage(NamedTuple):
    text: str | None  # None for code that belongs to an exercise
    names: tuple[str, ...] = ()  # its cell's ids, or the variable that it is assigned to
    definition: str = ""  # the source of a function or class, which may answer a question for code
    defines: frozenset[str] = frozenset()  # by itself or, if it is text, by the code in its cell
    is_prose: bool = False  # it is no comment in a notebook's code. A script does not tell


def question_heading(question: WrittenQuestion) -> str:
    return f"### Written question: {question.title}"


def with_code_answers(document: Document, assignment: Assignment) -> Document:
    """Count the cells that were added below a question for code as that question's own."""
    asked = {item for item, question in assignment.written.items() if question.answer == "code"}
    cells = (c._replace(ids=(c.below,)) if c.below in asked else c for c in document.cells)
    return document._replace(cells=tuple(cells)) if asked else document


def written_answer(
    module: Module | None,
    question: WrittenQuestion,
    assignment: Assignment,
    files: Mapping[str, bytes],
) -> WrittenAnswer:
    """Read one file's answer. Its picture may also be among the `files` that were collected."""
    cells = module.cells if module else ()
    own = (cell for cell in cells if question.item in (*cell.ids, cell.below))
    found = [picture for cell in own for picture in cell.pictures]
    found += filter(None, (files.get(question.name + ending) for ending in PICTURE_ENDINGS))
    lines, pictures = shown(found)
    text = "\n".join([_text(module, question, assignment) if module else "", *lines]).strip()
    return WrittenAnswer(
        max_score=question.points, text=text, kind=question.answer, pictures=pictures
    )


def _text(module: Module, asked: WrittenQuestion, assignment: Assignment) -> str:
    name = asked.item
    question, given, reworded = _question(question_heading(asked), asked.prompt)
    following = _following(tuple(item.spec.title for item in assignment.exercises))
    texts: list[str] = []
    inside = False
    has_code = False  # whether the student's own definition has come in mid-answer
    passages = _passages(module.cells)
    parts = {name for exercise in assignment.exercises for name in exercise.owners}
    for at, (text, names, definition, defines, is_prose) in enumerate(passages):
        if inside and definition and asked.answer == "code":
            text = definition
        elif text is None and defines and parts.isdisjoint(defines):
            has_code = inside
            continue
        elif text is not None and not (names or parts.isdisjoint(defines)):
            continue  # such a comment is about the marked code beside it
        if f"question-{asked.name}" in names and "Written quest" not in (text or ""):
            names = (name,)  # the answer was typed over the question
        if not (inside or name in names or "Written quest" in (text or "")):
            continue
        if text is None or (name not in names and any(map(_OTHER_PLACE.search, names))):
            inside = False
        if text is None:
            continue
        begins = question.search(text)
        if (
            begins
            and name not in names
            and _is_anothers(text[begins.end() :], passages[at + 1 : at + 20], name)
        ):
            begins, inside = None, False
        if begins:
            text = text if name in names else text[begins.start() :]
        if name in names or begins:
            inside, has_code = True, False
        if inside:
            text = given.sub("", reworded.sub("", text))
            if name not in names and (ends := following.search(text)):
                text, inside = text[: ends.start()], False
            if has_code and not is_prose:
                continue  # such a comment is about that code
            if (text := _UNTOUCHED.sub("", text).strip()).strip("*_ \n") and text not in texts:
                texts.append(text)
    answer = clean_text("\n\n".join(texts))
    if len(answer) > limits.WRITTEN_CHARACTERS:
        return f"{answer[: limits.WRITTEN_CHARACTERS]}\n[cut here: the answer is longer]"
    return answer


def _is_anothers(rest: str, following: list[_Passage], name: str) -> bool:
    """Say whether a prompt leads to another question's variable: two may begin alike."""
    for text, names, *_ in (_Passage(rest), *following):
        if own := [other for other in names if other.endswith("_written")]:
            return name not in own
        if text is None or "Written quest" in text:
            break
    return False


@functools.lru_cache(maxsize=64)
def _question(heading: str, prompt: str) -> tuple[re.Pattern[str], ...]:
    """Make patterns for where the question starts, and for all that the handout says there.

    The third is for a question whose prompt has been reworded since it was handed out.
    """
    words = r"\s+".join(map(re.escape, prompt.split()))
    # The .py file wraps its lines, also after a hyphen.
    in_file = rf"Written question {_POINTS}\.\s+" + words.replace(r"\-", r"\-\s*")
    start = rf"^[ \t]*{re.escape(heading)}[ \t]*$|{in_file}"
    instructions = [*map(re.escape, INSTRUCTIONS.values()), SAVE_PICTURE.format(r"\w+")]
    given = rf"{start}|{words}\s*{_POINTS}|{'|'.join(instructions)}"
    reworded = (
        rf"^{re.escape(heading)}[ \t]*$(?![\s\S]{{0,9999}}?{words})[\s\S]{{0,9999}}?{_POINTS}"
    )
    return tuple(re.compile(pattern, re.M) for pattern in (start, given, reworded))


@functools.lru_cache(maxsize=8)
def _following(titles: tuple[str, ...]) -> re.Pattern[str]:
    """Make a pattern for each thing that the handout can have next after a written question."""
    exercises = "|".join(map(re.escape, titles))
    return re.compile(
        rf"^(## \d+\. ({exercises})|## Hand in$|### Written question: |### Question: `\w+`$"
        rf"|({exercises})\. [\d.]+ p|(Written q|Q)uestion {_POINTS}\."
        rf"|The experiment\. It earns no marks)",
        re.M,
    )


@functools.lru_cache(maxsize=4)
def _passages(cells: tuple[Cell, ...]) -> list[_Passage]:
    """List a file's passages, or none if it has no written question."""
    found: list[_Passage] = []
    if any("_written" in " ".join((*c.ids, c.text)) or "Written quest" in c.text for c in cells):
        for cell in cells:
            if cell.kind != "code" or any(id_.endswith("_written") for id_ in cell.ids):
                found.append(_Passage(cell.text, cell.ids, is_prose=True))
            elif writes_data(cell.text):
                is_text = file_written_by(cell.text)[0].endswith((".txt", ".md"))
                found += [_Passage(without_cell_magic(cell.text))] * is_text
            elif len(cell.text) <= limits.CELL_CHARACTERS:
                found += _passages_in_code(cell)
    return found


@functools.lru_cache(maxsize=256)
def _passages_in_code(cell: Cell) -> list[_Passage]:
    """List the comments and strings that stand between the statements of a cell or a file.

    Code that only imports, computes or checks, as for a plot, may stand in the middle of an answer.
    """
    lines, done, found = cell.text.split("\n"), 0, []
    for statement in statements_of(cell.text, cell.line):
        start = statement.line - cell.line
        if start >= done:
            found += _comments(lines[done:start])
            source = statement.source
            if statement.fault and '"""' not in source:  # it has taken in the comments below it
                source = source.partition("\n#")[0].rstrip()
            done = start + source.count("\n") + 1
            names = tuple(name for name in statement.names.binds if name.endswith("_written"))
            if statement.kind == "broken" and (names or not statement.names.binds):
                found.append(_Passage(source.replace('"""', ""), names))
            elif statement.text is not None and (names or not statement.aside):
                beside = lines[done - 1].partition(source.rpartition("\n")[2])[2].lstrip()
                found.append(_Passage(statement.text, names))
                found += [passage._replace(names=names) for passage in _comments([beside])]
            elif statement.aside:
                found.append(_Passage(None))
            elif statement.kind in _DEFINITIONS:
                definition = source * (statement.kind != "broken")
                found.append(_Passage(None, (), definition, frozenset(statement.names.binds)))
    found += _comments(lines[done:])
    if not cell.number:
        return [passage._replace(is_prose=True) for passage in found]
    defined = frozenset().union(*(passage.defines for passage in found))
    return [item if item.text is None else item._replace(defines=defined) for item in found]


def _comments(lines: list[str]) -> list[_Passage]:
    texts = (line[1:].removeprefix(" ") for line in lines if line.startswith("#"))
    text = "\n".join(line for line in texts if not _EXPORT_MARKS.fullmatch(line.strip()))
    return [_Passage(text)] if text.strip() else []
