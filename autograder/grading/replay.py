"""Runs a check for many students, and its body only for answers that have not been seen.

A check is a function of its seed and of the replies that it gets. So its runs form a tree: each
node is the next request, each edge a reply, each leaf an outcome. Every student's code answers
every call; where the replies are byte for byte those of an earlier run, so is the outcome.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest

from autograder.checks.compare import Mismatch, Tolerance, difference, numeric
from autograder.checks.plugin import Sides
from autograder.checks.proxy import Conversation, Garbled, Raised, read_reply
from autograder.checks.session import Check
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.grading.outcome import Error, Failure, Outcome
from autograder.sandbox.channel import GARBLED, WorkerLost
from autograder.worker import protocol

# Of replies remembered for one check, counting a fixed overhead for each.
MAX_REMEMBERED_BYTES = 250_000
_OVERHEAD_BYTES = 1_000

Send = Callable[[bytes], bytes]
Steps = list[tuple[bytes, bytes]]


@dataclass
class _Node:
    request: bytes
    replies: dict[bytes, "_Node | Outcome"] = field(default_factory=dict)


class _Interrupted(BaseException):
    """Carries an error through the check's body, past any `except Exception` in it."""


class ReplayedCheck:
    def __init__(self, check: Check, exercise: Exercise, reference: Send | None, seed: str):
        self.check = check
        self._exercise = exercise
        self._reference = reference
        self._seed = seed
        self._root: _Node | None = None
        self._remembered = 0
        self.baseline: Conversation | None = None  # the reference's own run

    @property
    def only_call(self) -> bytes | None:
        """Its request, if the reference's run of it makes just one."""
        steps = self.baseline.steps if self.baseline else []
        return steps[0][0] if len(steps) == 1 else None

    def run(self, send: Send) -> Outcome:
        steps: Steps = []
        node: _Node | Outcome | None = self._root
        try:
            while isinstance(node, _Node):
                reply = send(node.request)
                steps.append((node.request, reply))
                node = node.replies.get(reply)
        except WorkerLost as lost:
            assert isinstance(node, _Node)
            return lost_outcome(lost, node.request)
        if node is not None:
            return node
        conversation, error = self.run_body(send, steps)
        if isinstance(error, WorkerLost):
            return lost_outcome(error, conversation.last_call)
        outcome = Outcome(self._failure(conversation, error), frozenset(conversation.changed))
        if outcome.failure:
            outcome.failure.origins = conversation.origins
        self.remember(conversation.steps, outcome)
        return outcome

    def run_body(self, send: Send, known: Steps) -> tuple[Conversation, BaseException | None]:
        """The calls in `known` have been made already, and their replies are used again."""
        pending = known[::-1]
        interruptions: list[BaseException] = []

        def answer(request: bytes) -> bytes:
            try:
                if interruptions:
                    raise interruptions[0]
                if not pending:
                    return send(request)
                earlier, reply = pending.pop()
                if earlier != request:
                    raise self._fault("has other inputs on each run. Draw them all from `rng`")
                return reply
            except (WorkerLost, GraderFault, OSError) as error:
                interruptions.append(error)
                raise _Interrupted from None

        conversation = Conversation(self._exercise, answer)
        error = self.check.run(Sides(conversation, self._reference, self._seed))
        if interruptions and not isinstance(interruptions[0], WorkerLost):
            raise interruptions[0]
        return conversation, interruptions[0] if interruptions else error

    def remember(self, steps: Steps, outcome: Outcome) -> None:
        size = sum(len(reply) + _OVERHEAD_BYTES for _, reply in steps)
        if not steps or size > MAX_REMEMBERED_BYTES:
            return
        if self._root is None or self._remembered + size > MAX_REMEMBERED_BYTES:
            self._root, self._remembered = _Node(steps[0][0]), 0
        self._remembered += size
        node = self._root
        for (_, reply), (request, _) in itertools.pairwise(steps):
            following = node.replies.setdefault(reply, _Node(request))
            assert isinstance(following, _Node)
            node = following
        node.replies[steps[-1][1]] = outcome

    def _failure(self, run: Conversation, error: BaseException | None) -> Failure | None:
        request, step = run.last_call, len(run.steps)
        if error is None:
            return None
        error.__traceback__ = error.__context__ = None  # they would keep the check's frames alive
        if not run.steps:
            raise self._fault(f"raised {error!r} before it called anything")
        if isinstance(error, Garbled):
            return Failure("crashed", request, step, f"your code {GARBLED}")
        if isinstance(error, Raised):
            raised = Error(error.type_name, error.text, error.frames)
            return Failure("raised", request, step, error=raised)
        if isinstance(error, Mismatch):
            return Failure("wrong", request, step, got=error.got, mismatch=error)
        if isinstance(error, (AssertionError, pytest.fail.Exception, pytest.skip.Exception)):
            text = str(error).strip() if type(error) is AssertionError else ""
            # numpy's and torch's own assertions quote the expected values, over several lines.
            if not text or "\n" in text:
                text = f"the result fails the check “{self.check.title.rstrip('.')}”"
            return Failure("wrong", request, step, text, got=run.last_result)
        return self._unusable_result(run, error)

    def _unusable_result(self, run: Conversation, error: BaseException) -> Failure:
        """The check itself raised. That is the student's doing only if a result was malformed."""
        request, step = run.last_call, len(run.steps)
        unusable = Failure("wrong", request, step, "the result is not of a usable form")
        if self.baseline is None:
            return unusable
        for (_, reply), (_, right) in zip(run.steps, self.baseline.steps, strict=False):
            if right[:1] == protocol.VALUE == reply[:1]:
                got, expected = read_reply(reply)[0], read_reply(right)[0]
                # With so wide a tolerance, only type, shape and finiteness can differ.
                found = difference(got, expected, Tolerance(0, 1e300))
                if found and (found.kind != "value" or _is_float(found.expected)):
                    mismatch = Mismatch(found, got, None, Tolerance(), None)
                    return Failure("wrong", request, step, got=got, mismatch=mismatch)
        raise self._fault(f"raised {type(error).__name__} on a result of the right form")

    def _fault(self, what: str) -> GraderFault:
        return GraderFault(f"the check `{self.check.name}` of `{self._exercise.id}` {what}")


def _is_float(value: object) -> bool:
    numbers = numeric(value)
    return numbers is not None and numbers.dtype.kind == "f"


def lost_outcome(lost: WorkerLost, request: bytes) -> Outcome:
    return Outcome(Failure(lost.status, request, text=f"your code {lost.reason}", slept=lost.slept))
