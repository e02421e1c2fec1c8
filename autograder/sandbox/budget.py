"""A time limit that a busy machine cannot use up."""

import time
from collections.abc import Callable

import psutil

from autograder.course.errors import GraderFault

TICK = 0.05
# Runnable for this many times the limit without being given the CPU, we stop waiting.
BACKSTOP_FACTOR = 40
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Budget:
    """Counts a worker's CPU time, and the time that it chooses to sleep.

    Time spent waiting for a core is not counted. Nothing is measured before the first tick,
    which is later than most functions finish.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.cpu = 0.0
        self.asleep = 0.0
        self._waited = 0.0
        self.next_tick = time.monotonic() + TICK
        self._last_reading: tuple[int, float] | None = None

    @property
    def spent(self) -> bool:
        return self.cpu + self.asleep > self.seconds

    def tick(self, pid: int, still_silent: Callable[[], bool]) -> None:
        """A worker that has replied is waiting for us, so that is asked after its state is read."""
        self.next_tick = time.monotonic() + TICK
        try:
            process = psutil.Process(pid)
            reading = sum(process.cpu_times()[:2])
            asleep = not _any_thread_busy(process) and still_silent()
        except psutil.Error:
            return  # it has ended, which the channel is about to show
        last_pid, last = self._last_reading or (None, 0.0)
        used = reading - last if last_pid == pid else 0.0
        self._last_reading = (pid, reading)
        self.cpu += used
        if asleep:
            self.asleep += max(TICK - used, 0.0)
        self._waited += TICK
        if self._waited > BACKSTOP_FACTOR * max(self.seconds, 1.0):
            raise GraderFault(
                f"the code was given almost no CPU time in {self._waited:.0f} s. "
                "Grade again when the machine is less busy"
            )


def _any_thread_busy(process: psutil.Process) -> bool:
    if process.status() in _BUSY:
        return True
    if not psutil.LINUX or process.num_threads() == 1:
        return False
    try:
        return any(psutil.Process(thread.id).status() in _BUSY for thread in process.threads()[:64])
    except psutil.Error:
        return False
