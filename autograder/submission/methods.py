"""Turns the readings of each function and class into those of each part, methods included."""

import ast
import contextlib
from collections.abc import Iterator
from dataclasses import replace

from autograder.course.model import Exercise
from autograder.course.source import definitions_in, methods_used, owner
from autograder.submission.forms import is_stub
from autograder.submission.names import Names, names_in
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
    return definitions_in(ast.Module(_nodes(statement), []))


def names_of(statement: Statement) -> Names:
    """Find the names that a statement reads. `from module import name` counts as reading one."""
    match _nodes(statement):
        case [ast.ImportFrom(names=aliases)]:
            return Names(reads={alias.name for alias in aliases})
        case [node]:
            with contextlib.suppress(SyntaxError):
                return names_in(node, statement.source)
    return Names()


def _nodes(statement: Statement) -> list[ast.stmt]:
    tree = parse(under_header(statement.source))
    body = tree.body if isinstance(tree, ast.Module) else []
    is_indented = statement.source[:1].isspace() and body and isinstance(body[0], ast.If)
    return body[0].body if is_indented else body  # type: ignore[attr-defined]


def method_at(program: Program, part: str) -> tuple[Statement, ast.FunctionDef] | None:
    """Find the last `def` of a method that is a part, wherever it stands."""
    forms = [
        (s, n) for s, n in _methods(program, part).get(part, ()) if isinstance(n, ast.FunctionDef)
    ]
    return max(
        forms,
        key=lambda form: (not is_stub(form[1]), program.statements.index(form[0])),
        default=None,
    )


def _methods(program: Program, part: str) -> dict[str, list[tuple[Statement, ast.stmt]]]:
    """Find all that may be a method of a method's class, by the name that it would have as a part.

    It may stand in the class or in a base, or be given to the class later: by a decorator, or by
    an assignment. A function that is assigned so counts with its assignment.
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
        if holder in classes or (not holder and _is_added_to(top, node)):
            found.setdefault(f"{top}.{method}", []).append((statement, node))
    for statement in program.statements * (part != top):
        for method, value in _assigned(statement, classes):
            names = (value, *(f"{holder}.{value}" for holder in classes))
            given = [(s, node) for s, name, node in defined if name in names]
            found.setdefault(f"{top}.{method}", []).extend(given or [(statement, ast.Pass())])
    return found


def _assigned(statement: Statement, classes: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each name that a statement assigns in one of these classes, and the value's text."""
    for node in (node for top in _nodes(statement) for node in ast.walk(top)):
        match node:
            case ast.ClassDef(name, body=body) if name in classes:
                for inner in (inner for inner in body if isinstance(inner, ast.Assign)):
                    yield from ((ast.unparse(t), _name(inner.value)) for t in inner.targets)
            case ast.Assign([ast.Attribute(ast.Name(name), method)], value) if name in classes:
                yield method, _name(value)
            case ast.Call(ast.Name("setattr"), [ast.Name(name), ast.Constant(str(method)), value]):
                yield from [(method, _name(value))] * (name in classes)


def _name(value: ast.expr) -> str:
    return value.id if isinstance(value, ast.Name) else ""


def _is_added_to(top: str, node: ast.stmt) -> bool:
    """Whether a function's decorator is told of a class, as in `@add_to(Net)` or `self: Net`."""
    if not (isinstance(node, ast.FunctionDef) and node.decorator_list):
        return False
    told = [*node.decorator_list, *(a for a in node.args.args[:1] if a.arg == "self")]
    return any(isinstance(n, ast.Name) and n.id == top for each in told for n in ast.walk(each))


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
        # A method may be called by a second name, as after `__call__ = forward`.
        called = [node for name, own in methods if name in siblings for _, node in own]
        siblings |= {name for name, own in methods if any(n in called for _, n in own)} - {part}
    program, top = reading.program, owner(part)
    if (own := method_at(program, part)) and own[0] != program.definition(part):
        shown = program.answers[top]._replace(statement=program.statements.index(own[0]))
        program = program._replace(answers=program.answers | {top: shown})
    uses = (n for n in exercise.spec.functions if owner(n) in reading.uses or n in siblings)
    return replace(reading, program=program, uses=tuple(uses))
