"""Collects the statements that an answer needs, across all files, for one reading."""

import builtins
import re
import sys
from bisect import bisect_left
from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from autograder.submission.history import Extent, History
from autograder.submission.modules import Link, Module
from autograder.submission.statements import Import

END = sys.maxsize
Node = tuple[Module, int]  # a statement; a negative position is a borrowed name

_ATTRIBUTE = re.compile(r"(?:\.\s*+|\b(?=getattr\())(\w+)")
_ANY = frozenset({"getattr"})  # among the attributes, this stands for any
# Code that uses one of these can take any global by its name.
_BY_NAME = ("globals", "eval", "exec")


class _Need(NamedTuple):
    module: Module
    name: str
    before: int  # the value is the one that the name has just before this position
    called_at: int  # any function in that value reads its globals as they are at this position
    reader: Node | None = None  # the statement that cannot run without it
    caller: Node | None = None  # the statement that calls such a function; None for a check
    attributes: frozenset[str] = frozenset()  # what the code may take from it, if it is a module
    by_star: bool = False  # another file looks for the name here, since it imports * from here


class Needs:
    """The statements that some names need, and the order among them.

    `suppliers` gives the module to take a name from where a file lacks it. With `at_definitions`,
    a function in another file is read as that file stood at its definition. With `only`, no
    other file than that one may change what it has imported. The `doubted` statements give a name
    its value only where no other does.
    """

    def __init__(
        self,
        history: Callable[[Module], History],
        suppliers: Mapping[str, Module],
        extent: Extent,
        at_definitions: bool = False,
        only: Module | None = None,
        doubted: Set[Node] = frozenset(),
    ) -> None:
        self.statements: dict[Node, set[Node]] = {}  # each, with those that must run before it
        self.used: dict[tuple[Module, str], int] = {}  # the last statement behind what checks use
        self.names: set[tuple[Module, str]] = set()
        self.imports: dict[tuple[Module, str], Module] = {}  # by importer and imported name
        self.borrowed: dict[Node, tuple[str, Module]] = {}
        self._history = history
        self._suppliers = suppliers
        self.extent = extent
        self._at_definitions = at_definitions
        self._only = only
        self._doubted = doubted
        self._pending: list[_Need] = []
        self._draws: list[tuple[int, _Need]] = []  # statements that no name leads to: see draws.py
        self._seen: set[object] = set()
        self._run_by: dict[Module, Module] = {}  # the first file that has imported * from each

    def add(self, module: Module, name: str, point: int) -> None:
        """Collect all that a name needs, as its file stood just before position `point`."""
        self._pending.append(_Need(module, name, point, point))
        while self._pending or self._draws:
            module.project.meter.spend(1)
            if self._draws:
                self._include(*self._draws.pop())
            elif self._is_new(need := self._pending.pop()):
                self._meet(need)

    def add_file(self, module: Module) -> None:
        """Add all statements that importing a file runs, without following their names."""
        module.project.meter.spend(len(module.statements))
        for at, statement in enumerate(module.statements):
            if not (statement.aside or statement.fault):
                self.statements.setdefault((module, at), set())
                for imported in statement.imports:
                    self._note_import(module, imported)

    def _is_new(self, step: object) -> bool:
        """Note a step, and say whether it is taken for the first time."""
        count = len(self._seen)
        self._seen.add(step)
        return len(self._seen) > count

    def _meet(self, need: _Need) -> None:
        module, name = need.module, need.name
        history = self._history(module)
        self.names.add((module, name))
        if self.extent > Extent.SURE and self._is_new(module):
            self._include_settings(need)
        if supplier := self._supplier(history, need):
            self._borrow(need, supplier)
            if name in history.wanted.functions:
                return
        events = history.events(name, self.extent)
        if self._doubted:
            events = [at for at in events if (module, at) not in self._doubted] or events
        if need.attributes and (child := module.child(name)) and name not in module.binders:
            self._follow(Link(child, None), need)
        if not events:
            if name in _BY_NAME:
                self._take_all_that_is_cheap(need)
            return
        index = bisect_left(events, need.before) - 1
        is_used = need.before == need.called_at and need.caller is None
        if is_used and self.extent == Extent.SURE and name in history.wanted.functions:
            answer = history.answer(name)  # it counts even if it stands further down
            index = max(index, events.index(answer.at) if answer else -1)
        if index < 0 and hasattr(builtins, name):
            return
        at = events[max(index, 0)]  # a name that has no value yet takes its first
        if is_used:
            self.used[module, name] = max(at, self.used.get((module, name), at))
        self._include(at, need)
        if index > 0 and self._builds_on(history, name, at, events[index - 1]):
            self._pending.append(need._replace(before=at, reader=(module, at)))
        if self.extent > Extent.SURE and need.before < need.called_at:
            # After `T = table`, a later change to `table` changes `T`.
            following = [at for at in events[index + 1 : index + 2] if at < need.called_at]
            ends = following and name in module.statements[following[0]].names.deletes
            if following and not (ends or history.replaces(following[0], name)):
                self._pending.append(need._replace(before=following[0] + 1, reader=None))

    def _include_settings(self, need: _Need) -> None:
        need.module.project.meter.spend(len(need.module.settings))
        for module, at in need.module.settings:
            if self._only and module not in (need.module, self._only):
                continue
            time = need.called_at if module is need.module else END
            if at < time and (self.extent == Extent.SCRIPT or not module.statements[at].aside):
                self._include(at, _Need(module, "", time, time))

    def _builds_on(self, history: History, name: str, at: int, earlier: int) -> bool:
        """Say whether the earlier statement still matters after the one at `at` has run."""
        statement, before = history.module.statements[at], history.module.statements[earlier]
        if "*" in statement.names.binds and history.module.link_at(at):
            return True  # in a circle of imports, it may only bring back what this file has made
        if statement.kind == "import" and not statement.up:
            # `import a.b` adds to `import a`, and may fail. No import undoes a change to a library.
            return before.kind == "import" or history.module.is_library(name)
        # A call may fail, as on a missing data file, and then a plain value before it stands.
        may_fail = statement.value == "call" and before.value in ("constant", "container")
        return not history.replaces(at, name) or (may_fail and not before.names.calls)

    def _include(self, at: int, need: _Need) -> None:
        module, node = need.module, (need.module, at)
        statement = module.statements[at]
        self.statements.setdefault(node, set())
        if need.reader:
            self.statements[need.reader].add(node)
        if statement.kind == "import":
            if self._is_new((node, need.name, need.caller, need.attributes)):
                self._import(statement.imports[0], need._replace(reader=node))
        else:
            # After `F = pkg.functional`, what is taken from `F` is taken from that module.
            passed = need.attributes if statement.value == "alias" else frozenset[str]()
            if self._is_new((node, need.called_at, need.caller, passed)):
                self._include_reads(at, need, passed)
        if statement.up:
            self._include(at - statement.up, need._replace(reader=None))
        # A later reading runs a block whole, since any of its lines may decide which branch runs.
        if statement.kind == "header" and self.extent > Extent.SURE and self._is_new(node):
            for inner in range(at + 1, at + statement.size):
                self._include(inner, need._replace(name="", reader=None))

    def _include_reads(self, at: int, need: _Need, passed: frozenset[str]) -> None:
        module, node, time, caller = need.module, (need.module, at), need.called_at, need.caller
        statement = module.statements[at]
        alone = len(module.project.modules) == 1
        attributes = passed.union(() if alone else _ATTRIBUTE.findall(statement.source))
        may_call, runs_itself = statement.names.may_call, statement.names.calls
        if statement.kind == "class" and module.hooks_subclasses:
            may_call = statement.names.reads
        elif statement.kind == "class":  # `dataclass` and `property` run none of its methods
            runs_itself = not all(map(module.is_library, may_call))

        def taken(name: str) -> frozenset[str]:  # needs that differ in nothing else are met once
            return attributes if attributes and module.may_be_module(name) else attributes & _ANY

        # A type that the file lacks, as under `if TYPE_CHECKING:`, is not worth borrowing.
        lacked = {name for name in statement.names.only_annotate if not module.binders_of(name)}
        for name in sorted((statement.names.reads - lacked) | statement.names.updates):
            self._pending.append(_Need(module, name, at, time, node, caller, taken(name)))
            if name in may_call:
                self._pending.append(_Need(module, name, at, at, node, node, taken(name)))
        for name in sorted(statement.names.reads_later):
            self._pending.append(_Need(module, name, time, time, caller, caller, taken(name)))
        if runs_itself and caller != node and statement.names.reads_later:
            self._include(at, need._replace(called_at=at, reader=None, caller=node))
        for earlier in self._history(module).drawn_before(at) if self.extent > Extent.SURE else ():
            self._draws.append((earlier, _Need(module, "", earlier, earlier, node)))
        for imported in statement.imports:
            self._import(imported, _Need(module, "", time, time, caller, caller, attributes))

    def _import(self, imported: Import, need: _Need) -> None:
        module = need.module
        if link := self._note_import(module, imported):
            if by_star := link.name == "*":
                self._run_by.setdefault(link.module, module)
                link = link._replace(name=need.name)
            self._follow(link, need._replace(by_star=by_star))

    def _note_import(self, module: Module, imported: Import) -> Link | None:
        if link := module.link(imported):
            self.imports[module, imported.module] = module.find(imported.module) or link.module
        return link

    def _follow(self, link: Link, need: _Need) -> None:
        """Go on in the module that an import leads to."""
        module = link.module
        self.imports.setdefault((need.module, module.name), module)
        there = need._replace(module=module, before=END, called_at=END)
        taken = [link.name] if link.name else sorted(need.attributes)
        taken = [n for n in taken if link.name or module.binders_of(n) or module.child(n)]
        if not taken or need.attributes >= _ANY:
            self._take_all_that_is_cheap(there)
        for name in taken:
            events = self._history(module).events(name, self.extent)
            point = events[-1] + 1 if events and self._at_definitions else END
            self._pending.append(there._replace(name=name, before=point, called_at=point))

    def _take_all_that_is_cheap(self, need: _Need) -> None:
        """Give code whose names cannot be seen every global that is made without a call."""
        for name, binders in sorted(need.module.binders.items()):
            last = need.module.statements[binders[-1]]
            if last.kind in ("def", "class") or not (last.names.calls or last.kind == "other"):
                self._pending.append(need._replace(name=name, before=need.called_at))

    def _supplier(self, history: History, need: _Need) -> Module | None:
        """Find where to borrow a name from. A file that `%run` loads sees the caller's names."""
        module, name = need.module, need.name
        is_unbound = name not in history.wanted.functions and not module.binders_of(name)
        if is_unbound and need.by_star:
            return None
        if is_unbound and (caller := self._run_by.get(module)) and name in caller.binders:
            return None if hasattr(builtins, name) else caller
        if is_unbound and name not in self._suppliers and not hasattr(builtins, name):
            return next((other for other in module.run_by if name in other.binders), None)
        return self._suppliers[name] if self._lacks(history, name) else None

    def _lacks(self, history: History, name: str) -> bool:
        """Say whether another file's answer, or the starter, has to supply this name."""
        module = history.module
        if self._suppliers.get(name, module) is module:
            return False
        if name not in history.wanted.functions:
            return not module.binders_of(name)
        if hasattr(builtins, name) and not module.binders_of(name):
            return False  # `id(node)` is Python's own, though another file has a part of that name
        answer = history.answer(name)
        return not answer or bool(
            module.statements[answer.at].fault or history.is_unwritten(answer.at, name)
        )

    def _borrow(self, need: _Need, supplier: Module) -> None:
        node = need.module, -1 - [*self._suppliers, *sorted(supplier.binders)].index(need.name)
        self.borrowed[node] = need.name, supplier
        self.statements.setdefault(node, set())
        if need.reader:
            self.statements[need.reader].add(node)
        self._follow(Link(supplier, need.name), need._replace(reader=node))
        self.imports[need.module, "_supplier_of_" + need.name] = supplier
