"""Finds each part's answer, and picks one where several files have it."""

import ast
import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from autograder.submission.modules import Module
from autograder.submission.slicing import Slice
from autograder.submission.syntax import parse
from autograder.submission.units import Unit

_SET_ASIDE = re.compile(
    r"(?<![a-z])(old|backup|bak|copy|draft|scratch|tests?|te?mp|starter|checkpoint)(?![a-z])"
)


class State(IntEnum):
    UNWRITTEN = 0
    DOUBTFUL = 1  # may be no function, or cannot run in this exercise
    BROKEN = 2
    WRITTEN = 3


class Found(NamedTuple):
    module: Module
    at: int
    state: State

    @property
    def unit(self) -> Unit:
        return self.module.units[self.at]

    @property
    def place(self) -> str:
        return self.module.place(self.at)


class Answers:
    """`candidates` holds, for each part, what each file has for it, best first."""

    def __init__(self, cut: Slice, modules: Sequence[Module], assignment: str) -> None:
        self._cut = cut
        self._assignment = assignment
        self._imported: set[tuple[Module, str]] = set()
        parts = (*cut.task.functions, *cut.task.quiz)
        self.candidates = {
            part: [found for module in modules if (found := self._find(module, part))]
            for part in parts
        }
        self._written = dict.fromkeys(modules, 0)
        for candidates in self.candidates.values():
            for found in candidates:
                self._written[found.module] += found.state >= State.BROKEN
        for part, candidates in self.candidates.items():
            candidates.sort(
                key=lambda found, part=part: (  # type: ignore[misc]
                    -found.state,
                    (found.module, part) not in self._imported,
                    self.rank(found.module),
                )
            )

    def rank(self, module: Module) -> tuple[object, ...]:
        """The rule that docs/submissions.md states; the lowest wins."""
        path = module.file.lower()
        stem = path.rpartition("/")[2].partition(".")[0]
        own = (self._cut.task.exercise.lower(), self._assignment.lower())
        named = re.sub(r"[ _-]*\(\d+\)$|-\d+$", "", stem)
        for name in own:
            path = path.replace(name, "")
        number = re.search(r"(\d{1,6})\)?$", stem.removeprefix(named) if named in own else stem)
        return (
            _SET_ASIDE.search(path) is not None,
            -self._written.get(module, 0),
            own.index(named) if named in own else 2,
            module.file.count("/"),
            -int(number[1]) if number else 0,
            module.file,
        )

    def _find(self, module: Module, part: str) -> Found | None:
        if part not in module.binders:
            return None
        versions = self._cut.versions(module)
        binders = set(module.binders_of(part))
        chain = [at for at in versions.final(part) if at in binders]
        if not chain:
            return None
        at = chain[-1]
        unit, link = module.units[at], module.link_at(at)
        if link and link.name in (part, "*") and not unit.up and link.module.origin(part):
            # The file that defines it is a candidate itself, and is the one that the student uses.
            if not _SET_ASIDE.search(module.file.lower()):
                self._imported.add((link.module, part))
            return None
        if unit.kind == "broken":
            return Found(module, at, State.BROKEN)
        if versions.is_unwritten(at, part):
            return Found(module, at, State.UNWRITTEN)
        if unit.imported and not link and not unit.imported.alias and not unit.up:
            # `from torch import sigmoid`, above a starter that replaces it, answers nothing.
            stubs = [p for p in module.binders[part] if p > at and versions.is_unwritten(p, part)]
            state = State.UNWRITTEN if stubs else State.DOUBTFUL
            return Found(module, stubs[-1] if stubs else at, state)
        sure = part in self._cut.task.quiz or versions.evidence.is_callable(at, part)
        sure = sure and not versions.evidence.needs_torch(at)
        return Found(module, at, State.WRITTEN if sure else State.DOUBTFUL)

    def rivals(self, part: str) -> list[Found]:
        """Real answers in other files that differ from the chosen one."""
        best, *others = self.candidates[part]
        others = [found for found in others if found.state >= State.BROKEN]
        chosen = _meaning(best.unit) if others else ""
        return [found for found in others if _meaning(found.unit) != chosen]

    def notes(self, part: str) -> list[str]:
        """What else the chosen file has under this name."""
        module, at, _ = best = self.candidates[part][0]
        versions = self._cut.versions(module)
        chain = set(versions.final(part))
        notes = []
        others = {p for p in module.binders[part] if p not in chain}
        earlier = [p for p in versions.history(part, final=True) if p < at and p in others]
        if earlier and part not in best.unit.names.updates and not self._cut.task.live:
            notes.append(
                f"`{part}` is defined more than once. The last definition counts ({best.place})."
            )
        for position in sorted(p for p in others if p > at):
            unit = module.units[position]
            if unit.fault:
                where = module.place(position, unit.fault.line)
                notes.append(
                    f"A later definition of `{part}` has a syntax error ({where}), "
                    f"so the earlier one counts ({best.place})."
                )
            elif not versions.is_unwritten(position, part):
                where = module.place(position)
                notes.append(f"The name `{part}` is reused later ({where}). That was skipped.")
        return notes[:3]


def _meaning(unit: Unit) -> str:
    """The code without its layout, comments and docstring."""
    tree = parse(unit.source)
    if not isinstance(tree, ast.Module) or not tree.body:
        return " ".join(unit.source.split())
    node = tree.body[0]
    if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
        del node.body[0]
    try:
        return ast.dump(node)
    except (RecursionError, ValueError):
        return unit.source
