"""Finds which parts the reference runs, by watching it in this process.

The source would not say for a method: it reaches another through an operator or a helper, and does
not call all that its class does.
"""

import sys
from collections.abc import Iterable
from types import FrameType

from autograder.checks.local import apart, run_here
from autograder.course.model import Exercise
from autograder.course.source import owner
from autograder.grading.seeded_check import SeededCheck
from autograder.worker.program import Program


def parts_run(exercise: Exercise, reference: Program, checks: Iterable[SeededCheck]) -> set[str]:
    send, names = run_here(reference, exercise), set[str]()

    def note(frame: FrameType, *_: object) -> None:
        if "/" in str(frame.f_globals.get("__name__")):  # as in each module of a program
            names.add(frame.f_code.co_qualname)

    def watched(request: bytes) -> bytes:
        before = sys.gettrace()
        sys.settrace(note)
        try:
            return send(request)
        finally:
            sys.settrace(before)

    for check in checks:
        check.run_body(apart(watched))
    return {*names, *map(owner, names)} & exercise.spec.functions.keys()
