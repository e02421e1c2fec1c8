"""Holds a tool's verdicts against what the generator knows of each synthetic student."""

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from benchmarks.measure import Failed
from benchmarks.synthetic import Student

Verdicts = dict[tuple[str, str], bool]  # whether it passed, by student and function

# Below this share, a tool cannot be said to have marked the class.
_LEAST_EXPLAINED = 0.98


class Agreement(NamedTuple):
    pairs: int
    wrong: int  # the pairs that hold a mistake
    agreed: int
    dependent: int  # right functions that failed, and that call a wrong one
    others: list[str]


def _calls_a_mistake(student: Student, function: str) -> bool:
    uses = {
        statement.name: {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        for source in student.answers.values()
        for statement in ast.parse(source).body
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef))
    }
    reached: set[str] = set()
    pending = [function]
    while pending:
        found = uses.get(pending.pop(), set()) - reached
        reached |= found
        pending += found
    return not reached.isdisjoint(student.mistakes)


def agreement(
    tool: str, verdicts: Verdicts, students: Sequence[Student], functions: Iterable[str]
) -> Agreement:
    pairs = [(student, function) for function in functions for student in students]
    if missing := sum((student.id, function) not in verdicts for student, function in pairs):
        raise Failed(f"{tool} gave no verdict on {missing} of {len(pairs)} functions.")
    wrong = [(s, function) for s, function in pairs if function in s.mistakes]
    if wrong and all(verdicts[student.id, function] for student, function in wrong):
        raise Failed(f"{tool} passed all {len(wrong)} wrong functions.")
    dependent, others = 0, []
    for student, function in pairs:
        passed = verdicts[student.id, function]
        if passed and function in student.mistakes:
            mistake = student.mistakes[function] or "an unlisted mistake"
            others.append(f"{student.id}: {function} passed with {mistake}")
        elif not passed and function not in student.mistakes:
            if _calls_a_mistake(student, function):
                dependent += 1
            else:
                others.append(f"{student.id}: {function} is right, and failed")
    if len(others) > len(pairs) * (1 - _LEAST_EXPLAINED):
        raise Failed(f"{tool} misjudged {len(others)} of {len(pairs)} functions: {others[:5]}")
    return Agreement(
        len(pairs), len(wrong), len(pairs) - dependent - len(others), dependent, others
    )
