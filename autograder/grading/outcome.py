"""What one run of one check came to, and how a failure is put into words."""

import builtins
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checks.compare import Mismatch, Path
from autograder.course.model import Exercise
from autograder.course.result import Example, Status
from autograder.worker import wire
from autograder.worker.protocol import Call


@dataclass(frozen=True)
class Error:
    """An exception in the code under test."""

    type_name: str
    text: str
    frames: list[tuple[int, int]]

    @property
    def safe_name(self) -> str:
        """A made-up class name, like the text, could carry hidden inputs out to the student."""
        known = self.type_name == "LinAlgError" or hasattr(builtins, self.type_name)
        return f"`{self.type_name}`" if known else "an exception"


@dataclass
class Failure:
    status: Status
    request: bytes  # the call that it is about
    step: int = 0  # how many calls the check had made
    text: str = ""  # for a failure that is neither a mismatch nor an error
    got: Any = None
    mismatch: Mismatch | None = None
    error: Error | None = None
    slept: bool = False
    origins: dict[int, bytes] = field(default_factory=dict)  # the request behind each handle
    example: Example | None = None  # once laid out


@dataclass(frozen=True)
class Outcome:
    failure: Failure | None = None
    changed: frozenset[str] = field(default_factory=frozenset)  # arguments changed in place


def named_arguments(exercise: Exercise, request: bytes) -> tuple[str, dict[str, Any], Call]:
    """The name of what a request calls, and its arguments by name."""
    call = Call(*wire.decode(request[1:]))
    parameters: tuple[str, ...]
    if isinstance(call.target, wire.Handle):
        method = ".".join(map(str, (call.target.type_name, *(call.target.path or ["forward"]))))
        name, parameters = _handle_name(call.target), exercise.signatures.get(method, ())
    else:
        name, parameters = call.target, exercise.signatures.get(call.target, ())
    keys = [*parameters, *(f"argument {at + 1}" for at in range(len(parameters), len(call.args)))]
    return name, dict(zip(keys, call.args, strict=False)) | (call.kwargs or {}), call


def _handle_name(handle: wire.Handle) -> str:
    steps = (f".{step}" if isinstance(step, str) else f"[{step}]" for step in handle.path)
    return f"<{handle.type_name[:30]}>{''.join(steps)}"


def call_text(exercise: Exercise, request: bytes) -> str:
    """The call with its arguments' shapes, and none of their values: these inputs are graded."""
    name, arguments, _ = named_arguments(exercise, request)
    return f"{name}({', '.join(key + _shape(value) for key, value in arguments.items())})"


def _shape(value: Any) -> str:
    if not isinstance(value, np.ndarray) or value.ndim == 0:
        return ""
    return f": length {len(value)}" if value.ndim == 1 else f": {'×'.join(map(str, value.shape))}"


def subject(exercise: Exercise, failure: Failure, path: Path) -> str:
    """What a mismatch is about: "the result", "the result `dw`", "the gradient for `x`"."""
    label = failure.mismatch.label if failure.mismatch else None
    names: list[str] = []
    if not label and failure.request:
        name, arguments, call = named_arguments(exercise, failure.request)
        if call.wrt:
            chosen = path[0] if path and isinstance(path[0], int) else 0
            return f"the gradient for `{list(arguments)[call.wrt[min(chosen, len(call.wrt) - 1)]]}`"
        names = exercise.spec.functions[name].returns if name in exercise.spec.functions else []
    label = label or "the result"
    if path and isinstance(path[0], int) and path[0] < len(names):
        return f"{label} `{names[path[0]]}{''.join(f'[{step!r}]' for step in path[1:])}`"
    for step in path:
        label = f"item {step!r} of {label}"
    return label


def failure_text(exercise: Exercise, failure: Failure, graded: bool) -> str:
    """What was called and what was off. It holds no input, expected value or source."""
    if failure.mismatch:
        found = failure.mismatch.found
        what = f"{subject(exercise, failure, found.path)} {found.text}"
        if found.got is None:
            what += ". Is a `return` missing?"
    elif failure.error:
        what = f"your code raised {failure.error.safe_name}"
    else:
        what = failure.text
    what = what if what.endswith((".", "?")) else f"{what}."
    if not failure.request:
        return what[0].upper() + what[1:]
    return f"In the {'graded ' * graded}call `{call_text(exercise, failure.request)}`, {what}"
