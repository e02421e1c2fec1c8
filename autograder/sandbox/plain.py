"""An unconfined worker, for any operating system: a student's own machine, or `--unconfined`."""

import contextlib
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from autograder.course.errors import GraderFault
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import Worker, WorkerLost
from autograder.sandbox.launch import launch
from autograder.worker import protocol

_START_SECONDS = 300


class PlainWorker(Worker):
    def __init__(self, library: str) -> None:
        super().__init__()
        self._library = library
        self._scratch = tempfile.TemporaryDirectory(
            prefix="autograder-", ignore_cleanup_errors=True
        )
        self._process = launch(
            __name__,
            library,
            str(os.getpid()),
            environment=dict(os.environ),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(self._scratch.name),
        )
        self.pid = self._process.pid
        self._chunks: queue.Queue[bytes] = queue.Queue()
        # Windows cannot wait on a pipe with a timeout, so a thread does the reading.
        threading.Thread(target=self._read_all, daemon=True).start()

    def wait_until_ready(self) -> None:
        try:
            self.exchange(protocol.PRINTED, Budget(_START_SECONDS))
        except WorkerLost:
            raise GraderFault(
                f"Python could not start with {self._library}. Check that it is installed"
            ) from None
        # In a Windows virtual environment, python.exe only launches the real interpreter.
        if psutil.WINDOWS and (children := psutil.Process(self.pid).children()):
            self.pid = children[-1].pid

    def _read_all(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            while chunk := os.read(replies.fileno(), 65_536):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def _send(self, data: bytes) -> int:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # reading will show that it has ended
            self._process.stdin.write(data)
            self._process.stdin.flush()
        return len(data)

    def _receive(self, timeout: float, sending: bool) -> bytes | None:
        try:
            return self._chunks.get(timeout=timeout)
        except queue.Empty:
            return None

    def _end(self) -> int:
        assert self._process.stdin
        self._process.kill()
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        code = self._process.wait()
        self._scratch.cleanup()
        return code


class PlainWorkers:
    """Keeps one worker starting in the background, since none can be forked."""

    def __init__(self, library: str) -> None:
        self._library = library
        self._spare = PlainWorker(library)

    def spawn(self, memory_mb: int, holds_secrets: bool) -> Worker:
        worker = self._spare
        worker.wait_until_ready()
        self._spare = PlainWorker(self._library)
        return worker

    def close(self) -> None:
        self._spare.close()


def _exit_with(judge: psutil.Process) -> None:
    """Code in an endless loop never sees its channel close, and would outlive a killed judge."""
    with contextlib.suppress(psutil.Error):
        while judge.is_running() and judge.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    from autograder.worker import serve

    threading.Thread(
        target=_exit_with, args=[psutil.Process(int(sys.argv[2]))], daemon=True
    ).start()
    serve.main()
