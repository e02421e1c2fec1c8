"""Collects the statements that some names need, across all files."""

import builtins
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from autograder.submission.effects import Effects
from autograder.submission.evidence import Task
from autograder.submission.limits import Meter
from autograder.submission.modules import Link, Module, through
from autograder.submission.scopes import root
from autograder.submission.versions import Versions

Node = tuple[Module, int]  # a negative position is a borrowed name: see Slice.borrowed

# The built-ins that `from numpy import *` and its like replace.
_REPLACED = {"abs", "all", "any", "bool", "divmod", "max", "min", "pow", "round", "sum"}
_BUILT_IN = set(vars(builtins)) - _REPLACED | {"__file__", "__class__"}


class _Need(NamedTuple):
    module: Module
    path: str  # "" for the module as a whole
    at: int | None  # where it is read; None for when an answer is called
    reader: Node | None
    before: Node | None  # the statement that cannot run without it


class Slice:
    def __init__(self, task: Task, effects: dict[Module, Effects], meter: Meter) -> None:
        self.task = task
        self.nodes: dict[Node, None] = {}
        self.modules: dict[Module, dict[Module, None]] = {}  # each, with those that it imports
        self.after: dict[Node, dict[Node, None]] = {}  # what must run before each
        self.finals: dict[tuple[Module, str], list[int]] = {}
        self.borrowed: dict[Node, tuple[str, Module]] = {}  # a name, and the module that has it
        self.lenders: Mapping[str, Module] = {}
        self._effects = effects
        self._versions: dict[Module, Versions] = {}
        self._borrowed_at: dict[tuple[Module, str], int] = {}
        self._reaches: dict[Node | None, set[Node]] = {}
        self._reads: dict[Node | None, set[str]] = {}
        self._pending: list[_Need] = []
        self._seen: set[_Need] = set()
        self._step = meter.spend

    def versions(self, module: Module) -> Versions:
        if module not in self._versions:
            if module not in self._effects:
                self._effects[module] = Effects(module)
            self._versions[module] = Versions(module, self._effects[module], self.task)
        return self._versions[module]

    def add(self, wanted: Iterable[tuple[Module, str]]) -> None:
        for module, name in wanted:
            self._need(module, name, None, None, None)
        while self._pending:
            while self._pending:
                self._meet(self._pending.pop())
            self._add_foreign_changes()

    def names_reached(self, module: Module, name: str) -> set[str]:
        """Every global that using this one may read, at any depth."""
        nodes = [(module, at) for at in self.finals[module, name]]
        seen, names = set(nodes), set[str]()
        for node in nodes:
            names |= self._reads.get(node, set())
            more = self._reaches.get(node, set()) - seen
            seen |= more
            nodes += more
        return names

    def _need(
        self, module: Module, path: str, at: int | None, reader: Node | None, before: Node | None
    ) -> None:
        self._step(1)
        if (need := _Need(module, path, at, reader, before)) not in self._seen:
            self._seen.add(need)
            self._pending.append(need)

    def _meet(self, need: _Need) -> None:
        module, path, at, reader, before = need
        self.modules.setdefault(module, {})
        name = root(path)
        if name in ("", "globals", "eval") and name not in module.binders:
            # Which names it takes cannot be seen, so it gets all that are cheap.
            for bound, binders in sorted(module.binders.items()):
                unit = module.units[binders[-1]]
                if unit.kind != "loop" and bound != "*" and not unit.names.calls:
                    self._need(module, bound, None, reader, None)
            return
        if name in _BUILT_IN and not module.binders_of(name):
            return
        self._reads.setdefault(reader, set()).add(name)
        chain = self._chain(module, name, at)
        self._step(len(chain))
        if not chain and (child := module.child(name)):
            self._follow(module, Link(child, None), path, reader, before)
        for position in chain:
            node = (module, position)
            self._include(node, reader, before)
            if position < 0:
                self._follow(module, Link(self.borrowed[node][1], name), path, node, node)
            elif link := module.link_at(position):
                self._follow(module, link, path, reader, node)
            elif at is not None and before and before[0].units[at].names.calls:
                # The statement at `at` may call this function, which reads its globals then.
                for read in sorted(module.units[position].names.later):
                    self._need(module, read, at, node, before)

    def _chain(self, module: Module, name: str, at: int | None) -> list[int]:
        versions = self.versions(module)
        chain = versions.final(name) if at is None else versions.at(name, at)
        lender = self.lenders.get(name, module)
        units = [module.units[position] for position in chain]
        if not chain or all(unit.kind == "import" for unit in units):
            # A star import of a library may bring the name, or replace an earlier import of it.
            stars = {module.units[star].source: star for star in module.binders.get("*", ())}
            self._step(len(module.binders.get("*", ())))
            later = [star for star in stars.values() if not chain or star > chain[-1]]
            if name not in self.task.functions and name not in self.task.quiz:
                chain = chain + sorted(s for s in later if not chain or not module.link_at(s))
        lacking = not units or all(
            unit.kind == "broken" or versions.is_unwritten(position, name)
            for unit, position in zip(units, chain, strict=False)
        )
        if lacking and lender is not module and (name in self.task.functions or not units):
            position = self._borrowed_at.setdefault((module, name), -1 - len(self._borrowed_at))
            self.borrowed[module, position] = (name, lender)
            chain = [position, *([] if units else chain)]
        if at is None:
            self.finals[module, name] = chain
        return chain

    def _follow(
        self, module: Module, link: Link, path: str, reader: Node | None, before: Node | None
    ) -> None:
        self.modules[module][link.module] = None
        self._need(link.module, through(link, path), None, reader, before)

    def _include(self, node: Node, reader: Node | None, before: Node | None) -> None:
        self._reaches.setdefault(reader, set()).add(node)
        if before:
            self.after.setdefault(before, {})[node] = None
        if node in self.nodes:
            return
        self.nodes[node] = None
        module, at = node
        if at < 0:
            return
        unit = module.units[at]
        for path in sorted(unit.names.reads):
            self._need(module, path, at, node, node)
        for path in sorted(unit.names.later):
            self._need(module, path, None, node, None)
        for _, imports in unit.inner_imports:
            for imported in imports:
                if link := module.link(imported):
                    paths = unit.names.local_paths | unit.names.reads | unit.names.later
                    self._step(len(paths))
                    used = sorted(path for path in paths if root(path) == imported.bound)
                    self.modules.setdefault(link.module, {})
                    for path in used or ([imported.bound] if link.name else []):
                        self._follow(module, link, path, node, None)
        if unit.up:
            self._include((module, at - unit.up), node, None)
            self._add_probes(module, at)

    def _add_probes(self, module: Module, at: int) -> None:
        """In `try: import fast; ready = True`, the import decides though nothing reads it."""
        unit, header = module.units[at], at - module.units[at].up
        if not module.units[header].source.startswith("try"):
            return
        if unit.kind == "import" and not unit.branch:
            return
        self._step(unit.up)
        for position in range(header + 1, at):
            probe = module.units[position]
            if probe.branch or position - probe.up != header or probe.never:
                continue
            names = probe.names
            looks = probe.kind == "other" and not (names.calls or names.changes)
            if probe.kind == "import" or looks:
                self._include((module, position), (module, at), None)
                if link := module.link_at(position):
                    self.modules.setdefault(link.module, {})
                    if link.name and link.name != "*":
                        self._follow(module, link, link.name, None, (module, position))

    def _add_foreign_changes(self) -> None:
        """`helpers.setup()` in one file fills a table in another."""
        for module in list(self.modules):
            versions = self.versions(module)
            self._step(len(versions.effects.foreign))
            for effect in sorted(versions.effects.foreign, key=lambda effect: effect.at):
                needed = (effect.module, effect.name) in self.finals
                if needed and not versions.is_scratch_change(effect):
                    self._include((module, effect.at), None, None)
