"""Takes the place of a wrong function or method, and asks the judge for its result."""

import contextlib
import functools
import inspect
import itertools
import sys
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any, Protocol

import numpy as np

from autograder.worker import exact, protocol, wire
from autograder.worker.arguments import as_argument, models, revivers
from autograder.worker.changes import repeat_changes
from autograder.worker.identity import Sent

_Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Host(Protocol):
    """What a stand-in needs of the namespace that it is in."""

    loading: bool  # whether a top-level statement is running, and not a check's call
    setup: protocol.Setup
    ask_judge: Callable[[bytes], bytes]

    def own_class(self, names: list[str]) -> type: ...


class _CannotCross(Exception):
    """The reference cannot take this call, for instance because it holds a function."""


class StandIn:
    """Falls back on `own`, the student's function, for a call that the reference cannot take.

    Without `parameters`, it only tells the judge that the function was called. A method's `self`
    crosses as its attributes, and what the reference does to any argument is repeated here.
    `is_method` says whether the student's takes a `self`, which the reference's need not.
    """

    def __init__(
        self,
        name: str,
        parameters: Sequence[str] | None,
        own: Any,
        is_method: bool,
        host: Host,
    ) -> None:
        self.__name__ = name
        self._parameters = parameters
        self._own = own
        self._host = host
        self._is_method = is_method
        self._told = False

    def __getattr__(self, name: str) -> Any:
        """Give what the student keeps on their function, such as a count of its calls."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._own, name)

    def __get__(self, instance: Any, kind: Any = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        # The reference may refuse a default of the student's own, such as `device="cuda"`.
        tried = set()
        for own_defaults in (True, False):
            with contextlib.suppress(_CannotCross):
                by_position, by_name = self._for_reference(args, kwargs, own_defaults)
                if (count := len(by_position) + len(by_name)) not in tried:
                    tried.add(count)
                    return self._by_reference(by_position, by_name)
        # The judge is told, so that feedback claims no help that was not given.
        if not (self._told or self._host.loading):
            self._host.ask_judge(protocol.STAND_IN + wire.encode(self.__name__, as_argument))
            self._told = True
        if self._own is None:
            raise NameError(f"name {self.__name__!r} is not defined", name=self.__name__)
        return self._own(*args, **kwargs)

    def _for_reference(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], own_defaults: bool
    ) -> _Arguments:
        """Give the arguments as the starter takes them, by position wherever that can be."""
        if self._parameters is None:
            raise _CannotCross
        takes_self = "." in self.__name__ and "self" in self._parameters[:1]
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
        if "torch" not in sys.modules:
            return self._ask(self._with_arrays(args), kwargs)[0]
        from autograder.worker import training_state

        if not training_state.has_optimiser(args):
            return models().differentiable(functools.partial(self._ask, args, kwargs), args)
        try:
            before = training_state.capture(args)
        except KeyError:
            raise _CannotCross from None
        result, after = self._ask(training_state.without_optimisers(args), kwargs, state=before)[0]
        training_state.restore(args, after)
        return result

    def _with_arrays(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """Give arrays where the reference expects them. The student's function may take lists."""
        arrays = self._host.setup.arrays.get(self.__name__, ())
        places = {at for at, name in enumerate(self._parameters or ()) if name in arrays}
        return tuple(_as_array(value) if at in places else value for at, value in enumerate(args))

    def _ask(
        self,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        wrt: tuple[int, ...] = (),
        upstream: Any = None,
        state: Any = None,
    ) -> tuple[Any, list[bool]]:
        """Give the reference's result, and which of its items have a gradient."""
        wants = (protocol.OBJECTS, *[protocol.CHANGES] * (upstream is None and state is None))
        call = protocol.Call(self.__name__, args, kwargs, False, wrt, upstream, state, wants)
        with contextlib.suppress(_CannotCross):
            return self._exchange(call._replace(wants=(*wants, protocol.EXACT)))
        return self._exchange(call)  # plain values are smaller, and the reference may expect them

    def _exchange(self, call: protocol.Call) -> tuple[Any, list[bool]]:
        arguments = dict(enumerate(call.args)) | (call.kwargs or {})
        sent = Sent([*arguments.values()], draws=not (call.wrt or call.training_state))
        types = exact.described if protocol.EXACT in call.wants else None
        try:
            question = wire.encode(call, sent.described, exact=types)
        except (TypeError, wire.TooLarge):
            raise _CannotCross from None
        reply = self._host.ask_judge(protocol.STAND_IN + question)
        if reply[:1] != protocol.VALUE:
            raise _CannotCross
        try:
            result, _, *rest = wire.decode(
                reply, revivers(self._host.own_class, dict(enumerate(sent.values))), start=1
            )
        except LookupError:  # it holds an object of a class that only the reference has
            raise _CannotCross from None
        more = rest[0] if rest else {}
        if "changes" in more:
            repeat_changes(arguments, *more["changes"])
        sent.restore(more.get("objects", {}))
        return result, more.get("traced", [])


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
