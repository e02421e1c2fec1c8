"""Cuts out the code that a page prints. Comments and docstrings go, as they may hold an answer."""

import ast
import io
import re
import textwrap
import tokenize
from collections.abc import Collection

from autograder.submission.definitions import method_at
from autograder.submission.syntax import parse
from autograder.viva.paper import Line
from autograder.worker.program import Program, Statement, under_header

_FAMILIAR = {"np", "numpy", "math", "torch", "nn", "F"}  # their imports need no row


def span_of(program: Program, part: str) -> range:
    """Give the lines of a part within its statement, counted from 1."""
    whole = program.definition(part)
    if method := method_at(program, part):
        return range(method[1].lineno - 1, method[1].end_lineno or 0)
    return range(1, whole.source.count("\n") + 2)


def excerpt(program: Program, part: str, leave_out: Collection[str] = ()) -> list[Line]:
    """Give a part's code, and below it the helpers and constants that it names, at any depth.

    `leave_out` names the definitions that need not be shown.
    """
    own = program.definition(part)
    lines = lines_of(own, span_of(program, part))
    others = [
        statement
        for statement in program.statements
        if statement != own and {*leave_out}.isdisjoint(statement.defines)
    ]
    while True:
        words = {word for line in lines for word in re.findall(r"\w+", line.text)} - _FAMILIAR
        named = [statement for statement in others if not words.isdisjoint(statement.defines)]
        if not named:
            return lines
        others = [statement for statement in others if statement not in named]
        lines += (line for one in named if not _is_plain_import(one) for line in lines_of(one))


def _is_plain_import(statement: Statement) -> bool:
    return statement.kind == "import" and " as " not in statement.source


def lines_of(statement: Statement, span: range | None = None) -> list[Line]:
    """Give those of a statement's lines that hold code."""
    kept = {
        number: text.rstrip().expandtabs(4)
        for number, text in enumerate(_bare(under_header(statement.source)))
        if number and text.strip() and (span is None or number in span)
    }
    texts = textwrap.dedent("\n".join(kept.values())).split("\n")
    return [
        Line(text, statement.place(statement.line + number - 1))
        for number, text in zip(kept, texts, strict=False)
    ]


def _bare(source: str) -> list[str]:
    """Split code into lines, with its comments and its free-standing strings blanked out."""
    lines, tree = source.split("\n"), parse(source)
    if not isinstance(tree, ast.Module):
        return []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column]
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str())):
                for row in range(node.lineno, (node.end_lineno or 0) + 1):
                    data = lines[row - 1].encode()  # the tree counts columns in bytes
                    start = node.col_offset if row == node.lineno else 0
                    end = (node.end_col_offset or 0) if row == node.end_lineno else len(data)
                    lines[row - 1] = (data[:start] + b" " * (end - start) + data[end:]).decode()
    return lines
