"""Notes which of a program's lines run, and what kind of value each local variable holds."""

import numbers
import sys
import threading
from types import FrameType
from typing import Any

from autograder.worker.errors import frame_of, is_in_program


class Tracer:
    """It traces from when it is made until `stop`, in new threads too."""

    def __init__(self) -> None:
        self._lines: set[tuple[int, int]] = set()
        self._steps = 0
        self._kinds: dict[str, str] = {}
        self._shapes: dict[str, list[int]] = {}
        for start in (sys.settrace, threading.settrace):
            start(lambda frame, *_: self._event if is_in_program(frame) else None)

    def stop(self) -> tuple[list[tuple[int, int]], int, dict[str, str], dict[str, list[int]]]:
        """Give each line's statement and number, how many lines ran, the kinds and the shapes."""
        sys.settrace(None)
        threading.settrace(None)
        return sorted(self._lines), self._steps, self._kinds, self._shapes

    def _event(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self._lines.add(frame_of(frame, frame.f_lineno))
            self._steps += 1
        elif event == "return":
            for name, value in frame.f_locals.items():
                self._kinds[name] = _kind(value)
                if self._kinds[name] == "array" and isinstance(value.shape, tuple):
                    self._shapes[name] = [size for size in value.shape if type(size) is int]
                for key, item in getattr(value, "__dict__", {}).items() if name == "self" else ():
                    self._kinds[f"self.{key}"] = _kind(item)
        return self._event


def _kind(value: Any) -> str:
    if isinstance(value, numbers.Integral):
        return "integer"
    if isinstance(value, numbers.Number):
        return "number"
    if hasattr(type(value), "shape"):
        return "array" if value.shape else "number"
    return "other"
