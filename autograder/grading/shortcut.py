"""Fails a trial without running the check's body, which costs more than the trial itself."""

from typing import Any, NamedTuple, Self

import numpy as np

from autograder.checks.compare import Mismatch, Tolerance, difference, numeric
from autograder.checks.conversation import Garbled, Raised, Send, read_reply
from autograder.feedback.failure import Failure, Outcome
from autograder.worker import protocol

_SEEN_BYTES = 10_000


class Shortcut(NamedTuple):
    """Some calls of a check, and the comparison that it made with the last one's whole result."""

    requests: list[bytes]
    mismatch: Mismatch
    seen: dict[tuple[bytes, ...], Outcome | None]  # by replies, since many edits give the same

    @classmethod
    def learnt_from(cls, outcome: Outcome) -> Self | None:
        failure = outcome.failure
        if not (failure and failure.mismatch and failure.mismatch.expected is not None):
            return None
        result = read_reply(outcome.steps[-1][1])[0] if failure.status == "wrong" else None
        # An empty result also equals whatever a check may have made of it.
        if _is_empty(result) or difference(
            result, failure.mismatch.got, Tolerance(0, 0), any_non_finite=True
        ):
            return None
        return cls([request for request, _ in outcome.steps], failure.mismatch, {})

    def failed(self, send: Send) -> Outcome | None:
        """Make the calls, and give the outcome if they fail. Otherwise only the check can say."""
        steps = []
        for request in self.requests:
            steps.append((request, send(request)))
            if steps[-1][1][:1] != protocol.VALUE and request is not self.requests[-1]:
                return None  # the check may expect that
        if (replies := tuple(reply for _, reply in steps)) in self.seen:
            return self.seen[replies]
        failure = self._failure(*steps[-1])
        outcome = Outcome("", failure, steps=steps) if failure else None
        if sum(map(len, replies)) < _SEEN_BYTES:
            self.seen[replies] = outcome
        return outcome

    def _failure(self, request: bytes, reply: bytes) -> Failure | None:
        known, step = self.mismatch, len(self.requests)
        try:
            got, _, more = read_reply(reply)
        except Raised as raised:
            return Failure("raised", raised.cause, request, step, error=raised.error)
        except (AssertionError, Garbled):
            return None
        if (found := difference(got, known.expected, known.tolerance)) is None:
            return None
        if _is_rearranged(found.got, found.expected, known.tolerance):
            return None  # the check may take either order or sign, and choose by the result
        mismatch = Mismatch(found, got, known.expected, known.tolerance, known.label)
        overflowed = more.get("overflowed")
        return Failure(
            "wrong", found.kind, request, step, got=got, mismatch=mismatch, overflowed=overflowed
        )


def _is_rearranged(got: Any, expected: Any, tolerance: Tolerance) -> bool:
    """Say whether a result has the expected numbers, but for their order and their signs."""
    own, right = numeric(got), numeric(expected)
    if own is None or right is None or own.size != right.size or own.size < 2:
        return False
    sizes = (np.sort(abs(array.astype(float)), axis=None) for array in (own, right))
    return difference(next(sizes), next(sizes), tolerance) is None


def _is_empty(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return value is None or getattr(value, "size", 1) == 0
