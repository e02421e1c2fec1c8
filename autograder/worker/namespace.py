"""The modules that a program's statements run in."""

import __future__

import ast
import builtins
import functools
import gc
import inspect
import linecache
import re
import sys
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

from autograder.worker.absent import Absent, AbsentBase
from autograder.worker.errors import file_of
from autograder.worker.program import ANY_IMPORTER, Statement, under_header
from autograder.worker.protocol import Rules, Setup
from autograder.worker.rules import Watcher, watched
from autograder.worker.stand_ins.asking import StandIn
from autograder.worker.stand_ins.values import UNKNOWN

# Jupyter has these built in. An answer may show its workings, or ask whether it runs in Colab.
_JUPYTERS = {
    "display": lambda *values, **_: print(*values),
    "get_ipython": Absent(NameError("the grader has no IPython"), lambda: True),
}


class Namespace:
    def __init__(self, setup: Setup, ask_judge: Callable[[bytes], bytes]) -> None:
        self.loading = False
        self.setup = setup
        self.ask_judge = ask_judge
        self._imports = {(module, name): imported for module, name, imported in setup.imports}
        self._builtins = vars(builtins) | _JUPYTERS | {"__import__": self._import}
        self._modules: dict[str, ModuleType] = {}
        self._rules = Rules(*setup.rules) if setup.rules else None
        self.watcher = self._rules and Watcher(self._rules, self._modules, lambda: self.loading)
        self._builtins |= self.watcher.hooks if self.watcher else {}
        # What takes the place of each top-level function or class that the program never defines.
        self._unwritten = {
            name: self._stand_in(name, None)
            for name in dict.fromkeys(key.partition(".")[0] for key in setup.stand_ins)
        }
        self._failures: dict[object, BaseException] = {}  # by name, and by module and name
        for name in setup.modules:
            self._module(name)
        self._main = sys.modules["__main__"]
        self._aliases = {
            name: self._modules[module]
            for importer, name, module in setup.imports
            if importer == ANY_IMPORTER and (name == "__main__" or name not in sys.modules)
        }
        sys.modules.update(self._aliases)

    def close(self) -> None:
        for name in (*self._modules, *self._aliases):
            sys.modules.pop(name, None)
        sys.modules.setdefault("__main__", self._main)

    def run(self, index: int, statement: Statement) -> None:
        """Run one statement. If it raises, that matters only once its names are needed."""
        scope, file = vars(self._modules[statement.module]), file_of(index)
        if statement.file.endswith("__init__.py"):
            scope["__file__"] = f"./{statement.file}"
        text = under_header(statement.source)
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        watch = self._rules is not None and statement.path not in self._rules.provided
        # A decorator or a class may read annotations. Others are not worked out, and cannot fail.
        annotated = statement.source.lstrip().startswith(("@", "class "))
        self.loading = True
        try:
            try:
                exec(_compiled(text, file, watch, annotated), scope)
            except Exception as error:
                lacks_name = isinstance(error, NameError) and statement.source.startswith("def ")
                if not (annotated or lacks_name):
                    raise
                exec(_compiled(_without_lost_defaults(text, scope), file, watch), scope)
        except BaseException as error:
            if not self._tries_an_answer(statement):
                cause = self.root_cause(error)
                for name in statement.defines:
                    self._failures[name] = self._failures[statement.module, name] = cause
            if statement.kind == "import":
                for name in statement.defines:
                    scope.setdefault(name, Absent(error, lambda: self.loading))
        finally:
            self.loading = False
        if self._aliases and not self.setup.stand_ins:  # those know a class by its module's name
            self._name_as_saved(statement)
        for name in self._unwritten.keys() & statement.defines:
            if not isinstance(scope.get(name), StandIn):
                self._replace(name, scope)
        # A later statement may give a class its methods, as `Net.loss = loss` does.
        for name in self._unwritten.keys() - self.setup.stand_ins.keys():
            if isinstance(scope.get(name), type):
                self._stand_in(name, scope[name])

    def part(self, part: str) -> Any:
        top, _, method = part.partition(".")
        module, name = self.setup.answers.get(top, ("", top))
        scope = vars(self._modules[module]) if module else self._unwritten
        if name not in scope:
            raise NameError(f"name {name!r} is not defined", name=name)
        if method == "forward" and _has_only_call(scope[name]):
            method = "__call__"
        return getattr(scope[name], method) if method else scope[name]

    def own_class(self, names: list[str]) -> type:
        """Find the first of these classes that the program has, or make one with no methods."""
        for name in names:
            scopes = [*map(vars, self._modules.values()), self._unwritten]
            classes = [s[name] for s in scopes if isinstance(s.get(name), type)]
            classes = [kind for kind in classes if "/" in kind.__module__]
            written = [kind for kind in classes if kind is not self._unwritten.get(name)]
            if classes:
                return (written or classes)[0]  # type: ignore[no-any-return]
        return type(names[0], (), {"__module__": UNKNOWN})

    def root_cause(self, error: BaseException) -> BaseException:
        """Follow a name that is missing back to the failure of the statement that binds it."""
        if type(error) is NameError:
            error.__cause__ = self._failures.get("*")  # which may or may not have had the name
            return self._failures.get(error.name or "") or error
        if type(error) is AttributeError and isinstance(error.obj, AbsentBase):
            return self.root_cause(error.obj.import_error_)
        if type(error) is AttributeError and type(error.obj) is ModuleType:
            return self._failures.get((error.obj.__name__, error.name), error)
        is_lost = type(error) is ImportError and error.__cause__ in self._failures.values()
        return (is_lost and error.__cause__) or error

    def _name_as_saved(self, statement: Statement) -> None:
        """Give new classes their module's name in a pickle, which `safe_globals` compares."""
        module = self._modules[statement.module]
        for alias in (name for name, other in self._aliases.items() if other is module):
            for made in map(vars(module).get, statement.defines):
                if isinstance(made, type) and made.__module__ == statement.module:
                    made.__module__ = alias

    def _tries_an_answer(self, statement: Statement) -> bool:
        """Say whether a statement calls an answer, which then cannot rely on what it binds."""
        names = {name for _, name in self.setup.answers.values()}.difference(statement.defines)
        called = re.findall(r"(?<![\w.])(\w++)\(", statement.source)
        return statement.kind == "other" and not names.isdisjoint(called)

    def _replace(self, name: str, scope: dict[str, Any]) -> None:
        """Put a stand-in in a function's place as soon as it is defined.

        Later statements then take the stand-in into their tables, defaults and aliases. Only a
        decorator can have stored the function already, so such places are searched for.
        """
        own = scope.get(name)
        is_new = isinstance(own, FunctionType) and own.__globals__ is scope
        tables = gc.get_referrers(own) if is_new else []
        scope[name] = self._stand_in(name, own)
        # A star import of another module must not bring back what stood for the unwritten name.
        for other in map(vars, self._modules.values()):
            if other.get(name) is self._unwritten[name]:
                other[name] = scope[name]
        for table in tables:
            if type(table) in (dict, list):
                keys = list(table) if type(table) is dict else range(len(table))
                for key in (key for key in keys if table[key] is own):
                    table[key] = scope[name]

    def _stand_in(self, name: str, own: Any) -> Any:
        """Give what stands for a function. A class stays, with stand-ins for its methods."""
        parameters = self.setup.stand_ins

        def made(key: str, original: Any, is_method: bool = False) -> StandIn:
            return StandIn(key, parameters[key], original, is_method, self)

        if name in parameters:
            return made(name, own)
        if own is None:
            torch = sys.modules.get("torch")
            own = type(name, (torch.nn.Module,) if torch else (), {"__module__": "unwritten/"})
        is_built = parameters.get(f"{name}.__init__") is not None
        if is_built and isinstance(own, type) and issubclass(own, AbsentBase):
            own.allow_objects_()
        for key in parameters if "/" in getattr(own, "__module__", "") else ():
            owner, _, method = key.partition(".")
            if key == f"{name}.forward" and _has_only_call(own):
                own.forward = own.__call__
            found = inspect.getattr_static(own, method, None) if owner == name else False
            if isinstance(getattr(found, "__func__", found), StandIn) or found is False:
                continue
            if isinstance(found, staticmethod | classmethod):
                setattr(own, method, staticmethod(made(key, getattr(own, method))))
            elif isinstance(found, FunctionType):
                aliases = [alias for alias, value in vars(own).items() if value is found]
                for alias in (method, *aliases):  # as after `__call__ = forward`
                    setattr(own, alias, made(key, found, is_method=True))
            elif method not in vars(own):  # it is not written
                is_method = "self" in (parameters[key] or ("self",))
                stand_in = made(key, None, is_method)
                setattr(own, method, stand_in if is_method else staticmethod(stand_in))
        return own

    def _module(self, name: str) -> ModuleType:
        if name not in self._modules:
            module = self._modules[name] = sys.modules[name] = ModuleType(name)
            parent, _, child = name.rpartition("/")
            file = f"./{name.partition('/')[2] or child}.py"  # so that `dirname` gives a folder
            given = {
                key: item for key, item in self._unwritten.items() if key not in self._builtins
            }
            vars(module).update(given, __file__=file, __builtins__=self._builtins)
            if parent:
                setattr(self._module(parent), child, module)
        return self._modules[name]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Serve as the program's `__import__`, which finds the program's own modules first."""
        importer = globals.get("__name__") if isinstance(globals, dict) else None
        if own := self._imports.get((importer or "", "." * level + name)):
            if "*" in (fromlist or ()):  # `%run` and `__all__` bring private names too
                for key, value in vars(self._modules[own]).items():
                    globals.setdefault(key, value)
            for lost in (n for n in fromlist or () if n not in vars(self._modules[own])):
                if lost != "*" and (failure := self._failures.get((own, lost))):
                    raise ImportError(f"cannot import name {lost!r}") from failure
            return self._modules[own if fromlist else own.rsplit("/", name.count("."))[0]]
        package, allowed = name.partition(".")[0], self.setup.packages
        try:
            if not level and (allowed is None or package in allowed):
                return builtins.__import__(name, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            if error.name != package:
                raise
        # The whole name is given, since its first part may be a folder that was handed in.
        raise ModuleNotFoundError(f"No module named {'.' * level + name!r}", name=name)


def _has_only_call(kind: type) -> bool:
    """Say whether a class has written `__call__` in place of `forward`."""
    code = getattr(vars(kind).get("__call__"), "__code__", None)
    return code is not None and "forward" not in (*vars(kind), *code.co_names)


@functools.lru_cache(maxsize=256)
def _compiled(code: str | ast.Module, file: str, watch: bool, annotated: bool = False) -> CodeType:
    if watch:
        code = watched(ast.parse(code) if isinstance(code, str) else code)
    flags = 0 if annotated else __future__.annotations.compiler_flag
    compiled: CodeType = compile(code, file, "exec", flags, True)
    return compiled


def _without_lost_defaults(source: str, scope: dict[str, Any]) -> ast.Module:
    """Turn `def f(x=data)` into `def f(x=None)` if `data` failed. A check passes `x` anyway."""
    tree = ast.parse(source)
    arguments: Any = getattr(tree.body[0], "args", None)
    for defaults in (arguments.defaults, arguments.kw_defaults) if arguments else ():
        for at, default in enumerate(defaults):
            try:
                eval(ast.unparse(default) if default else "None", scope)
            except NameError:
                defaults[at] = ast.copy_location(ast.Constant(None), default)
    return tree
