"""Watches a program for what its exercise forbids or demands.

Each call that the student's code makes is looked at as it runs, so a function is known under any
name. A library's own code is not rewritten, so its inner calls are never seen.

    F.conv2d(x, w)   becomes   __called__(F.conv2d)(__called__(x), __called__(w))
"""

import ast
import builtins
import contextlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import BuiltinFunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.worker.errors import frame_of
from autograder.worker.protocol import HIDDEN_LOOPS, Broken, Rules

_ONLY_LOOK = {"isinstance", "issubclass", "print", "type", "repr", "str", "hasattr", "getattr"}


def watched(tree: ast.Module) -> ast.Module:
    """Rewrite code such that a Watcher sees all that it calls or hands to a call, and each loop."""

    def through(hook: str, node: ast.expr, place: ast.AST | None = None) -> ast.expr:
        name = ast.copy_location(ast.Name(hook, ast.Load()), place or node)
        return ast.copy_location(ast.Call(name, [node], []), place or node)

    def if_named(node: ast.expr) -> ast.expr:
        return through("__called__", node) if isinstance(node, ast.Name | ast.Attribute) else node

    for node in list(ast.walk(tree)):
        match node:
            case ast.Call(callee):
                node.func = through("__called__", callee)
                if getattr(callee, "id", "") not in _ONLY_LOOK:
                    node.args = [*map(if_named, node.args)]
                    for keyword in node.keywords:
                        keyword.value = if_named(keyword.value)
            case ast.ClassDef():
                node.bases = [*map(if_named, node.bases)]
            case ast.BinOp(op=ast.MatMult()):
                node.right = through("__matmul__", node.right)
            case ast.For() | ast.comprehension():
                node.iter = through("__looped__", node.iter)
            case ast.While():
                node.test = through("__looped__", node.test)
    return tree


class Watcher:
    """Notes the first rule that is broken. It raises nothing, so no `except` can hide that."""

    def __init__(
        self, rules: Rules, modules: Mapping[str, ModuleType], is_loading: Callable[[], bool]
    ) -> None:
        self.hooks = {
            "__called__": self._call,
            "__looped__": self._loop,
            "__matmul__": self._matmul,
        }
        self._rules = rules
        self._is_loading = is_loading
        self._forbidden = _Names(rules.forbid, modules)
        self._loops = _Names(() if rules.loops else HIDDEN_LOOPS, {})
        self._wanted = _Names(rules.must_call, modules)
        self._on_loading: Broken | None = None
        self._broken: Broken | None = None
        self._called: set[str] = set()

    def begin_call(self) -> None:
        self._broken, self._called = self._on_loading, set()

    def answering(self, answer: Any) -> None:
        """Look at an answer itself, since it may be only another name for a library's function."""
        with contextlib.suppress(Exception):
            for rule, names in (("forbidden", self._forbidden), ("loop", self._loops)):
                if name := names.find(answer, loading=False):
                    self._broken = self._broken or Broken(rule, name, -1, 0)

    def report(self) -> dict[str, Any]:
        return {"broken": self._broken, "called": sorted(self._called)}

    def _call(self, value: Any) -> Any:
        if callable(value):
            with contextlib.suppress(Exception):  # an object may raise when it is looked at
                self._look_at(value)
        return value

    def _look_at(self, value: Any) -> None:
        loading = self._is_loading()
        if name := self._forbidden.find(value, loading):
            self._note("forbidden", name, 3)
        if not loading and (name := self._loops.find(value, loading)):
            self._note("loop", name, 3)
        if name := self._wanted.find(value, loading):
            self._called.add(name)

    def _matmul(self, value: Any) -> Any:
        for name in self._rules.forbid:
            if name.endswith(".matmul"):
                self._note("forbidden", name, 2)
        self._called.update(name for name in self._rules.must_call if name.endswith(".matmul"))
        return value

    def _loop(self, value: Any) -> Any:
        if not (self._rules.loops or self._is_loading()):
            self._note("loop", "", 2)
        return value

    def _note(self, rule: str, name: str, depth: int) -> None:
        frame = sys._getframe(depth)
        self._broken = self._broken or Broken(rule, name, *frame_of(frame, frame.f_lineno))
        if self._is_loading():
            self._on_loading = self._broken


class _Names:
    """Tells which of some dotted names a value stands for. Nothing is imported to find that out."""

    def __init__(self, names: Iterable[str], own: Mapping[str, ModuleType]) -> None:
        self._names = tuple(names)
        self._own = own
        self._as_of: object = None
        self._objects: dict[int, tuple[str, Any]] = {}  # by id: the name, and the object itself
        self._modules: dict[str, str] = {}  # each module that is named whole, and that name
        self._functions: dict[tuple[str, str], str] = {}  # by library and last word

    def find(self, value: Any, loading: bool) -> str | None:
        if not self._names:
            return None
        if loading or self._as_of != len(sys.modules):
            self._as_of = None if loading else len(sys.modules)
            self._resolve()
        if not (self._objects or self._modules):  # none of these libraries has been imported
            return None
        # A method is known by its function, and a layer by its class or its `forward`.
        forms = getattr(value, "__func__", value), getattr(type(value), "forward", None)
        for form in (*forms, *type(value).__mro__):
            if id(form) in self._objects:
                return self._objects[id(form)][0]
        name = str(getattr(value, "__name__", ""))
        word = name.removeprefix("special_").removeprefix("linalg_").rstrip("_")
        for home in _homes(value, name):
            library = home.partition(".")[0]
            if (library, word) in self._functions:
                return self._functions[library, word]
            # `torch.no_grad` is written in `torch.autograd`, but is not known by that name.
            at_top = vars(sys.modules.get(library, builtins)).get(name) is value
            for module, listed in self._modules.items():
                is_inside = f"{home}.".startswith((f"{module}.", f"{module}/"))
                if is_inside and (module == library or not at_top):
                    return listed
        return None

    def _resolve(self) -> None:
        for name in self._names:
            library, word = name.partition(".")[0], name.rpartition(".")[2]
            for found in self._meanings(name):
                if isinstance(found, ModuleType):
                    self._modules[found.__name__] = name
                    for member in vars(found).values():  # `F.conv2d` says that it is torch's
                        is_compiled = isinstance(member, BuiltinFunctionType)
                        if is_compiled and str(member.__module__).partition(".")[0] == library:
                            self._objects[id(member)] = name, member
                elif callable(found):
                    self._objects[id(found)] = name, found
                    # `Tensor.unfold` is another operation than `functional.unfold`.
                    is_homonym = name == "torch.nn.functional.unfold"
                    if "." in name and library not in sys.stdlib_module_names and not is_homonym:
                        self._functions[library, word] = name

    def _meanings(self, dotted: str) -> Iterator[Any]:
        first, *rest = dotted.split(".")
        if hasattr(builtins, first):
            roots = [getattr(builtins, first)]
        else:
            roots = [module for key, module in self._own.items() if key.endswith(f"/{first}")]
            roots += [vars(module).get(first) for module in self._own.values()]
            roots.append(sys.modules.get(first))
        for found in roots:
            for word in rest:
                found = inspect.getattr_static(found, word, None)
            yield found


def _homes(value: Any, name: str) -> Iterator[str]:
    """Name the modules that a function, a method or a callable object may be said to come from."""
    if isinstance(value, np.ufunc):  # it does not say where it is from
        special = sys.modules.get("scipy.special")
        is_special = vars(np).get(name) is not value and getattr(special, name, None) is value
        yield "scipy.special" if is_special else "numpy"
    elif isinstance(module := getattr(value, "__module__", None), str):
        yield module
    elif hasattr(value, "__objclass__"):
        yield value.__objclass__.__module__
    else:
        yield from (kind.__module__ for kind in type(getattr(value, "__self__", value)).__mro__)
