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


@dataclass
class Attempt:
    exercise: Exercise
    function: str
    reading: Reading
    outcomes: dict[str, Outcome]  # by check
    known_mistakes: Callable[[], list[KnownMistake]]
    helped_by: tuple[str, ...] = ()  # the student's wrong functions that the reference answered for
    suspects: tuple[
        str, ...
    ] = ()  # the other wrong ones that it called, which may be the real cause

    @cached_property
    def failures(self) -> list[Failure]:
        return [outcome.failure for outcome in self.outcomes.values() if outcome.failure]

    @cached_property
    def behaviour(self) -> Behaviour:
        return Behaviour.of(self.outcomes)

    @property
    def changed(self) -> list[str]:
        return sorted(self.behaviour.changed)

    @property
    def passed(self) -> bool:
        return not (self.failures or self.behaviour.changed)

    @property
    def timed_out(self) -> bool:
        return any(failure.status == "timeout" for failure in self.failures)

    @property
    def main_failure(self) -> Failure | None:
        fatal = (failure for failure in self.failures if failure.ended_worker)
        return next(fatal, None) or next(iter(self.failures), None)

    @property
    def score(self) -> float:
        """The checks share the points equally. Changing an argument counts as one more, failed."""
        points = self.exercise.points[self.function]
        if self.passed:
            return points
        passed = len(self.outcomes) - len(self.failures)
        share = passed / (len(self.outcomes) + bool(self.changed))
        return math.floor(points * share * 100 + 1e-9) / 100

    @property
    def is_comparable(self) -> bool:
        """Whether its wrong results are its own doing, and say enough to match them with others."""
        return self.behaviour.recognisable and not (self.timed_out or self.suspects)

    @cached_property
    def diagnosis(self) -> KnownMistake | None:
        return diagnose(self.behaviour, self.known_mistakes()) if self.is_comparable else None

    @property
    def merit(self) -> tuple[float, bool, bool, bool, int]:
        """What the best attempt is chosen by: its score, and then how much its failure tells."""
        returned = all(failure.status == "wrong" for failure in self.failures)
        # If a name is missing in every reading, the longest shows why.
        lacks_name = any(f.error and f.error.type_name == "NameError" for f in self.failures)
        length = len(self.reading.program.statements) * lacks_name
        return self.score, returned, self.diagnosis is not None, self.reading.complete, length

    @cached_property
    def is_real(self) -> bool:
        """Whether it earns points or is a known mistake, and is more than a stub."""
        return bool(self.score or self.diagnosis) and not self._is_stub()

    def _is_stub(self) -> bool:
        """Say whether each result is only ever an argument, or filled with one constant."""
        constants: dict[int, float] = {}
        for outcome in self.outcomes.values():
            for request, reply in outcome.steps:
                call = protocol.Call(*wire.decode(request[1:]))
                if call.target != self.function or call.wrt or reply[:1] != protocol.VALUE:
                    continue
                if outcome.failure and outcome.failure.ended_worker:
                    continue  # its reply may be malformed
                given = list(_arrays((*call.args, *(call.kwargs or {}).values())))
                for at, result in enumerate(_arrays(wire.decode(reply[1:])[0])):
                    if result is None:
                        return False
                    if not result.size or any(np.array_equal(result, item) for item in given):
                        continue
                    if (result != constants.setdefault(at, result.flat[0])).any():
                        return False
        return True


def _arrays(value: Any) -> Iterator[Any]:
    """Yield each of several results as an array, or as None if it holds no numbers."""
    if is_several(value):
        for item in value:
            yield from _arrays(item)
    elif value is not None:
        yield numeric(value)
