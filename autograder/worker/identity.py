"""Keeps the identity of the objects that a stand-in's call carries, such as a graph's nodes.

Each object crosses once, with a number. Wherever it stands again, in the arguments or in the
reply, only a Token with that number crosses. What the call did to each object comes back apart.
"""

import copy
from typing import Any

import numpy as np

from autograder.worker import wire
from autograder.worker.arguments import (
    GENERATOR,
    NUMBER,
    Token,
    as_argument,
    is_own,
    is_plain,
    with_gradients,
)
from autograder.worker.changes import is_torch, updated
from autograder.worker.exact import refilled

_HELD_ITEMS = 1_000


class Sent:
    """The student's side. `values` holds all that has a number.

    With `draws`, numpy's generators cross too. That needs a call that is made only once.
    """

    def __init__(self, arguments: list[Any], draws: bool) -> None:
        self._draws = draws
        self.values: list[Any] = []
        self._arguments = arguments
        self._numbers: dict[int, int] = {}  # by id

    def described(self, value: Any) -> wire.Layers:
        """Leave here what an argument holds and cannot send. The reference may not need it."""
        if id(value) in self._numbers:
            return as_argument(Token(self._numbers[id(value)]))
        is_generator = isinstance(value, np.random.Generator)
        if self._draws and is_generator and type(value.bit_generator) is np.random.PCG64:
            return wire.Layers((GENERATOR, {"state": state_of(value), NUMBER: self._number(value)}))
        is_argument = any(value is given for given in self._arguments)
        # A set of objects may lead to a whole graph, and a vocabulary would cross with every call.
        is_heavy = isinstance(value, set) and (len(value) > _HELD_ITEMS or not is_plain(value))
        if is_heavy and not is_argument:
            return as_argument(Token(self._number(value)))
        try:
            layers = with_gradients(value)
        except TypeError:
            if is_argument:
                raise
            return as_argument(Token(self._number(value)))
        if not is_own(value) or is_torch(value, "Module"):
            return layers
        name, attributes, *rest = layers.description
        return wire.Layers((name, attributes | {NUMBER: self._number(value)}, *rest))

    def restore(self, states: dict[int, Any]) -> None:
        """Bring the numbered objects to the states that the call left their copies in."""
        for number, state in states.items():
            if isinstance(value := self.values[number], np.random.Generator):
                value.bit_generator.state = state
            else:
                updated(vars(value), state)

    def _number(self, value: Any) -> int:
        self.values.append(value)
        return self._numbers.setdefault(id(value), len(self.values) - 1)


def state_of(value: Any) -> Any:
    """Give what a call may change in a numbered object."""
    return value.bit_generator.state if isinstance(value, np.random.Generator) else vars(value)


def with_tokens(reply: Any, received: dict[int, Any]) -> Any:
    """Replace, in the reference's reply, each object that it has `received` by its Token."""
    numbers = {id(value): number for number, value in received.items()}

    def replaced(value: Any) -> Any:
        if id(value) in numbers:
            return Token(numbers[id(value)])
        if isinstance(value, tuple | list):
            return refilled(value, map(replaced, value))
        if isinstance(value, set):
            return set(map(replaced, value))
        if isinstance(value, dict):
            like = copy.copy(value)
            for key, item in value.items():
                like[key] = replaced(item)
            return like
        if is_own(value) or is_torch(value, "Module"):
            vars(value).update(replaced(vars(value)))
        return value

    return replaced(reply)
