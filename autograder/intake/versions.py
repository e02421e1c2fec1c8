"""Decides which of a name's bindings an answer means, and which are scratch work.

Python's rule, the last one wins, holds unless there is evidence of scratch work. Scratch work
that is the only source of a needed name is still run, unless it waits, draws or runs for long.
"""

import sys
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from autograder.intake.effects import Effect, Effects
from autograder.intake.handout import Experiments
from autograder.intake.modules import Module
from autograder.intake.scopes import root
from autograder.intake.units import Unit

_NOWHERE = sys.maxsize
_WRAPPERS = {
    "partial", "vectorize", "frompyfunc", "lru_cache", "cache", "wraps", "staticmethod",
    "jit", "njit", "script", "compile", "vmap", "no_grad", "enable_grad", "errstate",
}  # fmt: skip


@dataclass(frozen=True)
class Task:
    """What is looked for."""

    exercise: str
    functions: tuple[str, ...]
    quiz: tuple[str, ...]
    experiments: Experiments
    given: frozenset[str] = frozenset()  # the starter's definitions, word for word
    live: bool = False  # cells are in the order that they ran, so a check ends nothing


class Versions:
    """One module, as one exercise sees it."""

    def __init__(self, module: Module, effects: Effects, task: Task) -> None:
        self.module = module
        self.effects = effects
        self.task = task
        self.units = module.units
        self._histories: dict[tuple[str, bool], list[int]] = {}

    def final(self, name: str) -> list[int]:
        """The statements that make the value which a function finds when it is called."""
        history = self.history(name, final=True)
        return self._back_from(name, history, len(history), None)

    def at(self, name: str, position: int) -> list[int]:
        """The same, for a name that the statement at `position` reads as it runs."""
        history = self.history(name, final=False)
        if count := bisect_left(history, position):
            return self._back_from(name, history, count, position)
        if name in self.units[position].names.binds and self.units[position].kind != "value":
            return []
        return [at for at in self.final(name) if at != position]  # its cell was moved down

    def _back_from(
        self, name: str, history: list[int], count: int, reader: int | None
    ) -> list[int]:
        chain: list[int] = []
        imports: set[str] = set()
        for index in range(count - 1, -1, -1):
            at, unit = history[index], self.units[history[index]]
            if unit.kind == "import" and not unit.up:
                # An import that fails leaves an earlier one in force, and `import a.b` adds to it.
                if unit.source not in imports:
                    chain.append(at)
                imports.add(unit.source)
                if self.module.link_at(at) and unit.imported and unit.imported.name:
                    break
                continue
            if imports and unit.kind != "import":
                break
            chain.append(at)
            if self._replaces(at, name, reader):
                break
            if reader is not None and unit.kind != "import" and name in unit.names.reads:
                break  # it asks for the earlier ones itself
        return chain[::-1]

    def _replaces(self, at: int, name: str, reader: int | None) -> bool:
        unit = self.units[at]
        if name not in unit.names.binds or unit.kind in ("loop", "other"):
            return False
        if not unit.up or reader is None:
            return not unit.up
        other = self.units[reader]
        return (at - unit.up, unit.branch) == (reader - other.up, other.branch)

    def is_unwritten(self, at: int, name: str) -> bool:
        unit = self.units[at]
        if link := self.module.link_at(at):
            found = link.name and link.module.origin(name if link.name == "*" else link.name)
            if not found:
                return False
            # The last definition may be an untouched starter below the real one.
            holder, name, _ = found
            return all(self._is_stub(holder.units[p], name) for p in holder.binders[name])
        return self._is_stub(unit, name)

    def _is_stub(self, unit: Unit, name: str) -> bool:
        if name in self.task.quiz:
            return unit.value == "none" or unit.text == ""
        if name in self.task.functions:
            return unit.stub or unit.value == "none" or unit.source in self.task.given
        return unit.stub

    def history(self, name: str, final: bool) -> list[int]:
        """In order, every statement that binds or changes the name and is not scratch work."""
        if (name, final) not in self._histories:
            self._histories[name, final] = self._history(name, final)
        return self._histories[name, final]

    def _history(self, name: str, final: bool) -> list[int]:
        binders = set(self.module.binders_of(name))
        changes = set()
        for effect in self.effects.own.get(name, ()):
            if effect.at not in binders and not self._only_caches(effect):
                changes.add(effect.at)
                if effect.binds and not self.module.binders.get(name):
                    binders.add(effect.at)
        events = [at for at in sorted(binders | changes) if not self._within(at, None)]
        is_part = name in self.task.functions or name in self.task.quiz
        if len(events) == 1 and not is_part:
            return events if binders else []

        unwritten = [at for at in events if at in binders and self.is_unwritten(at, name)]
        broken = [at for at in events if self.units[at].kind == "broken"]
        unusable = {*unwritten, *broken}
        events = [at for at in events if at not in unusable]
        kept = self._sift(name, events, binders, final, None)
        if kept or unusable:
            return kept or broken[-1:] or unwritten[-1:]
        spare = [at for at in events if at in binders]
        if is_part or not spare:
            return []
        before = bisect_left(spare, self._first_reader(name))
        return self._sift(name, events, binders, final, spare[max(before - 1, 0)])

    def _sift(
        self, name: str, events: list[int], binders: set[int], final: bool, forced: int | None
    ) -> list[int]:
        kept: list[int] = []
        current: int | None = None
        attached = False  # whether a change here is a change to the kept value
        for at in events:
            names = self.units[at].names
            if at in binders and (name not in names.updates or current is None):
                attached = at == forced or not self._is_scratch(name, at, current, final)
                if attached:
                    kept.append(at)
                    current = at
            elif at in binders and self._is_code(current):
                attached = not self._is_scratch(name, at, current, final)
                kept += [at] * attached
            elif attached and not self._spoils(name, at, kept[-1], final):
                kept.append(at)
        return kept

    def _is_scratch(self, name: str, at: int, current: int | None, final: bool) -> bool:
        unit, task = self.units[at], self.task
        calls_itself = any(root(call.callee) == name for call in unit.names.calls)
        if name in unit.names.targets and (final or unit.kind == "loop"):
            return True
        is_part = name in task.quiz or name in task.functions
        if task.experiments.holds(self.module, at, varied=not is_part):
            return True
        if name in task.quiz:
            return False
        if name in task.functions:
            if self._is_code(current):
                starred = unit.imported and unit.imported.name == "*"
                library = unit.kind == "import" and not self.module.link_at(at)
                rival = (starred or library) and self.units[current or 0].kind != "import"
                return bool(rival and not unit.up) or not self.is_callable(at, name)
            return calls_itself or unit.value in ("data", "empty")
        if current is None:
            return False
        if self.is_callable(at, name):
            return final and at > self._barrier and self._serves_later_code(name, at)
        after_reader = at > self._first_reader(name)
        if self._is_code(current) and (after_reader or calls_itself):
            return True
        if not final:
            return False
        if at > self._barrier or (after_reader and unit.kind == "loop"):
            return self.units[current].value != "none" or at in self._trials
        if after_reader and self.units[current].value not in ("none", "empty"):
            is_input = at > self._readers[name][-1] and self._last_trial_input.get(name, 0) > at
            return is_input or at in self._trials
        return after_reader and at in self._trials

    def _spoils(self, name: str, at: int, previous: int, final: bool) -> bool:
        """Whether a change in place is an experiment on the value, not a step in building it."""
        if self.task.experiments.holds(self.module, at):
            return True
        if at > self._first_reader(name) and at in self._trials:
            return True
        if name in self.task.functions:
            return at in self._trials
        if name in self.task.quiz or not final:
            return False
        return previous < self._barrier < at and self.units[previous].value not in ("none", "empty")

    def is_scratch_change(self, effect: Effect) -> bool:
        """The same, for a change to another module's global."""
        at = effect.at
        skipped = self._within(at, self._trials) or at > self._barrier or self._only_caches(effect)
        return skipped or self.task.experiments.holds(self.module, at)

    def _only_caches(self, effect: Effect) -> bool:
        """A trial of a helper that remembers its results."""
        return bool(effect.through) and effect.through in self._readers

    def _within(self, at: int, positions: set[int] | None) -> bool:
        """Whether the unit, or a header over it, is never run or is one of `positions`."""
        while not (self.units[at].never or (positions and at in positions)):
            if not self.units[at].up:
                return False
            at -= self.units[at].up
        return True

    def _is_code(self, at: int | None) -> bool:
        return at is not None and self.is_callable(at, "")

    def is_callable(self, at: int, name: str) -> bool:
        """Whether the unit binds a function, a class or a module, going by its form."""
        module, unit = self.module, self.units[at]
        for _ in range(10):
            if unit.kind != "value" or unit.value not in ("alias", "call"):
                return unit.kind in ("def", "class", "import", "broken") or unit.value == "lambda"
            path = unit.value_path
            found = module.origin(path, at)
            if unit.value == "call":
                if found is None:
                    return path.rpartition(".")[2] in _WRAPPERS
                callee = found[0].units[found[2]]
                wraps = any(name in call.arguments for call in unit.names.calls)
                return callee.makes_function or (
                    wraps and callee.kind == "def" and found[1] != name
                )
            if found is None:
                return True  # a library's
            module, at, unit = found[0], found[2], found[0].units[found[2]]
        return False

    @cached_property
    def _readers(self) -> dict[str, list[int]]:
        """For each name, the functions that read it among those that the answers can reach."""
        readers: dict[str, list[int]] = {}
        names, seen = list(self.task.functions), set(self.task.functions)
        visited: set[int] = set()
        for name in names:
            for at in self.module.binders.get(name, ()):
                unit = self.units[at]
                if at in visited or unit.kind not in ("def", "class", "value"):
                    continue
                visited.add(at)
                for read in {root(path) for path in unit.names.later}:
                    readers.setdefault(read, []).append(at)
                aliased = {unit.value_path} if unit.value == "alias" else set()
                found = {root(path) for path in unit.names.later | aliased} - seen
                seen |= found
                names += found
        return {name: sorted(positions) for name, positions in readers.items()}

    def _first_reader(self, name: str) -> int:
        return self._readers[name][0] if name in self._readers else _NOWHERE

    def _serves_later_code(self, name: str, at: int) -> bool:
        """Whether a helper below the check is another exercise's, not a correction of ours."""
        if self.units[at].kind == "import":
            return True
        return self._read_after_barrier.get(name, False)

    @cached_property
    def _read_after_barrier(self) -> dict[str, bool]:
        ours = {at for positions in self._readers.values() for at in positions}
        return {
            root(path): True
            for at in range(self._barrier, len(self.units))
            for path in self.units[at].names.later
            if at not in ours and root(path) not in self.units[at].names.binds
        }

    @cached_property
    def _barrier(self) -> int:
        """The check that follows the answers: what a name held there is what the student saw."""
        written = [
            at
            for name in self.task.functions
            for at in self.module.binders.get(name, ())
            if self.units[at].kind in ("def", "class") and not self.units[at].stub
        ]
        if self.task.live or not written:
            return _NOWHERE
        checks = self.module.checks[bisect_left(self.module.checks, max(written)) :]
        own = [at for at in checks if self.units[at].checks == self.task.exercise]
        return (own[-1:] or checks or [_NOWHERE])[0]

    @cached_property
    def _trials(self) -> set[int]:
        """The statements that call an answer, or use what such a call gave."""
        trials: set[int] = set()
        callers, results = set(self.task.functions), set[str]()
        for at, unit in enumerate(self.units):
            names = unit.names
            if unit.kind in ("def", "class") or unit.value in ("lambda", "alias"):
                if any(root(path) in callers for path in (*names.later, unit.value_path)):
                    callers |= names.binds
                if unit.value != "alias":
                    results -= names.binds
                    continue
            if (
                (unit.up and at - unit.up in trials)
                or any(root(call.callee) in callers for call in names.calls)
                or (results and any(root(path) in results for path in names.reads))
            ):
                trials.add(at)
                results |= names.binds - callers
            elif results:
                results -= names.binds
        return trials

    @cached_property
    def _last_trial_input(self) -> dict[str, int]:
        return {root(p): at for at in sorted(self._trials) for p in self.units[at].names.reads}
