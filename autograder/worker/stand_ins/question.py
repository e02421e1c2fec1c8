"""What a stand-in asks of the reference, and the global state that a call depends on."""

import random
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from autograder.worker import protocol
from autograder.worker.stand_ins.heap import Packet


class Host(Protocol):
    """What each side needs of the namespace that it is in."""

    loading: bool  # whether a top-level statement is running, and not a check's call
    setup: protocol.Setup
    ask_judge: Callable[[bytes], bytes]

    def part(self, part: str) -> Any: ...

    def own_class(self, names: list[str]) -> type: ...


class Question(NamedTuple):
    name: str  # of the function or the method; `.size` reads that attribute of the argument
    draws: list[int]  # the global generators that cross with the call, by their places
    call: Packet  # the arguments, the keywords, and torch's gradient mode and default dtype
    computed: list[int]  # see graph.py
    upstream: tuple[Any, ...] | None = None  # if given, the answer is the gradients


def generators() -> list[Any]:
    torch = sys.modules.get("torch")
    return [random, np.random, *([torch.default_generator] if torch else ())]


def next_draws() -> list[float]:
    """Draw a number from each of the `generators`."""
    torch = sys.modules.get("torch")
    more = [torch.rand((), dtype=torch.float64).item()] if torch else []
    return [random.random(), np.random.random(), *more]
