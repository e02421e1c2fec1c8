"""Reads a course's own Python files, without running them."""

import ast
from pathlib import Path

from autograder.course.errors import UserError
from autograder.disk import files_under


def read_source(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None


def parse_source(path: Path, text: str | None = None) -> ast.Module:
    """Parse a file or, where `text` was made from that file, the text."""
    try:
        return ast.parse(read_source(path) if text is None else text)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None


def sources_under(folder: Path) -> dict[str, str]:
    """Read the Python files in a folder, by their paths in it."""
    paths = (path for path in files_under(folder) if path.suffix == ".py")
    return {path.relative_to(folder).as_posix(): read_source(path) for path in paths}


def imports_in(module: ast.Module) -> list[str]:
    """List all that a module imports by its full name. `from a import b` gives `a.b`."""
    found = []
    for node in ast.walk(module):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (node.module or "")
            found += [f"{package}.{alias.name}" for alias in node.names]
    return found


def owner(part: str) -> str:
    """Give the top-level name that holds a part: `Net` for `Net.loss`, and otherwise its own."""
    return part.partition(".")[0]


def definitions_in(module: ast.Module) -> dict[str, ast.stmt]:
    """Find each function, class, `Class.method` and variable at a module's top level."""
    found: dict[str, ast.stmt] = {}
    for node in module.body:
        match node:
            case ast.FunctionDef(name):
                found[name] = node
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                found[name] = node
            case ast.ClassDef(name):
                found[name] = node
                methods = (inner for inner in node.body if isinstance(inner, ast.FunctionDef))
                found |= {f"{name}.{method.name}": method for method in methods}
    return found


def signatures_in(definitions: dict[str, ast.stmt]) -> dict[str, tuple[str, ...]]:
    """Give the parameter names of each function, each constructor and each `Class.method`."""
    found = {
        name: tuple(argument.arg for argument in node.args.args[_is_bound(name, node) :])
        for name, node in definitions.items()
        if isinstance(node, ast.FunctionDef)
    }
    classes = (name for name, node in definitions.items() if isinstance(node, ast.ClassDef))
    return found | {name: found.get(f"{name}.__init__", ()) for name in classes}


def _is_bound(name: str, node: ast.FunctionDef) -> bool:
    return "." in name and "staticmethod" not in map(ast.unparse, node.decorator_list)


def takes_self(definitions: dict[str, ast.stmt], name: str) -> bool:
    """Say whether a name is that of a method which is given its object."""
    decorators = map(ast.unparse, getattr(definitions.get(name), "decorator_list", ()))
    return "." in name and {"staticmethod", "classmethod"}.isdisjoint(decorators)


def methods_used(definitions: dict[str, ast.stmt], method: str) -> set[str]:
    """List the methods of its own class that `Class.method` may call, at any depth."""
    prefix = f"{owner(method)}."
    found = list({method, f"{prefix}__init__"})
    for name in found:
        mentioned = set()
        for node in ast.walk(definitions.get(name, ast.Pass())):
            match node:
                case ast.Attribute(ast.Name(), attribute):
                    mentioned.add(prefix + attribute)
                case ast.Call(ast.Name("self")):
                    mentioned |= {f"{prefix}forward", f"{prefix}__call__"}
        found += mentioned.intersection(definitions).difference(found)
    return {*found} - {method}
