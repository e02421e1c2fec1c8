"""A worker's life: read a request, answer it, until the channel closes."""

import contextlib
import importlib
import io
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.executor import Executor
from autograder.worker.libraries import load_data_in_process, load_weights_on_cpu
from autograder.worker.pools import run_pools_in_process
from autograder.worker.processes import run_processes_in_threads
from autograder.worker.servers import BEGIN_NOTEBOOK, NOTEBOOKS
from autograder.worker.settings import (
    Settings,
    fill_empty_arrays,
    fill_empty_tensors,
    seed_generators,
)

MAX_PRINTED = 2_000


class _NoTorch(PathFinder):
    """Finds every module but torch, which must look absent in a numpy exercise."""

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return None if fullname == "torch" else PathFinder.find_spec(fullname, path, target)


def _replace_finder(old: type[PathFinder], new: type[PathFinder]) -> None:
    sys.meta_path[:] = [new if finder is old else finder for finder in sys.meta_path]


class _Printed(io.TextIOWrapper):
    """Keeps the start of what is printed and drops the rest, so printing costs little."""

    text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MAX_PRINTED:
            self.text = (self.text + text[:MAX_PRINTED])[:MAX_PRINTED]
        return len(text)


def import_library(library: str) -> None:
    """Import all that a worker needs. Once confined, it may be unable to read the engine."""
    importlib.import_module("numpy.random")
    if not library.startswith(NOTEBOOKS):  # those run as they do in nbgrader
        fill_empty_arrays()
    if library == "torch":
        for name in ("models", "stand_ins.graph", "stand_ins.torch_objects"):
            importlib.import_module(f"autograder.worker.{name}")
        load_weights_on_cpu()
    elif library.startswith(NOTEBOOKS):
        from autograder.worker.notebooks.warm_shell import warm_shell

        warm_shell(library.split()[1:])
    load_data_in_process()
    run_pools_in_process()
    run_processes_in_threads()


class Server:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        self._number = 0
        self._printed = _Printed(io.FileIO(1, "w", closefd=False), encoding="utf-8")
        self._executor = Executor(self._ask_judge)
        self._settings = Settings()
        self._folder = Path()
        with contextlib.suppress(OSError):  # a spare worker's folder may have been cleared away
            self._folder = Path.cwd()

    def run(self) -> NoReturn:
        if "torch" not in sys.modules:
            _replace_finder(PathFinder, _NoTorch)
        self._begin_check()
        while True:
            request = self._receive()
            if request == protocol.PRINTED:
                self._send(protocol.VALUE + wire.encode(self._printed.text, as_argument))
                continue
            if request[:1] == BEGIN_NOTEBOOK:
                self._run_notebook(request)
            if request[:1] in (protocol.FIRST_CALL, protocol.STAND_IN):
                self._begin_check()
            is_load = request[:1] == protocol.LOAD
            self._send(self._load(request) if is_load else self._executor.answer(request))

    def _load(self, request: bytearray) -> bytes:
        """Run statements, and keep the settings that they leave for this program's checks."""
        if protocol.begins_program(request):
            self._settings = Settings()
            with contextlib.suppress(OSError):  # the last program may have left the folder
                os.chdir(self._folder)
        self._settings.apply()
        fill_empty_tensors()
        reply = self._executor.answer(request)
        self._settings = Settings.current()
        self._executor.notes_overflow = not self._settings.may_raise
        return reply

    def _run_notebook(self, first: bytearray) -> NoReturn:
        from autograder.worker.notebooks.shell import Shell

        _replace_finder(_NoTorch, PathFinder)
        shell = Shell.instance()
        self._send(shell.begin(first[1:]))
        while True:
            self._send(shell.answer(self._receive()))

    def _begin_check(self) -> None:
        """Undo what the last check's code may have set, and seed the generators with no secret."""
        self._printed.text = ""
        sys.stdout = sys.stderr = self._printed
        self._settings._replace(tracks_gradients=True).apply()
        seed_generators(0)

    def _ask_judge(self, question: bytes) -> bytes:
        self._send(question)
        return bytes(self._receive())

    def _receive(self) -> bytearray:
        header = self._requests.read(protocol.FRAME.size)
        if len(header) < protocol.FRAME.size:
            os._exit(0)
        _, self._number, length = protocol.FRAME.unpack(header)
        request = bytearray(length)
        self._requests.readinto(request)  # type: ignore[attr-defined]
        return request

    def _send(self, reply: bytes) -> None:
        self._replies.write(protocol.FRAME.pack(protocol.MAGIC, self._number, len(reply)) + reply)
        self._replies.flush()
