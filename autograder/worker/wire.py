"""Plain data as bytes: a JSON outline, then the raw bytes of its arrays. Never a pickle.

The judge decodes what student code wrote, so `decode` bounds everything and raises only
`Malformed`.
"""

import json
import math
import numbers
import struct
import sys
from collections import Counter, OrderedDict
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

import numpy as np

from autograder.worker.tensors import TENSOR, FromTensor, TensorFacts, array_of

MAX_BYTES = 500_000_000  # of a call's arguments, and of any result
RESULT_BYTES = 4_000_000  # unless the exercise allows more
MAX_ITEMS = 200_000  # a dict has two for each key
MAX_DEPTH = 40
MAX_AXES = 8
MAX_INT_BITS = 10_000

_NUMBERS = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16"
_DTYPES = {name: np.dtype(name) for name in _NUMBERS.split()}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_WIDEST = {"b": "b1", "i": "i8", "u": "u8", "f": "f8", "c": "c16"}
_LEAVES = {float, str, bool, type(None)}  # these need no checking
_KEYS = (str, bytes, numbers.Real, Decimal, np.bool_, type(None))  # these arrive hashable
_MAX_EQUAL_HASHES = 1_000
KEPT_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (np.matrix, Counter, OrderedDict)}
_LENGTH = struct.Struct("<I")
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode


class Malformed(Exception):
    """The bytes are not something that `encode` writes."""


class TooLarge(Exception):
    """The value is past a limit on size, count or depth."""


class Handle(NamedTuple):
    """An object that stays in the worker, or what `path` leads to from it."""

    number: int
    type_name: str
    path: tuple[str | int, ...] = ()


class Layers(NamedTuple):
    """A model or another object as plain data: see `arguments.as_argument`."""

    description: Any


Other = Callable[[Any], Handle | Layers]


def encode(
    value: Any,
    other: Other,
    most: int = RESULT_BYTES,
    typed: bool = False,
    tensors: bool = False,
    exact: bool = False,
) -> bytes:
    """Turn a value into at most `most` bytes. `other` replaces what is not plain data.

    With `typed`, the tag "x" notes the type of an array of text or objects, of `KEPT_TYPES`
    and of a sparse tensor. With `exact`, it notes the `TensorFacts` of any tensor that has some.
    With `tensors`, a `FromTensor` is written as a tensor.
    """
    encoder = _Encoder(other, most, typed, tensors, exact)
    outline = _to_json(encoder.outline(value, 0)).encode()
    if len(outline) + encoder.size > most - 100 or len(outline) > RESULT_BYTES:
        raise TooLarge
    return b"".join((_LENGTH.pack(len(outline)), outline, *encoder.arrays))


def is_listed(value: Any) -> bool:
    """Say whether a value is an array of text or objects, which is written as nested lists."""
    return isinstance(value, np.ndarray) and value.dtype.kind in "UO"


class _Encoder:
    def __init__(self, other: Other, most: int, typed: bool, tensors: bool, exact: bool) -> None:
        self._exact = exact
        self._tensors = tensors
        self._typed = typed
        self._most = most
        self.arrays: list[bytes] = []
        self.size = 0
        self._items = 0
        self._other = other

    def outline(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is float or kind is bool or value is None:
            return value
        if kind is np.ndarray or kind is FromTensor:
            if self._typed and is_listed(value):
                return ["x", self._array("a", value, depth + 1), value.dtype.str, *value.shape]
            return self._array("T" if self._tensors and kind is FromTensor else "a", value, depth)
        if kind is int or kind is str:
            if value.bit_length() > MAX_INT_BITS if kind is int else len(value) > RESULT_BYTES:
                raise TooLarge
            return value
        if depth > MAX_DEPTH:
            raise TooLarge
        if kind is Handle:
            return ["h", value.number, value.type_name, *value.path]
        if kind is Layers:
            return ["m", self.outline(value.description, depth + 1)]
        if self._typed and KEPT_TYPES.get(kind.__name__) is kind:
            plain = dict(value) if isinstance(value, dict) else np.asarray(value)
            return ["x", self.outline(plain, depth + 1), kind.__name__]
        if isinstance(value, (tuple, list, range)):
            return self._container("t" if isinstance(value, tuple) else "l", value, depth)
        if isinstance(value, dict):
            items = [item for key, held in value.items() for item in (self._key(key), held)]
            return self._container("d", items, depth)
        if isinstance(value, bytes | bytearray):
            return self._array("b", np.frombuffer(value, np.uint8), depth)
        torch = sys.modules.get("torch")
        if torch and isinstance(value, torch.Tensor):
            return self._tensor(value, depth)
        return self.outline(self._simpler(value), depth + 1)

    def _key(self, key: Any) -> Any:
        """Replace a key that could not be one on the other side, such as a tensor."""
        if isinstance(key, _KEYS) or type(key) is Handle:
            return key
        return (*map(self._key, key),) if isinstance(key, tuple) else self._other(key)

    def _tensor(self, tensor: Any, depth: int) -> Any:
        plain = self._array("T", array_of(tensor), depth)
        facts = TensorFacts.of(tensor) if self._typed else None
        if facts and (facts.is_sparse or (self._exact and not facts.is_plain)):
            return ["x", plain, TENSOR, *(self.outline(fact, depth + 1) for fact in facts)]
        return plain

    def _simpler(self, value: Any) -> Any:
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral):
            return int(value)
        if isinstance(value, (numbers.Rational, Decimal)):
            exact: Any = value
            return int(exact) if exact % 1 == 0 else float(exact)
        if isinstance(value, numbers.Real):
            return float(value)
        if isinstance(value, str):
            return "".join(value)
        if isinstance(value, complex) or hasattr(type(value), "__array__"):
            return np.asarray(value)
        return self._other(value)

    def _container(self, tag: str, items: Any, depth: int) -> list[Any]:
        self._items += len(items)
        if self._items > MAX_ITEMS:
            raise TooLarge
        return [tag, *[self.outline(item, depth + 1) for item in items]]

    def _array(self, tag: str, array: np.ndarray, depth: int) -> Any:
        self.size += array.nbytes
        self._items += _empty_items(array)
        if self.size > self._most or array.ndim > MAX_AXES or self._items > MAX_ITEMS:
            raise TooLarge
        if array.dtype not in _NAMES:
            if array.dtype.kind not in _WIDEST:
                return self.outline(array.tolist(), depth + 1)
            array = array.astype(_WIDEST[array.dtype.kind])
        self.arrays.append(array.tobytes())
        return [tag, _NAMES[array.dtype], *array.shape]


def _empty_items(array: np.ndarray) -> int:
    """Count what an array of no bytes would hold as nested lists, which could be enormous."""
    return 0 if array.size else math.prod(filter(None, array.shape))


Reviver = Callable[[Any], Any]


def reject(_: Any) -> NoReturn:
    """Refuse a tag that has no place in a message."""
    raise Malformed


def decode(
    data: bytes | bytearray, revivers: dict[str, Reviver] | None = None, start: int = 0
) -> Any:
    """Turn the bytes from `start` on into a value. Tensors come back as arrays.

    `revivers` may have a function that makes something else of the tags "T", "h", "m" and "x".
    """
    try:
        (length,) = _LENGTH.unpack_from(data, start)
        end = start + _LENGTH.size + min(length, RESULT_BYTES)
        outline, _ = _from_json(data[start + _LENGTH.size : end].decode())
    except (struct.error, ValueError, RecursionError) as error:
        raise Malformed from error
    return _Decoder(data, end, revivers or {}).value(outline, 0)


class _Decoder:
    def __init__(self, data: bytes | bytearray, offset: int, revivers: dict[str, Reviver]) -> None:
        self._data = data
        self._offset = offset
        self._revivers = revivers
        self._items = 0

    def value(self, node: Any, depth: int) -> Any:
        kind = type(node)
        if kind is not list:
            if kind is dict or (kind is int and node.bit_length() > MAX_INT_BITS):
                raise Malformed
            return node
        if not node or depth > MAX_DEPTH + 1:
            raise Malformed
        tag = node[0]
        if tag == "a":
            return self._array(node)
        if tag == "b":
            return self._array(node).tobytes()
        if tag in ("t", "l", "d"):
            self._count(len(node) - 1)
            items = [x if type(x) in _LEAVES else self.value(x, depth + 1) for x in node[1:]]
            return tuple(items) if tag == "t" else items if tag == "l" else _pairs(items)
        if tag == "x" and len(node) > 2:
            noted = tuple(self.value(item, depth + 1) for item in node[1:])
            return self._revivers[tag](noted) if tag in self._revivers else noted[0]
        revived: Any
        if tag == "T":
            revived = self._array(node)
        elif tag == "m" and len(node) == 2:
            revived = Layers(self.value(node[1], depth + 1))
        elif tag == "h" and [type(item) for item in node[1:3]] == [int, str]:
            revived = Handle(node[1], node[2], tuple(node[3:]))
            if not all(type(step) in (str, int) for step in revived.path):
                raise Malformed
        else:
            raise Malformed
        return self._revivers[tag](revived) if tag in self._revivers else revived

    def _array(self, node: list[Any]) -> np.ndarray:
        shape = node[2:]
        try:
            array: np.ndarray = np.ndarray(shape, _DTYPES[node[1]], self._data, self._offset)
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise Malformed from error
        if len(shape) > MAX_AXES or -1 in shape:
            raise Malformed
        self._count(_empty_items(array))
        self._offset += array.nbytes
        return array.copy()

    def _count(self, items: int) -> None:
        self._items += items
        if self._items > MAX_ITEMS:
            raise Malformed


def _pairs(items: list[Any]) -> dict[Any, Any]:
    keys = items[::2]
    try:
        # Keys with equal hashes take quadratic time to insert.
        if keys[_MAX_EQUAL_HASHES:] and max(Counter(map(hash, keys)).values()) > _MAX_EQUAL_HASHES:
            raise Malformed
        return dict(zip(keys, items[1::2], strict=True))
    except (TypeError, ValueError) as error:
        raise Malformed from error
