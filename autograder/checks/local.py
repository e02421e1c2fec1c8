"""Runs a course's own reference in this process. Student code never comes here."""

import atexit
import contextlib
import functools
import itertools
from collections.abc import Callable
from pathlib import Path

from autograder.checks.conversation import Send
from autograder.course.model import Exercise
from autograder.temporary import private_folder
from autograder.worker import protocol
from autograder.worker.executor import Executor
from autograder.worker.program import Program
from autograder.worker.settings import own_generators, saved_generators


def run_here(program: Program, exercise: Exercise) -> Send:
    """Answer requests as a worker would, so that both fixtures behave alike."""
    executor = Executor()
    tops = {Path(name).parts[0] for name in exercise.provided}
    links = [exercise.public_dir / top for top in sorted(tops)]
    links += [exercise.secret_dir / name for name in exercise.spec.collects if name not in tops]

    def among_files(request: bytes) -> bytes:
        with contextlib.chdir(_folder_of(*links)):
            return executor.answer(request)

    send = among_files if links and program.statements else executor.answer
    send(protocol.load_all(program))
    return send


@functools.cache
def _folder_of(*targets: Path) -> Path:
    """Make a folder of links, which stays until the process ends."""
    atexit.register((lifetime := contextlib.ExitStack()).close)
    folder = lifetime.enter_context(private_folder())
    for target in targets:
        (folder / target.name).symlink_to(target)
    return folder


def apart(send: Send) -> Send:
    """Give code its own random numbers, as in a worker, so that it draws none of a check's."""
    seeds = itertools.count(1)  # a worker's is 0, and no answer may pass by drawing the same
    go_on: Callable[[], None] | None = None

    def answer(request: bytes) -> bytes:
        nonlocal go_on
        with own_generators(next(seeds)):
            if go_on and request[:1] != protocol.FIRST_CALL:  # the check may have seeded them
                go_on()
            reply, go_on = send(request), saved_generators()
        return reply

    return answer
