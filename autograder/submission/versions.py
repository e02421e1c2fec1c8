"""Decides which of a name's bindings an answer means, and which are scratch work.

Python's rule, the last one wins, holds unless there is evidence of scratch work. Scratch work
that is the only source of a needed name is still run, unless it waits, draws or runs for long.
"""

import builtins
from bisect import bisect_left

from autograder.submission.effects import Effect, Effects
from autograder.submission.evidence import Evidence, Task
from autograder.submission.modules import Module
from autograder.submission.scopes import root
from autograder.submission.units import Unit


class Versions:
    """One module, as one exercise sees it."""

    def __init__(self, module: Module, effects: Effects, task: Task) -> None:
        self.module = module
        self.effects = effects
        self.task = task
        self.units = module.units
        self.evidence = Evidence(module, task)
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
                # If it fails, as on a missing data file, a plain value before it stays in force.
                earlier = self.units[history[index - 1]]
                if index and unit.value == "call" and earlier.value == "data":
                    chain += [] if earlier.names.calls else [history[index - 1]]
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
            holder.project.meter.spend(len(holder.binders[name]))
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
        if hasattr(builtins, name) and self.evidence.is_called(name):
            binders = {at for at in binders if self.evidence.is_callable(at, name)}  # not `sum = 0`
        changes = set()
        for effect in self.effects.own.get(name, ()):
            if effect.at not in binders and not self.evidence.only_caches(effect):
                changes.add(effect.at)
                if effect.binds and not self.module.binders.get(name):
                    binders.add(effect.at)
        events = [at for at in sorted(binders | changes) if not self.evidence.within(at, None)]
        is_part = name in self.task.functions or name in self.task.quiz
        if len(events) == 1 and (not is_part or self._is_lone_definition(events[0])):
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
        before = bisect_left(spare, self.evidence.first_reader(name))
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
        if (
            current is not None
            and self.evidence.needs_torch(at)
            and not self.evidence.needs_torch(current)
        ):
            return True  # a later exercise's, which could not even run in this one
        if name in task.functions:
            if self._is_code(current):
                starred = unit.imported and unit.imported.name == "*"
                library = unit.kind == "import" and not self.module.link_at(at)
                rival = (starred or library) and self.units[current or 0].kind != "import"
                return bool(rival and not unit.up) or not self.evidence.is_callable(at, name)
            return calls_itself or unit.value in ("data", "empty")
        if current is None:
            return False
        if self.evidence.is_callable(at, name):
            return (
                final and at > self.evidence.barrier and self.evidence.serves_later_code(name, at)
            )
        after_reader = at > self.evidence.first_reader(name)
        if self._is_code(current) and (after_reader or calls_itself):
            return True
        if not final:
            return False
        if at > self.evidence.barrier or (after_reader and unit.kind == "loop"):
            return self.units[current].value != "none" or at in self.evidence.trials
        if after_reader and self.units[current].value not in ("none", "empty"):
            is_input = (
                at > self.evidence.readers[name][-1]
                and self.evidence.last_trial_input.get(name, 0) > at
            )
            return is_input or at in self.evidence.trials
        return after_reader and at in self.evidence.trials

    def _spoils(self, name: str, at: int, previous: int, final: bool) -> bool:
        """Whether a change in place is an experiment on the value, not a step in building it."""
        if self.task.experiments.holds(self.module, at):
            return True
        if at > self.evidence.first_reader(name) and at in self.evidence.trials:
            return True
        if name in self.task.functions:
            return at in self.evidence.trials
        if name in self.task.quiz or not final:
            return False
        return previous < self.evidence.barrier < at and self.units[previous].value not in (
            "none",
            "empty",
        )

    def is_scratch_change(self, effect: Effect) -> bool:
        """The same, for a change to another module's global."""
        at = effect.at
        skipped = (
            self.evidence.within(at, self.evidence.trials)
            or at > self.evidence.barrier
            or self.evidence.only_caches(effect)
        )
        return skipped or self.task.experiments.holds(self.module, at)

    def _is_lone_definition(self, at: int) -> bool:
        return self.units[at].kind in ("def", "class") and not self.task.experiments.has(
            self.units[at]
        )

    def _is_code(self, at: int | None) -> bool:
        return at is not None and self.evidence.is_callable(at, "")
