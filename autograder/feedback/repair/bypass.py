"""Recognises edits that pass the checks by going round the faulty code, and mend nothing."""

import ast
import re
from collections.abc import Iterator

from autograder.feedback.repair.candidates import Way
from autograder.feedback.repair.code import Edit
from autograder.feedback.shared_state import on_self
from autograder.submission.definitions import definitions_of
from autograder.submission.syntax import parse
from autograder.worker.program import Program, Statement, under_header

_STORED = re.compile(r"\s*+self\.(\w++)(\[.*\])? *+=(?!=)")


def edited_cases(old: Program, new: Program) -> Iterator[set[tuple[int, int]]]:
    """Yield the first lines of both branches of each `if a == b` whose condition is edited."""
    for index, (one, other) in enumerate(zip(old.statements, new.statements, strict=True)):
        pairs = zip(one.source.split("\n"), other.source.split("\n"), strict=False)
        changed = {line for line, (a, b) in enumerate(pairs, 2) if a != b}
        definitions = definitions_of(one).values() if changed else ()
        for node in {node for definition in definitions for node in ast.walk(definition)}:
            match node:
                case ast.If(ast.Compare(ops=[ast.Eq() | ast.NotEq()]), [then, *_], [or_else, *_]):
                    if node.lineno in changed and then.lineno > node.lineno:
                        yield {(index, then.lineno - 1), (index, or_else.lineno - 1)}


def drops_shared_value(program: Program, edit: Edit) -> bool:
    """Say whether an edit removes what fills, or alone sets, an attribute that others read."""
    statement = program.statements[edit.statement]
    stored = _STORED.match(statement.source.split("\n")[edit.line - 1])
    if edit.kind != "statement" or not stored:
        return False
    if not stored[2] and len(re.findall(rf"\bself\.{stored[1]} *=(?!=)", statement.source)) > 1:
        return False
    methods = (node for name, node in definitions_of(statement).items() if "." in name)
    others = (
        node for node in methods if not node.lineno <= edit.line + 1 <= (node.end_lineno or 0)
    )
    return any(stored[1] in on_self(node, ast.Load) for node in others)


def is_bypass(way: Way) -> bool:
    """Say whether the second mend leaves unused a variable whose value the first has changed.

    The first then only stops an error on the way, and proves nothing about that place.
    """
    (first, middle), (second, last) = way
    index = second[0].statement
    edited_names = {name for edit in first for name in middle.statements[edit.statement].defines}
    lines = {edit.line for edit in first if edit.statement == index}
    before, unused = (_unused(program.statements[index]) for program in (middle, last))
    return any(
        not edited_names.isdisjoint(getattr(inner, "id", "") for inner in ast.walk(node.value))
        or not lines.isdisjoint(range(node.lineno - 1, node.end_lineno or 0))
        for place, node in unused.items()
        if place not in before
    )


def _unused(statement: Statement) -> dict[int, ast.Assign]:
    """Find, by line, the assignments to one local variable that its function never reads."""
    tree, found = parse(under_header(statement.source)), {}
    for function in ast.walk(tree) if isinstance(tree, ast.Module) else ():
        nodes = [*ast.walk(function)] if isinstance(function, ast.FunctionDef) else []
        read = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Load}
        for node in nodes:
            match node:
                case ast.Assign([ast.Name(name)]) if name not in read:
                    found[node.lineno] = node
    return found
