"""Answers a judge's requests by running a program's code."""

import json
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.worker import protocol, wire
from autograder.worker.arguments import REVIVERS, models
from autograder.worker.errors import describe
from autograder.worker.namespace import Namespace
from autograder.worker.program import Statement
from autograder.worker.protocol import Call, Setup


class Executor:
    """Holds one program at a time. `ask_judge` carries the calls of stand-ins."""

    def __init__(self, ask_judge: Callable[[bytes], bytes] = lambda _: protocol.REFUSED) -> None:
        self._ask_judge = ask_judge
        self._namespace = Namespace(Setup([], (), {}, {}, None), ask_judge)
        self._kept: list[Any] = []
        self._revivers: dict[str, wire.Reviver] = {**REVIVERS, "h": self._resolve}

    def answer(self, request: bytes) -> bytes:
        kind, data = request[:1], request[1:]
        if kind == protocol.LOAD:
            return self._load(*json.loads(data))
        if kind == protocol.FIRST_CALL:
            self._kept.clear()
        return self._call(data)

    def _load(self, setup: list[Any] | None, statements: list[Any]) -> bytes:
        if setup:
            self._namespace.close()
            self._namespace = Namespace(Setup(*setup), self._ask_judge)
        for index, fields in statements:
            self._namespace.run(index, Statement(*fields))
        return protocol.VALUE

    def _call(self, data: bytes) -> bytes:
        try:
            call = Call(*wire.decode(data, self._revivers))
            if call.training_state:
                return protocol.VALUE + wire.encode((self._train(call), []), self._keep)
            kwargs = call.kwargs or {}
            arguments = dict(enumerate(call.args)) | kwargs
            # Objects that the suite keeps in the worker are there to be changed.
            before = {
                key: _snapshot(value)
                for key, value in arguments.items()
                if not any(value is kept for kept in self._kept)
            }
            inputs = [call.args[at].requires_grad_() for at in call.wrt]
            result = self._function(call.target)(*call.args, **kwargs)
            changed = [key for key, old in before.items() if _snapshot(arguments[key]) != old]
            if inputs:
                result = models().gradients(result, inputs, call.upstream)
                if result is None:
                    return protocol.REFUSED + wire.encode(protocol.NOT_DIFFERENTIABLE, self._keep)
            if call.keep:
                result = self._keep(result)
            return protocol.VALUE + wire.encode((result, changed), self._keep)
        except wire.TooLarge:
            return protocol.REFUSED + wire.encode(protocol.TOO_LARGE, self._keep)
        except BaseException as error:
            described = describe(self._namespace.root_cause(error))
            return protocol.RAISED + wire.encode(described, self._keep)

    def _train(self, call: Call) -> tuple[Any, Any]:
        from autograder.worker import training_state

        args = training_state.restore(call.args, call.training_state)
        return self._function(call.target)(*args), training_state.capture(args)

    def _function(self, target: Any) -> Any:
        if not isinstance(target, str):
            return target
        if not target.startswith(protocol.TOOL_PREFIX):
            return self._namespace.part(target)
        tools: dict[str, Callable[..., Any]] = {
            "same": lambda value: value,
            "part": self._namespace.part,
            "formula": lambda source, **names: eval(source, {"np": np, **names}),
            "build": lambda name, *args, **kwargs: pkgutil.resolve_name(name)(*args, **kwargs),
        }
        name = target.removeprefix(protocol.TOOL_PREFIX)
        return tools.get(name) or getattr(models(), name)

    def _keep(self, value: Any) -> wire.Handle:
        self._kept.append(value)
        return wire.Handle(len(self._kept) - 1, type(value).__name__)

    def _resolve(self, handle: wire.Handle) -> Any:
        value = self._kept[handle.number]
        for step in handle.path:
            value = getattr(value, step) if isinstance(step, str) else value[step]
        return value


def _snapshot(value: Any) -> Any:
    """Copy enough of an argument to tell afterwards whether the call changed it."""
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, (float, int, str)):
        return repr(value) if value != value else value
    if isinstance(value, (list, tuple)):
        return [_snapshot(item) for item in value]
    if isinstance(value, dict):
        return {key: _snapshot(item) for key, item in value.items()}
    if torch := sys.modules.get("torch"):
        if isinstance(value, torch.Tensor):
            return _snapshot(value.numpy(force=True))
        if isinstance(value, torch.nn.Module):
            return _snapshot([value._parameters, value._buffers, value._modules])
    return None
