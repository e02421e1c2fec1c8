"""Reuses a check's verdict for a student whose results are byte for byte an earlier one's.

A check's body costs more than most answers do. Where it depends on nothing but its seed and the
replies that it gets, the same replies must lead to the same next call, and to the same outcome. The
student's code still answers every call.
"""

import ast
import functools
from pathlib import Path

from autograder.checks.conversation import Send
from autograder.course.source import parse_source
from autograder.feedback.failure import Outcome

Steps = list[tuple[bytes, bytes]]  # requests, and their replies

_MAX_BYTES = 250_000  # for one check
_OVERHEAD_BYTES = 1_000  # for each reply
# A suite that imports anything else, such as `time`, may depend on when its calls are made.
_TIMELESS = {
    "autograder", "collections", "copy", "dataclasses", "fractions", "functools", "itertools",
    "math", "numpy", "operator", "pytest", "scipy", "sklearn", "statistics", "torch", "typing",
}  # fmt: skip


@functools.lru_cache(maxsize=256)
def is_timeless(suite: Path) -> bool:
    """Say whether a suite has no means to read a clock."""
    modules = []
    for node in ast.walk(parse_source(suite)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Name) and node.id == "__import__":
            return False
    clocks = ("torch.utils", "torch.profiler")
    return all(m.partition(".")[0] in _TIMELESS and not m.startswith(clocks) for m in modules)


class Verdicts:
    """What one check did next, after each sequence of replies that it has had."""

    def __init__(self) -> None:
        self._next: dict[tuple[bytes, ...], bytes | Outcome] = {}
        self._bytes = 0

    def follow(self, send: Send, steps: Steps) -> Outcome | None:
        """Make the calls that are known to come, and add them to `steps`.

        Return the outcome if that is known too. Otherwise, the check's body has to go on.
        """
        replies: tuple[bytes, ...] = ()
        while isinstance(following := self._next.get(replies), bytes):
            steps.append((following, b""))  # so that the caller knows which call hung, if one does
            steps[-1] = following, send(following)
            replies += (steps[-1][1],)
        return following

    def remember(self, outcome: Outcome) -> None:
        size = sum(len(request) + len(reply) + _OVERHEAD_BYTES for request, reply in outcome.steps)
        if not 0 < size <= _MAX_BYTES:
            return
        if self._bytes + size > _MAX_BYTES:
            self._next, self._bytes = {}, 0
        self._bytes += size
        replies: tuple[bytes, ...] = ()
        for request, reply in outcome.steps:
            self._next[replies] = request
            replies += (reply,)
        self._next[replies] = outcome
