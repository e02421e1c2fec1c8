"""Reads a file in each of the ways in which its student may have meant it.

A name may be bound several times, and nothing here decides which binding was meant. The file is
read as it stood at the answer's definition, at the checks that cover it, and at the end. The judge
marks the first reading, and the others only if that one fails.

    HALF = 1.0
    def penalty(w): return HALF * w @ w      # first reading: HALF is 1.0
    HALF = 0.5                               # second reading: HALF is 0.5
"""

import builtins
import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from autograder.submission import limits
from autograder.submission.assembly import program_of
from autograder.submission.history import Extent, Found, History
from autograder.submission.modules import Module
from autograder.submission.needs import END, Needs, Node
from autograder.submission.order import Turns
from autograder.submission.saved import Saved, likeliest
from autograder.submission.whole import add_whole_files
from autograder.submission.work import Reading, Readings
from autograder.worker.program import ANY_IMPORTER

_POINTS = 4


class Reader:
    """Makes one exercise's readings, and adds their statements to `statements_run`.

    `check(name)` covers the exercise for each of `groups`.
    """

    def __init__(
        self,
        history: Callable[[Module], History],
        suppliers: Mapping[str, Module],
        statements_run: set[Node],
        groups: Collection[str] = (),
        live: bool = False,
        saved: Collection[Saved] = (),
    ) -> None:
        self._statements_run = statements_run
        self._history = history
        self._suppliers = suppliers
        self._groups = groups
        self._live = live  # in a running notebook, every rerun defines an answer again
        self._saved = saved
        self._first: dict[str, Needs] = {}

    def readings(self, part: str, answer: Found, second: Found | None) -> Readings:
        """Give an answer's readings, which those of a `second` answer follow."""
        first = self.first(part, answer)
        return Readings(first, lambda: self._later(part, answer, first, second))

    def first(self, part: str, answer: Found) -> Reading:
        """Make the reading that runs only what visibly binds or changes a needed name."""
        module = answer.module
        if part in self._history(module).wanted.quiz:
            module.project.meter.left += limits.LATER_STEPS  # its one reading is a later one
            return self.last(part, part, module)
        needs = self._needs(module, part, _after(answer), Extent.SURE)
        self._first[part] = needs
        return self._reading(part, part, module, needs)

    def last(self, part: str, name: str, module: Module) -> Reading:
        """Make the reading that importing the file would give."""
        needs = Needs(
            lambda m: self._history(m).of_variables, self._suppliers, Extent.IMPORT, only=module
        )
        needs.add(module, name, END)
        return self._reading(part, name, module, needs)

    def _later(
        self, part: str, answer: Found, first: Reading, second: Found | None
    ) -> Iterator[Reading]:
        differing = self._differing(part, answer, first)
        yield from differing
        yield from self._whole(part, answer, [first, *differing])
        with contextlib.suppress(limits.TooTangled):
            if second:
                second.module.project.meter.left = limits.LATER_STEPS
                yield (first := self.first(part, second))
                yield from self._differing(part, second, first)

    def _differing(self, part: str, answer: Found, first: Reading) -> list[Reading]:
        """List an answer's other readings. Those that call less come first."""
        readings = {first.program.statements: first}
        answer.module.project.meter.left = limits.LATER_STEPS
        with contextlib.suppress(limits.TooTangled):
            names = self._first[part].names if part in self._first else ()
            if all(self._history(module).is_fixed(name) for module, name in names):
                return []
            for reading in self._others(part, answer):
                key = reading.program.statements
                known = readings.get(key, reading)
                readings[key] = replace(known, rank=max(known.rank, reading.rank))
        first, *others = readings.values()  # the first has been handed on with a rank of 0
        return [replace(other, rank=other.rank - first.rank) for other in others]

    def _whole(self, part: str, answer: Found, others: list[Reading]) -> list[Reading]:
        """List the reading that runs the imported files whole, if it adds to the `others`."""
        module, wanted = answer.module, self._history(answer.module).wanted
        if part in wanted.quiz or not module.project.modules[1:]:
            return []
        module.project.meter.left = limits.LATER_STEPS
        try:
            needs = Needs(self._history, {}, Extent.IMPORT, only=module)
            needs.add(module, part, END)
            if not (turns := add_whole_files(needs, module, wanted.is_package)):
                return []
            # Each name but the answer's has the value that Python leaves it with.
            needs.used = {(module, part): needs.used[module, part]}
            reading = self._reading(part, part, module, needs, turns)
        except limits.TooTangled:
            return []
        if {*reading.program.statements} in ({*other.program.statements} for other in others):
            return []
        return [replace(reading, is_whole=True)]

    def _others(self, part: str, answer: Found) -> Iterator[Reading]:
        module = answer.module
        for extent in Extent:
            points = [END] if extent == Extent.SCRIPT else self._points(part, answer)
            found: dict[object, Reading] = {}
            for point in points:
                is_first = extent == Extent.SURE and point == _after(answer)
                needs = self._first[part] if is_first else self._needs(module, part, point, extent)
                reading = self._reading(part, part, module, needs)
                found.setdefault(reading.program.statements, reading)
            # A reading that leaves out no call which might matter shows a failure best.
            distinct = [replace(item, rank=int(extent > Extent.SURE)) for item in found.values()]
            del distinct[_POINTS // 2 : -_POINTS // 2]
            yield from distinct
        yield from self._without_doubted(part, answer)

    def _without_doubted(self, part: str, answer: Found) -> Iterator[Reading]:
        """Make the reading that has no broken cell, and the earlier answer of each doubted part."""
        first, point = self._first[part], _after(answer)
        doubted = {(m, at) for m in {m for m, _ in first.statements} for at in m.in_broken_cells}
        for module, name in first.names:
            if name not in self._first or (module, name) not in self._first[name].used:
                continue
            history = self._history(module)
            needed = (at for other, at in self._first[name].statements if other is module)
            if (earlier := history.earlier_answer(name, needed)) is not None:
                doubted |= {(module, p) for p in history.events(name, Extent.IMPORT) if p > earlier}
                if (module, name) == (answer.module, part):
                    point = _after(answer._replace(at=earlier))
        if not doubted.isdisjoint(first.statements):
            needs = Needs(self._history, self._suppliers, Extent.IMPORT, doubted=doubted)
            needs.add(answer.module, part, point)
            yield self._reading(part, part, answer.module, needs)

    def _points(self, part: str, answer: Found) -> list[int]:
        """List the definition, the checks below it (or else its first use), and the end."""
        start, statements = _after(answer), answer.module.statements
        checks = [
            at
            for at in range(start, len(statements))
            if (named := statements[at].checks) is not None
            and (not named or part in named or named.intersection(self._groups))
        ]
        uses = answer.module.readers.get(part, ())
        trials = [at for at in uses if at >= start and part in statements[at].names.callees]
        return [start, *(checks or trials[:1]), END]

    def _needs(self, module: Module, name: str, point: int, extent: Extent) -> Needs:
        at_definitions = extent == Extent.SURE and point != END
        needs = Needs(self._history, self._suppliers, extent, at_definitions)
        needs.add(module, name, point)
        # After `sigmoid = logistic`, code that calls `logistic` calls that part.
        aliases = self._history(module).aliases
        for part, function in aliases.items():
            if (module, function) in needs.names and function != aliases.get(name):
                needs.add(module, part, END)
        return needs

    def _reading(
        self, part: str, name: str, module: Module, needs: Needs, turns: Turns | None = None
    ) -> Reading:
        wanted, saved = self._history(module).wanted, self._add_saved(needs, module)
        events = self._history(module).events(name, needs.extent)
        binders = set(module.binders_of(name))
        at = max(p for p in events if p <= needs.used[module, name] and p in binders)
        reached = {n for m, n in needs.names if not hasattr(builtins, n) or m.binders_of(n)}
        uses = tuple(other for other in wanted.functions if other != part and other in reached)
        program = program_of(needs, {part: (name, (module, at))}, turns)
        if saved:
            program = program._replace(imports=(*program.imports, *saved))
        self._statements_run.update(needs.statements)
        notes = (*self._redefined(module, part, at), *self._notes(module, at, needs))
        return Reading(program, uses, notes)

    def _add_saved(self, needs: Needs, own: Module) -> list[tuple[str, str, str]]:
        """Add the classes that collected files name, if the code may load one. Give the imports."""
        sources = (module.statements[at].source for module, at in needs.statements if at >= 0)
        if not (self._saved and any("load" in source for source in sources)):
            return []
        modules: dict[str, str] = {}
        for saved in likeliest(self._saved, own, needs.imports.values()):
            for name in saved.classes:
                if (saved.module, name) not in needs.names:
                    needs.add(saved.module, name, END)
            modules.update(saved.imports())
        return [(ANY_IMPORTER, *pair) for pair in modules.items()]

    def _redefined(self, module: Module, part: str, at: int) -> Iterator[str]:
        history = self._history(module)
        answer = history.answer(part)
        others = [
            p
            for p in module.binders.get(part, ())
            if module.top(p) != module.top(at) and module.statements[p].kind != "import"
            if not history.is_unwritten(p, part)
        ]
        if self._live or not answer or part in module.statements[at].names.reads:
            return
        if at == answer.at and any(p < at for p in others):
            place = module.place(at)
            yield f"`{part}` is defined more than once. The last definition counts ({place})."
        elif at != answer.at and answer.at in others:
            yield f"`{part}` is defined more than once. The one in {module.place(at)} was marked."

    def _notes(self, module: Module, answer: int, needs: Needs) -> Iterator[str]:
        history = self._history(module)
        told = set()
        for (lacking, _), (name, supplier) in needs.borrowed.items():
            lacks, is_own = f"does not define or import `{name}`", lacking.project is module.project
            if supplier.project is not module.project:
                told.add(f"Your file {lacks}, so the starter's was used.")
            elif is_own and name not in lacking.binders and lacking.file != supplier.file:
                told.add(f"`{lacking.file}` {lacks}, so the one in `{supplier.file}` was used.")
        yield from sorted(told)
        for name in sorted(name for other, name in needs.used if other is module):
            binders = [at for at in module.binders.get(name, ()) if not module.statements[at].aside]
            taken = [at for at in binders if (module, at) in needs.statements]
            sources = {module.statements[at].source for at in taken}
            left = [at for at in binders if module.statements[at].source not in sources]
            left = [at for at in left if not history.is_unwritten(at, name)]
            is_part = name in history.wanted.functions or name in history.wanted.quiz
            if taken and left and max(left[-1], taken[-1]) > answer and not is_part:
                # A binding in a block, or by a call, may never have happened.
                last = module.statements[taken[-1]]
                used = f"with the `{name}` in {module.place(taken[-1])}, and not"
                yield (
                    f"`{name}` is set more than once. This was marked "
                    f"{'without' if last.up or last.names.calls else used} the one in "
                    f"{module.place(left[-1])}."
                )


def _after(answer: Found) -> int:
    """Give the position just after an answer's definition, and any block around it."""
    top = answer.module.top(answer.at)
    return top + answer.module.statements[top].size
