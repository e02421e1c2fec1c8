"""Finds syntax that this Python accepts and the grader's older Python would refuse."""

import ast
import io
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

_PLAIN_STRING = re.compile(
    r"""\w*(?:(\"\"\"|''')(?:\\.|(?!\1)[^\\])*\1|(["'])(?:\\.|(?!\2)[^\\\n])*\2)""", re.DOTALL
)
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def newer_syntax(source: str, python: tuple[int, int]) -> tuple[str, int] | None:
    """Return a message and a line if `source` parses here, but would not in Python `python`."""
    if sys.version_info[:2] <= python:
        return None
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None  # the loader reports what no Python accepts
        found = None
        try:
            ast.parse(source, feature_version=python)
        except SyntaxError as error:
            found = f"{error.msg}. Write it another way.", error.lineno or 1
        # `feature_version` does not know that f-strings had stricter rules before Python 3.12.
        if not found and python < (3, 12):
            with suppress(SystemError):  # 3.12's tokenizer fails on some multi-line `{x=}`
                found = next(_f_string_faults(source), None)
    if not found:
        return None
    advice, line = found
    return f"The grader has Python {python[0]}.{python[1]}, which cannot read this. {advice}", line


@dataclass
class _Field:
    """A `{...}` in an f-string, whose end has not been reached yet."""

    brackets: int = 0
    in_format: bool = False  # whether its colon has been passed


@dataclass
class _FString:
    start: int  # its offset in the source
    fields: list[_Field] = field(default_factory=list)


def _f_string_faults(source: str) -> Iterator[tuple[str, int]]:
    """Yield advice and a line for each f-string that breaks a rule of Python 3.11."""
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    line_starts = [0, 0, *(match.end() for match in re.finditer("\n", source)), len(source)]
    strings: list[_FString] = []
    previous_end = 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        kind, line = tokenize.tok_name[token.type], token.start[0]
        if not strings and kind != "FSTRING_START":
            continue
        start, end = (line_starts[row] + column for row, column in (token.start, token.end))
        in_code = any(s.fields and not s.fields[-1].in_format for s in strings)
        if in_code and kind == "COMMENT":
            yield "Move the comment out of the f-string's braces.", line
        elif in_code and "\\" in source[previous_end:end]:
            yield "Move the backslash out of the f-string's braces, into a variable.", line
        previous_end = end

        if kind == "FSTRING_START":
            strings.append(_FString(start))
        elif kind == "FSTRING_END":
            # Python 3.11 finds the end of an f-string as it does that of any other string.
            text = source[strings.pop().start : end]
            if not _PLAIN_STRING.fullmatch(text):
                if "\n" in text and len(token.string) == 1:
                    yield "Keep the f-string on one line.", line - text.count("\n")
                yield "Inside the f-string's braces, use the other kind of quotes.", line
        elif kind == "OP":
            fields = strings[-1].fields
            _follow(fields, token.string)
            if len(fields) > 2:
                yield "The f-string's format nests too deeply. Build it in a variable.", line
            if token.string == "!" and source[end + 1 : end + 2].isspace():
                yield f"Remove the space after `{source[start : end + 1]}` in the f-string.", line


def _follow(fields: list[_Field], operator: str) -> None:
    """Update the open fields of an f-string for its next bracket or colon."""
    if not fields or fields[-1].in_format:
        if operator == "{":
            fields.append(_Field())
        elif operator == "}":
            fields.pop()
    elif fields[-1].brackets or operator not in (":", "}"):
        fields[-1].brackets += _BRACKETS.get(operator, 0)
    elif operator == ":":
        fields[-1].in_format = True
    else:
        fields.pop()
