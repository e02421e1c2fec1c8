"""What the course's YAML files may hold."""

import re
from datetime import datetime
from functools import cached_property
from pathlib import PurePath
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


def _joined(value: Any) -> Any:
    return ", ".join(map(str, value)) or "none" if isinstance(value, list) else value


def plain_key(key: str) -> str:
    """Make `Percent per day`, `percent-per-day` and `percent_per_day` one key."""
    return re.sub(r"[\s_-]", "", key).lower()


Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", max_length=64)]
NameOrNone = Annotated[str, Field(pattern=r"^([A-Za-z][A-Za-z0-9_]*)?$", max_length=56)]
Names = Annotated[list[Name], BeforeValidator(_split)]
AssignmentId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)]
Text = Annotated[str, Field(min_length=1)]
PartName = Annotated[
    str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*(\.[A-Za-z0-9_]+)?$", max_length=64)
]
DottedNames = Annotated[
    list[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*(\.\w+)*$")]], BeforeValidator(_split)
]
Seconds = Annotated[float, Field(gt=0, le=3600), _number("s|secs?|seconds?")]
Points = Annotated[float, Field(ge=0, le=10_000), _number("points?|pts?")]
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

    cpu_seconds: Seconds = 3
    memory_mb: Annotated[int, Field(ge=64, le=65_536), _number("mb")] = 512
    result_mb: Annotated[int, Field(ge=1, le=500), _number("mb")] | None = None  # default: 4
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
    exercises: Names = []
    notebooks: Text | None = None  # an nbgrader source folder, from the course's folder
    due: Annotated[datetime, BeforeValidator(_moment)] | None = None  # naive: the course's zone
    count_written: bool | None = None  # default: the course's
    weight: Annotated[float, Field(ge=0, le=10_000), _number("%")] = 1  # in the term's total

    def nbgrader_name(self, id_: str) -> str:
        return PurePath(self.notebooks).name if self.notebooks else id_


class CourseSpec(Strict):
    """course.yaml"""

    title: Text
    timezone: str = "UTC"
    limits: Limits = Field(default_factory=Limits)
    # A near miss loses this per cent of its points for each slip. Without it, only checks count.
    slip_cost: Annotated[float, Field(gt=0, le=100), _number("%|percent")] | None = None
    show_edits: bool = True  # whether graded feedback shows the edit that repairs a slip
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
    def _each_is_of_one_kind(self) -> Self:
        for id_, assignment in self.assignments.items():
            if assignment.exercises and assignment.notebooks:
                keys = ("assignments", id_, "notebooks")
                raise Misplaced(keys, "give this or `exercises`, and not both")
            if not (assignment.exercises or assignment.notebooks):
                keys = ("assignments", id_, "exercises")
                raise Misplaced(keys, "missing. Add it, or `notebooks` for an nbgrader folder")
        return self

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
    """A function, a class, a `Class.method` or a variable."""

    points: Points
    returns: list[Text] = []  # names of the results, where there are several
    curve: Name | None = None  # the argument that a picture plots the result against
    hints: Annotated[list[Text], BeforeValidator(_alone)] = []
    in_place: bool = False  # it may change its arguments, and the check sees the change
    once: bool = False  # a call is made once, and all checks that repeat it share its result
    cpu_seconds: Seconds | None = None  # default: the exercise's
    forbid: DottedNames = []
    must_call: DottedNames = []
    loops: bool = True
    max_slowdown: Annotated[float, Field(ge=1), _number("x|×|times")] | None = None

    @property
    def has_rules(self) -> bool:
        return bool(self.forbid or self.must_call or self.max_slowdown or not self.loops)


class QuizSpec(Strict):
    """A choice question or, without choices, a numeric one."""

    points: Points
    prompt: Text
    choices: dict[Annotated[str, Field(pattern=r"^[a-z]$")], Text] = {}
    select_all: bool = False  # any number of the choices may be right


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
    library: Annotated[Library, BeforeValidator(_lower)] = "numpy"
    topics: Annotated[list[Text], BeforeValidator(_split)] = []
    prerequisites: Names = []
    limits: Limits | None = None
    provides: Annotated[list[Text], BeforeValidator(_split)] = []  # paths in the exercise's folder
    collects: Annotated[list[Text], BeforeValidator(_split)] = []  # names of the student's files
    forbid: DottedNames = []
    functions: dict[PartName, FunctionSpec] = {}
    variables: dict[Name, FunctionSpec] = {}
    quiz: dict[Name, QuizSpec] = {}
    written: Annotated[dict[NameOrNone, WrittenSpec], BeforeValidator(_named)] = {}

    @cached_property
    def checked(self) -> dict[str, FunctionSpec]:
        """The parts that a suite marks."""
        return self.functions | self.variables

    @field_validator("collects")
    @classmethod
    def _plain_files(cls, names: list[str]) -> list[str]:
        for name in names:
            if re.search(r"(?i)[/\\*?]|^\.|\.(py|ipynb|zip)$", name):
                raise ValueError(f"`{name}`: name one file, in no folder, that is no code or zip")
        return names

    @model_validator(mode="after")
    def _has_distinct_parts(self) -> Self:
        names = [*self.functions, *self.variables, *self.quiz]
        if not (names or self.written):
            raise Misplaced(("functions",), "missing. Add it, or a `quiz` or a `written` question")
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"`{name}` names two parts: rename one")
            if "." in name and (whole := name.partition(".")[0]) in names:
                raise ValueError(f"give points to `{whole}` or to its methods, and not to both")
        for name, question in self.quiz.items():
            if question.select_all and not question.choices:
                raise Misplaced(("quiz", name, "select_all"), "this needs `choices`. Add them")
        return self


class QuizKey(Strict):
    """One entry of solutions/<id>/key.yaml."""

    answer: Annotated[Text, BeforeValidator(_joined)]
    tolerance: Annotated[float, Field(ge=0), _number()] = 0
    wrong: dict[str, Text] = {}  # a wrong answer, and its explanation
    otherwise: Text | None = None  # the explanation for any other wrong number


class Replacement(Strict):
    """One entry of solutions/<id>/mistakes.yaml: the reference with one piece of text replaced."""

    function: PartName | None = None  # default: the one that holds the text
    replace: Text
    by: str = ""
    message: Text
    credit: Annotated[float, Field(ge=0, lt=100), _number("%|percent")] | None = None  # per cent
