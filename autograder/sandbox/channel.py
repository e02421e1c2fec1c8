"""The judge's end of the channel to a worker. Nothing that arrives is taken on trust."""

import signal
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from typing import Literal

from autograder.sandbox.budget import Budget
from autograder.worker import protocol, wire

GARBLED = "wrote something other than its result to the grader's channel"


class WorkerLost(Exception):
    """The code ended its worker or had to be stopped. `reason` continues "Your code ..."."""

    def __init__(self, status: Literal["timeout", "crashed"], reason: str, slept: bool = False):
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.slept = slept  # the wall clock had a part in the verdict


class Worker(ABC):
    pid: int

    def __init__(self) -> None:
        self.alive = True
        self._exit_code = 0
        self._sent = 0
        self._unanswered: deque[bytes] = deque()
        self._unsent = b""
        self._received = bytearray()

    @property
    def idle(self) -> bool:
        return not self._unanswered

    def send_ahead(self, requests: Iterable[bytes]) -> None:
        """Spare the worker a wait before each of these. `exchange` then collects their replies.

        The worker can read them all at once, so none may hold the answer to another.
        """
        for request in requests:
            self._sent += 1
            self._unanswered.append(request)
            self._unsent += protocol.FRAME.pack(protocol.MAGIC, self._sent, len(request)) + request

    def exchange(self, request: bytes, budget: Budget) -> bytes:
        """Send a request and return its reply, or end the worker and raise WorkerLost."""
        try:
            while self._unanswered and self._unanswered[0] != request:
                self._next_reply(budget)  # sent ahead, and not wanted after all
            if not self._unanswered:
                self.send_ahead([request])
            return self._next_reply(budget)
        except BaseException:
            self.close()
            raise

    def _next_reply(self, budget: Budget) -> bytes:
        received = self._received
        while (length := self._frame_length()) is None or len(received) < length:
            if self._unsent:
                self._unsent = self._unsent[self._send(self._unsent) :]
            wait = budget.next_tick - time.monotonic()
            if wait <= 0:
                self._tick(budget, still_silent=lambda: not self._read(0.0))
            else:
                self._read(wait)
        reply = bytes(received[protocol.FRAME.size : length])
        del received[:length]
        self._unanswered.popleft()
        if received and not self._unanswered:
            raise WorkerLost("crashed", GARBLED)
        return reply

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._exit_code = self._end()

    def check_scratch(self) -> None:  # noqa: B027 - only a confined worker has a quota
        """Raise WorkerLost if the scratch folder is past its quota."""

    def _read(self, timeout: float) -> bool:
        chunk = self._receive(timeout, sending=bool(self._unsent))
        if chunk == b"":
            raise self._ended()
        self._received += chunk or b""
        return chunk is not None

    def _frame_length(self) -> int | None:
        received = self._received
        if not protocol.MAGIC.startswith(received[:4]):
            raise WorkerLost("crashed", GARBLED)
        if len(received) < protocol.FRAME.size:
            return None
        _, number, length = protocol.FRAME.unpack_from(received)
        if number != self._sent - len(self._unanswered) + 1 or length > wire.MAX_BYTES:
            raise WorkerLost("crashed", GARBLED)
        return protocol.FRAME.size + int(length)

    def _tick(self, budget: Budget, still_silent: Callable[[], bool]) -> None:
        budget.tick(self.pid, still_silent)
        self.check_scratch()
        if not budget.spent:
            return
        if budget.asleep > budget.cpu:
            reason = "was asleep or waiting for something until its time ran out"
        else:
            reason = "was still running when its time ran out. Look for a loop that never ends"
        raise WorkerLost("timeout", reason, slept=budget.asleep > budget.seconds / 10)

    def _ended(self) -> WorkerLost:
        self.close()
        if self._exit_code >= 0:
            return WorkerLost("crashed", f"made Python exit, with status {self._exit_code}")
        cause = signal.strsignal(-self._exit_code) or "a signal"
        return WorkerLost("crashed", f"crashed Python ({cause.lower()})")

    @abstractmethod
    def _send(self, data: bytes) -> int:
        """Send what fits, and return how much that was."""

    @abstractmethod
    def _receive(self, timeout: float, sending: bool) -> bytes | None:
        """What has arrived: None if nothing yet, and no bytes once the channel is closed."""

    @abstractmethod
    def _end(self) -> int:
        """Kill the process, and return its exit code."""
