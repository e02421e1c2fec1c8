"""An unconfined worker, for any operating system: a student's own machine, or `--unconfined`."""

import contextlib
import os
import queue
import subprocess
import threading
from pathlib import Path

import psutil

from autograder.course.errors import GraderFault
from autograder.sandbox.budget import Budget
from autograder.sandbox.channel import Worker, WorkerLost
from autograder.sandbox.files import NO_FILES, WorkerFiles
from autograder.sandbox.launch import exit_with, launch, take_standard_streams
from autograder.temporary import private_folder, remove
from autograder.worker import protocol

_START_SECONDS = 300


class PlainWorker(Worker):
    def __init__(self, library: str) -> None:
        super().__init__()
        self._library = library
        self._files = NO_FILES
        self._scratch = contextlib.ExitStack()
        self.folder = self._own = self._scratch.enter_context(private_folder())
        self._process = launch(
            f"{__name__}:serve",
            library,
            os.getpid(),
            environment=dict(os.environ),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self._own,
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

    def give(self, files: WorkerFiles) -> None:
        """Put copies of these files in the worker's folder, in place of the last ones."""
        stay = files == self._files and not files.collected  # code may have saved over those
        provided = {name.partition("/")[0] for name, _ in files.provided if stay}
        for entry in self._own.glob("*"):
            if entry.name not in provided:
                remove(entry)
        if not stay:
            files.copy_to(self._own)
            self._files = files

    def _read_all(self) -> None:
        assert self._process.stdout
        with self._process.stdout as replies:
            while chunk := os.read(replies.fileno(), 65_536):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def _send(self, data: memoryview) -> int:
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
        self._scratch.close()
        return code


class PlainSandbox:
    """Confines nothing. It keeps one worker starting in the background, since it cannot fork."""

    def __init__(self) -> None:
        self._spare: dict[str, PlainWorker] = {}
        self._writable = contextlib.ExitStack()  # holds the folder that outlives a worker
        self._folder = Path()

    def start(self, library: str) -> None:
        if library not in self._spare:
            self._spare[library] = PlainWorker(library)

    def spawn(
        self,
        library: str,
        memory_mb: int,
        holds_secrets: bool = False,
        files: WorkerFiles = NO_FILES,
    ) -> Worker:
        self.start(library)
        worker = self._spare.pop(library)
        worker.wait_until_ready()
        if not files.writable:
            worker.give(files)
        else:
            if not files.kept:
                self._writable.close()
                self._folder = self._writable.enter_context(private_folder())
                files.copy_to(self._folder)
            worker.folder = self._folder
        self.start(library)
        return worker

    def close(self) -> None:
        self._writable.close()
        while self._spare:
            self._spare.popitem()[1].close()


def serve(library: str, judge: int) -> None:
    """Be an unconfined worker, on standard input and output."""
    from autograder.worker.serve import Server, import_library

    exit_with(judge)
    streams = take_standard_streams(0, 1, 2)
    import_library(library)
    Server(*streams).run()
