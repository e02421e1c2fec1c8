"""What one run of one check came to, and how a failure is put into words."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from autograder.checks.compare import Mismatch, Path, type_shown
from autograder.checks.conversation import Score
from autograder.course.model import Exercise
from autograder.course.result import Cause, Status
from autograder.course.schema import FunctionSpec
from autograder.feedback.reports.wording import code_names
from autograder.worker import wire
from autograder.worker.protocol import READ, TOOL_PREFIX, Broken, Call, Error


@dataclass
class Failure:
    status: Status
    cause: Cause
    request: bytes  # the call that it is about
    step: int = 0  # how many calls the check had made
    text: str = ""  # for a failure that is neither a mismatch nor an error
    got: Any = None
    mismatch: Mismatch | None = None
    piece: Path = ()  # which of several results that is about, where the check took them apart
    error: Error | None = None
    broken: Broken | None = None
    assertion: str = ""  # all that a failed `assert` says. Only a public check has it
    overflowed: bool | None = None  # see Conversation
    slept: bool = False
    origins: dict[int, bytes] = field(default_factory=dict)  # the request behind each handle
    reused: frozenset[int] = frozenset()  # the handles that other calls may have changed

    @property
    def ended_worker(self) -> bool:
        return self.status in ("timeout", "crashed")

    @property
    def has_other_form(self) -> bool:
        return self.cause in ("type", "shape")

    @property
    def breaks_rule(self) -> bool:
        return self.cause in ("forbidden", "loop", "must_call", "too_slow")


class Outcome(NamedTuple):
    title: str  # the check's
    failure: Failure | None = None
    changed: frozenset[str] = frozenset()  # arguments changed in place
    steps: Sequence[tuple[bytes, bytes]] = ()  # requests, and their replies
    weight: float = 1
    situation: str = ""  # how the check differs from an ordinary one
    score: Score | None = None
    called: frozenset[str] = frozenset()  # of all that the part must call
    is_slow: bool = False  # it would fail by `max_slowdown` even with the right result

    @property
    def is_clean(self) -> bool:
        return not (self.failure or self.changed)

    @property
    def share(self) -> float:
        """How much of its points the check gives."""
        return 0 if self.failure else self.score.share if self.score else 1


def error_name(error: Error) -> str:
    """Name an exception from a graded call. A made-up class name could carry its inputs out."""
    known = error.type_name == "LinAlgError" or hasattr(builtins, error.type_name)
    return f"`{error.type_name}`" if known else "an exception"


def named_arguments(
    exercise: Exercise, request: bytes, revivers: dict[str, wire.Reviver] | None = None
) -> tuple[str, dict[str, Any], Call]:
    """Give the name of what a request calls, its arguments by name, and the call itself."""
    call = Call(*wire.decode(request, revivers, start=1))
    parameters: tuple[str, ...]
    if isinstance(call.target, wire.Handle):
        paths = [call.target.path] if call.target.path else [("forward",), ("__call__",)]
        methods = (".".join(map(str, (call.target.type_name, *path))) for path in paths)
        name = _handle_name(exercise, call.target)
        parameters = next(filter(None, map(exercise.signatures.get, methods)), ())
    else:
        name, parameters = call.target, exercise.signatures.get(call.target, ())
    keys = [*parameters, *(f"argument {at + 1}" for at in range(len(parameters), len(call.args)))]
    return name, dict(zip(keys, call.args, strict=False)) | (call.kwargs or {}), call


def _handle_name(exercise: Exercise, handle: wire.Handle) -> str:
    steps = (f".{step}" if isinstance(step, str) else f"[{step}]" for step in handle.path)
    name = handle.type_name if handle.type_name in exercise.classes else type_shown(handle)
    return f"<{name or 'object'}>{''.join(steps)}"


def lookup_text(exercise: Exercise, request: bytes) -> str:
    """Say what a request could not get from an object. A key or an index may be graded."""
    call = Call(*wire.decode(request, start=1))
    values = (call.target, *call.arguments.values())
    paths = [value for value in values if isinstance(value, wire.Handle) and value.path]
    if len(paths) != 1:
        return "The check could not get an attribute or an item of your object."
    names = tuple(takewhile(lambda step: isinstance(step, str), paths[0].path))
    is_item = names != paths[0].path or call.target == f"{TOOL_PREFIX}getitem"
    name = _handle_name(exercise, paths[0]._replace(path=names))
    return f"The check could not get {'what it needs from ' * is_item}`{name}`."


def part_name(name: str) -> str:
    """Spell what `named_arguments` has named as the exercise does."""
    return (f"{name}.forward" if name.endswith(">") else name).replace("<", "").replace(">", "")


def spec_of(exercise: Exercise, name: str) -> FunctionSpec | None:
    """Find the part that `named_arguments` has named."""
    return exercise.spec.checked.get(part_name(name))


def call_text(exercise: Exercise, request: bytes) -> str:
    """Write a call with its arguments' shapes, and none of their values: they are graded."""
    name, arguments, _ = named_arguments(exercise, request)
    return f"{name}({', '.join(key + _shape(value) for key, value in arguments.items())})"


def _shape(value: Any) -> str:
    if not isinstance(value, np.ndarray) or value.ndim == 0:
        return ""
    return f": length {len(value)}" if value.ndim == 1 else f": {'×'.join(map(str, value.shape))}"


def subject(exercise: Exercise, failure: Failure, path: Path) -> str:
    """Name what a mismatch is about: "the result", "the result `dw`", "the gradient for `x`"."""
    label = failure.mismatch.label if failure.mismatch else None
    names: list[str] = []
    if not label and failure.request:
        path = (*failure.piece, *path)
        name, arguments, call = named_arguments(exercise, failure.request)
        if READ in call.wants:
            label = f"`{name}`"
        if call.wrt:
            chosen = path[0] if path and isinstance(path[0], int) else 0
            return f"the gradient for `{list(arguments)[call.wrt[min(chosen, len(call.wrt) - 1)]]}`"
        names = spec.returns if (spec := spec_of(exercise, name)) else []
    label = label or "the result"
    if path and isinstance(path[0], int) and path[0] < len(names):
        return f"{label} `{names[path[0]]}{''.join(f'[{step!r}]' for step in path[1:])}`"
    for step in path:
        label = f"item [{step!r}] of {label}"  # without brackets, 1 would read as the first
    return label


def failure_text(exercise: Exercise, failure: Failure, graded: bool) -> str:
    """Say what was called and what was off, without any input, expected value or source."""
    if failure.mismatch:
        found = failure.mismatch.found
        what = f"{subject(exercise, failure, found.path)} {found.text}"
        if found.lacks_results and not found.path and failure.request:
            spec = spec_of(exercise, named_arguments(exercise, failure.request)[0])
            if spec and len(spec.returns) == len(found.expected) and not failure.mismatch.label:
                what = f"you return one array; return {code_names(spec.returns)}"
    elif failure.error:
        what = f"your code raised {error_name(failure.error)}"
    else:
        what = failure.text
    what = what if what.endswith((".", "?")) else f"{what}."
    if not failure.request or READ in named_arguments(exercise, failure.request)[2].wants:
        return what[0].upper() + what[1:]
    return f"In the {'graded ' * graded}call `{call_text(exercise, failure.request)}`, {what}"
