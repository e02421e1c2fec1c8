"""Edits that change or remove something that the student wrote."""

import ast
import builtins
import difflib
import itertools
import re
from collections.abc import Iterator

from autograder.feedback.repair.code import Code, Edit, Kind

_OPERATORS = {
    "+": "- *", "-": "+ * /", "*": "/ + - @ **", "/": "* // -", "//": "/ * %", "%": "//",
    "**": "*", "@": "*", "^": "**", "&": "|", "|": "&", "and": "or", "or": "and",
    "<": "<= > >=", "<=": "< >= >", ">": ">= < <=", ">=": "> <= <", "==": "!= <= >=", "!=": "==",
    "=": "+= -= *=", "+=": "= -= *=", "-=": "+= =", "*=": "/= += =", "/=": "*= =",
}  # fmt: skip
_OPERATOR = re.compile(r"[-+*/%@^&|<>=!]+|\band\b|\bor\b")
# Each function is mistaken for the others of its group.
_GROUPS = """
    sum mean max | max min | maximum minimum | max maximum | min minimum | amax amin | any all
    argmax argmin | argmax max | var std mean | exp log | log log2 log10 log1p | exp expm1
    sqrt square abs | abs sign | floor ceil round | int round | zeros ones empty | cumsum sum
    zeros_like ones_like empty_like | sigmoid tanh relu | softmax log_softmax | sum prod
    sigmoid logsigmoid softplus | dot outer multiply | matmul multiply | repeat tile | add subtract
    hstack vstack | cat stack | concatenate stack | triu tril | rand randn | rand_like randn_like
    asarray array | train eval | sin cos | clamp_min clamp_max | argsort sort | eigh eig | mm mul
    Sigmoid Tanh ReLU | Softmax LogSoftmax | MaxPool2d AvgPool2d | max_pool2d avg_pool2d
"""
_PARTNERS: dict[str, list[str]] = {}
for _group in re.split(r"[|\n]", _GROUPS):
    for _name, _other in itertools.permutations(_group.split(), 2):
        _PARTNERS.setdefault(_name, []).append(_other)
_SCALARS = ("integer", "number")


def swaps(code: Code, node: ast.stmt | ast.expr) -> Iterator[Edit]:
    match node:
        case ast.BinOp():
            yield from _operator(code, node, node.left, node.right, "operator")
            yield from _operands(code, node)
        case ast.BoolOp(_, [left, right, *_]):
            yield from _operator(code, node, left, right, "comparison")
            yield from (
                code.replace(node, code.atom(n), "surplus", "condition") for n in node.values
            )
        case ast.Compare(left, _, others):
            for one, other in itertools.pairwise([left, *others]):
                yield from _operator(code, node, one, other, "comparison")
        case ast.UnaryOp(operator, operand):
            kind: Kind = "sign" if isinstance(operator, ast.USub) else "comparison"
            yield code.replace(node, code.atom(operand), kind, "drop")
        case ast.IfExp(_, one, other):
            yield _swapped(code, node, one, other)
        case ast.Constant(value):
            yield from _constants(code, node, value)
        case ast.Attribute(value, "T" | "mT"):
            yield code.replace(node, code.atom(value), "transpose", "drop")
        case ast.Attribute(ast.Name("torch"), "cuda"):
            yield code.replace(node, "torch", "surplus", "gpu")
        case ast.Attribute(value, "size") if not isinstance(code.parent[node], ast.Call):
            yield code.replace(node, f"{code.atom(value)}.shape[0]", "constant", "rows")
        case ast.Name() | ast.Attribute(ast.Name("self")):
            yield from _names(code, node)
        case ast.Attribute(value, own) if not code.is_called(node):
            for name in _attributes_of(code, node):
                yield code.replace(node, f"{code.atom(value)}.{name}", "name", f"{own} {name}")
        case ast.Tuple([only]) if isinstance(code.parent[node], ast.Return | ast.Assign):
            yield code.replace(node, code.text(only), "surplus", "comma")
        case ast.Tuple(items) | ast.List(items):
            pairs = itertools.combinations(items[:6], 2)
            yield from (_swapped(code, node, *pair) for pair in pairs)
        case ast.Call():
            yield from _calls(code, node)
        case ast.stmt():
            yield from _statements(code, node)


def _operator(
    code: Code, node: ast.stmt | ast.expr, left: ast.expr, right: ast.expr, kind: Kind
) -> Iterator[Edit]:
    start = code.end(left)
    gap = code.between(start, code.start(right))
    if gap.isascii() and (found := _OPERATOR.search(gap)):
        for other in _OPERATORS.get(found[0], "").split():
            span = start + found.start(), start + found.end()
            yield code.splice(
                node,
                *span,
                other,
                "sign" if {found[0], other} in ({"+", "-"}, {"+=", "-="}) else kind,
                other,
            )


def _operands(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    left, right, operator = node.left, node.right, node.op
    for side, kept in (("left", left), ("right", right)):
        yield code.keep_only(node, kept, side)
    if not isinstance(operator, ast.Add | ast.Mult):
        yield _swapped(code, node, left, right)
    sign = _OPERATOR.search(code.between(code.end(left), code.start(right)))
    if sign is None:
        return
    outer, texts = sign[0], []
    # The brackets move: (a + b) * c, a + (b * c), and f(a) + b, f(a + b).
    if isinstance(left, ast.BinOp) and (inner := _sign_of(code, left)):
        texts.append(
            f"{code.atom(left.left)} {inner} ({code.atom(left.right)} {outer} {code.atom(right)})"
        )
    if isinstance(right, ast.BinOp) and (inner := _sign_of(code, right)):
        texts.append(
            f"({code.atom(left)} {outer} {code.atom(right.left)}) {inner} {code.atom(right.right)}"
        )
    if isinstance(left, ast.UnaryOp):
        texts.append(f"-({code.atom(left.operand)} {outer} {code.atom(right)})")
    for call, pattern in (
        (left, f"{{}} {outer} {code.atom(right)}"),
        (right, f"{code.atom(left)} {outer} {{}}"),
    ):
        if inside := _subject(call):
            new = pattern.replace("{}", code.atom(inside), 1)
            is_method = inside not in getattr(call, "args", ())
            texts.append(_with(code, call, inside, f"({new})" if is_method else new))
    for at, text in enumerate(texts):
        yield code.replace(node, text, "brackets", str(at), whole=False)


def _sign_of(code: Code, node: ast.BinOp) -> str | None:
    found = _OPERATOR.search(code.between(code.end(node.left), code.start(node.right)))
    return found[0] if found else None


def _subject(node: ast.expr) -> ast.expr | None:
    """Give `x` of `f(x)`, `np.f(x, 0)` or `x.f(0)`."""
    match node:
        case ast.Call(
            ast.Name() | ast.Attribute(ast.Name("np" | "numpy" | "torch" | "F" | "math")),
            [first, *_],
        ):
            return first
        case ast.Call(ast.Attribute(value)):
            return value
    return None


def _with(code: Code, node: ast.expr, inner: ast.expr, text: str) -> str:
    """Give a node's text with another in place of one of its pieces."""
    return (
        code.between(code.start(node), code.start(inner))
        + text
        + code.between(code.end(inner), code.end(node))
    )


def _swapped(code: Code, node: ast.expr, one: ast.expr, other: ast.expr) -> Edit:
    one, other = sorted((one, other), key=code.start)
    show = code.atom if isinstance(node, ast.BinOp) else code.text
    text = show(other) + code.between(code.end(one), code.start(other)) + show(one)
    return code.splice(node, code.start(one), code.end(other), text, "order", "swap")


def _constants(code: Code, node: ast.expr, value: object) -> Iterator[Edit]:
    """Only small constants are tried, since a larger one could fit the checks' sizes by chance."""
    parent = code.parent[node]
    is_axis = isinstance(parent, ast.keyword) and parent.arg in ("axis", "dim", "axes")
    others: list[object] = []
    is_setting = (
        isinstance(parent, ast.Dict) or getattr(getattr(parent, "func", None), "attr", "") == "get"
    )
    if is_setting:  # a 0 or a 1 there can switch the faulty code off
        return
    if isinstance(value, bool):
        others = [not value]
    elif isinstance(value, int):
        near = [
            n for n in (value - 1, value + 1) if n <= (3 if isinstance(parent, ast.BinOp) else 5)
        ]
        others = [*near, 1, 0, 2, -1, *[0.5] * isinstance(parent, ast.BinOp)]
    elif isinstance(value, float):
        others = [-value, 0, 1, 2, 0.5]
    elif isinstance(value, str):
        strings = (
            n.value for n in ast.walk(code.function_of(node) or node) if isinstance(n, ast.Constant)
        )
        others += [s for s in strings if isinstance(s, str) and len(s) < 20][:12]
        others += _PARTNERS.get(value, [])
    whole = node  # with its minus sign, so that no edit reads `-0`
    if isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.USub):
        whole = parent
    for other in dict.fromkeys(others):
        if other != value:
            place, text = whole if other == 0 else node, repr(other)
            yield code.replace(place, text, "axis" if is_axis else "constant", text, other != -1)
    if type(value) in (int, float) and not is_axis:
        for name in code.names_at(node):
            if code.kinds.get(name) in _SCALARS:
                yield code.replace(node, name, "constant", name)


def _names(code: Code, node: ast.Name | ast.Attribute) -> Iterator[Edit]:
    own, parent = code.text(node), code.parent[node]
    is_callee = code.is_called(node)
    is_module = isinstance(parent, ast.Attribute) and own not in code.kinds
    if own == "self":
        return
    names = code.names_at(node)
    if is_module or (is_callee and own not in code.kinds and "." not in own):
        names = difflib.get_close_matches(own, names, cutoff=0.8)  # it may be misspelt
    kind, taken = code.kinds.get(own), {own}
    # One dict for two results would stand for work that was never written.
    if (
        kind == "other"
        and isinstance(parent, ast.Tuple)
        and isinstance(code.parent[parent], ast.Return)
    ):
        taken = {*map(code.text, parent.elts)}
    for name in names:
        other = code.kinds.get(name)
        # An integer is an index or a size, and nothing else can take its place.
        is_alike = kind == other or None in (kind, other) or "number" in (kind, other)
        if name not in taken and is_alike:
            yield code.replace(node, name, "name", f"{own} {name}")


def _attributes_of(code: Code, node: ast.Attribute) -> list[str]:
    """List what else a function reads or sets on the same object, as on `layers[i]`."""
    owner = code.text(node.value)
    if isinstance(node.value, ast.Name) and code.kinds.get(owner) != "other":
        return []  # a library, or an array
    others = (n for n in code.inside(code.function_of(node)) if isinstance(n, ast.Attribute))
    same = (n for n in others if code.text(n.value) == owner and not code.is_called(n))
    return sorted({n.attr for n in same} - {node.attr})


def library_swaps(code: Code, node: ast.stmt | ast.expr, library: str) -> Iterator[Edit]:
    """Swap a function of the course's, such as `sigmoid`, with a like one of the library's."""
    if not isinstance(node, ast.Call):
        return
    owner, _, name = code.text(node.func).rpartition(".")
    if name not in _PARTNERS:
        return
    calls = (n.func for n in code.inside(code.function_of(node)) if isinstance(n, ast.Call))
    plain = {callee.id for callee in calls if isinstance(callee, ast.Name)} - {*vars(builtins)}
    for other in _PARTNERS[name]:
        if not owner and name in plain:
            yield code.replace(node.func, f"{library}.{other}", "function", f"{library}.{other}")
        elif owner == library and other in plain:
            yield code.replace(node.func, other, "function", other)


def _calls(code: Code, node: ast.Call) -> Iterator[Edit]:
    name, end = (
        getattr(node.func, "attr", None) or getattr(node.func, "id", ""),
        code.end(node.func),
    )
    for other in _PARTNERS.get(name, ()):
        slip: Kind = "unset" if name.startswith("empty") else "function"
        yield code.splice(node, end - len(name), end, other, slip, other)
    yield from (_swapped(code, node, *pair) for pair in itertools.combinations(node.args[:4], 2))
    arguments: list[ast.expr | ast.keyword] = [*node.args, *node.keywords]
    arguments.sort(key=code.start)
    for before, keyword in itertools.pairwise([None, *arguments]):
        if isinstance(keyword, ast.keyword) and (before or len(arguments) == 1):
            start = code.end(before) if before else code.start(keyword)
            kept = re.sub(r",[^\n]*|[^\n)]", "", code.between(start, code.start(keyword)))
            kind: Kind = (
                "axis" if keyword.arg in ("axis", "dim", "keepdims", "keepdim") else "surplus"
            )
            yield code.splice(node, start, code.end(keyword), kept, kind, str(keyword.arg))
    if inside := _subject(node):
        yield code.keep_only(node, inside, name)
    if name == "range" and len(node.args) == 2:
        yield code.splice(
            node, code.start(node.args[0]), code.start(node.args[1]), "", "constant", "from"
        )
    if name == "len" and node.args:
        for new in ("size", "shape[-1]"):
            yield code.replace(node, f"{code.atom(node.args[0])}.{new}", "constant", new)
    if isinstance(inside, ast.BinOp) and (sign := _sign_of(code, inside)):
        left, right = code.atom(inside.left), code.atom(inside.right)
        texts = (
            f"{_with(code, node, inside, left)} {sign} {right}",
            f"{left} {sign} {_with(code, node, inside, right)}",
        )
        for at, text in enumerate(texts):
            yield code.replace(node, text, "brackets", str(at), whole=False)


def _statements(code: Code, node: ast.stmt) -> Iterator[Edit]:
    match node:
        case ast.Assign(
            [ast.Name() | ast.Subscript() | ast.Attribute() as target], value
        ) | ast.AugAssign(target, _, value):
            yield from _operator(code, node, target, value, "assignment")
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            for sign in ("=", "+="):
                text = f"{code.text(target)} {sign} {code.atom(value)}"
                yield code.replace(node, text, "assignment", sign)
        case ast.Raise(ast.expr() as value):
            yield code.replace(node, f"return {code.text(value)}", "return", "raise")
    match node:
        case ast.Assert():
            yield code.replace(node, "pass", "assert", "drop")._replace(likeness="assert")
        case ast.AugAssign() | ast.Expr() | ast.Break() | ast.Continue() | ast.Assign() | ast.If():
            yield code.replace(node, "pass", "statement", "drop")
    parent = code.parent[node]
    block = getattr(parent, "body", [])
    if (
        node not in block
        or not code.between(code.start(node) - node.col_offset, code.start(node)).isspace()
    ):
        return
    at, margin = block.index(node), code.start(node) - node.col_offset
    above = block[at - 1] if at else None
    if node.lineno != node.end_lineno or above is None:
        return
    if node is block[-1] and isinstance(parent, ast.For | ast.While | ast.If):
        yield code.splice(node, margin + parent.col_offset, code.start(node), "", "indent", "out")
    if isinstance(above, ast.For | ast.While | ast.If):
        more = " " * (above.body[-1].col_offset - node.col_offset)
        yield code.splice(node, margin, margin, more, "indent", "in")
    elif above.lineno == above.end_lineno and not isinstance(node, ast.Return):
        text = code.text(node) + code.between(code.end(above), code.start(node)) + code.text(above)
        yield code.splice(node, code.start(above), code.end(node), text, "order", "lines")
