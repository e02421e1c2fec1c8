"""Which global names a piece of code binds, reads and changes, by Python's rules of scope."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_CHANGING_METHODS = {
    "append", "extend", "insert", "pop", "popitem", "remove", "clear", "update", "setdefault",
    "add", "discard", "sort", "reverse", "fill", "register",
}  # fmt: skip
_CHANGE_FIRST_ARGUMENT = {
    "setattr", "setitem", "fill_diagonal", "put", "putmask", "place", "copyto", "shuffle", "at",
    "heappush", "heapify", "insort",
}  # fmt: skip
_LOOPS = (ast.For, ast.AsyncFor)


class Call(NamedTuple):
    callee: str
    arguments: tuple[str, ...]  # those that are names, or parts of one


@dataclass(slots=True)
class Names:
    """A path is a name with the attributes taken of it, such as `np.linalg.solve`."""

    binds: set[str] = field(default_factory=set)
    targets: set[str] = field(default_factory=set)  # those bound by `for` or `with`
    updates: set[str] = field(default_factory=set)  # those read before they are bound
    reads: set[str] = field(default_factory=set)  # paths read when the statement runs
    calls: set[Call] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # paths changed in place
    pokes: set[str] = field(default_factory=set)  # paths with a method called for its effect
    later: set[str] = field(default_factory=set)  # paths read when its functions are called
    later_calls: set[str] = field(default_factory=set)
    later_binds: set[str] = field(default_factory=set)  # through `global`
    later_changes: set[str] = field(default_factory=set)
    changes_arguments: bool = False
    imports: list[ast.Import | ast.ImportFrom] = field(default_factory=list)
    local_paths: set[str] = field(default_factory=set)  # kept only beside `imports`


def root(path: str) -> str:
    return path.partition(".")[0]


def path_of(node: ast.AST) -> str | None:
    """`a.b` for `a.b`, and also for `a.b[0].c`; None unless the expression starts with a name."""
    attributes: list[str] = []
    while True:
        if isinstance(node, ast.Attribute):
            attributes.append(node.attr)
        elif isinstance(node, ast.Subscript):
            attributes.clear()
        elif isinstance(node, ast.Name):
            return ".".join([node.id, *reversed(attributes)])
        else:
            return None
        node = node.value


class _Scope:
    def __init__(self, kind: str, parent: "_Scope | None") -> None:
        self.kind = kind
        self.parent = parent
        self.deferred: bool = kind == "function" or (parent is not None and parent.deferred)
        self.bound: set[str] = set()
        self.parameters: set[str] = set()
        self.declared: set[str] = set()
        self.reads: set[str] = set()
        self.changes: set[str] = set()
        self.pokes: set[str] = set()
        self.views: dict[str, str] = {}  # `row` in `for row in table` changes `table` with it

    def owner(self, name: str) -> "_Scope | None":
        """The function or comprehension whose local this name is."""
        scope: _Scope | None = self
        while scope is not None and name not in scope.declared:
            if scope.kind in ("function", "comprehension") and name in scope.bound:
                return scope
            scope = scope.parent
        return None


def names_in(nodes: Iterable[ast.AST]) -> Names:
    return _Walk().run(nodes)


class _Walk:
    """Visits in the order of evaluation, without recursion: a student decides the depth."""

    def __init__(self) -> None:
        self.names = Names()
        self.top = _Scope("module", None)
        self.scopes = [self.top]
        self.stack: list[tuple[Any, _Scope]] = []

    def run(self, nodes: Iterable[ast.AST]) -> Names:
        self.push(self.top, *nodes)
        stack = self.stack
        while stack:
            node, scope = stack.pop()
            kind = type(node)
            if kind is ast.BinOp:  # most of a formula, so worth a short cut
                stack += ((node.right, scope), (node.left, scope))
            elif visit := _VISITORS.get(kind):
                visit(self, node, scope)
            elif isinstance(node, ast.AST):
                stack += [(getattr(node, name, None), scope) for name in reversed(node._fields)]
        for scope in self.scopes:
            self.close(scope)
        self.names.binds = self.top.bound
        self.names.updates &= self.top.bound
        return self.names

    def close(self, scope: _Scope) -> None:
        names = self.names
        for path in scope.reads:
            if scope.owner(root(path)) is None:
                (names.later if scope.deferred else names.reads).add(path)
            elif names.imports:
                names.local_paths.add(path)
        for paths, found in ((scope.changes, names.changes), (scope.pokes, names.pokes)):
            for path in paths | {scope.views.get(root(path), path) for path in paths}:
                owner = scope.owner(root(path))
                if owner is None:
                    (names.later_changes if scope.deferred else found).add(path)
                elif root(path) in owner.parameters:
                    names.changes_arguments = True
        if scope.declared:
            (names.later_binds if scope.deferred else self.top.bound).update(
                scope.declared & scope.bound
            )

    def push(self, scope: _Scope, *nodes: Any) -> None:
        for node in reversed(nodes):
            if node:
                self.stack.append((node, scope))

    def enter(self, kind: str, parent: _Scope) -> _Scope:
        self.scopes.append(_Scope(kind, parent))
        return self.scopes[-1]

    def read(self, path: str, scope: _Scope) -> None:
        if scope.kind == "class" and root(path) in scope.bound:
            return
        scope.reads.add(path)
        if not scope.deferred and root(path) not in self.top.bound:
            self.names.updates.add(root(path))

    def sequence(self, nodes: list[Any], scope: _Scope) -> None:
        self.push(scope, *nodes)

    def nothing(self, node: Any, scope: _Scope) -> None:
        pass

    def name(self, node: ast.Name, scope: _Scope) -> None:
        if type(node.ctx) is ast.Load:
            self.read(node.id, scope)
        elif type(node.ctx) is ast.Store or scope.deferred:
            scope.bound.add(node.id)

    def part(self, node: ast.Attribute | ast.Subscript, scope: _Scope) -> None:
        if type(node.ctx) is not ast.Load and (changed := path_of(node)):
            scope.changes.add(changed)
        if isinstance(node, ast.Subscript):
            self.push(scope, node.value, node.slice)
            return
        inner: ast.expr = node
        while isinstance(inner, ast.Attribute):
            inner = inner.value
        if isinstance(inner, ast.Name):
            self.read(path_of(node) or inner.id, scope)
        else:
            self.push(scope, inner)

    def call(self, node: ast.Call, scope: _Scope) -> None:
        self.push(scope, node.func, node.args, node.keywords)
        changed = [keyword.value for keyword in node.keywords if keyword.arg == "out"]
        if callee := path_of(node.func):
            owner, _, method = callee.rpartition(".")
            in_place = method.endswith("_")  # torch's mark for it
            if isinstance(node.func, ast.Attribute) and (in_place or method in _CHANGING_METHODS):
                scope.changes.add(owner or callee)
            if method in _CHANGE_FIRST_ARGUMENT or (in_place and owner.endswith("init")):
                changed += node.args[:1]
            if scope.deferred:
                self.names.later_calls.add(callee)
            else:
                self.names.calls.add(Call(callee, _argument_paths(node)))
        scope.changes.update(filter(None, map(path_of, changed)))

    def expression(self, node: ast.Expr, scope: _Scope) -> None:
        call = node.value
        self.push(scope, call)
        if isinstance(call, ast.Call):
            receiver = call.func
            while isinstance(receiver, ast.Attribute) and isinstance(receiver.value, ast.Call):
                receiver = receiver.value.func  # table.setdefault(key, []).append(value)
            if isinstance(receiver, ast.Attribute) and (path := path_of(receiver.value)):
                scope.pokes.add(path)
            elif scope.deferred and path_of(receiver) != "print":
                scope.pokes.update(_argument_paths(call))  # passed on, to be filled there

    def assign(self, node: ast.Assign, scope: _Scope) -> None:
        self.push(scope, node.value, node.targets)
        if isinstance(node.targets[0], ast.Name) and (path := path_of(node.value)):
            scope.views[node.targets[0].id] = path

    def annotated(self, node: ast.AnnAssign, scope: _Scope) -> None:
        path = path_of(node.annotation) or ""
        if path.endswith(("ClassVar", "InitVar", "KW_ONLY")):  # dataclasses look these up
            self.read(path, scope)
        if node.value is not None or scope.kind == "function":
            self.push(scope, node.value, node.target)

    def augmented(self, node: ast.AugAssign, scope: _Scope) -> None:
        if isinstance(node.target, ast.Name):
            self.read(node.target.id, scope)
            if scope is not self.top or node.target.id in scope.views:
                scope.changes.add(node.target.id)
        self.push(scope, node.value, node.target)

    def walrus(self, node: ast.NamedExpr, scope: _Scope) -> None:
        outer = scope
        while outer.kind == "comprehension" and outer.parent:
            outer = outer.parent
        self.push(outer, node.target)
        self.push(scope, node.value)

    def loop(self, node: ast.For, scope: _Scope) -> None:
        targets = self.targets(node.target, scope)
        over = node.iter
        while isinstance(over, ast.Call):  # table.values(), enumerate(table)
            method = over.func.value if isinstance(over.func, ast.Attribute) else None
            over = method or (over.args[0] if over.args else over.func)
        if path := path_of(over):
            scope.views.update(dict.fromkeys(targets, path))
        self.push(scope, node.iter, node.target, node.body, node.orelse)

    def with_item(self, node: ast.withitem, scope: _Scope) -> None:
        if node.optional_vars:
            self.targets(node.optional_vars, scope)
        self.push(scope, node.context_expr, node.optional_vars)

    def targets(self, node: ast.AST, scope: _Scope) -> set[str]:
        found = {
            name.id
            for name in ast.walk(node)
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
        }
        if scope is self.top:
            self.names.targets |= found
        return found

    def function(self, node: ast.FunctionDef | ast.Lambda, scope: _Scope) -> None:
        inner, given = self.enter("function", scope), node.args
        listed = (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg)
        inner.parameters = {parameter.arg for parameter in listed if parameter}
        inner.bound |= inner.parameters
        self.push(inner, node.body)
        if not isinstance(node, ast.Lambda):
            self.define(node, scope)
        self.push(scope, given.defaults, given.kw_defaults)

    def class_(self, node: ast.ClassDef, scope: _Scope) -> None:
        self.define(node, scope)
        self.push(self.enter("class", scope), node.body)
        self.push(scope, node.bases, node.keywords)

    def define(self, node: ast.FunctionDef | ast.ClassDef, scope: _Scope) -> None:
        calls = [d if isinstance(d, ast.Call) else ast.Call(d, [], []) for d in node.decorator_list]
        self.push(scope, calls, ast.Name(node.name, ast.Store()))

    def comprehension(self, node: ast.ListComp | ast.DictComp, scope: _Scope) -> None:
        inner = self.enter("comprehension", scope)
        first, *others = node.generators
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self.push(inner, first.target, first.ifs, others, results)
        self.push(scope, first.iter)

    def import_(self, node: ast.Import | ast.ImportFrom, scope: _Scope) -> None:
        self.names.imports.append(node)
        scope.bound.update(alias.asname or root(alias.name) for alias in node.names)

    def global_(self, node: ast.Global, scope: _Scope) -> None:
        if scope is not self.top:
            scope.declared.update(node.names)

    def capture(self, node: ast.AST, scope: _Scope) -> None:
        """`except … as name`, and the patterns of `match`."""
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            scope.bound.add(name)
            if scope is self.top:
                self.names.targets.add(name)
        self.push(scope, *ast.iter_child_nodes(node))


def _argument_paths(call: ast.Call) -> tuple[str, ...]:
    given = (*call.args, *(keyword.value for keyword in call.keywords))
    return tuple(filter(None, map(path_of, given)))


_KINDS: list[tuple[Callable[..., None], tuple[type, ...]]] = [
    (_Walk.sequence, (list,)),
    (_Walk.nothing, (ast.Constant,)),
    (_Walk.name, (ast.Name,)),
    (_Walk.part, (ast.Attribute, ast.Subscript)),
    (_Walk.call, (ast.Call,)),
    (_Walk.expression, (ast.Expr,)),
    (_Walk.assign, (ast.Assign,)),
    (_Walk.annotated, (ast.AnnAssign,)),
    (_Walk.augmented, (ast.AugAssign,)),
    (_Walk.walrus, (ast.NamedExpr,)),
    (_Walk.loop, _LOOPS),
    (_Walk.with_item, (ast.withitem,)),
    (_Walk.function, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)),
    (_Walk.class_, (ast.ClassDef,)),
    (_Walk.comprehension, (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)),
    (_Walk.import_, (ast.Import, ast.ImportFrom)),
    (_Walk.global_, (ast.Global,)),
    (_Walk.capture, (ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping)),
]
_VISITORS = {kind: visit for visit, kinds in _KINDS for kind in kinds}
