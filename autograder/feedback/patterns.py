"""Describes an unrecognised wrong answer from its numbers, where they show a clear pattern.

A pattern is reported only if every failed comparison shows it.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checks.compare import Mismatch, difference, is_several, numeric
from autograder.course.model import Exercise
from autograder.feedback.failure import Failure, named_arguments, subject
from autograder.feedback.reports.wording import all_of
from autograder.worker.changes import arrays_in, snapshot
from autograder.worker.protocol import CHANGES

_FACTORS = {
    -1.0: "has the right size but the opposite sign",
    2.0: "is exactly twice what it should be",
    0.5: "is exactly half of what it should be",
    -2.0: "is twice what it should be, and has the opposite sign",
    -0.5: "is half of what it should be, and has the opposite sign",
}
# Past this, exp() overflows in float32, or a sigmoid rounds to 1.
_LARGE_INPUT = 15
_LUCK = 0.01


def describe(exercise: Exercise, failures: list[Failure], passes_some: bool) -> str | None:
    # NaN in every check need not come from an overflow: `torch.empty` holds it too.
    if not passes_some:
        failures = [replace(item, overflowed=bool(item.overflowed)) for item in failures]
    compared = [item for item in failures if item.status == "wrong" and not item.breaks_rule]
    if not compared or any(not f.mismatch or f.mismatch.expected is None for f in compared):
        return None
    # Where values are wrong, their gradients are bound to be, and say nothing new.
    telling = [item for item in compared if not _is_gradient(exercise, item)] or compared
    per_failure = [list(_patterns(exercise, failure, len(telling))) for failure in telling]
    shared = [text for text in per_failure[0] if all(text in others for others in per_failure)]
    return shared[0][0].upper() + shared[0][1:] if shared else None


def _is_gradient(exercise: Exercise, failure: Failure) -> bool:
    return bool(failure.request and named_arguments(exercise, failure.request)[2].wrt)


def _patterns(exercise: Exercise, failure: Failure, evidence: int) -> Iterator[str]:
    mismatch = failure.mismatch
    assert mismatch
    found = mismatch.found
    what = subject(exercise, failure, found.path)
    arguments = named_arguments(exercise, failure.request)[1] if failure.request else {}

    def same(got: Any, expected: Any) -> bool:
        return difference(got, expected, mismatch.tolerance) is None

    if failure.request and CHANGES in named_arguments(exercise, failure.request)[2].wants:
        for name, value in arguments.items():
            if [*arrays_in(value)] and snapshot(value) == snapshot(mismatch.got):
                yield f"{subject(exercise, failure, ())} is still what was passed as `{name}`."
    # Where a check compares one piece of a result, nothing is known of the others.
    wrong = [] if failure.piece else _wrong_results(mismatch, same)
    if len(wrong) == 2 and all(
        same(mismatch.got[one], mismatch.expected[other])
        for one, other in itertools.permutations(wrong)
    ):
        first, second = (subject(exercise, failure, (at,)) for at in wrong)
        yield f"{first} and {second} have the right values, but are swapped."
    right = len(mismatch.expected) - len(wrong) if wrong else 0
    rest = " The other result is right." if right == 1 else " The other results are right."
    only = rest if right and len(wrong) == 1 else ""

    # With several results wrong, a pattern must hold for each of them.
    pairs = [(mismatch.got[at], mismatch.expected[at]) for at in wrong]
    if len(found.path) != 1 or not wrong:
        pairs, only = [(found.got, found.expected)], ""
    elif len(wrong) > 1:
        what = "each wrong result" if len(wrong) < len(mismatch.expected) else "every result"
    each = [
        list(_array_patterns(*pair, arguments, same, evidence, failure.overflowed))
        for pair in pairs
    ]
    # The numbers of a result of the wrong type, such as `(x,)`, may all be right.
    for text in each[0] if found.kind != "type" else ():
        if all(text in others for others in each):
            yield f"{what} {text}.{only}"
    if found.off is not None and len(pairs) == 1:
        for text in _where_wrong(found.off, arguments, evidence):
            yield f"{what} {text}.{only}"
    if only:
        yield f"only {what} is wrong.{only}"
    elif right and len(wrong) > 1:
        *names, last = (subject(exercise, failure, (at,)) for at in wrong)
        if last.startswith("item "):
            names, last = [f"[{at}]" for at in wrong[:-1]], last.removeprefix("item ")
            names[0] = f"items {names[0]}"
        yield f"only {all_of([*names, last])} are wrong.{rest}"


def _wrong_results(mismatch: Mismatch, same: Callable[[Any, Any], bool]) -> list[int]:
    if not (is_several(mismatch.expected) and mismatch.found.path):
        return []
    return [at for at, item in enumerate(mismatch.expected) if not same(mismatch.got[at], item)]


def _array_patterns(
    got: Any,
    expected: Any,
    arguments: dict[str, Any],
    same: Callable[[Any, Any], bool],
    evidence: int,
    overflowed: bool | None,
) -> Iterator[str]:
    got, expected = numeric(got), numeric(expected)
    if got is None or expected is None:
        return
    exact = expected.dtype.kind != "f"
    got, expected = got.squeeze().astype(np.float64), expected.squeeze().astype(np.float64)
    if got.ndim == 2 and same(got.T, expected):
        yield "is the transpose of what it should be: its rows and columns are swapped"
    if got.shape != expected.shape or not np.isfinite(expected).all():
        return
    if not np.isfinite(got).all():
        finite = np.isfinite(got)
        has_other_cause = overflowed is False and np.isnan(got).all()  # such as a negative root
        if (
            not has_other_cause
            and same(got[finite], expected[finite])
            and _has_large_input(arguments)
        ):
            yield (
                "is NaN or infinite for inputs of large size. Some value on the way overflows, "
                "or rounds to 0"
            )
        return
    # One number is some multiple of any other, so a factor needs more than one to show it.
    if (numbers := np.unique(abs(expected[expected != 0])).size) * evidence < 2:
        return

    def scaled(factor: float) -> bool:
        return bool((got == expected * factor).all()) if exact else same(got / factor, expected)

    yield from (text for factor, text in _FACTORS.items() if scaled(factor))
    for size, name in _sizes(arguments):
        if scaled(size):
            yield f"is too large by a factor of {name}, as a sum is where a mean belongs"
        if scaled(1 / size):
            yield f"is too small by a factor of {name}, as if divided by it once too often"
    for name, value in arguments.items():
        if type(value) is float and abs(value) not in (0, 1):
            if scaled(value):
                yield f"is the right one multiplied by `{name}`"
            if scaled(1 / value):
                yield f"is the right one divided by `{name}`"
    with np.errstate(all="ignore"):
        factor = float((got * expected).sum() / (expected * expected).sum())
    if np.isfinite(factor) and factor and not exact and scaled(factor):
        digits = 3 if numbers > 1 else 4  # the factors of two single numbers may agree by chance
        about = "" if scaled(float(f"{factor:.{digits}g}")) else "about "
        if (gap := abs(factor - 1)) < 0.01:
            yield f"is about {100 * gap:.{digits - 1}g}% too {'large' if factor > 1 else 'small'}"
        else:
            yield f"is {about}{factor:.{digits}g} times what it should be"
        if numbers > 2:
            yield "is off by one factor throughout, which depends on the inputs"


def _sizes(arguments: dict[str, Any]) -> Iterator[tuple[int, str]]:
    for name, value in arguments.items():
        if isinstance(value, np.ndarray) and value.ndim and value.size:
            yield len(value), f"N, the length of `{name}`"
            if value.ndim > 1:
                yield value.shape[-1], f"the number of columns of `{name}`"
                yield value.size, f"the number of entries of `{name}`"


def _has_large_input(arguments: dict[str, Any]) -> bool:
    arrays = (numeric(value) for value in arguments.values())
    return any(
        a is not None and a.dtype.kind == "f" and (abs(a) > _LARGE_INPUT).any() for a in arrays
    )


def _where_wrong(off: np.ndarray, arguments: dict[str, Any], evidence: int) -> Iterator[str]:
    for name, value in arguments.items():
        # Integers are mostly indices, whose shape and zeros would fit by chance.
        is_real = isinstance(value, np.ndarray) and value.dtype.kind == "f"
        if is_real and value.squeeze().shape == off.shape and off.ndim:
            signs = np.sign(value.squeeze().astype(np.float64))
            for sign, word in ((-1, "negative"), (1, "positive"), (0, "zero")):
                others = signs != sign
                fits = others.sum() >= 2 and not off[others].any()
                if fits and (not sign or _is_beyond_luck(off, ~others, evidence)):
                    yield f"is wrong only where `{name}` is {word}, on the inputs that were tried"


def _is_beyond_luck(off: np.ndarray, chosen: np.ndarray, evidence: int) -> bool:
    """Say whether so many wrong entries would seldom all be `chosen` ones, in so many checks."""
    wrong = np.arange(off.sum())
    chance = np.prod((chosen.sum() - wrong) / (off.size - wrong))
    return wrong.size >= 2 and bool(chance**evidence < _LUCK)
