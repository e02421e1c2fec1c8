"""Reads and sets the state of each kind of object that can cross, and that a call can change."""

import copy
import itertools
import random
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from autograder.worker.arguments import with_torch
from autograder.worker.stand_ins.values import OwnClass, dtype_of

_DICTS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter, defaultdict)}
_PLAIN_NAMES = {*_DICTS, "collections", "int", "float", "list", "set", "np", "zeros", "ones"}
_TORCH = "stand_ins.torch_objects"
_HELD_ITEMS = 1_000
_TWISTER_WORDS = 624


class State(NamedTuple):
    form: list[Any]  # its kind, and any plain data that it takes to make one
    items: Sequence[Any] = ()  # the values and objects that it holds
    data: bytes = b""


TOKEN = State(["token"])


class NotCrossed(Exception):
    """Code has tried to use a Token."""


class Token:
    """Stands for what has not crossed. The reference can keep it or hand it back, and no more."""

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise NotCrossed

    def __getattr__(self, name: str) -> NoReturn:
        raise (AttributeError if name.startswith("_") else NotCrossed)(name)

    __bool__ = __iter__ = __len__ = __getitem__ = __call__


@dataclass
class _Copier:
    """Stands for a defaultdict's function that always makes the same, such as `lambda: 1`."""

    sample: Any = None

    def __call__(self) -> Any:
        return copy.deepcopy(self.sample)


def is_heavy(value: Any) -> bool:
    """Say whether a collection may be a whole graph, a vocabulary or a memory of past steps."""
    return isinstance(value, set | deque) and (
        len(value) > _HELD_ITEMS
        or not all(isinstance(item, str | int | float | np.generic) for item in value)
    )


def state_of(value: Any, most_bytes: int) -> State:
    """Give an object's state, or TOKEN if it cannot cross."""
    if isinstance(value, np.ndarray):
        if value.dtype == object and value.nbytes <= most_bytes:
            return State(["ragged", value.shape], [*value.flat])
        if value.dtype.kind not in "biufcU" or value.nbytes > most_bytes:
            return TOKEN
        form = ["array", value.dtype.str, value.shape, isinstance(value, np.matrix)]
        return State(form, [], value.tobytes())
    if isinstance(value, list | set):
        return State(["list" if isinstance(value, list) else "set"], [*value])
    if isinstance(value, deque):
        return State(["deque", value.maxlen], [*value])
    if isinstance(value, dict):
        kind = next(k.__name__ for k in type(value).__mro__ if k in _DICTS.values())
        return State([kind], [_factory_of(value), *flat(value)])
    if isinstance(value, _Copier):
        return State(["copier"], [value.sample])
    if value is random or type(value) is random.Random:
        version, words, normal = value.getstate()
        return State(["Random"], [version, normal], np.array(words, np.uint32).tobytes())
    if value is np.random or isinstance(value, np.random.RandomState):
        _, words, *rest = value.get_state()
        return State(["RandomState"], rest, np.asarray(words).tobytes())
    if isinstance(value, np.random.Generator) and type(value.bit_generator) is np.random.PCG64:
        state = value.bit_generator.state
        return State(["PCG64"], [*state["state"].values(), state["has_uint32"], state["uinteger"]])
    if (torch := with_torch(_TORCH)) and (found := torch.state_of(value, most_bytes)):
        return found  # type: ignore[no-any-return]
    if isinstance(value, SimpleNamespace) or (own_names(value) and hasattr(value, "__dict__")):
        return State(["object", own_names(value)], flat(vars(value)))
    return TOKEN


def _factory_of(mapping: dict[Any, Any]) -> Any:
    factory = getattr(mapping, "default_factory", None)
    if not isinstance(factory, FunctionType) or factory.__closure__:
        return factory
    return _Copier(factory()) if _PLAIN_NAMES.issuperset(factory.__code__.co_names) else factory


def made(state: State, own_class: OwnClass) -> Any:
    """Make an object of a state's kind, for `fill`."""
    match state.form:
        case ["token"]:
            return Token()
        case "array", dtype, shape, is_matrix:
            array = np.empty(shape, dtype_of(dtype))
            return array.view(np.matrix) if is_matrix else array
        case "ragged", shape:
            return np.empty(len(state.items), object).reshape(shape)
        case "deque", longest:
            return deque(maxlen=longest)
        case ["PCG64"]:
            return np.random.Generator(np.random.PCG64(0))
        case "object", names:
            kind = own_class(names) if names else SimpleNamespace
            return kind.__new__(kind)
        case [kind]:
            others = {"Random": random.Random, "RandomState": np.random.RandomState}
            return (_DICTS | others | {"list": list, "set": set, "copier": _Copier})[kind]()
    return with_torch(_TORCH).made(state, own_class)


def fill(value: Any, state: State) -> None:
    """Bring an object to a state."""
    (kind, *form), items, data = state
    if (torch := with_torch(_TORCH)) and torch.fill(value, state):
        return
    if kind == "array":
        value[...] = np.frombuffer(data, dtype_of(form[0])).reshape(form[1])
    elif kind == "ragged":
        for at, item in zip(np.ndindex(value.shape), items, strict=True):
            value[at] = item
    elif kind == "copier":
        (value.sample,) = items
    elif kind in ("list", "deque", "set"):
        value.clear()
        (value.update if kind == "set" else value.extend)(items)
    elif kind in _DICTS:
        value.clear()
        for key, item in paired(items[1:]).items():
            value[key] = item
        if isinstance(value, defaultdict):
            value.default_factory = items[0]
    elif kind == "object":
        vars(value).clear()
        vars(value).update(paired(items))
    elif kind == "Random":
        value.setstate((items[0], tuple(np.frombuffer(data, np.uint32).tolist()), items[1]))
    elif kind == "RandomState":
        if not 0 <= items[0] <= _TWISTER_WORDS:  # numpy would read from any place that it is given
            raise ValueError(items[0])
        value.set_state(("MT19937", np.frombuffer(data, np.uint32), *items))
    elif kind == "PCG64":
        inner = {"state": items[0], "inc": items[1]}
        rest = {"has_uint32": items[2], "uinteger": items[3]}
        value.bit_generator.state = {"bit_generator": kind, "state": inner, **rest}


def finish(value: Any, state: State) -> None:
    """Let an object catch up, once all that it holds has been filled."""
    if torch := with_torch(_TORCH):
        torch.finish(value, state)


def own_names(value: Any) -> list[str]:
    """Name those of an object's classes that are the program's. Only its modules have a slash."""
    return [kind.__name__ for kind in type(value).__mro__ if "/" in kind.__module__]


def flat(mapping: dict[Any, Any]) -> list[Any]:
    return [*itertools.chain.from_iterable(mapping.items())]


def paired(items: Sequence[Any]) -> dict[Any, Any]:
    return dict(zip(items[::2], items[1::2], strict=True))
