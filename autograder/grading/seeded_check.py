"""Runs one check, on one seed, against any code, and says what that came to."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pytest

from autograder.checks.compare import (
    Mismatch,
    Path,
    Tolerance,
    difference,
    numeric,
    one_for_several,
)
from autograder.checks.conversation import (
    Conversation,
    Garbled,
    Raised,
    Send,
    changes_in,
    read_reply,
)
from autograder.checks.plugin import Sides
from autograder.checks.session import Check
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.course.source import owner
from autograder.feedback.failure import Failure, Outcome, lookup_text, named_arguments, spec_of
from autograder.grading.verdicts import Steps, Verdicts, is_repeatable
from autograder.sandbox.channel import GARBLED, WorkerLost
from autograder.worker import protocol


class _Interrupted(BaseException):
    """Carries an error through the check's body, past any `except Exception` in it."""


class SeededCheck:
    def __init__(self, check: Check, exercise: Exercise, reference: Send | None, seed: str):
        self.check = check
        self._exercise = exercise
        self._reference = reference
        self._seed = seed
        self._verdicts = Verdicts()
        self.baseline: Steps = []  # the reference's own run
        self.seconds = 0.0  # the CPU time of that run, where a part has a limit relative to it
        self.part = ""  # the one that it marks
        self.companions: list[str] = []  # the other parts that it uses

    def learn_part(self, run: Conversation, error: BaseException | None) -> None:
        """Find from a run which part the check marks. Making an object for a method is no use."""
        used = [part for part in run.parts if not part.endswith(".__init__")] or run.parts
        named = self.check.marks
        if named and named not in run.parts:
            failed = f", and raises {described(error)}" if error else ""
            raise self._fault(f"says that it marks `{named}`, but does not call that{failed}")
        if not used:
            raise self._fault(
                "calls no function of the student's" + (f": {described(error)}" if error else "")
            )
        if used[1:] and not named:
            raise self._fault(
                f"calls both `{used[0]}` and `{used[1]}` of the student's. Say which it marks, "
                f'with @pytest.mark.marks("{used[-1]}"), or take its inputs from `reference`'
            )
        self.part = named or used[0]
        classes = {*run.classes.values()} - {owner(self.part)}
        self.companions = [
            name
            for name in self._exercise.spec.checked
            if name != self.part and (name in run.parts or owner(name) in classes)
        ]

    def run(self, send: Send, remember: bool = True) -> Outcome:
        made: Steps = []
        try:
            if outcome := self._verdicts.follow(send, made):
                return outcome
        except WorkerLost as lost:
            return self.lost(lost, made[-1][0])
        run, error = self.run_body(send, made)
        if isinstance(error, WorkerLost):
            return self.lost(error, run.last_call)
        pairs = zip(made or self.baseline[:1], run.steps, strict=False)
        if any(expected != request for (expected, _), (request, _) in pairs):
            raise self._fault("has other inputs on each run. Draw them all from `rng`")
        failure = self._failure(run, error) if error else None
        if run.broken and not (failure and failure.ended_worker):
            failure = self._rule_failure(run.broken)
        outcome = self.outcome(failure)._replace(
            changed=frozenset(run.changed),
            steps=run.steps,
            score=run.score,
            called=frozenset(run.called),
        )
        # Any other error of the check's is explained from all of the replies, and not the last.
        is_expected = error is None or isinstance(error, AssertionError) or error is run.raised
        if remember and is_expected and self.check.is_plain and is_repeatable(self.check.path):
            self._verdicts.remember(outcome, run.comparisons)
        return outcome

    def run_body(
        self, send: Send, made: Sequence[tuple[bytes, bytes]] = (), exact: bool = False
    ) -> tuple[Conversation, BaseException | None]:
        """Give the calls that the check made, and what it raised. A fault of ours is raised.

        The calls in `made` have been made already, and their replies are used again.
        """
        replies = [reply for _, reply in reversed(made)]
        interruptions: list[BaseException] = []

        def answer(request: bytes) -> bytes:
            try:
                if interruptions:
                    raise interruptions[0]
                return replies.pop() if replies else send(request)
            except (WorkerLost, GraderFault, OSError) as error:
                interruptions.append(error)
                raise _Interrupted from None

        run = Conversation(self._exercise, answer, self.part, bool(self.check.marks), exact)
        error = self.check.run(Sides(run, self._reference, self._seed))
        if interruptions and not isinstance(interruptions[0], WorkerLost):
            raise interruptions[0]
        return run, interruptions[0] if interruptions else error

    def lost(self, lost: WorkerLost, request: bytes = b"") -> Outcome:
        text = f"your code {lost.reason}"
        failure = Failure(lost.status, lost.status, request, text=text, slept=lost.slept)
        return self.outcome(failure)

    def outcome(self, failure: Failure | None) -> Outcome:
        return Outcome(
            self.check.title, failure, weight=self.check.weight, situation=self.check.situation
        )

    def _rule_failure(self, broken: protocol.Broken) -> Failure:
        """Keep the name only if it is one of the rules', since it is the worker's word."""
        spec = self._exercise.spec
        listed = (*spec.forbid, *spec.checked[self.part].forbid, *protocol.HIDDEN_LOOPS)
        broken = broken._replace(name=broken.name if broken.name in listed else "")
        return Failure(
            "wrong", "loop" if broken.rule == "loop" else "forbidden", b"", broken=broken
        )

    def _failure(self, run: Conversation, error: BaseException) -> Failure:
        error.__traceback__ = error.__context__ = None  # they would keep the check's frames alive
        if isinstance(error, GraderFault) and not self.baseline:
            raise error
        if not run.steps:
            raise self._fault(f"raised {error!r} before it called anything")
        failure = Failure("wrong", "assertion", run.last_call, len(run.steps), origins=run.origins)
        failure.overflowed = run.overflowed
        failure.reused = frozenset(number for number, count in run.uses.items() if count > 1)
        if isinstance(error, Garbled):
            failure.status = failure.cause = "crashed"
            failure.text = f"your code {GARBLED}"
        elif isinstance(error, Raised) and error is run.raised:  # and not the reference's
            failure.status, failure.cause, failure.error = "raised", error.cause, error.error
            if error.cause == "lookup":
                failure.text = lookup_text(self._exercise, run.steps[-1][0])
        elif isinstance(error, Mismatch):
            failure.got, failure.mismatch = error.got, self._as_returned(run, error)
            if run.steps[-1][0] == run.last_call:  # and no tool has given a result since
                failure.piece = _piece(run.last_result, failure.mismatch.got)
        elif isinstance(error, (AssertionError, pytest.fail.Exception, pytest.skip.Exception)):
            failure.got, failure.text = run.last_result, self._message(error)
            failure.assertion = "" if self.baseline else _explanation(error)
        elif self.baseline:
            failure.mismatch = self._malformed_result(run, error)
            failure.got = failure.mismatch.got
        else:
            failure.cause, failure.text = "type", "the result is not of a usable form"
        if failure.mismatch:
            failure.cause = failure.mismatch.found.kind
        return failure

    def _message(self, error: BaseException) -> str:
        """Give an assertion's message of one line. numpy's and torch's quote expected values."""
        text = str(error).strip() if type(error) is AssertionError else ""
        if not self.baseline:  # pytest has added its explanation to a public check's
            text = re.split(r"(?m)^assert ", text)[0].strip()
        if not text or "\n" in text:
            return f"the result fails the check “{self.check.title.rstrip('.')}”"
        return text

    def _as_returned(self, run: Conversation, mismatch: Mismatch) -> Mismatch:
        """Blame the whole result where a check took one array apart as several results."""
        spec = spec_of(self._exercise, named_arguments(self._exercise, run.last_call)[0])
        count, got = len(spec.returns) if spec else 0, run.last_result
        is_piece = mismatch.got is not got and mismatch.found.kind != "value"
        if count > 1 and isinstance(got, np.ndarray) and is_piece:
            return Mismatch(one_for_several(got, (None,) * count), got, None, Tolerance(), None)
        joined = tuple if isinstance(got, np.ndarray) else (tuple, list)  # `tolist` joins nothing
        if isinstance(mismatch.got, joined) and not isinstance(got, tuple | list | dict):
            mismatch.label = mismatch.label or "what the check has collected"
        return mismatch

    def _malformed_result(self, run: Conversation, error: BaseException) -> Mismatch:
        """Find why the check itself raised. It is the student's doing only if a form was wrong."""
        for (request, reply), (_, right) in zip(run.steps, self.baseline, strict=False):
            if right[:1] == protocol.VALUE == reply[:1]:
                for label, got, expected in self._left_by(request, reply, right):
                    # With so wide a tolerance, only type, shape and finiteness can differ.
                    found = difference(got, expected, Tolerance(0, 1e300))
                    if found and (found.kind != "value" or _is_float(found.expected)):
                        return Mismatch(found, got, None, Tolerance(), label)
        what = (
            "made the reference raise"
            if isinstance(error, Raised)
            else f"raised {type(error).__name__}"
        )
        raise self._fault(f"{what} on a result of the right form")

    def _left_by(self, request: bytes, *replies: bytes) -> Iterator[tuple[Any, ...]]:
        """Yield a label and each reply's value: the result, and then each changed argument."""
        results, _, rests = zip(*map(read_reply, replies), strict=True)
        yield None, *results
        _, arguments, call = named_arguments(self._exercise, request)
        changes = [changes_in(rest) for rest in rests if protocol.CHANGES in call.wants]
        afters = [{key: change.after for key, change in each.items()} for each in changes]
        for key, (name, before) in zip(call.arguments, arguments.items(), strict=False):
            if any(key in after for after in afters):
                yield f"`{name}` after the call", *(after.get(key, before) for after in afters)

    def _fault(self, what: str) -> GraderFault:
        return GraderFault(f"the check `{self.check.name}` of `{self._exercise.id}` {what}")


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {getattr(error, 'msg', None) or error}"[:400]


def _explanation(error: BaseException) -> str:
    """Give what pytest or numpy says of a failed assertion, but for how it found the function."""
    text = str(error).strip() if "\n" in str(error) or str(error).startswith("assert ") else ""
    text = text[max(text.find("\nassert "), 0) :].strip()
    return "\n".join(line for line in text.split("\n") if " = <module>." not in line)


def _is_float(value: object) -> bool:
    numbers = numeric(value)
    return numbers is not None and numbers.dtype.kind == "f"


def _piece(result: Any, compared: Any) -> Path:
    """Find which of several results a comparison was given, if that is certain."""
    is_telling = isinstance(result, tuple) and isinstance(compared, np.ndarray | list | float)
    places = [at for at, piece in enumerate(result if is_telling else ()) if _is(piece, compared)]
    return (*places,) if len(places) == 1 else ()


def _is(piece: Any, compared: Any) -> bool:
    """Say whether two values are one. A comparison makes lists anew, and nothing else."""
    if type(compared) is type(piece) is list:
        return len(compared) == len(piece) and all(map(_is, piece, compared))
    return compared is piece
