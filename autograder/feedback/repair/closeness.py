"""Says how near a check's outcome is to a pass, to tell which edits help."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from autograder.checks.compare import Tolerance, is_several, numeric
from autograder.feedback.failure import Outcome


class Closeness(NamedTuple):
    """A larger one is nearer. The last field is only a hint."""

    stage: int  # it raised, returned another form, returned other values, or passed
    progress: float  # the calls that were made, or the line that raised
    right: (
        float  # the results that are right, with a part for those that are right but for a factor
    )
    nearness: float


def closeness(outcome: Outcome) -> Closeness:
    failure = outcome.failure
    if failure is None:
        return Closeness(3, not outcome.changed, 0, 0)
    if failure.error:
        line = failure.error.frames[0][1] if failure.error.frames else 0
        return Closeness(0, failure.step * 1000 + line, 0, 0)
    if failure.mismatch is None or failure.mismatch.expected is None:
        return Closeness(1 + (failure.cause in ("value", "assertion")), failure.step, 0, 0)
    mismatch = failure.mismatch
    with np.errstate(all="ignore"):
        scores = [
            _score(*pair, mismatch.tolerance) for pair in _pairs(mismatch.got, mismatch.expected)
        ]
    formed = [score for score in scores if score is not None]
    right, nearness = (sum(column) for column in zip((0, 0), *formed, strict=True))
    return Closeness(
        1 + (len(formed) == len(scores)),
        failure.step,
        right - (len(scores) - len(formed)),
        nearness,
    )


def is_nearer(one: Mapping[str, Outcome], other: Mapping[str, Outcome]) -> bool:
    """Say whether one run of the same checks is surely nearer in some, and further in none."""
    pairs = [(closeness(one[name])[:-1], closeness(other[name])[:-1]) for name in one]
    return all(a >= b for a, b in pairs) and any(a > b for a, b in pairs)


def wrong_piece(outcome: Outcome, like: Outcome) -> bytes | None:
    """Give what `outcome` has in place of the result whose values are wrong in `like`.

    A result with a NaN gives nothing, since it looks the same whatever an edit has changed.
    """
    ours, theirs = outcome.failure, like.failure
    if not (ours and theirs and ours.mismatch and theirs.mismatch and ours.step == theirs.step):
        return None
    piece = ours.mismatch.got
    with contextlib.suppress(LookupError, TypeError):
        for step in theirs.mismatch.found.path:
            piece = piece[step]
        if theirs.cause == "value" and (numbers := numeric(piece)) is not None:
            return None if np.isnan(numbers.astype(float)).any() else numbers.tobytes()
    return None


def spoils(outcome: Outcome, before: Outcome) -> bool:
    """Say whether a check, a call or an entry of its result is wrong that was right `before`."""
    if outcome.is_clean or before.is_clean:
        return not outcome.is_clean
    if outcome.failure and before.failure and outcome.failure.step < before.failure.step:
        return True
    new, old = (
        f.mismatch.found if (f := o.failure) and f.mismatch else None for o in (outcome, before)
    )
    if not (new and old and new.path == old.path) or new.off is None or old.off is None:
        return False
    return new.off.shape == old.off.shape and bool((new.off & ~old.off).any())


def _pairs(got: Any, expected: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(expected, dict) and isinstance(got, dict):
        got, expected = tuple(map(got.get, expected)), tuple(expected.values())
    if is_several(expected) and type(got) in (tuple, list) and len(got) == len(expected):
        for pair in zip(got, expected, strict=True):
            yield from _pairs(*pair)
    elif numeric(expected) is not None or is_several(expected):
        yield got, expected


def _score(got: Any, expected: Any, tolerance: Tolerance) -> tuple[float, float] | None:
    """Give how right one result is, and how near. None is for another form."""
    got, expected = numeric(got), numeric(expected)
    if got is None or expected is None or got.squeeze().shape != expected.squeeze().shape:
        return None
    got, expected = got.ravel().astype(float), expected.ravel().astype(float)
    allowed = tolerance.atol + tolerance.rtol * abs(expected)
    near = abs(got - expected) <= allowed
    if near.all():
        return 2, 0
    if not np.isfinite(got).all():
        return -0.5, 0
    error = float(abs(got - expected).sum() / (abs(expected).sum() + tolerance.atol))
    # A result that is off by one factor or one term throughout is one edit from right.
    factor = (got @ expected) / (expected @ expected)
    simple = got.size > 2 and bool(factor) and (abs(got / factor - expected) <= allowed).all()
    simple = simple or (got.size > 2 and (np.ptp(got - expected) <= allowed).all())
    return 1 if simple else 0.5 * (error < 0.01), round(near.mean() - min(error, 10.0), 4)
