"""A course on disk. Loading one reads `exercises/` only, so a handout is a course too."""

import filecmp
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.exercise import PICTURE_ENDINGS, Exercise, WrittenQuestion
from autograder.course.schema import AssignmentSpec, CourseSpec, ExerciseSpec
from autograder.course.source import (
    read_source,
)
from autograder.course.yaml_file import read_yaml

__all__ = ["PICTURE_ENDINGS", "Assignment", "Course", "Exercise", "WrittenQuestion"]


@dataclass(frozen=True)
class Assignment:
    id: str
    spec: AssignmentSpec
    exercises: tuple[Exercise, ...]

    @property
    def is_imported(self) -> bool:
        """Whether this is an nbgrader source folder, with an exercise for each notebook."""
        return self.spec.notebooks is not None

    @property
    def nbgrader_name(self) -> str:
        """What nbgrader calls this assignment, in its gradebook and in its folders."""
        return self.spec.nbgrader_name(self.id)

    @property
    def max_score(self) -> float:
        """Automatic points only; written questions are counted apart."""
        return round(sum(exercise.max_score for exercise in self.exercises), 6)

    @cached_property
    def written(self) -> dict[str, WrittenQuestion]:
        """The questions that a person marks, by item."""
        return {item: q for exercise in self.exercises for item, q in exercise.written.items()}

    @cached_property
    def points(self) -> dict[str, float]:
        """The points of each part and each written question."""
        parts = {part: p for exercise in self.exercises for part, p in exercise.points.items()}
        return parts | {item: question.points for item, question in self.written.items()}

    @cached_property
    def maxima(self) -> dict[str, float]:
        """The points of all that a marker may name. A part's name beats an exercise's id."""
        return {exercise.id: exercise.max_score for exercise in self.exercises} | self.points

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
        self._imported: dict[str, tuple[Exercise, ...]] = {}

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
        if spec.notebooks is not None:
            if id_ not in self._imported:
                from autograder.course.notebooks.exercise import notebook_exercises

                self._imported[id_] = notebook_exercises(self.root, self.spec, id_)
            return Assignment(id_, spec, self._imported[id_])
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
        if not (seed or self.exercise_ids):
            return "notebooks"  # imported assignments draw no secret inputs, and so need none
        if not seed:
            raise UserError(f"{path} is missing or empty. Put a long random word in it.")
        return seed
