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
    links = tuple(exercise.public_dir / top for top in sorted(tops))
    copies = tuple(item for item in program.collected if item[0] not in tops)

    def among_files(request: bytes) -> bytes:
        while not (folder := _folder_of(links, copies)).is_dir():  # systems clear temporary ones
            _folder_of.cache_clear()
        with contextlib.chdir(folder):
            return executor.answer(request)

    send = among_files if program.statements else executor.answer
    send(protocol.load_all(program))
    return send


@functools.cache
def _folder_of(links: tuple[Path, ...], copies: tuple[tuple[str, bytes], ...]) -> Path:
    """Make the folder that the code reads and saves in, which stays until the process ends."""
    atexit.register((lifetime := contextlib.ExitStack()).close)
    folder = lifetime.enter_context(private_folder())
    for target in links:
        (folder / target.name).symlink_to(target)
    for name, data in copies:
        (folder / name).write_bytes(data)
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
