"""Edits that add something that the student left out."""

import ast
import builtins
from collections.abc import Iterator

from autograder.feedback.repair.code import Code, Edit

_REDUCTIONS = {
    "sum", "mean", "max", "min", "amax", "amin", "var", "std", "argmax", "argmin", "norm", "prod",
    "logsumexp", "any", "all", "cumsum", "softmax", "log_softmax", "concatenate", "cat", "stack",
}  # fmt: skip
_SUMS, _PRODUCTS = (ast.Add, ast.Sub), (ast.Mult, ast.Div, ast.MatMult)
_SHAPES = {"shape", "size", "dtype", "device", "ndim"}


def idioms(code: Code, node: ast.stmt | ast.expr, library: str) -> Iterator[Edit]:
    """Yield the few additions that are often what is missing. `library` is "np" or "torch"."""
    axis, keep = ("dim", "keepdim") if library == "torch" else ("axis", "keepdims")
    function = code.function_of(node)
    match node:
        case ast.Call(ast.Attribute(_, name), args, keywords):
            given = {word.arg for word in keywords}
            more = []
            if name in _REDUCTIONS:
                axes = [f"{axis}={n}" for n in (0, 1, -1)] * given.isdisjoint(("axis", "dim"))
                more = [*axes, *(f"{a}, {keep}=True" for a in axes), f"{keep}=True"]
            if name in _REDUCTIONS and library == "torch" and given.isdisjoint(("axis", "dim")):
                more += [f"dim={axes}" for axes in ((1, 2), (2, 3), (1, 2, 3), (0, 2, 3))]
            if name in ("var", "std"):
                more.append("unbiased=False" if library == "torch" else "ddof=1")
            for text in more:
                end = code.end(node) - 1
                yield code.splice(
                    node, end, end, ", " * bool(args or keywords) + text, "axis", text
                )
            if name.endswith(("_loss", "entropy", "_logits")) and "reduction" not in given:
                end = code.end(node) - 1
                yield code.splice(node, end, end, ', reduction="sum"', "step", "reduction")
            if name in ("grad", "nonzero") or (name == "where" and len(args) == 1):
                yield code.replace(node, f"{code.text(node)}[0]", "step", "first")
            if name == "exp" and args:
                yield from _shifts(code, node, args[0], library)
        case ast.Call(ast.Name("range"), [stop]):
            yield code.splice(node, code.start(stop), code.start(stop), "1, ", "constant", "from")
            yield code.replace(node, f"reversed({code.text(node)})", "direction", "back")
        case ast.Call(ast.Name("float" | "int"), [value]) if not _is_integer(code, value):
            yield code.replace(value, f"{code.atom(value)}.squeeze()", "squeeze", "number")
        case ast.Call(ast.Name(name)) if not hasattr(builtins, name) and _is_value(code, node):
            # A helper passes its own checks with such axes, and they may still break its caller.
            yield code.replace(node, f"{code.text(node)}.squeeze()", "squeeze", "result")
        case ast.Tuple([ast.Constant(int()), *_] as axes) if isinstance(
            code.parent[node], ast.keyword
        ):
            present = [getattr(item, "value", None) for item in axes]
            for new in (n for n in range(4) if n not in present):
                start = code.start(axes[0])
                yield code.splice(node, start, start, f"{new}, ", "axis", str(new))
        case ast.Expr(ast.Attribute() | ast.Name() as value):
            yield code.replace(value, f"{code.text(value)}()", "call", "call")
        case ast.Slice(_, ast.UnaryOp(ast.USub()) as upper):
            yield code.replace(upper, f"{code.text(upper)} or None", "empty_slice", "none")
            if isinstance(upper.operand, ast.Constant):
                yield code.replace(upper, "", "surplus", "end")
        case ast.Slice(ast.Constant(1), ast.BinOp(stop, ast.Add(), ast.Constant(1)), None):
            yield code.splice(
                node, code.start(node), code.end(node), f":{code.text(stop)}", "constant", "shift"
            )
        case ast.AugAssign(ast.Name(name), operator, value):
            sign = ast.unparse(ast.BinOp(ast.Name("a"), operator, ast.Name("b"))).split()[1]
            yield code.replace(node, f"{name} = {name} {sign} {code.atom(value)}", "copy", "new")
        case ast.AugAssign(ast.Subscript(target, index), ast.Add(), value) if library == "np":
            arguments = ", ".join([code.text(target), code.atom(index), code.text(value)])
            yield code.replace(node, f"np.add.at({arguments})", "assignment", "at")
        case ast.Expr(value) if function and node is function.body[-1]:
            yield code.replace(node, f"return {code.text(value)}", "return", "this")
        case ast.Assign([ast.Name(name)]) if function and node is function.body[-1]:
            yield code.replace(node, f"{code.text(node)}; return {name}", "return", "last")
        case ast.Assign([ast.Name(name)], value) if _is_overwritten(code, node, name):
            yield code.replace(node, f"{name} += {code.text(value)}", "assignment", "sum")
    if _is_value(code, node) and isinstance(node, ast.expr):
        atom = code.atom(node)
        is_size = _is_integer(code, node) and isinstance(code.parent[node], ast.Call | ast.Tuple)
        if not (
            is_size
            or _is_under(code, node, _PRODUCTS)
            or isinstance(code.parent[node], ast.UnaryOp)
        ):
            yield code.replace(node, f"-{atom}", "sign", "minus", whole=False)
        if code.kinds.get(code.text(node)) == "array" or _is_under(code, node, ast.MatMult):
            yield code.replace(node, f"{atom}.T", "transpose", "add")
        whole = node.value if isinstance(node, ast.Subscript) else node  # a slice is a view of it
        if (
            isinstance(code.parent[node], ast.Assign)
            and code.kinds.get(code.text(whole)) == "array"
        ):
            yield code.replace(node, _copied(atom, library), "copy", "alias")
    if function and isinstance(node, ast.stmt) and not hasattr(node, "body"):
        for name in _first_used_in(code, node, function):
            copy = f"{name} = {_copied(name, library)}; {code.text(node)}"
            yield code.replace(node, copy, "copy", "copy")


def in_place(code: Code, node: ast.stmt | ast.expr, _: str) -> Iterator[Edit]:
    """Write into an array or a list, where an assignment puts another in its place."""
    match node:
        case ast.Assign([ast.Tuple(targets)], value) | ast.Assign(targets, value):
            is_list = isinstance(value, ast.List | ast.ListComp)
            index = "[:]" if is_list and targets is node.targets else "[...]"
            for target in (each for each in targets if _has_value(code, each)):
                edit = code.replace(target, code.text(target) + index, "in_place", "into")
                yield edit._replace(likeness="in_place")


def _has_value(code: Code, target: ast.expr) -> bool:
    """Say whether an assignment's target may hold something already, as a new variable does not."""
    if not isinstance(target, ast.Name):
        return isinstance(target, ast.Subscript | ast.Attribute)
    return any(
        node.arg == target.id
        if isinstance(node, ast.arg)
        else isinstance(node, ast.Name) and node.id == target.id and node.lineno < target.lineno
        for node in code.inside(code.function_of(target))
    )


def _is_overwritten(code: Code, statement: ast.stmt, name: str) -> bool:
    """Say whether a loop sets a variable that it never reads, and so may be meant to sum it."""
    loop = code.parent[statement]
    names = (n for n in code.inside(loop) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load)
    return isinstance(loop, ast.For) and all(read.id != name for read in names)


def _copied(array: str, library: str) -> str:
    return f"{array}.clone()" if library == "torch" else f"{array}.copy()"


def _shifted(array: str, library: str) -> str:
    rows = "amax(-1, keepdim=True)" if library == "torch" else "max(-1, keepdims=True)"
    return f"{array} - {array}.{rows}"


def _shifts(code: Code, call: ast.Call, exponent: ast.expr, library: str) -> Iterator[Edit]:
    """Take each row's maximum off an exponent: in the call, or for good just before it."""
    inside = code.replace(exponent, _shifted(code.atom(exponent), library), "overflow", "inside")
    yield inside._replace(likeness="shift")
    statement: ast.AST = call
    while not isinstance(statement, ast.stmt):
        statement = code.parent[statement]
    names = {node.id for node in ast.walk(exponent) if isinstance(node, ast.Name)}
    for name in sorted(name for name in names if code.kinds.get(name) == "array"):
        if not hasattr(statement, "body"):
            text = f"{name} = {_shifted(name, library)}; {code.text(statement)}"
            yield code.replace(statement, text, "overflow", "before")


def _first_used_in(code: Code, statement: ast.stmt, function: ast.FunctionDef) -> Iterator[str]:
    """Name the arguments that are arrays, and whose entries this statement is the first to use."""
    inside = [node for each in function.body for node in ast.walk(each)]
    for name in (a.arg for a in function.args.args if code.kinds.get(a.arg) == "array"):
        uses = (
            n
            for n in inside
            if isinstance(n, ast.Name) and n.id == name and _is_read_or_set(code, n)
        )
        if code.start(statement) <= min(map(code.start, uses), default=-1) < code.end(statement):
            yield name


def additions(code: Code, node: ast.stmt | ast.expr, library: str) -> Iterator[Edit]:
    """Yield a missing factor, term or step, made from constants and the scalars in scope."""
    if (
        isinstance(node, ast.stmt)
        and not hasattr(node, "body")
        and (function := code.function_of(node))
    ):
        calls = (
            n
            for n in ast.walk(function)
            if isinstance(n, ast.Call) and getattr(n.func, "attr", "") == "exp"
        )
        exponents = {n.id for call in calls for n in ast.walk(call) if isinstance(n, ast.Name)}
        for name in filter(exponents.__contains__, _first_used_in(code, node, function)):
            yield code.replace(
                node, f"{name} = {_shifted(name, library)}; {code.text(node)}", "overflow", "first"
            )
    if not (_is_value(code, node) and isinstance(node, ast.expr)):
        return
    atom, text, names = code.atom(node), code.text(node), code.names_at(node)
    # A name is not combined with itself, since `a - a` would be called a missing term.
    scalars = [n for n in names if code.kinds.get(n) in ("integer", "number") and n != text]
    whole = _is_integer(code, node)
    if not _is_under(code, node, _PRODUCTS):
        function = code.function_of(node)
        given = [a.arg for a in (function.args.args if function else ())]
        # A method such as `backward()` may have its arrays only in attributes.
        held = sorted((n for n in names if "." in n), key=lambda name: name not in text)
        arrays = [name for name in (*given, *held) if code.kinds.get(name) == "array"]
        sizes = [size for name in arrays[:2] for size in (f"len({name})", f"{name}.shape[-1]")]
        rests = [f"(1 - {name})" for name in scalars if code.kinds[name] == "number"]
        for factor in ("2", *scalars, *([] if whole else (*sizes, *rests))):
            for sign in ("*", "//" if whole else "/"):
                yield code.replace(node, f"{atom} {sign} {factor}", "factor", sign + factor, False)
    if not _is_under(code, node, _SUMS):
        for term in ("1", *(n for n in scalars if whole == (code.kinds[n] == "integer"))):
            for sign in "+-":
                yield code.replace(
                    node,
                    f"{text if _is_sum(node) else atom} {sign} {term}",
                    "term",
                    sign + term,
                    False,
                )
    if whole:
        return
    for step in ("{} ** 2", "1 - {}", "1 / {}"):
        yield code.replace(node, step.format(atom), "step", step, whole=False)
    activations = ("relu", "sigmoid", "tanh") * (library == "torch" and isinstance(node, ast.Call))
    for name in ("sqrt", "abs", "exp", "log", "sign", "sum", "mean", *activations):
        yield code.replace(node, f"{library}.{name}({text})", "step", name)
    methods = [".detach()", *[".float()"] * isinstance(code.parent[node], ast.Return)]
    for method in ("[:, None]", *methods * (library == "torch")):
        yield code.replace(node, atom + method, "step", method)


def array_additions(code: Code, node: ast.stmt | ast.expr, library: str) -> Iterator[Edit]:
    """Yield a missing factor or term that is one of the arrays in scope."""
    if not (_is_value(code, node) and isinstance(node, ast.expr)) or _is_integer(code, node):
        return
    atom = code.atom(node)
    for name in (n for n in code.names_at(node) if code.kinds.get(n) == "array" and n != atom):
        for sign in "*/" * (not _is_under(code, node, _PRODUCTS)) + "+-" * (
            not _is_under(code, node, _SUMS)
        ):
            kind = "factor" if sign in "*/" else "term"
            yield code.replace(node, f"{atom} {sign} {name}", kind, sign + name, whole=False)  # type: ignore[arg-type]


def _is_value(code: Code, node: ast.AST) -> bool:
    """Say whether a node may be a number or an array that is computed with."""
    parent = code.parent[node]
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or isinstance(parent, ast.Expr):
        return False
    if code.is_called(node) or getattr(parent, "attr", "") in _SHAPES:
        return False
    if getattr(parent, "iter", None) is node or isinstance(parent, ast.keyword):
        return False
    if isinstance(parent, ast.Subscript) and parent.value is node:
        return False
    if isinstance(node, ast.Name | ast.Attribute):
        return (
            getattr(node, "attr", "") == "T" or code.kinds.get(code.text(node), "other") != "other"
        )
    return isinstance(node, ast.BinOp | ast.Call | ast.Subscript | ast.UnaryOp)


def _is_read_or_set(code: Code, node: ast.Name) -> bool:
    parent = code.parent[node]
    callee = getattr(parent, "func", None)
    measures = getattr(callee, "id", "") == "len" or getattr(callee, "attr", "").endswith("_like")
    return not measures and getattr(parent, "attr", "") not in _SHAPES


def _is_integer(code: Code, node: ast.expr) -> bool:
    """Say whether an expression is an index or a size."""
    match node:
        case ast.BinOp(left, operator, right):
            return (
                not isinstance(operator, ast.Div)
                and _is_integer(code, left)
                and _is_integer(code, right)
            )
        case ast.UnaryOp(_, operand):
            return _is_integer(code, operand)
        case (
            ast.Constant(int())
            | ast.Call(ast.Name("len" | "int" | "round"))
            | ast.Subscript(ast.Attribute(_, "shape"))
        ):
            return True
    return code.kinds.get(code.text(node)) == "integer"


def _is_sum(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, _SUMS)


def _is_under(code: Code, node: ast.AST, operators: type | tuple[type, ...]) -> bool:
    """Say whether a node is an operand of these. The whole sum or product then stands for it."""
    parent = code.parent[node]
    return isinstance(parent, ast.BinOp) and isinstance(parent.op, operators)
