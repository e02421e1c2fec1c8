"""Follows the values that hidden tests set through a notebook, so that no page shows one."""

import re
from collections.abc import Container, Sequence

from autograder.submission.names import read_unbound, surely_bound
from autograder.submission.statements import Parsed, statements_of
from autograder.submission.syntax import Fault, parse
from autograder.worker.program import under_header

_LISTS_VARIABLES = re.compile(r"(?m)^ *%who|\A\s*whos?\s*\Z|^(print\()?(globals|locals|vars)\(\)")


class HiddenValues:
    """Is given each cell in the order in which they ran."""

    def __init__(self) -> None:
        self._names: set[str] = set()  # these may hold such a value
        self._later: dict[str, set[str]] = {}  # what each function or class reads when it is called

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
        self._later |= {name: s.names.reads_later for s in block for name in s.names.binds}
        called = (self._later.get(name, ()) for s in block for name in s.names.may_call)
        uses = any(map(self._names.intersection, called))
        read = self._names.intersection(name for s in block for name in s.names.reads)
        if read or any(self._names & s.names.binds for s in block):
            tree = parse(under_header(block[0].source))
            if isinstance(tree, Fault):
                uses |= bool(read)
            else:
                uses |= not read.isdisjoint(read_unbound(tree.body))
                self._names -= surely_bound(tree.body)
        for statement in block:
            if statement.kind in ("value", "other") and (uses or statement.line in hidden_lines):
                self._names |= statement.names.binds
        return uses
