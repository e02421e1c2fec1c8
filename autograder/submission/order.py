"""Puts the statements of a reading in the order in which they must run.

Each comes after those that it needs, and they otherwise keep their order. Statements may also seem
to need each other in a circle, as the classes of a package do. Those run as Python would run them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from autograder.submission.modules import Module
from autograder.submission.needs import Needs, Node

T = TypeVar("T")
Turns = dict[Module | Node, int]  # when Python runs each statement, and has imported each module


def in_running_order(
    needs: Needs, earlier: Mapping[Node, set[Node]], entries: Iterable[Module]
) -> list[Node]:
    """Sort the keys of `earlier`, which gives what each needs. `entries` hold the answers."""
    imported: dict[Module, list[Module]] = {module: [] for module, _ in earlier}
    for (module, _), other in needs.imports.items():
        imported.setdefault(module, []).append(other)
    modules = list(_needs_first(imported, lambda module: imported.get(module, ())))
    rank = {module: index for index, module in enumerate(modules)}

    def place(node: Node) -> tuple[int, int]:
        return rank[node[0]], node[1]

    nodes = sorted(earlier, key=place)
    if all(place(other) <= place(node) for node in nodes for other in earlier[node]):
        return nodes
    circle_of = _circles(earlier)

    def circles_before(circle: frozenset[Node]) -> Iterator[frozenset[Node]]:
        return map(
            circle_of.__getitem__, sorted({n for m in circle for n in earlier[m]}, key=place)
        )

    circles = list(_needs_first(map(circle_of.__getitem__, nodes), circles_before))
    turn = turns_in_python(needs, [*entries, *modules]) if len(circles) < len(nodes) else {}
    return [node for circle in circles for node in in_turn(circle, turn)]


def in_turn(nodes: Iterable[Node], turns: Turns) -> list[Node]:
    return sorted(nodes, key=lambda node: turns.get(node, len(turns)))


def _circles(earlier: Mapping[Node, set[Node]]) -> dict[Node, frozenset[Node]]:
    """Give each statement's strongly connected component, by Kosaraju's two walks."""
    later: dict[Node, list[Node]] = {node: [] for node in earlier}
    for node, others in earlier.items():
        for other in others:
            later[other].append(node)
    found: dict[Node, frozenset[Node]] = {}

    def unplaced(node: Node) -> Iterator[Node]:
        return (other for other in earlier[node] if other not in found)

    for root in reversed(list(_needs_first(later, later.__getitem__))):
        if root not in found:
            circle = frozenset(_needs_first([root], unplaced))
            found |= dict.fromkeys(circle, circle)
    return found


def turns_in_python(needs: Needs, modules: list[Module]) -> Turns:
    """Number all statements in the order in which importing these modules would run them.

    A borrowed name has a turn only if it replaces the file's own: Python imports no other.
    """

    def steps(module: Module | Node) -> Iterator[Module | Node]:
        if not isinstance(module, Module):
            return
        for node, (name, supplier) in needs.borrowed.items():
            if node[0] is module and name in module.binders:
                yield from _with_packages(supplier)
                yield node
        for at in range(len(module.statements)):
            if not module.statements[at].aside and (link := module.link_at(at)):
                yield from _with_packages(link.module)
                named = module.project.find(module.statements[at].imports[0].module, module.folder)
                yield from _with_packages(named) if named else ()  # `import a.b` binds only `a`
            top = module.top(at)
            if at == top + module.statements[top].size - 1:  # a block follows what it imports
                yield module, top

    roots: list[Module | Node] = [one for module in modules for one in _with_packages(module)]
    return {step: turn for turn, step in enumerate(_needs_first(roots, steps))}


def _with_packages(module: Module) -> list[Module]:
    return [*(module.project.importable[module.key[:n]] for n in range(len(module.key))), module]


def _needs_first(items: Iterable[T], needs: Callable[[T], Iterable[T]]) -> Iterator[T]:
    """Yield each item after those it needs. Unlike graphlib, keep the order and allow circles."""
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
