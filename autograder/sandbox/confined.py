"""Confined workers, forked from a warm server. Linux only."""

import contextlib
import os
import select
import signal
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.course.errors import CannotConfine, ProcessLost
from autograder.course.result import Confinement
from autograder.sandbox import landlock
from autograder.sandbox.channel import Worker, WorkerLost
from autograder.sandbox.files import NO_FILES, Shelf, WorkerFiles
from autograder.sandbox.probe import PROBE_MEMORY_MB, prove_confinement
from autograder.sandbox.scratch import MAX_BYTES, MAX_ENTRIES, Scratch
from autograder.sandbox.server import WAIT_SECONDS, ForkServer
from autograder.worker.forkserver import READY

# No account has these ids: systemd sets them aside for users that exist only while they run.
_SPARE_USERS = range(61_184, 65_518, 2)


class ConfinedSandbox:
    """Proves each library's confinement before it hands out a worker.

    `secrets` are the places that a worker must not read even if they lie among the libraries: the
    course, the submissions and the results.
    """

    def __init__(
        self,
        confinement: Confinement,
        servers: Mapping[str, ForkServer],
        scratch: Path,
        secrets: Sequence[Path],
    ) -> None:
        self._confinement = confinement
        self._servers = servers
        self._secrets = secrets
        self._user = _SPARE_USERS[os.getpid() % len(_SPARE_USERS)]
        self._scratch = Scratch(scratch, self._user if confinement == "user" else None)
        self._shelves = {
            secret: Shelf(
                scratch.with_name(name), self._user + secret if confinement == "user" else None
            )
            for secret, name in ((False, "students"), (True, "course"))
        }
        self._rulesets: dict[tuple[str, bool], int] = {}
        self._proved: set[str] = set()

    def start(self, library: str) -> None:
        """Do nothing, since the servers have been started with the judge."""

    def spawn(
        self,
        library: str,
        memory_mb: int,
        holds_secrets: bool = False,
        files: WorkerFiles = NO_FILES,
    ) -> Worker:
        if library not in self._proved:
            with contextlib.closing(
                self._fork(library, PROBE_MEMORY_MB, False, NO_FILES)
            ) as worker:
                prove_confinement(worker, self._secrets, self._confinement)
            self._proved.add(library)
        return self._fork(library, memory_mb, holds_secrets, files)

    def close(self) -> None:
        """Do nothing, since the servers end their workers when the judge ends."""

    def _fork(
        self, library: str, memory_mb: int, holds_secrets: bool, files: WorkerFiles
    ) -> Worker:
        """Fork a worker. One that will hold a reference shares nothing with a student's."""
        scratch = None if holds_secrets else self._scratch
        if scratch and not files.kept:
            scratch.empty()
            if files.writable or files.collected:  # code that trains may save its weights again
                scratch.fill(files if files.writable else WorkerFiles((), files.collected))
        linked = NO_FILES if files.writable else files
        folder = self._shelves[holds_secrets].lay_out(linked, scratch.path if scratch else None)
        ruleset = [self._ruleset(library, scratch)] if self._confinement == "landlock" else []
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._servers[library].fork(
                [theirs.fileno(), *ruleset],
                user=self._user + holds_secrets,
                folder=str(folder),
                memory_mb=memory_mb,
            )
        worker = _ForkedWorker(self._servers[library], pid, ours, scratch)
        worker.folder = folder
        return worker

    def _ruleset(self, library: str, scratch: Scratch | None) -> int:
        key = library, scratch is None
        if key not in self._rulesets:
            torch = [folder / "torch" for folder in landlock.import_folders()]
            closed = [*self._secrets, *(torch if library == "numpy" else ())]
            try:
                self._rulesets[key] = landlock.ruleset(
                    closed, scratch.path if scratch else None, [self._shelves[scratch is None].path]
                )
            except OSError as error:
                raise CannotConfine(
                    f"this kernel has no Landlock ({error.strerror}). That came with Linux 5.13, "
                    "and without it only root can confine code"
                ) from None
        return self._rulesets[key]


class _ForkedWorker(Worker):
    def __init__(
        self, server: ForkServer, pid: int, channel: socket.socket, scratch: Scratch | None
    ) -> None:
        super().__init__()
        self.pid = pid
        self._server = server
        self._channel = channel
        self._scratch = scratch
        channel.settimeout(WAIT_SECONDS)
        greeting = b""
        with contextlib.suppress(OSError):
            greeting = channel.recv(1000)
        if greeting != READY:
            self.close()
            if not greeting:
                raise ProcessLost("a worker ended before it was given any code")
            raise CannotConfine(f"a worker could not be confined: {greeting[1:].decode()}")
        channel.setblocking(False)
        self._readable, self._either = select.poll(), select.poll()
        self._readable.register(channel, select.POLLIN)
        self._either.register(channel, select.POLLIN | select.POLLOUT)

    def check_scratch(self) -> None:
        if self._scratch and self._scratch.over_quota():
            self.close()
            reason = f"wrote more than {MAX_BYTES // 10**6} MB or {MAX_ENTRIES} files"
            raise WorkerLost("crashed", reason)

    def _send(self, data: memoryview) -> int:
        try:
            return self._channel.send(data)
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)  # reading will show that it has ended

    def _receive(self, timeout: float, sending: bool) -> bytes | None:
        (self._either if sending else self._readable).poll(timeout * 1000)
        try:
            return self._channel.recv(65_536)
        except BlockingIOError:
            return None
        except OSError:
            return b""

    def _end(self) -> int:
        try:
            return self._server.end(self.pid)
        finally:
            self._channel.close()

    def _ended(self) -> WorkerLost:
        if self._server.is_running(self.pid):
            return WorkerLost("crashed", "closed the grader's channel")
        lost = super()._ended()
        # Confined code cannot send signals, so this came from an administrator or the kernel.
        if self._exit_code == -signal.SIGKILL:
            raise ProcessLost("a worker was killed from outside the grader")
        return lost
