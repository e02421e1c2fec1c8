"""Finds a failing call whose values may be shown, and lays it out.

Graded inputs and their answers are never shown. An example comes from the public checks or from
the hidden ones on another seed, and is run in a worker that has seen no graded input. That
worker is lent no result of the reference's, since the code could print it.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.compare import numeric
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.course.result import Example, Picture
from autograder.grading.attempt import Attempt
from autograder.grading.outcome import Failure, named_arguments, subject
from autograder.grading.replay import ReplayedCheck
from autograder.grading.rubric import HiddenRubric
from autograder.grading.runner import Runner
from autograder.grading.suite import Suite
from autograder.worker import protocol, wire
from autograder.worker.program import Program

_MAX_SHOWN = 900
_PICTURED_SIZES = range(3, 401)


@dataclass(frozen=True)
class Witness:
    failure: Failure
    printed: str


def find_witness(attempt: Attempt, runner: Runner, program: Program) -> Witness | None:
    """Prefers one that fails as the graded calls did: with an exception, or with a wrong value."""
    rubric, main = attempt.rubric, attempt.main_failure
    if main is None or main.status in ("timeout", "crashed"):
        return None
    if attempt.lending and not attempt.tainted:
        return None  # with the student's own wrong helper, an example would show another failure
    witnesses = _witnesses(rubric.public, attempt, runner, program, main, graded=None)
    if isinstance(rubric, HiddenRubric) and not any(_alike(w.failure, main) for w in witnesses):
        try:
            unscored = rubric.unscored(attempt.function)
        except GraderFault:
            return next(iter(witnesses), None)  # the mark stands without an example
        graded = rubric.suite.checks[attempt.function]
        witnesses += _witnesses(unscored, attempt, runner, program, main, graded)
    return min(witnesses, key=lambda witness: not _alike(witness.failure, main), default=None)


def _refuse(names: tuple[str, ...], call: bytes) -> bytes:
    return protocol.REFUSED


def _alike(failure: Failure, main: Failure) -> bool:
    kinds = {item.error and item.error.type_name for item in (failure, main)}
    return len(kinds) == 1


def _witnesses(
    suite: Suite,
    attempt: Attempt,
    runner: Runner,
    program: Program,
    main: Failure,
    graded: list[ReplayedCheck] | None,
) -> list[Witness]:
    outcomes = suite.outcomes(attempt.function, runner, program, attempt.lending, _refuse)
    found = []
    for check, outcome in zip(suite.checks.get(attempt.function, []), outcomes, strict=False):
        failure = outcome.failure
        if failure and failure.status in ("timeout", "crashed"):
            break
        if failure and failure.request and not (graded and _is_graded(check, failure, graded)):
            found.append(Witness(failure, runner.printed()))
            if _alike(failure, main):
                break
    return found


def _is_graded(check: ReplayedCheck, failure: Failure, graded: list[ReplayedCheck]) -> bool:
    """A check with fixed inputs makes the same call, or has the same answer, on every seed."""
    assert check.baseline
    right = [reply for _, reply in check.baseline.steps[failure.step - 1 : failure.step]]
    return any(
        request[1:] == failure.request[1:] or reply in right
        for other in graded
        if other.baseline
        for request, reply in other.baseline.steps
    )


def lay_out(exercise: Exercise, witness: Witness) -> Example:
    failure = witness.failure
    # Many students share one failure, and formatting arrays is slow.
    if failure.example is None:
        failure.example = _example(exercise, failure)
    return failure.example.model_copy(update={"printed": witness.printed})


def _example(exercise: Exercise, failure: Failure) -> Example:
    name, arguments, call = named_arguments(exercise, failure.request)
    example = Example(
        call=f"{name}({', '.join(arguments)})",
        arguments={key: _show_argument(value, failure) for key, value in arguments.items()},
    )
    if isinstance(call.target, wire.Handle):
        owner = _show_argument(call.target._replace(path=()), failure)
        example.arguments = {f"<{call.target.type_name[:30]}>": owner} | example.arguments
    if failure.mismatch:
        found = failure.mismatch.found
        example.label = subject(exercise, failure, found.path)
        got, expected = found.got, found.expected
        if found.off is not None:  # the form is right, so show both in the same one
            expected = np.asarray(numeric(expected))
            got = np.asarray(numeric(got)).reshape(expected.shape)
        example.got = show(got)
        if failure.mismatch.expected is not None:
            example.expected = show(expected)
        if found.off is not None:
            spec = exercise.spec.functions.get(name)
            curve = spec.curve if spec and not failure.mismatch.label else None
            example.picture = _picture(found.got, found.expected, found.off, curve, arguments)
    elif not failure.error and failure.got is not None:
        example.got = show(failure.got)
    return example


def _show_argument(value: Any, failure: Failure) -> str:
    """An object that the check keeps in the worker is shown as it was made."""
    if not (isinstance(value, wire.Handle) and value.number in failure.origins) or value.path:
        return show(value)
    made = protocol.Call(*wire.decode(failure.origins[value.number][1:]))
    maker, args = made.target, made.args
    if maker == f"{protocol.TOOL_PREFIX}same":
        return show(args[0])
    keywords = [f"{key}={show(item)}" for key, item in (made.kwargs or {}).items()]
    if maker == f"{protocol.TOOL_PREFIX}formula":
        return ", with ".join([args[0], *keywords])[:_MAX_SHOWN]
    if maker == f"{protocol.TOOL_PREFIX}build":
        maker, args = args[0], args[1:]
    if not isinstance(maker, str):
        return show(value)
    return f"{maker}({', '.join([*map(show, args), *keywords])})"[:_MAX_SHOWN]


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
    )
    x = numeric(arguments.get(curve or ""))
    if x is not None and off.ndim == 1 and x.size == off.size and np.isfinite(x).all():
        picture.x, picture.x_label = [float(item) for item in x.ravel()], curve
    return picture


def show(value: Any, depth: int = 0) -> str:
    """A value as a student would type it, cut short where it is long."""
    inner = functools.partial(show, depth=depth + 1)
    if isinstance(value, wire.Handle):
        text = f"<{value.type_name[:30]} object>"
    elif isinstance(value, wire.Layers):
        name, _, parameters, _, children = value.description
        weights = [f"{key}={inner(item[0])}" for key, item in parameters.items() if item]
        layers = [f"\n  {inner(child)}" for child in children.values()]
        text = f"{name}({', '.join(weights)}{','.join(layers)})"
    elif isinstance(value, np.ndarray):
        formatter: Any = {"float_kind": "{:.6g}".format, "int_kind": str, "object": str}
        text = np.array2string(
            value, separator=", ", threshold=64, edgeitems=2, formatter=formatter, max_line_width=72
        )
        text = " ".join(text.split()) if depth else text
    elif isinstance(value, (list, tuple)):
        items = [inner(item) for item in value[:30]] if depth < 4 else []
        text = ", ".join(items + ["..."] * (len(items) < len(value)))
        text = f"[{text}]" if isinstance(value, list) else f"({text})"
    else:
        text = f"{value:.6g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."
