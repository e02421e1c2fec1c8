"""A judge in a process of its own. Both ends are trusted, so work crosses as pickles."""

import contextlib
import gc
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NoReturn

from autograder.course.errors import GraderFault, ProcessLost, UserError
from autograder.course.result import Confinement
from autograder.sandbox.launch import exit_with, launch, take_standard_streams
from autograder.sandbox.server import ForkServer, control_pair
from autograder.temporary import private_folder

if TYPE_CHECKING:  # it imports numpy, which the command's own process does not need
    from autograder.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Settings:
    course_root: Path
    confinement: Confinement
    secrets: tuple[Path, ...]  # what a worker must not read besides the course


class JudgeProcess:
    """A running judge. With `servers`, it is confined and can mark in their libraries."""

    def __init__(
        self, settings: Settings, servers: Mapping[str, ForkServer], temporary: Path
    ) -> None:
        self.libraries = set(servers)
        self._endings = contextlib.ExitStack()
        self._forked: list[int] = []  # the ids of the judge and of its servers
        scratch = None
        try:
            if servers:
                scratch = self._fork(servers)
            else:
                self._launch()
        except BaseException:
            self.close()
            raise
        self._unsent: list[Any] = [(settings, scratch, temporary, dict(os.environ), Path.cwd())]

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Run `function(judge, *arguments)` there. It must stand at the top of a module."""
        messages, self._unsent = [*self._unsent, (function, arguments)], []
        try:
            self._requests.write(b"".join(map(pickle.dumps, messages)))
            self._requests.flush()
            succeeded, value = pickle.load(self._replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise ProcessLost("the judge's process died") from None
        if not succeeded:
            raise value
        return value

    def keep_to(self, core: int) -> None:
        """Run the judge and its workers on one core. They take turns, and so share its caches."""
        for pid in self._forked:
            with contextlib.suppress(OSError):
                os.sched_setaffinity(pid, {core})

    def close(self) -> None:
        """End the judge, its servers and their workers, even in the middle of a call."""
        with contextlib.suppress(ProcessLost, OSError):
            self._endings.close()

    def _launch(self) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = launch(f"{__name__}:launched", os.getpid(), environment=dict(os.environ), **pipes)
        assert process.stdin and process.stdout
        self.pid, self._requests, self._replies = process.pid, process.stdin, process.stdout
        self._endings.enter_context(process)
        self._endings.callback(process.kill)

    def _fork(self, servers: Mapping[str, ForkServer]) -> Path:
        """Fork the judge from the server with the most in memory, and a server for each library."""
        from autograder.sandbox.landlock import import_folders

        scratch = self._endings.enter_context(private_folder())
        import_path = [entry for entry in sys.path if Path(entry).resolve() in import_folders()]
        with contextlib.ExitStack() as inherited:
            ours, theirs = socket.socketpair()
            self._endings.enter_context(ours)
            self._requests = self._endings.enter_context(ours.makefile("wb"))
            self._replies = self._endings.enter_context(ours.makefile("rb"))
            descriptors = [inherited.enter_context(theirs).fileno(), 2]
            for server in servers.values():
                asking, serving = map(inherited.enter_context, control_pair())
                descriptors.append(asking.fileno())
                function = "autograder.worker.forkserver:serve_workers"
                pid = server.fork([serving.fileno()], function=function, path=import_path)
                self._endings.callback(server.end, pid)
                self._forked.append(pid)
            host = servers.get("torch") or next(iter(servers.values()))
            self.pid = host.fork(descriptors, function=f"{__name__}:forked", libraries=[*servers])
            self._endings.callback(host.end, self.pid)
            self._forked.append(self.pid)
        return scratch


def launched(parent: int) -> NoReturn:
    """Be an unconfined judge, on standard input and output."""
    exit_with(parent)
    _serve(*take_standard_streams(0, 1), {})


def forked(channel: int, errors: int, *controls: int, libraries: list[str]) -> NoReturn:
    """Be a confined judge. Each of `controls` leads to its server for one of `libraries`."""
    exit_with(os.getppid())
    os.dup2(errors, 2)
    sockets = [socket.socket(fileno=control) for control in controls]
    servers = {name: ForkServer(name, one) for name, one in zip(libraries, sockets, strict=True)}
    _serve(os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb"), servers)


def _serve(requests: BinaryIO, replies: BinaryIO, servers: dict[str, ForkServer]) -> NoReturn:
    gc.set_threshold(20_000)  # the loader makes many objects, and few cycles
    from autograder.checks.session import Session, with_session
    from autograder.course.model import Course
    from autograder.grading.judge import Judge

    settings, scratch, temporary, environment, folder = pickle.load(requests)
    os.environ.update(environment)
    os.chdir(folder)
    # An unconfined worker keeps the user's TMPDIR, since a socket's path in it must be short.
    tempfile.tempdir = str(temporary)

    def work(session: Session) -> None:
        judge = Judge(Course(settings.course_root), session, _sandbox(settings, servers, scratch))
        while True:
            function, arguments = pickle.load(requests)
            try:
                reply = True, function(judge, *arguments)
            except (UserError, GraderFault, OSError) as error:
                reply = False, error
            except Exception:
                reply = False, GraderFault(f"the grader failed:\n{traceback.format_exc()}")
            pickle.dump(reply, replies)
            replies.flush()

    with contextlib.suppress(EOFError, ConnectionError):  # the command has gone
        try:
            with_session(settings.course_root, work)
        except (UserError, GraderFault) as error:
            pickle.load(requests)
            pickle.dump((False, error), replies)
            replies.flush()
    os._exit(0)  # tearing down torch takes longer than marking a student


def _sandbox(settings: Settings, servers: dict[str, ForkServer], scratch: Path) -> "Sandbox":
    if settings.confinement == "unconfined":
        from autograder.sandbox.plain import PlainSandbox

        return PlainSandbox()
    from autograder.sandbox.confined import ConfinedSandbox

    secrets = (settings.course_root, *settings.secrets)
    return ConfinedSandbox(settings.confinement, servers, scratch, secrets)
