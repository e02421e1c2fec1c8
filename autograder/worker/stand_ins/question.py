"""What a stand-in asks of the reference, and the global state that a call depends on."""

import random
import sys
from typing import Any, NamedTuple

import numpy as np

from autograder.worker.stand_ins.heap import Packet


class Question(NamedTuple):
    name: str  # of the function or the method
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
