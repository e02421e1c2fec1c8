"""What the reference did in each public check, so that a handout needs none of its code.

`release` writes this into the handout as exercises/<id>/recorded.json.
"""

import base64
import json
import math
import time
from typing import Any, NamedTuple

from autograder.checks.compare import Tolerance, difference
from autograder.checks.conversation import Send
from autograder.checks.local import apart, run_here
from autograder.checks.session import Check
from autograder.course.errors import GraderFault
from autograder.course.model import Exercise
from autograder.course.source import read_source
from autograder.grading.seeded_check import SeededCheck
from autograder.grading.verdicts import Steps
from autograder.submission.course_code import reference_program
from autograder.worker import protocol, wire

FILE = "recorded.json"
PUBLIC_SEED = "public"
_LEAST_SECONDS = 1 / 16


class Recorded(NamedTuple):
    part: str
    companions: list[str]
    seconds: float  # rounded up to a power of two, since a student's machine may be slower
    steps: Steps  # the calls of the `reference` fixture, and their replies


def is_needed(exercise: Exercise, checks: list[Check]) -> bool:
    """Say whether the checks tell too little about themselves when no code answers them."""
    specs = exercise.spec.functions
    return any("." in name or spec.max_slowdown for name, spec in specs.items()) or any(
        check.marks or check.uses_reference for check in checks
    )


def record(exercise: Exercise, checks: list[Check]) -> dict[str, Recorded]:
    """Run the reference through the public checks, as `student` and as `reference`."""
    program, found = reference_program(exercise), {}
    as_student, as_reference = (apart(run_here(program, exercise)) for _ in range(2))
    steps: Steps = []
    seconds: list[float] = []

    def timed(request: bytes) -> bytes:
        start, reply = time.process_time(), as_student(request)
        seconds.append(time.process_time() - start)
        return reply

    def noted(request: bytes) -> bytes:
        if (name := _call(request)[0]) in list(exercise.spec.variables):
            raise GraderFault(
                f"a public check reads `reference.{name}`, which would put the answer in the "
                "handout. Check only the form of the student's value there"
            )
        steps.append((request, as_reference(request)))
        return steps[-1][1]

    for check in checks:
        steps, seconds = [], []
        seeded = SeededCheck(check, exercise, noted, PUBLIC_SEED)
        seeded.learn_part(*seeded.run_body(timed))
        is_timed = exercise.spec.checked[seeded.part].max_slowdown
        rounded = 2 ** math.ceil(math.log2(max(sum(seconds), _LEAST_SECONDS))) if is_timed else 0
        found[check.name] = Recorded(seeded.part, seeded.companions, rounded, steps)
    return found


def replaying(name: str, steps: Steps) -> Send:
    """Answer a check's calls of the reference from what was recorded."""
    left: Steps = []

    def send(request: bytes) -> bytes:
        if request[:1] == protocol.FIRST_CALL:
            left[:] = reversed(steps)
        # Another machine rounds the arguments otherwise.
        if not left or difference(
            _call(request), _call(left[-1][0]), Tolerance(), any_non_finite=True
        ):
            raise GraderFault(
                f"the public check `{name}` calls `reference` with other arguments than were "
                "recorded. They must come from `rng` or be fixed, and not depend on `student`"
            )
        return left.pop()[1]

    return send


def _call(request: bytes) -> Any:
    return wire.decode(request, {"m": lambda layers: layers.description}, start=1)[:3]


def encode(recorded: dict[str, Recorded]) -> str:
    return json.dumps(recorded, default=lambda data: base64.b64encode(data).decode())


def read(exercise: Exercise) -> dict[str, Recorded] | None:
    if not (path := exercise.public_dir / FILE).exists():
        return None
    return {
        name: Recorded(*facts, [(base64.b64decode(a), base64.b64decode(b)) for a, b in steps])  # type: ignore[call-arg]
        for name, (*facts, steps) in json.loads(read_source(path)).items()
    }
