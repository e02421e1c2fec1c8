"""Confined workers, forked from a warm server. Linux only."""

import contextlib
import os
import select
import signal
import socket
import tempfile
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
from autograder.temporary import remove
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
        self._rulesets: dict[str, int] = {}  # of students' workers, by library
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
        lifetime = contextlib.ExitStack()
        scratch = self._scratch_for(holds_secrets, files, lifetime)
        if scratch and not files.kept:
            scratch.empty()
            if files.writable or files.collected:  # code that trains may save its weights again
                scratch.fill(files if files.writable else WorkerFiles((), files.collected))
        linked = NO_FILES if files.writable else files
        folder = self._shelves[holds_secrets].lay_out(linked, scratch.path if scratch else None)
        ruleset = self._rulesets_for(library, holds_secrets, scratch, lifetime)
        ours, theirs = socket.socketpair()
        with theirs:
            pid = self._servers[library].fork(
                [theirs.fileno(), *ruleset],
                user=self._user + holds_secrets,
                folder=str(folder),
                memory_mb=memory_mb,
            )
        worker = _ForkedWorker(self._servers[library], pid, ours, scratch, lifetime)
        worker.folder = folder
        return worker

    def _scratch_for(
        self, holds_secrets: bool, files: WorkerFiles, lifetime: contextlib.ExitStack
    ) -> Scratch | None:
        """Give the folder to write in. The course's workers run side by side, so each has one."""
        if not holds_secrets:
            return self._scratch
        if files.read_only:
            return None
        folder = Path(tempfile.mkdtemp(dir=self._scratch.path.parent))
        lifetime.callback(remove, folder)
        return Scratch(folder, self._user + 1 if self._confinement == "user" else None)

    def _rulesets_for(
        self,
        library: str,
        holds_secrets: bool,
        scratch: Scratch | None,
        lifetime: contextlib.ExitStack,
    ) -> list[int]:
        """Give a worker's ruleset, or none without Landlock. Students' workers share one."""
        if self._confinement != "landlock":
            return []
        if holds_secrets:
            lifetime.callback(os.close, own := self._ruleset(library, scratch, holds_secrets))
            return [own]
        if library not in self._rulesets:
            self._rulesets[library] = self._ruleset(library, scratch, holds_secrets)
        return [self._rulesets[library]]

    def _ruleset(self, library: str, scratch: Scratch | None, holds_secrets: bool) -> int:
        torch = [folder / "torch" for folder in landlock.import_folders()]
        closed = [*self._secrets, *(torch if library == "numpy" else ())]
        try:
            return landlock.ruleset(
                closed, scratch.path if scratch else None, [self._shelves[holds_secrets].path]
            )
        except OSError as error:
            raise CannotConfine(
                f"this kernel has no Landlock ({error.strerror}). That came with Linux 5.13, "
                "and without it only root can confine code"
            ) from None


class _ForkedWorker(Worker):
    def __init__(
        self,
        server: ForkServer,
        pid: int,
        channel: socket.socket,
        scratch: Scratch | None,
        lifetime: contextlib.ExitStack,
    ) -> None:
        super().__init__()
        self.pid = pid
        self._server = server
        self._channel = channel
        self._scratch = scratch
        self._lifetime = lifetime  # holds what is this worker's alone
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
            self._lifetime.close()

    def _ended(self) -> WorkerLost:
        if self._server.is_running(self.pid):
            return WorkerLost("crashed", "closed the grader's channel")
        lost = super()._ended()
        # Confined code cannot send signals, so this came from an administrator or the kernel.
        if self._exit_code == -signal.SIGKILL:
            raise ProcessLost("a worker was killed from outside the grader")
        return lost
