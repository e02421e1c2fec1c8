"""The code that a worker is given: top-level statements, in the order in which they run."""

import re
from typing import Literal, NamedTuple

# A "definition" takes no time. An "import" stands outside any `try`, and may fail harmlessly.
Kind = Literal["definition", "import", "other"]
ANY_IMPORTER = "*"  # in `Program.imports`, for a module that pickle must find by its name


class Statement(NamedTuple):
    """One top-level statement. If it raises, the others still run."""

    module: str  # whose globals it runs in
    source: str  # valid Python, but indented if it stood in a block
    file: str
    cell: int | None  # counted from 1, over all cells of a notebook
    line: int  # of its first line, in the file or the cell
    defines: tuple[str, ...]  # the names that it binds; "*" for a star import
    kind: Kind = "other"
    original: str = ""  # its author's text, where `source` is not that. Their lines correspond

    @classmethod
    def added(cls, module: str, source: str, *defines: str) -> "Statement":
        """Make a line that the grader adds to a module. It has no file, and is never shown."""
        return cls(module, source, "", None, 1, defines, "definition")

    @property
    def text(self) -> str:
        """What feedback may quote."""
        return self.original or self.source

    @property
    def path(self) -> str:
        """Its module's place among the program's files, such as `lib/tools`."""
        return self.module.partition("/")[2]

    def place(self, line: int | None = None) -> str:
        return place(self.file, self.cell, line or self.line)


class Answer(NamedTuple):
    """Where a part's function, class or value is found once the statements have run."""

    module: str
    name: str
    statement: int  # the index of the statement that feedback shows


class Program(NamedTuple):
    """Modules are named like paths, such as `handin/lib/tools`, so that none hides a real one."""

    statements: tuple[Statement, ...]
    answers: dict[str, Answer]  # by top-level name, so a method is found under its class
    imports: tuple[tuple[str, str, str], ...] = ()  # a module, a name it imports, and that module
    collected: tuple[tuple[str, bytes], ...] = ()  # its author's other files, such as weights
    joined: tuple[tuple[str, int], ...] = ()  # the versions from before it was joined to another

    @classmethod
    def of(cls, source: str, answers: dict[str, str]) -> "Program":
        """Make a program of the engine's own code. `answers` gives each part's name in it."""
        statement = Statement("engine", source, "engine.py", None, 1, tuple(answers.values()))
        return cls((statement,), {part: Answer("engine", n, 0) for part, n in answers.items()})

    @property
    def modules(self) -> set[str]:
        return {s.module for s in self.statements} | {imported for _, _, imported in self.imports}

    def definition(self, part: str) -> Statement:
        return self.statements[self.answers[part.partition(".")[0]].statement]

    def answering(self, part: str) -> "Program":
        """Make a part that this program only calls one of its answers, so that checks reach it."""
        name = part.partition(".")[0]
        numbered = enumerate(self.statements)
        found = [Answer(each.module, name, at) for at, each in numbered if name in each.defines]
        return self._replace(answers={name: found[-1]} | self.answers) if found else self

    def versions(self) -> dict[str, int]:
        """Give each answer a hash of its code, under which a worker may keep a result of it."""
        return dict(self.joined) or dict.fromkeys(self.answers, hash(self.statements))

    def after(self, other: "Program") -> "Program":
        """Join two programs. Statements that both have run once, and this one's answers count."""
        known = set(other.statements)
        added = (_topping_up(s) if s in known else s for s in self.statements)
        statements = (*other.statements, *filter(None, added))
        own = {
            name: answer._replace(statement=statements.index(self.statements[answer.statement]))
            for name, answer in self.answers.items()
        }
        imports = tuple(sorted({*other.imports, *self.imports}))
        joined = tuple((other.versions() | self.versions()).items())
        return Program(statements, other.answers | own, imports, self.collected, joined)


def _topping_up(statement: Statement) -> Statement | None:
    """Repeat a star import, for the names that its module has gained. It then replaces none."""
    if not (star := re.fullmatch(r"from (\.*)(\S*) import \*", statement.source)):
        return None
    source = f"__import__({star[2]!r}, globals(), None, ['*'], {len(star[1])})"
    return statement._replace(source=source, defines=(), original=statement.text)


def place(file: str, cell: int | None, line: int) -> str:
    return f"{file}{f', cell {cell}' if cell else ''}, line {line}"


def under_header(source: str) -> str:
    """Put one line above a statement, such that Python accepts it even if it is indented."""
    return ("if 1:\n" if source[:1] in (" ", "\t") else "\n") + source
