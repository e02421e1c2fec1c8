"""The calls that one run of one check makes of a worker, and what their replies say."""

import builtins
import copy
import hashlib
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, get_args

import numpy as np

from autograder.checks.compare import Tolerance
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.course.result import ErrorCause
from autograder.course.source import owner
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.changes import arrays_in, has_tensor, items_in, snapshot
from autograder.worker.in_place import Changes, repeat_changes
from autograder.worker.protocol import Broken, Call, Error
from autograder.worker.tensors import FromTensor
from autograder.worker.wire import Handle

Send = Callable[[bytes], bytes]  # takes a request to a worker, and gives the reply

# A check may expect one of these with pytest.raises.
_EXPECTABLE = ("ValueError", "TypeError", "IndexError", "KeyError", "ZeroDivisionError")
_REFUSALS = {
    protocol.TOO_LARGE: (
        "the result is too large to be the answer. Its arrays may hold {} MB, and the rest "
        f"{wire.MAX_ITEMS:,} values in {wire.MAX_DEPTH} levels"
    ),
    protocol.OTHER_WEIGHTS: "the model's parameters differ in number or size from those asked for",
    protocol.NOT_DIFFERENTIABLE: (
        "the result cannot be differentiated. Keep it a tensor all the way: `.item()`, "
        "`.detach()`, `float()` and numpy all cut the graph"
    ),
}


class Raised(Exception):
    """The code in the worker raised."""

    error: Error
    cause: ErrorCause
    more: dict[str, Any]  # what it had called or broken by then


class Garbled(BaseException):
    """A reply that no honest worker sends. No check should catch it."""


class Score(NamedTuple):
    """What a check has said through the `score` fixture."""

    share: float
    text: str
    value: float
    lower_is_better: bool


class Comparison(NamedTuple):
    """What a check has compared a result with, and has not used it for anything else."""

    expected: Any
    tolerance: Tolerance


class Conversation:
    """`part` is the one that the check marks, once that is known.

    With `holds`, a result that the check passes back is the very object that the code returned.
    With `exact`, every part gets its tensors as an `in_place` part does: see `TensorFacts`.
    """

    def __init__(
        self,
        exercise: Exercise,
        send: Send,
        part: str = "",
        holds: bool = False,
        exact: bool = False,
    ) -> None:
        self.exercise = exercise
        self.holds = holds
        self.steps: list[tuple[bytes, bytes]] = []
        self.comparisons: dict[int, Comparison] = {}  # by the index of the step
        self.parts: list[str] = []  # those that the check has used, in order
        self.last_call = b""  # the last request that was not for a tool
        self.last_result: Any = None
        self.raised: Raised | None = None  # the last exception of the code's
        self.changed: set[str] = set()  # the arguments that the marked part has changed
        self.broken: Broken | None = None  # the first rule that it has broken
        self.called: set[str] = set()  # what it has called of all that it must
        self.overflowed: bool | None = None  # whether an overflow led to the last NaN, if known
        self.score: Score | None = None
        self.origins: dict[int, bytes] = {}  # the request that made each kept object
        self.uses: Counter[int] = Counter()  # how many calls each kept object has been in
        self.classes: dict[int, str] = {}  # of each object that the check has made
        self._send = send
        self._exact = exact
        self._part = part
        self._held: dict[int, tuple[Any, Any, Handle]] = {}  # by id: a value, its state, its place
        self._given_tensors: set[str] = set()  # the parts that the check has passed a tensor

    @property
    def is_marked(self) -> bool:
        return bool(self._part)

    def note_comparison(self, expected: Any, tolerance: Tolerance, of_first: bool = False) -> None:
        """Note that the last result, or its first and only item, has been compared directly."""
        expected = copy.deepcopy((expected,) if of_first else expected)
        self.comparisons[len(self.steps) - 1] = Comparison(expected, tolerance)

    def call(self, call: Call) -> Any:
        part = self._part_of(call.target)
        tensors = self._takes_tensors(call, part)
        encoded = self._encoded(self._prepared(call, part, tensors), tensors)
        request = (protocol.CALL if self.steps else protocol.FIRST_CALL) + encoded
        if not call.is_tool:
            self.last_call = request
        if part and part not in self.parts:
            self.parts.append(part)
        inner = items_in(call.arguments) if self.origins else ()
        values = (call.target, *call.arguments.values(), *inner)
        given = (getattr(value, "_target", value) for value in values)
        self.uses.update({handle.number for handle in given if isinstance(handle, Handle)})
        reply = self._send(request)
        self.steps.append((request, reply))
        try:
            result, changed, more = read_reply(reply, self.exercise.result_bytes, not call.is_tool)
        except Raised as raised:
            self.raised = raised
            self._note(call, part, [], raised.more)
            raise
        self.last_result = result
        self.overflowed = more["overflowed"] is True if "overflowed" in more else None
        if call.keep and isinstance(result, Handle):
            self.origins[result.number] = request
            if isinstance(call.target, str) and call.target in self.exercise.classes:
                self.classes[result.number] = call.target
        self._note(call, part, changed, more)
        if type(held := more.get("held")) is int and not (call.keep or call.wrt):
            self.origins[held] = request
            self._hold(result, Handle(held, "result"))
        return result

    def _part_of(self, target: str | Handle) -> str:
        """Name the part that a call is of. Making an object is a call of `Class.__init__`."""
        checked = self.exercise.spec.checked
        if isinstance(target, str):
            names = [target, f"{target}.__init__"]
        else:
            methods = target.path or ("__call__", "forward")
            # In a check that may use several parts, a returned object's methods count too.
            kind = self.classes.get(target.number, target.type_name * self.holds)
            names = [kind, *(f"{kind}.{method}" for method in methods)] * (len(target.path) < 2)
        return next(filter(checked.__contains__, names), "")

    def _takes_tensors(self, call: Call, part: str) -> bool:
        """Say whether results go back as tensors. A part that was given none may need arrays."""
        if call.is_tool:
            return False
        if self.holds or part in self._given_tensors:
            return True
        if self.exercise.spec.library == "torch" and has_tensor(call.arguments):
            self._given_tensors.add(part)
        return part in self._given_tensors

    def _prepared(self, call: Call, part: str, tensors: bool) -> Call:
        spec = self.exercise.spec.checked.get(part)
        if spec and spec.in_place:
            remote = tuple(key for key, value in call.arguments.items() if self._is_remote(value))
            call = call._replace(wants=(*call.wants, protocol.CHANGES), remote=remote)
        if self._held:
            kwargs = {key: self._as_held(value) for key, value in (call.kwargs or {}).items()}
            call = call._replace(args=tuple(map(self._as_held, call.args)), kwargs=kwargs)
        if self.holds and not call.is_tool:
            call = call._replace(wants=(*call.wants, protocol.HOLD))
        if spec and spec.once and isinstance(call.target, str):
            if _remotes_in(call.arguments):
                raise TypeError(
                    f"`{part}` has `once`, so it cannot take an object that stays in the worker. "
                    "Pass plain data or a model, and let it return what it has trained"
                )
            wants = (protocol.CHANGES,) * spec.in_place  # so that gradients count
            arguments = self._encoded(Call("", call.args, call.kwargs, wants=wants), tensors)
            call = call._replace(once=hashlib.sha256(arguments).hexdigest())
        return call

    def _is_remote(self, argument: Any) -> bool:
        """Say whether an argument of an `in_place` part is, or holds, what stays in the worker.

        An object that the code has returned may stand beside arrays, as it shows none of its own.
        """
        handles = [remote.handle_in(self) for remote in _remotes_in(argument)]
        if not (handles and [*arrays_in(argument)]):
            return bool(handles) or isinstance(argument, Handle)
        if any(handle.path or handle.number in self.origins for handle in handles):
            raise TypeError(
                "to see what `in_place` does to arrays beside a handle, `keep` the whole argument"
            )
        return False

    def _encoded(self, call: Call, tensors: bool) -> bytes:
        def other(value: Any) -> Handle | wire.Layers:
            if hasattr(type(value), "handle_in"):
                return value.handle_in(self)  # type: ignore[no-any-return]
            is_opaque = isinstance(value, set) or hasattr(value, "named_parameters")
            if protocol.CHANGES in call.wants and is_opaque:
                raise TypeError("to see what `in_place` does to a model or a set, `keep` it first")
            return as_argument(value)

        exact = self._exact or protocol.CHANGES in call.wants
        try:
            return wire.encode(
                call, other, wire.MAX_BYTES, typed=True, tensors=tensors, exact=exact
            )
        except wire.TooLarge:
            raise GraderFault(
                f"the arguments of a call may hold {wire.MAX_BYTES // 10**6} MB of arrays, and "
                f"{wire.MAX_ITEMS:,} other values in {wire.RESULT_BYTES // 10**6} MB. "
                "Pass large data as numpy arrays"
            ) from None

    def _note(self, call: Call, part: str, changed: list[int | str], more: dict[str, Any]) -> None:
        try:
            self._take_in(call, part, changed, more)
        except (TypeError, ValueError, LookupError, AttributeError, RuntimeError):
            raise Garbled from None

    def _take_in(
        self, call: Call, part: str, changed: list[int | str], more: dict[str, Any]
    ) -> None:
        if "changes" in more and self.exercise.spec.checked[part].in_place:
            sent = {key: self._as_held(call.arguments[key]) for key in more["changes"]}
            for key, changes in changes_in(more).items():
                repeat_changes(value := call.arguments[key], changes)
                if sent[key] is not value:  # the worker's own object has changed in the same way
                    self._hold(value, sent[key])
        # What another part does is that part's matter, and so is making an object for a method.
        is_setup = (
            not part and isinstance(call.target, str) and call.target in self.exercise.classes
        )
        if is_setup or (part and self._part and part != self._part):
            return
        self.called.update(map(str, more.get("called", ())))
        if broken := more.get("broken"):
            rule, name, statement, line = broken
            self.broken = self.broken or Broken(str(rule), str(name), int(statement), int(line))
        is_own_call = isinstance(call.target, str) or owner(part) != part
        if part and is_own_call and not self.exercise.spec.checked[part].in_place:
            names = dict(enumerate(self.exercise.signatures.get(part, ())))
            given = {at: names.get(at, f"argument {at + 1}") for at in range(len(call.args))}
            known = given | {name: name for name in call.kwargs or {}}
            self.changed.update(known[key] for key in changed if key in known)

    def _hold(self, value: Any, handle: Handle) -> None:
        if isinstance(value, (np.ndarray, tuple, list, dict)) and not isinstance(value, Handle):
            self._held[id(value)] = value, snapshot(value), handle
            for at, item in enumerate(
                value if type(value) in (tuple, list) and not handle.path else ()
            ):
                self._hold(item, handle._replace(path=(at,)))

    def _as_held(self, argument: Any) -> Any:
        """Replace an earlier result by its handle, unless the check has changed it since."""
        _, state, handle = self._held.get(id(argument), (None, None, None))
        return handle if handle and snapshot(argument) == state else argument


def changes_in(more: dict[str, Any]) -> dict[int | str, Changes]:
    """Give what a reply says of each argument that an `in_place` call has changed."""
    return {key: Changes(*fields) for key, fields in more.get("changes", {}).items()}


def _remotes_in(value: Any) -> list[Any]:
    return [item for item in items_in(value) if hasattr(type(item), "handle_in")]


def read_reply(
    reply: bytes, most: int = wire.RESULT_BYTES, notes_tensors: bool = False
) -> tuple[Any, list[int | str], dict[str, Any]]:
    """Give the result, the changed arguments and the rest, or raise the reported failure."""
    noted = {"T": lambda array: array.view(FromTensor)} if notes_tensors else {}
    try:
        content = wire.decode(reply, {"m": wire.reject, **noted}, start=1)
    except wire.Malformed:
        raise Garbled from None
    match reply[:1], content:
        case protocol.VALUE, (result, list(changed), *more) if all(
            type(key) in (int, str) for key in changed
        ) and [*map(type, more)] in ([], [dict]):
            return result, changed, more[0] if more else {}
        case protocol.RAISED, (
            str(type_name),
            str(text),
            list(frames),
            cause,
            str(name),
            *more,
        ) if (
            type(cause) is str
            and cause in get_args(ErrorCause)
            and all(map(_is_frame, frames))
            and [*map(type, more)] in ([], [dict])
        ):
            bases = (getattr(builtins, type_name),) if type_name in _EXPECTABLE else ()
            raised = type("Raised", (Raised, *bases), {})(f"{type_name}: {text}")
            raised.error = Error(type_name[:60], text[:600], frames[-12:], cause, name[:600])
            raised.cause, raised.more = cause, more[0] if more else {}
            raise raised
        case protocol.REFUSED, str(reason) if reason in _REFUSALS:
            raise AssertionError(_REFUSALS[reason].format(most // 10**6))
    raise Garbled


def _is_frame(frame: Any) -> bool:
    return type(frame) is tuple and [*map(type, frame)] == [int, int]
