"""A worker's life: read a request, answer it, until the channel closes."""

import builtins
import importlib
import io
import os
import random
import sys
import warnings
from typing import Any, BinaryIO, NoReturn

import numpy as np

from autograder.worker import protocol, wire
from autograder.worker.arguments import as_argument
from autograder.worker.executor import Executor

MAX_PRINTED = 2_000


class _NoTorch:
    """An import hook that says why, where the sandbox alone would give a bare refusal."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name == "torch":
            raise ModuleNotFoundError(
                "torch is not available here",
                name=name,
            )


class _Printed(io.TextIOWrapper):
    """Keeps the start of what is printed and drops the rest, so printing costs little."""

    text = ""

    def write(self, text: str) -> int:
        if len(self.text) < MAX_PRINTED:
            self.text = (self.text + text[:MAX_PRINTED])[:MAX_PRINTED]
        return len(text)


def import_library(library: str) -> None:
    importlib.import_module("numpy.random")
    if library == "torch":
        # Now, since a confined worker may not be able to read the engine's files.
        for name in ("models", "training_state"):
            importlib.import_module(f"autograder.worker.{name}")
    else:
        sys.meta_path.insert(0, _NoTorch)


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)


class Server:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        self._number = 0
        self._printed = _Printed(io.FileIO(1, "w", closefd=False), encoding="utf-8")
        self._executor = Executor(self._ask_judge, self._begin_check)

    def run(self) -> NoReturn:
        # Jupyter has this built in, so an answer may show its workings with it.
        vars(builtins)["display"] = lambda *values, **_: print(*values)
        self._begin_check()
        while True:
            request = self._receive()
            if request == protocol.PRINTED:
                self._send(protocol.VALUE + wire.encode(self._printed.text, as_argument))
            else:
                self._send(self._executor.answer(request))

    def _begin_check(self) -> None:
        """Every check starts alike, whatever the last one left, and on no secret seed."""
        self._printed.text = ""
        sys.stdout = sys.stderr = self._printed
        sys.setrecursionlimit(1000)
        warnings.simplefilter("ignore")
        np.seterr(all="ignore")
        random.seed(0)
        np.random.seed(0)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(0)
            torch.set_default_dtype(torch.float32)
            torch.set_grad_enabled(True)

    def _ask_judge(self, question: bytes) -> bytes:
        self._send(question)
        return self._receive()

    def _receive(self) -> bytes:
        header = self._requests.read(protocol.FRAME.size)
        if len(header) < protocol.FRAME.size:
            os._exit(0)
        _, self._number, length = protocol.FRAME.unpack(header)
        return self._requests.read(length)

    def _send(self, reply: bytes) -> None:
        self._replies.write(protocol.FRAME.pack(protocol.MAGIC, self._number, len(reply)) + reply)
        self._replies.flush()


def main() -> None:
    """An unconfined worker on standard input and output, for any operating system."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    import_library(sys.argv[1])
    Server(requests, replies).run()


if __name__ == "__main__":
    main()
