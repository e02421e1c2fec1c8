"""Answers a student's calls of a function that they got wrong, from the reference.

So a slip in `first` does not cost `second`, which is right but calls `first`. The reference runs
in a confined worker of its own, since the student chooses its inputs.
"""

import ast
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from autograder.course.model import Exercise
from autograder.course.source import methods_used, owner, takes_self
from autograder.feedback.failure import named_arguments, part_name
from autograder.grading.runner import Runner
from autograder.sandbox.budget import Budget, unlimited
from autograder.sandbox.channel import WorkerLost
from autograder.submission.handed_out import is_whole
from autograder.worker import protocol, wire
from autograder.worker.program import Program
from autograder.worker.stand_ins.bypass import arguments_digest

_KEPT_CALLS, _KEPT_BYTES = 10_000, 2_000
_MAX_OPEN = 40  # each takes a dozen of a worker's thousand frames
_ANSWERS = (protocol.VALUE, protocol.DRAWS)
_CAME_BACK = protocol.REFUSED + wire.encode(protocol.CAME_BACK, wire.reject)


class Reference(NamedTuple):
    """What answers for stand-ins."""

    program: Program
    runner: Runner
    arrays: Mapping[str, Sequence[str]]  # by function, where checks pass an array or a kept value
    called: Mapping[str, set[str]]  # by part, what its checks call themselves
    may_reach: Callable[[str], set[str]]  # see HiddenScheme


def survey(
    exercise: Exercise, requests: Iterable[tuple[str, bytes]]
) -> tuple[dict[str, list[str]], dict[str, set[str]]]:
    """Find a Reference's `arrays` and `called`. Each request comes with the part that it marks."""
    arrays: dict[str, set[str]] = {}
    called: dict[str, set[str]] = {}
    for part, request in requests:
        name, arguments = _called(exercise, request)
        keys = (k for k, value in arguments.items() if isinstance(value, np.ndarray | wire.Handle))
        arrays.setdefault(name, set()).update(keys)
        called.setdefault(part, set()).add(name)
    return {name: sorted(keys) for name, keys in arrays.items()}, called


def _called(exercise: Exercise, request: bytes) -> tuple[str, dict[str, Any]]:
    """Name the function or the method that a request runs, and give its arguments."""
    target, arguments, _ = named_arguments(exercise, request)
    name = part_name(target)
    others = (f"{name}.__init__", f"{name.removesuffix('.forward')}.__call__")
    is_called = name in exercise.classes or name not in exercise.signatures
    methods = (other for other in others if is_called and other in exercise.signatures)
    return next(methods, name), arguments


class StandIns:
    """The stand-ins for one attempt. They share one budget, so that they cannot stall the run.

    Those in `names` are answered. Of the `watched` ones, it is only noted whether they are called.
    `part` is the one that is being marked.
    """

    def __init__(
        self,
        exercise: Exercise,
        names: Sequence[str],
        watched: Iterable[str],
        reference: Reference | None,
        seconds: float,
        part: str,
    ) -> None:
        self.parameters: dict[str, tuple[str, ...] | None] = dict.fromkeys(
            _callables(exercise, watched)
        )
        for name in _callables(exercise, names):
            own = ("self",) * takes_self(exercise.definitions, name)
            self.parameters[name] = own + exercise.signatures.get(name, ())
        self.arrays = reference.arrays if reference else {}
        self.calls = Counter[str]()  # how often each function or method has been answered
        self.has_large_calls = False
        self.refused: set[str] = set()  # for a call of these, the student's own code had to run
        self.kept: dict[bytes, bytes] | None = None  # if set, a repeated call gets the same reply
        self._exercise = exercise
        self._reference = reference
        self._names, self._part = names, part
        self._request = b""  # the check's, on which the student's code is working
        self._guard: bytes | None = None  # what `_avoid` has made of that request
        self._is_helped = True  # whether that request still gets help
        self._open: list[tuple[str, int]] = []  # the name and the hash of each unanswered Question
        self._budget = Budget(seconds)

    @property
    def answered(self) -> set[str]:
        """The parts that the reference has answered for."""
        return {part for name in self.calls for part in self._parts(name) or self._reached_by(name)}

    def begin_check(self) -> None:
        self._open, self._is_helped = [], True

    def answer(self, call: bytes, request: bytes) -> bytes:
        """Answer a Question, or pass on the reply to a call back.

        A name alone says that a call of that function could not be sent.
        """
        if request is not self._request:
            self._request, self._guard, self._open, self._is_helped = request, None, [], True
        kind, call = call[:1], call[1:]
        if kind == protocol.CALL_BACK:
            return self._go_on(call)
        try:
            fields = wire.decode(call)
        except wire.Malformed:
            return protocol.REFUSED
        match fields:
            case str(name) if name in self.parameters:
                self.refused |= self._parts(name)
            case (str(name), *_) if self.parameters.get(name) is not None:
                return self._ask(name, protocol.STAND_IN + call)
        return protocol.REFUSED

    def _parts(self, name: str) -> set[str]:
        return {name, owner(name)} & self._exercise.spec.functions.keys()

    def _reached_by(self, method: str) -> set[str]:
        """List the parts that a method of the starter calls, when the reference runs it."""
        definitions = self._exercise.definitions
        used = methods_used(definitions, method)
        bodies = (definitions[name] for name in (method, *used) if name in definitions)
        named = {n.id for body in bodies for n in ast.walk(body) if isinstance(n, ast.Name)}
        return (used & self._exercise.spec.functions.keys()) | named.intersection(self._names)

    def _ask(self, name: str, call: bytes) -> bytes:
        if self._budget.spent or self._reference is None or not self._is_helped:
            return protocol.REFUSED
        if (name, hash(call)) in self._open or len(self._open) == _MAX_OPEN:
            return self._give_up()  # the job is being passed round a circle
        if self._guard is None:
            avoided = self._avoid(self._reference)
            self._guard = protocol.AVOID + json.dumps(avoided).encode() if avoided else b""
        if self.kept and (kept := self.kept.get(self._guard + call)):
            return self._answered(name, kept)
        if not self._open:
            try:
                self._reference.runner.load(self._exercise, self._reference.program, unlimited())
                if self._guard:
                    self._reference.runner.send(self._guard, self._budget)
            except WorkerLost:
                return protocol.REFUSED
        self._open.append((name, hash(call)))
        reply = self._exchange(call)
        self.has_large_calls |= max(len(call), len(reply)) > self._exercise.result_bytes
        is_kept = reply[:1] in _ANSWERS and len(call + reply) < _KEPT_BYTES
        if self.kept is not None and len(self.kept) < _KEPT_CALLS and is_kept:
            self.kept[self._guard + call] = reply
        return reply

    def _go_on(self, reply: bytes) -> bytes:
        """Give the reference what the student's method has returned to it."""
        if not self._open:
            return protocol.REFUSED
        if reply[:1] in (*_ANSWERS, protocol.RAISED):
            return self._exchange(reply)
        # Each side may try a refused call twice, which would multiply at every depth.
        return self._give_up() if self._open[2:] else self._exchange(protocol.REFUSED)

    def _exchange(self, message: bytes) -> bytes:
        """Give the reference's result or call back, but no exception, which could quote it."""
        assert self._reference
        try:
            reply = self._reference.runner.send(message, self._budget, is_question=True)
        except WorkerLost:
            return self._give_up()
        if reply[:1] == protocol.CALL_BACK:
            return reply
        name, _ = self._open.pop()
        if reply == _CAME_BACK:
            return self._give_up()
        if reply[:1] == protocol.RAISED == message[:1]:  # it is the student's own exception
            return self._answered(name, protocol.RAISED)
        return self._answered(name, reply) if reply[:1] in _ANSWERS else protocol.REFUSED

    def _answered(self, name: str, reply: bytes) -> bytes:
        if reply[:1] != protocol.DRAWS:
            self.calls[name] += 1
        return reply

    def _give_up(self) -> bytes:
        self._open, self._is_helped = [], False
        return protocol.REFUSED

    def _avoid(self, reference: Reference) -> dict[str, Any]:
        """Say what the reference must not run while the request is answered: see bypass.py."""
        exercise, part, may_reach = self._exercise, self._part, reference.may_reach
        if self._request[:1] == protocol.LOAD:
            return {}
        if owner(part) in exercise.classes:
            # A method that the checks also call themselves is put to the test there.
            tested = reference.called[part] - {_called(exercise, self._request)[0]}
            methods = [name.partition(".")[2] for name in self._to_write]
            may_run = [name for name in methods if f"{owner(part)}.{name}" in tested]
            return {"class": owner(part), "methods": methods, "may_run": may_run} if methods else {}
        if not (callers := [name for name in self._names if part in may_reach(name)]):
            return {}
        called, arguments = _called(exercise, self._request)
        if called != part:  # the student's version is not running
            return {"function": part, "parameters": [], "digest": None}
        is_circle = arguments and any(owner(name) in may_reach(part) for name in callers)
        digest = is_circle and arguments_digest(arguments.values())
        return {"function": part, "parameters": [*arguments], "digest": digest} if digest else {}

    @cached_property
    def _to_write(self) -> list[str]:
        """The methods that are being marked, and that the starter leaves to the student."""
        return [
            name
            for name in self._exercise.definitions
            if "." in name and self._part in (name, owner(name))
            if not is_whole(self._exercise, name)
            if name != f"{self._part}.__hash__"  # each call back has a copy, with another `id`
        ]


def _callables(exercise: Exercise, parts: Iterable[str]) -> Iterator[str]:
    """Name what is replaced for these parts. In a class with no other part, all methods are."""
    parts = set(parts)
    for top in sorted({*map(owner, parts)}):
        own = {name for name in exercise.spec.functions if owner(name) == top}
        if top in exercise.classes and own <= parts:
            yield from (name for name in exercise.signatures if name.startswith(f"{top}."))
        else:
            yield from sorted(own & parts)
