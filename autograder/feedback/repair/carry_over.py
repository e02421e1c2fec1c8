"""Carries the repair of a helper over to the program of a part that calls it."""

import ast
from collections.abc import Iterable

from autograder.course.model import Exercise
from autograder.feedback.repair.slips import Repair
from autograder.submission.definitions import definitions_of
from autograder.worker.program import Program, Statement

_Line = tuple[str, int | None, int, str]  # a module, a cell, a line's number and its text


def with_repairs(program: Program, repairs: Iterable[Repair]) -> Program:
    """Make the edits of other programs' repairs, wherever this one has the same lines."""
    edits = {line: text for repair in repairs for line, text in edits_of(repair).items()}

    def repaired(statement: Statement) -> Statement:
        source = "\n".join(edits.get(line, line[-1]) for line in _lines(statement))
        is_same = source == statement.source
        return statement if is_same else statement._replace(source=source, original=statement.text)

    return program._replace(statements=tuple(map(repaired, program.statements)))


def edits_of(repair: Repair) -> dict[_Line, str]:
    """Give the new text of each line that a repair changes."""
    return {
        line: text
        for old, new in zip(repair.program.statements, repair.repaired.statements, strict=True)
        for line, text in zip(_lines(old), new.source.split("\n"), strict=False)
        if text != line[-1]
    }


def own_lines(exercise: Exercise, program: Program, part: str) -> set[_Line]:
    """List the lines of a part, and of the helpers and constants without points that it names."""
    marked = {name for name, points in exercise.points.items() if points} - {part}
    defined: dict[str, list[tuple[Statement, ast.stmt]]] = {}
    for statement in program.statements:
        for name, node in definitions_of(statement).items():
            if marked.isdisjoint((name, name.partition(".")[0])):
                defined.setdefault(name.rpartition(".")[2], []).append((statement, node))
    names, found = [part.rpartition(".")[2]], set[_Line]()
    for name in names:
        for statement, node in defined.pop(name, ()):
            if name == part or not any(other.startswith(f"{name}.") for other in marked):
                found.update(_lines(statement)[node.lineno - 2 : (node.end_lineno or 0) - 1])
                names += (getattr(n, "id", "") or getattr(n, "attr", "") for n in ast.walk(node))
    return found


def _lines(statement: Statement) -> list[_Line]:
    lines = enumerate(statement.source.split("\n"), statement.line)
    return [(statement.module, statement.cell, number, text) for number, text in lines]
