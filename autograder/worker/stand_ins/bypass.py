"""Stops the reference, as a stand-in, from doing the work of the part that is being marked.

A check may reach that part through another one, whose reference calls the reference's version where
a right function would call the student's. And where two functions call each other, a student's
could pass its whole job to the other one, whose reference would pass it back.
"""

import contextlib
import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any, NoReturn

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


def guard(avoided: Any, find: Callable[[str], Any]) -> contextlib.AbstractContextManager[None]:
    """Make the guard that an AVOID request describes. `find` gives a class by its name."""
    match avoided:
        case {"function": function, "parameters": parameters, "digest": digest}:
            return _without_call(function, parameters, digest)
        case {"class": name, "methods": methods}:
            return _without_methods(find(name), methods)
    return contextlib.nullcontext()


@contextlib.contextmanager
def _without_methods(kind: type, names: list[str]) -> Iterator[None]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Refusal(CAME_BACK)

    barred = [vars(kind)[name] for name in names if name in vars(kind)]
    # A method may have a second name, as after `__call__ = forward`.
    own = {name: item for name, item in vars(kind).items() if any(item is one for one in barred)}
    try:
        for name, item in own.items():
            setattr(kind, name, property(refuse) if isinstance(item, property) else refuse)
        yield
    finally:
        for name, item in own.items():
            setattr(kind, name, item)


@contextlib.contextmanager
def _without_call(function: str, parameters: list[str], digest: str | None) -> Iterator[None]:
    """Refuse a call of `function` whose `parameters` have this digest or, with None, any call."""
    left = _WATCHED_CALLS

    def watch(frame: FrameType, event: str, _: Any) -> None:
        nonlocal left
        if event == "call" and frame.f_code.co_qualname == function:
            if not digest or arguments_digest(map(frame.f_locals.get, parameters)) == digest:
                raise Refusal(CAME_BACK)
            left -= 1
            if not left:
                sys.setprofile(None)

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(None)
