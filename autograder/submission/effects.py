"""Finds the statements that change a global in place, or bind it from inside a function."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.submission.modules import Module
from autograder.submission.scopes import root

_FUNCTIONS_FOLLOWED = 100


class Effect(NamedTuple):
    module: Module  # whose global it is
    name: str
    at: int  # in the module that holds the statement
    binds: bool = False
    through: str = ""  # the function that does it, where that also gives a result


class Effects:
    """A change to a library, such as `np.random.seed(0)` or a patch, is never an effect."""

    def __init__(self, module: Module) -> None:
        self.own: dict[str, list[Effect]] = {}
        self.foreign: list[Effect] = []
        self._module = module
        self._writes: dict[tuple[Module, int], list[tuple[Module, str, bool]]] = {}
        views: dict[str, str] = {}  # after `row = table[0]`, changing `row` changes `table`
        for at, unit in enumerate(module.units):
            names = unit.names
            if not unit.never and (names.changes or names.pokes or names.calls):
                for effect in self._of(at, views):
                    if effect.module is module:
                        self.own.setdefault(effect.name, []).append(effect)
                    else:
                        self.foreign.append(effect)
            for name in names.binds:
                if unit.value == "alias":
                    views[name] = views.get(root(unit.value_path), unit.value_path)
                elif views:
                    views.pop(name, None)

    def _of(self, at: int, views: dict[str, str]) -> Iterator[Effect]:
        module, unit = self._module, self._module.units[at]
        changed, poked = set(unit.names.changes), set(unit.names.pokes)
        printing = any(call.callee in ("print", "display") for call in unit.names.calls)
        for callee, arguments in unit.names.calls:
            found = module.origin(callee, at)
            if found is None or (printing and unit.kind == "other"):
                continue
            holder, name, position = found
            function = holder.units[position]
            through = name if function.returns and not function.makes_function else ""
            if function.names.changes_arguments:
                changed.update(arguments)
            writes = self._written_by(holder, position)
            module.project.meter.spend(len(writes))
            for owner, written, binds in writes:
                yield Effect(owner, written, at, binds, through)
        for paths in (changed, poked):
            for path in paths | {views[root(path)] for path in paths if root(path) in views}:
                if root(path) not in unit.names.binds and (found := module.origin(path, at)):
                    target = found[0].units[found[2]]
                    passive = target.kind in ("def", "class") and paths is poked
                    if not passive or (target.kind == "class" and target.names.changes_arguments):
                        yield Effect(found[0], found[1], at)

    def _written_by(self, module: Module, at: int) -> list[tuple[Module, str, bool]]:
        """The globals that calling a function may write, also through those that it calls."""
        if (module, at) not in self._writes:
            writes = self._writes[module, at] = []
            functions = [(module, at)]
            for holder, position in functions:
                names = holder.units[position].names
                module.project.meter.spend(len(names.later) + len(names.later_binds))
                writes += [(holder, name, True) for name in names.later_binds]
                for path in names.later_changes:
                    if found := holder.origin(path):
                        writes.append((found[0], found[1], False))
                for path in sorted(names.later)[:_FUNCTIONS_FOLLOWED]:
                    found = holder.origin(path) if len(functions) < _FUNCTIONS_FOLLOWED else None
                    if found and (found[0], found[2]) not in functions:
                        functions.append((found[0], found[2]))
        return self._writes[module, at]
