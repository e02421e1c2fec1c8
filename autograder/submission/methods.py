"""Turns the readings of each function and class into those of each part, methods included."""

import ast
from dataclasses import replace

from autograder.course.model import Exercise
from autograder.course.source import definitions_in, methods_used, owner
from autograder.submission.forms import is_stub
from autograder.submission.syntax import meaning, parse
from autograder.submission.work import ExerciseWork, Reading, Unusable
from autograder.worker.program import Statement, under_header


def by_part(exercise: Exercise, work: ExerciseWork) -> ExerciseWork:
    """Give each method its class's readings, unless it is still as the starter has it."""
    if all(owner(part) == part for part in exercise.spec.functions):
        return work
    readings, unusable = {}, {}
    for part in exercise.points:
        if owner(part) in work.unusable:
            unusable[part] = work.unusable[owner(part)]
            continue
        own = work.readings[owner(part)]
        statement = own[0].program.definition(part)
        method = definitions_of(statement).get(part) if part != owner(part) else None
        if isinstance(method, ast.FunctionDef) and _is_unwritten(exercise, part, method):
            place = statement.place(statement.line + method.lineno - 2)
            unusable[part] = Unusable(
                "missing", "not_begun", f"`{part}` is not written yet ({place})."
            )
        else:
            readings[part] = tuple(_with_methods(exercise, part, reading) for reading in own)
    notes = {part: work.notes[owner(part)] for part in readings if owner(part) in work.notes}
    return replace(work, readings=readings, unusable=unusable, notes=notes)


def definitions_of(statement: Statement) -> dict[str, ast.stmt]:
    """Find what a statement defines. Its lines count from 2: see `under_header`."""
    tree = parse(under_header(statement.source))
    if not isinstance(tree, ast.Module):
        return {}
    is_indented = statement.source[:1].isspace() and isinstance(tree.body[0], ast.If)
    return definitions_in(tree.body[0] if is_indented else tree)  # type: ignore[arg-type]


def _is_unwritten(exercise: Exercise, part: str, method: ast.FunctionDef) -> bool:
    given = exercise.definitions.get(part)
    try:
        return is_stub(method) or bool(
            given and meaning(ast.unparse(given)) == meaning(ast.unparse(method))
        )
    except RecursionError:
        return False


def _with_methods(exercise: Exercise, part: str, reading: Reading) -> Reading:
    siblings: set[str] = set()
    if part != owner(part):
        siblings = methods_used(definitions_of(reading.program.definition(part)), part)
    uses = (n for n in exercise.spec.functions if owner(n) in reading.uses or n in siblings)
    return replace(reading, uses=tuple(uses))
