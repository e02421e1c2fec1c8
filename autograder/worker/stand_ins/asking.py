"""Takes the place of a wrong function or method, and asks the judge for its result."""

import contextlib
import inspect
import itertools
import sys
import threading
from collections.abc import Sequence
from functools import partial
from types import FunctionType, GeneratorType, MethodType
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from autograder.worker import protocol, wire
from autograder.worker.arguments import TENSORS, with_torch
from autograder.worker.stand_ins.answering import answer_meanwhile
from autograder.worker.stand_ins.heap import Heap
from autograder.worker.stand_ins.question import Host, Question, generators
from autograder.worker.stand_ins.values import UNKNOWN

_Arguments = tuple[tuple[Any, ...], dict[str, Any]]
_SIGNATURE = ("__code__", "__defaults__", "__kwdefaults__", "__annotations__", "__globals__")
_TURN = threading.RLock()  # a program's threads share one channel, so they ask one at a time
_ALIVE: "WeakValueDictionary[int, StandIn]" = WeakValueDictionary()  # by id


class _CannotCross(Exception):
    """The reference cannot take this call, for instance because it would need a function."""


class StandIn:
    """Falls back on `own`, the student's function, for a call that the reference cannot take.

    Without `parameters`, it only tells the judge that the function was called.
    `is_method` says whether the student's takes a `self`, which the reference's need not.
    """

    _ASKS, _ANSWERS = protocol.STAND_IN + protocol.CALL, protocol.STAND_IN + protocol.CALL_BACK

    def __init__(
        self,
        name: str,
        parameters: Sequence[str] | None,
        own: Any,
        is_method: bool,
        host: Host,
    ) -> None:
        self.__qualname__, self.__name__ = name, name.rpartition(".")[2]
        self.__doc__ = own.__doc__
        self._part = name
        self._parameters = parameters
        self._own = own
        self._host = host
        self._is_method = is_method
        self._told = False
        self._draws: list[int] = []  # see Question
        _ALIVE[id(self)] = self

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Pass for a function, since a caller may tell a function from a layer by its type."""
        return FunctionType if isinstance(self._own, FunctionType) else type(self)

    def __getattr__(self, name: str) -> Any:
        """Give the function's signature, and what the student keeps on it, such as a count."""
        if name == "__wrapped__":  # a caller may go round a cache, and is helped there too
            inner = self._own.__wrapped__
            return StandIn(self._part, self._parameters, inner, self._is_method, self._host)
        if name.startswith("_") and name not in _SIGNATURE:
            raise AttributeError(name)
        return getattr(self._own, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Let a copy or a pickle of a model share this, as it would share a function."""
        return _alive, (id(self),)

    def __get__(self, instance: Any, kind: Any = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._parameters is not None:
            args, kwargs = (*map(_listed, args),), {key: _listed(v) for key, v in kwargs.items()}
        # The reference may refuse a default of the student's own, such as `device="cuda"`.
        tried = set()
        for own_defaults in (True, False):
            with _TURN, contextlib.suppress(_CannotCross):
                by_position, by_name = self._for_reference(args, kwargs, own_defaults)
                if (count := len(by_position) + len(by_name)) not in tried:
                    tried.add(count)
                    return self._by_reference(by_position, by_name)
        self._tell()
        if self._own is None:
            raise NameError(f"name {self._part!r} is not defined", name=self._part)
        return self._own(*args, **kwargs)

    def _for_reference(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], own_defaults: bool
    ) -> _Arguments:
        """Give the arguments as the starter takes them, by position wherever that can be."""
        if self._parameters is None:
            raise _CannotCross
        takes_self = "." in self._part and "self" in self._parameters[:1]
        names = [*["self"] * self._is_method, *self._parameters[takes_self:]]
        if self._own is not None and own_defaults and (kwargs or len(args) != len(names)):
            args, kwargs = self._bound(args, kwargs, names)
        following = [*itertools.takewhile(kwargs.__contains__, names[len(args) :])]
        args = (*args, *(kwargs[name] for name in following))
        if takes_self != self._is_method:
            args = (None, *args) if takes_self else args[1:]
        return args, {name: value for name, value in kwargs.items() if name not in following}

    def _bound(self, args: tuple[Any, ...], kwargs: dict[str, Any], names: list[str]) -> _Arguments:
        """Undo the student's own names and defaults. An option of their own must not be in use."""
        try:
            bound = inspect.signature(self._own).bind(*args, **kwargs)
        except (TypeError, ValueError):
            raise _CannotCross from None
        bound.apply_defaults()
        for at, own in enumerate(bound.signature.parameters.values()):
            is_keyword = own.kind is own.KEYWORD_ONLY
            is_extra = own.name not in names if is_keyword else at >= len(names)
            if is_extra and bound.arguments[own.name] is own.default:
                del bound.arguments[own.name]
            elif is_extra and own.kind is own.POSITIONAL_OR_KEYWORD:
                raise _CannotCross
        return bound.args, bound.kwargs

    def _by_reference(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        args = args if "torch" in sys.modules else self._with_arrays(args)
        heap, question, reply = self._exchange(args, kwargs, second_try=False)
        # The student's function may turn gradients on for itself, and the reference may not.
        if reply[:1] != protocol.VALUE and (heap.has_other_form or not _tracks_gradients()):
            heap, question, reply = self._exchange(args, kwargs, second_try=True)
        if reply[:1] != protocol.VALUE:
            raise _CannotCross
        packet, inputs, outputs = wire.decode(reply, start=1)
        try:
            result = heap.read(packet)
        except Exception:  # the student's classes are not the reference's
            raise _CannotCross from None
        if any(type(item).__module__ == UNKNOWN for item in heap.objects):
            self._tell()  # such an object has no methods here
        if outputs and _tracks_gradients():
            ask = partial(self._gradients, question)
            with_torch("stand_ins.graph").join(heap.objects, inputs, outputs, ask)
        return result

    def _exchange(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], second_try: bool
    ) -> tuple[Heap, Question, bytes]:
        shared = (generators()[at] for at in self._draws)
        heap = Heap(self._host.own_class, self._host.setup.question_bytes, shared)
        graph, torch = with_torch("stand_ins.graph"), sys.modules.get("torch")
        modes = torch and (second_try or _tracks_gradients(), torch.get_default_dtype())
        try:
            call = heap.question((args, kwargs, modes), (*args, *kwargs.values()), second_try)
        except Exception:  # it is too large, or an object does not tell its state
            raise _CannotCross from None
        computed = graph.computed(heap.objects) if graph else []
        reply = self._ask(question := Question(self._part, self._draws, call, computed), heap)
        if reply[:1] != protocol.DRAWS:
            return heap, question, reply
        self._draws = sorted({*self._draws, *reply[1:]})
        return self._exchange(args, kwargs, second_try)

    def _gradients(self, question: Question, upstream: tuple[Any, ...]) -> Any:
        with _TURN:
            reply = self._ask(question._replace(upstream=upstream))
        # These gradients have no graph of their own, so a second derivative would lack a term.
        if reply[:1] != protocol.VALUE or _tracks_gradients():
            self._tell()
        if reply[:1] != protocol.VALUE:
            raise RuntimeError(f"`{self._part}` gave no gradient")
        return wire.decode(reply, TENSORS, start=1)

    def _ask(self, question: Question, heap: Heap | None = None) -> bytes:
        try:
            request = wire.encode(question, wire.reject, self._host.setup.question_bytes)
        except wire.TooLarge:
            return protocol.REFUSED
        reply = self._host.ask_judge(self._ASKS + request)
        error = None
        while reply[:1] in (protocol.STAND_IN, protocol.CALL_BACK):  # the other side asks in turn
            answer, error = answer_meanwhile(reply, self._host)
            reply = self._host.ask_judge(self._ANSWERS + answer)
        if reply[:1] == protocol.RAISED:
            raise self._raised(reply, error, heap)
        return reply

    def _raised(self, reply: bytes, own: BaseException | None, heap: Heap | None) -> BaseException:
        """Give the student's own exception, which the reference has let through."""
        return own or _CannotCross()

    def _tell(self) -> None:
        """Tell the judge of a call that got no help or too little, so that feedback says so."""
        with _TURN:
            if not (self._told or self._host.loading):
                self._host.ask_judge(self._ASKS + wire.encode(self._part, wire.reject))
                self._told = True

    def _with_arrays(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """Give arrays where the reference expects them. The student's function may take lists."""
        arrays = self._host.setup.arrays.get(self._part, ())
        places = {at for at, name in enumerate(self._parameters or ()) if name in arrays}
        return tuple(_as_array(value) if at in places else value for at, value in enumerate(args))


class CallBack(StandIn):
    """Takes the place of `own`, the reference's version of a method that is being marked.

    With `may_run`, that version answers a call that cannot cross.
    """

    _ASKS, _ANSWERS = protocol.CALL_BACK, b""

    def __init__(self, name: str, own: Any, may_run: bool, host: Host) -> None:
        super().__init__(name, (), own, False, host)
        self._may_run = may_run

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        bound = inspect.signature(self._own).bind(*args, **kwargs)  # the student's names may differ
        try:
            with _TURN:
                return self._by_reference(bound.args, bound.kwargs)
        except _CannotCross:
            if not self._may_run:
                raise protocol.Refusal from None
        return self._own(*args, **kwargs)

    def _raised(self, reply: bytes, own: BaseException | None, heap: Heap | None) -> BaseException:
        """Take over what the student's method has changed, and make an exception like its own."""
        kinds, packet = wire.decode(reply, start=1)
        try:
            if heap and packet:
                heap.read(packet)
        except Exception:
            return _CannotCross()
        for module, name in kinds:
            scope = getattr(sys.modules.get(module), "__dict__", {})
            kind = self._host.own_class([name]) if "/" in module else scope.get(name)
            if isinstance(kind, type) and issubclass(kind, Exception):
                blank: Any = type(name, (kind,), {"__str__": lambda _: ""})  # it has no attributes
                return blank.__new__(blank)  # type: ignore[no-any-return]
        return Exception()

    def _tell(self) -> None:
        raise protocol.Refusal


def _alive(number: int) -> StandIn:
    return _ALIVE[number]


def _tracks_gradients() -> bool:
    torch = sys.modules.get("torch")
    return torch is None or bool(torch.is_grad_enabled())


def _listed(value: Any) -> Any:
    """Turn the likes of `model.parameters()` into a list. Other generators may never end."""
    frame = value.gi_frame if isinstance(value, GeneratorType) else None
    is_models = frame and frame.f_globals.get("__name__") == "torch.nn.modules.module"
    return list(value) if is_models else value


def _as_array(value: Any) -> Any:
    """Turn a list of floats into an array. Integers stay, since they may be past 64 bits."""
    first = value
    while isinstance(first, list) and first:
        first = first[0]
    if first is value or not isinstance(first, (float, np.floating)):
        return value
    try:
        return np.array(value, dtype=np.float64)
    except (TypeError, ValueError):
        return value
