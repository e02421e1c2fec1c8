"""Answers a student's calls of a function that they got wrong, from the reference.

So a slip in `first` does not cost `second`, which is right but calls `first`. The reference runs
in a confined worker of its own, since the student chooses its inputs.
"""

import json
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
_CAME_BACK = protocol.REFUSED + wire.encode(protocol.CAME_BACK, wire.reject)


class Reference(NamedTuple):
    """What answers for stand-ins."""

    program: Program
    runner: Runner
    arrays: Mapping[str, Sequence[str]]  # see `array_parameters`
    called: Mapping[str, set[str]]  # by part, what its checks call themselves
    may_reach: Callable[[str], set[str]]  # see HiddenScheme


def array_parameters(exercise: Exercise, requests: Iterable[bytes]) -> dict[str, list[str]]:
    """Find, by function, the parameters for which these calls pass an array or a kept value."""
    found: dict[str, set[str]] = {}
    for request in requests:
        name, arguments = _called(exercise, request)
        keys = (k for k, value in arguments.items() if isinstance(value, np.ndarray | wire.Handle))
        found.setdefault(name, set()).update(keys)
    return {name: sorted(keys) for name, keys in found.items()}


def called_by(exercise: Exercise, requests: Iterable[bytes]) -> set[str]:
    return {_called(exercise, request)[0] for request in requests}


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
        self.answered: set[str] = set()
        self.refused: set[str] = set()  # for a call of these, the student's own code had to run
        self.kept: dict[bytes, bytes] | None = None  # if set, a repeated call gets the same reply
        self._exercise = exercise
        self._reference = reference
        self._names, self._part = names, part
        self._avoided = b"", b""  # the last request, and what `_avoid` made of it
        self._passed_on: bytes | None = None  # a request that gets no more help
        self._budget = Budget(seconds)

    def begin_check(self) -> None:
        self._passed_on = None

    def answer(self, call: bytes, request: bytes) -> bytes:
        """Answer a Question. A name alone says that a call of that function could not be sent."""
        try:
            fields = wire.decode(call)
        except wire.Malformed:
            return protocol.REFUSED
        match fields:
            case str(name) if name in self.parameters:
                self.refused |= self._parts(name)
            case (str(name), *_) if self.parameters.get(name) is not None:
                reply = self._ask(protocol.STAND_IN + call, request)
                if reply[:1] == protocol.VALUE:
                    self.answered |= self._parts(name) or self._reached_by(name)
                return reply
        return protocol.REFUSED

    def _parts(self, name: str) -> set[str]:
        return {name, owner(name)} & self._exercise.spec.functions.keys()

    def _reached_by(self, method: str) -> set[str]:
        """List the parts that a method of the starter calls, when the reference runs it."""
        used = methods_used(self._exercise.definitions, method)
        return used & self._exercise.spec.functions.keys()

    def _ask(self, call: bytes, request: bytes) -> bytes:
        """Give the reference's result. Its exceptions are kept back, since they could quote it."""
        if self._budget.spent or self._reference is None or request is self._passed_on:
            return protocol.REFUSED
        program, runner, *_ = self._reference
        if request is not self._avoided[0]:
            avoided = self._avoid(request, self._reference)
            self._avoided = (
                request,
                protocol.AVOID + json.dumps(avoided).encode() if avoided else b"",
            )
        avoid = self._avoided[1]
        if self.kept and avoid + call in self.kept:
            return self.kept[avoid + call]
        try:
            runner.load(self._exercise, program, unlimited())
            if avoid:
                runner.send(avoid, self._budget)
            reply = runner.send(call, self._budget)
        except WorkerLost:
            return protocol.REFUSED
        if reply == _CAME_BACK:
            self._passed_on = request
        if reply[:1] not in (protocol.VALUE, protocol.DRAWS):
            return protocol.REFUSED
        is_small = len(call + reply) < _KEPT_BYTES
        if self.kept is not None and len(self.kept) < _KEPT_CALLS and is_small:
            self.kept[avoid + call] = reply
        return reply

    def _avoid(self, request: bytes, reference: Reference) -> dict[str, Any]:
        """Say what the reference must not run while `request` is answered: see bypass.py."""
        exercise, part, may_reach = self._exercise, self._part, reference.may_reach
        callers = [name for name in self._names if part in may_reach(name)]
        if request[:1] == protocol.LOAD or not (callers or owner(part) in exercise.classes):
            return {}
        called, arguments = _called(exercise, request)
        is_own = part in (called, owner(called))  # the student's version is running
        if owner(part) in exercise.classes:
            # A method that the checks also call themselves is put to the test there.
            free = (called, *reference.called[part], f"{owner(part)}.__init__") if is_own else ()
            methods = [name.partition(".")[2] for name in self._to_write if name not in free]
            return {"class": owner(part), "methods": methods} if methods else {}
        if not is_own:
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
