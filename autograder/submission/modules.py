"""The files of a submission as Python modules, and what their imports of each other refer to."""

import builtins
import dataclasses
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from autograder.submission import limits
from autograder.submission.documents import Cell, Document
from autograder.submission.files import copy_number, is_python, without_copy_number
from autograder.submission.statements import Import, Parsed, statements_of
from autograder.submission.syntax import importable_name
from autograder.worker.program import place

Key = tuple[str, ...]  # a module's folders, and its own name

_ALWAYS_INSTALLED = {"numpy", "torch", "math", "autograder", "__future__"}
_USUALLY_INSTALLED = {*sys.stdlib_module_names, "scipy", "sklearn", "matplotlib", "pandas", "sympy"}
_CLASS_ATTRIBUTE = re.compile(r"\s*+(?:\w++\.)*?[A-Z]\w*+\.\w++ *+=")


class Link(NamedTuple):
    """What an import binds: a module of the submission, or a name in one."""

    module: "Module"
    name: str | None


class Module:
    """One file, which is parsed when first needed. A position is an index into `statements`."""

    def __init__(self, project: "Project", name: str, key: Key, document: Document) -> None:
        self.project = project
        self.name = name
        self.key = key
        self.file, self.cells = document.file, document.cells
        self.written_to = document.written_to
        self.folder = key[:-1]
        self.cell_numbers: list[int | None] = []
        self._links: dict[Import, Link | None] = {}
        self._binders_of: dict[str, list[int]] = {}
        self._may_be_module: dict[str, bool] = {}

    @cached_property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]

    @cached_property
    def statements(self) -> list[Parsed]:
        statements: list[Parsed] = []
        for cell in self.code:
            if self.project.may_parse(self.file, cell):
                found = statements_of(cell.text, cell.line)
                if any(id_.endswith("_written") for id_ in cell.ids):  # a person marks this code
                    # A cell that was added below it may also correct a value.
                    found = tuple(
                        s
                        if cell.below and s.kind not in ("def", "class")
                        else dataclasses.replace(s, aside=True)
                        for s in found
                    )
                statements += found
                self.cell_numbers += [cell.number] * len(found)
        return statements

    @cached_property
    def in_broken_cells(self) -> set[int]:
        """The statements that Jupyter has never run, since their cell has a syntax error."""
        numbered = [*zip(self.statements, self.cell_numbers, strict=True)]
        broken = {cell for statement, cell in numbered if cell and statement.fault}
        return {at for at, (_, cell) in enumerate(numbered) if cell in broken}

    @cached_property
    def binders(self) -> dict[str, list[int]]:
        return self._positions("binds")

    @cached_property
    def changers(self) -> dict[str, list[int]]:
        return self._positions("changes", "deletes")

    @cached_property
    def setters(self) -> dict[str, list[int]]:
        return self._positions("sets_later")

    @cached_property
    def readers(self) -> dict[str, list[int]]:
        return self._positions("reads", "updates", "reads_later")

    @cached_property
    def settings(self) -> list[tuple["Module", int]]:
        """The statements that set this module up without binding one of its names.

        They are its own settings, and those by which another file visibly changes what it imports
        from here, as in `TABLE[key] = value`, `config.RATE = 2` or `@register`.
        """
        found = [(self, at) for at in self._own_settings()]
        importers = self.project.mentioning(self.key[-1:]) if self.project.modules[1:] else []
        for other in (other for other in importers if other is not self):
            self.project.meter.spend(len(other.statements) // 10)
            for at in range(len(other.statements)):
                if (link := other.link_at(at)) and link.module is self:
                    names = sorted(other.bound_at(at))
                    found += [(other, p) for name in names for p in other.changing(name)]
        return found

    @cached_property
    def run_by(self) -> list["Module"]:
        """The files that load this notebook with `%run`, and so share their names with it."""
        if is_python(self.written_to or self.file) or not self.project.modules[1:]:
            return []
        return [
            other
            for other in self.project.mentioning(["%run"])
            if any(
                link and link.module is self
                for link in map(other.link_at, other.binders.get("*", ()))
            )
        ]

    def _own_settings(self) -> list[int]:
        """List the settings, the calls of functions that hold one, and changes to what one gives.

        An example of the last is `context.prec = 50` after `context = getcontext()`.
        """
        statements = self.statements
        found = [at for at, s in enumerate(statements) if s.is_setting or self._extends_library(s)]
        definitions = ("def", "class")

        def users(at: int) -> Iterable[int]:
            places = self.readers if statements[at].kind in definitions else self.changers
            return (p for name in statements[at].names.binds for p in places.get(name, ()))

        reached = self.reached_from(found, users)
        return sorted(at for at in reached if statements[at].kind not in definitions)

    def reached_from(self, starts: Iterable[int], step: Callable[[int], Iterable[int]]) -> set[int]:
        """Collect these statements, and all that any number of steps leads to from them."""
        seen = {*starts}
        pending = [*seen]
        while pending:
            reached = [*step(pending.pop())]
            self.project.meter.spend(len(reached))
            pending += {*reached} - seen
            seen.update(reached)
        return seen

    def _extends_library(self, statement: Parsed) -> bool:
        """Say whether a statement adds to a library's class, as `torch.Tensor.norm2 = …` does."""
        changed = statement.names.changes if statement.kind == "value" else ()
        is_of_class = changed and _CLASS_ATTRIBUTE.match(statement.source)
        return bool(is_of_class) and all(map(self.is_library, changed))

    def changing(self, name: str) -> list[int]:
        """List the statements that visibly change a name's value, or give it a definition."""
        uses = ((at, self.statements[at]) for at in self.readers.get(name, ()))
        decorated = [at for at, s in uses if s.source.lstrip().startswith(f"@{name}")]
        return [*self.changers.get(name, ()), *decorated]

    @cached_property
    def touched(self) -> set[str]:
        """The names that any statement may bind or change. A built-in is seldom among them."""
        return {*self.binders, *self.changers, *self.setters}

    def _positions(self, *fields: str) -> dict[str, list[int]]:
        """List, for each name, the statements that have it in one of these fields of Names."""
        found: dict[str, list[int]] = {}
        for at, statement in enumerate(self.statements):
            for field in fields:
                for name in getattr(statement.names, field):
                    found.setdefault(name, []).append(at)
        return found

    @cached_property
    def exports(self) -> set[str]:
        """The names that `from module import *` or `%run` may bring."""
        names: set[str] = set()
        modules = [self]
        for module in modules:
            self.project.meter.spend(len(module.binders) + len(modules))
            names.update(module.binders)
            links = map(module.link_at, module.binders.get("*", ()))
            modules += {link.module for link in links if link} - set(modules)
        return names

    def binders_of(self, name: str) -> list[int]:
        """List the statements that bind a name, star imports of the student's own files too."""
        if name not in self._binders_of:
            self._binders_of[name] = sorted(self.binders.get(name, []) + self._stars_with(name))
        return self._binders_of[name]

    def _stars_with(self, name: str) -> list[int]:
        # Only `%run` or `__all__` brings a private name, so it never replaces the file's own.
        stars = () if name[:1] == "_" and name in self.binders else self.binders.get("*", ())
        self.project.meter.spend(len(stars))
        links = ((at, self.link_at(at)) for at in stars)
        return [at for at, link in links if link and name in link.module.exports]

    @cached_property
    def hooks_subclasses(self) -> bool:
        """Whether making a class may run a method of its base, or show in that base."""
        return any(re.search("__init_subclass__|__subclasses__", cell.text) for cell in self.code)

    def is_library(self, name: str) -> bool:
        """Say whether a name only ever means something installed, or a built-in."""
        places = self.binders_of(name)
        are_imports = all(self.statements[at].kind == "import" for at in places)
        return are_imports and all(map(self.is_inert, places)) if places else name in vars(builtins)

    def is_inert(self, at: int) -> bool:
        """Say whether a statement binds a plain function, a constant or a library."""
        statement = self.statements[at]
        if statement.kind == "import":
            return not self.link_at(at)
        is_function = statement.kind == "def" and not statement.names.calls
        return is_function or statement.value in ("blank", "constant", "lambda")

    @cached_property
    def holds_no_state(self) -> bool:
        """Whether no call can change what this file's names hold, or what its functions do."""
        binders = (at for places in self.binders.values() for at in places)
        return not self.setters and all(map(self.is_inert, binders))

    def top(self, at: int) -> int:
        """Give the position of the outermost statement around this one."""
        while up := self.statements[at].up:
            at -= up
        return at

    def place(self, at: int, line: int | None = None) -> str:
        return place(self.file, self.cell_numbers[at], line or self.statements[at].line)

    def child(self, name: str) -> "Module | None":
        return self.project.importable.get((*self.key, name))

    def link_at(self, at: int) -> Link | None:
        statement = self.statements[at]
        return self.link(statement.imports[0]) if statement.kind == "import" else None

    def may_be_module(self, name: str) -> bool:
        """Say whether a name may mean a module of the submission, at the end of its imports."""
        if name not in self._may_be_module:
            self._may_be_module[name] = self._leads_to_module(name)
        return self._may_be_module[name]

    def _leads_to_module(self, start: str) -> bool:
        places = [(self, start)]
        for module, name in places:
            self.project.meter.spend(len(places))
            binders = module.binders_of(name)
            is_alias = any(module.statements[at].value == "alias" for at in binders)
            if is_alias or module.child(name) or not (binders or name in vars(builtins)):
                return True
            for link in filter(None, map(module.link_at, binders)):
                if link.name is None:
                    return True
                places += {(link.module, name if link.name == "*" else link.name)} - {*places}
        return False

    def bound_at(self, at: int) -> set[str]:
        """Give the names that a statement binds, with all that a star import of a file brings."""
        link = self.link_at(at)
        return link.module.exports if link and link.name == "*" else self.statements[at].names.binds

    def link(self, imported: Import) -> Link | None:
        """Find what an import binds. None means something installed, or missing."""
        if imported not in self._links:
            self._links[imported] = self._resolve(imported)
        return self._links[imported]

    def find(self, dotted: str) -> "Module | None":
        """Find the module that this one imports by a name. A notebook gets what it has written."""
        found = self.project.find(dotted, self.folder)
        return found and self.project.written.get((self.file, found.key), found)

    def _resolve(self, imported: Import) -> Link | None:
        target = self.find(imported.module)
        # Any other file that imports its own name means a library.
        is_package = self.key == self.folder and imported.module not in _USUALLY_INSTALLED
        if target is None or (target is self and not (is_package or imported.module[0] == ".")):
            return None
        if imported.module in _USUALLY_INSTALLED and not self._relies_on(target, imported):
            return None
        if imported.name is None:
            climb = 0 if imported.alias else imported.module.count(".")
            return Link(self.project.importable[target.key[:-climb]] if climb else target, None)
        child = target.child(imported.name)
        if child and (target is self or imported.name not in target.binders):
            return Link(child, None)
        return Link(target, imported.name)

    def _relies_on(self, target: "Module", imported: Import) -> bool:
        """Say whether `import statistics` means the student's statistics.py, and not Python's."""
        used: Iterable[str] = self.readers if imported.name == "*" else [imported.name or ""]
        if imported.name is None:
            taken = re.compile(rf"\b{imported.bound}\.(\w+)")
            used = [name for cell in self.code for name in taken.findall(cell.text)]
        return any(
            target.child(name)
            or any(target.statements[at].kind != "import" for at in target.binders.get(name, ()))
            for name in set(used)
        )


class Project:
    """All modules of one submission. `package` names the folder that they lie in, in a worker.

    The `provided` files are the course's, and an import finds them first. The `lacking` ones are
    the starter's. Both are given, and hold no answers.
    """

    def __init__(
        self,
        documents: Iterable[Document],
        package: str,
        provided: Iterable[Document] = (),
        lacking: Iterable[Document] = (),
    ) -> None:
        self.modules: list[Module] = []
        self.importable: dict[Key, Module] = {}
        self.written: dict[tuple[str, Key], Module] = {}  # by the notebook that writes it
        self.problems: list[str] = []
        self.meter = limits.Meter()
        self._package = package
        self._by_last_name: dict[str, list[Module]] = {}
        self._in_any_case: dict[Key, Module] = {}
        # Where each file or folder was handed in and where it is now, by its former name.
        self._moved: dict[Key, dict[Key, Key]] = {}
        self._characters = 0
        for document in provided:
            self._add_document(document)
        self._provided_keys = set(self.importable)
        for document in lacking:
            self._add_document(document)
        self.given = set(self.modules)
        for document in sorted(documents, key=_claim):
            self._add_document(document)

    def _add_document(self, document: Document) -> None:
        *folder, file = document.location.split("/")
        stem = re.sub(r"(?i)\.(py|ipynb)(\.\w+)?$", "", file)
        key = tuple(folder) if stem == "__init__" else (*folder, stem)
        module = self._add(key, document)
        module.folder = tuple(folder)
        if document.written_to and not document.appends and self.importable[key].written_to:
            self.written[document.file, key] = module
        if document.location != document.name:
            *old, old_file = document.name.split("/")
            for then, now in (((*old, old_file.partition(".")[0]), key), ((*old,), module.folder)):
                self._moved.setdefault(then[-1:], {})[then] = now
        if stem != "__init__":  # `%run` also takes a name such as my-helpers.py
            self.importable.setdefault((*folder, importable_name(stem)), module)

    def _add(self, key: Key, document: Document) -> Module:
        module = self._at(key)
        if module.file:
            module = Module(self, f"{module.name}:{len(self.modules)}", key, document)
        module.file, module.cells = document.file, document.cells
        module.written_to = document.written_to
        self.modules.append(module)
        return module

    def _at(self, key: Key) -> Module:
        """Give the module or package with this key, which is made empty if it is new."""
        if key not in self.importable:
            name = f"{self._at(key[:-1]).name}/{key[-1]}" if key else self._package
            self.importable[key] = Module(self, name.replace(".", ":"), key, Document("", ()))
            if key:
                self._by_last_name.setdefault(key[-1], []).append(self.importable[key])
                self._in_any_case.setdefault((*key[:-1], key[-1].casefold()), self.importable[key])
        return self.importable[key]

    def find(self, dotted: str, folder: Key) -> Module | None:
        """Find the module that a file in `folder` imports by this name.

        A file in a package may differ in letter case: on a Mac, git misses such a renaming.
        """
        package, dot, last = dotted.rpartition(".")
        if (found := self._find(dotted, folder)) or not dot:
            return found
        parent = self._find(package if package.strip(".") else f"{package}.", folder)
        return parent and self._in_any_case.get((*parent.key, last.casefold()))

    def _find(self, dotted: str, folder: Key) -> Module | None:
        words = tuple(filter(None, dotted.split(".")))
        if dots := len(dotted) - len(dotted.lstrip(".")):
            found = self.importable.get(folder[: max(0, len(folder) - dots + 1)] + words)
            return found or self._elsewhere(words)
        if words[0] in _ALWAYS_INSTALLED:
            return None
        if words in self._provided_keys:
            return self.importable[words]
        for length in range(len(folder), -1, -1):
            if found := self.importable.get(folder[:length] + words):
                return found
        if words[0] in _USUALLY_INSTALLED:
            return None
        found = self._elsewhere(words) or (self.importable.get(words[1:]) if words[1:] else None)
        return found or self._numbered_copy(f"/{'/'.join(words)}.py")

    def _numbered_copy(self, path: str) -> Module | None:
        """Find the last copy of a file that a download has renamed, such as `utils (1).py`."""
        copies = (m for m in self._numbered if without_copy_number(f"/{m.file}").endswith(path))
        return max(copies, key=lambda module: copy_number(module.file), default=None)

    @cached_property
    def _numbered(self) -> list[Module]:
        return [module for module in self.modules if copy_number(module.file)]

    def _elsewhere(self, words: Key) -> Module | None:
        """Find a module in another folder, as after sys.path.append, or by its former name."""
        for module in self._by_last_name.get(words[-1], ()) if words else ():
            if module.key[-len(words) :] == words:
                return module
        for count in range(len(words), 0, -1):
            for old, new in self._moved.get(words[count - 1 : count], {}).items():
                if old[-count:] == words[:count] and new + words[count:] in self.importable:
                    return self.importable[new + words[count:]]
        return None

    @cached_property
    def mentions_seed(self) -> bool:
        return any("seed" in cell.text for module in self.modules for cell in module.code)

    @property
    def is_past_a_limit(self) -> bool:
        """Whether some code would be refused if all of it were parsed."""
        sizes = [0, *(len(cell.text) for module in self.modules for cell in module.code)]
        return max(sizes) > limits.CELL_CHARACTERS or sum(sizes) > limits.CODE_CHARACTERS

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
        """List the modules that could define one of these names. The rest need no parsing."""
        return [
            module
            for module in sorted(self.modules, key=lambda module: module.file.count("/"))
            if module not in self.given
            if any(name in cell.text for cell in module.code for name in names)
        ]


def _claim(document: Document) -> tuple[bool, ...]:
    """Rank the documents of one name: a script, then cells that write it, then a notebook."""
    return not is_python(document.name), document.name != document.file, document.appends
