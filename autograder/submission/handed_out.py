"""Tells what a student has left as the handout had it."""

import ast
import functools
from collections.abc import Mapping
from dataclasses import replace

from autograder.course.errors import UserError
from autograder.course.model import Assignment, Exercise
from autograder.course.source import owner, read_source
from autograder.submission.forms import Function, is_stub
from autograder.submission.statements import statements_of
from autograder.submission.syntax import meaning
from autograder.submission.work import Files

WRAPPERS = "wrappers.txt"


def without_provided(files: Files, assignment: Assignment) -> Files:
    """Leave out the course's sample weights, pictures and notebooks, where they are unchanged."""
    provided = [path for item in assignment.exercises for path in item.provided.values()]
    by_name = {path.name: path for path in provided if path.suffix != ".py"}

    def own(contents: Mapping[str, bytes]) -> dict[str, bytes]:
        alike = ((name, by_name.get(name.rpartition("/")[2])) for name in contents)
        return {n: contents[n] for n, path in alike if not path or path.read_bytes() != contents[n]}

    return replace(files, contents=own(files.contents), collected=own(files.collected))


def may_stay(exercise: Exercise, part: str) -> bool:
    """Say whether the starter's definition runs as it is, where the student has written none."""
    return _has_body(exercise, part) or is_given(exercise, part) or is_wrapper(exercise, part)


def is_wrapper(exercise: Exercise, name: str) -> bool:
    """Say whether the starter has something whole that carries points, for what it calls."""
    parts = exercise.spec.functions.items()
    if not any(spec.points and name in (part, owner(part)) for part, spec in parts):
        return False
    try:
        return is_whole(exercise, name)
    except UserError:  # the reference cannot be read, so the judge will withhold this exercise
        return False


def has_given_method(exercise: Exercise, name: str) -> bool:
    """Say whether the starter has a class with a method that is more than a stub."""
    methods = (node for key, node in exercise.definitions.items() if key.startswith(f"{name}."))
    return any(isinstance(node, Function) and not is_stub(node) for node in methods)


def _has_body(exercise: Exercise, part: str) -> bool:
    """Say whether the starter has more than a stub for a part of no points."""
    node = exercise.definitions.get(part) if exercise.points.get(part) == 0 else None
    if not isinstance(node, Function | ast.ClassDef):
        return False
    return not (is_stub(node) and any(isinstance(n, Function) for n in ast.walk(node)))


def is_given(exercise: Exercise, part: str) -> bool:
    """Say whether a part of no points is whole in the starter, so that nobody has to write it.

    A handout has no reference to compare with, and goes by whether the starter's is a stub.
    """
    node = exercise.definitions.get(part) if exercise.points.get(part) == 0 else None
    if not (isinstance(node, Function | ast.ClassDef) and exercise.has_secrets):
        return _has_body(exercise, part)
    return is_whole(exercise, part)


def is_whole(exercise: Exercise, name: str) -> bool:
    """Say whether the starter has a function, a class or a method just as the reference does.

    A handout has no reference, and knows this only of the wrappers that it lists.
    """
    if not exercise.has_secrets:
        path = exercise.public_dir / WRAPPERS
        return path.exists() and name in read_source(path).split()
    return are_alike(exercise.definitions.get(name), exercise.reference_definitions.get(name))


@functools.lru_cache(maxsize=256)
def are_alike(one: ast.stmt | None, other: ast.stmt | None) -> bool:
    try:
        return bool(one and other and meaning(ast.unparse(one)) == meaning(ast.unparse(other)))
    except RecursionError:
        return False


def meanings(exercise: Exercise, experiments: tuple[str, ...]) -> dict[str, set[str]]:
    """Give, by part, the `meaning` of the handout's statements that are not to count as answers."""
    to_write = tuple(name for name in exercise.owners if not is_given(exercise, name))
    functions = _of_functions(to_write, (*exercise.starter_files.values(),), experiments)
    return functions | _first_values(tuple(exercise.spec.variables), exercise.starter)


@functools.lru_cache(maxsize=64)
def definitions(text: str) -> dict[str, str]:
    """Give the source of each function and class in a starter or an experiment, by name."""
    defined = (s for s in statements_of(text) if s.kind in ("def", "class") and not s.up)
    return {name: statement.source for statement in defined for name in statement.names.binds}


@functools.lru_cache(maxsize=64)
def _of_functions(
    functions: tuple[str, ...], starters: tuple[str, ...], experiments: tuple[str, ...]
) -> dict[str, set[str]]:
    """Give the `meaning` of the handout's definitions that could be taken for an answer."""
    found: dict[str, set[str]] = {}
    for text in (*starters, *experiments):
        for name, source in definitions(text).items():
            # Every answer would have to be compared with its starter, so a plain stub is left out.
            if name in functions and not (text in starters and statements_of(source)[0].stub):
                found.setdefault(name, set()).add(meaning(source))
    return found


@functools.lru_cache(maxsize=64)
def _first_values(variables: tuple[str, ...], starter: str) -> dict[str, set[str]]:
    """Give the `meaning` of the starter's lines that set or use each variable that is marked."""
    found: dict[str, set[str]] = {}
    for statement in statements_of(starter):
        for name in (statement.names.binds | statement.names.reads).intersection(variables):
            found.setdefault(name, set()).add(meaning(statement.source))
    return found
