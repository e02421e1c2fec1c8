"""Recognises kinds of statement by their form: a starter's body, a long loop, a main guard."""

import ast
from typing import Literal

from autograder.submission import limits
from autograder.submission.scopes import path_of

Function = ast.FunctionDef | ast.AsyncFunctionDef
Value = Literal["", "none", "empty", "data", "lambda", "alias", "call", "other"]

_DATA = (
    ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp,
    ast.BinOp, ast.UnaryOp, ast.Compare, ast.JoinedStr,
)  # fmt: skip


def is_stub(node: Function | ast.ClassDef) -> bool:
    """Whether a function, or every method of a class, still has a starter's body."""
    if not isinstance(node, ast.ClassDef):
        return all(map(_is_filler, node.body))
    methods = [inner for inner in node.body if isinstance(inner, Function)]
    if not methods and any(not (path_of(base) or "").endswith("Module") for base in node.bases):
        return False  # it inherits its answer
    return all(is_stub(n) if isinstance(n, Function) else _is_filler(n) for n in node.body)


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("super")), "__init__"), [], [])):
            return True
        case ast.Raise(ast.Call(ast.Name(name)) | ast.Name(name)):
            return name == "NotImplementedError"
    return False


def makes_function(node: Function | ast.ClassDef) -> bool:
    """Whether calling it gives something to call: a factory, a decorator, a callable object."""
    inner = {n.name for n in node.body if isinstance(n, Function | ast.ClassDef)}
    if isinstance(node, ast.ClassDef):
        return bool(inner & {"__call__", "forward"})
    last = node.body[-1]
    return bool(inner) or (isinstance(last, ast.Return) and isinstance(last.value, ast.Lambda))


def value_of(node: ast.expr) -> tuple[Value, str]:
    """The form of an assigned value, with the path that it names or calls."""
    match node:
        case ast.Constant(value) if value is None or value is ...:
            return "none", ""
        case ast.List([]) | ast.Dict([]) | ast.Call(ast.Name("dict" | "list" | "set"), [], []):
            return "empty", ""
        case ast.Lambda():
            return "lambda", ""
        case ast.Name() | ast.Attribute() | ast.Subscript() if path := path_of(node):
            return "alias", path
        case ast.Call(ast.Call(callee) | callee):
            return "call", path_of(callee) or ""
    return "data" if isinstance(node, _DATA) else "other", ""


def is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.BoolOp(ast.And(), [first, *_]):
            return isinstance(first, ast.Compare) and is_main_guard(first)
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def checked_exercise(node: ast.stmt) -> str | None:
    """What the handout's `check("id")` names; "" if it names nothing."""
    match node:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(attr="check"), arguments)):
            match arguments:
                case [ast.Constant(str(exercise)), *_]:
                    return exercise
                case []:
                    return ""
    return None


def is_long_loop(loop: ast.stmt) -> bool:
    """Whether the loop never ends, or has more rounds than filling a table would take."""
    pending: list[tuple[ast.AST, float]] = [(loop, 1)]
    endless = leaves = False
    while pending:
        node, rounds = pending.pop()
        match node:
            case ast.Break() | ast.Raise():
                leaves = True
            case ast.While(ast.Constant(value)) if value:
                endless = True
            case ast.For(iter=ast.Call(callee, arguments)):
                name = (path_of(callee) or "").rpartition(".")[2]
                endless |= name in ("count", "cycle")
                if name in ("range", "trange") and 0 < len(arguments) < 3:
                    start = _number(arguments[0]) if arguments[1:] else 0
                    rounds *= max(1, _number(arguments[-1]) - start)
        if rounds > limits.LOOP_ROUNDS:
            endless = True
        pending += [(n, rounds) for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr)]
    return endless and not leaves


def _number(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(value) | float(value)):
            return float(min(value, 1e12))
        case ast.Call(ast.Name("int"), [ast.Constant() as inner]):
            return _number(inner)
        case ast.BinOp(ast.Constant() as base, ast.Pow(), ast.Constant() as power):
            return float(_number(base) ** min(_number(power), 24))
    return 1
