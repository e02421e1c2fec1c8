"""The code that a worker is given: top-level statements, in the order that they run."""

from typing import NamedTuple

from autograder.worker import protocol


class Statement(NamedTuple):
    """One top-level statement. If it raises, the others still run."""

    module: str  # whose globals it runs in; other statements can import that module by name
    source: str  # valid Python; line k of it is line `line + k - 1` of the file or cell
    file: str
    cell: int | None  # counted from 1, over all cells of a notebook
    line: int
    defines: tuple[str, ...]  # the names that it binds; "*" for a star import

    def place(self, line: int | None = None) -> str:
        cell = f", cell {self.cell}" if self.cell else ""
        return f"{self.file}{cell}, line {line or self.line}"


class Entry(NamedTuple):
    """Where a function or a quiz answer is found once the statements have run."""

    module: str
    name: str
    statement: int  # index of the statement that defines it, for feedback to show
    uses: tuple[str, ...] = ()  # the exercise's other functions that it may call, at any depth


class Program(NamedTuple):
    statements: tuple[Statement, ...]
    entries: dict[str, Entry]


def loading_requests(program: Program) -> list[bytes]:
    """One request that opens the program, then one for each statement."""
    modules = sorted({statement.module for statement in program.statements})
    entries = {part: (entry.module, entry.name) for part, entry in program.entries.items()}
    return [protocol.request(protocol.PROGRAM, (modules, entries))] + [
        protocol.request(protocol.STATEMENT, (at, item.module, item.source, item.defines))
        for at, item in enumerate(program.statements)
    ]
