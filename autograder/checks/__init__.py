"""What the author of a suite or of a known mistake imports. See docs/writing-an-exercise.md."""

from collections.abc import Callable
from typing import TypeVar

from autograder.checks.compare import as_array, as_results, assert_matches
from autograder.checks.proxy import (
    build,
    fetch,
    formula,
    gradients_of,
    keep,
    layers_of,
    parameters_of,
    set_parameters,
)

__all__ = [
    "as_array",
    "as_results",
    "assert_matches",
    "build",
    "fetch",
    "formula",
    "gradients_of",
    "keep",
    "layers_of",
    "mistake",
    "parameters_of",
    "set_parameters",
]

T = TypeVar("T")


def mistake(function: str, message: str = "", credit: float | None = None) -> Callable[[T], T]:
    """Mark a wrong version of `function`. The decorated name is the mistake's id.

    `credit` is the per cent of the points that it earns. The engine reads these from the source,
    so all arguments must be literals.
    """
    return lambda wrong_version: wrong_version
