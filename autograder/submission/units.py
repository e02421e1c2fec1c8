"""Cuts a cell or a file into units: the smallest statements that can be run or left out."""

import __future__

import ast
import re
import warnings
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal, NamedTuple

from autograder.submission import shapes
from autograder.submission.scopes import Names, names_in, root
from autograder.submission.syntax import Fault, Piece, pieces

Kind = Literal["import", "def", "class", "value", "loop", "header", "broken", "other"]
Span = tuple[int, int]  # bytes of UTF-8, from the start of the top-level statement

_BLOCK_DEPTH = 30  # a block that is nested deeper is kept whole
_CACHE_CHARACTERS = 400_000
_NEVER_CALLED = re.compile(r"(input|breakpoint|exit|quit|sys\.exit|(time\.)?sleep|plt\..*)$")
_DEFINED = re.compile(r"^[ \t]*+(?:async +def|def|class) +(\w+)", re.M)
_ASSIGNED = re.compile(r"\s*+(\w++) *+(?::[^=\n]*+)?=(?!=)")


class Import(NamedTuple):
    """One name of an import statement."""

    module: str  # with its leading dots
    name: str | None  # None in `import module`
    alias: str | None

    @property
    def bound(self) -> str:
        return self.alias or self.name or root(self.module)

    def __str__(self) -> str:
        alias = f" as {self.alias}" if self.alias else ""
        if self.name is None:
            return f"import {self.module}{alias}"
        return f"from {self.module} import {self.name}{alias}"


@dataclass(slots=True, eq=False)
class Unit:
    """Shared by every student who has the same cell, so never changed once it is cut.

    An `if`, `try` or `with` is a header, followed by a unit for each statement in it.
    """

    kind: Kind
    source: str
    line: int
    names: Names = field(default_factory=Names)
    span: Span = (0, 0)
    up: int = 0  # how many units back its header is; 0 at the top level
    branch: int = 0  # which of the header's blocks it is in
    size: int = 1  # of a header: itself and all units in it
    imported: Import | None = None
    inner_imports: tuple[tuple[Span, tuple[Import, ...]], ...] = ()
    value: shapes.Value = ""
    value_path: str = ""
    text: str | None = None  # of an assigned string
    stub: bool = False
    makes_function: bool = False
    returns: bool = False  # a function that ends by returning
    never: bool = False  # waits, draws or runs for long
    checks: str | None = None
    fault: Fault | None = None


_recent: dict[str, tuple[Unit, ...]] = {}
_older: dict[str, tuple[Unit, ...]] = {}
_recent_size = 0


def units_of(text: str) -> tuple[Unit, ...]:
    """Cached in two generations, so that the handout's cells stay and memory is bounded."""
    global _recent, _older, _recent_size
    if (units := _recent.get(text)) is not None:
        return units
    if (units := _older.get(text)) is None:
        found: list[Unit] = []
        for piece in pieces(text):
            _Cutter(piece, found).cut()
        units = tuple(found)
    if len(text) < _CACHE_CHARACTERS // 8:
        if _recent_size > _CACHE_CHARACTERS:
            _recent, _older, _recent_size = {}, _recent, 0
        _recent[text] = units
        _recent_size += len(text) + 20
    return units


def _imports(node: ast.Import | ast.ImportFrom) -> tuple[Import, ...]:
    if isinstance(node, ast.Import):
        return tuple(Import(alias.name, None, alias.asname) for alias in node.names)
    module = "." * node.level + (node.module or "")
    return tuple(Import(module, alias.name, alias.asname) for alias in node.names)


def _broken(source: str, line: int, fault: Fault) -> Unit:
    defined = _DEFINED.findall(source)
    if re.match(r"(?:\s*+#.*)*+\s*+(@|async |def |class )", source):
        defined = defined[:1]
    elif assigned := _ASSIGNED.match(source):
        defined = [assigned[1]]
    source = source.rstrip()
    fault = Fault(fault.message, max(line, min(fault.line, line + source.count("\n"))))
    return Unit("broken", source, line, Names(binds=set(defined)), fault=fault)


def _compile_fault(node: ast.stmt, source: str) -> Fault | None:
    """Errors that the parser lets through, such as a repeated parameter."""
    # The compiler's work doubles with each nested `finally`, and is quadratic in other things.
    if source.count("finally") > 6 or len(source) > 20_000:
        return None
    try:
        module = ast.Module([node], [])
        with warnings.catch_warnings(action="ignore"):
            compile(module, "", "exec", __future__.annotations.compiler_flag, dont_inherit=True)
    except SyntaxError as error:
        return Fault(f"SyntaxError: {error.msg[:200]}", error.lineno or node.lineno)
    except (RecursionError, MemoryError, ValueError):
        pass  # the worker has limits of its own, and reports what it cannot compile
    return None


class _Cutter:
    def __init__(self, piece: Piece, units: list[Unit]) -> None:
        self.piece = piece
        self.units = units
        self.data = piece.text.encode()
        self.offsets = [0, 0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]
        self.origin = 0

    def cut(self) -> None:
        line, text, parsed = self.piece
        if isinstance(parsed, Fault):
            self.add_broken(text, line, Fault(parsed.message, line + parsed.line - 1))
            return
        for node in parsed.body:
            self.origin = self.locate(node)[1]
            self.add(node, len(self.units), 0, 0)

    def locate(self, node: ast.stmt) -> tuple[int, int, int]:
        """The first line, and the first and last byte."""
        line = node.lineno
        if decorators := getattr(node, "decorator_list", None):
            line = decorators[0].lineno
            while line > 1 and not self.data.startswith(b"@", self.offsets[line] + node.col_offset):
                line -= 1
        end = self.offsets[node.end_lineno or line] + (node.end_col_offset or 0)
        return line + self.piece.line - 1, self.offsets[line] + node.col_offset, end

    def add_broken(self, source: str, line: int, fault: Fault) -> None:
        """A `return` that is stranded below a function is that function's error."""
        if re.search(r"(?m)^[ \t]*+return\b", source) and not _DEFINED.search(source):
            for back, unit in enumerate(reversed(self.units[-20:]), 1):
                if unit.kind == "def" and not unit.up and not unit.returns and not unit.stub:
                    lines: list[str] = []
                    for part in (*self.units[-back:], Unit("other", source, line)):
                        if not part.up:
                            lines += [""] * (part.line - unit.line - len(lines))
                            lines += part.source.split("\n")
                    self.units[-back:] = [_broken("\n".join(lines), unit.line, fault)]
                    return
                if unit.kind in ("def", "class", "broken"):
                    break
        self.units.append(_broken(source, line, fault))

    def add(self, node: ast.stmt, header: int, branch: int, depth: int, run: bool = True) -> None:
        line, start, end = self.locate(node)
        source = self.data[start:end].decode()
        unit = Unit("other", source, line, span=(start - self.origin, end - self.origin))
        unit.up, unit.branch = len(self.units) - header, branch
        if not run or isinstance(node, ast.Return):
            if depth:
                self.units.append(unit)
            else:
                self.add_broken(source, line, Fault("SyntaxError: 'return' outside function", line))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self.add_imports(node, unit)
        elif isinstance(node, ast.If | ast.Try | ast.With) and depth < _BLOCK_DEPTH:
            self.add_block(node, unit, depth)
        else:
            self.units.append(self.describe(node, unit))

    def add_imports(self, node: ast.Import | ast.ImportFrom, unit: Unit) -> None:
        for count, one in enumerate(_imports(node)):
            names = Names(binds=set() if one.module == "__future__" else {one.bound})
            up = unit.up and unit.up + count
            self.units.append(
                replace(unit, kind="import", source=str(one), names=names, imported=one, up=up)
            )

    def add_block(self, node: ast.If | ast.Try | ast.With, unit: Unit, depth: int) -> None:
        heads: list[ast.AST]
        if isinstance(node, ast.If):
            heads, blocks = [node.test], [node.body, node.orelse]
        elif isinstance(node, ast.With):
            heads, blocks = [*node.items], [node.body]
        else:
            heads = [handler.type for handler in node.handlers if handler.type]
            blocks = [node.body, *(h.body for h in node.handlers), node.orelse, node.finalbody]
        unit.kind, unit.names = "header", names_in(heads)
        unit.never = _never(unit.names)
        header = len(self.units)
        self.units.append(unit)
        guard = isinstance(node, ast.If) and shapes.is_main_guard(node.test)
        for branch, block in enumerate(blocks):
            for inner in block:
                self.add(inner, header, branch, depth + 1, run=not (guard and branch == 0))
        unit.size = len(self.units) - header

    def describe(self, node: ast.stmt, unit: Unit) -> Unit:
        names = unit.names = names_in([node])
        unit.inner_imports = tuple((self.span(n), _imports(n)) for n in names.imports)
        names.imports = []
        if isinstance(node, shapes.Function | ast.ClassDef):
            if fault := _compile_fault(node, unit.source):
                fault = Fault(fault.message, fault.line + self.piece.line - 1)
                return replace(unit, kind="broken", names=Names(binds={node.name}), fault=fault)
            unit.kind = "class" if isinstance(node, ast.ClassDef) else "def"
            unit.stub, unit.makes_function = shapes.is_stub(node), shapes.makes_function(node)
            unit.returns = isinstance(node.body[-1], ast.Return)
            return unit
        unit.never = _never(names)
        if isinstance(node, ast.For | ast.While):
            unit.kind = "loop"
            unit.never |= shapes.is_long_loop(node)
            own = names.targets - names.updates
            names.reads = {path for path in names.reads if root(path) not in own}
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            unit.kind = "value"
            unit.value, unit.value_path = shapes.value_of(node.value)
            if unit.value == "data" and len(names.binds) > 1 and names.later | names.reads:
                unit.value = "other"  # f, g = first, second
            if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
                unit.text = node.value.value
        else:
            unit.checks = shapes.checked_exercise(node)
        return unit

    def span(self, node: ast.stmt) -> Span:
        _, start, end = self.locate(node)
        return start - self.origin, end - self.origin


def _never(names: Names) -> bool:
    return any(_NEVER_CALLED.match(call.callee) for call in names.calls)
