"""A time limit that a busy machine cannot use up."""

import time
from collections.abc import Callable

import psutil

from autograder.course.errors import GraderFault

TICK = 0.05
SMALL_SHARE = 1 / 12
# We stop waiting for code that has been ready to run for this many times its limit.
BACKSTOP_FACTOR = 40
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Budget:
    """Counts a worker's CPU time, and the time that it chooses to sleep.

    Time spent waiting for a core is not counted. Nothing is measured before the first tick,
    which is later than most functions finish. What is spent also counts against `within`.
    """

    def __init__(self, seconds: float, within: "Budget | None" = None) -> None:
        self.seconds = seconds
        self._within = within
        self.cpu = 0.0
        self.asleep = 0.0
        self._waited = 0.0
        self.next_tick = time.monotonic() + TICK
        self._last_reading: tuple[int, float] | None = None

    @property
    def used(self) -> float:
        return self.cpu + self.asleep

    @property
    def left(self) -> float:
        own = self.seconds - self.used
        return min(own, self._within.left) if self._within else own

    @property
    def spent(self) -> bool:
        return self.used > self.seconds

    def share(self, seconds: float) -> "Budget":
        """Set aside `seconds` of this budget or, if less is left, that or a small share of them.

        So code that has used up its time still gets enough for an ordinary right answer.
        """
        return Budget(min(seconds, max(self.left, seconds * SMALL_SHARE)), within=self)

    def tick(self, pid: int, still_silent: Callable[[], bool]) -> None:
        """Charge the time since the last tick.

        A worker that has replied is waiting for us, so `still_silent` is asked after its state.
        """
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
        self._charge(used, max(TICK - used, 0.0) if asleep else 0.0)
        self._waited += TICK
        if self._waited > BACKSTOP_FACTOR * max(self.seconds, 1.0):
            raise GraderFault(
                f"the code was given almost no CPU time in {self._waited:.0f} s. "
                "Grade again when the machine is less busy"
            )

    def _charge(self, cpu: float, asleep: float) -> None:
        self.cpu += cpu
        self.asleep += asleep
        if self._within:
            self._within._charge(cpu, asleep)


def unlimited() -> Budget:
    """Make the budget for a caller that has no limit beyond each function's own."""
    return Budget(float("inf"))


def _any_thread_busy(process: psutil.Process) -> bool:
    if process.status() in _BUSY:
        return True
    if not psutil.LINUX or process.num_threads() == 1:
        return False
    try:
        return any(psutil.Process(thread.id).status() in _BUSY for thread in process.threads()[:64])
    except psutil.Error:
        return False
