"""Compares a result with the expected one: type first, then shape, then values."""

import builtins
import math
import sys
import types
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from autograder.checks import direct
from autograder.worker.tensors import array_of
from autograder.worker.weights import partners, without_constants
from autograder.worker.wire import Handle


class Tolerance(NamedTuple):
    """How far a float may be off. The defaults are wide enough for float32.

    An entry may be off by `rtol` of itself, plus `atol`, plus `rtol / 10` of the largest entry,
    which is what cancellation costs.
    """

    rtol: float = 1e-4
    atol: float = 1e-6


Path = tuple[int | str, ...]
_MASK = 1e9  # a score of minus this stands for minus infinity, and widens no tolerance
_PYTHONS_TYPES = {
    kind.__name__
    for module in (builtins, types)
    for kind in vars(module).values()
    if isinstance(kind, type)
}


class Named(list[Any]):
    """A model's parameters or gradients: a list that knows their names, and is compared by them."""

    def __init__(self, values: dict[str, Any], frozen: list[str]) -> None:
        super().__init__(values.values())
        self.names = list(values)
        self.frozen = frozen  # the names of those that are not trained

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: getattr(v, "shape", ()) for name, v in zip(self.names, self, strict=False)}


@dataclass(frozen=True)
class Difference:
    kind: Literal["type", "shape", "value"]
    path: Path  # which of several results
    text: str  # continues "The result ...", and holds no expected value
    got: Any
    expected: Any
    off: np.ndarray | None = None  # for values: which entries, with size-1 axes dropped
    lacks_results: bool = False  # one array came where several results belong


class Mismatch(AssertionError):
    def __init__(
        self, found: Difference, got: Any, expected: Any, tolerance: Tolerance, label: str | None
    ) -> None:
        where = "".join(f"[{step!r}]" for step in found.path)
        super().__init__(f"{label or 'the result'}{where} {found.text}")
        self.found = found
        self.got = got
        self.expected = expected  # None where only a form was demanded
        self.tolerance = tolerance
        self.label = label


def assert_matches(
    got: Any, expected: Any, *, label: str | None = None, rtol: float = 1e-4, atol: float = 1e-6
) -> None:
    """Fail unless `got` is `expected` in any fair form. Integers must be exact.

    Give `label` when `got` is not simply what the last call returned: "the weights after a step".
    """
    __tracebackhide__ = True
    values, tolerance = plain(expected), Tolerance(rtol, atol)
    _refuse_handles(values)
    direct.comparing(got, values, tolerance)
    got, expected = plain(_in_order(got, expected)), values
    if found := difference(got, expected, tolerance):
        raise Mismatch(found, got, expected, tolerance, label)


def as_array(got: Any, shape: tuple[int, ...], *, label: str | None = None) -> np.ndarray:
    """Give `got` as finite float64 numbers of this shape, to check a property on, or fail."""
    __tracebackhide__ = True
    got = plain(got)
    numbers = numeric(got)
    found = _form_difference(got, numbers, np.zeros(shape), ())
    if found is None and numbers is not None:
        if np.isfinite(array := numbers.astype(np.float64).reshape(shape)).all():
            return array
        found = Difference("value", (), "holds NaN or an infinity", got, None)
    assert found
    raise Mismatch(found, got, None, Tolerance(), label)


def as_results(got: Any, count: int) -> tuple[Any, ...]:
    """Give `got` as this many results, to unpack, or fail."""
    __tracebackhide__ = True
    got = list(got) if isinstance(got, Named) else got
    if found := _count_difference(got, (None,) * count, ()):
        raise Mismatch(found, got, None, Tolerance(), None)
    return tuple(got)


def _refuse_handles(expected: Any) -> None:
    """Refuse to compare with an object that stays in the worker, since any of its type would do."""
    if isinstance(expected, Handle):
        raise TypeError(
            f"{kind_of(expected)} cannot be an expected value. Make plain data of both results "
            'first, as in fetch(build(student, "builtins.sorted", student.f.kept(x)))'
        )
    if isinstance(expected, (tuple, list, dict)):
        for item in expected.values() if isinstance(expected, dict) else expected:
            _refuse_handles(item)


def _in_order(got: Any, expected: Any) -> Any:
    """Put the parameters of a model in the order of the model that it is compared with."""
    if isinstance(got, Named) and isinstance(expected, Named):
        pairs = partners(
            expected.shapes, without_constants(got.shapes, got.frozen, expected.shapes)
        )
        return [got[got.names.index(pairs[name])] for name in expected.names] if pairs else got
    if type(got) in (tuple, list) and type(expected) in (tuple, list) and len(got) == len(expected):
        return type(got)(map(_in_order, got, expected))
    return got


def plain(value: Any) -> Any:
    """Turn the tensors that a suite made into arrays."""
    if type(value) in (tuple, list, Named):
        return (tuple if type(value) is tuple else list)(map(plain, value))
    if hasattr(type(value), "handle_in"):
        return value.handle_in(value._conversation)
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    torch = sys.modules.get("torch")
    return array_of(value) if torch and isinstance(value, torch.Tensor) else value


def numeric(value: Any) -> np.ndarray | None:
    """Give `value` as an array of real numbers, if it is one. Huge integers stay Python's."""
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value
    if not _only_numbers(value):
        return None
    try:
        array = np.asarray(value)
    except (ValueError, OverflowError):
        return None
    if array.dtype.kind == "c":  # as np.linalg.eig may give for a symmetric matrix
        return array.real if (abs(array.imag) <= 1e-7 * (1 + abs(array.real))).all() else None
    if array.dtype.kind == "O":
        in_range = (type(item) in (int, float) and abs(item) < 1e308 for item in array.flat)
        return array if all(in_range) else None
    return array if array.dtype.kind in "biuf" else None


def _only_numbers(value: Any) -> bool:
    """Say whether a value holds no text. numpy would pad every item to the longest text."""
    if type(value) in (list, tuple):
        return all(map(_only_numbers, value))
    return isinstance(value, (int, float, np.ndarray, np.generic))


def is_several(value: Any) -> bool:
    """Whether an expected value is several results, not one array written as a list."""
    if isinstance(value, list):
        return any(isinstance(item, np.ndarray) for item in value) or numeric(value) is None
    return isinstance(value, tuple)


def difference(
    got: Any, expected: Any, tolerance: Tolerance, path: Path = (), *, any_non_finite: bool = False
) -> Difference | None:
    """Find the first way in which they differ. `any_non_finite` lets NaN stand for an infinity."""
    pairs: list[tuple[int | str, Any, Any]]
    if isinstance(expected, Handle | str | bytes | None):
        if type(got) is type(expected) and _identity(got) == _identity(expected):
            return None
        if isinstance(expected, str | bytes) and kind_of(got) == kind_of(expected):
            text = f"is not the expected {kind_of(expected)}"
            return Difference("value", path, text, got, expected)
        return _wrong_type(got, expected, path)
    if isinstance(expected, dict):
        if not isinstance(got, dict):
            return _wrong_type(got, expected, path)
        if got.keys() != expected.keys():
            return Difference("shape", path, "does not have the expected keys", got, expected)
        pairs = [(key, got[key], item) for key, item in expected.items()]
    elif is_several(expected):
        if found := _count_difference(got, expected, path):
            return found
        pairs = [(at, got[at], item) for at, item in enumerate(expected)]
        # Several results may be stacked in one array, but only if each row has the right form.
        if isinstance(got, np.ndarray):
            rows = zip(got, expected, strict=True)
            found_in = (difference(a, b, tolerance, any_non_finite=any_non_finite) for a, b in rows)
            if any(row and row.kind != "value" for row in found_in):
                return one_for_several(got, expected, path)
    else:
        return _array_difference(got, expected, tolerance, path, any_non_finite)
    for step, got_item, item in pairs:
        inner = (*path, step)
        if found := difference(got_item, item, tolerance, inner, any_non_finite=any_non_finite):
            return found
    return None


def _identity(value: Any) -> Any:
    return value.type_name if isinstance(value, Handle) else value


def _count_difference(got: Any, expected: Any, path: Path) -> Difference | None:
    if type(got) in (tuple, list):
        if len(got) == len(expected):
            return None
        text = f"has {len(got)} item{'s' * (len(got) != 1)}, but should have {len(expected)}"
        return Difference("shape", path, text, got, expected)
    if isinstance(got, np.ndarray) and got.ndim:
        return None if len(got) == len(expected) else one_for_several(got, expected, path)
    return _wrong_type(got, expected, path)


def one_for_several(got: np.ndarray, expected: Any, path: Path = ()) -> Difference:
    text = f"is one array of shape {got.shape}, but should be {kind_of(expected)}"
    return Difference("type", path, text, got, expected, lacks_results=True)


def _form_difference(
    got: Any, numbers: np.ndarray | None, expected: np.ndarray, path: Path
) -> Difference | None:
    # A stray comma, or `autograd.grad` without `[0]`, makes a tuple that no caller can use.
    is_wrapped = type(got) is tuple and len(got) == 1
    if numbers is None or (is_wrapped and numbers.ndim > expected.ndim):
        return _wrong_type(got, expected, path)
    if numbers.shape == expected.shape or numbers.squeeze().shape == expected.squeeze().shape:
        return None
    if expected.ndim == 0:
        text = f"has shape {numbers.shape}, but should be a single number"
    elif numbers.ndim == 0:
        text = f"is a single number, but should have shape {expected.shape}"
    else:
        text = f"has shape {numbers.shape}, but should have shape {expected.shape}"
    return Difference("shape", path, text, got, expected)


def _array_difference(
    got: Any, expected: Any, tolerance: Tolerance, path: Path, any_non_finite: bool
) -> Difference | None:
    if _is_near_number(got, expected, tolerance):
        return None
    wanted, numbers = numeric(expected), numeric(got)
    if wanted is None:
        if any_non_finite:  # two wrong answers are being compared, and may hold anything
            return _wrong_type(got, expected, path)
        if np.iscomplexobj(expected):
            raise TypeError("complex numbers cannot be an expected value. Compare each part")
        raise TypeError(f"a {type(expected).__name__} cannot be an expected value")
    if found := _form_difference(got, numbers, wanted, path):
        return found
    assert numbers is not None
    numbers, squeezed = numbers.squeeze(), wanted.squeeze()
    if wanted.dtype.kind == "f":
        off = _far_apart(
            numbers.astype(np.float64, copy=False), squeezed, tolerance, any_non_finite
        )
    else:  # Python compares an integer with a float exactly; numpy would round the integer
        off = np.asarray(numbers.astype(object) != squeezed.astype(object), dtype=bool)
    if not (count := np.count_nonzero(off)):
        return None
    if off.ndim == 0:
        text = "has the wrong value"
    else:
        first = [int(at) for at in np.unravel_index(off.argmax(), wanted.shape)]
        text = f"is wrong in {count} of its {off.size} entries, first at {first}"
        if count == off.size:
            every = "both of its" if off.size == 2 else f"all of its {off.size}"
            text = f"is wrong in {every} entries"
    if numbers.dtype.kind == "f" and not np.isfinite(numbers[off]).all():
        text = "is NaN or infinite" if off.ndim == 0 else f"{text}, and holds NaN or an infinity"
    return Difference("value", path, text, got, expected, off)


def _is_near_number(got: Any, expected: Any, tolerance: Tolerance) -> bool:
    """Accept a right float without numpy, which takes far longer over one number."""
    are_floats = type(got) is float is type(expected)
    return are_floats and abs(got - expected) < tolerance.atol + tolerance.rtol * abs(expected)


def _far_apart(
    got: np.ndarray, expected: np.ndarray, tolerance: Tolerance, any_non_finite: bool
) -> np.ndarray:
    expected = expected.astype(np.float64, copy=False)
    size = abs(expected)
    if math.isfinite(largest := float(size.max(initial=0.0))):
        if largest >= _MASK:
            largest = float(size.max(initial=0.0, where=expected > -_MASK))
        allowed = tolerance.atol + tolerance.rtol * (size + largest / 10)
        with np.errstate(all="ignore"):
            return np.asarray(~(abs(got - expected) <= allowed))
    finite = np.isfinite(expected)
    off = _far_apart(got, np.where(finite, expected, 0.0), tolerance, any_non_finite)
    same = (got == expected) | (np.isnan(got) & np.isnan(expected))
    return np.where(finite, off, np.isfinite(got) if any_non_finite else ~same)


def _wrong_type(got: Any, expected: Any, path: Path) -> Difference:
    text = f"is {kind_of(got)}, but should be {kind_of(expected)}"
    return Difference("type", path, text, got, expected)


def type_shown(handle: Handle) -> str | None:
    """Give an object's type if it is one of Python's. A made-up name could carry graded inputs."""
    return handle.type_name if handle.type_name in _PYTHONS_TYPES else None


def kind_of(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, Handle):
        name = type_shown(value)
        return f"an object of type `{name}`" if name else "an object that is not plain data"
    if isinstance(value, str | bytes):
        return "text" if isinstance(value, str) else "bytes"
    if isinstance(value, dict):
        return "a dict"
    if isinstance(value, (tuple, list)):
        return f"a {type(value).__name__} of {len(value)} item{'s' * (len(value) != 1)}"
    if np.iscomplexobj(value):
        return "complex"
    return f"an array of shape {np.shape(value)}" if np.ndim(value) else "a number"
