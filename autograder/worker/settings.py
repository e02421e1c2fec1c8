"""The settings of Python, numpy and torch that decide what a function returns or raises."""

import contextlib
import functools
import random
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

_UNSET = 77.0  # far from 0, and yet its exponential fits a float32
_FILLED_BYTES = 32 * 2**20  # a larger array always gets new pages, which hold zeros


def fill_empty_tensors() -> None:
    """Make `torch.empty` and its like give NaN, as they do in torch's deterministic mode.

    Only workers do this. In the judge, a reference that reads such entries would give NaN too,
    and every answer that reads them would match it.
    """
    if torch := sys.modules.get("torch"):
        torch.set_deterministic_debug_mode("warn")


def fill_empty_arrays() -> None:
    """Make `np.empty` give the same floats each time, so that code cannot pass by luck."""

    def filling(make: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
        @functools.wraps(make)
        def filled(*args: Any, **kwargs: Any) -> np.ndarray:
            array = make(*args, **kwargs)
            is_floats = type(array) is np.ndarray and array.dtype.kind == "f"
            if is_floats and array.nbytes <= _FILLED_BYTES:
                array.fill(_UNSET)
            return array

        return staticmethod(filled)  # like a builtin, it then becomes no method in a class

    vars(np).update(empty=filling(np.empty), empty_like=filling(np.empty_like))


def seed_generators(entropy: int) -> None:
    random.seed(entropy)
    np.random.seed(entropy % 2**32)
    if torch := sys.modules.get("torch"):  # layers draw their first weights from this generator
        torch.default_generator.manual_seed(entropy % 2**63)


def saved_generators() -> Callable[[], None]:
    """Give a function that puts the global generators back as they are now."""
    python, numpy, torch = random.getstate(), np.random.get_state(), sys.modules.get("torch")
    tensor = torch and torch.get_rng_state()

    def put_back() -> None:
        random.setstate(python)
        np.random.set_state(numpy)
        if torch:
            torch.set_rng_state(tensor)

    return put_back


@contextlib.contextmanager
def own_generators(entropy: int) -> Iterator[None]:
    """Seed the global generators for a while, and then put them back as they were."""
    put_back = saved_generators()
    try:
        seed_generators(entropy)
        yield
    finally:
        put_back()


class Settings(NamedTuple):
    """Each check starts with those that the program's top level has left."""

    recursion_limit: int = 1000
    numpy_errors: Mapping[str, Any] = {"all": "warn", "under": "ignore"}
    warning_filters: tuple[Any, ...] = (("ignore", None, Warning, None, 0),)
    default_dtype: Any = None  # torch's; None for float32
    tracks_gradients: bool = True  # at the top level only: a check starts with them on

    @classmethod
    def current(cls) -> Self:
        torch = sys.modules.get("torch")
        of_torch = (torch.get_default_dtype(), torch.is_grad_enabled()) if torch else ()
        return cls(sys.getrecursionlimit(), np.geterr(), (*warnings.filters,), *of_torch)

    @property
    def may_raise(self) -> bool:
        """Whether an overflow can become an exception, which the code may be waiting to catch."""
        actions = (action for action, *_ in self.warning_filters)
        return "raise" in self.numpy_errors.values() or "error" in actions

    def apply(self) -> None:
        sys.setrecursionlimit(self.recursion_limit)
        np.seterr(**self.numpy_errors)
        warnings.resetwarnings()
        warnings.filters.extend(self.warning_filters)  # type: ignore[attr-defined]
        if torch := sys.modules.get("torch"):
            torch.set_default_dtype(self.default_dtype or torch.float32)
            torch.set_grad_enabled(self.tracks_gradients)
