"""The `student` and `reference` fixtures: they look like modules, and send every call away."""

from functools import partial
from typing import Any, NoReturn

from autograder.checks import direct
from autograder.checks.compare import Named, kind_of
from autograder.checks.conversation import Conversation, Garbled
from autograder.worker import protocol
from autograder.worker.protocol import Call
from autograder.worker.wire import Handle


class Remote:
    """A function or an object in the worker. Calls, attributes and items go to the real one."""

    _conversation: Conversation
    _target: str | Handle

    def __init__(self, conversation: Conversation, target: str | Handle) -> None:
        vars(self).update(_conversation=conversation, _target=target)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Plain data comes back as a copy. A method's or a class's object stays, as a Remote."""
        conversation, target = self._conversation, self._target
        if target in conversation.exercise.classes:
            return self.kept(*args, **kwargs)
        result = conversation.call(Call(target, args, kwargs))
        spec = conversation.exercise.spec.functions.get(str(target))
        may_be_object = isinstance(target, Handle) or conversation.holds or (spec and spec.once)
        if isinstance(result, Handle) and may_be_object:
            return Remote(conversation, result)
        if conversation.is_marked:
            direct.returning(result, conversation.note_comparison)
        return result

    def kept(self, /, *args: Any, **kwargs: Any) -> "Remote":
        """Call, and leave the result in the worker, still attached to its graph."""
        return self._kept(Call(self._target, args, kwargs, keep=True))

    def _kept(self, call: Call) -> "Remote":
        handle = self._conversation.call(call)
        if not isinstance(handle, Handle):
            raise Garbled
        return Remote(self._conversation, handle)

    @property
    def gradient(self) -> Any:
        """The object's own method of this name if the starter has one, and otherwise ours."""
        target, defined = self._target, self._conversation.exercise.definitions
        is_object = isinstance(target, Handle) and not target.path
        is_own = is_object and f"{target.type_name}.gradient" in defined  # type: ignore[union-attr]
        return self._inner("gradient") if is_own else self._gradient

    def _gradient(
        self, /, *args: Any, wrt: int | tuple[int, ...] = 0, upstream: Any = None, **kwargs: Any
    ) -> Any:
        """Give the gradient of sum(result * upstream) for the tensors at positions `wrt`."""
        positions = (wrt,) if isinstance(wrt, int) else wrt
        found = self._conversation.call(
            Call(self._target, args, kwargs, False, positions, upstream)
        )
        if type(found) is not tuple or len(found) != len(positions):
            raise Garbled
        is_one, conversation = isinstance(wrt, int), self._conversation
        result = found[0] if is_one else found
        if conversation.is_marked:
            direct.returning(result, partial(conversation.note_comparison, of_first=is_one))
        return result

    def handle_in(self, conversation: Conversation) -> Handle:
        """Give what stands for this object among the arguments of a call."""
        if not isinstance(self._target, Handle):
            raise TypeError(
                f"`{self._target}` cannot be an argument. Pass a `formula` in its place"
            )
        if self._conversation is not conversation:
            raise TypeError("an object can be passed only to the side that holds it")
        return self._target

    def __getattr__(self, name: str) -> "Remote":
        parts = () if name == "_conversation" else self._conversation.exercise.spec.checked
        if name.startswith("_") and not any(part.endswith(f".{name}") for part in parts):
            raise AttributeError(name)
        return self._inner(name)

    def __getitem__(self, key: Any) -> "Remote":
        if type(key) is int:
            return self._inner(key)
        return _tool(self, "getitem").kept(self, self._key(key))

    def __setattr__(self, name: str, value: Any) -> None:
        _tool(self, "setattr")(self, name, value)

    def __delattr__(self, name: str) -> None:
        _tool(self, "delattr")(self, name)

    def __setitem__(self, key: Any, value: Any) -> None:
        _tool(self, "setitem")(self, self._key(key), value)

    def __delitem__(self, key: Any) -> None:
        _tool(self, "delitem")(self, self._key(key))

    def __bool__(self) -> NoReturn:
        raise AssertionError(f"the result is {kind_of(self._target)}, but should be plain data")

    def __eq__(self, other: object) -> bool:
        if isinstance(self._target, Handle) and self._target.path:
            raise TypeError("an attribute stays in the worker: compare what fetch() gives")
        return bool(self)

    def __iter__(self) -> NoReturn:
        raise TypeError("a Remote cannot be unpacked: index it, or fetch() it")

    def __repr__(self) -> str:
        if isinstance(self._target, str):
            return self._target
        return ".".join(map(str, [f"<{self._target.type_name[:30]}>", *self._target.path]))

    def _inner(self, step: str | int) -> "Remote":
        if self._target in self._conversation.exercise.classes:
            return self._kept(Call(self._target, keep=True, wants=(protocol.READ,)))._inner(step)
        if isinstance(self._target, str):
            raise AttributeError(f"`{self._target}` has `kept` and `gradient`, but no `{step}`")
        if self._target.type_name == "NoneType" and not self._target.path:
            raise AssertionError("the result is None")
        return Remote(self._conversation, self._target._replace(path=(*self._target.path, step)))

    def _key(self, key: Any) -> Any:
        """Make any slice in the worker, since it is no plain data."""
        if isinstance(key, slice):
            return _tool(self, "build").kept("builtins.slice", key.start, key.stop, key.step)
        return tuple(map(self._key, key)) if isinstance(key, tuple) else key


class Proxy:
    """`proxy.name` is the function, class or variable of that name, wherever its code runs."""

    _conversation: Conversation

    def __init__(self, conversation: Conversation) -> None:
        vars(self).update(_conversation=conversation)

    def __getattr__(self, name: str) -> Any:
        conversation = self._conversation
        if name in conversation.exercise.spec.variables:
            value = conversation.call(Call(name, wants=(protocol.READ,)))
            return Remote(conversation, value) if isinstance(value, Handle) else value
        if name not in conversation.exercise.owners:
            raise AttributeError(f"`{name}` is not among the functions in exercise.yaml")
        return Remote(conversation, name)

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError(f"a check cannot set the code's `{name}`. Pass it as an argument")

    def __repr__(self) -> str:
        return "<module>"


def _tool(owner: Proxy | Remote, name: str) -> Remote:
    if isinstance(owner, Handle):
        raise TypeError("to go on with the object that a function returns, call `f.kept(…)`")
    return Remote(owner._conversation, protocol.TOOL_PREFIX + name)


def _named(reply: Any) -> Named:
    match reply:
        case list(values), list(names), list(frozen) if len(names) == len(values):
            if all(type(name) is str for name in (*names, *frozen)):
                return Named(dict(zip(names, values, strict=True)), frozen)
    raise Garbled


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
    return _tool(remote, "same")(remote) if isinstance(remote, Remote) else remote


def parameters_of(model: Remote) -> Any:
    """List a model's parameters as arrays, in the order that they were registered."""
    return _named(_tool(model, "parameters_of")(model))


def gradients_of(model: Remote) -> Any:
    """List each parameter's `.grad`, with zeros for none."""
    return _named(_tool(model, "gradients_of")(model))


def layers_of(model: Remote) -> Any:
    """List the class names of a model's innermost layers."""
    return _tool(model, "layers_of")(model)


def set_parameters(model: Remote, values: Any) -> None:
    """Overwrite a model's parameters, from `parameters_of`, a dict by name, or a list in order."""
    frozen = values.frozen if isinstance(values, Named) else []
    if not isinstance(values, dict):
        names = (
            values.names if isinstance(values, Named) else (f"#{at}" for at in range(len(values)))
        )
        values = dict(zip(names, values, strict=True))
    _tool(model, "set_parameters")(model, values, frozen)
