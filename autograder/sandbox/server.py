"""The asking end of a fork server: see worker/forkserver.py."""

import json
import os
import socket
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from autograder.course.errors import CannotConfine, ProcessLost
from autograder.disk import cache_folder
from autograder.sandbox.launch import launch
from autograder.worker.servers import NOTEBOOKS

WAIT_SECONDS = 300
# A library needs these to load, and to pick the same routines as it does anywhere else.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class ForkServer:
    def __init__(self, library: str, control: socket.socket) -> None:
        self._library = library
        self._control = control
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._ready = False
        control.settimeout(WAIT_SECONDS)

    @classmethod
    def launched(cls, library: str, temporary: Path) -> Self:
        """Start a first server. It imports the library while the caller goes on."""
        ours, theirs = control_pair()
        server = cls(library, ours)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment["TMPDIR"] = str(temporary)
        # A server that imports matplotlib would otherwise list the system's fonts at each start.
        if library.startswith(NOTEBOOKS):
            environment["MPLCONFIGDIR"] = str(cache_folder() / "matplotlib")
        with theirs:
            server._process = launch(
                "autograder.worker.forkserver:main",
                theirs.fileno(),
                library,
                environment=environment | {"PATH": os.defpath, "HOME": os.devnull},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
            )
        return server

    @property
    def has_died(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    def fork(self, descriptors: Sequence[int], **request: Any) -> int:
        """Fork a child that inherits these descriptors, and return its process id."""
        return int(self._ask(request, descriptors))

    def end(self, pid: int) -> int:
        """Kill a child, and return its exit code."""
        return int(self._ask({"end": pid}))

    def is_running(self, pid: int) -> bool:
        return bool(self._ask({"running": pid}))

    def close(self) -> None:
        """End the server, which first ends its children."""
        if self._process and not self._ready:
            self._process.kill()
        self._control.shutdown(socket.SHUT_RDWR)
        self._control.close()
        if self._process:
            self._process.wait()

    def _ask(self, request: Any, descriptors: Sequence[int] = ()) -> Any:
        with self._lock:
            try:
                if not self._ready and (problem := json.loads(self._control.recv(65_536))):
                    raise CannotConfine(f"the {self._library} sandbox did not start: {problem}")
                self._ready = True
                socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)
                return json.loads(self._control.recv(65_536))
            except (OSError, ValueError):
                if self._process:
                    self._process.kill()
                    self._process.wait()
                raise ProcessLost(f"the {self._library} fork server has died") from None


def control_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
