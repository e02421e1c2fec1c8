"""Makes a program of the needed statements, with their line numbers kept."""

from collections.abc import Mapping

from autograder.submission.modules import Module
from autograder.submission.needs import Needs, Node
from autograder.submission.order import Turns, in_running_order, in_turn
from autograder.submission.statements import Parsed, Span
from autograder.worker.program import Answer, Kind, Program, Statement


def program_of(
    needs: Needs, answers: Mapping[str, tuple[str, Node]], turns: Turns | None = None
) -> Program:
    """Make a program. `answers` gives each part's name in the code, and what binds it.

    With `turns`, the statements run in that order, whatever they need.
    """
    members: dict[Node, set[int]] = {}
    for node in needs.statements:
        members.setdefault(_top(node), set()).add(node[1])
    earlier = {
        top: {_top(node) for at in inside for node in needs.statements[top[0], at]}
        for top, inside in members.items()
    }
    entries = (module for _, (module, _) in answers.values())
    order = in_turn(members, turns) if turns else in_running_order(needs, earlier, entries)
    made = {top: _statement(needs, top, members[top]) for top in order}
    kept = _overwritten(needs, made)
    statements: list[Statement] = []
    restored, index = [], {}
    for top, statement in made.items():
        index[top] = len(statements)
        statements.append(statement)
        for name in kept.get(top, ()):
            statements.append(Statement.added(statement.module, f"_kept_{name} = {name}"))
            restored.append(Statement.added(statement.module, f"{name} = _kept_{name}"))
    return Program(
        (*statements, *restored),
        {
            part: Answer(node[0].name, name, index[_top(_definition(needs, name, node))])
            for part, (name, node) in answers.items()
        },
        tuple(sorted((m.name, name, other.name) for (m, name), other in needs.imports.items())),
    )


def _definition(needs: Needs, name: str, node: Node) -> Node:
    """Follow a line that only renames, imports or wraps a function to the function itself."""
    module, statement = node[0], node[0].statements[node[1]]
    link = module.link_at(node[1])
    target = link.name if link else name if name in statement.names.reads else statement.value_name
    if statement.kind == "import" or statement.value in ("alias", "call"):
        for other, at in sorted(needs.statements[node], key=lambda node: node[1]):
            if at >= 0 and other.statements[at].kind == "def":
                wraps = statement.value != "call" or target == name
                if wraps and target in other.statements[at].names.binds:
                    return other, at
    return node


def _top(node: Node) -> Node:
    return node if node[1] < 0 else (node[0], node[0].top(node[1]))


def _overwritten(needs: Needs, made: dict[Node, Statement]) -> dict[Node, list[str]]:
    """Find the names to set aside, because a statement that is run for another rebinds them."""
    turn = {top: index for index, top in enumerate(made)}
    last = {(top[0], name): turn[top] for top in made for name in made[top].defines}
    kept: dict[Node, list[str]] = {}
    for (module, name), at in sorted(needs.used.items(), key=lambda item: item[0][1]):
        top = _top((module, at))
        if max(last.get((module, name), -1), last.get((module, "*"), -1)) > turn[top]:
            kept.setdefault(top, []).append(name)
    return kept


def _statement(needs: Needs, top: Node, members: set[int]) -> Statement:
    module, at = top
    if at < 0:
        name, _ = needs.borrowed[top]
        return Statement.added(module.name, f"from _supplier_of_{name} import {name}", name)
    parsed = module.statements[at]
    defines = tuple(sorted({name for p in members for name in module.statements[p].names.binds}))
    source = _edited(parsed.source, _edits(module, at, members))
    if parsed.fault:
        source = "\n" * (parsed.fault.line - parsed.line) + _raising(parsed)
    kind: Kind = "import" if parsed.kind == "import" else "other"
    if parsed.kind in ("def", "broken") and not parsed.names.calls:
        kind = "definition"
    cell, original = module.cell_numbers[at], "" if source == parsed.source else parsed.source
    return Statement(module.name, source, module.file, cell, parsed.line, defines, kind, original)


def _raising(parsed: Parsed) -> str:
    """Write code that raises a statement's syntax error, so that its users are told of it."""
    kind, _, message = (parsed.fault.message if parsed.fault else "").partition(": ")
    return f"raise {kind}({message!r})"


def _edits(module: Module, top: int, members: set[int]) -> dict[Span, list[str]]:
    """Say what replaces each statement in a block that is left out, split up or broken."""
    edits: dict[Span, list[str]] = {}
    for at in range(top + 1, top + module.statements[top].size):
        parsed = module.statements[at]
        if at not in members:
            if at - parsed.up in members:
                edits.setdefault(parsed.span, [])
        elif parsed.kind == "import":
            edits.setdefault(parsed.span, []).append(parsed.source)
        elif parsed.fault:
            edits[parsed.span] = [_raising(parsed)]
    return edits


def _edited(source: str, edits: dict[Span, list[str]]) -> str:
    data, parts, done = source.encode(), [], 0
    for (start, end), statements in sorted(edits.items()):
        old = data[start:end].decode()
        code = old.lstrip()
        # Empty brackets keep the lines even where a semicolon and more code follow.
        padding = ["(" + "\n" * old.count("\n") + ")"] if "\n" in old else []
        new = "; ".join((statements or ["pass"]) + padding)
        is_elif = code.startswith("elif") and not (code[4:5].isalnum() or code[4:5] == "_")
        parts += [data[done:start].decode(), old.removesuffix(code), "else: " * is_elif, new]
        done = end
    return "".join(parts) + data[done:].decode()
