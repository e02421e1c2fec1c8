"""One statement of a student's, as text that can be edited in place, and its syntax tree."""

import ast
import functools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Literal, NamedTuple

from autograder.submission.syntax import parse
from autograder.worker.program import Program, under_header

Kind = Literal[
    "operator", "comparison", "assignment", "constant", "name", "function", "sign", "order",
    "brackets", "axis", "transpose", "surplus", "statement", "indent", "return", "factor", "term",
    "step", "call", "copy", "assert", "overflow", "empty_slice", "squeeze", "unset",
    "direction", "training", "in_place", "no_grad",
]  # fmt: skip

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.List)


class Edit(NamedTuple):
    """A replacement of some bytes of a statement, as `under_header` gives it. No line moves."""

    statement: int
    start: int
    end: int
    text: str
    kind: Kind
    line: int  # in the statement, from 1
    likeness: str  # equal for edits that mend one slip at parallel places


def edited(program: Program, edits: Iterable[Edit]) -> Program:
    statements = list(program.statements)
    for edit in sorted(edits, reverse=True):
        old = statements[edit.statement]
        data = under_header(old.source).encode()
        text = (data[: edit.start] + edit.text.encode() + data[edit.end :]).decode()
        statements[edit.statement] = old._replace(source=text.partition("\n")[2], original="")
    return program._replace(statements=tuple(statements))


def overlap(one: Edit, other: Edit) -> bool:
    return one.statement == other.statement and one.start < other.end and other.start < one.end


class Code:
    """`lines` are those that may be edited, of which the course has `given` some.

    `kinds` says what each variable held, and `shapes` gives those of the arrays.
    """

    def __init__(
        self,
        program: Program,
        index: int,
        lines: Collection[int],
        kinds: Mapping[str, str],
        given: Collection[int] = (),
        shapes: Mapping[str, tuple[int, ...]] | None = None,
    ) -> None:
        text = under_header(program.statements[index].source)
        self.given = given
        self.kinds = kinds
        self.shapes = shapes or {}
        self._index = index
        self._lines = lines
        self._data = text.encode()
        self._offsets = [0, 0, *accumulate(len(line) + 1 for line in self._data.split(b"\n"))]
        tree = parse(text)
        self._nodes = list(ast.walk(tree)) if isinstance(tree, ast.Module) else []
        self.size = len(self._nodes)
        self.inside = functools.cache(lambda function: [*ast.walk(function or ast.Pass())])
        self.parent = {child: node for node in self._nodes for child in ast.iter_child_nodes(node)}

    def sites(self) -> Iterator[ast.stmt | ast.expr]:
        """Yield the statements that ran and their expressions, but for prints and annotations."""
        pending = [n for n in self._nodes if isinstance(n, ast.stmt) and self._is_editable(n)]
        for statement in sorted(pending, key=self.start):
            yield statement
            inner = (
                [] if isinstance(statement, ast.Assert) else list(ast.iter_child_nodes(statement))
            )
            for node in inner:
                if isinstance(node, ast.stmt | ast.JoinedStr) or node is getattr(
                    statement, "annotation", 0
                ):
                    continue
                if isinstance(node, ast.expr):
                    yield node
                inner += ast.iter_child_nodes(node)

    def _is_editable(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.FunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
                return False
            case ast.Raise(value):  # only `raise output`, in the place of the starter's `raise`
                if not (isinstance(value, ast.Name) and value.id.islower()):
                    return False
            case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
                return False
        last = statement.lineno if hasattr(statement, "body") else statement.end_lineno or 0
        return any(line - 1 in self._lines for line in range(statement.lineno, last + 1))

    def function_of(self, node: ast.AST) -> ast.FunctionDef | None:
        while node in self.parent:
            if isinstance(node := self.parent[node], ast.FunctionDef):
                return node
        return None

    def is_called(self, node: ast.AST) -> bool:
        return getattr(self.parent[node], "func", None) is node

    def names_at(self, node: ast.stmt | ast.expr) -> list[str]:
        """List the variables that are set above a node, nearest first, and the parameters."""
        found, last, around = [], node.lineno - 1, self.parent[node]
        while around in self.parent:  # in a loop, a variable that is set further down has a value
            last = (
                max(last, around.end_lineno or 0)
                if isinstance(around, ast.For | ast.While)
                else last
            )
            around = self.parent[around]
        for other in self.inside(self.function_of(node)):
            if isinstance(other, ast.arg):
                found.append((other.lineno, other.arg))
            elif isinstance(other, ast.Name) and isinstance(other.ctx, ast.Store):
                is_loop = isinstance(self.parent[other], ast.comprehension)
                found += [(other.lineno, other.id)] * (other.lineno <= last or is_loop)
        names = [name for _, name in sorted(found, reverse=True) if name not in ("self", "_")]
        own = [name for name in self.kinds if re.match(r"self\.(?!_|training$)", name)]
        return list(dict.fromkeys(names + own * ("self" in dict(map(reversed, found)))))  # type: ignore[arg-type]

    def start(self, node: ast.stmt | ast.expr | ast.keyword) -> int:
        return self._offsets[node.lineno] + node.col_offset

    def end(self, node: ast.stmt | ast.expr | ast.keyword) -> int:
        return self._offsets[node.end_lineno or 0] + (node.end_col_offset or 0)

    def between(self, start: int, end: int) -> str:
        return self._data[start:end].decode()

    def text(self, node: ast.stmt | ast.expr | ast.keyword) -> str:
        return self.between(self.start(node), self.end(node))

    def atom(self, node: ast.expr) -> str:
        """Give an expression's text, in brackets unless it needs none beside any operator."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def replace(
        self, node: ast.stmt | ast.expr, text: str, kind: Kind, how: str, whole: bool = True
    ) -> Edit:
        """Put `text` in a node's place. Unless it is one `whole`, it gets brackets where needed.

        `how` names the change without the student's names, so that parallel edits can be found.
        """
        start, end, parent = self.start(node), self.end(node), self.parent[node]
        is_bracketed = self._data[start - 1 : start] + self._data[end : end + 1] == b"()"
        binds = isinstance(parent, ast.BinOp | ast.UnaryOp) or (
            getattr(parent, "value", 0) is node
            and isinstance(parent, ast.Attribute | ast.Subscript)
        )
        text = f"({text})" if binds and not (whole or is_bracketed) else text
        lost = self.text(node).count("\n") - text.count("\n")
        if lost > 0 and isinstance(node, ast.expr):
            text = f"({text}" + "\n" * lost + ")"
        return self.splice(node, start, end, text, kind, how)

    def keep_only(self, node: ast.expr, inner: ast.expr, how: str) -> Edit:
        """Put an operand or an argument in the place of the expression around it."""
        return self.replace(node, self.text(inner), "surplus", how, isinstance(inner, _ATOMS))

    def splice(
        self, node: ast.stmt | ast.expr, start: int, end: int, text: str, kind: Kind, how: str
    ) -> Edit:
        """Put `text` in the place of these bytes, on as many lines as they take."""
        breaks = self._data.count(b"\n", start, end)
        text = re.sub(r"\\?\n\s*", " ", text) if text.count("\n") > breaks else text
        text += "\n" * (breaks - text.count("\n"))
        line = self._data.count(b"\n", 0, start)
        context = "" if kind == "name" else _skeleton(self.parent[node])
        return Edit(self._index, start, end, text, kind, line, f"{how} {_skeleton(node)} {context}")


def _skeleton(node: ast.AST) -> str:
    """Describe a node's form, one level deep."""
    return " ".join(type(item).__name__ for item in (node, *ast.iter_child_nodes(node))[:5])
