"""Makes a starter from a reference, by leaving out what stands between two markers.

def relu(x):                         def relu(x):
    ### BEGIN SOLUTION          →        raise NotImplementedError
    return np.maximum(x, 0)
    ### END SOLUTION
"""

import ast
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.source import definitions_in, parse_source

_MARKER = re.compile(r"\s*#[#\s]*(begin|end)[ _-]*solution\b.*", re.IGNORECASE)
_NO_ANSWER = re.compile(r"\s*(pass|\.\.\.|raise NotImplementedError.*)?\s*(#.*)?")


def has_markers(source: str) -> bool:
    return any(map(_MARKER.match, source.split("\n")))


def marked_answer(source: str) -> int | None:
    """Give the number of the first line of code that stands between markers, if there is any."""
    inside = False
    for number, line in enumerate(source.split("\n"), 1):
        if found := _MARKER.match(line):
            inside = found[1].upper() == "BEGIN"
        elif inside and not _NO_ANSWER.fullmatch(line):
            return number
    return None


def starter_from(path: Path, source: str, parts: Mapping[str, float]) -> str:
    """Leave the solutions out. `parts` gives each one's points.

    A part with no marker is refused, since it would be handed out. A class of 0 points may be.
    """
    lines, tree = source.split("\n"), parse_source(path, source)
    regions, definitions = _regions(path, lines), definitions_in(tree)
    filled = [(a, b) for a, b in regions if marked_answer("\n".join(lines[a - 1 : b]))]
    for name in filter(definitions.__contains__, parts):
        first, last = definitions[name].lineno, definitions[name].end_lineno or 0
        is_given = isinstance(definitions[name], ast.ClassDef) and not parts[name]
        if not (is_given or any(start <= last and first <= end for start, end in filled)):
            raise UserError(
                f"{path}, line {first}: `{name}` would be handed out whole. Put its answer "
                "between `### BEGIN SOLUTION` and `### END SOLUTION`, or write a starter."
            )
    for start, end in reversed(regions):
        lines[start - 1 : end] = _in_its_place(tree, start, end, parts)
    starter = re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).strip("\n") + "\n"
    try:
        ast.parse(starter)
    except SyntaxError:
        raise UserError(f"{path}: put the solution markers around whole statements.") from None
    return starter


def _regions(path: Path, lines: list[str]) -> list[tuple[int, int]]:
    """List the line numbers of each pair of markers."""
    markers = [
        (number, found[1].upper())
        for number, line in enumerate(lines, 1)
        if (found := _MARKER.match(line))
    ]
    for at, (number, word) in enumerate([*markers, (len(lines), "BEGIN")]):
        if word != (wanted := ("BEGIN", "END")[at % 2]):
            raise UserError(f"{path}, line {number}: a `### {wanted} SOLUTION` is missing above.")
    numbers = [number for number, _ in markers]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _in_its_place(tree: ast.Module, start: int, end: int, parts: Collection[str]) -> list[str]:
    """Write what stands for a region: a `raise` in a function, and `None` for a variable."""
    inside = [n for n in ast.walk(tree) if isinstance(n, ast.stmt) and start < n.lineno < end]
    if not inside:
        pieces = [n for n in ast.walk(tree) if isinstance(n, ast.expr) and start < n.lineno < end]
        return [" " * piece.col_offset + "# Your code goes here." for piece in pieces[:1]]
    if indent := " " * inside[0].col_offset:
        in_class = any(isinstance(n, ast.ClassDef) and inside[0] in n.body for n in tree.body)
        return [indent + ("pass" if in_class else "raise NotImplementedError")]
    left_out = definitions_in(ast.Module([node for node in inside if node in tree.body], []))
    variables = (name for name, node in left_out.items() if hasattr(node, "value"))
    return [f"{name} = None" for name in variables if name in parts]
