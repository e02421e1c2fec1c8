"""Answers a student's calls of a function that they got wrong, from the reference.

So a slip in `first` does not cost `second`, which is right but calls `first`. The reference runs
in a confined worker of its own, since the student chooses its inputs.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from autograder.course.model import Exercise
from autograder.course.source import methods_used, owner, takes_self
from autograder.feedback.failure import named_arguments, part_name
from autograder.grading.runner import Runner
from autograder.sandbox.budget import Budget, unlimited
from autograder.sandbox.channel import WorkerLost
from autograder.worker import protocol, wire
from autograder.worker.circle import arguments_digest
from autograder.worker.program import Program

_KEPT_CALLS, _KEPT_BYTES = 10_000, 2_000
_NO_HANDLES: dict[str, wire.Reviver] = {"h": wire.reject}
_WANTS = (protocol.OBJECTS, protocol.CHANGES, protocol.EXACT)


class Reference(NamedTuple):
    """What answers for stand-ins."""

    program: Program
    runner: Runner
    arrays: Mapping[str, Sequence[str]]  # see `array_parameters`


def array_parameters(exercise: Exercise, requests: Iterable[bytes]) -> dict[str, list[str]]:
    """Find, by function, the parameters for which these calls pass an array or a kept value."""
    found: dict[str, set[str]] = {}
    for request in requests:
        name, arguments, _ = named_arguments(exercise, request)
        keys = (k for k, value in arguments.items() if isinstance(value, np.ndarray | wire.Handle))
        found.setdefault(_method_run(exercise, part_name(name)), set()).update(keys)
    return {name: sorted(keys) for name, keys in found.items()}


def _method_run(exercise: Exercise, name: str) -> str:
    """Name the method that runs where a check calls a class or an object."""
    others = (f"{name}.__init__", f"{name.removesuffix('.forward')}.__call__")
    is_called = name in exercise.classes or name not in exercise.signatures
    return next((other for other in others if is_called and other in exercise.signatures), name)


class StandIns:
    """The stand-ins for one attempt. They share one budget, so that they cannot stall the run.

    Those in `names` are answered. Of the `watched` ones, it is only noted whether they are called.
    `circular` names the function that is being marked, if it and one of `names` call each other.
    """

    def __init__(
        self,
        exercise: Exercise,
        names: Iterable[str],
        watched: Iterable[str],
        reference: Reference | None,
        seconds: float,
        circular: str | None = None,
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
        self._circular = circular
        self._avoided = b"", b""  # the last request, and what `_avoid` made of it
        self._passed_on: bytes | None = None  # a request that gets no more help
        self._budget = Budget(seconds)
        self._calls = 0  # in this check
        self._seeds: dict[bytes, int] = {}  # of the calls whose gradients may be asked for

    def begin_check(self) -> None:
        self._calls, self._seeds, self._passed_on = 0, {}, None

    def answer(self, call: bytes, request: bytes) -> bytes:
        """Answer a Call. A name alone says that a call of that function could not be sent."""
        try:
            fields = wire.decode(call, _NO_HANDLES)
        except wire.Malformed:
            return protocol.REFUSED
        match fields:
            case str(name) if name in self.parameters:
                self.refused |= self._parts(name)
            case (str(name), _, _, False, _, _, _, [*wants], "") if all(w in _WANTS for w in wants):
                seeded = protocol.seeded_call(self._seed_for(protocol.Call(*fields)), call)
                if self.parameters.get(name) is not None and (reply := self._ask(seeded, request)):
                    self.answered |= self._parts(name) or self._reached_by(name)
                    return reply
        return protocol.REFUSED

    def _seed_for(self, call: protocol.Call) -> int:
        """Give each call other random numbers, and its gradients the same ones again."""
        seed, self._calls = self._calls, self._calls + 1
        if not call.wrt:
            return seed
        key = hashlib.sha256(wire.encode(call[:3], wire.reject, wire.MAX_BYTES)).digest()
        if call.upstream is None:
            self._seeds[key] = seed
        return self._seeds.get(key, seed)

    def _parts(self, name: str) -> set[str]:
        return {name, owner(name)} & self._exercise.spec.functions.keys()

    def _reached_by(self, method: str) -> set[str]:
        """List the parts that a method of the starter calls, when the reference runs it."""
        used = methods_used(self._exercise.definitions, method)
        return used & self._exercise.spec.functions.keys()

    def _ask(self, call: bytes, request: bytes) -> bytes | None:
        """Give the reference's result. Its exceptions are kept back, since they could quote it."""
        if self._budget.spent or self._reference is None or request is self._passed_on:
            return None
        avoid = self._avoid(request) if self._circular else b""
        if self.kept and avoid + call in self.kept:
            return self.kept[avoid + call]
        program, runner, _ = self._reference
        try:
            runner.load(self._exercise, program, unlimited())
            if avoid:
                runner.send(avoid, self._budget)
            reply = runner.send(call, self._budget)
            content = wire.decode(reply[1:], _NO_HANDLES)
        except (wire.Malformed, WorkerLost):
            return None
        if reply[:1] == protocol.REFUSED and content == protocol.CAME_BACK:
            self._passed_on = request
        if reply[:1] != protocol.VALUE:
            return None
        is_small = len(call + reply) < _KEPT_BYTES
        if self.kept is not None and len(self.kept) < _KEPT_CALLS and is_small:
            self.kept[avoid + call] = reply
        return reply

    def _avoid(self, request: bytes) -> bytes:
        """Tell the reference not to answer `request` itself: see worker/circle.py."""
        if request is not self._avoided[0]:
            self._avoided = request, b""
            if request[:1] in (protocol.CALL, protocol.FIRST_CALL):
                name, arguments, _ = named_arguments(self._exercise, request)
                is_marked = name == self._circular and arguments
                if is_marked and (digest := arguments_digest(arguments.values())):
                    fields = json.dumps([name, [*arguments], digest]).encode()
                    self._avoided = request, protocol.AVOID + fields
        return self._avoided[1]


def _callables(exercise: Exercise, parts: Iterable[str]) -> Iterator[str]:
    """Name what is replaced for these parts. In a class with no other part, all methods are."""
    parts = set(parts)
    for top in sorted({*map(owner, parts)}):
        own = {name for name in exercise.spec.functions if owner(name) == top}
        if top in exercise.classes and own <= parts:
            yield from (name for name in exercise.signatures if name.startswith(f"{top}."))
        else:
            yield from sorted(own & parts)
