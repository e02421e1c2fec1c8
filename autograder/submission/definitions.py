"""Finds what a program's statements define and read, and where each method of a class stands."""

import ast
import contextlib
import functools

from autograder.course.source import definitions_in, owner
from autograder.submission.forms import is_stub
from autograder.submission.names import Names, names_in
from autograder.submission.syntax import parse
from autograder.worker.program import Program, Statement, under_header


def definitions_of(statement: Statement) -> dict[str, ast.stmt]:
    """Find what a statement defines. Its lines count from 2: see `under_header`."""
    return definitions_in(ast.Module(_nodes(statement), []))


def last_definitions(program: Program) -> dict[str, ast.stmt]:
    """Find the last definition of each name in a program."""
    return {name: node for s in program.statements for name, node in definitions_of(s).items()}


def names_of(statement: Statement) -> Names:
    """Find the names that a statement reads. `from module import name` counts as reading one."""
    match _nodes(statement):
        case [ast.ImportFrom(names=aliases)]:
            return Names(reads={alias.name for alias in aliases})
        case [node]:
            with contextlib.suppress(SyntaxError):
                return names_in(node, statement.source)
    return Names()


@functools.lru_cache(maxsize=64)
def _nodes(statement: Statement) -> list[ast.stmt]:
    tree = parse(under_header(statement.source))
    body = tree.body if isinstance(tree, ast.Module) else []
    is_indented = statement.source[:1].isspace() and body and isinstance(body[0], ast.If)
    return body[0].body if is_indented else body  # type: ignore[attr-defined]


def method_at(program: Program, part: str) -> tuple[Statement, ast.FunctionDef] | None:
    """Find the last `def` of a method that is a part, wherever it stands."""
    forms = [
        (s, n) for s, n in methods_of(program, part).get(part, ()) if isinstance(n, ast.FunctionDef)
    ]
    return max(
        forms,
        key=lambda form: (not is_stub(form[1]), program.statements.index(form[0])),
        default=None,
    )


def methods_of(
    program: Program, part: str, inherited: bool = True
) -> dict[str, list[tuple[Statement, ast.stmt]]]:
    """Find all that may be a method of a method's class, by the name that it would have as a part.

    It may stand in the class or, if `inherited`, in a base. It may also be given to the class
    later, by a decorator or an assignment.
    """
    found: dict[str, list[tuple[Statement, ast.stmt]]] = {}
    if (top := owner(part)) == part:
        return found

    def naming(*names: str) -> list[Statement]:  # the others need no parsing
        return [s for s in program.statements if any(name in s.source for name in names if name)]

    def defined(*names: str) -> list[tuple[Statement, str, ast.stmt]]:
        return [(s, *item) for s in naming(*names) for item in definitions_of(s).items()]

    classes = [top]
    for name in classes if inherited else ():
        bases = (b for _, n, node in defined(name) if n == name for b in getattr(node, "bases", ()))
        classes += {*map(ast.unparse, bases)} - {*classes}
    for statement, name, node in defined(*classes):
        holder, _, method = name.rpartition(".")
        if holder in classes or (not holder and _is_added_to(top, node)):
            found.setdefault(f"{top}.{method}", []).append((statement, node))
    for statement in naming(*classes):
        for _, method, value in (item for item in _assigned(statement) if item[0] in classes):
            names = (value, *(f"{holder}.{value}" for holder in classes))
            given = [(s, node) for s, name, node in defined(value) if name in names]
            found.setdefault(f"{top}.{method}", []).extend(given or [(statement, ast.Pass())])
    return found


@functools.lru_cache(maxsize=64)
def _assigned(statement: Statement) -> list[tuple[str, str, str]]:
    """List what a statement assigns in any class: the class, the name and the value's name."""
    found: list[tuple[str, str, str]] = []
    for node in (node for top in _nodes(statement) for node in ast.walk(top)):
        match node:
            case ast.ClassDef(name, body=body):
                for inner in (inner for inner in body if isinstance(inner, ast.Assign)):
                    found += ((name, ast.unparse(t), _name(inner.value)) for t in inner.targets)
            case ast.Assign([ast.Attribute(ast.Name(name), method)], value):
                found.append((name, method, _name(value)))
            case ast.Call(ast.Name("setattr"), [ast.Name(name), ast.Constant(str(method)), value]):
                found.append((name, method, _name(value)))
    return found


def _name(value: ast.expr) -> str:
    return value.id if isinstance(value, ast.Name) else ""


def _is_added_to(top: str, node: ast.stmt) -> bool:
    """Whether a function's decorator is told of a class, as in `@add_to(Net)` or `self: Net`."""
    if not (isinstance(node, ast.FunctionDef) and node.decorator_list):
        return False
    told = [*node.decorator_list, *(a for a in node.args.args[:1] if a.arg == "self")]
    return any(isinstance(n, ast.Name) and n.id == top for each in told for n in ast.walk(each))
