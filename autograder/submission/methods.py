"""Turns the readings of each function and class into those of each part, methods included."""

import ast
from dataclasses import replace
from functools import partial

from autograder.course.model import Exercise
from autograder.course.source import methods_used, owner
from autograder.submission.definitions import method_at, methods_of
from autograder.submission.forms import is_stub
from autograder.submission.handed_out import are_alike, may_stay
from autograder.submission.work import ExerciseWork, Reading, Readings, Unusable


def by_part(exercise: Exercise, work: ExerciseWork) -> ExerciseWork:
    """Give each method its class's readings, unless it is still as the starter has it."""
    if all(owner(part) == part for part in exercise.spec.functions):
        return work
    readings, unusable, not_begun = {}, {}, {}
    for part in exercise.points:
        if owner(part) in work.unusable:
            unusable[part] = work.unusable[owner(part)]
            if owner(part) in work.not_begun:
                not_begun[part] = _with_methods(exercise, part, work.not_begun[owner(part)])
            continue
        own = work.readings[owner(part)]
        must_be_written = part != owner(part) and not may_stay(exercise, part)
        if place := must_be_written and _unwritten_at(exercise, part, own):
            unusable[part] = Unusable(
                "missing", "not_begun", f"`{part}` is not written yet ({place})."
            )
            not_begun[part] = _with_methods(exercise, part, own.first)
        else:
            readings[part] = own.map(partial(_with_methods, exercise, part))
    notes = {part: work.notes[owner(part)] for part in readings if owner(part) in work.notes}
    return replace(work, readings=readings, unusable=unusable, notes=notes, not_begun=not_begun)


def _unwritten_at(exercise: Exercise, part: str, readings: Readings) -> str:
    """Give a method's place, if it is still as the starter has it in every reading."""
    place = ""
    for reading in readings.of_needs():
        for statement, node in methods_of(reading.program, part, inherited=False).get(part, ()):
            if not _is_unwritten(exercise, part, node):
                return ""
            place = statement.place(statement.line + node.lineno - 2)
    return place


def _is_unwritten(exercise: Exercise, part: str, method: ast.stmt) -> bool:
    if not isinstance(method, ast.FunctionDef):
        return False
    return is_stub(method) or are_alike(exercise.definitions.get(part), method)


def _with_methods(exercise: Exercise, part: str, reading: Reading) -> Reading:
    siblings: set[str] = set()
    if part != owner(part):
        methods = methods_of(reading.program, part).items()
        joined = {name: ast.If(ast.Constant(1), [n for _, n in own], []) for name, own in methods}
        siblings = methods_used({**joined}, part)
        # A method may be called by a second name, as after `__call__ = forward`.
        called = [node for name, own in methods if name in siblings for _, node in own]
        siblings |= {name for name, own in methods if any(n in called for _, n in own)} - {part}
    program, top = reading.program, owner(part)
    if (own := method_at(program, part)) and own[0] != program.definition(part):
        shown = program.answers[top]._replace(statement=program.statements.index(own[0]))
        program = program._replace(answers=program.answers | {top: shown})
    uses = (n for n in exercise.spec.functions if owner(n) in reading.uses or n in siblings)
    return replace(reading, program=program, uses=tuple(uses))
