"""Small automatic changes to a reference: operators, constants, axes, comparisons, terms."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div, ast.Mult),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_PAIRS = "sum:mean max:min maximum:minimum amax:amin argmax:argmin any:all var:std exp:log \
zeros:ones zeros_like:ones_like floor:ceil relu:sigmoid softmax:log_softmax"
_COUNTERPARTS = {
    one: other for pair in _PAIRS.split() for one, other in (pair.split(":"), pair.split(":")[::-1])
}
# Removing one of these changes a result's form alone, and every fair form is accepted.
_CONVERSIONS = {"float", "int", "list", "tuple", "array", "asarray"}


@dataclass(frozen=True)
class Mutant:
    name: str  # stays the same when other lines of the reference change
    owner: str  # the top-level definition that it changes
    source: str


def mutants_of(source: str) -> Iterator[Mutant]:
    module = ast.parse(source)
    seen: Counter[str] = Counter()
    for top in module.body:
        if isinstance(top, (ast.Import, ast.ImportFrom, ast.Expr)):
            continue
        owner = getattr(top, "name", None) or ast.unparse(top).split()[0]
        for parent, field, index, node in _slots(top):
            # A bare constant means little to a reader, so it is named by what holds it.
            context = parent if isinstance(node, ast.Constant) else None
            for variant in _variants(node):
                before = _line(context or node)
                _put(parent, field, index, variant)
                name = f"{owner}: {before} -> {_line(context or variant)}"
                changed = ast.unparse(module)
                _put(parent, field, index, node)
                seen[name] += 1
                yield Mutant(name if seen[name] == 1 else f"{name} ({seen[name]})", owner, changed)


def _line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _slots(parent: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, ast.AST]]:
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns", "decorator_list", "bases"):
            continue
        children = list(enumerate(value)) if isinstance(value, list) else [(None, value)]
        for index, child in children:
            if isinstance(child, ast.AST):
                yield parent, field, index, child
                yield from _slots(child)


def _put(parent: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[index] = node


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, (ast.BinOp, ast.AugAssign, ast.BoolOp)):
        yield from (_with(node, op=other()) for other in _OPERATORS.get(type(node.op), ()))
    match node:
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.BoolOp(_, values):
            yield from values
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.Compare(_, ops):
            for at, op in enumerate(ops):
                for other in _OPERATORS.get(type(op), ()):
                    yield _with(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Attribute(value, "T" | "mT"):
            yield value
        case ast.Call():
            yield from _call_variants(node)
        case ast.Return(ast.Tuple(items)):
            for at in range(len(items) - 1):
                swapped = [*items[:at], items[at + 1], items[at], *items[at + 2 :]]
                yield ast.Return(ast.Tuple(swapped, ast.Load()))
        case ast.AugAssign() | ast.Break() | ast.Continue() | ast.If() | ast.Expr(ast.Call()):
            yield ast.Pass()


def _call_variants(call: ast.Call) -> Iterator[ast.AST]:
    for keyword in call.keywords:
        yield _with(call, keywords=[other for other in call.keywords if other is not keyword])
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name = getattr(call.func, field, "")
    if name in _COUNTERPARTS:
        yield _with(call, func=_with(call.func, **{field: _COUNTERPARTS[name]}))
    if name not in _CONVERSIONS:
        if call.args and not isinstance(call.args[0], ast.Starred):
            yield call.args[0]
        if isinstance(call.func, ast.Attribute):
            yield call.func.value
