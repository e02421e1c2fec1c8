"""Notices that a student's code has replaced a function by which tests compare.

This runs beside that code, so it catches the plain attempt and not the determined one.
"""

import functools
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any

_OWNERS = (
    *("builtins", "math", "numpy", "numpy.testing", "pandas.testing", "torch", "torch.testing"),
    *("nose.tools", "pytest", "unittest:TestCase"),
)
_COMPARISONS = {
    *("allclose", "isclose", "array_equal", "array_equiv", "equal", "all", "any", "abs"),
    *("isinstance", "approx", "raises", "eq_", "ok_", "AssertionError"),
}


def _compares(name: str) -> bool:
    return name in _COMPARISONS or name.startswith("assert")


class Assertions:
    """`is_own` says whether a file's name is that of a student's cell."""

    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._first_seen: dict[str, dict[str, Any]] = {}

    def replaced(self, test: str, variables: dict[str, Any]) -> list[str]:
        """Name the libraries' functions that have changed, and those that `test` finds shadowed."""
        found = [
            name
            for name, value in list(variables.items())
            if isinstance(name, str) and _compares(name) and f"{name}(" in test
            if f".{name}(" not in test and self._is_students(value)
        ]
        for path in _OWNERS:
            module, *inside = path.split(":")
            if (owner := functools.reduce(getattr, inside, sys.modules.get(module))) is None:
                continue
            now = vars(owner)
            if path not in self._first_seen:
                self._first_seen[path] = {name: now[name] for name in list(now) if _compares(name)}
            for name, first in self._first_seen[path].items():
                if now.get(name) is not first or self._is_students(first):
                    found.append(".".join([module, *inside, name]))
        return [name[:100] for name in found[:20]]

    def _is_students(self, value: object) -> bool:
        return type(value) is FunctionType and self._is_own(value.__code__.co_filename)
