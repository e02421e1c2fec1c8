"""The judge's end of the channel to a worker. Nothing that arrives is taken on trust."""

import contextlib
import os
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from autograder.sandbox.budget import Budget
from autograder.worker import protocol, wire

GARBLED = "wrote something other than its result to the grader's channel"
GRACE_SECONDS = 2  # for interrupted code to stop


class WorkerLost(Exception):
    """The code ended its worker or had to be stopped. `reason` continues "Your code ..."."""

    def __init__(self, status: Literal["timeout", "crashed"], reason: str, slept: bool = False):
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.slept = slept  # the wall clock had a part in the verdict


class Worker(ABC):
    pid: int
    folder: Path  # where its files are
    interruptible = False  # code that runs out of time first gets a Ctrl-C, and a moment to reply

    def __init__(self) -> None:
        self.alive = True
        self.interrupted: WorkerLost | None = None  # why the last request was, if it was
        self._exit_code = 0
        self._number = 0
        self._received = bytearray()

    def exchange(self, request: bytes, budget: Budget, most: int = wire.RESULT_BYTES) -> bytes:
        """Send a request and return a reply of up to `most` bytes, or end and raise WorkerLost."""
        self._number += 1
        self.interrupted = None
        unsent = memoryview(
            protocol.FRAME.pack(protocol.MAGIC, self._number, len(request)) + request
        )
        try:
            while not self._has_reply(most):
                if unsent:
                    unsent = unsent[self._send(unsent) :]
                wait = budget.next_tick - time.monotonic()
                if wait > 0:
                    self._read(wait, bool(unsent))
                elif late := self._tick(budget, still_silent=lambda: not self._read(0.0, False)):
                    if self.interrupted or not self.interruptible:
                        raise self.interrupted or late
                    self.interrupted, budget = late, Budget(GRACE_SECONDS)
                    with contextlib.suppress(OSError):  # it then ends after the grace
                        os.kill(self.pid, signal.SIGINT)
        except BaseException:
            self.close()
            raise
        reply = bytes(self._received[protocol.FRAME.size :])
        self._received.clear()
        return reply

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._exit_code = self._end()

    def check_scratch(self) -> None:  # noqa: B027 - only a confined worker has a quota
        """Raise WorkerLost if the scratch folder is past its quota."""

    def _read(self, timeout: float, sending: bool) -> bool:
        chunk = self._receive(timeout, sending)
        if chunk == b"":
            raise self._ended()
        self._received += chunk or b""
        return chunk is not None

    def _has_reply(self, most: int) -> bool:
        """Say whether a whole reply has arrived, and refuse at once what cannot become one."""
        received, header = self._received, protocol.FRAME.size
        if len(received) < header:
            if received and not protocol.MAGIC.startswith(received[:4]):
                raise WorkerLost("crashed", GARBLED)
            return False
        magic, number, length = protocol.FRAME.unpack_from(received)
        arrived = len(received) - header
        if magic != protocol.MAGIC or number != self._number or not arrived <= length <= most:
            raise WorkerLost("crashed", GARBLED)
        return bool(arrived == length)

    def _tick(self, budget: Budget, still_silent: Callable[[], bool]) -> WorkerLost | None:
        """Charge the time that has passed, and say so if it has run out."""
        budget.tick(self.pid, still_silent)
        self.check_scratch()
        if not budget.spent:
            return None
        if budget.asleep > budget.cpu:
            reason = "was asleep or waiting for something until its time ran out"
        else:
            reason = (
                "was still running when its time ran out. Look for a loop that never ends, or a "
                "way that takes fewer steps"
            )
        return WorkerLost("timeout", reason, slept=budget.asleep > budget.seconds / 10)

    def _ended(self) -> WorkerLost:
        self.close()
        if self._exit_code >= 0:
            return WorkerLost("crashed", "made Python exit")
        cause = signal.strsignal(-self._exit_code) or "a signal"
        return WorkerLost("crashed", f"crashed Python ({cause.lower()})")

    @abstractmethod
    def _send(self, data: memoryview) -> int:
        """Send what fits, and return how much that was."""

    @abstractmethod
    def _receive(self, timeout: float, sending: bool) -> bytes | None:
        """Return what has arrived: None if nothing yet, and no bytes once the channel is closed."""

    @abstractmethod
    def _end(self) -> int:
        """Kill the process, and return its exit code."""
