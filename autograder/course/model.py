"""A course on disk. Loading one reads `exercises/` only, so a handout is a course too."""

import ast
import filecmp
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.markers import has_markers, starter_from
from autograder.course.schema import AnswerKind, AssignmentSpec, CourseSpec, ExerciseSpec, Limits
from autograder.course.source import (
    definitions_in,
    owner,
    parse_source,
    read_source,
    signatures_in,
    sources_under,
)
from autograder.course.yaml_file import read_yaml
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
            files = {
                name: starter_from(folder / name, source, self.spec.checked)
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
        return definitions_in(ast.parse(self.starter))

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

    @cached_property
    def has_hidden_data(self) -> bool:
        """Whether solutions/<id>/ holds files that are no code, key or prose."""
        names = {path.name for path in files_under(self.secret_dir)} - {*self.spec.collects}
        return any(not name.endswith((".py", ".yaml", ".md")) for name in names)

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


@dataclass(frozen=True)
class Assignment:
    id: str
    spec: AssignmentSpec
    exercises: tuple[Exercise, ...]

    @property
    def max_score(self) -> float:
        """Automatic points only; written questions are counted apart."""
        return round(sum(exercise.max_score for exercise in self.exercises), 6)

    @cached_property
    def written(self) -> dict[str, WrittenQuestion]:
        """The questions that a person marks, by item."""
        return {item: q for exercise in self.exercises for item, q in exercise.written.items()}

    @property
    def submission_seconds(self) -> float:
        """The time that all of one student's code may take."""
        limits = [exercise.limits for exercise in self.exercises]
        own = sum(s.cpu_seconds or 0 for e in self.exercises for s in e.spec.checked.values())
        return max(item.submission_seconds or 20 * item.cpu_seconds + 3 * own for item in limits)

    @cached_property
    def provided(self) -> dict[str, Path]:
        """The files that the exercises provide. They share one folder in the handout."""
        found: dict[str, Path] = {}
        for name, path in (pair for item in self.exercises for pair in item.provided.items()):
            if not filecmp.cmp(found.setdefault(name, path), path):
                raise UserError(f"{found[name]} and {path} differ, but share a name. Rename one.")
        return found

    @property
    def collects(self) -> tuple[str, ...]:
        return tuple(name for exercise in self.exercises for name in exercise.collects)

    @classmethod
    def of_one(cls, exercise: Exercise) -> "Assignment":
        spec = AssignmentSpec(title=exercise.spec.title, exercises=[exercise.id])
        return cls(exercise.id, spec, (exercise,))


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.spec = read_yaml(self.root / "course.yaml", CourseSpec)
        self._exercises: dict[str, Exercise] = {}

    @classmethod
    def find(cls, folder: Path | None = None) -> "Course":
        """Open the course in `folder` or, without one, the nearest from the current folder up."""
        if folder is not None:
            if not (folder / "course.yaml").is_file():
                raise UserError(f"{folder} holds no course.yaml. Give the course's own folder.")
            return cls(folder)
        for candidate in (Path.cwd(), *Path.cwd().parents):
            if (candidate / "course.yaml").is_file():
                return cls(candidate)
        raise UserError(
            "No course.yaml here or in any folder above. "
            "Give --course DIR, or start a course with `autograder init DIR`."
        )

    @property
    def exercise_ids(self) -> list[str]:
        """List every exercise that is in an assignment."""
        listed = (id_ for spec in self.spec.assignments.values() for id_ in spec.exercises)
        return list(dict.fromkeys(listed))

    def exercise(self, id_: str) -> Exercise:
        if id_ not in self._exercises:
            path = self.root / "exercises" / id_ / "exercise.yaml"
            if not path.is_file():
                known = sorted(p.parent.name for p in self.root.glob("exercises/*/exercise.yaml"))
                raise UserError(
                    f"There is no exercise `{id_}`: {path} is missing. Create it with "
                    f"`autograder new {id_}`, or use one of: {', '.join(known)}."
                )
            spec = read_yaml(path, ExerciseSpec)
            own = spec.limits.model_dump(exclude_unset=True) if spec.limits else {}
            limits = self.spec.limits.model_copy(update=own)
            self._exercises[id_] = Exercise(
                id_, spec, limits, self.root, self.spec.slip_cost, self.spec.show_edits
            )
        return self._exercises[id_]

    def assignment(self, id_: str) -> Assignment:
        path = self.root / "course.yaml"
        if id_ not in self.spec.assignments:
            known = ", ".join(self.spec.assignments)
            raise UserError(f"{path} has no assignment `{id_}`. Use one of: {known}.")
        spec = self.spec.assignments[id_]
        exercises = tuple(self.exercise(exercise_id) for exercise_id in spec.exercises)
        owners: dict[str, str] = {}
        for exercise in exercises:
            for name in (*exercise.points, *exercise.written):
                if name in owners:
                    raise UserError(
                        f"{path}: `assignments.{id_}.exercises`: `{name}` is in both "
                        f"`{owners[name]}` and `{exercise.id}`. List each exercise once, and "
                        "give each function and question of an assignment its own name."
                    )
                owners[name] = exercise.id
        return Assignment(id_, spec, exercises)

    def seed(self) -> str:
        path = self.root / "solutions" / "seed.txt"
        seed = read_source(path).strip() if path.is_file() else ""
        if not seed:
            raise UserError(f"{path} is missing or empty. Put a long random word in it.")
        return seed
