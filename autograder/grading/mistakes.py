"""Reads an exercise's known mistakes from their source, without running it."""

import ast
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.errors import UserError
from autograder.course.model import Exercise
from autograder.course.schema import Name, Replacement
from autograder.course.source import owner, parse_source, read_source
from autograder.course.yaml_file import read_yaml
from autograder.submission.course_code import CourseCode
from autograder.worker.program import Program

ADOPTED_PREFIX = "adopted_"

Sources = tuple[tuple[str, str], ...]  # each file's path and text


@dataclass(frozen=True)
class Mistake:
    id: str
    function: str
    message: str  # empty until someone has worded it
    path: Path
    sources: Sources  # the files that hold it, without what only the engine reads
    name: str  # of the function or class in them
    importable: Sources
    credit: float | None  # the per cent of the points that its author gives it
    homes: Sources = ()  # see `Exercise.homes`

    @property
    def adopted(self) -> bool:
        """Whether a student wrote it. If so, it never runs beside the reference."""
        return self.path.name.startswith(ADOPTED_PREFIX)

    def program(self) -> Program:
        return _code(self.sources, self.importable, self.homes).program(
            {owner(self.function): self.name}
        )


@functools.lru_cache(maxsize=16)
def _code(sources: Sources, importable: Sources, homes: Sources) -> CourseCode:
    return CourseCode(dict(sources), dict(importable), dict(homes))


def read_mistakes(exercise: Exercise, paths: Iterable[Path] | None = None) -> list[Mistake]:
    """Read the mistakes in `paths` or, by default, the exercise's own."""
    found: dict[str, Mistake] = {}
    if paths is None:
        found = {mistake.id: mistake for mistake in _replacements(exercise)}
        patterns = "mistakes*.py", f"{ADOPTED_PREFIX}*.py"
        paths = (path for pattern in patterns for path in exercise.secret_dir.glob(pattern))
    for path in sorted(paths):
        reference = {} if path.name.startswith(ADOPTED_PREFIX) else exercise.reference_files
        importable = tuple((exercise.provided_code | reference).items())
        lines = read_source(path).split("\n")
        marked = []
        for node in parse_source(path).body:
            unwanted: list[ast.stmt | ast.expr] = []
            if isinstance(node, ast.ImportFrom) and node.module == "autograder.checks":
                unwanted.append(node)
            elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                for decorator in node.decorator_list:
                    if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "mistake":
                        marked.append((node, _arguments(exercise, path, decorator)))
                        unwanted.append(decorator)
            for piece in unwanted:
                for number in range(piece.lineno - 1, piece.end_lineno or piece.lineno):
                    lines[number] = ""
        for node, (function, message, credit) in marked:
            if node.name in found:
                raise UserError(f"{path}, line {node.lineno}: `{node.name}` is taken. Rename it.")
            own = ((path.name, "\n".join(lines)),)
            found[node.name] = Mistake(
                node.name, function, message, path, own, node.name, importable, credit
            )
    return list(found.values())


def _replacements(exercise: Exercise) -> Iterator[Mistake]:
    """Read mistakes.yaml, in which each mistake replaces a piece of the reference's text."""
    path = exercise.secret_dir / "mistakes.yaml"
    for id_, entry in read_yaml(path, dict[Name, Replacement]).items() if path.exists() else ():
        old, new, where = entry.replace.strip("\n"), entry.by.strip("\n"), f"{path}: `{id_}`"
        places = [p for p in _places(exercise, old) if entry.function in (None, p[0])]
        if len(places) != 1:
            raise UserError(
                f"{where}: the text to replace stands {len(places)} times in the reference's "
                f"`{entry.function or '`, `'.join(exercise.spec.checked)}`. It must stand there "
                "once: give more of it, or name the `function`."
            )
        ((function, file, at),) = places
        text = exercise.reference_files[file]
        text = text[:at] + new + text[at + len(old) :]
        try:
            ast.parse(text)
        except SyntaxError as error:
            raise UserError(f"{where} leaves a syntax error: {error.msg}.") from None
        sources = tuple((exercise.reference_files | {file: text}).items())
        provided, homes = tuple(exercise.provided_code.items()), tuple(exercise.homes.items())
        yield Mistake(
            id_,
            function,
            entry.message,
            path,
            sources,
            owner(function),
            provided,
            entry.credit,
            homes,
        )


def _places(exercise: Exercise, piece: str) -> Iterator[tuple[str, str, int]]:
    """Yield the part, the file and the offset of each place in the reference that has this text."""
    marked = exercise.reference_definitions
    for file, definitions in exercise.reference_by_file.items():
        text = exercise.reference_files[file]
        parts = [
            p for p in exercise.spec.checked if p in definitions and definitions[p] is marked.get(p)
        ]
        for found in re.finditer(re.escape(piece), text):
            line = text.count("\n", 0, found.start()) + 1
            for part in parts:
                if definitions[part].lineno <= line <= (definitions[part].end_lineno or 0):
                    yield part, file, found.start()


def _arguments(exercise: Exercise, path: Path, call: ast.Call) -> tuple[str, str, float | None]:
    texts = [getattr(arg, "value", None) for arg in call.args]
    keywords = {word.arg: getattr(word.value, "value", "") for word in call.keywords}
    credit: Any = keywords.pop("credit", None)
    if not keywords and (credit is None or (type(credit) in (int, float) and 0 <= credit < 100)):
        match texts:
            case [str(function)] if function in exercise.spec.functions:
                return function, "", credit
            case [str(function), str(message)] if function in exercise.spec.functions:
                return function, message, credit
    raise UserError(
        f'{path}, line {call.lineno}: write @mistake("function", "message") with plain strings, '
        f"where the function is one of: {', '.join(exercise.spec.functions)}. A `credit=` is a "
        "number of per cent, below 100."
    )
