"""Cuts an exercise's text and code into the pieces that the notebook and the files arrange."""

import ast
import re
from typing import NamedTuple
from zoneinfo import ZoneInfo

from markdown_it import MarkdownIt

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Course, Exercise, parse_source
from autograder.course.schema import QuizSpec


class Piece(NamedTuple):
    function: str | None  # None for imports and whatever else the starter gives
    source: str


def starter_pieces(exercise: Exercise) -> list[Piece]:
    """Cut the starter into the functions to write, and the given code between them."""
    path = exercise.public_dir / "starter.py"
    lines = exercise.starter.split("\n")
    pieces: list[Piece] = []
    taken = previous_end = 0
    for node in parse_source(path).body:
        end = node.end_lineno or node.lineno
        is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
        if is_definition and (name := getattr(node, "name", "")) in exercise.spec.functions:
            # Comments and decorators above a definition stay with it.
            pieces.append(Piece(None, "\n".join(lines[taken:previous_end])))
            pieces.append(Piece(name, "\n".join(lines[previous_end:end])))
            taken = end
        previous_end = end
    pieces.append(Piece(None, "\n".join(lines[taken:])))
    for name in sorted(exercise.spec.functions.keys() - {piece.function for piece in pieces}):
        raise UserError(f"{path} does not define `{name}`. Add it at the top level.")
    return [Piece(name, source.strip("\n")) for name, source in pieces if source.strip()]


def statement_sections(exercise: Exercise) -> list[str]:
    """Cut the statement before each of its main headings."""
    lines = exercise.statement.split("\n")
    starts = [
        token.map[0]
        for token in MarkdownIt().parse(exercise.statement)
        if token.type == "heading_open" and token.markup == "###" and token.map and not token.level
    ]
    bounds = zip([0, *starts], [*starts, len(lines)], strict=True)
    return [text for start, end in bounds if (text := "\n".join(lines[start:end]).strip())]


def is_about(section: str, function: str) -> bool:
    return re.match(rf"### .*`{function}\b", section) is not None


def split_experiment(exercise: Exercise) -> tuple[str, str]:
    """Split the experiment into its opening imports and definitions, and the rest."""
    lines = (exercise.experiment or "").split("\n")
    end = 0
    for node in parse_source(exercise.public_dir / "experiment.py").body:
        if not isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
            return "\n".join(lines[:end]).strip("\n"), "\n".join(lines[end:]).strip("\n")
        end = node.end_lineno or node.lineno
    return "\n".join(lines).strip("\n"), "pass"


def indented(source: str) -> str:
    """Indent code by one level. A string of several lines is left alone, unless a docstring."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    inside_text = {
        number
        for node in nodes
        if isinstance(node, ast.Constant | ast.JoinedStr) and id(node) not in docstrings
        if re.match(r"\w*('''|\"\"\")", ast.get_source_segment(source, node) or "")
        for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }
    return "\n".join(
        f"    {line}" if line and number not in inside_text else line
        for number, line in enumerate(source.split("\n"), 1)
    )


def points(count: float) -> str:
    return f"{count:g} point{'' if count == 1 else 's'}"


def worth(exercise: Exercise) -> str:
    """Say what an exercise is worth, and which library it uses."""
    written = [question.points for question in exercise.written.values()]
    extra = f", and {sum(written):g} for the written question{'s' * (len(written) > 1)}" * bool(
        written
    )
    library = "torch" if exercise.spec.library == "torch" else "numpy, and may not import torch"
    return f"{points(exercise.max_score)}{extra}. Uses {library}."


def subtitle(course: Course, assignment: Assignment) -> str:
    text = f"{course.spec.title}, assignment `{assignment.id}`."
    if due := assignment.spec.due:
        local = due.astimezone(ZoneInfo(course.spec.timezone)) if due.tzinfo else due
        text += f" Due {local:%Y-%m-%d %H:%M} ({course.spec.timezone})."
    return text


def quiz_text(name: str, question: QuizSpec) -> str:
    choices = [f"- **({letter})** {text.strip()}" for letter, text in question.choices.items()]
    heading = f"### Question: `{name}`"
    prompt = f"{question.prompt.strip()} ({points(question.points)})"
    return "\n\n".join(filter(None, [heading, prompt, "\n".join(choices)]))


def quiz_starter(name: str, question: QuizSpec) -> str:
    letters = ", ".join(f'"{letter}"' for letter in question.choices)
    return f"{name} = None  # replace None with {f'one of {letters}' if letters else 'a number'}"
