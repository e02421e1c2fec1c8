"""Parses a cell or a file so that an error costs only the statement that holds it."""

import ast
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from autograder.submission import limits
from autograder.worker.program import under_header


class Fault(NamedTuple):
    message: str
    line: int


class Piece(NamedTuple):
    """Some whole top-level statements, or one that does not parse."""

    line: int
    text: str
    parsed: ast.Module | Fault  # lines in it count from the start of `text`


_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)")
_RUNS_ITS_BODY = {"time", "timeit", "capture", "prun", "debug", "memit", "px", "writefile", "file"}
_WORD = re.compile(r"""(?<!\S)(?:"([^"]+)"|'([^']+)'|(\S+))""")
_RUN = re.compile(r"""^([ \t]*)%run +(?:-\w +)*(?:["']([^"'\n]+)|([\w/.-]+)).*""", re.M)
_AIMPORT = re.compile(r"^%aimport (?=\w)", re.M)
_PYLAB = re.compile(r"%pylab\b.*")
_TIMED = re.compile(r"^([ \t]*+(?:\w++ *= *)?)%time +", re.M)
_LINE_MAGIC = re.compile(
    r"^([ \t]*+)(?:(?:\w++[ \t]*+=[ \t]*+)?(?:%%?[A-Za-z]|![^=\n])(?:.*\\\n)*+.*|\?.*|[\w.]++\?+$"
    r"|(?:pip|conda) install .*)",
    re.M,
)
_PROMPT = re.compile(r"^(?:>>>|\.\.\.|In \[\d+\]:| +\.\.\.:)(?: |$)", re.M)
_START = re.compile(r"^(?![\s#)\]}]|(?:else|elif|except|finally)\b).", re.M)
_DEFINITION = re.compile(r"^(?:async +def|def|class) ", re.M)
_METHOD = re.compile(r"\s*def \w+\(\s*(?:self|cls)\b")
TOKEN = re.compile(
    r"""\#.*|\\\n|[(\[{]|[)\]}]|\n"""
    r"""|(\"\"\"|''')(?:[^\\"']++|\\[\s\S]|(?!\1)["'])*+(?:\1)?"""
    r"""|(["'])(?:[^\\"'\n]++|\\[\s\S]|(?!\2)["'])*+\2?"""
)
_LONG_TEXT = re.compile(r"""(\w++ *+= *+)?(?=\"\"\"|''')""")
# A written answer's string, which may hold code whose docstrings have the same quotes.
_WRITTEN = re.compile(
    r"""^(\w++(?<=_written) *= *r?(\"\"\"|'''))"""
    r"""((?::\n[ \t]++r?\2(?:(?!\2)[\s\S])*+\2|(?!\2)[\s\S])*+)\2(["']?)""",
    re.M,
)


def file_written_by(text: str) -> tuple[str, bool]:
    """Give a `%%writefile` cell's path and whether it appends. Another cell's path is empty."""
    magic = _CELL_MAGIC.match(text) if "%%" in text else None
    if not (magic and magic[1] in ("writefile", "file")):
        return "", False
    words = ["".join(found) for found in _WORD.findall(magic[2])]
    paths = [word for word in words if not word.startswith("-")] or [""]
    path = next((word for word in paths if word.endswith(".py")), paths[0])
    return path, not {"-a", "--append"}.isdisjoint(words)


def without_cell_magic(text: str) -> str:
    magic = _CELL_MAGIC.match(text)
    return text[magic.end() + 1 :] if magic else text


def keeps_no_names(text: str) -> bool:
    """Say whether a cell runs under `%%timeit`, or only writes a file that is no script."""
    is_timed = "%%" in text and (magic := _CELL_MAGIC.match(text)) and magic[1] == "timeit"
    return bool(is_timed) or writes_data(text)


def writes_data(text: str) -> bool:
    return bool(re.search(r"\.(?!py$)\w+$", file_written_by(text)[0]))


def importable_name(stem: str) -> str:
    """Give the name under which `%run` imports a file, such as `_00_tools` for `00 tools`."""
    return re.sub(r"\W|^(?=\d)", "_", stem)


def files_run_by(text: str) -> list[str]:
    return [run[2] or run[3] for run in _RUN.finditer(text)]


def parse(text: str) -> ast.Module | Fault:
    if text.count("{") * len(text) > 10**9:  # Python parses an f-string in quadratic time
        return Fault("SyntaxError: the statement is too large to be read", 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        # A line that the message itself names would count from the start of the piece.
        message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
        return Fault(f"{type(error).__name__}: {message[:200]}", error.lineno or 1)
    except (RecursionError, MemoryError, ValueError):
        return Fault("SyntaxError: the code is nested too deeply to be read", 1)


def meaning(source: str) -> str:
    """Give a statement's code without its layout, comments and docstrings, to compare it by."""
    tree = parse(under_header(source))
    if isinstance(tree, Fault):
        return " ".join(source.split())
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    try:
        return repr([*map(ast.dump, tree.body[0].body if source[0].isspace() else tree.body)])  # type: ignore[attr-defined]
    except (RecursionError, ValueError):
        return source


def pieces(text: str) -> Iterator[Piece]:
    whole = parse(text)
    if isinstance(whole, ast.Module):
        yield Piece(1, text, whole)
        return
    is_data = writes_data(text)  # such text has no syntax errors
    if magic := _CELL_MAGIC.match(text):
        if magic[1] not in _RUNS_ITS_BODY:
            return
        text = "\n" * magic[0].count("\n") + text[magic.end() :]
    text = _WRITTEN.sub(_with_other_quotes, text)
    if text.lstrip().startswith((">>> ", "In [")):
        text = _PROMPT.sub("", text)
    if indent := re.match(r"(?:[ \t]*(?:#.*)?\n)*+([ \t]+)", text):  # as IPython does
        text = "\n".join(line.removeprefix(indent[1]) for line in text.split("\n"))
    yield from (p for p in _recover(text + "\n") if not (is_data and isinstance(p.parsed, Fault)))


def _with_other_quotes(written: re.Match[str]) -> str:
    opening, quotes, answer, fourth = written.groups()
    answer += f"{fourth} " if fourth else ""  # the answer ended in a quotation mark
    return opening + answer.replace(quotes, "'''" if quotes == '"""' else '"""') + quotes


def _recover(text: str) -> Iterator[Piece]:
    """Go statement by statement. After an error, start again at the next unindented line."""
    starts = [match.start() for match in _START.finditer(text)]
    is_start = set(starts)
    starts.append(len(text))
    spare = 4 * len(text) + 20_000  # an unclosed quote makes us read ahead, and read again
    at, line, errors = 0, 1, 0
    while at < len(text):
        nearest = starts[bisect_right(starts, at)]
        if errors == limits.SYNTAX_ERRORS:
            message = f"SyntaxError: over {errors} errors, so the rest was not read"
            yield Piece(line, text[at:nearest], Fault(message, 1))
            return
        end = _statement_end(text, at, is_start) if spare > 0 else nearest
        spare -= end - at
        source, parsed = _parse_leniently(text[at:end])
        if isinstance(parsed, Fault):
            errors += 1
            end, source, parsed = _narrow(text, at, end, starts, parsed)
        yield Piece(line, source, parsed)
        line += text.count("\n", at, end)
        at = end


def _narrow(
    text: str, at: int, end: int, starts: list[int], fault: Fault
) -> tuple[int, str, ast.Module | Fault]:
    """Give up as little as possible of the broken `text[at:end]`."""
    header = _DEFINITION.search(text, at, end) if text[at] == "@" else None
    nearest = min(end, starts[bisect_right(starts, header.start() if header else at)])
    lines = text[at:nearest].split("\n")
    if 1 < fault.line <= len(lines) and _DEFINITION.match(lines[fault.line - 1].lstrip()):
        before = "\n".join(lines[: fault.line - 1]) + "\n"
        parsed = parse(before) if "Indent" in fault.message else fault
        if isinstance(parsed, ast.Module) and not _is_nested(lines[fault.line - 1 :], parsed):
            return at + len(before), before, parsed  # the next definition is indented wrongly
    if nearest == end or fault.line < len(lines):
        return nearest, text[at:nearest], fault
    if not _DEFINITION.search(text, nearest, end):
        return nearest, text[at:end], fault
    return nearest, *_parse_leniently(text[at:nearest])


def _is_nested(lines: list[str], before: ast.Module) -> bool:
    """Say whether a wrongly indented definition is a method, or the function above it uses it."""
    outer = before.body[-1] if before.body else None
    if not isinstance(outer, ast.FunctionDef):
        return isinstance(outer, ast.ClassDef) and bool(_METHOD.match(lines[0]))
    if isinstance(outer.body[-1], ast.Return | ast.Raise):
        return False
    in_body = re.compile(rf"[ \t]{{{outer.body[0].col_offset}}}[^\s#]")
    own = [lines[0], *takewhile(lambda line: not in_body.match(line), lines[1:])]
    name, after = re.findall(r"(?:def|class) +(\w*)", lines[0])[0], "\n".join(lines[len(own) :])
    is_whole = isinstance(parse("\n".join(["if 1:", *own])), ast.Module)
    return is_whole and name in re.findall(r"\w+", after)


def _statement_end(text: str, at: int, is_start: set[int]) -> int:
    depth, line_start = 0, at
    if magic := _LINE_MAGIC.match(text, at):  # its quotes and brackets need not pair up
        at = magic.end()
    for token in TOKEN.finditer(text, at):
        mark, end = text[token.start()], token.end()
        if mark in "([{":
            depth += 1
        elif mark in ")]}":
            depth = max(0, depth - 1)
        elif mark == "\n" and end in is_start:
            if depth and not _DEFINITION.match(text, end):
                continue
            if depth or text[line_start] != "@":
                return end
            line_start = end
    return len(text)


def _parse_leniently(text: str) -> tuple[str, ast.Module | Fault]:
    parsed = parse(text)
    if isinstance(parsed, ast.Module):
        return text, parsed
    plain = _without_magics(text)
    attempts = [plain] if plain != text else []
    if "\t" in text:  # typed with tabs into a starter that has spaces
        attempts += [_expand_tabs(plain, 4), _expand_tabs(plain, 8)]
    if before := _LONG_TEXT.match(text):  # Python refuses LaTeX such as \underset as an escape
        attempts.append(f"{before[0]}r{text[before.end() :]}")
    for attempt in attempts:
        again = parse(attempt)
        if isinstance(again, ast.Module):
            return attempt, again
        if attempt is plain:
            parsed = again
    return text, parsed


def _expand_tabs(text: str, width: int) -> str:
    return re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(width), text)


def _without_magics(text: str) -> str:
    """Turn magics into Python. IPython's own transformer would hide `%time`'s code in a string."""

    def as_import(run: re.Match[str]) -> str:
        path = re.sub(r"\.(py|ipynb)$", "", run[2] or run[3]).strip("./")
        module = ".".join(map(importable_name, re.split(r"[/.]+", path)))
        return f"{run[1]}from {module} import *" if module else run[0]

    text = _PYLAB.sub("import numpy as np; from numpy import *", text)
    text = _TIMED.sub(r"\1", _RUN.sub(as_import, _AIMPORT.sub("import ", text)))
    return _LINE_MAGIC.sub(lambda magic: f"{magic[1]}pass" + "\n" * magic[0].count("\n"), text)
