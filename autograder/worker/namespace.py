"""The modules that a program's statements run in."""

import __future__

import ast
import linecache
import sys
import traceback
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

_FILE_PREFIX = "<statement "
_MAX_TEXT = 600
_MAX_FRAMES = 12


class Namespace:
    def __init__(self, module_names: list[str], entries: dict[str, tuple[str, str]]) -> None:
        self._entries = entries
        self._modules: dict[str, ModuleType] = {}
        self._failures: dict[str, BaseException] = {}
        self._replaced: list[tuple[dict[str, Any], str, Any]] = []
        for name in module_names:
            self._module(name)

    def close(self) -> None:
        for name in self._modules:
            sys.modules.pop(name, None)

    def run(self, index: int, module: str, source: str, defines: tuple[str, ...]) -> None:
        """A statement that raises is remembered, and matters only if its names are needed."""
        file = f"{_FILE_PREFIX}{index}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        try:
            try:
                _execute(source, file, self._modules[module])
            except NameError:
                if not source.startswith("def "):
                    raise
                _execute(self._without_lost_defaults(source, module), file, self._modules[module])
        except BaseException as error:
            cause = self.root_cause(error)
            self._failures.update(dict.fromkeys(defines, cause))

    def _without_lost_defaults(self, source: str, module: str) -> ast.Module:
        """In `def f(x=data)`, `data` may be scratch work that failed. A check passes `x` anyway."""
        tree = ast.parse(source)
        definition, scope = tree.body[0], vars(self._modules[module])
        assert isinstance(definition, ast.FunctionDef)
        defaults = definition.args.defaults
        for at, default in enumerate(defaults):
            try:
                eval(ast.unparse(default), scope)
            except NameError:
                defaults[at] = ast.copy_location(ast.Constant(None), default)
        return tree

    def part(self, part: str) -> Any:
        module, name = self._entries[part]
        try:
            return vars(self._modules[module])[name]
        except KeyError:
            raise NameError(f"name {name!r} is not defined", name=name) from None

    def own(self, name: str) -> Any:
        """The program's own definition of a part, if it has one."""
        module, name = self._entries.get(name, ("", ""))
        return vars(self._modules[module]).get(name) if module else None

    def substitute(self, stand_ins: Mapping[str, Callable[..., Any]]) -> None:
        """Put stand-ins wherever these parts are named, after undoing the last substitution."""
        for scope, name, original in reversed(self._replaced):
            scope.pop(name, None)
            if original is not None:
                scope[name] = original
        self._replaced.clear()
        for part, stand_in in stand_ins.items():
            own = self.own(part)
            for scope in map(vars, self._modules.values()):
                aliases = [name for name, value in scope.items() if own and value is own]
                for name in {part, *aliases}:
                    self._replaced.append((scope, name, scope.get(name)))
                    scope[name] = stand_in

    def root_cause(self, error: BaseException) -> BaseException:
        """A name that is missing because its statement failed leads back to that failure."""
        if type(error) is NameError:
            return self._failures.get(error.name or "") or self._failures.get("*") or error
        return error

    def _module(self, name: str) -> ModuleType:
        if name not in self._modules:
            module = self._modules[name] = sys.modules[name] = ModuleType(name)
            module.__file__ = f"{name}.py"
            module.__path__ = []
            parent, _, child = name.rpartition(".")
            module.__package__ = parent
            if parent:
                setattr(self._module(parent), child, module)
                self._modules[parent].__package__ = parent
        return self._modules[name]


def _execute(code: str | ast.Module, file: str, module: ModuleType) -> None:
    exec(compile(code, file, "exec", __future__.annotations.compiler_flag, True), vars(module))


def describe_error(error: BaseException) -> tuple[str, str, list[tuple[int, int]]]:
    """Its type, its text, and the (statement, line) of the program's own frames."""
    frames = [
        (int(frame.f_code.co_filename[len(_FILE_PREFIX) : -1]), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith(_FILE_PREFIX)
    ]
    try:
        text = str(error)[:_MAX_TEXT]
    except BaseException:
        text = ""
    public = next(kind for kind in type(error).__mro__ if not kind.__name__.startswith("_"))
    return public.__name__, text, frames[-_MAX_FRAMES:]
