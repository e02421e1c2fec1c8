"""Follows the values that hidden tests set through a notebook, so that no page shows one."""

import functools
import re
from collections.abc import Container, Sequence

from autograder.submission.names import changed_inside, read_unbound, surely_bound
from autograder.submission.statements import Parsed, statements_of
from autograder.submission.syntax import Fault, parse
from autograder.worker.program import under_header

_MAX_CALLED = 200  # a statement that reaches so many definitions may read anything
_LISTS_VARIABLES = re.compile(r"(?m)^ *%who|\A\s*whos?\s*\Z|^(print\()?(globals|locals|vars)\(\)")


class HiddenValues:
    """Is given each cell in the order in which they ran."""

    def __init__(self) -> None:
        self._names: set[str] = set()  # these may hold such a value
        self._made_by: dict[str, Parsed] = {}  # the statement that has last bound each name
        self._imported: set[str] = set()

    def follow(self, text: str, hidden_lines: Container[int], stopped: bool) -> bool:
        """Take in one cell, and say whether it may read such a value.

        A cell that has `stopped` early may not have replaced any.
        """
        before = {*self._names}
        found = bool(self._names and _LISTS_VARIABLES.search(text))
        statements = statements_of(text)
        for at, top in enumerate(statements):
            if not top.up:
                found |= self._follow_block(statements[at : at + top.size], hidden_lines)
        if stopped:
            self._names |= before
        return found

    def _follow_block(self, block: Sequence[Parsed], hidden_lines: Container[int]) -> bool:
        """Take in a top-level statement. Only a binding that is sure to run replaces a value."""
        before = {statement: self._called_by(statement) for statement in block}
        self._made_by |= {name: statement for statement in block for name in statement.names.binds}
        self._imported.update(each.bound for s in block if s.kind == "import" for each in s.imports)
        called = {statement: own | self._called_by(statement) for statement, own in before.items()}
        uses = any(self._names & s.names.reads_later for own in called.values() for s in own)
        uses |= bool(self._names) and any(len(own) >= _MAX_CALLED for own in called.values())
        read = self._names.intersection(name for s in block for name in s.names.reads)
        if read or any(self._names & s.names.binds for s in block):
            tree = parse(under_header(block[0].source))
            if isinstance(tree, Fault):
                uses |= bool(read)
            else:
                uses |= not read.isdisjoint(read_unbound(tree.body))
                self._names -= surely_bound(tree.body)
        for statement in block:
            runs = statement.kind in ("value", "other", "header")
            if runs and (uses or statement.line in hidden_lines):
                changed = statement.names.changes.union(*map(_changed_later, called[statement]))
                # `np.append(a, b)` changes nothing.
                variables = filter(self._made_by.__contains__, changed - self._imported)
                self._names.update(statement.names.binds, variables)
        return uses

    def _called_by(self, statement: Parsed) -> set[Parsed]:
        """Find the definitions that a statement may run, also through others or an object."""
        names, found = [*statement.names.may_call], set[Parsed]()
        if statement.names.calls and statement.kind not in ("def", "class"):  # it may run a lambda
            found.add(statement)
            names += statement.names.reads_later
        for name in names:
            if (made := self._made_by.get(name)) and made not in found and len(found) < _MAX_CALLED:
                found.add(made)
                makers = filter(self._made_by.__contains__, made.names.reads)
                names += made.names.reads_later
                names += (maker for maker in makers if self._made_by[maker].kind == "class")
        return found


@functools.lru_cache(maxsize=_MAX_CALLED)
def _changed_later(definition: Parsed) -> set[str]:
    """Find the globals that a function or a class's methods set, or visibly change."""
    names = definition.names
    tree = parse(under_header(definition.source)) if names.reads_later else None
    inside = changed_inside(tree) if tree and not isinstance(tree, Fault) else set()
    return names.sets_later | (names.reads_later & inside)
