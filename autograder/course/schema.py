"""What the course's YAML files may hold."""

from datetime import datetime
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", max_length=64)]
AssignmentId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)]
Text = Annotated[str, Field(min_length=1)]
Points = Annotated[float, Field(gt=0, le=10_000)]
Library = Literal["numpy", "torch"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Limits(Strict):
    """What one function may use over all its checks."""

    cpu_seconds: float = Field(default=3, gt=0, le=600)
    memory_mb: int = Field(default=512, ge=64, le=65_536)


class LatePolicy(Strict):
    grace_minutes: float = Field(default=0, ge=0)
    percent_per_day: float = Field(default=0, ge=0, le=100)
    cutoff_days: float | None = Field(default=None, ge=0)


class AssignmentSpec(Strict):
    title: Text
    exercises: list[Name] = Field(min_length=1)
    due: datetime | None = None


class CourseSpec(Strict):
    """course.yaml"""

    title: Text
    timezone: str = "UTC"
    limits: Limits = Field(default_factory=Limits)
    late: LatePolicy | None = None
    assignments: dict[AssignmentId, AssignmentSpec] = Field(min_length=1)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("write a named time zone, such as Europe/Berlin") from None
        return name


class FunctionSpec(Strict):
    points: Points
    returns: list[Text] = []  # names of the results, where there are several
    curve: Name | None = None  # the argument that a picture plots the result against
    hints: list[Text] = []


class QuizSpec(Strict):
    """A choice question or, without choices, a numeric one."""

    points: Points
    prompt: Text
    choices: dict[Annotated[str, Field(pattern=r"^[a-z]$")], Text] = {}


class WrittenSpec(Strict):
    points: Points
    prompt: Text


class ExerciseSpec(Strict):
    """exercises/<id>/exercise.yaml"""

    title: Text
    library: Library
    topics: list[Text] = []
    prerequisites: list[Name] = []
    limits: Limits | None = None
    functions: dict[Name, FunctionSpec] = Field(min_length=1)
    quiz: dict[Name, QuizSpec] = {}
    written: WrittenSpec | None = None

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        if shared := sorted(self.functions.keys() & self.quiz.keys()):
            raise ValueError(f"`{shared[0]}` is a function and a quiz question: rename one")
        return self


class QuizKey(Strict):
    """One entry of solutions/<id>/key.yaml."""

    answer: Text
    tolerance: float = Field(default=0, ge=0)
    wrong: dict[str, Text] = {}  # a wrong answer, and its explanation
    otherwise: Text | None = None  # the explanation for any other wrong number
