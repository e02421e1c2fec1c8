"""Stops a notebook's cell with a message and no traceback."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.course.errors import GraderFault, UserError


class Stop(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).split("\n")


@contextmanager
def as_stop() -> Iterator[None]:
    """Turn the engine's own errors into a Stop."""
    try:
        yield
    except (UserError, GraderFault) as error:
        raise Stop(str(error)) from None
