"""Takes the place of a wrong function or method, and asks the judge for its result."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from types import MethodType
from typing import Any

import numpy as np

from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument, models, revivers
from autograder.worker.changes import repeat_changes


class _CannotCross(Exception):
    """The reference cannot take this call, for instance because it holds a function."""


class StandIn:
    """Falls back on `own`, the student's function, for a call that the reference cannot take.

    Without `parameters`, it only tells the judge that the function was called. A method's `self`
    crosses as its attributes, and what the reference does to any argument is repeated here.
    """

    def __init__(
        self,
        name: str,
        parameters: Sequence[str] | None,
        own: Any,
        ask_judge: Callable[[bytes], bytes],
        own_class: Callable[[str], Any],
    ) -> None:
        self.__name__ = name
        self._parameters = parameters
        self._own = own
        self._ask_judge = ask_judge
        self._revivers = revivers(own_class)
        self._told = False

    def __get__(self, instance: Any, kind: Any = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._by_reference(self._positional(args, kwargs))
        except _CannotCross:
            # The judge is told, so that feedback claims no help that was not given.
            if not self._told:
                self._ask_judge(protocol.STAND_IN + wire.encode(self.__name__, as_argument))
            self._told = True
        if self._own is None:
            raise NameError(f"name {self.__name__!r} is not defined", name=self.__name__)
        return self._own(*args, **kwargs)

    def _positional(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """Order the arguments as the starter does. The student may have renamed or added some."""
        if self._parameters is None:
            raise _CannotCross
        count = len(self._parameters)
        if len(args) == count and not kwargs:
            return args
        try:
            if self._own is None:  # the reference's defaults fill in the rest
                given = self._parameters[len(args) :][: len(kwargs)]
                return (*args, *(kwargs[name] for name in given))
            bound = inspect.signature(self._own).bind(*args, **kwargs)
        except (KeyError, TypeError, ValueError):
            raise _CannotCross from None
        for extra in list(bound.signature.parameters.values())[count:]:
            if bound.arguments.get(extra.name, extra.default) is not extra.default:
                raise _CannotCross
        bound.apply_defaults()
        return bound.args[:count]

    def _by_reference(self, args: tuple[Any, ...]) -> Any:
        if "torch" not in sys.modules:
            # The student's own function may take lists, where the reference expects arrays.
            return self._ask(tuple(map(_as_array, args)))[0]
        from autograder.worker import training_state

        if not training_state.has_optimiser(args):
            return models().differentiable(functools.partial(self._ask, args), args)
        try:
            before = training_state.capture(args)
        except KeyError:
            raise _CannotCross from None
        result, after = self._ask(training_state.without_optimisers(args), state=before)[0]
        training_state.restore(args, after)
        return result

    def _ask(
        self,
        args: tuple[Any, ...],
        wrt: tuple[int, ...] = (),
        upstream: Any = None,
        state: Any = None,
    ) -> tuple[Any, list[bool]]:
        """Give the reference's result, and which of its items have a gradient."""
        wants = (protocol.OBJECTS, *[protocol.CHANGES] * (upstream is None and state is None))
        call = protocol.Call(self.__name__, args, None, False, wrt, upstream, state, wants)
        try:
            question = wire.encode(call, as_argument)
        except (TypeError, wire.TooLarge):
            raise _CannotCross from None
        reply = self._ask_judge(protocol.STAND_IN + question)
        if reply[:1] != protocol.VALUE:
            raise _CannotCross
        try:
            result, _, *rest = wire.decode(reply, self._revivers, start=1)
        except LookupError:  # it holds an object of a class that only the reference has
            raise _CannotCross from None
        more = rest[0] if rest else {}
        if "changes" in more:
            repeat_changes(dict(enumerate(args)), *more["changes"])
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
