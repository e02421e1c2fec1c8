"""Which global names a statement binds, reads and changes. `symtable` knows the rules of scope."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from autograder.worker.program import under_header

# These methods of Python's and numpy's containers change them. torch's end in an underscore.
_CHANGING_METHODS = {
    "append", "extend", "insert", "pop", "remove", "clear", "update", "setdefault", "add", "sort",
    "reverse", "fill",
}  # fmt: skip
CACHED_CHARACTERS, _CACHED_STATEMENTS = 8_000, 1_000
_COMPREHENSIONS = {"listcomp", "setcomp", "dictcomp", "genexpr"}
_POSTPONED = "from __future__ import annotations\n"
_ATTRIBUTE_SET = re.compile(r"\b(\w++)\.\w++ *+[-+*/]?=(?!=)")


@dataclass(slots=True)
class Names:
    binds: set[str] = field(default_factory=set)
    loop_variables: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # visibly, as in `T[k] = v` or `T.append(v)`
    deletes: set[str] = field(default_factory=set)
    reads: set[str] = field(default_factory=set)  # when the statement runs
    only_annotate: set[str] = field(default_factory=set)  # those of `reads` that are just types
    updates: set[str] = field(default_factory=set)  # as in `total += x`, which needs a `total`
    calls: bool = False  # whether running it calls anything
    breaks: bool = False  # whether it has a `break`
    callees: set[str] = field(default_factory=set)  # as in `name(…)`
    may_call: set[str] = field(default_factory=set)  # those of `reads` that may be called now
    reads_later: set[str] = field(default_factory=set)  # when a function in it is called
    sets_later: set[str] = field(default_factory=set)  # by `global`, or as `name.attribute = …`


_known: dict[str, Names] = {}  # by source, since many students have the same helpers


def names_in(node: ast.stmt, source: str) -> Names:
    """Find a statement's names. Raise SyntaxError where the parser did not: `def f(x, x)`."""
    if len(source) > CACHED_CHARACTERS:
        return _names_in(node, source)
    if source not in _known:
        if len(_known) >= _CACHED_STATEMENTS:
            _known.clear()
        _known[source] = _names_in(node, source)
    return _known[source]


def _names_in(node: ast.stmt, source: str) -> Names:
    names = _running([node])
    match node:  # a loop that holds one of these is training, and is left to a later reading
        case ast.Expr(ast.Call(ast.Attribute(model, "load_state_dict" | "eval"))) if root_of(model):
            names.changes.add(root_of(model))
    _add_globals(names, source, _POSTPONED)
    # A dataclass or a decorator may look up annotations, and a plain function never does.
    if isinstance(node, ast.ClassDef) or getattr(node, "decorator_list", None):
        computed = {*names.reads}
        _add_globals(names, source, "")
        names.only_annotate = names.reads - computed
    names.reads -= names.loop_variables
    if "modules[__name__]" in source:  # as with `globals()`, any global may then be taken by name
        names.reads_later.add("globals")
    if isinstance(node, ast.ClassDef):
        names.may_call = names.reads & _called_by_class(node)
    elif names.calls:
        names.may_call = names.reads
    names.sets_later |= names.reads_later.intersection(_ATTRIBUTE_SET.findall(source))
    return names


def _add_globals(names: Names, source: str, future: str) -> None:
    """Add the globals that a statement reads and sets. `future` is a line to compile it under."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = [(symtable.symtable(future + under_header(source), "", "exec"), False)]
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) - 1 - bool(future)
        raise
    for table, later in tables:
        if isinstance(table, symtable.Function):
            later = later or table.get_name() not in _COMPREHENSIONS
            found = list(table.get_globals())
            if "global" in source:
                names.sets_later.update(n for n in found if table.lookup(n).is_declared_global())
        else:
            found = [symbol.get_name() for symbol in table.get_symbols() if symbol.is_referenced()]
        (names.reads_later if later else names.reads).update(found)
        tables += [(child, later) for child in table.get_children()]


def _called_by_class(node: ast.ClassDef) -> set[str]:
    """Find the names in a class's decorators and calls. Making a class runs no base's method."""
    inside = list(_outside_functions([*node.bases, *node.body]))
    calling: list[ast.AST] = [*node.keywords, *(n for n in inside if isinstance(n, ast.Call))]
    calling += (d for n in (node, *inside) for d in getattr(n, "decorator_list", ()))
    calling += (n for n in inside if isinstance(n, ast.ClassDef))
    nodes = (inner for piece in calling for inner in ast.walk(piece))
    return {inner.id for inner in nodes if isinstance(inner, ast.Name)}


def names_in_header(pieces: list[ast.AST]) -> Names:
    """Find the names in an `if`'s test, a `with`'s items or the types after `except`."""
    names = _running(pieces)
    inside = (node for piece in pieces for node in ast.walk(piece))
    names.reads = {node.id for node in inside if isinstance(node, ast.Name)} - names.binds
    names.may_call = names.reads if names.calls else set()
    return names


def root_of(node: ast.AST) -> str:
    """Give `a` for `a.b[0].c`, and nothing for an expression that does not start with a name."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _running(nodes: Iterable[ast.AST]) -> Names:
    """Find what the code binds, changes and calls as it runs."""
    names = Names()
    for node in _outside_functions(nodes):
        match node:
            case ast.Name(name, ast.Store()):
                names.binds.add(name)
            case ast.Name(name, ast.Del()):
                names.deletes.add(name)
            case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
                if not isinstance(context, ast.Load):
                    names.changes.add(root_of(node))
            case ast.AugAssign(ast.Name(name)):
                names.changes.add(name)
                names.updates.add(name)
            case ast.Call(callee):
                names.calls = True
                names.callees.add(getattr(callee, "id", ""))
                method = callee.attr if isinstance(callee, ast.Attribute) else ""
                if method in _CHANGING_METHODS or method.endswith("_"):
                    names.changes.add(root_of(callee))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.binds.add(node.name)
                names.calls |= bool(node.decorator_list) or isinstance(node, ast.ClassDef)
            case ast.For(target):
                names.loop_variables |= _running([target]).binds
            case ast.Break():
                names.breaks = True
            case ast.alias(name, alias):
                names.binds.add(alias or name.partition(".")[0])
            case ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                names.binds.add(name)
    names.changes.discard("")
    return names


def _outside_functions(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Walk the code that runs at the top level, without recursion: a student decides the depth."""
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                pending += [*node.args.defaults, *filter(None, node.args.kw_defaults)]
            case ast.comprehension(_, over, conditions):
                pending += [over, *conditions]
            case ast.ClassDef() | ast.AnnAssign(value=None):
                pass
            case _:
                pending += ast.iter_child_nodes(node)
