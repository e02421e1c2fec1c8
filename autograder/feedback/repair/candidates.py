"""Lists the repairs to try on a program, in rounds, with the likeliest first."""

import ast
import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple, TypeGuard

from autograder.course.model import Exercise
from autograder.course.source import owner
from autograder.feedback.listings import is_students
from autograder.feedback.repair.additions import additions, array_additions, idioms, in_place
from autograder.feedback.repair.code import Code, Edit, overlap
from autograder.feedback.repair.habits import shape_changes, training_steps, untracked
from autograder.feedback.repair.swaps import library_swaps, swaps
from autograder.submission.definitions import definitions_of, method_at
from autograder.worker.program import Program, Statement

Mend = tuple[Edit, ...]  # what puts one slip right: an edit, or the same at parallel places
Way = list[tuple[Mend, Program]]  # one mend or two, each with the program after it

# Of a function or a class that is edited, since each trial compiles it. Comments have no nodes.
_MAX_CHARACTERS, _MAX_NODES = 200_000, 6_000
_MAX_SITES = 600
# Slow code may never get to the later kinds, which are many and seldom right.
_TURNS = {
    **dict.fromkeys(("assert", "empty_slice", "overflow", "assignment", "copy", "squeeze"), -1),
    "statement": -1,
    **dict.fromkeys(("unset", "in_place"), -2),
    **dict.fromkeys(("order", "surplus", "factor"), 1),
    **dict.fromkeys(("name", "step"), 2),
    "brackets": 3,
}


class Trace(NamedTuple):
    """What a failing check ran."""

    lines: frozenset[tuple[int, int]]  # each a statement's index, and a line in it
    steps: int
    kinds: Mapping[str, str]
    shapes: Mapping[str, tuple[int, ...]] = {}


def rounds(exercise: Exercise, part: str, program: Program, trace: Trace) -> Iterator[list[Mend]]:
    codes = list(_editable(exercise, part, program, trace))
    sites = [(code, node) for code in codes for node in code.sites()][:_MAX_SITES]
    library = _library(exercise, program)

    def mends_by(*makers: Callable[[Code, ast.stmt | ast.expr, str], Iterable[Edit]]) -> list[Mend]:
        return _mends(
            edit
            for code, node in sites
            for make in makers
            for edit in make(code, node, library)
            if edit.line not in code.given or _may_edit_given(code, edit, node)
        )

    def changes(code: Code, node: ast.stmt | ast.expr, _: str) -> Iterable[Edit]:
        return (*_restored(exercise, code, node), *swaps(code, node))

    first = changes, library_swaps, idioms, shape_changes, training_steps, untracked
    yield mends_by(*first, in_place) if exercise.spec.checked[part].in_place else mends_by(*first)
    yield mends_by(additions)
    yield mends_by(array_additions)


def _restored(exercise: Exercise, code: Code, node: ast.stmt | ast.expr) -> Iterator[Edit]:
    """Put back the starter's value of a constant that the student has changed."""
    match node:
        case ast.Assign([ast.Name(name)], ast.Constant() as value):
            within = getattr(code.parent[node], "name", "")
            given = _constants_in(exercise.starter).get((within, name))
            if given not in (None, ast.unparse(value)):
                yield code.replace(value, str(given), "constant", "given")


@functools.lru_cache(maxsize=64)
def _constants_in(source: str) -> dict[tuple[str, str], str]:
    """Give each constant's text, by its own name and that of the class or function around it."""
    return {
        (getattr(block, "name", ""), ast.unparse(node.targets[0])): ast.unparse(node.value)
        for block in ast.walk(ast.parse(source))
        for node in ast.iter_child_nodes(block)
        if _is_constant(node)
    }


def _library(exercise: Exercise, program: Program) -> str:
    uses_numpy = any("numpy" in statement.source for statement in program.statements)
    uses_torch = any("torch" in statement.source for statement in program.statements)
    return "torch" if exercise.spec.library == "torch" and (uses_torch or not uses_numpy) else "np"


def with_library(exercise: Exercise, program: Program) -> Program:
    """Import the library that edits may call, since a program has only what its code needs."""
    name = _library(exercise, program)
    source = "import torch" if name == "torch" else "import numpy as np"
    lacking = {s.module for s in program.statements if is_students(exercise, s)}
    lacking -= {s.module for s in program.statements if name in s.defines}
    # An edit that is shown must work in the student's file, which began as the starter.
    starters = {path.removesuffix(".py"): text for path, text in exercise.starter_files.items()}
    for module in [*lacking]:
        text = (
            starters.get(module.partition("/")[2], "") if exercise.is_package else exercise.starter
        )
        if source not in map(str.strip, text.split("\n")):
            lacking.remove(module)
    more = (Statement.added(module, source, name) for module in sorted(lacking))
    return program._replace(statements=(*program.statements, *more))


def _editable(exercise: Exercise, part: str, program: Program, trace: Trace) -> Iterator[Code]:
    """Yield the student's own code that ran, and their constants, but no other part with points."""
    others = {name for name, spec in exercise.spec.checked.items() if spec.points} - {part}
    methods = [method_at(program, name) for name in others if owner(name) in program.answers]
    taken = {(statement, node.lineno) for statement, node in filter(None, methods)}
    # The part's own file comes first, since a package's other files can use up a whole search.
    own_files = {
        s.module for s in program.statements if owner(part) in s.defines and s.kind != "import"
    }
    numbered = sorted(enumerate(program.statements), key=lambda s: s[1].module not in own_files)
    for index, statement in numbered:
        if (
            not is_students(exercise, statement)
            or others.intersection(statement.defines)
            or len(statement.source) > _MAX_CHARACTERS
        ):
            continue
        lines, given = {line for at, line in trace.lines if at == index}, set[int]()
        for name, node in definitions_of(statement).items():
            own = set(range(node.lineno - 1, node.end_lineno or 0))
            if (statement, node.lineno) in taken or _is_untouched(exercise, name, node):
                lines -= own
            elif isinstance(node, ast.FunctionDef):
                lines -= _not_added(_heads(node), _heads(exercise.definitions.get(name)))
                given |= _not_added(_steps(node), _steps(exercise.definitions.get(name)))
            else:
                inner = getattr(node, "body", [node])
                lines |= {each.lineno - 1 for each in inner if _is_constant(each)}
                if isinstance(node, ast.Assign) and "cuda" in statement.source:
                    lines |= own
        code = Code(program, index, lines, trace.kinds, given, trace.shapes) if lines else None
        if code and code.size <= _MAX_NODES:
            yield code


def _heads(function: ast.stmt | None) -> dict[int, str]:
    """Give each condition and loop by its line. One that the starter has is no student's slip."""
    heads = {}
    for node in ast.walk(function) if function else ():
        if isinstance(node, ast.If | ast.While | ast.For) and node.body[0].lineno > node.lineno:
            pieces = (node.target, node.iter) if isinstance(node, ast.For) else (node.test,)
            heads[node.lineno - 1] = _outline(*pieces)
    return heads


def _steps(function: ast.stmt | None) -> dict[int, str]:
    """Give by its line each call, assignment and `assert`, and the layers of an `nn.Sequential`."""
    steps: dict[int, str] = {}
    for node in ast.walk(function) if function else ():
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Assert):
            steps[node.lineno - 1] = _outline(node)
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "Sequential":
            for line, layers in groupby(node.args, lambda layer: layer.lineno):
                if line > node.lineno:
                    steps[line - 1] = _outline(*layers)
    return steps


def _may_edit_given(code: Code, edit: Edit, node: ast.stmt | ast.expr) -> bool:
    """Say whether an edit suits a line of the starter's, whose formula is no slip of a student's.

    The line may be out of place, miss the student's own names, or be a placeholder: `out = None`.
    A layer that the starter lists can miss only a name that the student sets.
    """
    statement: ast.AST = node
    while not isinstance(statement, ast.stmt):
        statement = code.parent[statement]
    if not hasattr(statement, "body") and edit.line >= statement.lineno:
        function = code.function_of(node)
        parameters = {each.arg for each in function.args.args} if function else set()
        return edit.kind == "name" and code.text(node) not in parameters
    is_placeholder = edit.kind == "statement" and isinstance(node, ast.Assign)
    return is_placeholder or edit.kind in ("name", "indent", "order")


def _not_added(own: dict[int, str], given: dict[int, str]) -> set[int]:
    """Pick the lines of `own` that are given, unless the student has added one like them."""
    added = Counter(own.values()) - Counter(given.values())
    return {line for line, outline in own.items() if outline not in added}


def _outline(*trees: ast.AST) -> str:
    """Give a text to compare code by. `ast.dump` recurses, and a student decides the depth."""
    nodes = (node for tree in trees for node in ast.walk(tree))
    return repr([(type(node), *(_flat(v) for _, v in ast.iter_fields(node))) for node in nodes])


def _flat(field: object) -> object:
    return len(field) if isinstance(field, list) else isinstance(field, ast.AST) or field


def _is_constant(node: ast.AST) -> TypeGuard[ast.Assign]:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)


def _is_untouched(exercise: Exercise, name: str, node: ast.stmt) -> bool:
    """Say whether a function is the starter's own, so that no slip of the student's is in it."""
    given = exercise.definitions.get(name)
    return (
        isinstance(node, ast.FunctionDef)
        and isinstance(given, ast.FunctionDef)
        and not exercise.points.get(name)
        and _code_outline(node) == _code_outline(given)
    )


def _code_outline(function: ast.FunctionDef) -> str:
    body = function.body[ast.get_docstring(function) is not None :]
    return _outline(function.args, *function.decorator_list, *body)


def _mends(edits: Iterable[Edit]) -> list[Mend]:
    """Make a mend of each edit, and then one of each set of edits that are alike."""
    distinct = {edit[:4]: edit for edit in edits}.values()
    alike: dict[str, list[Edit]] = {}
    for edit in distinct:
        group = alike.setdefault(edit.likeness, [])
        if not any(overlap(edit, other) for other in group):
            group.append(edit)
    parallel = (tuple(group) for group in alike.values() if len(group) > 1)
    mends = [*((edit,) for edit in distinct), *parallel]
    return sorted(mends, key=turn_of)


def turn_of(mend: Mend) -> int:
    """Rank a mend within its round. Ordinary ones have 0, and less likely ones more."""
    # Terms at several places can stand for one factor by chance: (4 - 1) * (3 - 1) is half of 12.
    return _TURNS.get(mend[0].kind, 0) + (mend[0].kind == "term" and len(mend) > 1)
