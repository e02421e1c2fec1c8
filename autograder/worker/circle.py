"""Stops the reference from answering, as a stand-in, the very call that is being marked.

Where two functions call each other, a student's could pass its whole job to the other one, whose
reference would pass it back to the reference's own. A right function never does so, since it would
not end.
"""

import contextlib
import hashlib
import sys
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

from autograder.worker import wire
from autograder.worker.arguments import as_argument
from autograder.worker.protocol import CAME_BACK, Refusal

_WATCHED_CALLS = 20  # a job that is passed on comes back at once


def arguments_digest(values: Iterable[Any]) -> str | None:
    """Hash arguments as a judge would read them, where a tensor is an array."""
    try:
        plain = wire.decode(wire.encode([*values], as_argument))
        return hashlib.sha256(wire.encode(plain, wire.reject)).hexdigest()
    except (TypeError, wire.TooLarge, wire.Malformed):
        return None


@contextlib.contextmanager
def avoiding(function: str, parameters: list[str], digest: str) -> Iterator[None]:
    """Refuse to go on with a call of `function` whose `parameters` have this digest."""
    left = _WATCHED_CALLS

    def watch(frame: FrameType, event: str, _: Any) -> None:
        nonlocal left
        if event == "call" and frame.f_code.co_qualname == function:
            if arguments_digest(map(frame.f_locals.get, parameters)) == digest:
                raise Refusal(CAME_BACK)
            left -= 1
            if not left:
                sys.setprofile(None)

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(None)
