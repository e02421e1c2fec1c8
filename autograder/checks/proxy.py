"""The `student` and `reference` fixtures: they look like modules, and send every call away."""

import builtins
from collections.abc import Callable
from typing import Any, NoReturn, get_args

from autograder.checks.compare import kind_of
from autograder.course.model import Exercise
from autograder.course.result import ErrorCause
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.protocol import Call, Error
from autograder.worker.wire import Handle

# A check may expect one of these with pytest.raises.
_EXPECTABLE = ("ValueError", "TypeError", "IndexError", "KeyError", "ZeroDivisionError")
_REFUSALS = {
    protocol.TOO_LARGE: "the result is far too large to be the answer",
    protocol.NOT_DIFFERENTIABLE: (
        "the result cannot be differentiated. Keep it a tensor all the way: `.item()`, "
        "`.detach()`, `float()` and numpy all cut the graph"
    ),
}


class Raised(Exception):
    """The code in the worker raised."""

    error: Error
    cause: ErrorCause


class Garbled(BaseException):
    """A reply that no honest worker sends. No check should catch it."""


class Conversation:
    """The calls that one run of one check makes, and the replies."""

    def __init__(self, exercise: Exercise, send: Callable[[bytes], bytes]) -> None:
        self.exercise = exercise
        self._send = send
        self.steps: list[tuple[bytes, bytes]] = []
        self.parts: list[str] = []  # those that the check has used, in order
        self.last_call = b""  # the last request that was not for a tool
        self.last_result: Any = None
        self.changed: set[str] = set()
        self.origins: dict[int, bytes] = {}  # the request that made each kept object

    def call(self, call: Call) -> Any:
        kind = protocol.CALL if self.steps else protocol.FIRST_CALL
        request = kind + wire.encode(call, self._argument)
        named = isinstance(call.target, str)
        is_tool = named and call.target.startswith(protocol.TOOL_PREFIX)
        if not is_tool:
            self.last_call = request
        if named and not is_tool and call.target not in self.parts:
            self.parts.append(call.target)
        reply = self._send(request)
        self.steps.append((request, reply))
        self.last_result, changed = read_reply(reply)
        if call.keep and isinstance(self.last_result, Handle):
            self.origins[self.last_result.number] = request
        if named and not is_tool:
            names = dict(enumerate(self.exercise.signatures.get(call.target, ())))
            given = {at: names.get(at, f"argument {at + 1}") for at in range(len(call.args))}
            passed = given | {name: name for name in call.kwargs or {}}
            self.changed.update(passed[key] for key in changed if key in passed)
        return self.last_result

    def _argument(self, value: Any) -> Handle | wire.Layers:
        if not isinstance(value, Remote):
            return as_argument(value)
        if value._conversation is not self or not isinstance(value._target, Handle):
            raise TypeError("an object can be passed only to the side that holds it")
        return value._target


def read_reply(reply: bytes) -> tuple[Any, list[int | str]]:
    """Give the result and the changed arguments, or raise the failure that the reply reports."""
    try:
        content = wire.decode(reply[1:], {"m": wire.reject})
    except wire.Malformed:
        raise Garbled from None
    match reply[:1], content:
        case protocol.VALUE, (result, list(changed)) if all(type(c) in (int, str) for c in changed):
            return result, changed
        case protocol.RAISED, (str(type_name), str(text), list(frames), cause, str(name)) if (
            type(cause) is str and cause in get_args(ErrorCause) and all(map(_is_frame, frames))
        ):
            bases = (getattr(builtins, type_name),) if type_name in _EXPECTABLE else ()
            raised = type("Raised", (Raised, *bases), {})(f"{type_name}: {text}")
            raised.error = Error(type_name[:60], text[:600], frames[-12:], cause, name[:600])
            raised.cause = cause
            raise raised
        case protocol.REFUSED, str(reason) if reason in _REFUSALS:
            raise AssertionError(_REFUSALS[reason])
    raise Garbled


def _is_frame(frame: Any) -> bool:
    return type(frame) is tuple and [*map(type, frame)] == [int, int]


class Remote:
    """A function or an object in the worker. Calls and attributes go to the real one."""

    def __init__(self, conversation: Conversation, target: str | Handle) -> None:
        self._conversation = conversation
        self._target = target

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Plain data comes back as a copy. A method's or a class's object stays, as a Remote."""
        if self._target in self._conversation.exercise.classes:
            return self.kept(*args, **kwargs)
        result = self._conversation.call(Call(self._target, args, kwargs))
        if isinstance(result, Handle) and isinstance(self._target, Handle):
            return Remote(self._conversation, result)
        return result

    def kept(self, /, *args: Any, **kwargs: Any) -> "Remote":
        """Call, and leave the result in the worker, still attached to its graph."""
        handle = self._conversation.call(Call(self._target, args, kwargs, keep=True))
        if not isinstance(handle, Handle):
            raise Garbled
        return Remote(self._conversation, handle)

    def gradient(
        self, /, *args: Any, wrt: int | tuple[int, ...] = 0, upstream: Any = None, **kwargs: Any
    ) -> Any:
        """Give the gradient of sum(result * upstream) for the tensors at positions `wrt`."""
        positions = (wrt,) if isinstance(wrt, int) else wrt
        found = self._conversation.call(
            Call(self._target, args, kwargs, False, positions, upstream)
        )
        if type(found) is not tuple or len(found) != len(positions):
            raise Garbled
        return found[0] if isinstance(wrt, int) else found

    def __getattr__(self, name: str) -> "Remote":
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, step: str | int) -> "Remote":
        if isinstance(self._target, str):
            raise AttributeError(f"`{self._target}` has `kept` and `gradient`, but no `{step}`")
        return Remote(self._conversation, self._target._replace(path=(*self._target.path, step)))

    def __bool__(self) -> NoReturn:
        raise AssertionError(f"the result is {kind_of(self._target)}, but should be plain data")

    def __iter__(self) -> NoReturn:
        raise TypeError("a Remote cannot be unpacked: index it, or fetch() it")


class Proxy:
    """`proxy.name` is the function or class of that name, wherever its code runs."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation

    def __getattr__(self, name: str) -> Remote:
        if name.startswith("_") or name not in self._conversation.exercise.spec.functions:
            raise AttributeError(f"`{name}` is not among the functions in exercise.yaml")
        return Remote(self._conversation, name)


def _tool(owner: Proxy | Remote, name: str) -> Remote:
    return Remote(owner._conversation, protocol.TOOL_PREFIX + name)


def keep(side: Proxy, value: Any) -> Remote:
    """Put a tensor or a model in the worker, to pass the same one to several calls."""
    return _tool(side, "same").kept(value)


def build(side: Proxy, dotted_name: str, /, *args: Any, **kwargs: Any) -> Remote:
    """Make a library's object in the worker: build(student, "torch.optim.SGD", ..., lr=0.1)."""
    return _tool(side, "build").kept(dotted_name, *args, **kwargs)


def formula(side: Proxy, source: str, /, **names: Any) -> Remote:
    """Make a function to pass as an argument: formula(student, "lambda w: c @ w", c=c)."""
    return _tool(side, "formula").kept(source, **names)


def fetch(remote: Remote) -> Any:
    """Copy a kept value or an attribute out of the worker, as in `fetch(net.training)`."""
    return _tool(remote, "same")(remote)


def parameters_of(model: Remote) -> Any:
    """List a model's parameters as arrays, in the order that they were registered."""
    return _tool(model, "parameters_of")(model)


def gradients_of(model: Remote) -> Any:
    """List each parameter's `.grad`, with zeros for none."""
    return _tool(model, "gradients_of")(model)


def layers_of(model: Remote) -> Any:
    """List the class names of a model's innermost layers."""
    return _tool(model, "layers_of")(model)


def set_parameters(model: Remote, values: list[Any]) -> None:
    """Overwrite a model's parameters, in the order of `parameters_of`."""
    _tool(model, "set_parameters")(model, values)
