"""Signs of scratch work in a module: what calls the answers, what they read, where the check is."""

import sys
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from autograder.submission.effects import Effect
from autograder.submission.handout import Experiments
from autograder.submission.modules import Module
from autograder.submission.scopes import root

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
    numpy_only: bool = False
    live: bool = False  # cells are in the order that they ran, so a check ends nothing


class Evidence:
    def __init__(self, module: Module, task: Task) -> None:
        self.module = module
        self.task = task
        self.units = module.units

    def needs_torch(self, at: int) -> bool:
        """Whether the unit uses torch, in an exercise that has none."""
        if not self.task.numpy_only or not self.module.torch_names:
            return False
        unit = self.units[at]
        if unit.imported:
            return root(unit.imported.module) == "torch" and not unit.up
        return any(root(p) in self.module.torch_names for p in unit.names.later | unit.names.reads)

    def is_called(self, name: str) -> bool:
        return any(name in self.units[at].names.later_calls for at in self.readers.get(name, ()))

    def only_caches(self, effect: Effect) -> bool:
        """A trial of a helper that remembers its results."""
        return bool(effect.through) and effect.through in self.readers

    def within(self, at: int, positions: set[int] | None) -> bool:
        """Whether the unit, or a header over it, is never run or is one of `positions`."""
        while not (self.units[at].never or (positions and at in positions)):
            if not self.units[at].up:
                return False
            at -= self.units[at].up
        return True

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
    def readers(self) -> dict[str, list[int]]:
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

    def first_reader(self, name: str) -> int:
        return self.readers[name][0] if name in self.readers else _NOWHERE

    def serves_later_code(self, name: str, at: int) -> bool:
        """Whether a helper below the check is another exercise's, not a correction of ours."""
        is_library = self.units[at].kind == "import" and not self.module.link_at(at)
        return is_library or name in self._read_after_barrier

    @cached_property
    def _read_after_barrier(self) -> set[str]:
        ours = {at for positions in self.readers.values() for at in positions}
        return {
            root(path)
            for at in range(self.barrier, len(self.units))
            for path in self.units[at].names.later
            if at not in ours and root(path) not in self.units[at].names.binds
        }

    @cached_property
    def barrier(self) -> int:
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
    def trials(self) -> set[int]:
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
    def last_trial_input(self) -> dict[str, int]:
        return {root(p): at for at in sorted(self.trials) for p in self.units[at].names.reads}
