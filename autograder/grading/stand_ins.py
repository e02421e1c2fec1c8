"""Answers a student's calls of a function that they got wrong, from the reference.

So a slip in `first` does not cost `second`, which is right but calls `first`. The reference runs
in a confined worker of its own, since the student chooses its inputs.
"""

from collections.abc import Iterable, Iterator

from autograder.course.model import Exercise
from autograder.course.source import owner, takes_self
from autograder.grading.runner import Runner
from autograder.sandbox.budget import Budget, unlimited
from autograder.sandbox.channel import WorkerLost
from autograder.worker import protocol, wire
from autograder.worker.program import Program

MAX_CALLS = 10_000  # in one check
_KEPT_BYTES = 2_000
_NO_HANDLES: dict[str, wire.Reviver] = {"h": wire.reject}
_WANTS = ((), (protocol.OBJECTS,), (protocol.OBJECTS, protocol.CHANGES))


class StandIns:
    """The stand-ins for one attempt. They share one budget, so that they cannot stall the run.

    Those in `names` are answered. Of the `watched` ones, it is only noted whether they are called.
    """

    def __init__(
        self,
        exercise: Exercise,
        names: Iterable[str],
        watched: Iterable[str],
        reference: tuple[Program, Runner] | None,
    ) -> None:
        self.parameters: dict[str, tuple[str, ...] | None] = dict.fromkeys(
            _callables(exercise, watched)
        )
        for name in _callables(exercise, names):
            own = ("self",) * takes_self(exercise.definitions, name)
            self.parameters[name] = own + exercise.signatures.get(name, ())
        self.answered: set[str] = set()
        self.refused: set[str] = set()  # for a call of these, the student's own code had to run
        self.kept: dict[bytes, bytes] | None = None  # if set, a repeated call gets the same reply
        self._exercise = exercise
        self._reference = reference
        self._budget = Budget(exercise.limits.cpu_seconds)
        self._calls = 0

    def begin_check(self) -> None:
        self._calls = 0

    def answer(self, call: bytes) -> bytes:
        """Answer a Call. A name alone says that a call of that function could not be sent."""
        self._calls += 1
        if self._calls > MAX_CALLS:
            reason = "called another function without end. Look for a loop that never ends"
            raise WorkerLost("timeout", reason)
        try:
            request = wire.decode(call, _NO_HANDLES)
        except wire.Malformed:
            return protocol.REFUSED
        match request:
            case str(name) if name in self.parameters:
                self.refused |= self._parts(name)
            case (str(name), _, _, False, _, _, _, wants, "") if wants in _WANTS:
                if self.parameters.get(name) is not None and (reply := self._ask(call)):
                    self.answered |= self._parts(name)
                    return reply
        return protocol.REFUSED

    def _parts(self, name: str) -> set[str]:
        return {name, owner(name)} & self._exercise.spec.functions.keys()

    def _ask(self, call: bytes) -> bytes | None:
        """Give the reference's result. Its exceptions are kept back, since they could quote it."""
        if self._budget.spent or self._reference is None:
            return None
        if self.kept and call in self.kept:
            return self.kept[call]
        program, runner = self._reference
        try:
            runner.load(self._exercise, program, unlimited())
            reply = runner.send(protocol.FIRST_CALL + call, self._budget)
            wire.decode(reply[1:], _NO_HANDLES)
        except (wire.Malformed, WorkerLost):
            return None
        if reply[:1] != protocol.VALUE:
            return None
        if self.kept is not None and len(self.kept) < MAX_CALLS and len(call + reply) < _KEPT_BYTES:
            self.kept[call] = reply
        return reply


def _callables(exercise: Exercise, parts: Iterable[str]) -> Iterator[str]:
    """Name what is replaced for these parts. In a class with no other part, all methods are."""
    parts = set(parts)
    for top in sorted({*map(owner, parts)}):
        own = {name for name in exercise.spec.functions if owner(name) == top}
        if top in exercise.classes and own <= parts:
            yield from (name for name in exercise.signatures if name.startswith(f"{top}."))
        else:
            yield from sorted(own & parts)
