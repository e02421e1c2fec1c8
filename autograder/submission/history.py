"""Lists the statements of one module that bind or change a name."""

import builtins
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from autograder.submission.draws import earlier_draws, may_draw
from autograder.submission.forms import hands_on
from autograder.submission.modules import Module
from autograder.submission.syntax import meaning

# `from numpy import *` and its like replace these built-ins, and leave the others.
_REPLACED = {"abs", "all", "any", "bool", "divmod", "max", "min", "pow", "round", "sum"}
_BUILT_IN = frozenset(vars(builtins))


class Extent(IntEnum):
    """How much of a file a reading takes into account."""

    SURE = 0  # only what visibly binds or changes a name
    IMPORT = 1  # all that might, if the file were imported
    SCRIPT = 2  # also what stands under a main guard or in an experiment


class State(IntEnum):
    """How good a file's answer to a part is. The highest is chosen."""

    UNWRITTEN = 0
    DOUBTFUL = 1  # it may be no function, or cannot run in this exercise
    BROKEN = 2
    WRITTEN = 3


class Found(NamedTuple):
    """The statement that is one file's answer to a part."""

    module: Module
    at: int
    state: State


@dataclass(frozen=True)
class Wanted:
    """What is looked for in the files, for one exercise."""

    functions: tuple[str, ...]
    quiz: tuple[str, ...] = ()
    handed_out: Mapping[str, set[str]] = field(default_factory=dict)  # see `_is_handed_out`
    numpy_only: bool = False
    parts: tuple[str, ...] = ()  # all that is checked, with each method as `Class.method`
    is_package: bool = False  # whether the starter is a folder of files


def _prefer(positions: list[int], better: list[int]) -> list[int]:
    return better or positions


class History:
    """One module, as one exercise's functions see it, or its variables if `is_of_variables`."""

    def __init__(self, module: Module, wanted: Wanted, is_of_variables: bool = False) -> None:
        self._is_of_variables = is_of_variables
        self.module = module
        self.wanted = wanted
        self._statements = module.statements
        self._answers: dict[str, Found | None] = {}
        self._events: dict[tuple[str, Extent], list[int]] = {}

    @cached_property
    def of_variables(self) -> "History":
        """The history in which any use of a value may change it, as a variable has one reading."""
        return self if self._is_of_variables else History(self.module, self.wanted, True)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Each part whose answer is just another name for a helper, and that helper."""
        found, parts = {}, self.wanted.functions
        for part in parts:
            if (answer := self.answer(part)) and self._statements[answer.at].value == "alias":
                helper = self._statements[answer.at].value_name
                kinds = [self._statements[at].kind for at in self.module.binders.get(helper, ())]
                if kinds == ["def"] and helper not in parts:
                    found[part] = helper
        return found

    def answer(self, name: str) -> Found | None:
        """Find this module's answer to a part: its last real definition."""
        if name not in self._answers:
            self._answers[name] = self._answer(name)
        return self._answers[name]

    def events(self, name: str, extent: Extent) -> list[int]:
        """List in order the statements that make a name's value, as far as `extent` goes."""
        if (name, extent) not in self._events:
            self._events[name, extent] = self._find_events(name, extent)
        return self._events[name, extent]

    def drawn_before(self, at: int) -> list[int]:
        """List the statements just before this one that decide which random numbers it gets."""
        return self._earlier_draws.get(at, []) if may_draw(self._statements[at]) else []

    def is_fixed(self, name: str) -> bool:
        """Say whether a name has the same value, under the same settings, in every reading."""
        if self.module.settings:
            return False
        events = self.events(name, Extent.SCRIPT)
        if events and (events[1:] or name in _BUILT_IN or self._statements[events[0]].up):
            return False
        return events == self.events(name, Extent.SURE) and not any(map(self.drawn_before, events))

    def replaces(self, at: int, name: str) -> bool:
        """Say whether a statement always gives a name a new value, whatever it held before."""
        statement = self._statements[at]
        binds = statement.kind in ("def", "class", "value") and name in statement.names.binds
        return binds and not statement.up

    def is_unwritten(self, at: int, name: str) -> bool:
        """Say whether a statement is as good as no binding, because the handout left it so."""
        statement = self._statements[at]
        if link := self.module.link_at(at):
            theirs = name if link.name == "*" else link.name or ""
            places = link.module.binders.get(theirs, [])
            return bool(places) and all(link.module.statements[p].stub for p in places)
        if name in self.wanted.quiz:
            if statement.value == "blank":  # only a function's `global` can fill that in
                return not (name in self.module.setters and self._is_filled_in(at, name))
            return self._is_handed_out(at, name) and not self._is_filled_in(at, name)
        if "singledispatch" in statement.source and self.module.changing(name):
            return False  # its work is in what `@name.register` adds
        if name not in self.wanted.functions:  # in a branch, a helper may be meant to do nothing
            return statement.stub and not statement.up
        return statement.stub or statement.value == "blank" or self._is_handed_out(at, name)

    def earlier_answer(self, name: str, needed: Iterable[int]) -> int | None:
        """Find the definition before the answer, if the answer may be another thing of its name.

        That is so for `standardize = StandardScaler`, in a numpy exercise for an answer whose
        `needed` statements import torch, and in a cell that a syntax error has kept from running.
        """
        if (answer := self.answer(name)) is None:
            return None
        aliased = self.module.binders.get(self._statements[answer.at].value_name, ())
        is_library = self._statements[answer.at].value == "alias" and all(
            map(self._is_library, aliased)
        )
        never_run = self.module.in_broken_cells
        if not (answer.at in never_run or is_library or self._torch_imports.intersection(needed)):
            return None
        earlier = (
            p for p in self.events(name, Extent.SURE) if p < answer.at and p not in never_run
        )
        return max((at for at in earlier if self._statements[at].value != "alias"), default=None)

    def is_changeable(self, name: str) -> bool:
        """Say whether a call that is given a name's value could change it."""
        binders = self.module.binders_of(name)
        is_inert = (self.module.is_inert(at) or self._imports_inert(at, name) for at in binders)
        return name not in self.wanted.functions and not all(is_inert)

    def _imports_inert(self, at: int, name: str) -> bool:
        """Say whether an import brings a library, or anything from a file that holds no state."""
        link = self.module.link_at(at)
        if link is None or link.name is None:
            return False
        theirs = name if link.name == "*" else link.name
        return link.module.holds_no_state or link.module.is_library(theirs)

    def _answer(self, name: str) -> Found | None:
        binders = self.module.binders_of(name)
        unwritten = [at for at in binders if self.is_unwritten(at, name)]
        broken = [at for at in binders if self._statements[at].fault]
        sound = sorted({*binders} - {*unwritten, *broken})
        loops = {at for at in sound if name in self._statements[at].names.loop_variables}
        sound = [at for at in sound if at not in loops]
        if name in self.wanted.quiz:  # a search may leave its answer in the loop's variable
            doubtful = [at for at in sorted(loops) if not self._is_aside(at)]
            searches = (at for at in doubtful if self._statements[at].names.breaks)
            real = sorted({*sound, *searches})
        else:
            real = [at for at in sound if self._is_definition(at) and not self._is_library(at)]
            doubtful = [at for at in sound if self._may_define(at, name, unwritten)]
        for setback in (self._needs_torch, self._is_aside, self._is_star):
            real = _prefer(real, [at for at in real if not setback(at)])
        if real:
            state = State.DOUBTFUL if self._needs_torch(real[-1]) else State.WRITTEN
            return Found(self.module, real[-1], state)
        for positions, state in (
            (doubtful, State.DOUBTFUL),
            (broken, State.BROKEN),
            (unwritten, State.UNWRITTEN),
        ):
            if positions:
                return Found(self.module, positions[-1], state)
        return None

    def _may_define(self, at: int, name: str, unwritten: list[int]) -> bool:
        """Say whether a statement might make a function, as `f = partial(g, 2)` does."""
        statement = self._statements[at]
        if statement.kind == "import":  # a starter below it has replaced it
            return not unwritten or unwritten[-1] < at
        is_data = statement.value in ("constant", "container") or statement.value_name == name
        return not (is_data or (unwritten and statement.aside))

    def _find_events(self, name: str, extent: Extent) -> list[int]:
        module, statements = self.module, self._statements
        if name not in module.touched and "*" not in module.binders:
            return []
        is_part = name in self.wanted.functions or name in self.wanted.quiz
        answer = self.answer(name) if is_part else None
        binders = self._binders(name, extent, answer)
        only_imported = all(statements[at].kind == "import" for at in binders)
        changers = module.changers.get(name, [])
        if name in self.wanted.quiz:  # freeing its memory does not take the answer back
            changers = [at for at in changers if name not in statements[at].names.deletes]
        if binders and all(map(self._is_library, binders)):
            changers = self._library_changers(binders) if extent > Extent.SURE else []
        if extent == Extent.SURE:
            changers = [at for at in changers if not self._may_train(at)]
        else:
            changers = [*changers, *(self._extenders(name, answer) if answer else ())]
            changers += self._might_change(name)
        if extent < Extent.SCRIPT and not (binders and all(map(self._is_aside, binders))):
            changers = [at for at in changers if not statements[at].aside]
        if only_imported and not is_part and (name not in _BUILT_IN or name in _REPLACED):
            binders = binders + module.binders.get("*", [])  # any of them may bring the name
        events: list[int] = []
        for at in sorted({*binders, *changers}):
            if answer or not (events and self._repeats(at, events[-1])):
                events.append(at)
        module.project.meter.spend(len(events))
        return events

    def _library_changers(self, imports: list[int]) -> list[int]:
        """Find what sets a library up under any of its names, as `mp.dps = 50` does for `mpf`."""
        statements, packages = self._statements, {self._package(at) for at in imports}
        self.module.project.meter.spend(len(self.module.changers) // 10)
        return [
            at
            for name, changers in self.module.changers.items()
            if any(self._package(p) in packages for p in self.module.binders.get(name, [])[:1])
            for at in changers
            if not statements[at].names.binds  # `y = np.add(…)` changes nothing
        ]

    def _package(self, at: int) -> str:
        """Name the library that a statement imports, if it is such an import."""
        return self._statements[at].imports[0].module.split(".")[0] if self._is_library(at) else ""

    def _may_train(self, at: int) -> bool:
        """Say whether a statement is a loop that calls one of the student's functions."""
        names = self._statements[at].names
        callees = (p for name in names.callees for p in self.module.binders.get(name, ()))
        return bool(names.loop_variables) and any(
            self._statements[p].kind == "def" for p in callees
        )

    def _extenders(self, name: str, answer: Found) -> list[int]:
        """Find what may add to a class or a decorated answer, as `@add_to_class(Net)` does."""
        if not self._statements[answer.at].names.calls:
            return []
        used = ((at, self._statements[at].names) for at in self.module.readers.get(name, ()))
        return [at for at, names in used if names.calls and name in names.reads - names.callees]

    def _repeats(self, at: int, earlier: int) -> bool:
        """Say whether a statement only repeats an earlier one, as a helper that is pasted twice."""
        statement, before = self._statements[at], self._statements[earlier]
        same_result = statement.kind in ("import", "def") and not statement.names.reads
        return same_result and statement.source == before.source and not before.up

    def _binders(self, name: str, extent: Extent, answer: Found | None) -> list[int]:
        statements, binders = self._statements, self.module.binders_of(name)
        sound = [at for at in binders if not (statements[at].fault or self.is_unwritten(at, name))]
        if extent == Extent.SCRIPT and not answer:  # a helper may have been switched off
            stubs = (at for at in binders if statements[at].stub)
            sound = sorted({*sound, *(p for p in stubs if not statements[p].is_unfinished)})
        binders = _prefer(binders, sound)
        if answer:  # only its own definitions and, in a later reading, what rebinds it
            fit = self._is_definition if extent == Extent.SURE else self._is_not_star
            fitting = [at for at in sound if fit(at) and not self._is_library(at)]
            if extent == Extent.SURE or name in self.wanted.quiz:
                fitting = [at for at in fitting if at < answer.at]
            if extent < Extent.SCRIPT:
                fitting = [p for p in fitting if not (self._is_aside(p) or self._needs_torch(p))]
            return sorted({answer.at, *fitting})
        if extent < Extent.SCRIPT:
            binders = _prefer(binders, [at for at in binders if not statements[at].aside])
        if extent > Extent.SURE:
            return binders
        for_itself = [at for at in binders if name not in statements[at].names.loop_variables]
        binders = _prefer(binders, for_itself)
        binders = _prefer(binders, [at for at in binders if not self._needs_torch(at)])
        # After `sum = 0` or `relu = relu(x)`, code that calls the name still means the function.
        definitions = {at for at in binders if self._is_definition(at)}
        first = -1 if name in _BUILT_IN else min(definitions, default=len(statements))
        return [at for at in binders if at in definitions or at < first]

    def _might_change(self, name: str) -> set[int]:
        """Find the statements that call something with a way to reach this name's value.

        For a function, a call of an answer is not among them: trying one out does not build it.
        A variable also needs any other use, since a loop may use up an iterator.
        """
        module, statements = self.module, self._statements
        seen = set() if self._is_of_variables else {*self.wanted.functions}
        found: set[int] = set()
        ways = module.setters.get(name, [])
        if self._is_plain_class(name):
            given = [
                p for p in module.readers.get(name, ()) if hands_on(statements[p].source, name)
            ]
            found, ways = {at for at in given if statements[at].names.calls}, ways + given
        elif self.is_changeable(name):
            ways = ways + module.binders_of(name)
            if any(map(module.link_at, module.binders_of(name))):  # that module may change it
                ways = ways + [at for at in range(len(statements)) if module.link_at(at)]
        reached = list({bound for at in ways for bound in module.bound_at(at)} - seen)
        seen.update(reached)
        for reaching in reached:
            readers = module.readers.get(reaching, ())
            module.project.meter.spend(len(readers))
            for at in readers:
                names = statements[at].names
                acts = self._is_of_variables or names.calls or names.changes
                if acts and reaching in names.reads | names.updates:
                    found.add(at)
                reached += names.binds - seen
                seen |= names.binds
        return found

    def _is_plain_class(self, name: str) -> bool:
        """Say whether a name only ever means a helper class that its own objects cannot change."""
        binders = self.module.binders_of(name)
        if not binders or name in self.wanted.functions or self.module.hooks_subclasses:
            return False
        return all(self._statements[at].is_plain_class for at in binders)

    def _is_definition(self, at: int) -> bool:
        """Say whether a statement binds a function, a class or a module, going by its form."""
        statement = self._statements[at]
        for _ in range(10):
            if statement.value != "alias":
                break
            binders = self.module.binders.get(statement.value_name)
            if not binders:
                return True  # a built-in, or a name from a star import
            at = max((position for position in binders if position < at), default=binders[0])
            statement = self._statements[at]
        return statement.kind in ("def", "class", "import") or statement.value == "lambda"

    def _is_handed_out(self, at: int, name: str) -> bool:
        """Say whether a definition is a starter's or an experiment's, apart from its comments."""
        given = self.wanted.handed_out.get(name)
        return given is not None and meaning(self._statements[at].source) in given

    def _is_filled_in(self, at: int, name: str) -> bool:
        """Say whether the student's code may change a value, as `W[0] = 1` or `fill(W)` does."""
        changing = (*self.module.changers.get(name, ()), *self.of_variables._might_change(name))
        changing = tuple(p for p in changing if p > at)
        return not all(self._is_aside(p) or self._is_handed_out(p, name) for p in changing)

    def _is_library(self, at: int) -> bool:
        return self._statements[at].kind == "import" and not self.module.link_at(at)

    def _is_aside(self, at: int) -> bool:
        return self._statements[at].aside

    def _is_star(self, at: int) -> bool:
        return "*" in self._statements[at].names.binds

    def _is_not_star(self, at: int) -> bool:
        return not self._is_star(at)

    def _needs_torch(self, at: int) -> bool:
        """Say whether a statement uses torch, in an exercise that has none."""
        names = self._statements[at].names
        uses = names.reads | names.reads_later
        return at in self._torch_imports or not self._torch_names.isdisjoint(uses)

    @cached_property
    def _earlier_draws(self) -> dict[int, list[int]]:
        return earlier_draws(self.module)

    @cached_property
    def _torch_imports(self) -> set[int]:
        return {
            at
            for at, statement in enumerate(self._statements if self.wanted.numpy_only else ())
            if not statement.up and self._package(at) == "torch"
        }

    @cached_property
    def _torch_names(self) -> set[str]:
        """The names that only ever mean a part of torch."""
        bound = {name for at in self._torch_imports for name in self._statements[at].names.binds}
        return {name for name in bound if self._torch_imports.issuperset(self.module.binders[name])}
