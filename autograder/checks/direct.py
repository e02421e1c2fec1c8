"""Notices a result that a check does nothing with but compare.

    assert_matches(student.relu(x), expected)

The check never holds this result, so it goes on in the same way after any result that matches. The
judge can then make that comparison for later students without running the check's body.
"""

import ast
import builtins
import functools
import itertools
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

from autograder.course.source import parse_source

_End = tuple[int | None, int | None]  # the line and the column of a call's closing bracket
OnComparison = Callable[[Any, Any], None]  # takes the expected value and the tolerance

_latest: list[tuple[Any, FrameType, _End, OnComparison]] = []


def returning(result: Any, on_comparison: OnComparison) -> None:
    """Note a student's result, and the place to which this function's caller is returning it."""
    frame = sys._getframe(2)
    _latest[:] = [(result, frame, _running(frame), on_comparison)]


def comparing(got: Any, expected: Any, tolerance: Any) -> None:
    """Call `on_comparison` if this function's caller was handed the latest result directly."""
    frame = sys._getframe(2)
    if _latest:
        result, caller, end, on_comparison = _latest.pop()
        is_same = result is got and caller is frame
        if is_same and (end, _running(frame)) in _nested_calls(frame.f_code.co_filename):
            on_comparison(expected, tolerance)


def _running(frame: FrameType) -> _End:
    positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
    _, line, _, column = next(positions)
    return line, column


@functools.lru_cache(maxsize=256)
def _nested_calls(file: str) -> set[tuple[_End, _End]]:
    """List each call that is the first argument of another, with that other."""
    nodes = ast.walk(parse_source(Path(file))) if Path(file).is_file() else ()
    return {
        ((inner.end_lineno, inner.end_col_offset), (node.end_lineno, node.end_col_offset))
        for node in nodes
        if isinstance(node, ast.Call)
        for inner in node.args[:1]
        # A built-in may call the student's function and use its result, as `max(map(…))` does.
        if isinstance(inner, ast.Call) and not hasattr(builtins, getattr(inner.func, "id", ""))
    }
