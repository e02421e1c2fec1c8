"""Answers a judge's requests by running a program's code."""

import contextlib
import json
import math
import operator
import pkgutil
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.worker import protocol, wire
from autograder.worker.arguments import REVIVERS, models
from autograder.worker.changes import snapshot
from autograder.worker.errors import describe
from autograder.worker.in_place import Original
from autograder.worker.namespace import Namespace
from autograder.worker.program import Statement
from autograder.worker.protocol import Call, Refusal, Setup
from autograder.worker.stand_ins import answering, bypass
from autograder.worker.tracing import Tracer

_TOOLS: dict[str, Callable[..., Any]] = {
    "same": lambda value: value,
    "formula": lambda source, **names: eval(source, {"np": np, **names}),
    "build": lambda name, *args, **kwargs: pkgutil.resolve_name(name)(*args, **kwargs),
    "setattr": setattr,
    "delattr": delattr,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "delitem": operator.delitem,
}


class Executor:
    """Holds one program at a time. `ask_judge` carries the calls of stand-ins."""

    def __init__(self, ask_judge: Callable[[bytes], bytes] = lambda _: protocol.REFUSED) -> None:
        self.notes_overflow = True  # which it does by taking over numpy's handling of errors
        self._ask_judge = ask_judge
        self._namespace = Namespace(Setup([], (), {}), ask_judge)
        self._kept: list[Any] = []
        self._was_called = False  # whether a function of the program's is being called
        self._looks_up = False  # whether the check is reaching into an object
        self._tracer: Tracer | None = None
        self._avoided: Any = None  # by the next question of a stand-in's
        self._once: dict[tuple[object, ...], Any] = {}  # results and exceptions: see _once_key
        self._revivers = REVIVERS | {"h": self._resolve}

    def answer(self, request: bytes | bytearray) -> bytes:
        """Answer a request. A bytearray is emptied once it is read, as it may hold a data set."""
        kind = request[:1]
        if kind == protocol.LOAD:
            return self._load(*json.loads(request[1:]))
        if kind == protocol.TRACE:
            tracer, self._tracer = self._tracer, None if self._tracer else Tracer()
            return protocol.VALUE + wire.encode(tracer and tracer.stop(), self._keep)
        if kind == protocol.AVOID:
            self._avoided = json.loads(request[1:])
            return protocol.VALUE
        if kind == protocol.FIRST_CALL:
            self._kept.clear()
        self._was_called = self._looks_up = False
        try:
            if kind == protocol.STAND_IN:
                avoided, self._avoided = self._avoided, None
                with bypass.guard(avoided, self._namespace):
                    return answering.answer(request, self._namespace)
            call = Call(*wire.decode(request, self._revivers, start=1))
            most = protocol.changes_bytes(self._namespace.setup.result_bytes, len(request))
            if isinstance(request, bytearray):
                request.clear()
            return protocol.VALUE + self._encoded(call, most, *self._call(call))
        except wire.TooLarge:
            return protocol.REFUSED + wire.encode(protocol.TOO_LARGE, self._keep)
        except Refusal as refusal:
            return protocol.REFUSED + wire.encode(str(refusal), self._keep)
        except BaseException as error:
            described = describe(self._namespace.root_cause(error), self._was_called)
            if self._looks_up and described.cause == "exception" and not described.frames:
                described = described._replace(cause="lookup")
            watcher = self._namespace.watcher
            reply = (*described, watcher.report()) if watcher else described
            return protocol.RAISED + wire.encode(reply, self._keep)

    def _load(self, fields: list[Any] | None, statements: list[Any]) -> bytes:
        if fields:
            setup = Setup(*fields)
            self._namespace.close()
            self._namespace = Namespace(setup, self._ask_judge)
            # A part's earlier versions would only fill the memory, and an exception's frames point
            # into the last program.
            self._once = {
                key: result
                for key, result in self._once.items()
                if key[0] != setup.part and not isinstance(result, BaseException)
            }
        for index, statement in statements:
            self._namespace.run(index, Statement(*statement))
        return protocol.VALUE

    def _call(self, call: Call) -> tuple[Any, list[int | str], dict[str, Any]]:
        """Give the result, the arguments that changed, and what else the judge asked for."""
        kwargs, watcher = call.kwargs or {}, self._namespace.watcher
        arguments = call.arguments
        inputs = [call.args[at].requires_grad_() for at in call.wrt]
        originals, copies = {}, {}
        if protocol.CHANGES in call.wants:
            originals = {k: Original(v) for k, v in arguments.items() if k not in call.remote}
        else:  # objects that the suite keeps in the worker are there to be changed
            copies = {k: v for k, v in arguments.items() if not any(v is o for o in self._kept)}
        before = {key: snapshot(value) for key, value in copies.items()}
        if watcher:
            watcher.begin_call()
        troubles: set[str] = set()  # numpy's words, such as "overflow"

        def note(word: str, _: int) -> None:
            troubles.add(word)
            warnings.warn(word, RuntimeWarning, stacklevel=2)  # the code may be waiting for it

        noting = np.errstate(all="call", under="ignore", call=note)
        with noting if self.notes_overflow else contextlib.nullcontext():
            result = self._result(call, kwargs)
        self._was_called = self._looks_up = False  # no error from here on is that call's
        changed = [key for key, old in before.items() if snapshot(arguments[key]) != old]
        more = watcher.report() if watcher else {}
        if altered := {key: found for key, item in originals.items() if (found := item.changes())}:
            changed, more["changes"] = [*altered], altered
        if call.once:  # a check that shares the result also shares what the call changed and broke
            changed, more = self._once.setdefault((*self._once_key(call), "rest"), (changed, more))
            more = dict(more)
        if troubles and not _is_finite(result):
            more["overflowed"] = "overflow" in troubles
        if protocol.HOLD in call.wants:
            more["held"] = self._keep(result).number
        if inputs:
            result = models().gradients(result, inputs, call.upstream)
        if call.keep and protocol.READ in call.wants:  # a class, for calls of its static methods
            return self._keep(result)._replace(type_name=call.target), changed, more
        return self._keep(result) if call.keep else result, changed, more

    def _result(self, call: Call, kwargs: dict[str, Any]) -> Any:
        function = self._function(call.target)
        is_own = _is_part(call.target) or "/" in str(getattr(function, "__module__", ""))
        self._was_called = callable(function) and is_own  # only a program's modules have a slash
        self._looks_up = function is operator.getitem
        if protocol.READ in call.wants:
            return sorted(function, key=str) if isinstance(function, set) else function
        if (watcher := self._namespace.watcher) and _is_part(call.target):
            watcher.answering(function)
        if not call.once:
            return function(*call.args, **kwargs)
        key = self._once_key(call)
        if key not in self._once:
            try:
                self._once[key] = function(*call.args, **kwargs)
            except Exception as error:
                self._once[key] = error
        if isinstance(self._once[key], BaseException):
            raise self._once[key]
        return self._once[key]

    def _once_key(self, call: Call) -> tuple[object, ...]:
        """Name a result by all that it depends on: the arguments, the code and its stand-ins."""
        setup = self._namespace.setup
        helped = sorted(
            name for name, parameters in setup.stand_ins.items() if parameters is not None
        )
        return call.target, call.once, setup.versions.get(call.target.partition(".")[0]), *helped

    def _encoded(
        self, call: Call, with_changes: int, result: Any, changed: Any, more: dict[str, Any]
    ) -> bytes:
        """Encode a reply, which may take `with_changes` bytes if it holds changed arguments."""
        most = with_changes if "changes" in more else self._namespace.setup.result_bytes

        def encode(value: Any) -> bytes:
            reply = (value, changed, more) if more else (value, changed)
            return wire.encode(reply, self._keep, most)

        try:
            return encode(result)
        except Exception as error:
            if isinstance(error, wire.TooLarge):
                with contextlib.suppress(wire.TooLarge, ValueError):
                    return encode(_with_arrays(result, most))
            if protocol.HOLD not in call.wants or not isinstance(result, tuple | list):
                raise
        # A cache may hold anything, since the check only hands it back.
        items = list(result)
        for at, item in enumerate(items):
            try:
                encode(items[: at + 1])
            except Exception:
                items[at] = self._keep(item)
        return encode(tuple(items))

    def _function(self, target: Any) -> Any:
        if _is_part(target):
            return self._namespace.part(target)
        if not isinstance(target, str):
            return target
        name = target.removeprefix(protocol.TOOL_PREFIX)
        return _TOOLS.get(name) or getattr(models(), name)

    def _keep(self, value: Any) -> wire.Handle:
        self._kept.append(value)
        return wire.Handle(len(self._kept) - 1, type(value).__name__)

    def _resolve(self, handle: wire.Handle) -> Any:
        value, self._looks_up = self._kept[handle.number], True
        for step in handle.path:
            value = getattr(value, step) if isinstance(step, str) else value[step]
        self._looks_up = False
        return value


def _with_arrays(result: Any, most_bytes: int) -> Any:
    """Turn a result's lists of numbers into arrays, which may be far longer than a list."""
    if isinstance(result, tuple):
        return tuple(_with_arrays(item, most_bytes) for item in result)
    first, shape = result, list[int]()
    while isinstance(first, list) and first and len(shape) < wire.MAX_AXES:
        shape.append(len(first))
        first = first[0]
    fits = shape and isinstance(first, float | int) and math.prod(shape) <= most_bytes
    return np.array(result) if fits else result


def _is_part(target: Any) -> bool:
    return isinstance(target, str) and not target.startswith(protocol.TOOL_PREFIX)


def _is_finite(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_finite, value[:10]))
    is_real = (
        isinstance(value, float | np.ndarray | np.floating) and np.asarray(value).dtype.kind == "f"
    )
    return not is_real or bool(np.isfinite(value).all())
