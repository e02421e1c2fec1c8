"""Turns the readings of each function and class into those of each part, methods included."""

import ast
import re
from dataclasses import replace

from autograder.course.model import Exercise
from autograder.course.source import definitions_in, methods_used, owner
from autograder.submission.forms import is_stub
from autograder.submission.syntax import meaning, parse
from autograder.submission.work import ExerciseWork, Reading, Unusable
from autograder.worker.program import Program, Statement, under_header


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
        forms = [f for r in own for f in _methods(r.program, part).get(part, ())]
        if forms and all(_is_unwritten(exercise, part, node) for _, node in forms):
            statement, node = forms[0]
            place = statement.place(statement.line + node.lineno - 2)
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


def _methods(program: Program, part: str) -> dict[str, list[tuple[Statement, ast.stmt]]]:
    """Find all that may be a method of a method's class, by the name that it would have as a part.

    It may stand in the class or in a base, or be given to the class later: by a decorator, or by
    `Net.loss = loss`. A function that is assigned so counts with its assignment.
    """
    found: dict[str, list[tuple[Statement, ast.stmt]]] = {}
    top = owner(part)
    defined = [
        (s, *item) for s in program.statements * (part != top) for item in definitions_of(s).items()
    ]
    classes = [top]
    for name in classes:
        bases = (b for _, n, node in defined if n == name for b in getattr(node, "bases", ()))
        classes += {*map(ast.unparse, bases)} - {*classes}
    for statement, name, node in defined:
        holder, _, method = name.rpartition(".")
        if holder in classes or (not holder and getattr(node, "decorator_list", None)):
            found.setdefault(f"{top}.{method}", []).append((statement, node))
    for statement in program.statements * (part != top):
        for method, value in re.findall(rf"(?m)^\s*{top}\.(\w+) *= *(.*)", statement.source):
            given = [(s, node) for s, name, node in defined if name == value.strip()]
            found.setdefault(f"{top}.{method}", []).extend(given or [(statement, ast.Pass())])
    return found


def _is_unwritten(exercise: Exercise, part: str, method: ast.stmt) -> bool:
    given = exercise.definitions.get(part)
    if not isinstance(method, ast.FunctionDef):
        return False
    try:
        return is_stub(method) or bool(
            given and meaning(ast.unparse(given)) == meaning(ast.unparse(method))
        )
    except RecursionError:
        return False


def _with_methods(exercise: Exercise, part: str, reading: Reading) -> Reading:
    siblings: set[str] = set()
    if part != owner(part):
        methods = _methods(reading.program, part).items()
        joined = {name: ast.If(ast.Constant(1), [n for _, n in own], []) for name, own in methods}
        siblings = methods_used({**joined}, part)
    uses = (n for n in exercise.spec.functions if owner(n) in reading.uses or n in siblings)
    return replace(reading, uses=tuple(uses))
