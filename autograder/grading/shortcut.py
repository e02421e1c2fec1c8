"""Fails a trial without running the check's body, which costs more than the trial itself."""

from typing import NamedTuple, Self

from autograder.checks.compare import Mismatch, Tolerance, difference
from autograder.checks.conversation import Garbled, Raised, Send, read_reply
from autograder.feedback.failure import Failure, Outcome


class Shortcut(NamedTuple):
    """Some calls of a check, and the comparison that it made with the last one's whole result."""

    requests: list[bytes]
    mismatch: Mismatch

    @classmethod
    def learnt_from(cls, outcome: Outcome) -> Self | None:
        failure = outcome.failure
        if not (failure and failure.mismatch and failure.mismatch.expected is not None):
            return None
        result = read_reply(outcome.steps[-1][1])[0] if failure.status == "wrong" else None
        if result is None or difference(
            result, failure.mismatch.got, Tolerance(0, 0), any_non_finite=True
        ):
            return None
        return cls([request for request, _ in outcome.steps], failure.mismatch)

    def failed(self, send: Send) -> Outcome | None:
        """Make the calls, and give the outcome if they fail. Otherwise only the check can say."""
        steps, known = [], self.mismatch
        for request in self.requests:
            steps.append((request, send(request)))
            try:
                got, _, more = read_reply(steps[-1][1])
            except Raised as raised:
                if request is not self.requests[-1]:  # the check may expect that
                    return None
                failure = Failure("raised", raised.cause, request, len(steps), error=raised.error)
                return Outcome("", failure, steps=steps)
            except (AssertionError, Garbled):
                return None
        if (found := difference(got, known.expected, known.tolerance)) is None:
            return None
        failure = Failure(
            "wrong", found.kind, request, len(steps), got=got, overflowed=more.get("overflowed")
        )
        failure.mismatch = Mismatch(found, got, known.expected, known.tolerance, known.label)
        return Outcome("", failure, steps=steps)
