"""Recognises some kinds of statement by their form: a starter's body, a main guard, a `check`."""

import ast
import re
from typing import Literal

from autograder.course.source import owner
from autograder.submission.names import root_of

Function = ast.FunctionDef | ast.AsyncFunctionDef
# What is assigned. A "constant" is a number or a text, which no call can change.
Value = Literal["", "blank", "constant", "container", "lambda", "alias", "call", "other"]

_CONTAINERS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_UNFINISHED = ("NotImplementedError", "NotImplemented")
_WORDS = re.compile(r"""["'][^"']{0,200}?\w \w+ \w""")
_TYPED_TEXT = re.compile(r"""\s*+(?:\w++ *+= *+)?r?(\"\"\"|''')((?:(?!\1).)*+)\1""", re.S)
_REACHES_CLASS = re.compile(r"\bcls\b|classmethod|__class__\b(?!\.__name)|type\(self")
_ONLY_NAMES_CLASS = re.compile(
    r"\b(class \w++|super|isinstance)\([\w\s,.\[\]]*+(\([\w\s,.]*+\))?\)"
)
_SETTING = re.compile(
    r"makedirs|mkdir|seterr.*raise|(filterwarnings|simplefilter).*error|set_int_max|setcontext"
    r"|set_grad_enabled"
)
# These act on the whole program from anywhere. The next ones do so only outside a function.
_SETS_ANYWHERE = re.compile(
    r"set_default_(dtype|tensor_type)\(|setrecursionlimit\("
    r"|globals\(\)(\[.{,200}\] *+=(?!=)|\.update)"
)
_SETS_AT_TOP = re.compile(
    r"\b(globals|locals|vars|getcontext)\(\)|\b(exec|setattr)\(|modules\[__name__\]"
)


def is_stub(node: Function | ast.ClassDef) -> bool:
    """Say whether a function, or every method of a class, still has a starter's body."""
    if not isinstance(node, ast.ClassDef):
        return all(map(_is_filler, node.body))
    methods = [inner for inner in node.body if isinstance(inner, Function)]
    if not methods and any(not ast.unparse(base).endswith("Module") for base in node.bases):
        return False  # it inherits its answer
    return all(is_stub(n) if isinstance(n, Function) else _is_filler(n) for n in node.body)


def _is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("super")), "__init__"), [], [])):
            return True
        case ast.Raise(ast.Call(ast.Name(name)) | ast.Name(name)) | ast.Return(
            ast.Call(ast.Name(name)) | ast.Name(name)
        ):
            return name in _UNFINISHED
    return False


def is_plain_class(node: ast.stmt, source: str) -> bool:
    """Say whether a class holds only methods and constants, and no method reaches the class."""
    if not isinstance(node, ast.ClassDef) or node.decorator_list or node.keywords:
        return False
    return not _REACHES_CLASS.search(source) and all(
        isinstance(inner, Function)
        or _is_filler(inner)
        or (isinstance(inner, ast.Assign) and _is_constant(inner.value))
        for inner in node.body
    )


def hands_on(source: str, name: str) -> bool:
    """Say whether code does more with a class than call it, inherit it or test an object for it."""
    return bool(re.search(rf"\b{name}\b(?![(.])", _ONLY_NAMES_CLASS.sub("", source)))


def says_unfinished(stub: ast.stmt) -> bool:
    return any(isinstance(node, ast.Name) and node.id in _UNFINISHED for node in ast.walk(stub))


def value_of(node: ast.expr) -> tuple[Value, str]:
    """Give the form of an assigned value, and the name that it is an alias of or calls."""
    match node:
        case ast.Constant(value) if value in (None, ..., ""):
            return "blank", ""
        case ast.Lambda():
            return "lambda", ""
        case ast.Name() | ast.Attribute() if root_of(node):
            return "alias", root_of(node)
        case ast.Call(callee):
            return "call", root_of(callee)
    if _is_constant(node):
        return "constant", ""
    return "container" if isinstance(node, _CONTAINERS) else "other", ""


def _is_constant(value: ast.expr) -> bool:
    pending = [value]
    while pending:
        match pending.pop():
            case ast.UnaryOp(operand=operand):
                pending.append(operand)
            case ast.BinOp(left=one, right=other) | ast.IfExp(body=one, orelse=other):
                pending += [one, other]
            case ast.Tuple(items):
                pending += items
            case ast.Constant() | ast.JoinedStr() | ast.Compare():
                pass
            case _:
                return False
    return True


def text_of(node: ast.stmt, source: str) -> str | None:
    """Join the strings of a statement that holds only text, or of a written answer's value.

    Text in triple quotes is taken as it was typed, since its backslashes are mostly LaTeX's. A
    statement that shows words and values together is given whole.
    """
    match node:
        case ast.Expr(ast.Constant(str()) | ast.Call(ast.Name("print"), [ast.Constant(str())])):
            pass
        case ast.Expr(ast.Call(ast.Name("print" | "display" | "Markdown"))):
            return source if _WORDS.search(source) else None
        case ast.Assign(value=ast.Constant(str(text))) if " " in text:
            pass
        case ast.Assign([target, *_]) | ast.AnnAssign(target) | ast.AugAssign(target):
            if not root_of(target).endswith("_written"):
                return None
        case _:
            return None
    if typed := _TYPED_TEXT.fullmatch(source):
        return typed[2]
    found = [n for n in ast.walk(node) if isinstance(n, ast.Constant | ast.FormattedValue)]
    found.sort(key=lambda inner: (inner.lineno, inner.col_offset))
    values = (inner.value if isinstance(inner, ast.Constant) else "{…}" for inner in found)
    return "".join(value for value in values if isinstance(value, str))


def is_aside(node: ast.stmt) -> bool:
    """Say whether this is a block that holds no part of the work: a main guard or an experiment."""
    match node:
        case ast.If(ast.BoolOp(ast.And(), [test, *_]) | test):
            match test:
                case ast.Compare(one, [ast.Eq()], [other]):
                    sides = {getattr(s, "id", None) or getattr(s, "value", 0) for s in (one, other)}
                    return sides == {"__name__", "__main__"}
        case ast.With([ast.withitem(ast.Call(ast.Attribute(ast.Name("check"), "experiment")))]):
            return True
    return False


def is_for_type_checkers(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING")):
            return True
    return False


def is_setting(node: ast.stmt, source: str) -> bool:
    """Say whether a statement, or a call of what it defines, changes something that it never names.

    That may be a folder, a default dtype, or a global that it sets through `exec`.
    """
    is_definition = isinstance(node, Function | ast.ClassDef)
    if _SETS_ANYWHERE.search(source) or (not is_definition and _SETS_AT_TOP.search(source)):
        return True
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name), arguments, keywords)):
            values = [*arguments, *(keyword.value for keyword in keywords)]
            words = (str(value.value) for value in values if isinstance(value, ast.Constant))
            return bool(_SETTING.match(" ".join([name, *words])))
    return False


def checked_names(node: ast.stmt) -> frozenset[str] | None:
    """Give the names in the handout's `check(…)`, or None for any other statement."""
    match node:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(attr="check"), arguments)):
            names = (root_of(item) or str(getattr(item, "value", "")) for item in arguments)
            return frozenset(map(owner, names))
    return None
