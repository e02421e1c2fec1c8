"""Takes the place of a function that the student got wrong, and asks the judge for its result."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from autograder.worker import protocol, wire
from autograder.worker.arguments import REVIVERS, as_argument, models


class _NotLent(Exception):
    """This call cannot cross to the reference: it holds an optimiser, say."""


class StandIn:
    def __init__(
        self, name: str, parameters: list[str], own: Any, ask_judge: Callable[[bytes], bytes]
    ) -> None:
        self.__name__ = name
        self._parameters = parameters
        self._own = own
        self._ask_judge = ask_judge

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            positional = self._positional(args, kwargs)
            if "torch" in sys.modules:
                borrow = functools.partial(self._borrow, positional)
                return models().differentiable(borrow, positional)
            return self._borrow(positional, (), None)
        except _NotLent:
            self._ask_judge(protocol.BORROW)  # so that feedback claims no help that was not given
        if self._own is None:
            raise NameError(f"name {self.__name__!r} is not defined", name=self.__name__)
        return self._own(*args, **kwargs)

    def _positional(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """The student's own definition may rename parameters, give them defaults or add some."""
        count = len(self._parameters)
        if len(args) == count and not kwargs:
            return args
        try:
            if self._own is None:
                return (*args, *(kwargs[name] for name in self._parameters[len(args) :]))
            bound = inspect.signature(self._own).bind(*args, **kwargs)
        except (KeyError, TypeError, ValueError):
            raise _NotLent from None
        if not bound.arguments.keys() <= set(list(bound.signature.parameters)[:count]):
            raise _NotLent
        bound.apply_defaults()
        return bound.args[:count]

    def _borrow(self, args: tuple[Any, ...], wrt: tuple[int, ...], upstream: Any) -> Any:
        call = protocol.Call(self.__name__, args, None, False, wrt, upstream)
        try:
            question = wire.encode(call, as_argument)
        except (TypeError, wire.TooLarge):
            raise _NotLent from None
        reply = self._ask_judge(protocol.BORROW + question)
        if reply[:1] != protocol.VALUE:
            raise _NotLent
        return wire.decode(reply[1:], REVIVERS)[0]
