"""Records the calls that the hidden suites make, and the reference's results, for `peer_checks`.

    python -m benchmarks.record_calls ASSIGNMENT FOLDER

It is a process of its own, since torch's pages in the measuring process would lower others' PSS.
"""

import importlib
import pickle
import shutil
import sys
from pathlib import Path
from typing import Any
from unittest import mock

from autograder.checks import compare
from autograder.checks.conversation import Conversation, read_reply
from autograder.checks.local import run_here
from autograder.checks.plugin import Sides
from autograder.checks.session import Check, Session, with_session
from autograder.course.model import Course, Exercise
from autograder.submission.course_code import reference_program
from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from benchmarks import peer_checks


def _tolerances(check: Check, sides: Sides) -> dict[bytes, tuple[float, float]]:
    """Run the check. Gives the tolerance for each value that it compared, by the value's bytes."""
    with mock.patch.object(compare, "difference", wraps=compare.difference) as difference:
        if error := check.run(sides):
            raise error
    compared = (call.args for call in difference.call_args_list)
    return {wire.encode(got, as_argument): tuple(tolerance) for got, _, tolerance, *_ in compared}


def _calls(check: Check, exercise: Exercise, seed: str) -> tuple[str, list[dict[str, Any]]]:
    program = reference_program(exercise)
    run = Conversation(exercise, run_here(program, exercise))
    tolerances = _tolerances(check, Sides(run, run_here(program, exercise), seed))
    kept: dict[int, Any] = {}
    revivers: dict[str, wire.Reviver] = {
        "T": lambda array: importlib.import_module("torch").from_numpy(array),
        "m": lambda layers: importlib.import_module("autograder.worker.models").rebuild(layers),
        "h": lambda handle: kept[handle.number],
    }
    calls = []
    for request, reply in run.steps:
        call = protocol.Call(*wire.decode(request[1:], revivers))
        expected = read_reply(reply)[0]
        if call.target == f"{protocol.TOOL_PREFIX}same" and call.keep:
            kept[expected.number] = call.args[0]
            continue
        if call.keep or call.target not in run.parts:
            sys.exit(f"`{check.name}` of `{exercise.id}` makes a call that the peers cannot make.")
        # A result that the suite did not compare as it stands is one of many right ones.
        forms = (expected, expected[0]) if len(call.wrt) == 1 else (expected,)
        found = (tolerances.get(wire.encode(form, as_argument)) for form in forms)
        tolerance = next(filter(None, found), None)
        recorded = {"kwargs": call.kwargs or {}, "expected": expected, "tolerance": tolerance}
        calls.append(call._asdict() | recorded)
    return run.parts[0], calls


def main() -> None:
    course, folder = Course.find(), Path(sys.argv[2])
    calls: dict[str, list[dict[str, Any]]] = {}

    def record(session: Session) -> None:
        for exercise in course.assignment(sys.argv[1]).exercises:
            for check in session.collect(exercise.secret_dir / "test_hidden.py", (), public=False):
                if check.void_reason is None:
                    function, made = _calls(check, exercise, course.seed())
                    calls.setdefault(function, []).extend(made)

    with_session(course.root, record)
    # Pickled apart, so that a function's check loads its own calls only.
    recording = {function: pickle.dumps(made) for function, made in calls.items()}
    (folder / peer_checks.RECORDING).write_bytes(pickle.dumps(recording))
    shutil.copy(peer_checks.__file__, folder)
    every = [call for made in calls.values() for call in made]
    loose = sorted({call["target"] for call in every if not call["tolerance"]})
    print(
        f"The peers make the hidden suites' {len(every)} calls of {len(calls)} functions.",
        f"Not compared with the reference's result: {', '.join(loose) or 'none'}.",
    )


if __name__ == "__main__":
    main()
