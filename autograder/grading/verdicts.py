"""Gives a check's verdict without running its body, where an earlier run shows what that would do.

A check's body costs more than most answers do. Where it depends on nothing but its seed and the
replies that it gets, the same replies must lead to the same next call, and to the same outcome. So
must any two results that pass a direct comparison (checks/direct.py). The student's code still
answers every call.
"""

import ast
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.checks.compare import difference
from autograder.checks.conversation import Comparison, Garbled, Raised, Send, read_reply
from autograder.course.source import definitions_in, imports_in, parse_source, read_source
from autograder.feedback.failure import Outcome
from autograder.submission.names import names_in_header

Steps = list[tuple[bytes, bytes]]  # requests, and their replies

_MAX_BYTES = 250_000  # for one check
_OVERHEAD_BYTES = 1_000  # for each reply
# A suite that imports anything else, such as `time`, may depend on when its calls are made.
_TIMELESS = {
    "autograder", "collections", "copy", "dataclasses", "fractions", "functools", "itertools",
    "math", "numpy", "operator", "pytest", "scipy", "sklearn", "statistics", "torch", "typing",
}  # fmt: skip


@functools.lru_cache(maxsize=256)
def is_repeatable(suite: Path) -> bool:
    """Say whether a suite has no means to read a clock, and keeps nothing between checks."""
    tree = parse_source(suite)
    if "__import__" in read_source(suite) or _keeps_state(tree):
        return False
    modules = imports_in(tree)
    clocks = ("torch.utils", "torch.profiler")
    return all(m.partition(".")[0] in _TIMELESS and not m.startswith(clocks) for m in modules)


def _keeps_state(suite: ast.Module) -> bool:
    """Say whether a function of a suite visibly changes one of its globals."""
    own = definitions_in(suite).keys()
    for function in (node for node in ast.walk(suite) if isinstance(node, ast.FunctionDef)):
        names = names_in_header([*function.body])
        changed = names.changes - names.binds - {argument.arg for argument in function.args.args}
        if own & changed or any(isinstance(node, ast.Global) for node in ast.walk(function)):
            return True
    return False


@dataclass
class _Step:
    """One call of a check, and what came after each reply to it."""

    request: bytes
    comparison: Comparison | None
    following: "dict[bytes | str, _Step | Outcome]" = field(default_factory=dict)

    def after(self, reply: bytes) -> "_Step | Outcome | None":
        return self.following.get(reply) or self.following.get(self.gist(reply))

    def gist(self, reply: bytes) -> bytes | str:
        """Reduce a reply to all that the check can tell of it, if its result matches."""
        if self.comparison is None:
            return reply
        try:
            result, changed, more = read_reply(reply)
        except (Raised, Garbled, AssertionError):
            return reply
        if more.keys() - {"broken", "called", "held"} or difference(result, *self.comparison):
            return reply
        return repr((changed, more))


class Verdicts:
    """What one check did next, after each sequence of replies that it has had."""

    def __init__(self) -> None:
        self._first: _Step | None = None
        self._bytes = 0

    def follow(self, send: Send, steps: Steps) -> Outcome | None:
        """Make the calls that are known to come, and add them to `steps`.

        Return the outcome if that is known too. Otherwise, the check's body has to go on.
        """
        step: _Step | Outcome | None = self._first
        while isinstance(step, _Step):
            steps.append((step.request, b""))  # so that the caller knows which call hung
            steps[-1] = step.request, send(step.request)
            step = step.after(steps[-1][1])
        return step and step._replace(steps=steps)

    def remember(self, outcome: Outcome, comparisons: Mapping[int, Comparison]) -> None:
        size = sum(len(request) + len(reply) + _OVERHEAD_BYTES for request, reply in outcome.steps)
        if not 0 < size <= _MAX_BYTES:
            return
        if self._bytes + size > _MAX_BYTES:
            self._first, self._bytes = None, 0
        self._bytes += size
        new = [_Step(request, comparisons.get(at)) for at, (request, _) in enumerate(outcome.steps)]
        step = self._first = self._first or new[0]
        rest: list[_Step | Outcome] = [*new[1:], outcome]
        for (_, reply), unseen in zip(outcome.steps, rest, strict=True):
            # A failure quotes the last result, so it stands for no other.
            key = reply if unseen is outcome and outcome.failure else step.gist(reply)
            following = step.following[reply] = step.following.setdefault(key, unseen)
            if not isinstance(following, _Step):
                return
            step = following
