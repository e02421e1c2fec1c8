"""A course on disk. Loading one reads `exercises/` only, so a handout is a course too."""

import ast
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.schema import (
    AnswerKind,
    AssignmentSpec,
    CourseSpec,
    ExerciseSpec,
    Limits,
)
from autograder.course.yaml_file import read_yaml


def read_source(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None


def parse_source(path: Path) -> ast.Module:
    try:
        return ast.parse(read_source(path))
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None


def signatures_in(module: ast.Module) -> dict[str, tuple[str, ...]]:
    """Give the parameter names of each function, each constructor and each `Class.method`."""
    found = {}
    for node in module.body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = tuple(argument.arg for argument in node.args.args)
        elif isinstance(node, ast.ClassDef):
            methods = signatures_in(ast.Module(node.body, []))
            found[node.name] = methods.get("__init__", ())[1:]
            found |= {f"{node.name}.{name}": names[1:] for name, names in methods.items()}
    return found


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

    @property
    def public_dir(self) -> Path:
        return self.course_root / "exercises" / self.id

    @property
    def secret_dir(self) -> Path:
        return self.course_root / "solutions" / self.id

    @cached_property
    def starter(self) -> str:
        return read_source(self.public_dir / "starter.py")

    @cached_property
    def reference(self) -> str:
        return read_source(self.secret_dir / "reference.py")

    @cached_property
    def statement(self) -> str:
        return read_source(self.public_dir / "statement.md")

    @cached_property
    def experiment(self) -> str | None:
        path = self.public_dir / "experiment.py"
        return read_source(path) if path.exists() else None

    @cached_property
    def signatures(self) -> dict[str, tuple[str, ...]]:
        return signatures_in(parse_source(self.public_dir / "starter.py"))

    @cached_property
    def classes(self) -> frozenset[str]:
        starter = parse_source(self.public_dir / "starter.py")
        return frozenset(node.name for node in starter.body if isinstance(node, ast.ClassDef))

    @cached_property
    def points(self) -> dict[str, float]:
        """The automatically marked parts, in order: functions, then quiz questions."""
        functions = {name: spec.points for name, spec in self.spec.functions.items()}
        return functions | {name: spec.points for name, spec in self.spec.quiz.items()}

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
        return max(limit.submission_seconds or 20 * limit.cpu_seconds for limit in limits)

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
            self._exercises[id_] = Exercise(id_, spec, limits, self.root)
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
