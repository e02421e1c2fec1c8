"""Tells from a function's code whether it can end without returning a value."""

import ast

from autograder.submission.syntax import parse
from autograder.worker.program import under_header


def lacks_return(source: str, method: str | None) -> bool:
    """Say whether a `return` is missing in a function or, with `method`, in a class's method."""
    tree = parse(under_header(source))
    if not isinstance(tree, ast.Module):
        return False
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    function = next((node for node in functions if method in (None, node.name)), None)
    return function is not None and _runs_out(function.body)


def _runs_out(body: list[ast.stmt]) -> bool:
    match body[-1] if body else None:
        case ast.Return(value):
            return value is None
        case ast.Raise() | ast.While(ast.Constant(True)) | ast.Match():
            return False
        case ast.If(_, one, other):
            return _runs_out(one) or _runs_out(other)
        case ast.With(_, inner):
            return _runs_out(inner)
        case ast.Try(inner, handlers, other, last):
            branches = [other or inner, *(handler.body for handler in handlers)]
            return _runs_out(last) and any(map(_runs_out, branches))
    return True
