"""Recognises a known mistake by what it returns, so that any way of writing it is caught."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.compare import Tolerance, difference, is_several, numeric
from autograder.feedback.failure import Outcome
from autograder.worker.wire import Handle


@dataclass(frozen=True)
class WrongOutput:
    step: int  # how many calls the check had made
    value: Any
    tolerance: Tolerance
    overflowed: bool | None = None  # whether an overflow led to its NaN, where numpy can tell

    def is_like(self, other: "WrongOutput | None") -> bool:
        """Say whether `other` is this output.

        Equal NaNs say little, so those that came of an overflow are unlike those that did not.
        """
        return (
            other is not None
            and other.step == self.step
            and not (self.overflowed and other.overflowed is False)
            and not difference(other.value, self.value, self.tolerance, any_non_finite=True)
        )


@dataclass(frozen=True)
class Behaviour:
    """What some code did on one function's checks. A check that it passed is in neither part."""

    outputs: dict[str, WrongOutput]
    no_output: frozenset[str]  # checks on which it raised, was stopped, broke a rule or fell short
    changed: frozenset[str]
    keeps_state: bool = False  # it passes a check that it failed, if that one runs first

    @classmethod
    def of(cls, outcomes: dict[str, Outcome], keeps_state: bool = False) -> "Behaviour":
        outputs, no_output = {}, set()
        for name, outcome in outcomes.items():
            if (
                (failure := outcome.failure)
                and failure.status == "wrong"
                and not failure.breaks_rule
            ):
                tolerance = failure.mismatch.tolerance if failure.mismatch else Tolerance()
                outputs[name] = WrongOutput(
                    failure.step, failure.got, tolerance, failure.overflowed
                )
            elif outcome.share < 1:
                no_output.add(name)
        changed = frozenset().union(*(outcome.changed for outcome in outcomes.values()))
        return cls(outputs, frozenset(no_output), changed, keeps_state)

    @property
    def recognisable(self) -> bool:
        """Whether it returned or changed anything wrongly. Many slips raise the same exception."""
        return bool(self.outputs or self.changed)

    def explains(self, other: "Behaviour") -> bool:
        """Say whether `other` is this mistake.

        Where this one raises, another way of writing it may return nonsense, so any failure fits.
        """
        return (
            self.recognisable
            and self.keeps_state == other.keeps_state
            and self.changed <= other.changed
            and self.outputs.keys() | self.no_output == other.outputs.keys() | other.no_output
            and all(known.is_like(other.outputs.get(name)) for name, known in self.outputs.items())
        )

    def fingerprint(self) -> str:
        """Hash it such that code that is wrong in one way gets one hash, whatever its rounding."""
        outputs = [(name, item.step, _rounded(item.value)) for name, item in self.outputs.items()]
        summary = (outputs, sorted(self.no_output), sorted(self.changed))
        return hashlib.sha256(repr(summary).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class KnownMistake:
    id: str
    message: str
    behaviour: Behaviour


def matching(behaviour: Behaviour, known: Iterable[KnownMistake]) -> list[KnownMistake]:
    """List the mistakes that fit, but none that explains less than another.

    That goes by the changed arguments, and then by the wrong results.
    """
    fitting = [mistake for mistake in known if mistake.behaviour.explains(behaviour)]

    def is_less(one: Behaviour, other: Behaviour) -> bool:
        if one.changed != other.changed:
            return one.changed < other.changed
        return one.outputs.keys() < other.outputs.keys()

    return [m for m in fitting if not any(is_less(m.behaviour, o.behaviour) for o in fitting)]


def diagnose(behaviour: Behaviour, known: Iterable[KnownMistake]) -> KnownMistake | None:
    """A wrong diagnosis is worse than none, so two that fit give none."""
    found = matching(behaviour, known)
    return found[0] if len(found) == 1 and found[0].message else None


def rounded(value: Any) -> str:
    """Describe a result such that equal ones nearly always agree, whatever their rounding."""
    return repr(_rounded(value))


def _rounded(value: Any) -> Any:
    if isinstance(value, Handle):
        return value.type_name
    if isinstance(value, dict):
        return [(key, _rounded(item)) for key, item in value.items()]
    if is_several(value):
        return [_rounded(item) for item in value]
    numbers = numeric(value)
    if numbers is None:
        return repr(value)
    numbers = numbers.squeeze().astype(np.float64)
    finite = np.isfinite(numbers)
    largest = float(abs(numbers[finite]).max(initial=0.0))
    if largest < 1e-9:
        return numbers.shape, finite.tobytes()
    # The odd factor keeps round numbers away from the edges of the bins.
    bins = np.where(finite, np.rint(numbers / largest * 997.3), np.inf) + 0.0
    size = (
        int(largest) if largest == int(largest) and not numbers.ndim else f"{largest * 1.0137:.3e}"
    )
    return numbers.shape, size, bins.tobytes()
