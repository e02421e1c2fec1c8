"""Cuts a cell or a file into the smallest statements that can be run or left out."""

import ast
import functools
import re
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal, NamedTuple

from autograder.submission import forms
from autograder.submission.names import CACHED_CHARACTERS, Names, names_in, names_in_header
from autograder.submission.syntax import Fault, Piece, keeps_no_names, pieces

Kind = Literal["import", "def", "class", "value", "header", "broken", "other"]
Span = tuple[int, int]  # in bytes of UTF-8, from the start of the outermost statement

_BLOCK_DEPTH = 30  # a block that is nested deeper is kept whole
_DEFINED = re.compile(r"^[ \t]*+(?:async +def|def|class) +(\w+)", re.M)
_ASSIGNED = re.compile(r"\s*+(\w++) *+(?::[^=\n]*+)?=(?!=)")


class Import(NamedTuple):
    """One name of an import statement."""

    module: str  # with its leading dots
    name: str | None  # None in `import module`
    alias: str | None

    @property
    def bound(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    def __str__(self) -> str:
        alias = f" as {self.alias}" if self.alias else ""
        if self.name is None:
            return f"import {self.module}{alias}"
        return f"from {self.module} import {self.name}{alias}"


@dataclass(slots=True, eq=False)
class Parsed:
    """What the loader knows of one statement. Students with the same cell share it.

    An `if`, `try` or `with` is a header, which is followed by each statement in it.
    """

    kind: Kind
    source: str
    line: int
    names: Names = field(default_factory=Names)
    span: Span = (0, 0)
    up: int = 0  # how many statements back its header is; 0 outside any block
    size: int = 1  # of a header: itself and all statements in it
    # Whether it is under a main guard or `%%timeit`, or in an experiment, data or a written answer.
    aside: bool = False
    imports: tuple[Import, ...] = ()  # its own one, or those inside a function or a loop
    value: forms.Value = ""
    value_name: str = ""  # the name that the value is an alias of, or calls
    text: str | None = None  # if it may be a written answer
    stub: bool = False
    is_unfinished: bool = False  # it is a stub that says so, and does not merely do nothing
    is_plain_class: bool = False
    returns: bool = False  # it is a function whose last statement is a `return`
    is_setting: bool = False
    checks: frozenset[str] | None = None  # the names in a `check(…)`
    fault: Fault | None = None


def statements_of(text: str, first_line: int = 1) -> tuple[Parsed, ...]:
    """Cut code into statements. The handout's cells, which every student has, are cut once."""
    cut = _cut if len(text) < CACHED_CHARACTERS else _cut.__wrapped__
    return cut(text, first_line)


@functools.lru_cache(maxsize=512)
def _cut(text: str, first_line: int) -> tuple[Parsed, ...]:
    found: list[Parsed] = []
    for piece in pieces(text):
        _Cutter(piece._replace(line=piece.line + first_line - 1), found).cut()
    return tuple([replace(s, aside=True) for s in found] if keeps_no_names(text) else found)


def _imports(node: ast.AST) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(alias.name, None, alias.asname) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        module = "." * node.level + (node.module or "")
        return [Import(module, alias.name, alias.asname) for alias in node.names]
    return []


def _broken(source: str, line: int, fault: Fault) -> Parsed:
    defined = _DEFINED.findall(source)
    if re.match(r"(?:\s*+#.*)*+\s*+(@|async |def |class )", source):
        defined = defined[:1]
    elif assigned := _ASSIGNED.match(source):
        defined = [assigned[1]]
    source = source.rstrip()
    fault = Fault(fault.message, max(line, min(fault.line, line + source.count("\n"))))
    return Parsed("broken", source, line, Names(binds=set(defined)), fault=fault)


class _Cutter:
    def __init__(self, piece: Piece, found: list[Parsed]) -> None:
        self.piece = piece
        self.found = found
        self.data = piece.text.encode()
        self.offsets = [0, 0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]
        self.origin = 0
        self.aside = False

    def cut(self) -> None:
        line, text, tree = self.piece
        if isinstance(tree, Fault):
            self.add_broken(text, line, Fault(tree.message, line + tree.line - 1))
            return
        for node in tree.body:
            aside, others = [], [node]
            if isinstance(node, ast.If | ast.With) and forms.is_aside(node):
                aside, others = node.body, getattr(node, "orelse", [])
            elif isinstance(node, ast.If) and forms.is_for_type_checkers(node):
                others = node.orelse
            for self.aside, inner in [*((True, n) for n in aside), *((False, n) for n in others)]:
                self.origin = self.locate(inner)[1]
                self.add(inner, len(self.found), 0)

    def locate(self, node: ast.stmt) -> tuple[int, int, int]:
        """Give a statement's first line, and its first and last byte with any indentation."""
        line = node.lineno
        if decorators := getattr(node, "decorator_list", None):
            line = decorators[0].lineno
            while line > 1 and not self.data.startswith(b"@", self.offsets[line] + node.col_offset):
                line -= 1
        start = self.offsets[line] + node.col_offset
        if node.col_offset < 200 and self.data[self.offsets[line] : start].isspace():
            start = self.offsets[line]
        end = self.offsets[node.end_lineno or line] + (node.end_col_offset or 0)
        return line + self.piece.line - 1, start, end

    def add(self, node: ast.stmt, header: int, depth: int) -> None:
        line, start, end = self.locate(node)
        source, span = self.data[start:end].decode(), (start - self.origin, end - self.origin)
        up = len(self.found) - header
        if isinstance(node, ast.If) and not depth and source.startswith("elif"):
            source = f"if  {source[4:]}"  # its `if` has been set aside
        parsed = Parsed("other", source, line, span=span, up=up, aside=self.aside)
        if isinstance(node, ast.Return) and not depth:
            self.add_broken(source, line, Fault("SyntaxError: 'return' outside function", line))
        elif imports := _imports(node):
            for count, one in enumerate(imports):
                names = Names(
                    binds=set() if one.name and one.module == "__future__" else {one.bound}
                )
                own = replace(parsed, kind="import", source=str(one), names=names, imports=(one,))
                own.up += count if up else 0
                self.found.append(own)
        elif isinstance(node, ast.If | ast.Try | ast.With) and depth < _BLOCK_DEPTH:
            self.add_block(node, parsed, depth)
        else:
            self.found.append(_described(node, parsed))

    def add_block(self, node: ast.If | ast.Try | ast.With, parsed: Parsed, depth: int) -> None:
        heads: list[ast.AST]
        if isinstance(node, ast.If):
            heads, blocks = [node.test], [node.body, node.orelse]
        elif isinstance(node, ast.With):
            heads, blocks = [*node.items], [node.body]
        else:
            heads = [handler.type for handler in node.handlers if handler.type]
            blocks = [node.body, *(h.body for h in node.handlers), node.orelse, node.finalbody]
        parsed.kind, parsed.names = "header", names_in_header(heads)
        header = len(self.found)
        self.found.append(parsed)
        for block in blocks:
            for inner in block:
                self.add(inner, header, depth + 1)
        parsed.size = len(self.found) - header

    def add_broken(self, source: str, line: int, fault: Fault) -> None:
        """Add a statement with an error. A `return` stranded below a function is that one's."""
        if re.search(r"(?m)^[ \t]*+return\b", source) and not _DEFINED.search(source):
            for back, above in enumerate(reversed(self.found[-20:]), 1):
                if above.kind == "def" and not (above.up or above.returns or above.stub):
                    lines: list[str] = []
                    for part in (*self.found[-back:], Parsed("other", source, line)):
                        if not part.up:
                            lines += [""] * (part.line - above.line - len(lines))
                            lines += part.source.split("\n")
                    self.found[-back:] = [_broken("\n".join(lines), above.line, fault)]
                    return
                if above.kind in ("def", "class", "broken"):
                    break
        self.found.append(_broken(source, line, fault))


def _described(node: ast.stmt, parsed: Parsed) -> Parsed:
    """Fill in what a statement that is no block and no import does."""
    try:
        parsed.names = names_in(node, parsed.source)
    except (SyntaxError, RecursionError, MemoryError) as error:
        said = getattr(error, "msg", "the code is nested too deeply to be read")[:200]
        fault = Fault(f"SyntaxError: {said}", parsed.line + getattr(error, "lineno", 1) - 1)
        broken = _broken(parsed.source, parsed.line, fault)
        return replace(parsed, kind="broken", names=broken.names, fault=broken.fault)
    if "import" in parsed.source:
        parsed.imports = tuple(one for inner in ast.walk(node) for one in _imports(inner))
    if isinstance(node, forms.Function | ast.ClassDef):
        parsed.kind = "class" if isinstance(node, ast.ClassDef) else "def"
        parsed.stub, parsed.returns = forms.is_stub(node), isinstance(node.body[-1], ast.Return)
        parsed.is_plain_class = forms.is_plain_class(node, parsed.source)
        parsed.is_unfinished = parsed.stub and forms.says_unfinished(node)
    elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        parsed.kind = "value"
        parsed.value, parsed.value_name = forms.value_of(node.value)
    parsed.checks, parsed.text = forms.checked_names(node), forms.text_of(node, parsed.source)
    parsed.is_setting = forms.is_setting(node, parsed.source)
    return parsed
