"""One exercise: its files, its parts and its written questions."""

import ast
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.markers import has_markers, starter_from
from autograder.course.schema import AnswerKind, ExerciseSpec, Limits
from autograder.course.source import (
    definitions_in,
    owner,
    parse_source,
    read_source,
    signatures_in,
    sources_under,
)
from autograder.disk import files_under

PICTURE_ENDINGS = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class WrittenQuestion:
    """A question that a person marks."""

    item: str  # names it in `marks/`, and is its notebook cell's id and its variable in a .py file
    name: str  # as exercise.yaml has it. An exercise's only question has the exercise's id
    title: str
    points: float
    prompt: str
    answer: AnswerKind


@dataclass(frozen=True)
class Exercise:
    id: str
    spec: ExerciseSpec
    limits: Limits
    course_root: Path
    slip_cost: float | None = None  # this and the next are course.yaml's
    show_edits: bool = True

    @property
    def public_dir(self) -> Path:
        return self.course_root / "exercises" / self.id

    @property
    def secret_dir(self) -> Path:
        return self.course_root / "solutions" / self.id

    @cached_property
    def has_secrets(self) -> bool:
        """Whether its folder in `solutions/` is there. In a handout it is not."""
        return self.secret_dir.is_dir()

    @property
    def server(self) -> str:
        """The name of the fork server that has this exercise's libraries in memory."""
        return self.spec.library

    @property
    def own_digest(self) -> str | None:
        """A hash of what marks this exercise, where that is not its files in the course."""
        return None

    def marking_guide(self, item: str) -> str:
        """Give the Markdown by which a written question is marked. No student may see it."""
        path = self.secret_dir / "marking.md"
        return read_source(path) if path.is_file() else ""

    @cached_property
    def is_package(self) -> bool:
        """Whether the starter and the reference are folders of files, and not one file each."""
        return (self.public_dir / "starter").is_dir() or (self.secret_dir / "reference").is_dir()

    @cached_property
    def reference_files(self) -> dict[str, str]:
        """The reference's source, by path."""
        if self.is_package:
            return sources_under(self.secret_dir / "reference")
        return {"reference.py": read_source(self.secret_dir / "reference.py")}

    @cached_property
    def starter_files(self) -> dict[str, str]:
        """The starter's source, by its path in the handout."""
        written = self.public_dir / ("starter" if self.is_package else "starter.py")
        if written.exists():
            files = sources_under(written) if self.is_package else {"": read_source(written)}
            for name, source in files.items():
                parse_source(written / name, source)
        elif self.spec.checked:
            folder = self.secret_dir / ("reference" * self.is_package)
            points = {name: self.points[name] for name in self.spec.checked}
            files = {
                name: starter_from(folder / name, source, points)
                for name, source in self.reference_files.items()
                if has_markers(source) or not (self.is_package and source.strip())
            }
        else:
            files = {"": ""}
        return files if self.is_package else {f"{self.id}.py": "".join(files.values())}

    @cached_property
    def starter(self) -> str:
        """All of the starter's text."""
        return "\n".join(self.starter_files.values())

    @cached_property
    def provided(self) -> dict[str, Path]:
        """The files that `provides` lists, by their paths in the handout and in a worker."""
        found = {}
        for entry in self.spec.provides:
            top, where = (
                self.public_dir / entry.replace("\\", "/"),
                self.public_dir / "exercise.yaml",
            )
            if (
                ".." in top.parts[len(self.public_dir.parts) :]
                or self.public_dir not in top.parents
            ):
                raise UserError(f"{where}: `provides`: put `{entry}` inside {self.public_dir}.")
            if not top.exists():
                raise UserError(f"{where}: `provides` lists `{entry}`, but {top} is missing.")
            for path in files_under(top) if top.is_dir() else [top]:
                if path.resolve().is_relative_to((self.course_root / "solutions").resolve()):
                    raise UserError(f"{path} is a link into solutions/, which no student may see.")
                found[path.relative_to(self.public_dir).as_posix()] = path
        return found

    @cached_property
    def provided_files(self) -> tuple[tuple[str, Path], ...]:
        return tuple(self.provided.items())

    @cached_property
    def provided_code(self) -> dict[str, str]:
        return {name: read_source(p) for name, p in self.provided.items() if p.suffix == ".py"}

    @property
    def importable_code(self) -> dict[str, str]:
        """The files that any answer in its assignment may import, since a handout is one folder."""
        return self.provided_code | (self.starter_files if self.is_package else {})

    @cached_property
    def provided_modules(self) -> tuple[str, ...]:
        """The provided modules, named as `Statement.path` names them."""
        return tuple(n.removesuffix(".py").removesuffix("/__init__") for n in self.provided_code)

    @cached_property
    def reference_collected(self) -> dict[str, bytes]:
        """The reference's own copies of the files that a student hands in besides code."""
        paths = (self.secret_dir / name for name in self.spec.collects)
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    @cached_property
    def statement(self) -> str:
        return read_source(self.public_dir / "statement.md")

    @cached_property
    def experiment(self) -> str | None:
        path = self.public_dir / "experiment.py"
        return read_source(path) if path.exists() else None

    @cached_property
    def definitions(self) -> dict[str, ast.stmt]:
        """What the starter defines."""
        return self._merged(self.starter_by_file)

    @cached_property
    def reference_definitions(self) -> dict[str, ast.stmt]:
        return self._merged(self.reference_by_file)

    @cached_property
    def homes(self) -> dict[str, str]:
        """The file of a package's starter that has each function and class: see `likely_homes`."""
        own = self.starter_by_file.values() if self.is_package else ()
        named = (item for each in own for item in each.items() if "." not in item[0])
        kinds = ast.FunctionDef | ast.ClassDef
        return {n: self.likely_homes(n)[-1] for n, node in named if isinstance(node, kinds)}

    def likely_homes(self, name: str) -> list[str]:
        """List the starter's files that define a name. One that leaves it to the student wins."""
        files = {file: own for file, own in self.starter_by_file.items() if name in own}

        def claim(own: dict[str, ast.stmt]) -> int:  # a part with points outweighs one without
            parts = (part for part in self.points if owner(part) == name and part in own)
            left = (part for part in parts if "NotImplementedError" in ast.unparse(own[part]))
            return max((1 + bool(self.points[part]) for part in left), default=0)

        claims = {file: claim(own) for file, own in files.items()}
        return [file for file in claims if claims[file] == max(claims.values())]

    @cached_property
    def starter_by_file(self) -> dict[str, dict[str, ast.stmt]]:
        """What each file of the starter defines, namesakes included."""
        return {file: definitions_in(ast.parse(text)) for file, text in self.starter_files.items()}

    @cached_property
    def reference_by_file(self) -> dict[str, dict[str, ast.stmt]]:
        files = self.reference_files.items()
        return {n: definitions_in(parse_source(self.secret_dir / n, text)) for n, text in files}

    def _merged(self, by_file: dict[str, dict[str, ast.stmt]]) -> dict[str, ast.stmt]:
        """Join the definitions of some files. A name that its home has is taken only from there."""
        homes = {n: file for n, file in self.homes.items() if n in by_file.get(file, ())}
        return {
            name: node
            for file, own in by_file.items()
            for name, node in own.items()
            if homes.get(owner(name), file) == file
        }

    @cached_property
    def signatures(self) -> dict[str, tuple[str, ...]]:
        return signatures_in(self.definitions)

    @cached_property
    def classes(self) -> frozenset[str]:
        return frozenset(
            n for n, node in self.definitions.items() if isinstance(node, ast.ClassDef)
        )

    @cached_property
    def owners(self) -> tuple[str, ...]:
        """The top-level functions and classes that carry points, themselves or by their methods."""
        return tuple(dict.fromkeys(map(owner, self.spec.functions)))

    @cached_property
    def points(self) -> dict[str, float]:
        """The automatically marked parts, in order: functions, variables, quiz questions."""
        checked = {name: spec.points for name, spec in self.spec.checked.items()}
        return checked | {name: spec.points for name, spec in self.spec.quiz.items()}

    def cpu_seconds(self, part: str) -> float:
        spec = self.spec.checked.get(part)
        return (spec and spec.cpu_seconds) or self.limits.cpu_seconds

    @property
    def result_bytes(self) -> int:
        return (self.limits.result_mb or 4) * 10**6

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 6)

    @cached_property
    def written(self) -> dict[str, WrittenQuestion]:
        """The questions that a person marks, by item."""
        questions = []
        for name, spec in self.spec.written.items():
            title = f"{self.spec.title}, {name}" if name else self.spec.title
            name = name or self.id
            asked = spec.points, spec.prompt, spec.answer
            questions.append(WrittenQuestion(f"{name}_written", name, title, *asked))
        return {question.item: question for question in questions}

    @property
    def collects(self) -> tuple[str, ...]:
        """The names of the files besides code that are read from a submission, pictures too."""
        pictured = (q.name for q in self.written.values() if q.answer == "picture")
        return (*self.spec.collects, *(name + end for name in pictured for end in PICTURE_ENDINGS))
