"""What the course's YAML files may hold."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from autograder.course.typed import in_zone, read_moment, read_number


def _number(unit: str = "") -> BeforeValidator:
    """Read a number, which may be followed by the unit that its key names."""

    def read(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return read_number(re.sub(rf"(?i)({unit})$", "", value.strip()))

    return BeforeValidator(read)


def _moment(value: Any) -> Any:
    return read_moment(value) if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _split(value: Any) -> Any:
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else value


def _alone(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def plain_key(key: str) -> str:
    """Make `Percent per day`, `percent-per-day` and `percent_per_day` one key."""
    return re.sub(r"[\s_-]", "", key).lower()


Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", max_length=64)]
NameOrNone = Annotated[str, Field(pattern=r"^([A-Za-z][A-Za-z0-9_]*)?$", max_length=56)]
Names = Annotated[list[Name], BeforeValidator(_split)]
AssignmentId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)]
Text = Annotated[str, Field(min_length=1)]
Points = Annotated[float, Field(gt=0, le=10_000), _number("points?|pts?")]
Library = Literal["numpy", "torch"]
AnswerKind = Literal["text", "code", "picture"]


class Strict(BaseModel):
    """A block of YAML. Its keys may be spelt freely, but an unknown one is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_as_typed(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        fields = {plain_key(name): name for name in cls.model_fields}
        named = {}
        for key, value in content.items():
            name = fields.get(plain_key(str(key)), key)
            if name in named:
                raise ValueError(f"`{name}` is given twice. Remove one")
            named[name] = value
        # A known key with nothing after it is as good as left out.
        known = cls.model_fields
        return {key: value for key, value in named.items() if value is not None or key not in known}


class Limits(Strict):
    """What one function may use over all its checks."""

    cpu_seconds: Annotated[float, Field(gt=0, le=600), _number("s|secs?|seconds?")] = 3
    memory_mb: Annotated[int, Field(ge=64, le=65_536), _number("mb")] = 512
    # What all of one student's code may use. The default is 20 times `cpu_seconds`.
    submission_seconds: Annotated[float, Field(gt=0), _number("s|secs?|seconds?")] | None = None


class LatePolicy(Strict):
    """What late work costs. gradebook/lateness.py applies it."""

    grace_minutes: Annotated[float, Field(ge=0, le=100_000), _number("mins?|minutes?")] = 0
    percent_per_day: Annotated[float, Field(ge=0, le=100), _number("%|percent")] = 0
    cutoff_days: Annotated[float, Field(ge=0, le=1000), _number("d|days?")] | None = None
    slip_days: Annotated[int, Field(ge=0, le=1000), _number("d|days?")] = 0  # free, over the term


class AssignmentSpec(Strict):
    title: Text
    exercises: Names = Field(min_length=1)
    due: Annotated[datetime, BeforeValidator(_moment)] | None = None  # naive: the course's zone
    count_written: bool | None = None  # default: the course's
    weight: Annotated[float, Field(ge=0, le=10_000), _number("%")] = 1  # in the term's total


class CourseSpec(Strict):
    """course.yaml"""

    title: Text
    timezone: str = "UTC"
    limits: Limits = Field(default_factory=Limits)
    late: LatePolicy | None = None
    count_written: bool | None = None  # default: a question counts once it has a mark
    drop_lowest: Annotated[int, Field(ge=0, le=1000), _number()] = 0  # assignments, over the term
    gradebook: Text | None = None  # nbgrader's gradebook.db, from the course's folder
    assignments: dict[AssignmentId, AssignmentSpec] = Field(min_length=1)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        return zone_named(name).key

    @model_validator(mode="after")
    def _deadlines_exist(self) -> Self:
        for id_, assignment in self.assignments.items():
            try:
                if assignment.due:
                    in_zone(assignment.due, ZoneInfo(self.timezone))
            except ValueError as error:
                raise Misplaced(("assignments", id_, "due"), str(error)) from None
        return self


class Misplaced(ValueError):
    """A problem with one key that only a look at the whole file shows."""

    def __init__(self, keys: tuple[str, ...], message: str) -> None:
        super().__init__(message)
        self.keys = keys


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        for known in available_timezones():
            if plain_key(known) == plain_key(name):
                return ZoneInfo(known)
    raise ValueError(f"`{name[:60]}` is unknown: write a named time zone, such as Europe/Berlin")


class FunctionSpec(Strict):
    points: Points
    returns: list[Text] = []  # names of the results, where there are several
    curve: Name | None = None  # the argument that a picture plots the result against
    hints: Annotated[list[Text], BeforeValidator(_alone)] = []


class QuizSpec(Strict):
    """A choice question or, without choices, a numeric one."""

    points: Points
    prompt: Text
    choices: dict[Annotated[str, Field(pattern=r"^[a-z]$")], Text] = {}


class WrittenSpec(Strict):
    """A question that a person marks."""

    points: Points
    prompt: Text
    answer: Annotated[AnswerKind, BeforeValidator(_lower)] = "text"


def _named(written: Any) -> Any:
    """Give an exercise's only written question, which needs no name, the empty one."""
    several = isinstance(written, dict) and any(isinstance(v, dict) for v in written.values())
    return written if several else {"": written}


class ExerciseSpec(Strict):
    """exercises/<id>/exercise.yaml"""

    title: Text
    library: Annotated[Library, BeforeValidator(_lower)]
    topics: Annotated[list[Text], BeforeValidator(_split)] = []
    prerequisites: Names = []
    limits: Limits | None = None
    functions: dict[Name, FunctionSpec] = Field(min_length=1)
    quiz: dict[Name, QuizSpec] = {}
    written: Annotated[dict[NameOrNone, WrittenSpec], BeforeValidator(_named)] = {}

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        if shared := sorted(self.functions.keys() & self.quiz.keys()):
            raise ValueError(f"`{shared[0]}` is a function and a quiz question: rename one")
        return self


class QuizKey(Strict):
    """One entry of solutions/<id>/key.yaml."""

    answer: Text
    tolerance: Annotated[float, Field(ge=0), _number()] = 0
    wrong: dict[str, Text] = {}  # a wrong answer, and its explanation
    otherwise: Text | None = None  # the explanation for any other wrong number
