"""Lays out a failing call whose values may be shown."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.compare import numeric
from autograder.course.model import Exercise
from autograder.course.result import Example, Picture
from autograder.feedback.failure import Failure, named_arguments, spec_of, subject
from autograder.worker import protocol, wire
from autograder.worker.arguments import SET
from autograder.worker.tensors import TENSOR, TensorFacts

_MAX_SHOWN = 900
_PICTURED_SIZES = range(3, 401)


@dataclass(frozen=True)
class Shown:
    """A failure on inputs that earn no marks, and what the code printed on the way."""

    failure: Failure
    printed: str


@dataclass(frozen=True)
class _WithGrad:
    values: np.ndarray
    grad: np.ndarray


def _with_grad(noted: tuple[Any, ...]) -> Any:
    plain, kind, *more = noted
    grad = TensorFacts(*more).grad if kind == TENSOR else None
    return plain if grad is None else _WithGrad(plain, grad)


def lay_out(exercise: Exercise, shown: Shown) -> Example:
    failure = shown.failure
    name, arguments, call = named_arguments(exercise, failure.request, {"x": _with_grad})
    example = Example(
        call=name if protocol.READ in call.wants else f"{name}({', '.join(arguments)})",
        assertion=failure.assertion[:_MAX_SHOWN],
        arguments={key: _show_argument(value, failure) for key, value in arguments.items()},
        printed=shown.printed,
    )
    if isinstance(call.target, wire.Handle):
        owner = _show_argument(call.target._replace(path=()), failure)
        example.arguments = {name.partition(">")[0] + ">": owner} | example.arguments
    if failure.mismatch:
        found = failure.mismatch.found
        example.label = subject(exercise, failure, found.path)
        got, expected = found.got, found.expected
        if found.off is not None:  # the form is right, so show both in the same one
            expected = np.asarray(numeric(expected))
            got = np.asarray(numeric(got)).reshape(expected.shape)
        elif isinstance(got, dict) and isinstance(expected, dict):  # long values would hide a key
            example.label, got, expected = f"the keys of {example.label}", [*got], [*expected]
        example.got = show(got)
        if failure.mismatch.expected is not None:
            example.expected = show(expected)
        if found.off is not None and example.got == example.expected:
            example.got = str(got.tolist())[:_MAX_SHOWN]  # it differs only in its later digits
        if found.off is not None:
            spec = spec_of(exercise, name)
            curve = spec.curve if spec and not failure.mismatch.label else None
            example.picture = _picture(found.got, found.expected, found.off, curve, arguments)
    elif not failure.error and failure.got is not None:
        example.got = show(failure.got)
    return example


def _show_argument(value: Any, failure: Failure) -> str:
    """Show an argument. An object that the check keeps in the worker is shown as it was made."""
    if type(value) is list and any(isinstance(item, wire.Handle) for item in value):
        items = ",\n ".join(_show_argument(item, failure) for item in value[:30])
        return f"[{items}]" if len(items) < _MAX_SHOWN else f"[{items[:_MAX_SHOWN]}..."
    if not (isinstance(value, wire.Handle) and value.number in failure.origins):
        return show(value)
    made = protocol.Call(*wire.decode(failure.origins[value.number], start=1))
    maker, args = made.target, made.args
    if not made.keep and isinstance(maker, str):
        items = "".join(f"[{step}]" for step in value.path)
        return f"your {maker}({', '.join(show(arg, 1) for arg in args)}){items}"[:_MAX_SHOWN]
    if value.path:
        return show(value)
    if maker == f"{protocol.TOOL_PREFIX}same":
        return show(args[0])
    keywords = [f"{key}={show(item)}" for key, item in (made.kwargs or {}).items()]
    if maker == f"{protocol.TOOL_PREFIX}formula":
        return ", with ".join([args[0], *keywords])[:_MAX_SHOWN]
    if maker == f"{protocol.TOOL_PREFIX}build":
        maker, args = args[0], args[1:]
    if not isinstance(maker, str):
        return show(value)
    since = ", which the check has also used in other calls" * (value.number in failure.reused)
    return f"{maker}({', '.join([*map(show, args), *keywords])})"[:_MAX_SHOWN] + since


def _picture(
    got: Any, expected: Any, off: np.ndarray, curve: str | None, arguments: dict[str, Any]
) -> Picture | None:
    if off.size not in _PICTURED_SIZES:
        return None

    def flat(value: Any) -> list[float | None]:
        numbers = np.asarray(numeric(value), dtype=np.float64).ravel()
        return [float(f"{item:.6g}") if np.isfinite(item) else None for item in numbers]

    picture = Picture(
        shape=[off.size] if off.ndim == 1 else [off.size // off.shape[-1], off.shape[-1]],
        got=flat(got),
        expected=flat(expected),
        off=off.ravel().tolist(),
        axes=[*off.shape] * (off.ndim > 2),
    )
    x = numeric(arguments.get(curve or ""))
    if x is not None and off.ndim == 1 and x.size == off.size and np.isfinite(x).all():
        picture.x, picture.x_label = [float(item) for item in x.ravel()], curve
    return picture


def show(value: Any, depth: int = 0) -> str:
    """Write a value as a student would type it, cut short where it is long."""
    inner = functools.partial(show, depth=depth + 1)
    if isinstance(value, wire.Handle):
        text = f"<{value.type_name[:30]} object>"
    elif isinstance(value, wire.Layers) and value.description[0] == SET:
        listed = inner(value.description[1])[1:].removesuffix("]")
        text = f"{{{listed}}}" if listed else "set()"
    elif isinstance(value, wire.Layers):
        name, setting, parameters, _, children = value.description
        weights = [f"{key}={inner(item[0])}" for key, item in parameters.items() if item]
        if isinstance(setting, dict) and not (weights or children):  # such as a dropout's rate
            weights = [f"{key}={inner(item)}" for key, item in setting.items() if key != "training"]
        layers = [f"\n  {inner(child)}" for child in children.values()]
        text = f"{name}({', '.join(weights)}{','.join(layers)})"
        text = setting if isinstance(setting, str) else text  # see `as_setting`
    elif isinstance(value, _WithGrad):
        text = f"{inner(value.values)} with .grad {inner(value.grad)}"
    elif isinstance(value, np.ndarray):
        formatter: Any = {"float_kind": "{:.6g}".format, "int_kind": str, "object": str}
        text = np.array2string(
            value, separator=", ", threshold=64, edgeitems=2, formatter=formatter, max_line_width=72
        )
        text = " ".join(text.split()) if depth else text
    elif isinstance(value, dict):
        items = [f"{inner(key)}: {inner(item)}" for key, item in list(value.items())[:30]]
        text = f"{{{', '.join(items)}}}" if depth < 4 else "{...}"
    elif isinstance(value, (list, tuple)):
        items = [inner(item) for item in value[:30]] if depth < 4 else []
        text = ", ".join(items + ["..."] * (len(items) < len(value)))
        text = f"[{text}]" if isinstance(value, list) else f"({text})"
    else:
        text = f"{value:.6g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."
