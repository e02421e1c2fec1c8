"""Stops the reference, as a stand-in, from doing the work of the part that is being marked.

A check may reach that part through another one, and a student's version could pass its whole job to
another whose reference passes it back. So the reference's calls of a marked method go to the
student's. A function may sit in a table, where it cannot be replaced, so its call is refused.
"""

import contextlib
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import FrameType
from typing import Any

from autograder.worker import wire
from autograder.worker.arguments import as_argument
from autograder.worker.protocol import CAME_BACK, Refusal
from autograder.worker.stand_ins.asking import CallBack
from autograder.worker.stand_ins.question import Host

_WATCHED_CALLS = 20  # a job that is passed on comes back at once


def arguments_digest(values: Iterable[Any]) -> str | None:
    """Hash arguments as a judge would read them, where a tensor is an array."""
    try:
        plain = wire.decode(wire.encode([*values], as_argument))
        return hashlib.sha256(wire.encode(plain, wire.reject)).hexdigest()
    except (TypeError, wire.TooLarge, wire.Malformed):
        return None


def guard(avoided: Any, host: Host) -> contextlib.AbstractContextManager[None]:
    """Make the guard that an AVOID request describes."""
    match avoided:
        case {"function": function, "parameters": parameters, "digest": digest}:
            return _without_call(function, parameters, digest)
        case {"class": name, "methods": methods, "may_run": may_run}:
            return _calling_back(name, methods, may_run, host)
    return contextlib.nullcontext()


@contextlib.contextmanager
def _calling_back(top: str, methods: list[str], may_run: list[str], host: Host) -> Iterator[None]:
    kind = host.part(top)
    marked = {id(vars(kind)[name]): name for name in methods if name in vars(kind)}
    # A method may have a second name, as after `__call__ = forward`.
    own = {name: item for name, item in vars(kind).items() if id(item) in marked}
    try:
        for name, item in own.items():
            method = marked[id(item)]
            if isinstance(item, property | cached_property):
                read = item.fget if isinstance(item, property) else item.func
                back = CallBack(f".{method}", read, method in may_run, host)
                setattr(kind, name, property(back, getattr(item, "fset", None)))
            else:
                back = CallBack(f"{top}.{method}", getattr(kind, name), method in may_run, host)
                is_unbound = isinstance(item, staticmethod | classmethod)
                setattr(kind, name, staticmethod(back) if is_unbound else back)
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
