"""Answers a student's calls of another function, one that they got wrong.

So a slip in `first` does not cost `second`, which is right but calls `first`. The reference runs
in a confined worker of its own, since the student chooses its inputs.
"""

from autograder.course.model import Exercise
from autograder.grading.runner import Lend, Runner
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import WorkerLost
from autograder.worker import protocol, wire
from autograder.worker.program import Program

_MAX_REMEMBERED_BYTES = 2_000_000
_NO_HANDLES: dict[str, wire.Reviver] = {"h": wire.reject}


class Lender:
    def __init__(self, exercise: Exercise, reference: Program, runner: Runner) -> None:
        self._exercise = exercise
        self._reference = reference
        self._runner = runner
        self._replies: dict[bytes, tuple[str, bytes]] = {}
        self._remembered = 0

    def for_one_function(self) -> Lend:
        """The reference's work for one function has one budget, so it cannot stall the run."""
        budget = Budget(self._exercise.limits.cpu_seconds / 2)

        def lend(names: tuple[str, ...], call: bytes) -> bytes:
            name, reply = self._replies.get(call) or self._ask(names, call, budget)
            return reply if name in names else protocol.REFUSED

        return lend

    def _ask(self, names: tuple[str, ...], call: bytes, budget: Budget) -> tuple[str, bytes]:
        try:
            match wire.decode(call, _NO_HANDLES):
                case (str(name), _, _, False, _, _, _) if name in names and not budget.spent:
                    self._runner.prepare(self._exercise, self._reference)
                    reply = self._runner.send(protocol.FIRST_CALL + call, budget)
                    wire.decode(reply[1:], _NO_HANDLES)
                case _:
                    return "", protocol.REFUSED
        except (wire.Malformed, WorkerLost):
            return "", protocol.REFUSED
        # An exception's text could quote the reference.
        answer = name, reply if reply[:1] == protocol.VALUE else protocol.REFUSED
        self._remembered += len(call) + len(reply)
        if self._remembered > _MAX_REMEMBERED_BYTES:
            self._replies, self._remembered = {}, len(call) + len(reply)
        self._replies[call] = answer
        return answer
