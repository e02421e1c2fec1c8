"""Reads an exercise's known mistakes from their source, without running it."""

import ast
import functools
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.model import Exercise, parse_source, read_source
from autograder.submission.course_code import CourseCode
from autograder.worker.program import Program

ADOPTED_PREFIX = "adopted_"


@dataclass(frozen=True)
class Mistake:
    id: str
    function: str
    message: str  # empty until someone has worded it
    path: Path
    source: str  # of its whole file, without what only the engine reads
    reference: str

    @property
    def adopted(self) -> bool:
        """Whether a student wrote it. If so, it never runs beside the reference."""
        return self.path.name.startswith(ADOPTED_PREFIX)

    def program(self) -> Program:
        reference = None if self.adopted else self.reference
        return _code(self.path.stem, self.source, reference).program({self.function: self.id})


@functools.lru_cache(maxsize=16)
def _code(module: str, source: str, reference: str | None) -> CourseCode:
    return CourseCode({module: source} | ({"reference": reference} if reference else {}))


def read_mistakes(exercise: Exercise, paths: Iterable[Path] | None = None) -> list[Mistake]:
    """Read the mistakes in `paths` or, by default, the exercise's own."""
    if paths is None:
        patterns = "mistakes*.py", f"{ADOPTED_PREFIX}*.py"
        paths = (path for pattern in patterns for path in exercise.secret_dir.glob(pattern))
    found: dict[str, Mistake] = {}
    for path in sorted(paths):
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
        for node, (function, message) in marked:
            if node.name in found:
                raise UserError(f"{path}, line {node.lineno}: `{node.name}` is taken. Rename it.")
            source = "\n".join(lines)
            found[node.name] = Mistake(
                node.name, function, message, path, source, exercise.reference
            )
    return list(found.values())


def _arguments(exercise: Exercise, path: Path, call: ast.Call) -> tuple[str, str]:
    texts = [arg.value for arg in call.args if isinstance(arg, ast.Constant)]
    match texts if len(texts) == len(call.args) and not call.keywords else None:
        case [str(function)] if function in exercise.spec.functions:
            return function, ""
        case [str(function), str(message)] if function in exercise.spec.functions:
            return function, message
    raise UserError(
        f'{path}, line {call.lineno}: write @mistake("function", "message") with plain strings, '
        f"where the function is one of: {', '.join(exercise.spec.functions)}."
    )
