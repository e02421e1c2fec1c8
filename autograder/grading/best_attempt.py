"""Gives a function its best mark: over its readings, and with and without stand-ins."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from autograder.course.errors import GraderFault
from autograder.feedback.attempt import Attempt
from autograder.grading.runner import Runner
from autograder.grading.scheme import HiddenScheme, PublicScheme
from autograder.grading.stand_ins import StandIns
from autograder.sandbox.budget import Budget
from autograder.submission.work import Reading

# All readings after the first share this many of the exercise's time limits.
_LATER_READINGS = 2
_ROOM_FOR_FILES = 64_000_000


class Attempts:
    """Marks the functions of one exercise for one student, each after those that it calls.

    `limit` is the time that is left for the whole submission.
    """

    def __init__(self, scheme: PublicScheme, runner: Runner, limit: Budget) -> None:
        self.best: dict[str, Attempt] = {}
        self._scheme = scheme
        self._runner = runner
        self._limit = limit
        self._unusable: set[str] = set()

    def mark_all(self, readings: Mapping[str, tuple[Reading, ...]]) -> None:
        functions = self._scheme.exercise.spec.functions
        self._unusable = functions.keys() - readings.keys()
        # A function uses all that its helpers use, so this puts each after those that it calls.
        written = [name for name in functions if name in readings]
        for name in sorted(written, key=lambda name: max(len(r.uses) for r in readings[name])):
            if name not in self._scheme.suite.checks:
                raise GraderFault(f"no check of `{self._scheme.exercise.id}` calls `{name}`")
            self.best[name] = self._best(name, readings[name])

    def _best(self, function: str, readings: tuple[Reading, ...]) -> Attempt:
        later = self._limit.share(_LATER_READINGS * self._scheme.exercise.limits.cpu_seconds)
        tried: list[Attempt] = []
        for reading in readings:
            if tried and later.left <= 0:
                break
            for attempt in self._attempts(function, reading, later if tried else self._limit):
                if attempt.passed:
                    return attempt
                tried.append(attempt)
        return max(tried, key=lambda attempt: attempt.merit)

    def _attempts(self, function: str, reading: Reading, limit: Budget) -> Iterator[Attempt]:
        """Try a reading with stand-ins for its wrong helpers, and then without.

        The first run also shows which of those helpers it really calls.
        """
        wrong = [name for name in reading.uses if self._is_wrong(name)]
        names = self._may_stand_in(function, reading, wrong)
        called: tuple[str, ...] = ()
        if wrong:
            first = self._run(function, reading, limit, wrong, names)
            hangs = any(name in self.best and self.best[name].timed_out for name in wrong)
            is_final = first.passed or first.timed_out or (hangs and names)
            if first.helped_by or is_final:
                yield first
            if is_final:
                return
            called = tuple(name for name in wrong if name in (*first.helped_by, *first.suspects))
        # A caller may make up for its helper's slip, or rely on the form of that helper's result.
        yield replace(self._run(function, reading, limit, [], []), suspects=called)

    def _is_wrong(self, name: str) -> bool:
        return name in self._unusable or (name in self.best and not self.best[name].passed)

    def _may_stand_in(self, function: str, reading: Reading, wrong: list[str]) -> list[str]:
        """Choose the functions that `function` honestly depends on.

        Those are the ones that its own reference calls, and the ones that the student made a real
        attempt at. Otherwise, wrapping a stub would earn the reference's marks.
        """
        if not isinstance(self._scheme, HiddenScheme):
            return []
        names = [
            name
            for name in wrong
            if name in self._scheme.reference_uses[function]
            or (name in self.best and self.best[name].is_real)
        ]
        # A right function that needed help itself passes that help on, but only through its calls.
        marked = (self.best[name] for name in reading.uses if name in self.best)
        return names + [m.function for m in marked if m.passed and set(m.helped_by) - set(names)]

    def _run(
        self, function: str, reading: Reading, limit: Budget, wrong: list[str], names: list[str]
    ) -> Attempt:
        scheme, runner, inherited = self._scheme, self._runner, self._runner.used
        stand_ins = StandIns(scheme.exercise, names, wrong, scheme.answering) if wrong else None
        outcomes = dict(scheme.suite.run(function, runner, reading.program, limit, stand_ins))
        answered, refused = (stand_ins.answered, stand_ins.refused) if stand_ins else ((), ())
        helped_by = {
            root
            for name in answered
            for root in ([name] if name in wrong else self.best[name].helped_by)
        }
        suspects = [name for name in wrong if name in refused]
        attempt = Attempt(
            scheme.exercise,
            function,
            reading,
            outcomes,
            partial(scheme.known, function),
            tuple(sorted(helped_by)),
            tuple(suspects),
        )
        _rule_out_a_full_disk(attempt)
        if (
            inherited
            and limit.left > 0
            and not (attempt.passed or attempt.timed_out or attempt.diagnosis)
        ):
            runner.close()  # another function may have left this worker in a bad state
            return self._run(function, reading, limit, wrong, names)
        return attempt


def _rule_out_a_full_disk(attempt: Attempt) -> None:
    """Withhold the mark if a file error may be ours: code may use temporary files."""
    if any(failure.cause == "file" for failure in attempt.failures):
        folder = tempfile.gettempdir()
        if shutil.disk_usage(folder).free < _ROOM_FOR_FILES:
            raise GraderFault(f"the disk that holds {folder} is full. Make room, and grade again")
