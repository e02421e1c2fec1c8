"""Puts a slice in the order that it must run, as statements that keep their line numbers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from autograder.submission.modules import Module
from autograder.submission.slicing import Node, Slice
from autograder.submission.units import Import, Span, Unit
from autograder.worker.program import Entry, Program, Statement

T = TypeVar("T")


def program_for(cut: Slice, wanted: dict[str, tuple[Module, str]], parts: Sequence[str]) -> Program:
    cut.add(wanted.values())
    statements, index = _assemble(cut)
    entries = {}
    for part, (module, name) in wanted.items():
        reached = cut.names_reached(module, name)
        uses = tuple(other for other in parts if other != part and other in reached)
        chain = cut.finals[module, name]
        binding = [at for at in chain if name in module.units[at].names.binds] or chain
        # Feedback shows the function itself, not a line that wraps, renames or imports it.
        node = _definition(cut, module, name, binding[-1])
        entries[part] = Entry(module.name, name, index[node], uses)
    return Program(statements, entries)


def _definition(cut: Slice, module: Module, name: str, at: int) -> Node:
    unit = module.units[at]
    if unit.kind == "import" or unit.value == "alias":
        found = module.origin(unit.value_path or name, at if unit.value_path else at + 1)
        if found and (found[0], found[2]) in cut.nodes and found[0].units[found[2]].kind == "def":
            return found[0], found[2]
    elif unit.value == "call" and name in unit.names.updates:
        earlier = cut.versions(module).at(name, at)
        if earlier and (module, earlier[0]) in cut.nodes:
            return module, earlier[0]
    return module, at


def _assemble(cut: Slice) -> tuple[tuple[Statement, ...], dict[Node, int]]:
    """The statements, and the index among them of each unit in the slice."""
    members: dict[Node, list[int]] = {}
    for module, at in cut.nodes:
        members.setdefault(_top((module, at)), []).append(at)
    modules = list(_needs_first(cut.modules, lambda module: cut.modules.get(module, ())))
    rank = {module: index for index, module in enumerate(modules)}

    def in_order(nodes: Iterable[Node]) -> list[Node]:
        return sorted(nodes, key=lambda node: (rank[node[0]], node[1]))

    def needs(top: Node) -> list[Node]:
        return in_order({_top(n) for at in members[top] for n in cut.after.get((top[0], at), ())})

    order = list(_needs_first(in_order(members), needs))
    made = {top: _statement(cut, top, set(members[top])) for top in order}
    keep = _overwritten(cut, made)
    used = {module for module, _ in order}
    # The worker makes a module for each that has a statement, and these are imported.
    statements = [_made_up(module, "pass") for module in modules if module not in used]
    index: dict[Node, int] = {}
    restore = []
    for top in order:
        index.update(((top[0], at), len(statements)) for at in members[top])
        statements.append(made[top])
        for name in keep.get(top, ()):
            statements.append(made[top]._replace(source=f"_kept_{name} = {name}", defines=()))
            restore.append(made[top]._replace(source=f"{name} = _kept_{name}", defines=()))
    return (*statements, *restore), index


def _top(node: Node) -> Node:
    return node if node[1] < 0 else (node[0], node[0].top(node[1]))


def _needs_first(items: Iterable[T], needs: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Depth first, which unlike graphlib keeps the given order and tolerates cycles."""
    seen: set[T] = set()
    stack: list[tuple[T | None, Iterator[T]]] = [(None, iter(items))]
    while stack:
        for item in stack[-1][1]:
            if item not in seen:
                seen.add(item)
                stack.append((item, iter(needs(item))))
                break
        else:
            if (done := stack.pop()[0]) is not None:
                yield done


def _overwritten(cut: Slice, made: dict[Node, Statement]) -> dict[Node, list[str]]:
    """Names to set aside after a statement, since one that is run for another name rebinds them."""
    turn = {top: index for index, top in enumerate(made)}
    last = {(top[0], name): turn[top] for top in made for name in made[top].defines}
    keep: dict[Node, list[str]] = {}
    for (module, name), chain in cut.finals.items():
        if chain and chain[-1] >= 0:
            top = max((_top((module, at)) for at in chain), key=turn.__getitem__)
            rebound = max(last.get((module, name), -1), last.get((module, "*"), -1)) > turn[top]
            if rebound and module.units[chain[-1]].kind != "broken":
                keep.setdefault(top, []).append(name)
    return {top: sorted(names) for top, names in keep.items()}


def _made_up(module: Module, source: str, defines: tuple[str, ...] = ()) -> Statement:
    return Statement(module.name, source, module.file or module.name, None, 1, defines)


def _statement(cut: Slice, top: Node, members: set[int]) -> Statement:
    module, at = top
    if at < 0:
        name, lender = cut.borrowed[top]
        return _made_up(module, f"from {lender.name} import {name}", (name,))
    unit = module.units[at]
    defines = tuple(sorted({name for p in members for name in module.units[p].names.binds}))
    line = unit.line
    if unit.fault:
        source, line = _raising(unit), unit.fault.line
    elif unit.imported:
        source = _import(module, unit.imported)
    else:
        source = _edited(unit.source, _edits(module, at, members))
    return Statement(module.name, source, module.file, module.cell_numbers[at], line, defines)


def _raising(unit: Unit) -> str:
    """Stands in for a statement that does not parse, so that its users are told why."""
    kind, _, message = (unit.fault.message if unit.fault else "").partition(": ")
    return f"raise {kind}({message!r})"


def _import(module: Module, imported: Import) -> str:
    link = module.link(imported)
    if link is None:
        return str(imported)
    if link.name is None:
        return str(Import(link.module.name, None, imported.bound))
    return str(Import(link.module.name, link.name, imported.alias))


def _edits(module: Module, top: int, members: set[int]) -> dict[Span, list[str]]:
    """What replaces each statement inside this one that is left out or rewritten."""
    edits: dict[Span, list[str]] = {}
    for at in range(top, top + module.units[top].size):
        unit = module.units[at]
        if at not in members:
            if at - unit.up in members:
                edits.setdefault(unit.span, [])
        elif unit.imported:
            edits.setdefault(unit.span, []).append(_import(module, unit.imported))
        elif unit.fault:
            edits[unit.span] = [_raising(unit)]
        else:
            for span, imports in unit.inner_imports:
                if any(map(module.link, imports)):
                    edits[span] = [_import(module, imported) for imported in imports]
    return edits


def _edited(source: str, edits: dict[Span, list[str]]) -> str:
    if not edits:
        return source
    data, parts, done = source.encode(), [], 0
    for (start, end), statements in sorted(edits.items()):
        old = data[start:end].decode()
        # Empty brackets keep the lines even where a semicolon and more code follow.
        padding = ["(" + "\n" * old.count("\n") + ")"] if "\n" in old else []
        new = "; ".join((statements or ["pass"]) + padding)
        is_elif = old.startswith("elif") and not (old[4:5].isalnum() or old[4:5] == "_")
        parts += [data[done:start].decode(), f"else: {new}" if is_elif else new]
        done = end
    return "".join(parts) + data[done:].decode()
