"""Finds which parts the reference runs, by watching it in this process.

The source would not say for a method: it reaches another through an operator or a helper, and does
not call all that its class does.
"""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from types import FrameType

from autograder.checks.local import apart, run_here
from autograder.course.model import Exercise
from autograder.course.source import owner
from autograder.grading.seeded_check import SeededCheck
from autograder.worker.program import Program


def parts_run(
    exercise: Exercise, reference: Program, checks: Iterable[SeededCheck]
) -> tuple[set[str], set[str]]:
    """List the parts that run while the reference loads, and those that run in these checks."""
    loading, checking = set[str](), set[str]()
    with _noting(exercise, loading):
        send = run_here(reference, exercise)

    def watched(request: bytes) -> bytes:
        with _noting(exercise, checking):
            return send(request)

    for check in checks:
        check.run_body(apart(watched))
    return loading, checking


@contextlib.contextmanager
def _noting(exercise: Exercise, parts: set[str]) -> Iterator[None]:
    names, before = set[str](), sys.gettrace()

    def note(frame: FrameType, *_: object) -> None:
        if "/" in str(frame.f_globals.get("__name__")):  # as in each module of a program
            names.add(frame.f_code.co_qualname)

    sys.settrace(note)
    try:
        yield
    finally:
        sys.settrace(before)
    called = names.difference(exercise.classes)  # a class's body runs when the class is defined
    parts |= {*called, *map(owner, called)} & exercise.spec.functions.keys()
