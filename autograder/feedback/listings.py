"""Cuts out the pieces of a student's code that feedback shows."""

from autograder.course.model import Exercise
from autograder.course.result import Listing
from autograder.course.source import owner
from autograder.submission.definitions import method_at
from autograder.worker.program import Program, Statement

MAX_LINE_LENGTH = 300
_MAX_LINES = 80
_MAX_HELPERS = 3

Place = tuple[Statement, int]  # a statement, and a line by the file's own numbers


def is_students(exercise: Exercise, statement: Statement) -> bool:
    """Say whether a statement is the student's, and not provided, added or the starter's."""
    is_starters = statement.module.partition("/")[0].endswith("_starter")
    return bool(statement.file) and not (is_starters or statement.path in exercise.provided_modules)


def places_of(exercise: Exercise, program: Program, frames: list[tuple[int, int]]) -> list[Place]:
    """List the frames that point into the student's code."""
    return [
        (statement, statement.line + line - 1)
        for index, line in frames
        for statement in program.statements[index : index + 1]
        if 1 <= line <= statement.source.count("\n") + 1 and is_students(exercise, statement)
    ]


def listings(
    program: Program, part: str, places: list[Place], errors: bool = True
) -> list[Listing]:
    """List a part's definition, and then the other code that holds one of these places.

    With `errors`, the last place in each piece is marked as the line at fault.
    """
    whole, own = _definition(program, part)
    lines = range(own.line, own.line + own.source.count("\n") + 1)
    marked: dict[Statement, int | None] = {own: None}
    for statement, line in places:
        marked[own if statement == whole and line in lines else statement] = line
    return [listing(statement, line, errors) for statement, line in marked.items()]


def helpers_of(exercise: Exercise, program: Program, part: str) -> list[Place]:
    """List the student's own functions that a part calls, if they are few and carry no points."""
    own = program.definition(part)
    marked = {owner(name) for name, points in exercise.points.items() if points}
    helpers = [
        (statement, statement.line)
        for statement in program.statements
        if statement != own and statement.source.lstrip().startswith(("def ", "@"))
        if is_students(exercise, statement) and marked.isdisjoint(statement.defines)
        if any(name in own.source for name in statement.defines)
    ]
    return helpers if len(helpers) <= _MAX_HELPERS else []


def _definition(program: Program, part: str) -> tuple[Statement, Statement]:
    """Give the statement that defines a part, and the definition. A method's is cut out of it."""
    if (method := method_at(program, part)) is None:
        return program.definition(part), program.definition(part)
    whole, node = method
    lines = whole.text.split("\n")[node.lineno - 2 : (node.end_lineno or 0) - 1]
    line = whole.line + node.lineno - 2
    return whole, whole._replace(source="\n".join(lines), original="", line=line)


def listing(statement: Statement, line: int | None, is_error: bool = True) -> Listing:
    """Show a statement or, of a long one, the lines up to `line` and a few more."""
    lines = statement.text.rstrip().split("\n")
    start = max(0, (line or 0) - statement.line - _MAX_LINES + 10)
    return Listing(
        file=statement.file,
        cell=statement.cell,
        first_line=statement.line + start,
        source="\n".join(text[:MAX_LINE_LENGTH] for text in lines[start : start + _MAX_LINES]),
        error_line=line if is_error else None,
    )
