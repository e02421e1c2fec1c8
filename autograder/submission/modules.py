"""The files of a hand-in as Python modules, and what their imports of each other refer to."""

import keyword
import re
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.submission import limits
from autograder.submission.documents import Cell, Document
from autograder.submission.files import is_python
from autograder.submission.scopes import root
from autograder.submission.syntax import written_file
from autograder.submission.units import Import, Unit, units_of

Key = tuple[str, ...]

_ALWAYS_REAL = {"numpy", "torch", "math", "autograder", "__future__"}
_USUALLY_REAL = sys.stdlib_module_names | {"scipy", "sklearn", "matplotlib", "pandas", "sympy"}
_HOPS = 20  # imports of imports that are followed


class Link(NamedTuple):
    """What an import binds: a module of the hand-in, or a name in one."""

    module: "Module"
    name: str | None


class Module:
    """One file, parsed when first needed. A position is an index into `units`."""

    def __init__(self, project: "Project", name: str, key: Key, document: Document) -> None:
        self.project = project
        self.name = name
        self.key = key
        self.file, self.cells = document
        self.folder = key[:-1]
        self.cell_numbers: list[int | None] = []
        self._links: dict[Import, Link | None] = {}

    @cached_property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]

    @cached_property
    def units(self) -> list[Unit]:
        units: list[Unit] = []
        for cell in self.code:
            if self.project.may_parse(self.file, cell):
                found = units_of(cell.text)
                units += found
                self.cell_numbers += [cell.number] * len(found)
        return units

    @cached_property
    def binders(self) -> dict[str, list[int]]:
        binders: dict[str, list[int]] = {}
        for at, unit in enumerate(self.units):
            for name in unit.names.binds:
                binders.setdefault(name, []).append(at)
        return binders

    @cached_property
    def checks(self) -> list[int]:
        return [at for at, unit in enumerate(self.units) if unit.checks is not None]

    @cached_property
    def torch_names(self) -> set[str]:
        """The names that only ever mean a part of torch, imported with no fallback."""

        def is_torch(unit: Unit) -> bool:
            return (
                not unit.up and unit.imported is not None and root(unit.imported.module) == "torch"
            )

        bound = self.binders.items()
        return {name for name, at in bound if all(is_torch(self.units[p]) for p in at)}

    @cached_property
    def exports(self) -> set[str]:
        """The names that `from module import *` is sure to bring."""
        names: set[str] = set()
        modules = [self]
        for module in modules:
            self.project.meter.spend(len(module.binders) + len(modules))
            names.update(module.binders)
            modules += {found for _, found in module.own_stars} - set(modules)
        return {name for name in names if not name.startswith("_")}

    @cached_property
    def own_stars(self) -> list[tuple[int, "Module"]]:
        """The last star import of each of the hand-in's own modules."""
        links = ((at, self.link_at(at)) for at in self.binders.get("*", ()))
        last = {link.module: at for at, link in links if link}
        return sorted(((at, module) for module, at in last.items()), key=lambda star: star[0])

    def binders_of(self, name: str) -> list[int]:
        self.project.meter.spend(1 + len(self.own_stars))
        starred = [at for at, module in self.own_stars if name in module.exports]
        own = self.binders.get(name, [])
        return sorted(own + starred) if starred else own

    def top(self, at: int) -> int:
        """The position of the top-level statement that holds a unit."""
        while up := self.units[at].up:
            at -= up
        return at

    def place(self, at: int, line: int | None = None) -> str:
        return place(self.file, self.cell_numbers[at], line or self.units[at].line)

    def child(self, name: str) -> "Module | None":
        return self.project.importable.get((*self.key, name))

    def link_at(self, at: int) -> Link | None:
        imported = self.units[at].imported
        return self.link(imported) if imported else None

    def link(self, imported: Import) -> Link | None:
        """None for an import of something installed."""
        if imported not in self._links:
            self._links[imported] = self._resolve(imported)
        return self._links[imported]

    def _resolve(self, imported: Import) -> Link | None:
        if len(self.project.importable) < 2 or root(imported.module) in _ALWAYS_REAL:
            return None
        target = self.project.find(imported.module, self.folder)
        if target is None or (target is self and not imported.module.startswith(".")):
            return None
        if imported.module in _USUALLY_REAL and not self._relies_on(target, imported):
            return None
        if imported.name is None:
            climb = 0 if imported.alias else imported.module.count(".")
            return Link(self.project.importable[target.key[: len(target.key) - climb]], None)
        child = target.child(imported.name)
        if child and (target is self or imported.name not in target.binders):
            return Link(child, None)
        return Link(target, imported.name)

    def _relies_on(self, target: "Module", imported: Import) -> bool:
        """Whether `import statistics` means the student's statistics.py, not Python's."""
        used = {imported.name}
        if imported.name in (None, "*"):
            start = "" if imported.name else f"{imported.bound}."
            used = {root(p.removeprefix(start)) for p in self._paths if p.startswith(start)}
        return any(
            target.units[target.binders[name][-1]].kind != "import"
            for name in used
            if name in target.binders
        ) or bool(imported.name and target.child(imported.name))

    @cached_property
    def _paths(self) -> set[str]:
        found = (unit.names for unit in self.units)
        return {path for n in found for path in (*n.reads, *n.later, *n.local_paths)}

    def origin(self, path: str, before: int | None = None) -> tuple["Module", str, int] | None:
        """Where the object at `path` is made, through any imports; None if in a library."""
        module = self
        for _ in range(_HOPS):
            name, rest = root(path), path.partition(".")[2]
            binders = module.binders_of(name)
            if not binders:
                if module is self or not (child := module.child(name)):
                    return None
                module, path = child, rest
                continue
            count = len(binders) if before is None else bisect_left(binders, before)
            at, before = binders[max(count - 1, 0)], None
            if module.units[at].kind != "import":
                return module, name, at
            if (link := module.link_at(at)) is None:
                return None
            module, path = link.module, through(link, path)
        return None


def through(link: Link, path: str) -> str:
    """A path in the importing module, as a path in the imported one."""
    if link.name == "*":
        return path
    return ".".join(filter(None, (link.name, path.partition(".")[2])))


def place(file: str, cell: int | None, line: int) -> str:
    return f"{file}{f', cell {cell}' if cell else ''}, line {line}"


class Project:
    """All modules live in one package, so that none can stand in for a real one."""

    def __init__(self, documents: Iterable[Document], package: str) -> None:
        self.modules: list[Module] = []
        self.importable: dict[Key, Module] = {}
        self.problems: list[str] = []
        self.meter = limits.Meter()
        self._package = package
        self._names: set[str] = set()
        self._by_last_name: dict[str, list[Module]] = {}
        self._characters = 0
        # A .py file has the first claim on its name, ahead of a notebook.
        for document in sorted(documents, key=lambda found: not is_python(found.file)):
            self._add_document(document)

    def _add_document(self, document: Document) -> None:
        *folder, file = document.file.split("/")
        stem = re.sub(r"(?i)\.(py|ipynb)(\.\w+)?$", "", file)
        cells = []
        for cell in document.cells:
            made = written_file(cell.text) if cell.kind == "code" and cell.number else None
            if made:
                key = (*folder, made.rpartition("/")[2].removesuffix(".py"))
                self._add(key, Document(document.file, (cell,)))
            else:
                cells.append(cell)
        key = tuple(folder) if stem == "__init__" else (*folder, stem)
        self._add(key, Document(document.file, tuple(cells))).folder = tuple(folder)

    def _add(self, key: Key, document: Document) -> Module:
        module = self._at(key)
        if module.file:
            module = Module(self, self._new_name(key or ("init",)), key, document)
        module.file, module.cells = document
        self.modules.append(module)
        return module

    def _at(self, key: Key) -> Module:
        """The module or package with this key, made empty if it is new."""
        if key not in self.importable:
            name = self._new_name(key) if key else self._package
            self.importable[key] = Module(self, name, key, Document("", ()))
            if key:
                self._by_last_name.setdefault(key[-1], []).append(self.importable[key])
        return self.importable[key]

    def _new_name(self, key: Key) -> str:
        word = re.sub(r"[^\w]", "_", unicodedata.normalize("NFKC", key[-1]))
        if not word.isidentifier() or keyword.iskeyword(word) or word.startswith("__"):
            word = "m" + re.sub(r"\W", "_", word, flags=re.ASCII)
        name = f"{self._at(key[:-1]).name}.{word}".lstrip(".")
        if name in self._names:
            name = f"{name}_{len(self._names)}"
        while name in self._names:
            name += "_"
        self._names.add(name)
        return name

    def find(self, dotted: str, folder: Key) -> Module | None:
        words = tuple(filter(None, dotted.split(".")))
        if dots := len(dotted) - len(dotted.lstrip(".")):
            return self.importable.get(folder[: max(0, len(folder) - dots + 1)] + words)
        for length in range(len(folder), -1, -1):
            if found := self.importable.get(folder[:length] + words):
                return found
        if words[0] in _USUALLY_REAL:
            return None
        # Elsewhere, as after sys.path.append; or under the name of the folder that was zipped.
        for module in self._by_last_name.get(words[-1], ()):
            if module.key[-len(words) :] == words:
                return module
        return self.importable.get(words[1:]) if words[1:] else None

    def may_parse(self, file: str, cell: Cell) -> bool:
        size = len(cell.text)
        if size > limits.CELL_CHARACTERS:
            reason = f"it is longer than {limits.CELL_CHARACTERS:,} characters"
        elif self._characters + size > limits.CODE_CHARACTERS:
            reason = f"a submission may hold {limits.CODE_CHARACTERS:,} characters of code"
        else:
            self._characters += size
            return True
        where = f"Cell {cell.number} of `{file}`" if cell.number else f"`{file}`"
        self.problems.append(f"{where} was not read: {reason}.")
        return False

    def mentioning(self, names: Sequence[str]) -> list[Module]:
        """The modules that could define one of these names. The rest need no parsing."""
        return [
            module
            for module in sorted(self.modules, key=lambda module: module.file.count("/"))
            if any(name in cell.text for cell in module.code for name in names)
        ]
