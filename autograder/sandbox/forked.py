"""Confined workers, forked from a warm server. Linux only."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
from pathlib import Path
from typing import Any

from autograder.course.errors import GraderFault
from autograder.sandbox import scratch
from autograder.sandbox.channel import Worker, WorkerLost
from autograder.sandbox.launch import launch

_SERVER_SECONDS = 300
# What a library needs to load, and to pick the same routines as in the judge.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class ServerLost(GraderFault):
    """The fork server has died. A new one can grade the same student again."""


class CannotConfine(GraderFault):
    """This machine cannot give the confinement that was asked for."""


class ForkServer:
    def __init__(self, library: str, mode: str, secrets: list[Path]) -> None:
        self.scratch = scratch.Scratch()
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._control.settimeout(_SERVER_SECONDS)
        home = str(self.scratch.path)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with theirs:
            self._process = launch(
                "autograder.worker.forkserver",
                str(theirs.fileno()),
                environment=environment | {"PATH": os.defpath, "HOME": home, "TMPDIR": home},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
            )
        hidden = [str(secret.resolve()) for secret in secrets]
        settings = {"library": library, "mode": mode, "secrets": hidden, "scratch": home}
        self._control.send(json.dumps(settings).encode())
        self._library = library
        self._ready = False

    @property
    def pid(self) -> int:
        return self._process.pid

    def spawn(self, memory_mb: int, holds_secrets: bool) -> Worker:
        if not self._ready:
            if problem := self.ask(None):
                raise CannotConfine(f"the {self._library} sandbox did not start: {problem}")
            self._ready = True
        if not holds_secrets:
            self.scratch.empty()
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                pid = self.ask({"memory_mb": memory_mb, "holds_secrets": holds_secrets}, theirs)
            except ServerLost:
                ours.close()
                raise
        return ForkedWorker(self, pid, ours, has_scratch=not holds_secrets)

    def close(self) -> None:
        self._control.close()  # at which the server ends its workers, and then itself
        if not self._ready:
            self._process.kill()
        self._process.wait()
        with contextlib.suppress(GraderFault):
            self.scratch.empty()
        shutil.rmtree(self.scratch.path, ignore_errors=True)

    def ask(self, request: Any, channel: socket.socket | None = None) -> Any:
        try:
            if request is not None:
                descriptors = [channel.fileno()] if channel else []
                socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)
            return json.loads(self._control.recv(65_536))
        except (OSError, ValueError):
            self._process.kill()
            raise ServerLost(f"the {self._library} fork server has died") from None


class ForkedWorker(Worker):
    def __init__(self, server: ForkServer, pid: int, channel: socket.socket, has_scratch: bool):
        super().__init__()
        self.pid = pid
        self._server = server
        self._channel = channel
        self._has_scratch = has_scratch
        channel.settimeout(_SERVER_SECONDS)
        greeting = b""
        with contextlib.suppress(OSError):
            greeting = channel.recv(1000)
        if greeting != b"+":
            self.close()
            if not greeting:
                raise ServerLost("a worker ended before it was given any code")
            raise CannotConfine(f"a worker could not be confined: {greeting[1:].decode()}")
        channel.setblocking(False)
        self._readable, self._either = select.poll(), select.poll()
        self._readable.register(channel, select.POLLIN)
        self._either.register(channel, select.POLLIN | select.POLLOUT)

    def check_scratch(self) -> None:
        if self._has_scratch and self._server.scratch.over_quota():
            raise WorkerLost(
                "crashed",
                f"wrote more than {scratch.MAX_BYTES // 10**6} MB or {scratch.MAX_ENTRIES} files",
            )

    def _send(self, data: bytes) -> int:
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
            return int(self._server.ask({"end": self.pid}))
        finally:
            self._channel.close()

    def _ended(self) -> WorkerLost:
        if self._server.ask({"running": self.pid}):
            return WorkerLost("crashed", "closed the grader's channel")
        lost = super()._ended()
        # Confined code cannot send signals, so this came from an administrator or the kernel.
        if self._exit_code == -signal.SIGKILL:
            raise ServerLost("a worker was killed from outside the grader")
        return lost
