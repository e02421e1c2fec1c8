"""What one reading of one function came to, over all its checks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from autograder.checks.compare import is_several, numeric
from autograder.course.model import Exercise
from autograder.feedback.diagnose import Behaviour, KnownMistake, diagnose
from autograder.feedback.failure import Failure, Outcome
from autograder.submission.work import Reading
from autograder.worker import protocol, wire
from autograder.worker.program import Program


@dataclass
class Attempt:
    exercise: Exercise
    function: str
    reading: Reading
    outcomes: dict[str, Outcome]  # by check
    known_mistakes: Callable[[], list[KnownMistake]]
    helped_by: tuple[str, ...] = ()  # the student's wrong functions that the reference answered for
    suspects: tuple[str, ...] = ()  # the other wrong ones that ran, which may be the real cause
    stand_ins: Callable[[], Any] = lambda: None  # makes those that it was run with
    replaced: tuple[str, ...] = ()  # all that the reference answered for, right ones too
    helped_calls: int = 0  # how many calls the reference answered
    has_large_calls: bool = False  # whether one of those was too large to be made in every trial
    pass_alone: int = 0  # how many of the checks that it failed it passes if they run first
    partners: tuple[str, ...] = ()  # the right methods of its class that its checks also run
    passes_beside: tuple[str, ...] = ()  # right parts, with stand-ins for which it would pass
    misshapen: tuple[str, ...] = ()  # its right helpers whose shapes are not the reference's
    unhelped: "Attempt | None" = None  # the same reading without stand-ins, if that was run
    with_repaired_helpers: Program | None = None  # what ran, if that is not the reading's program

    @cached_property
    def failures(self) -> list[Failure]:
        return [outcome.failure for outcome in self.outcomes.values() if outcome.failure]

    @cached_property
    def behaviour(self) -> Behaviour:
        return Behaviour.of(self.outcomes, bool(self.pass_alone))

    @property
    def changed(self) -> list[str]:
        return sorted(self.behaviour.changed)

    @property
    def is_sound(self) -> bool:
        """Whether it fails no check. One with a sliding score may still give less than all."""
        return not (self.failures or self.behaviour.changed)

    @property
    def passed(self) -> bool:
        return self.is_sound and all(outcome.share == 1 for outcome in self.outcomes.values())

    @property
    def timed_out(self) -> bool:
        return any(failure.status == "timeout" for failure in self.failures)

    @property
    def is_doubtful(self) -> bool:
        """Whether its failures may be due to another function, or to what an earlier call left."""
        return bool(self.suspects or self.pass_alone)

    @property
    def main_failure(self) -> Failure | None:
        return min(
            self.failures, key=lambda f: (not f.breaks_rule, not f.ended_worker), default=None
        )

    @property
    def share(self) -> float:
        """The checks count by their weights. Changing an argument counts as one more, failed."""
        if self.passed:
            return 1
        outcomes = self.outcomes.values()
        total = sum(item.weight for item in outcomes) * (1 + bool(self.changed) / len(outcomes))
        return sum(item.weight * item.share for item in outcomes) / total

    @property
    def score(self) -> float:
        points = self.exercise.points[self.function]
        return points if self.passed else math.floor(points * self.share * 100 + 1e-9) / 100

    @cached_property
    def situations(self) -> list[str]:
        """The few situations in which it fails, if it passes every ordinary check."""
        failed = [item.situation for item in self.outcomes.values() if item.share < 1]
        has_ordinary = any(not item.situation for item in self.outcomes.values())
        is_own = not (self.changed or self.is_doubtful or any(f.breaks_rule for f in self.failures))
        found = list(dict.fromkeys(failed))
        return found if has_ordinary and is_own and all(found) and len(found) <= 3 else []

    @property
    def is_comparable(self) -> bool:
        """Whether its wrong results are its own doing, and say enough to match them with others."""
        return self.behaviour.recognisable and not (
            self.timed_out or self.suspects or any(f.breaks_rule for f in self.failures)
        )

    @cached_property
    def diagnosis(self) -> KnownMistake | None:
        is_own = self.is_comparable and not self.passes_beside
        return diagnose(self.behaviour, self.known_mistakes()) if is_own else None

    @property
    def merit(self) -> tuple[float, bool, bool, tuple[bool, int], float]:
        """What the best attempt is chosen by: its score, and then how much its failure tells."""
        returned = all(failure.status == "wrong" for failure in self.failures)
        # If a name is missing in every reading, the longest shows why.
        lacks_name = any(f.error and f.error.type_name == "NameError" for f in self.failures)
        length = len(self.reading.program.statements) if lacks_name else math.inf
        rank = not self.reading.is_whole, self.reading.rank
        return self.share, returned, self.diagnosis is not None, rank, length

    @cached_property
    def is_real(self) -> bool:
        """Whether it earns points or is a known mistake, and is more than a stub."""
        return bool(self.share or self.diagnosis) and not self.is_stub

    @cached_property
    def is_stub(self) -> bool:
        """Whether it returns, but each result is only ever an argument, or one constant."""
        if all(failure.error for failure in self.failures) and not self.share:
            return False
        seen: dict[int, list[float]] = {}  # the entries of each of the results
        for outcome in self.outcomes.values():
            for arguments, results in self._own_calls(outcome):
                given = list(_arrays(arguments))
                for at, result in enumerate(_arrays(results)):
                    if result is None:
                        return False
                    if not result.size or any(np.array_equal(result, item) for item in given):
                        continue
                    entries = seen.setdefault(at, [])
                    entries.extend(result.flat[:2])
                    if (result != entries[0]).any():
                        return False
        # One number alone shows no constant.
        return all(entries[1:] or entries[0] in (0, 1) for entries in seen.values())

    def _own_calls(self, outcome: Outcome) -> list[tuple[tuple[Any, ...], Any]]:
        """List the arguments and the result of each call of this part in one check.

        Where it gave no value, as a step in place does, what the check found wrong is its result.
        """
        top, _, method = self.function.partition(".")
        found: list[tuple[tuple[Any, ...], Any]] = []
        for request, reply in outcome.steps:
            call = protocol.Call(*wire.decode(request, start=1))
            on_object = isinstance(call.target, wire.Handle) and call.target.type_name == top
            is_own = (
                on_object and call.target.path in ((), (method,)) if method else call.target == top
            )
            if method == "__init__" and call.target == top:
                return [((), wire.Handle(0, top))]
            if (
                is_own
                and reply[:1] == protocol.VALUE
                and not (outcome.failure and outcome.failure.ended_worker)
            ):
                result = None if call.wrt else wire.decode(reply[1:])[0]
                found.append((tuple(call.arguments.values()), result))
        if found and outcome.failure and all(result is None for _, result in found):
            return [
                (tuple(item for arguments, _ in found for item in arguments), outcome.failure.got)
            ]
        return found


def _arrays(value: Any) -> Iterator[Any]:
    """Yield each of several results as an array, or as None if it holds no numbers."""
    if is_several(value):
        for item in value:
            yield from _arrays(item)
    elif value is not None:
        yield numeric(value)
